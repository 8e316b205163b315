"""What a report says, apart from how it is drawn. All strings are plain text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from judgepack.core.estimate import Estimate
from judgepack.core.media import images_in
from judgepack.core.result import Usage

Tone = Literal["good", "bad", "neutral"]


@dataclass(frozen=True)
class Table:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""


@dataclass(frozen=True)
class Notes:
    title: str
    lines: Sequence[str]


class Illustrated(str):
    """A text with the images that it refers to, which only the HTML page shows."""

    images: list[str]

    def __new__(cls, text: str, images: Mapping[str, str]) -> Self:
        self = super().__new__(cls, text)
        self.images = images_in(text, images)
        return self


@dataclass(frozen=True)
class Excerpts:
    """Cases as (heading, texts by label). Only the HTML page shows them in full."""

    title: str
    cases: Sequence[tuple[str, Mapping[str, str]]]
    in_brief: int = 5
    """How many of them the terminal and Markdown show."""


@dataclass(frozen=True)
class Matrix:
    """A matrix of shares from 0 to 1, row against column. The HTML page shades them."""

    title: str
    names: Sequence[str]
    shares: Sequence[Sequence[float | None]]
    note: str = ""


@dataclass(frozen=True)
class Intervals:
    """A chart of estimates on one axis. Page only."""

    title: str
    rows: Sequence[tuple[str, Estimate]]
    reference: float | None = None
    bounds: tuple[float, float] | None = None


@dataclass(frozen=True)
class Histograms:
    """Small bar charts by name, each mapping a label to a count. Page only."""

    title: str
    charts: Mapping[str, Mapping[str, int]]


@dataclass(frozen=True)
class Scatters:
    """Small scatter plots by name, each a list of (x, y) points. Page only."""

    title: str
    x_label: str
    y_label: str
    charts: Mapping[str, Sequence[tuple[float, float]]]


Block = Table | Notes | Excerpts | Matrix | Intervals | Histograms | Scatters


@dataclass(frozen=True)
class Report:
    title: str
    conclusion: str
    tone: Tone = "neutral"
    blocks: Sequence[Block] = ()
    """Those with nothing in them are left out."""
    footer: Sequence[str] = ()

    @property
    def filled(self) -> list[Block]:
        return [block for block in self.blocks if _content(block)]


def _content(block: Block) -> object:
    names = ("rows", "lines", "cases", "names", "charts")
    return next(getattr(block, name) for name in names if hasattr(block, name))


def number(value: float | None, spec: str = ".2f") -> str:
    return "undefined" if value is None else format(value, f"z{spec}" if spec[0] == "." else spec)


def interval(estimate: Estimate, spec: str = ".2f") -> str:
    """Such as "0.62 (0.51 to 0.72)". The spec ".0%" gives percentages."""
    if estimate.low is None or estimate.high is None:
        return number(estimate.value, spec)
    low, high = number(estimate.low, spec), number(estimate.high, spec)
    return f"{number(estimate.value, spec)} ({low} to {high})"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def some(names: Sequence[str], most: int = 5) -> str:
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def spending(usage: Usage) -> str:
    parts = [f"{count(usage.requests, 'request')} sent, {usage.stored:,} answered from the store"]
    if usage.prompt_tokens:
        parts.append(f"{usage.prompt_tokens:,} prompt and {usage.completion_tokens:,} reply tokens")
    if usage.unmetered:
        parts.append(f"no token count for {usage.unmetered:,}")
    if usage.absent:
        parts.append(f"{count(usage.absent, 'vote')} missing because a judge of the panel failed")
    if usage.spared or usage.escalated:
        parts.append(
            f"the cascade saved the strong judge {count(usage.spared, 'request')} and sent it "
            f"{count(usage.escalated, 'case')}, with {usage.overruled:,} of "
            f"{count(usage.spot_checks, 'spot check')} overruled"
        )
    if usage.cost is not None:
        parts.append(f"cost {usage.cost:.4g}")
    return "; ".join(parts) + "."
