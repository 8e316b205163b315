"""What judging one case gives: a pass, a fail or an error."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Literal

from judgepack.core.case import Case

Status = Literal["pass", "fail", "error"]


@dataclass(slots=True)
class Usage:
    """What some work cost. Stored replies cost nothing, and are counted apart."""

    requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    unmetered: int = 0
    """Replies that came without token counts, so that the totals above are too low."""
    unreadable: int = 0
    stored: int = 0
    stored_tokens: int = 0
    absent: int = 0
    """Votes that a panel went without, because a member failed."""
    spared: int = 0
    """In a cascade, the requests that the strong judge did not have to answer."""
    escalated: int = 0
    spot_checks: int = 0
    overruled: int = 0
    """Spot checks in which the strong judge decided otherwise."""
    cost: float | None = None
    """Known only where prices are configured."""

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        total = cls()
        for part in parts:
            total.add(part)
        return total

    def add(self, other: "Usage") -> None:
        for name in _USAGE_FIELDS:
            if (amount := getattr(other, name)) is not None:
                setattr(self, name, (getattr(self, name) or 0) + amount)

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


_USAGE_FIELDS = [each.name for each in fields(Usage)]


@dataclass(frozen=True, slots=True)
class Mark:
    """How a case did on one dimension or check."""

    score: float
    """On the rubric's scale for a dimension; from 0 to 1 for a check."""
    reason: str
    normalised: float
    """From 0 to 1, as the hosts see it."""
    passed: bool
    """It reached its `min`, or the rubric's threshold where it has none."""
    gate: bool = False
    votes: tuple[float, ...] = ()
    """Every score given, lowest first, where there were several."""
    critical: bool = False
    """In `diff`, one case that newly fails it is enough."""

    def explain(self) -> str:
        if len(set(self.votes)) < 2:
            return self.reason
        return f"{self.reason} (votes: {', '.join(f'{vote:g}' for vote in self.votes)})"

    @property
    def failed_gate(self) -> bool:
        return self.gate and not self.passed

    def to_json(self) -> dict[str, Any]:
        row = {"score": self.score, "reason": self.reason}
        row |= {"normalised": self.normalised, "passed": self.passed, "gate": self.gate}
        row["critical"] = self.critical
        return row | {"votes": list(self.votes)} if self.votes else row


@dataclass(frozen=True, slots=True)
class Result:
    """An error has no score and no marks, so it cannot be averaged by accident."""

    id: str | None
    status: Status
    signature: str
    reason: str
    """Why it passed or failed in one line, or the error."""
    score: float | None = None
    """From 0 to 1. It is 0 where a gate failed."""
    mean: float | None = None
    """The weighted mean, whatever the gates say. None where a failed check skipped the rest."""
    dimensions: Mapping[str, Mark] = field(default_factory=dict)
    checks: Mapping[str, Mark] = field(default_factory=dict)
    judgement: str | None = None
    """What `judgepack show` takes. None while the store is off."""
    decided_by: str | None = None
    """The model whose scores these are. None where no judge was asked."""
    usage: Usage = field(default_factory=Usage, compare=False)

    @property
    def passed(self) -> bool:
        return self.status == "pass"

    @property
    def error(self) -> str | None:
        return self.reason if self.status == "error" else None

    @property
    def marks(self) -> dict[str, Mark]:
        return {**self.dimensions, **self.checks}

    def explain(self) -> str:
        """The outcome and every reason behind it, as both hosts show it."""
        lines = [f"{name} {mark.score:.3g}: {mark.explain()}" for name, mark in self.marks.items()]
        trail = [f"(judgepack show {self.judgement})"] if self.judgement else []
        return "\n".join([self.reason, *lines, *trail])

    def to_row(self, case: Case) -> dict[str, Any]:
        """The result with its case, so that the row can be compared, reviewed or judged again."""
        return self.to_json() | case.to_json()

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "status": self.status,
            "score": self.score,
            "mean": self.mean,
            "reason": self.reason,
            "dimensions": {name: mark.to_json() for name, mark in self.dimensions.items()},
            "checks": {name: mark.to_json() for name, mark in self.checks.items()},
            "error": self.error,
            "signature": self.signature,
            "judgement": self.judgement,
            "decided_by": self.decided_by,
        }


def combined(results: Sequence[Result]) -> Result:
    """Several asserts or metrics as one result, with their signatures one to a line."""
    distinct = [each for at, each in enumerate(results) if each not in results[:at]]
    usage = Usage.total(each.usage for each in results)
    if error := next((each for each in distinct if each.error is not None), None):
        return replace(error, usage=usage)
    if len(distinct) == 1:
        return replace(distinct[0], usage=usage)
    # Where two mark the same name, the lower mark stands, so that no failed gate is hidden.
    marks = sorted(
        ((name, mark) for each in distinct for name, mark in each.marks.items()),
        key=lambda entry: (entry[1].passed, entry[1].normalised),
        reverse=True,
    )
    lowest = dict(marks)
    score = sum(each.score or 0 for each in distinct) / len(distinct)
    return replace(
        max(distinct, key=lambda each: len(each.dimensions)),
        status="pass" if all(each.passed for each in distinct) else "fail",
        signature="\n".join(sorted({each.signature for each in distinct})),
        reason=" ".join(each.reason for each in distinct),
        score=0.0 if any(mark.failed_gate for _, mark in marks) else score,
        mean=None,
        usage=usage,
        dimensions={name: lowest[name] for each in distinct for name in each.dimensions},
        checks={name: lowest[name] for each in distinct for name in each.checks},
    )
