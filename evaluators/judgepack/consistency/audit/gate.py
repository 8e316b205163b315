"""User-set limits on an audit's figures, which make the audit pass or fail."""

from typing import Any, Literal, NamedTuple

from judgepack.consistency.audit.figures import FIGURES
from judgepack.consistency.audit.findings import Audit
from judgepack.core.errors import InputError, suggest
from judgepack.core.options import option
from judgepack.core.rubric import DIGITS


class Limit(NamedTuple):
    figure: str
    kind: Literal["min", "max"]
    level: float

    @classmethod
    def of(cls, kind: Literal["min", "max"], name: str, given: float | str) -> "Limit":
        """The level may be a text, such as "0.8" or "80%"."""
        where = option("at_least" if kind == "min" else "at_most", {name: given})
        if (name := name.replace("-", "_")) not in FIGURES:
            raise InputError(f"{where}: there is no such figure. {suggest(name, FIGURES)}")
        lowest, text = -1 if FIGURES[name].signed else 0, str(given)
        try:
            level = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            level = None
        if level is None or not lowest <= level <= 1:
            raise InputError(f"{where}: give a number from {lowest} to 1, as in {name}=0.8.")
        return cls(name, kind, level)

    def holds(self, audit: Audit) -> bool:
        """Whether the point estimate is within the limit. An unmeasured figure is not."""
        if (value := audit.findings[self.figure].estimate.value) is None:
            return False
        margin = round(value - self.level, DIGITS)
        return margin >= 0 if self.kind == "min" else margin <= 0

    def to_json(self, audit: Audit) -> dict[str, Any]:
        return {"figure": self.figure, self.kind: self.level, "holds": self.holds(audit)}
