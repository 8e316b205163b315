# Add it to another rubric with `extends: [default, conciseness]`.
dimensions:
  conciseness:
    description: Uses no more words than its content needs. Here alone, length counts.
    anchors:
      1: Mostly padding or repetition.
      3: A third could go with nothing lost.
      5: Nothing could go without losing something.
