"""`diff` and `sample`: false alarms, power, memory, and what redaction takes by mistake.

Run with the project's Python, naming sections to run only those.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from judgepack.core.case import Case
from judgepack.core.redaction import RedactionSettings
from judgepack.core.result import Mark, Result
from judgepack.files.runs import CaseRun
from judgepack.redaction import Placeholders, Redactor
from judgepack.regression.critical import critical_failures
from judgepack.regression.diff import compare
from judgepack.regression.paired_runs import MatchedCase, Rules, Runs
from judgepack.regression.pairing import Pairing

SHARED = Path(__file__).resolve().parents[3] / "shared" / "data"
TRIALS = 1000
MARKS = {score: Mark(score, "", (score - 1) / 4, score > 3) for score in range(1, 6)}
CASE = Case()


@cache
def answer(scores, gates):
    """Five dimensions, of which the last `gates` are gates."""
    score = (sum(scores) - 5) / 20 if min(scores[-gates:]) > 3 else 0
    marks = {str(name): MARKS[each] for name, each in enumerate(scores)}
    return CaseRun(
        CASE, Result(None, "pass" if score >= 0.7 else "fail", "", "", score, None, marks)
    )


def trials(cases, noise, drop=0, spread=0, gates=1):
    """`noise` is the share of scores that vary. `drop` is the share of answers that turn bad."""
    random = np.random.default_rng(0)
    for _ in range(TRIALS):
        usual, *own = random.choice(range(1, 6), (3, cases, 5), p=[0.02, 0.03, 0.1, 0.35, 0.5])
        base, new = (np.where(random.random((cases, 5)) < noise, each, usual) for each in own)
        new[random.random(cases) < drop] = 2
        weights = random.lognormal(0, spread, cases).tolist()
        base, new = ([answer(tuple(each), gates) for each in run.tolist()] for run in (base, new))
        yield [
            MatchedCase(*answers, str(at), weights[at], [str(at % 4)])
            for at, answers in enumerate(zip(base, new, strict=True))
        ]


def alarm_rate(cases, noise, drop=0, repeats=1, **more):
    alarms = sum(
        compare(Runs(Pairing([], [], [], {}), pairs * repeats, True, []), Rules()).verdict
        == "worse"
        for pairs in trials(cases, noise, drop, **more)
    )
    return f"{alarms / TRIALS:.1%}"


def false_alarms():
    for cases in (10, 50, 200):
        rates = [alarm_rate(cases, noise) for noise in (0.02, 0.2, 1)]
        print(f"{cases} cases, with 2%, 20% and 100% of scores varying:", *rates)
        rates = [alarm_rate(cases, noise, gates=5) for noise in (0.2, 1)]
        print(f"{cases} cases, five gates, with 20% and 100% varying:", *rates)
    print("50 cases, all varying, 3 repeats:", alarm_rate(50, 1, repeats=3))
    print("50 cases, all varying, unequal weights:", alarm_rate(50, 1, spread=1))


def power():
    for cases in (50, 200):
        for gates in (1, 5):
            rates = [alarm_rate(cases, 0.2, drop, gates=gates) for drop in (0.1, 0.2)]
            print(f"{cases} cases, {gates} gates, with 10% and 20% of answers turning bad:", *rates)


def rules():
    """How often noise alone trips the rules that are not tests."""
    for cases in (10, 50, 200):
        for noise in (0.002, 0.02, 0.2):
            critical = limit = 0
            for pairs in trials(cases, noise, gates=5):
                pairing = Pairing([(pair.base, pair.new) for pair in pairs], [], [], {})
                critical += any(critical_failures(pairing, ["4"]))
                limit += sum(pair.flip == "fails" for pair in pairs) > 5
            print(
                f"{cases} cases, {noise:.1%} varying: critical {critical / TRIALS:.1%},",
                f"a limit of 5 newly failing {limit / TRIALS:.1%}",
            )


def memory():
    for lines in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            logs, out = Path(folder, "logs.jsonl"), Path(folder, "set.jsonl")
            with logs.open("w", encoding="utf-8") as file:
                for n in range(lines):
                    asked = {"role": "user", "content": f"订单{n}什么时候到？电话138{n:08}"}
                    said = {"role": "assistant", "content": "It will arrive tomorrow. " * 8}
                    print(
                        json.dumps({"id": n, "messages": [asked, said], "intent": n % 7}), file=file
                    )
            started = time.perf_counter()
            command = ["sample", logs, "--by", "intent", "--out", out]
            subprocess.run(
                [sys.executable, "-m", "judgepack", *command], capture_output=True, check=True
            )
            seconds = time.perf_counter() - started
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
            size = logs.stat().st_size / 1e6
            print(f"{lines:,} lines, {size:.0f} MB: {seconds:.0f} s, {peak:.0f} MB")


def redaction():
    texts = {
        text
        for path in sorted(SHARED.glob("*/*.jsonl"))
        if "verdicts" not in path.name
        for line in path.read_text("utf-8").split("\n")[:-1]
        for text in json.loads(line).values()
        if isinstance(text, str) and len(text) > 40
    }
    redactor, found = Redactor(RedactionSettings()), Counter()
    started = time.perf_counter()
    for text in texts:
        redactor.text(text, placeholders := Placeholders())
        found += placeholders.counts
    size, seconds = sum(map(len, texts)) / 1e6, time.perf_counter() - started
    print(f"{len(texts):,} texts, {size:.1f} million characters, {seconds:.0f} s:", dict(found))


if __name__ == "__main__":
    for section in (false_alarms, power, rules, memory, redaction):
        if section.__name__ in sys.argv or len(sys.argv) == 1:
            section()
