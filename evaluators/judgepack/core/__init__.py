"""The types that every other layer uses: cases, rubrics, configuration, results and errors."""
