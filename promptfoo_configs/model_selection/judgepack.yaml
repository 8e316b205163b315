# The judge comes from JUDGE_BASE_URL and JUDGE_MODEL.
rubric:
  dimensions:
    helpfulness:
      description: Answers the customer's question, correctly by the context.
