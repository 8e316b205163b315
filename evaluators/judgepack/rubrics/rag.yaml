scale: [1, 5]
threshold: 0.7                   # on the weighted mean of (score - low) / (high - low)
dimensions:
  faithfulness:
    description: >-
      Every claim is stated in the context or follows from it, and agrees with the reference if
      there is one. Outside knowledge does not count. Rightly saying that the context has no
      answer is faithful.
    needs: context
    weight: 2
    min: 4                       # a gate: below 4 the case fails, whatever its other scores
    anchors: &levels             # the other dimensions share these
      1: Useless or harmful.
      2: A serious fault.
      3: A fault that the user would want fixed.
      4: At most a blemish that the user would not mind.
      5: No fault.
  relevance:
    description: >-
      Does what was asked, and keeps every rule that the user or the system message states on
      format, language, length and tone. Unless told otherwise, it replies in the user's language.
    min: 4
    anchors: *levels
  completeness:
    description: >-
      Answers every part of the question that the context can answer, with any condition or
      exception that the user needs. A terse answer can be complete. So is declining what must be
      declined, or asking for something without which it cannot answer.
    needs: context
    min: 4
    anchors: *levels
