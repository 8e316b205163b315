"""The hook that reports on a whole run, which no single assert can see."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import chdir
from typing import TYPE_CHECKING, Any

from judgepack.core.config import Config
from judgepack.core.errors import JudgepackError
from judgepack.core.result import Usage
from judgepack.core.text import printable
from judgepack.judge.engine import Engine
from judgepack.promptfoo.call import load_config

if TYPE_CHECKING:
    from judgepack.report.blocks import Report

Results = Sequence[Mapping[str, Any]]


# Under any other name promptfoo would call it for all four hooks, in a new process each time.
def afterAll(context: Mapping[str, Any], hook: object = None) -> None:  # noqa: N802
    """Print the leaderboard, the report on paraphrases and a cascade's drift, where they apply."""
    from judgepack.report.terminal import show

    folder = (context.get("config") or {}).get("basePath")
    reports = {
        "leaderboard": _leaderboard,
        "paraphrase report": _paraphrases,
        "drift report": _drift,
    }
    for subject, describe in reports.items():
        # promptfoo shows only a hook's stderr, and one that raises costs the run its results.
        try:
            config = load_config(folder)
            # Older promptfoo gives `file://` vars as paths from its config's folder.
            with chdir(folder or "."):
                report = describe(config, context["results"])
            if report:
                show(report, stderr=True)
        except JudgepackError as error:
            print(f"judgepack has no {subject}: {printable(str(error))}", file=sys.stderr)


def _leaderboard(config: Config, results: Results) -> "Report | None":
    if len({row["promptIdx"] for row in results}) < 2:
        return None
    from judgepack.consistency.tournament import rank_cases
    from judgepack.files.shapes.promptfoo.results import cases_from_results
    from judgepack.report.ranking import describe

    return describe(rank_cases(Engine(config), cases_from_results(results)))


def _paraphrases(config: Config, results: Results) -> "Report | None":
    from judgepack.consistency.audit.live import audit_paraphrases
    from judgepack.consistency.stability import judge_if_set
    from judgepack.files.shapes.promptfoo.results import cases_from_results
    from judgepack.report.audit import describe_paraphrases

    audit = audit_paraphrases(judge_if_set(config), cases_from_results(results))
    return describe_paraphrases(audit) if audit else None


def _drift(config: Config, results: Results) -> "Report | None":
    from judgepack.report.blocks import Report

    gradings = (row.get("gradingResult") or {} for row in results)
    components = (each for grading in gradings for each in grading.get("componentResults") or ())
    kept = ((each.get("metadata") or {}).get("judgepack") for each in components)
    total = Usage.total(Usage(**ours["usage"]) for ours in kept if ours)
    drift = total.spot_checks and Engine(config).drift(total)
    return Report("Cascade", f"FAILED: {drift}", "bad") if drift else None
