rubric: default
