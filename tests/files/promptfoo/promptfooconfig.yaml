prompts:
  - {label: plain, raw: "Answer: {{question}}"}
  - '[{"role":"system","content":"Be brief."},{"role":"user","content":"{{question}}"}]'
providers:
  - {id: file://provider.js, label: small, config: {down: true}}
  - {id: file://provider.js, label: large, config: {thinks: true}}
defaultTest:
  options: {disableVarExpansion: true}
  vars: {tone: calm}
  assert:
    - {type: python, value: "file://judgepack_asserts.py:rubric", config: {context_var: docs}}
tests:
  - description: capital
    vars: {question: "What is the capital of France?", docs: ["Paris is the capital.", "Lyon is a city."], expected: Paris}
    metadata: {intent: geo}
  - vars: {question: "怎么退款？", docs: "file://doc.txt"}
  - vars: {question: "Hi {{tone}}", docs: "x"}
    options: {transform: "output.toUpperCase()"}
