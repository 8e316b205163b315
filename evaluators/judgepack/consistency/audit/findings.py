"""What an audit finds."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from judgepack.consistency.audit.figures import FIGURES
from judgepack.core.estimate import Estimate
from judgepack.core.result import Usage
from judgepack.core.verdict import Verdict
from judgepack.stats.intervals import clustered_share

Status = Literal["fault", "suspect", "no sign", "described", "not measured"]

_ITEMS_IN_JSON = 20


class Evidence(NamedTuple):
    """One case behind a finding."""

    item: str
    detail: str
    candidates: Sequence[str] = ()
    """The systems whose answers to the item show it."""
    texts: Mapping[str, str] = {}


@dataclass(frozen=True)
class Finding:
    name: str
    """Its key in FIGURES."""
    estimate: Estimate = field(default_factory=Estimate.undefined)
    lacking: str = ""
    """Why there is no value, if there is none."""
    evidence: Sequence[Evidence] = ()
    parts: Mapping[str, Estimate] = field(default_factory=dict)
    """The same figure for each wording, dimension or system."""
    doubt: str = ""
    """A harmless explanation that the data cannot rule out. It makes a fault only a suspect."""

    @property
    def status(self) -> Status:
        """ "fault" if the whole interval is past a limit, "suspect" if only the value is."""
        figure, estimate = FIGURES[self.name], self.estimate
        if estimate.value is None:
            return "not measured"
        if figure.least is None and figure.most is None:
            return "described"
        least = -1 if figure.least is None else figure.least
        most = 1 if figure.most is None else figure.most
        if estimate.below(least) or estimate.above(most):
            return "suspect" if self.doubt else "fault"
        return "no sign" if self.doubt or least <= estimate.value <= most else "suspect"

    def to_json(self) -> dict[str, Any]:
        if self.estimate.value is None:
            return {"status": self.status, "reason": self.lacking}
        items = list(dict.fromkeys(each.item for each in self.evidence))
        return {
            "status": self.status,
            "doubt": self.doubt or None,
            "cases": len(self.evidence),
            "items": items[:_ITEMS_IN_JSON],
            "parts": {name: part.to_json() for name, part in self.parts.items()},
        }


@dataclass(frozen=True)
class Audit:
    judge: str
    findings: Mapping[str, Finding]
    items: int
    """The number of items audited."""
    available: int
    """The number of items there were to sample from."""
    verdicts: Sequence[Verdict] = ()
    errors: Counter[str] = field(default_factory=Counter)
    """Each error message, and the number of judgements that failed with it."""
    settled: int = 0
    """How many verdicts needed no judge, as on identical or empty answers. No figure uses them."""
    uses_labels: bool = False
    usage: Usage | None = None
    """None for recorded verdicts."""
    signature: str = ""

    def having(self, status: Status) -> list[Finding]:
        return [finding for finding in self.findings.values() if finding.status == status]

    def rows(self) -> Iterator[dict[str, Any]]:
        """One row for each piece of evidence, across all findings."""
        for name, finding in self.findings.items():
            for item, detail, *_ in finding.evidence:
                yield {"figure": name, "status": finding.status, "item": item, "detail": detail}

    def to_json(self) -> dict[str, Any]:
        return {
            "judge": self.judge,
            **{name: finding.estimate.to_json() for name, finding in self.findings.items()},
            "faults": [finding.name for finding in self.having("fault")],
            "findings": {name: finding.to_json() for name, finding in self.findings.items()},
            "uses_labels": self.uses_labels,
            "items": self.items,
            "available_items": self.available,
            "verdicts": len(self.verdicts),
            "settled": self.settled,
            "errors": self.errors.total(),
            "error_messages": dict(self.errors.most_common()),
            "requests": self.usage.requests if self.usage else 0,
            "usage": self.usage and self.usage.to_json(),
            "signature": self.signature or None,
        }


def completed(findings: Iterable[Finding], lacking: str) -> dict[str, Finding]:
    """A finding for every figure, in order. Those not attempted get `lacking` as the reason."""
    return {name: Finding(name, lacking=lacking) for name in FIGURES} | {
        finding.name: finding for finding in findings
    }


def mean_by_item(values: Iterable[tuple[str, float]], *, signed: bool = False) -> Estimate:
    """The mean of (item, value), clustered by item. Values run from 0, or -1 if `signed`, to 1."""
    by_item: dict[str, list[float]] = defaultdict(list)
    for item, value in values:
        by_item[item].append((value + 1) / 2 if signed else value)
    share = clustered_share((sum(each), len(each)) for each in by_item.values())
    if not signed:
        return share
    ends = (share.value, share.low, share.high)
    mean, low, high = (None if end is None else 2 * end - 1 for end in ends)
    return Estimate(mean, low, high, share.n)


def mean_by_part(values: Iterable[tuple[str, str, float]]) -> dict[str, Estimate]:
    """`mean_by_item` for each part, from (part, item, value)."""
    parts: dict[str, list[tuple[str, float]]] = defaultdict(list)
    for part, item, value in values:
        parts[part].append((item, value))
    return {part: mean_by_item(each) for part, each in parts.items()}
