# Run with: promptfoo eval
description: A team's own scoring API

# Starts the small server that stands in for yours.
extensions: [file://server.cjs:beforeAll]

# `echo` stands in for your product and returns the recorded answer. Put your own here.
providers: [echo]
prompts: ["{{answer}}"]

defaultTest:
  assert:
    - type: python
      value: file://judgepack_asserts.py:check
      config: {name: house_style}

tests:
  - vars:
      question: Where is my parcel?
      answer: Sorry for the wait. It will reach you within 2 days.
  - vars:
      question: 我的退款什么时候到账？
      answer: 感谢您的耐心等待，退款将在 24 小时内到账。
  - description: Meant to fail, for naming no time
    vars:
      question: Where is my parcel?
      answer: Sorry, it is on its way.
