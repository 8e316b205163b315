# Set JUDGE_BASE_URL and JUDGE_MODEL, and run: promptfoo eval
description: A support bot with a prompt template, retrieval, tools, a conversation and a photo

providers: [file://bot.py]
prompts: [file://prompt.py:messages]

defaultTest:
  vars: {language: English}
  options:
    disableVarExpansion: true      # a list of turns stays one test

tests:
  - description: The template asks for Chinese
    vars: {question: "What does the reset button do?", language: Chinese}
    assert: &rubric
      - {type: python, value: "file://judgepack_asserts.py:rubric"}

  - description: The answer rests on a passage that the bot retrieved
    vars: {question: "How long is the warranty?"}
    assert: &rag
      - {type: python, value: "file://judgepack_asserts.py:rubric", config: {rubric: rag}}
  - description: Meant to fail, since the passage names a fee
    vars: {question: 退货要运费吗？, language: Chinese}
    assert: *rag

  - description: The agent reports what its tool returned
    vars: {question: Please refund order 41.}
    assert: &agent
      - {type: python, value: "file://judgepack_asserts.py:rubric", config: {rubric: agent}}
  - description: Meant to fail, since the refund was declined
    vars: {question: Please refund order 77.}
    assert: *agent

  - description: The answer depends on an earlier turn
    vars:
      earlier:
        - {role: user, content: My R200 keeps dropping the connection.}
        - {role: assistant, content: Sorry to hear that. Have you tried restarting it?}
      question: Which model did I say I have?
    assert: *rubric

  - description: A photo, which takes a judge that reads images
    vars: {question: "What colour is the light in this photo?", photo: "file://light.png"}
    assert: *rubric
