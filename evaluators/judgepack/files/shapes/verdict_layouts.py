"""The columns in which tools record verdicts, and how their rows become ours."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from judgepack.core.verdict import Winner
from judgepack.files.names import VERDICT, Aliases, fold_column
from judgepack.files.values import is_nothing, quoted, to_number

Values = dict[str, Any]


class Layout(NamedTuple):
    aliases: Aliases
    marks: list[list[str]]
    """A file has this layout if it has a column from each of these lists."""
    split: Callable[[Values], Iterable[Values]] | None = None
    """Turns a renamed row into one row for each verdict. None if it is one already."""


def _two_games(values: Values) -> Iterable[Values]:
    """The two verdicts of a FastChat row: model_1 is first in game 1, and model_2 in game 2."""
    yield values | {"winner": _game_winner(values["winner"], "model1")}
    yield values | {
        "first": values["second"],
        "second": values["first"],
        "first_length": values.get("second_length"),
        "second_length": values.get("first_length"),
        "winner": _game_winner(values["g2_winner"], "model2"),
    }


def _game_winner(value: Any, shown_first: str) -> Winner | None:
    """A FastChat game's winner. In both games the value names a column, not a position."""
    word = fold_column(str(value))
    if word in ("model1", "model2"):
        return "first" if word == shown_first else "second"
    if word == "tie":
        return "tie"
    if word == "error" or is_nothing(value):
        return None
    raise ValueError(f"the winner {quoted(value)} is unknown. Write model_1, model_2 or tie.")


def _annotation(values: Values) -> Iterable[Values]:
    """An AlpacaEval row as a verdict of unknown order: it shuffles outputs for its judge."""
    known = {"first": "output_1", "second": "output_2", "order_known": False}
    for side, column in (("first", "output_1"), ("second", "output_2")):
        if isinstance(text := values.get(column), str):
            known[f"{side}_length"] = len(text)
    yield known | values | {"winner": _preferred(values["winner"])}


def _preferred(value: Any) -> Winner | None:
    """AlpacaEval's winner, from 1 (first) to 2 (second). 0 is a draw, and -1 a failure."""
    number = to_number(value, small=True)
    if number is None or number == -1:
        return None
    if number in (0, 1.5):
        return "tie"
    if not 1 <= number <= 2:
        raise ValueError(f"the preference {quoted(value)} is unknown. Write a number from 1 to 2.")
    return "first" if number < 1.5 else "second"


_ALIASES = {
    **VERDICT,
    "turn": ["turn"],
    "order_known": ["orderknown"],
    "judge_asked": ["judgeasked"],
    "first_fault": ["firstfault"],
    "second_fault": ["secondfault"],
}

PLAIN = Layout(_ALIASES, [VERDICT["first"], VERDICT["second"], VERDICT["winner"]])
_FASTCHAT = Layout(
    _ALIASES
    | {
        "first": ["model1"],
        "second": ["model2"],
        "winner": ["g1winner"],
        "g2_winner": ["g2winner"],
    },
    [["model1"], ["model2"], ["g1winner"], ["g2winner"]],
    _two_games,
)
_ALPACA_EVAL = Layout(
    _ALIASES
    | {
        "item": ["instruction"],
        "first": ["generator1"],
        "second": ["generator2"],
        "winner": ["preference"],
        "judge": ["annotator"],
    },
    [["instruction"], ["generator1", "output1"], ["generator2", "output2"], ["preference"]],
    _annotation,
)


def layout_of(names: Iterable[str]) -> Layout | None:
    folded = set(map(fold_column, names))
    for layout in (PLAIN, _FASTCHAT, _ALPACA_EVAL):
        if all(folded.intersection(mark) for mark in layout.marks):
            return layout
    return None
