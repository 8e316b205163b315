"""A team's loop: test sets from logs, regression verdicts, batch files and exports."""
