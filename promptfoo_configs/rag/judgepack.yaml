# The judge comes from JUDGE_BASE_URL and JUDGE_MODEL, and its key from JUDGE_API_KEY.
rubric:
  extends: rag
  # These run first. An answer that fails one fails the case, and costs no request.
  checks:
    key_facts: {type: required_keywords, column: facts}
    cites_a_source: {type: regex, pattern: '[\[【]\d+[\]】]'}
    refusal: {}
    length: {at_most: 120}
