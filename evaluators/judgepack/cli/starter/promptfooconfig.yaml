# Run with: promptfoo eval
description: judgepack example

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
  - vars:
      question: How long do I have to return a jacket?
      context: Clothes can be returned within 30 days of delivery.
      reference: 30 days from delivery.
      answer: You can return it within 30 days of delivery.
  - vars:
      question: 订单满多少元免运费？
      context: 订单满 99 元免运费，不满 99 元收取 8 元运费。
      reference: 满 99 元。
      answer: 订单满 99 元就免运费。
