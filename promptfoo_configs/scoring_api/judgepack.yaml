# Checks alone, so no judge is needed.
rubric:
  checks:
    # POSTs {"prompt", "output"}, reads "score" and passes at 0.8.
    house_style:
      type: remote
      url: http://127.0.0.1:18765/score
      # api_key_env: SCORER_KEY    # the variable that holds your service's key
      # version: "2024-06"         # reuse stored scores until you change this
