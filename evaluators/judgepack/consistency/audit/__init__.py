"""Test a judge without labels: live on cases, or on its recorded verdicts."""
