# Scored examples from `judgepack review`. List this file under your rubric's `examples`.
examples:
- input: 怎么退款？
  output: relevance=2 不知道。
  context:
  - 七天内可以退款。
  - 运费自理。
  scores:
    relevance: 4
- input: 'system: Be brief.

    user: I have a kayak.

    assistant: Nice.

    user: What do I have?'
  output: A kayak.
  scores:
    relevance: 4
