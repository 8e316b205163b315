# yaml-language-server: $schema=judgepack.schema.json
judge:
  # Any OpenAI-compatible endpoint. JUDGE_MODEL and JUDGE_BASE_URL override these two.
  # model: your-model
  # base_url: http://localhost:11434/v1
  api_key_env: JUDGE_API_KEY       # the variable's name, never the key

# What a good answer is. Edit it freely.
rubric:
