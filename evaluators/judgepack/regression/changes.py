"""Which answers changed between two runs, and whether the judge prefers the new ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from judgepack.checks.overlap import rouge_l
from judgepack.core.case import Case
from judgepack.core.comparison import Comparison
from judgepack.core.errors import JudgeError
from judgepack.judge.engine import Engine
from judgepack.judge.rater import Ask

_OUTCOMES = {"a": "better", "b": "worse", "tie": "level", None: "error"}


@dataclass(frozen=True)
class AnswerChange:
    base: Case
    new: Case
    outcome: str
    """identical, skipped, error or moved. Once judged, moved is better, worse, level or error."""
    overlap: float | None = None
    comparison: Comparison | None = None

    @property
    def amount(self) -> int:
        return (self.outcome == "better") - (self.outcome == "worse")


def find_change(base: Case, new: Case, skip_above: float | None = None) -> AnswerChange:
    """Classify an answer's change. `skip_above` is opt-in, since one word can reverse a fact."""
    if base.output is None or new.output is None:
        return AnswerChange(base, new, "error")
    same_steps = (base.steps or ()) == (new.steps or ())
    if same_steps and base.output.strip() == new.output.strip():
        return AnswerChange(base, new, "identical", 1)
    try:
        overlap = rouge_l(new.output, base.output)
    except JudgeError:
        return AnswerChange(base, new, "moved")
    skipped = same_steps and skip_above is not None and overlap > skip_above
    return AnswerChange(base, new, "skipped" if skipped else "moved", overlap)


def judge_changes(judge: Engine, moves: Iterable[AnswerChange]) -> Iterator[AnswerChange]:
    def settle(move: AnswerChange) -> AnswerChange:
        if move.outcome != "moved":
            return move
        comparison = judge.pairwise.compare(move.new, move.base)
        return replace(move, outcome=_OUTCOMES[comparison.winner], comparison=comparison)

    return judge.map(settle, moves)


def asks(judge: Engine, moves: Iterable[AnswerChange]) -> Iterator[Ask]:
    for move in moves:
        if move.outcome == "moved":
            yield from judge.pairwise.comparison_asks(move.new, move.base)
