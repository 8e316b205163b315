"""Check what scripts/demo left in the working directory: the hosts agree, and are right."""

import json
import sys
from pathlib import Path

from judgepack import Config
from judgepack.files.runs import read_run
from judgepack.llm.database import Database
from judgepack.llm.upkeep import count_rows
from judgepack.report.blocks import Report, Table
from judgepack.report.terminal import show


def shown(result):
    return result.status if result.error else f"{result.status} {result.score:.2f}"


in_deepeval = {case.output: result for case, result in read_run(".deepeval/.latest_test_run.json")}
rows, faults = [], []
for case, first in read_run("promptfoo.json"):
    name, second = case.metadata["description"], in_deepeval[case.output]
    expected = case.metadata["expect"]
    scores = " ".join(f"{mark.score:g}" for mark in first.dimensions.values())
    rows.append([name, expected, shown(first), shown(second), scores])
    if first.status != expected:
        faults.append(f"{name} should {expected}, but: {first.reason}")
    elif first.explain() != second.explain():
        faults.append(f"The hosts differ on {name}.")

by_promptfoo = json.loads(Path("after-promptfoo.json").read_text("utf-8"))["attempts"]
by_deepeval = count_rows(Database(Config.load().store))["attempts"] - by_promptfoo
if by_deepeval:
    faults.append("DeepEval asked the judge again.")

columns = ["Case", "Expected", "promptfoo", "DeepEval", "Five dimensions"]
verdict = "\n".join(faults) or "Same scores and reasons in both hosts, and all as expected."
requests = f"Judge requests: {by_promptfoo} from promptfoo, {by_deepeval} from DeepEval."
table = Table(f"Judge: {Config.load().judge.model}", columns, rows)
show(Report("Demo", verdict, "bad" if faults else "good", [table], [requests]))
sys.exit(bool(faults))
