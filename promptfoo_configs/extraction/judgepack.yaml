# Checks alone, so no judge is needed.
rubric:
  threshold: 0.9
  checks:
    json_schema: {schema: order.schema.json}   # a gate
    field_f1: {}                               # the score, against each case's reference
