# Add it to another rubric with `extends: [default, conciseness]`.
dimensions:
  conciseness:
    description: Uses no more words than its content needs. Here alone, length counts.
    min: 4
    anchors:
      1: Mostly padding or repetition.
      3: A third could go with nothing lost.
      4: A few words could go, which the user would not mind.
      5: Nothing could go without losing something.
