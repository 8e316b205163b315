scale: [1, 5]
threshold: 0.7
dimensions:
  correctness:
    description: >-
      Agrees in meaning with the reference, or with one of them if there are several. Wording
      does not matter.
    needs: reference
    weight: 2
    min: 4
    anchors:
      1: Contradicts the reference, or gives no answer.
      3: Agrees in part, but a fact or figure differs.
      4: Agrees, though less precisely.
      5: Agrees in every fact.
  completeness:
    description: Holds every key point of the reference.
    needs: reference
    anchors:
      1: Holds none of them.
      3: Holds about half of them.
      5: Holds all of them.
examples:
  - input: How long does the ferry take?
    reference: 90 minutes.
    output: The crossing is an hour and a half.
    scores: {correctness: 5, completeness: 5}
    reason: Other words, the same fact.
  - input: Which days is the museum closed?
    reference: Mondays and public holidays.
    output: It is closed on Mondays.
    scores: {correctness: 4, completeness: 3}
    reason: Nothing is wrong, but the holidays are missing.
