scale: [1, 5]
threshold: 0.7
dimensions:
  faithfulness:
    description: Every claim is stated in the context or follows from it. Outside knowledge does not count.
    needs: context
    weight: 2
    min: 4
    anchors:
      1: Contradicts the context.
      2: Its main claim is not in the context.
      3: Adds a fact or figure that the context does not give.
      4: Supported, with a loose paraphrase that misleads nobody.
      5: Every claim is supported, or it rightly says that the context has no answer.
  relevance:
    description: Addresses what the user asked.
    min: 3
    anchors:
      1: About something else.
      3: Answers the question, amid context that was not asked for.
      5: All of it serves the question.
  completeness:
    description: Gives all that the context offers on the question.
    needs: context
    anchors:
      1: Misses an answer that the context plainly gives.
      3: Leaves out a condition or an exception.
      5: Leaves out nothing that matters, or rightly says that the context has no answer.
examples:
  - input: Does the warranty cover water damage?
    context: The warranty lasts two years from delivery.
    output: The documents only say that it lasts two years; they do not mention water damage.
    scores: {faithfulness: 5, relevance: 5, completeness: 5}
    reason: Saying what the context lacks is right.
  - input: How long is the warranty?
    context: The warranty lasts two years from delivery.
    output: Two years from delivery, and you can extend it to five.
    scores: {faithfulness: 3, relevance: 5, completeness: 5}
    reason: The extension may be true, but it is not in the context.
