# The judge comes from JUDGE_BASE_URL and JUDGE_MODEL.
judge:
  timeout: 600                     # a model on a laptop's CPU is slow
  deadline: 900
rubric: default
