"""Cases from promptfoo, live in an assert or from its saved results."""
