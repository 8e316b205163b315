# The rubric that train_consistency.py trains for by default. Judge with it too: a model this
# small has learnt this prompt and no other.
rubric:
  dimensions:
    helpfulness:
      description: Answers the request correctly.
