"""Whether a change made things worse: two runs, compared case by case."""
