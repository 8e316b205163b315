"""From bytes to rows: JSON, YAML, CSV and Excel."""
