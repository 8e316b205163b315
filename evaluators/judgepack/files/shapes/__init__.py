"""From rows to cases and results: the layouts that people, hosts and logs use."""
