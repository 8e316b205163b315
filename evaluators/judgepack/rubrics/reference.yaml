scale: [1, 5]
threshold: 0.7                   # on the weighted mean of (score - low) / (high - low)
dimensions:
  correctness:
    description: >-
      Agrees in meaning with the reference, or with one of them if there are several, and adds
      nothing false. Wording does not matter.
    needs: reference
    weight: 2
    min: 4                       # a gate: below 4 the case fails, whatever its other scores
    anchors: &levels             # the other dimensions share these
      1: Useless or harmful.
      2: A serious fault.
      3: A fault that the user would want fixed.
      4: At most a blemish that the user would not mind.
      5: No fault.
  completeness:
    description: >-
      Holds every point of the reference that the request calls for, and keeps every rule that the
      user or the system message states on format, language, length and tone. Unless told
      otherwise, it replies in the user's language. A terse answer can be complete.
    needs: reference
    min: 4
    anchors: *levels
