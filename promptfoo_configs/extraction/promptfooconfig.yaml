# Run with: promptfoo eval
description: Extraction, with a schema as the gate and field-level F1 as the score

# `echo` stands in for your product and returns the recorded answer. Put your own here.
providers: [echo]
prompts: ["{{answer}}"]

defaultTest:
  assert:
    - type: python
      value: file://judgepack_asserts.py:rubric

tests:
  - description: Right, with the items in another order
    vars:
      input: On 3 May 2024, Acme ordered two desks and six chairs.
      reference:
        customer: Acme
        date: "2024-05-03"
        items: [{name: desk, quantity: 2}, {name: chair, quantity: 6}]
      answer: >-
        {"customer": "Acme", "date": "2024-05-03",
         "items": [{"name": "chair", "quantity": 6}, {"name": "desk", "quantity": 2}]}
  - description: 抽取正确
    vars:
      input: 2024 年 6 月 18 日，星河书店订购了三台打印机。
      reference: {customer: 星河书店, date: "2024-06-18", items: [{name: 打印机, quantity: 3}]}
      answer: '{"customer": "星河书店", "date": "2024-06-18", "items": [{"name": "打印机", "quantity": 3}]}'
  - description: Meant to fail, for its swapped quantities
    vars:
      input: On 3 May 2024, Acme ordered two desks and six chairs.
      reference:
        customer: Acme
        date: "2024-05-03"
        items: [{name: desk, quantity: 2}, {name: chair, quantity: 6}]
      answer: >-
        {"customer": "Acme", "date": "2024-05-03",
         "items": [{"name": "desk", "quantity": 6}, {"name": "chair", "quantity": 2}]}
