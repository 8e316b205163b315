"""Write a report as one HTML file that needs no script and no network."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from judgepack.core.text import count_han, printable
from judgepack.report.blocks import Intervals, Report, interval

_MOST_DOTS = 40  # A side. Nearer points merge into one larger dot.


class Axis(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, values: Iterable[float | None]) -> "Axis":
        finite = [value for value in values if value is not None and math.isfinite(value)]
        low, high = min(finite, default=0), max(finite, default=1)
        return cls(low, high) if low < high else cls(low - 1, high + 1)

    def place(self, value: float) -> float:
        """How far along the axis the value lies, in percent."""
        return round(min(100, max(0, 100 * (value - self.low) / (self.high - self.low))), 2)


def _interval_axis(block: Intervals) -> Axis:
    ends = [end for _, each in block.rows for end in (each.low, each.value, each.high)]
    return Axis(*block.bounds) if block.bounds else Axis.around([*ends, block.reference])


def _scatter(points: Sequence[tuple[float, float]]) -> tuple[Axis, Axis, list[tuple[float, ...]]]:
    across, up = Axis.around(x for x, _ in points), Axis.around(y for _, y in points)
    step = 100 / _MOST_DOTS
    dots = Counter((round(across.place(x) / step), round(up.place(y) / step)) for x, y in points)
    most = max(dots.values(), default=1)
    largest = min(6, 1 + most)
    return (
        across,
        up,
        [
            (x * step, 100 - y * step, round(max(1, largest * math.sqrt(n / most)), 2))
            for (x, y), n in dots.items()
        ],
    )


def render_page(report: Report) -> str:
    return _render("page.html", report)


def render_for_notebook(report: Report) -> str:
    """The page's content, with styles that reach nothing else in the notebook."""
    return _render("notebook.html", report)


def _render(template: str, report: Report) -> str:
    environment = Environment(
        loader=PackageLoader("judgepack.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(
        report=report,
        kind=lambda block: type(block).__name__,
        language=lambda text: "zh" if count_han(text) else "en",
        interval=interval,
        interval_axis=_interval_axis,
        scatter=_scatter,
        nested=lambda css: re.sub(r"(:root|\bbody) {", "& {", css),
        split_at_code=re.compile(r"`([^`\n]+)`").split,
    )
    return printable(page)
