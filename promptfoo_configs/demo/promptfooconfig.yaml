description: Good and bad answers, in English and Chinese

providers: [echo]                  # returns the recorded answer
prompts: ["{{answer}}"]

defaultTest:
  assert:
    - type: python
      value: file://judgepack_asserts.py:rubric

tests: file://cases.yaml
