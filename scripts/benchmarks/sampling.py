"""`sample`, then `score`: how often the interval of the weighted pass rate holds the truth.

Run with the project's Python, naming sections to run only those. A number sets the trials.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from judgepack.files.cases import read_cases
from judgepack.files.shapes.weights import sampled
from judgepack.files.source import Source
from judgepack.files.writing import write_rows
from judgepack.judge.traffic import Traffic
from judgepack.sampling.sample import Design, sample_logs
from support.logs import RESULTS, RUBRIC, SHAPES, simulate, trials

TRIALS = next((int(word) for word in sys.argv[1:] if word.isdecimal()), 2000)
SETTINGS = [(rate, size) for size in (100, 200) for rate in (0.5, 0.8, 0.95)]


def measure(outcomes):
    """The share of intervals that hold the traffic's rate, that of the log's own, and the bias."""
    rows = [
        [got.low <= rate <= got.high for rate in (log.truth, log.passed.mean())]
        + [got.value - log.truth]
        for got, log in outcomes
    ]
    return np.mean(rows, axis=0)


def coverage():
    names = [f"{rate:.0%}, -n {size}" for rate, size in SETTINGS]
    print("Log", *names, "All", "The log's own rate", "Worst bias in points", sep=" | ")
    for number, (name, shape) in enumerate(SHAPES.items()):
        covered, own, bias = np.transpose(
            [
                measure(trials(shape, *each, TRIALS, [7, number, at]))
                for at, each in enumerate(SETTINGS)
            ]
        )
        shares = [f"{share:.1%}" for share in (*covered, covered.mean(), own.mean())]
        print(name, *shares, f"{100 * max(bias, key=abs):+.1f}", sep=" | ", flush=True)


def through_files(seed, folder):
    log = simulate(SHAPES["outage"], 0.8, np.random.default_rng(seed))
    logs, cases = Source(Path(folder, "logs.jsonl")), Source(Path(folder, "set.jsonl"))
    write_rows(logs.path, log.rows())
    write_rows(cases.path, sample_logs(logs, Design(100, seed=seed, redaction=None)).rows)
    traffic = Traffic(RUBRIC)
    for case in read_cases(cases):
        traffic.add(case, RESULTS[case.output.startswith("Good")], sampled(case, cases))
    return traffic.estimates()["pass_rate"], log


def files():
    with tempfile.TemporaryDirectory() as folder:
        covered, _, bias = measure(through_files(seed, folder) for seed in range(TRIALS))
    print(f"outage, 80%, -n 100, through the files: {covered:.1%}, bias {100 * bias:+.1f} points")


if __name__ == "__main__":
    sections = (coverage, files)
    for section in [each for each in sections if each.__name__ in sys.argv] or sections:
        section()
