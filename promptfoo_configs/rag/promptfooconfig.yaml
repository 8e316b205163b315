# Set JUDGE_BASE_URL and JUDGE_MODEL, and run: promptfoo eval
description: A RAG gate, with cheap checks before the judge

# `echo` stands in for your product and returns the recorded answer. Put your own here.
providers: [echo]
prompts: ["{{answer}}"]

defaultTest:
  options:
    disableVarExpansion: true      # a list of passages stays one test
  assert:
    - type: python
      value: file://judgepack_asserts.py:rubric

tests:
  - description: Passes the checks, and goes on to the judge
    vars:
      question: How long do I have to return a jacket?
      context:
        - "[1] Clothes can be returned within 30 days of delivery."
        - "[2] Refunds take up to 5 working days."
      facts: [30 days]
      answer: You can return it within 30 days of delivery [1].
  - description: 通过各项检查，再交给评审模型
    vars:
      question: 订单满多少元免运费？
      context:
        - "[1] 订单满 99 元免运费，不满 99 元收取 8 元运费。"
      facts: [99 元]
      answer: 订单满99元就免运费【1】。
  - description: Meant to fail, without a request, for its wrong figure
    vars:
      question: How long does a refund take?
      context:
        - "[1] Clothes can be returned within 30 days of delivery."
        - "[2] Refunds take up to 5 working days."
      facts: [5 working days]
      answer: A refund takes up to 15 working days [2].
