"""Recorded verdicts from a file."""

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from typing import Any, get_args

from judgepack.core.verdict import Fault, Verdict, Winner
from judgepack.files.formats.rows import read_rows
from judgepack.files.names import fold_column
from judgepack.files.shapes.columns import Columns
from judgepack.files.shapes.verdict_layouts import PLAIN, Values, layout_of
from judgepack.files.source import Source
from judgepack.files.values import Roster, is_nothing, quoted, to_name, to_number

_SPELLINGS: dict[Winner, str] = {
    "first": "first a 1 1st left modela answera outputa responsea [[a]] a>b 第一 第一个 前者 左",
    "second": "second b 2 2nd right modelb answerb outputb responseb [[b]] b>a 第二 第二个 后者 右",
    "tie": "tie tied draw equal same both neither = a=b tie(bothbad) bothbad tie(inconsistent) "
    "平 平局 持平 相同",
}
_WINNERS = {word: winner for winner, words in _SPELLINGS.items() for word in words.split()}
_OURS: dict[str | None, Winner | None] = {None: None} | {winner: winner for winner in _SPELLINGS}
_FLIPPED = "tie (inconsistent)"
"""MT-Bench's verdict where the two orders disagreed."""
_PERSON = re.compile(r"(expert|author)_\d+|arena_user_.+")
_MODEL_AND_PROMPT = re.compile(r"""[\[(]["']([^"']+)["'], ?["']([^"']+)["'][\])]""")


def holds_verdicts(names: Iterable[str]) -> bool:
    """Whether a row with these columns is a recorded verdict."""
    return layout_of(names) is not None


def read_verdicts(source: Source | str | Path) -> list[Verdict]:
    source = Source.of(source)
    rows = read_rows(source)
    if (head := next(rows, None)) is None:
        raise source.error("there are no verdicts in it. Add rows of item, first, second, winner.")
    aliases, _, split = layout_of(head.values) or PLAIN
    columns, merged_judges = Columns(source, aliases), set[str]()
    to_verdict = _converter(merged_judges)
    verdicts: list[Verdict] = []
    for row in chain([head], rows):
        values = columns.rename(row)
        try:
            if split:
                verdicts += map(to_verdict, split(values))
            else:
                verdicts.append(to_verdict(values))
        except KeyError as missing:
            field = missing.args[0]
            raise row.lacks(source.columns.get(field, field), field) from None
        except ValueError as error:
            raise row.error(str(error)) from None
        except TypeError:
            raise row.error("a field holds a list or an object. Give it one value.") from None
    columns.check_all_found()
    if not merged_judges:
        return verdicts
    return [v._replace(order_known=False) if v.judge in merged_judges else v for v in verdicts]


def _converter(merged_judges: set[str]) -> Callable[[Values], Verdict]:
    """A row converter. It adds judges whose rows combine both orders to `merged_judges`."""
    # Each distinct value is cleaned once, and all the rows that have it share one copy.
    to_item, candidate = cache(_item), cache(Roster().name)
    to_judge, length, flag, fault = cache(_judge), cache(_length), cache(_flag), cache(_fault)
    side = lru_cache(2**16)(to_winner)

    def to_verdict(values: Values) -> Verdict:
        get = values.get
        item = to_item(values["item"], get("turn"))
        first, second = candidate(values["first"]), candidate(values["second"])
        if not (item and first and second) or first == second:
            raise ValueError("a verdict needs an item and two different candidates.")
        winner, by = values["winner"], get("judge")
        judge, wording = to_judge(tuple(by) if type(by) is list else by, get("wording"))
        if winner == _FLIPPED:
            merged_judges.add(judge)
        return Verdict(
            item,
            first,
            second,
            _OURS[winner] if winner in _OURS else side(winner, first, second),
            judge,
            wording,
            length(values["first_length"]) if "first_length" in values else None,
            length(values["second_length"]) if "second_length" in values else None,
            "order_known" not in values or flag("order_known", values["order_known"]),
            "judge_asked" not in values or flag("judge_asked", values["judge_asked"]),
            fault(values["first_fault"]) if "first_fault" in values else None,
            fault(values["second_fault"]) if "second_fault" in values else None,
        )

    return to_verdict


def to_winner(value: Any, first: str, second: str) -> Winner | None:
    """Read a position or a candidate's name. Raises ValueError for anything else."""
    text = to_name(value) or ""
    word = fold_column(text).rstrip(".。")
    sides: dict[Winner, str] = {"first": first, "second": second}
    named = [side for side, name in sides.items() if name == text] or [
        side for side, name in sides.items() if fold_column(name) == word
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


def _item(question: Any, turn: Any) -> str | None:
    """An item name for each turn. Turn 1 keeps the plain name, to match files without turns."""
    name, number = to_name(question), to_name(turn)
    return f"{name} (turn {number})" if name and number not in (None, "1") else name


def _judge(value: Any, wording: Any) -> tuple[str, str]:
    """The judge and the wording. FastChat writes both as the judge: ["gpt-4", "pair-v2"]."""
    name, prompt = repr(value) if isinstance(value, tuple) else to_name(value) or "", ""
    if pair := _MODEL_AND_PROMPT.fullmatch(name):
        name, prompt = pair.groups()
    elif isinstance(value, tuple):
        raise ValueError("the judge is a list. Give one name, or a model and its prompt's name.")
    if _PERSON.fullmatch(name):
        name = f"human:{name}"
    return re.sub(r"(?i)^(human|人工)(?=$|:)", "human", name), to_name(wording) or prompt


def _flag(name: str, value: Any) -> bool:
    """Read true or false. A blank is true."""
    word = str(value).strip().lower()
    if word in ("false", "no", "0"):
        return False
    if word in ("true", "yes", "1") or is_nothing(value):
        return True
    raise ValueError(f"{name} is {quoted(value)}. Write true or false.")


def _fault(value: Any) -> Fault | None:
    known: tuple[Fault, ...] = get_args(Fault)
    if value in known:
        return known[known.index(value)]
    if is_nothing(value):
        return None
    raise ValueError(f"the fault {quoted(value)} is unknown. Write {' or '.join(known)}.")


def _length(value: Any) -> int | None:
    number = to_number(value)
    if number is not None and (number < 0 or not number.is_integer()):
        raise ValueError(f"the length {quoted(value)} is no count. Write a whole number.")
    return None if number is None else int(number)
