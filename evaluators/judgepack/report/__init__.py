"""Results put into words and tables, for the terminal, Markdown and a static page."""
