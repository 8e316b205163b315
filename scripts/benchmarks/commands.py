"""Every command and metric on a small and a large input, against an instant simulated endpoint."""

import os
import random
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial

from deepeval.test_case import ConversationalTestCase, LLMTestCase, Turn
from endpoint import simulated
from workload import CRITERIA, cases

import deepeval_metrics as metrics
from judgepack import Judge, score
from judgepack.files.cases import read_cases
from judgepack.files.writing import write_rows

SIZES = (200, 20_000)
COMMANDS = {
    "--help": "--help",
    "batch prepare": "batch prepare cases.jsonl --out batch.jsonl",
    "score": "score cases.jsonl --out run.jsonl",
    "score, from the store": "score cases.jsonl --html page.html",
    "rank": "rank cases.jsonl --out verdicts.jsonl",
    "audit": "audit cases.jsonl",
    "audit --verdicts": "audit --verdicts verdicts.jsonl",
    "calibrate": "calibrate cases.jsonl --run run.jsonl",
    "review": "review run.jsonl --out labels.xlsx",
    "diff": "diff run.jsonl run.jsonl",
    "sample": "sample cases.jsonl -n 100 --out set.jsonl",
    "export dpo": "export dpo cases.jsonl --out dpo.jsonl",
    "export views": "export views cases.jsonl --out views.jsonl",
    "show": "show 1",
}


def labelled(size):
    draw, rows = random.Random(0), list(cases(size))
    for n, row in enumerate(rows):
        human = {name: draw.randint(1, 5) for name in CRITERIA}
        yield rows[n // 2] | {
            "id": n,
            "system": "ab"[n % 2],
            "output": row["output"],
            "human": human,
        }


def command(line):
    done = subprocess.run([sys.executable, "-m", "judgepack", *line.split()], capture_output=True)
    assert done.returncode in (0, 1), done.stderr


def measure_each(metric, test_cases):
    for test_case in test_cases:
        assert metric.measure(test_case) is not None, metric.error


def works(size):
    write_rows("cases.jsonl", labelled(size))
    for name, line in COMMANDS.items():
        yield name, partial(command, line)
    os.environ["JUDGEPACK_STORE"] = "python.sqlite"
    yield "score_many", lambda: list(Judge.from_config().score_many(read_cases("cases.jsonl")))

    os.environ["JUDGEPACK_STORE"] = "rows.sqlite"
    yield "score in Python, on dicts", partial(score, list(labelled(size)))

    rows = list(cases(size // 10))
    single = [LLMTestCase(input=row["input"], actual_output=row["output"]) for row in rows]
    chats = [
        ConversationalTestCase(
            turns=[
                Turn(role="user", content=row["input"]),
                Turn(role="assistant", content=row["output"]),
            ]
        )
        for row in rows
    ]
    for metric, test_cases in [
        (metrics.RubricMetric(), single),
        (metrics.ConversationalRubricMetric(), chats),
        (metrics.PairwiseMetric("Before."), single),
        (metrics.ConsistencyMetric("Earlier."), single),
        (metrics.CheckMetric("refusal"), single),
    ]:
        yield (
            f"{type(metric).__qualname__}, a tenth of the cases",
            partial(measure_each, metric, test_cases),
        )
    del os.environ["JUDGEPACK_STORE"]


seconds = {}
with simulated(slots=64) as measure:
    for size in SIZES:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            for name, work in works(size):
                seconds.setdefault(name, []).append(measure(work)["seconds"])
print(f"| Seconds | {' | '.join(f'{size:,} cases' for size in SIZES)} |\n|---|---|---|")
for name, times in seconds.items():
    print(f"| {name} | {' | '.join(f'{each:.2f}' for each in times)} |")
