"""judgepack beside the hosts' own graders, on one simulated endpoint and the same five criteria."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path

import yaml
from endpoint import simulated
from workload import CRITERIA, RUBRIC, cases, print_table

from support.hosts import run_promptfoo

ENDPOINT = {"slots": 4, "fixed": 0.3, "per_prompt_token": 0.0001, "per_completion_token": 0.002}


def promptfoo_suite(asserts, rows):
    """A folder with a suite, and the work of running it there."""
    folder = Path(tempfile.mkdtemp(dir="."))
    subprocess.run(
        [sys.executable, "-m", "judgepack", "init", folder], capture_output=True, check=True
    )
    (folder / "judgepack.yaml").write_text(
        yaml.safe_dump({"rubrics": {"five": RUBRIC}}, sort_keys=False)
    )
    endpoint = {"apiBaseUrl": os.environ["JUDGE_BASE_URL"], "apiKey": "none"}
    grader = {"id": "openai:chat:simulated", "config": endpoint}
    suite = {
        "providers": ["echo"],
        "prompts": ["{{output}}"],
        "defaultTest": {"assert": asserts, "options": {"provider": grader}},
        "tests": [{"vars": row} for row in rows],
    }
    (folder / "promptfooconfig.yaml").write_text(yaml.safe_dump(suite))

    def work():
        done = run_promptfoo(folder.absolute())
        assert done.code == 0, done.output

    return work


def ours(kind, rubric):
    shim = {"python": "py", "javascript": "cjs"}[kind]
    return [
        {
            "type": kind,
            "value": f"file://judgepack_asserts.{shim}:rubric",
            "config": {"rubric": rubric},
        }
    ]


def llm_rubrics(shown=""):
    return [{"type": "llm-rubric", "value": text + shown} for text in CRITERIA.values()]


def promptfoo():
    sides = {
        "5 llm-rubric asserts": llm_rubrics(),
        "Python assert": ours("python", "five"),
        "Resident form": ours("javascript", "five"),
        "Python assert, default rubric": ours("python", "default"),
        "Resident form, default rubric": ours("javascript", "default"),
    }
    with simulated(**ENDPOINT) as measure:
        suites = {name: promptfoo_suite(asserts, cases(100)) for name, asserts in sides.items()}
        first = {name: measure(work) for name, work in suites.items()}
        print_table("promptfoo, 100 cases", first, "5 llm-rubric asserts")
        again = {name: measure(work) for name, work in list(suites.items())[:3]}
        print_table("promptfoo, the same again from the caches", again, "5 llm-rubric asserts")


def gevals():
    from deepeval.metrics import GEval
    from deepeval.models import OpenAIModel
    from deepeval.test_case import SingleTurnParams as Params

    model = OpenAIModel("gpt-4.1", api_key="none", base_url=os.environ["JUDGE_BASE_URL"])
    shown = [Params.INPUT, Params.ACTUAL_OUTPUT, Params.RETRIEVAL_CONTEXT]
    return [
        GEval(name=name, evaluation_steps=[text], evaluation_params=shown, model=model)
        for name, text in CRITERIA.items()
    ]


def dimension_metrics(rubric):
    from deepeval_metrics import DimensionMetric

    return [DimensionMetric(name, rubric=rubric) for name in CRITERIA]


def deepeval_suite(make_metrics, rows):
    from deepeval import evaluate
    from deepeval.test_case import LLMTestCase

    test_cases = [
        LLMTestCase(
            input=row["input"], actual_output=row["output"], retrieval_context=[row["context"]]
        )
        for row in rows
    ]

    def work():
        with redirect_stdout(StringIO()):
            results = evaluate(test_cases, make_metrics()).test_results
        assert [result.success for result in results] == [True] * len(test_cases)

    return work


def deepeval():
    sides = {
        "5 GEval, fixed steps": gevals,
        "5 DimensionMetric": partial(dimension_metrics, RUBRIC),
        "5 DimensionMetric, default rubric": partial(dimension_metrics, "default"),
    }
    with simulated(**ENDPOINT) as measure:
        runs = {
            name: measure(deepeval_suite(metrics, cases(60))) for name, metrics in sides.items()
        }
    print_table("DeepEval's evaluate, 60 cases", runs, "5 GEval, fixed steps")


def tokens():
    rows = list(cases(10, context_tokens=1000))
    with simulated(slots=64) as measure:
        suites = {
            # llm-rubric shows the judge neither the question nor the context unless it is told to.
            "5 llm-rubric asserts": promptfoo_suite(llm_rubrics("\n{{input}}\n{{context}}"), rows),
            "5 GEval, fixed steps": deepeval_suite(gevals, rows),
            "judgepack": promptfoo_suite(ours("python", "five"), rows),
            "judgepack, default rubric": promptfoo_suite(ours("python", "default"), rows),
        }
        print("\nPrompt tokens a case, with a 1,000-token context\n")
        for name, work in suites.items():
            print(f"{name}: {measure(work)['prompt_tokens'] / len(rows):,.0f}")


def startup():
    programs = {
        "The three imports": "from pydantic import BaseModel; import yaml, sqlite3",
        "And one model": "import pydantic, yaml, sqlite3\nclass M(pydantic.BaseModel): x: int",
        "A stored verdict": "from judgepack.promptfoo import rubric; rubric('A', {'prompt': 'Q'})",
    }
    times = {name: [] for name in programs}
    with simulated(slots=1):
        for _ in range(41):
            for name, program in programs.items():
                started = time.perf_counter()
                subprocess.run([sys.executable, "-c", program], check=True)
                times[name].append(time.perf_counter() - started)
    print("\nA new Python, median of 41\n")
    for name, seconds in times.items():
        print(f"{name}: {1000 * statistics.median(seconds):.0f} ms")


if __name__ == "__main__":
    sections = {section.__name__: section for section in (promptfoo, deepeval, tokens, startup)}
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name in sys.argv[1:] or sections:
            sections[name]()
