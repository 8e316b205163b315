"""Recorded verdicts from a file."""

import re
from functools import cache
from pathlib import Path
from typing import Any

from judgepack.core.verdict import Verdict, Winner
from judgepack.files.columns import Columns
from judgepack.files.names import VERDICT, fold
from judgepack.files.rows import read_rows
from judgepack.files.source import Source
from judgepack.files.values import Roster, is_nothing, quoted, to_name, to_number

_SPELLINGS: dict[Winner, str] = {
    "first": "first a 1 1st left modela answera outputa responsea [[a]] a>b 第一 第一个 前者 左",
    "second": "second b 2 2nd right modelb answerb outputb responseb [[b]] b>a 第二 第二个 后者 右",
    "tie": "tie tied draw equal same both neither = a=b tie(bothbad) bothbad 平 平局 持平 相同",
}
_WINNERS = {word: winner for winner, words in _SPELLINGS.items() for word in words.split()}
_OURS: dict[str | None, Winner | None] = {None: None} | {winner: winner for winner in _SPELLINGS}


def read_verdicts(source: Source | str | Path) -> list[Verdict]:
    source = Source.of(source)
    columns = Columns(source, VERDICT)
    # Each distinct value is cleaned once, and all the rows that have it share one copy.
    name, candidate = cache(to_name), cache(Roster().name)
    judge, length = cache(_judge), cache(_length)
    verdicts = []
    for row in read_rows(source):
        values = columns.rename(row)
        try:
            item = name(values["item"])
            first, second = candidate(values["first"]), candidate(values["second"])
            if not (item and first and second) or first == second:
                raise ValueError("a verdict needs an item and two different candidates.")
            winner, get = values["winner"], values.get
            verdict = Verdict(
                item,
                first,
                second,
                _OURS[winner] if winner in _OURS else to_winner(winner, first, second),
                judge(get("judge")),
                name(get("wording")) or "",
                length(get("first_length")),
                length(get("second_length")),
            )
        except KeyError as missing:
            field = missing.args[0]
            raise row.lacks(source.columns.get(field, field), field) from None
        except ValueError as error:
            raise row.error(str(error)) from None
        except TypeError:
            raise row.error("a field holds a list or an object. Give it one value.") from None
        verdicts.append(verdict)
    if not verdicts:
        raise source.error("there are no verdicts in it. Add rows of item, first, second, winner.")
    columns.check_all_found()
    return verdicts


def to_winner(value: Any, first: str, second: str) -> Winner | None:
    """Read a position or a candidate's name. Raises ValueError for anything else."""
    text = to_name(value) or ""
    word = fold(text).rstrip(".。")
    sides: dict[Winner, str] = {"first": first, "second": second}
    named = [side for side, name in sides.items() if name == text] or [
        side for side, name in sides.items() if fold(name) == word
    ]
    readings = {*named, *([_WINNERS[word]] if word in _WINNERS else [])}
    if len(readings) == 1:
        return readings.pop()
    if readings:
        raise ValueError(f"the winner {quoted(value)} could be either side. Write first or second.")
    if is_nothing(value) or word in ("error", "invalid"):
        return None
    raise ValueError(
        f"the winner {quoted(value)} is unknown. Write first, second, tie or a candidate's name, "
        "or leave it empty."
    )


def _judge(value: Any) -> str:
    return re.sub(r"(?i)^(human|人工)(?=$|:)", "human", to_name(value) or "")


def _length(value: Any) -> int | None:
    number = to_number(value)
    if number is not None and (number < 0 or not number.is_integer()):
        raise ValueError(f"the length {quoted(value)} is no count. Write a whole number.")
    return None if number is None else int(number)
