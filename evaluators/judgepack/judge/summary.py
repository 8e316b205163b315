"""The totals of a run, kept as its results stream by."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from judgepack.core.case import Case
from judgepack.core.estimate import Estimate
from judgepack.core.result import Result, Usage
from judgepack.core.rubric import Rubric, Scale
from judgepack.files.shapes.weights import Sampled
from judgepack.judge.traffic import Traffic
from judgepack.stats.intervals import bounded_mean, proportion, variance

_WORST_KEPT = 20


@dataclass
class Spread:
    """The distribution of one dimension's or check's scores over a run."""

    low: float
    high: float
    scores: Counter[float] = field(default_factory=Counter)
    passed: int = 0

    @property
    def mean(self) -> Estimate:
        return bounded_mean(self.scores, self.low, self.high)

    @property
    def variance(self) -> float | None:
        return variance(self.scores)

    @property
    def pass_rate(self) -> Estimate:
        return proportion(self.passed, self.scores.total())

    def to_json(self) -> dict[str, Any]:
        mean, rate = self.mean.to_json(), self.pass_rate.to_json()
        return {"mean": mean, "variance": self.variance, "pass_rate": rate}


class Summary:
    """Errors are counted, and left out of every mean and pass rate."""

    def __init__(self, rubric: Rubric) -> None:
        self.statuses: Counter[str] = Counter()
        self.overall = Spread(0, 1)
        self._scale = rubric.scale
        self.dimensions = {name: Spread(*rubric.scale) for name in rubric.dimensions}
        self.checks: dict[str, Spread] = defaultdict(lambda: Spread(0, 1))
        self.errors: dict[str, list[str]] = defaultdict(list)
        """Each message, and the cases that got it."""
        self.signatures: Counter[str] = Counter()
        self.usage = Usage()
        self._traffic = Traffic(rubric)
        self._worst: list[tuple[float, float, int, Case, Result]] = []

    def add(
        self,
        case: Case,
        result: Result,
        sampled: Sampled | None = None,
        rubrics: Sequence[Rubric] = (),
    ) -> None:
        """`rubrics` are those that scored the case, where a host's asserts chose their own."""
        self.statuses[result.status] += 1
        self.usage.add(result.usage)
        self._traffic.add(case, result, sampled)
        if result.score is None:
            self.errors[result.reason].append(str(case.id))
            return
        self.signatures[result.signature] += 1
        self.overall.scores[result.score] += 1
        self.overall.passed += result.passed
        scales = {name: rubric.scale for rubric in rubrics for name in rubric.dimensions}
        for name, mark in result.marks.items():
            is_check = name in result.checks
            spread = self.checks[name] if is_check else self._spread(name, scales.get(name))
            spread.scores[mark.score] += 1
            spread.passed += mark.passed
        if result.score < 1:
            rank = (-result.score, -(result.mean or 0), -self.cases)
            keep = heapq.heappush if len(self._worst) < _WORST_KEPT else heapq.heappushpop
            keep(self._worst, (*rank, case, result))

    def _spread(self, name: str, scale: Scale | None) -> Spread:
        """Scores on different scales are never pooled."""
        scale = scale or self._scale
        spread = self.dimensions.setdefault(name, Spread(*scale))
        if (spread.low, spread.high) == scale:
            return spread
        return self.dimensions.setdefault(f"{name} ({scale.low} to {scale.high})", Spread(*scale))

    @property
    def cases(self) -> int:
        return self.statuses.total()

    @property
    def worst(self) -> list[tuple[Case, Result]]:
        return [(case, result) for *_, case, result in sorted(self._worst, reverse=True)]

    @property
    def in_traffic(self) -> dict[str, Estimate]:
        """The score, pass rate and error rate of the logged traffic, if a case has a weight."""
        return self._traffic.estimates()

    @property
    def error_rate(self) -> Estimate:
        return proportion(self.statuses["error"], self.cases)

    @property
    def unreadable_rate(self) -> Estimate:
        return proportion(self.usage.unreadable, self.usage.requests)

    def to_json(self) -> dict[str, Any]:
        return {
            "cases": self.cases,
            "passed": self.statuses["pass"],
            "failed": self.statuses["fail"],
            "errors": self.statuses["error"],
            "requests": self.usage.requests,
            "score": self.overall.mean.to_json(),
            "pass_rate": self.overall.pass_rate.to_json(),
            "weighted": {name: each.to_json() for name, each in self.in_traffic.items()} or None,
            "error_rate": self.error_rate.to_json(),
            "unreadable_rate": self.unreadable_rate.to_json(),
            "dimensions": {name: spread.to_json() for name, spread in self.dimensions.items()},
            "checks": {name: spread.to_json() for name, spread in self.checks.items()},
            "worst": [case.id for case, _ in self.worst],
            "usage": self.usage.to_json(),
            "signatures": list(self.signatures),
        }
