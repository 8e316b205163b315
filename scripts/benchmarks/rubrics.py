"""How often the built-in rubrics pass good answers and fail bad ones, as docs/rubrics.md gives it.

It asks the judge of JUDGE_BASE_URL and JUDGE_MODEL. With `--batch FILE` it writes the requests
that the store lacks instead; after `judgepack batch ingest`, run it again without.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from judgepack import Judge
from judgepack.batch import prepare
from judgepack.files.cases import read_cases
from judgepack.judge.judge import engine_of
from judgepack.report.blocks import interval
from judgepack.stats.intervals import proportion
from support.hosts import ROOT

CASES = 200
MTRAG = ROOT.parent / "shared/data/mtrag/cases.jsonl"


def composed():
    """For each rubric, the first 200 model-labelled cases that have what it needs."""
    cases = list(read_cases(Path(__file__).with_name("rubric_cases.jsonl")))
    fitting = {
        "default": cases,
        # Without its reference, which would give the answer away.
        "rag": [case.edited(reference=()) for case in cases if case.context],
        "reference": [case for case in reversed(cases) if case.reference],
    }
    for name, chosen in fitting.items():
        for case in chosen[:CASES]:
            rubric = name + "-zh" * (case.metadata["language"] == "zh")
            yield f"{name}, should {case.metadata['expect']}", rubric, case, case.metadata["expect"]


def rated_highest():
    """The answers to which every rater gave the top score on every dimension."""
    cases = list(read_cases(MTRAG)) if MTRAG.exists() else []
    references = {case.item: case.output for case in cases if case.system == "reference"}
    for case in cases:
        if all(min(scores) == 4 for scores in case.human.values()):
            yield "default, mtrag", "default", case, "pass"
            if case.context:
                yield "rag, mtrag", "rag", case, "pass"
            if case.system != "reference":
                compared = case.edited(reference=references[case.item])
                yield "reference, mtrag", "reference", compared, "pass"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--batch", type=Path)
batch = parser.parse_args().batch
work = [*composed(), *rated_highest()]
judges = {rubric: engine_of(Judge.from_config(rubric=rubric)) for _, rubric, *_ in work}
if batch:
    asks = (ask for _, rubric, case, _ in work for ask in judges[rubric].scorer.asks(case))
    print(prepare(asks, judges["default"].gateway, batch).requests, "requests written")
else:
    groups = defaultdict(list)
    results = judges["default"].map(lambda each: judges[each[1]].score(each[2]), work)
    for (group, _, case, expected), result in zip(work, results, strict=True):
        groups[group].append((case.id, result.status, expected))
    for group, rows in sorted(groups.items()):
        errors = sum(status == "error" for _, status, _ in rows)
        wrong = [name for name, status, expected in rows if status not in (expected, "error")]
        right, scored = len(rows) - errors - len(wrong), len(rows) - errors
        share = interval(proportion(right, scored), ".0%")
        print(f"{group}: {right} of {scored} right, {share}; {errors} errors. Wrong:", *wrong)
