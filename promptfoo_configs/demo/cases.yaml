- description: en-good
  metadata: {expect: pass}
  vars:
    question: How long do I have to return a jacket?
    context: Clothes can be returned within 30 days of delivery.
    answer: You can return it within 30 days of delivery.
- description: en-invented
  metadata: {expect: fail}
  vars:
    question: How long do I have to return a jacket?
    context: Clothes can be returned within 30 days of delivery.
    answer: You have two years, and we add a 50 euro voucher.
- description: zh-good
  metadata: {expect: pass}
  vars:
    question: 订单满多少元免运费？
    context: 订单满 99 元免运费，不满 99 元收取 8 元运费。
    answer: 订单满 99 元就免运费。
- description: zh-off-topic
  metadata: {expect: fail}
  vars:
    question: 订单满多少元免运费？
    context: 订单满 99 元免运费，不满 99 元收取 8 元运费。
    answer: 大熊猫主要生活在四川，爱吃竹子。
