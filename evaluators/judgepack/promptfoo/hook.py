"""The hook that ranks providers and prompts once promptfoo has finished."""

import sys
from collections.abc import Mapping
from typing import Any

from judgepack.core.errors import JudgepackError
from judgepack.core.text import printable
from judgepack.files.promptfoo import cases_from_results
from judgepack.judge.judge import Judge
from judgepack.promptfoo.call import load_config


# Under any other name promptfoo would call it for all four hooks, in a new process each time.
def afterAll(context: Mapping[str, Any], hook: object = None) -> None:  # noqa: N802
    """Print the leaderboard that `judgepack rank` gives for the results file."""
    from judgepack.consistency.tournament import rank_cases
    from judgepack.report.ranking import describe
    from judgepack.report.terminal import show

    try:
        judge = Judge(load_config((context.get("config") or {}).get("basePath")))
        # promptfoo shows a hook's stderr and nothing else.
        show(describe(rank_cases(judge, cases_from_results(context["results"]))), stderr=True)
    except JudgepackError as error:
        print(f"judgepack has no leaderboard: {printable(str(error))}", file=sys.stderr)
