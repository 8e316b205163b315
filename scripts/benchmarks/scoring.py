"""`judgepack score` beside autorubric, and under load. The endpoint is simulated."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from functools import partial
from pathlib import Path

import yaml
from endpoint import simulated
from workload import CRITERIA, RUBRIC, cases, print_table

from judgepack.files.writing import write_rows
from support.hosts import ROOT

AUTORUBRIC = """
import asyncio, json, os, sys, time
from autorubric import LLMConfig, Rubric, RubricDataset, evaluate
from autorubric.graders import CriterionGrader

started = time.perf_counter()
rubric = Rubric.from_dict([{"weight": 1, "requirement": text} for text in json.loads(sys.argv[2])])
dataset = RubricDataset(rubric=rubric)
for row in map(json.loads, open(sys.argv[1])):
    dataset.add_item(row["output"], "", prompt=row["input"] + "\\n" + row["context"])
judge = LLMConfig(model="openai/gpt-4.1", api_base=os.environ["JUDGE_BASE_URL"], api_key="none",
                  max_parallel_requests=8)
grader = CriterionGrader(judge_model_config=judge, llm_calls="per_item")
result = asyncio.run(evaluate(dataset, grader, show_progress=False, max_concurrent_items=8))
assert all(item.report.score == 1 for item in result.item_results)
print("\\n", time.perf_counter() - started)
"""


def score(count, *options):
    """The work of scoring new cases with a new store. It returns the peak memory in MB."""
    folder = Path(tempfile.mkdtemp(dir="."))
    write_rows(folder / "cases.jsonl", cases(count))
    (folder / "judgepack.yaml").write_text(yaml.safe_dump({"rubric": RUBRIC}, sort_keys=False))
    command = [sys.executable, "-m", "judgepack", "score", "cases.jsonl", "--out", "rows.jsonl"]

    def work():
        process = subprocess.Popen(
            [*command, *options], cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, status, resources = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0
        return resources.ru_maxrss / 1024

    return work


def autorubric():
    write_rows("cases.jsonl", cases(1000))
    command = [ROOT / ".cache/bench/bin/python", "-c", AUTORUBRIC, "cases.jsonl"]
    command.append(json.dumps(list(CRITERIA.values())))
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
    with simulated(slots=64) as measure:
        runs = {
            "autorubric, one request a case": measure(partial(subprocess.check_output, command)),
            "judgepack score": measure(score(1000)),
        }
    print_table("1,000 cases, an instant endpoint, 8 in flight", runs, next(iter(runs)))
    seconds = float(next(iter(runs.values()))["outcome"].split()[-1])
    print(f"\nautorubric without its start-up: {seconds:.1f} s")


def load():
    print("\nLoad\n")
    with simulated(slots=64) as measure:
        for count in (10_000, 100_000):
            run = measure(score(count))
            print(
                f"{count:,} cases, instant replies: {run['seconds']:.1f} s, {run['outcome']:.0f} MB"
            )
    with simulated(slots=64, fixed=0.5) as measure:
        run = measure(score(3200, "--concurrency", "64"))
        print(f"3,200 cases, 64 slots of 0.5 s: {run['limit'] / run['seconds']:.0%} busy")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (autorubric, load)}
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name in sys.argv[1:] or sections:
            sections[name]()
