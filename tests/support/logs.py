"""Simulated logs, each drawn from a traffic whose pass rate is known."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from judgepack.core.case import Case
from judgepack.core.result import Result
from judgepack.core.rubric import Rubric
from judgepack.files.shapes.weights import Logged, Sampled
from judgepack.judge.traffic import Traffic
from judgepack.sampling.draw import Pool, draw


@dataclass(frozen=True)
class Shape:
    lines: int
    questions: int
    skew: float = 0
    """The n-th question is asked in proportion to n ** -skew."""
    wordings: int = 10**6
    """How many good answers a question has, and how many bad ones. 0 is one answer for good."""
    empty: float = 0
    """The share of empty answers. They come last in the log, after the other bad ones."""
    strata: int = 1
    kept: float = 0
    """The share of the set that is kept from an older log, in which every answer passed."""


SHAPES = {
    "outage": Shape(1000, 50, empty=0.4),
    "two answers": Shape(1000, 50, wordings=1),
    "one common question": Shape(5000, 200, skew=2),
    "cached answers": Shape(5000, 2000, skew=1, wordings=0),
    "few wordings": Shape(5000, 2000, skew=1, wordings=3, empty=0.02),
    "4 strata": Shape(5000, 5000, empty=0.02, strata=4),
    "40 strata": Shape(5000, 2000, skew=0.5, empty=0.02, strata=40),
    "400 strata": Shape(5000, 2000, skew=0.5, strata=400),
    "refreshed": Shape(5000, 2000, skew=1, wordings=3, strata=4, kept=0.5),
}
RUBRIC = Rubric.model_validate({"dimensions": {"good": {"description": "Good."}}})
ANSWERED = Case(output="")
RESULTS = [Result(None, "fail", "", "", 0), Result(None, "pass", "", "", 1)]


class Log(NamedTuple):
    questions: np.ndarray
    answers: np.ndarray
    """-1 is empty. An odd number passes, and an even one fails."""
    strata: np.ndarray
    truth: float

    @property
    def passed(self):
        return (self.answers > 0) & (self.answers % 2 == 1)

    def rows(self):
        for question, answer, stratum, passed in zip(*self[:3], self.passed, strict=True):
            text = "" if answer < 0 else f"{'Good' if passed else 'Bad'} answer {answer}"
            yield {"input": f"Question {question}", "output": text, "intent": int(stratum)}


def simulate(shape, rate, random):
    """About `rate` of the answers that are not empty pass. Questions and strata differ in that."""
    asked = np.arange(1, shape.questions + 1) ** -float(shape.skew)
    asked /= asked.sum()
    sizes = 1 / np.arange(1, shape.strata + 1)
    strata = random.choice(shape.strata, shape.questions, p=sizes / sizes.sum())
    ease = random.normal(size=shape.questions) + random.normal(size=shape.strata)[strata]
    good = expit(ease + brentq(lambda by: asked @ expit(ease + by) - rate, -20, 20, xtol=1e-3))
    if not shape.wordings:
        good = (random.random(shape.questions) < good).astype(float)
    questions = random.choice(shape.questions, shape.lines, p=asked)
    passed = random.random(shape.lines) < good[questions]
    answers = 2 * random.integers(max(shape.wordings, 1), size=shape.lines) + passed
    answers[random.random(shape.lines) < shape.empty] = -1
    order = np.lexsort((~passed, answers < 0))
    truth = (1 - shape.empty) * asked @ good
    return Log(questions[order], answers[order], strata[questions[order]], truth)


def estimate(log, size, seed, kept=0):
    """The weighted pass rate of a draw with the default settings, without the files between."""
    keys = log.questions * 10**7 + log.answers
    _, lines, counts = np.unique(keys, return_index=True, return_counts=True)
    old = np.random.default_rng(seed).choice(log.strata, kept)
    columns = (counts, log.strata[lines], log.answers[lines] < 0, 0 * lines, log.passed[lines])
    *fields, passed = (
        np.append(column, np.zeros(kept, int) + value)
        for column, value in zip(columns, (0, old, 0, 1, 1), strict=True)
    )
    pool, traffic = Pool(*fields), Traffic(RUBRIC)
    for entry, weights in draw(pool, size, 20, 0.1, seed + 1).items():
        logged = Logged(weights.answer, int(pool.counts[entry]), unchanged=True)
        stratum = str(pool.strata[entry]), bool(pool.edge[entry])
        traffic.add(ANSWERED, RESULTS[passed[entry]], Sampled(weights.request, stratum, logged))
    return traffic.estimates()["pass_rate"]


def trials(shape, rate, size, count, seed):
    """An estimate for each of `count` logs, with the log."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        log = simulate(shape, rate, random)
        yield estimate(log, size, int(random.integers(2**31)), round(shape.kept * size)), log
