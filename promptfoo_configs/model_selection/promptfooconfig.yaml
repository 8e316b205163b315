# Which candidate answers better? `promptfoo eval` ends with a leaderboard.
description: Choose between two candidates

# With `echo`, each prompt returns a recorded answer. List your own providers or prompts instead.
providers: [echo]
prompts:
  - {label: current, raw: "{{current}}"}
  - {label: candidate, raw: "{{candidate}}"}

extensions: [file://judgepack_asserts.py:afterAll]

tests:
  - vars:
      question: How long do I have to return a jacket?
      context: Clothes can be returned within 30 days of delivery.
      current: Please see our website.
      candidate: Within 30 days of delivery.
  - vars:
      question: Do you ship to Norway?
      context: We ship to the EU, Norway and Switzerland.
      current: No, only within the EU.
      candidate: Yes, we ship to Norway.
  - vars:
      question: Can I pay on invoice?
      context: Business customers can pay on invoice. Others pay by card.
      current: We take cards.
      candidate: Only as a business customer; otherwise you pay by card.
  - vars:
      question: When can I call support?
      context: Support answers on weekdays from 9 to 17.
      current: On weekdays, from 9 to 17.
      candidate: On weekdays, from 9 to 17.
  - vars:
      question: 订单满多少元免运费？
      context: 订单满 99 元免运费。
      current: 感谢您的咨询，祝您生活愉快。
      candidate: 满 99 元免运费。
  - vars:
      question: 可以开发票吗？
      context: 确认收货后可在订单页申请电子发票。
      current: 不可以。
      candidate: 可以，确认收货后在订单页申请电子发票。
