"""People's scores and recorded judges' scores, nested or in columns."""

import re
import unicodedata
from functools import lru_cache
from typing import Any, NamedTuple

from judgepack.core.text import from_json
from judgepack.files.names import fold_column
from judgepack.files.values import flatten, to_number

_WHO = r"(?P<who>human|judge|人工|裁判)"
_SPELLINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        _WHO + r"(?P<exact>\.)(?P<what>.+)",
        _WHO + r"[ _]?(?P<rater>\d*)(?:(?:[\s_:/.(\[-]+|(?<=[工判]))(?P<what>.*?)[)\]]?)?",
        r"(?P<what>.+?)[\s_:/.(\[-]+" + _WHO + r"[)\]]?",
    )
]
_FILLER = re.compile(r"^(score|rating|label)\b[ :]*|[ :]*\b(score|rating|label)$|[评打得]分")
_NO_SCORE = re.compile(
    r"(^|[\s_.])(id|name|model|version|notes?|comments?|reason|answer|date|time|tokens|cost)$"
    r"|备注|理由|答案",
    re.IGNORECASE,
)
WORDS = dict.fromkeys(("yes", "true", "pass", "是", "通过"), 1.0)
WORDS |= dict.fromkeys(("no", "false", "fail", "否", "不通过"), 0.0)


class _Column(NamedTuple):
    judge: str | None
    """None for people."""
    dimension: str
    one_of_several: bool
    certain: bool
    """Whether the name can only mean a score, so that text in it is a mistake."""


def take_scores(values: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Remove the scores from a row and return them as `human` and `judge`, or raise ValueError."""
    human: dict[str, Any] = {}
    judge: dict[str, dict[str, float]] = {}
    for key in [key for key in values if _column(key)]:
        for name, value in flatten({key: from_json(values.pop(key))}):
            column = _column(name)
            if column is None or (numbers := _numbers(name, value, column)) is None:
                values[name] = value
            elif not numbers:
                continue
            elif column.judge is not None:
                judge.setdefault(column.judge, {})[column.dimension] = sum(numbers) / len(numbers)
            elif column.dimension in human:
                earlier = human[column.dimension]
                human[column.dimension] = (
                    earlier if isinstance(earlier, list) else [earlier]
                ) + numbers
            else:
                several = column.one_of_several or isinstance(value, list) or len(numbers) > 1
                human[column.dimension] = numbers if several else numbers[0]
    return human, judge


def has_word_label(values: dict[str, Any]) -> bool:
    """Whether a person's label in this row is a word such as `pass`, and not a number."""
    return any(
        str(part).strip().lower() in WORDS
        for name, value in flatten(values)
        if (column := _column(name)) and column.judge is None
        for part in (value if isinstance(value, list) else re.split("[;；|]", str(value)))
    )


def _numbers(name: str, value: Any, column: _Column) -> list[float] | None:
    """The cell's scores, or None if it holds something else, such as a judge's name."""
    parts = re.split("[;；|]", value) if isinstance(value, str) else value
    try:
        numbers = [_score(part) for part in (parts if isinstance(parts, list) else [parts])]
    except ValueError as error:
        # "4/5" or "about 4" was meant as a score, so it must not be dropped silently.
        meant = len(str(value)) < 12 and re.search(r"(^|\s)\d", str(value))
        if column.certain or meant:
            raise ValueError(f"{name}: {error}") from None
        return None
    return [number for number in numbers if number is not None]


def _score(value: Any) -> float | None:
    word = str(value).strip().lower()
    return WORDS[word] if word in WORDS else to_number(value, small=True)


@lru_cache(maxsize=4096)
def _column(name: str) -> _Column | None:
    name = unicodedata.normalize("NFKC", name).strip()
    found = next(filter(None, (each.fullmatch(name[:200]) for each in _SPELLINGS)), None)
    if found is None:
        return None
    parts = found.groupdict()
    what, exact = (parts["what"] or "").strip(), bool(parts.get("exact"))
    # `human.notes` is no score, but `human.response_time` is a dimension's own name.
    if _NO_SCORE.fullmatch(what.rpartition(".")[2]) if exact else _NO_SCORE.search(name):
        return None
    # Capitals in "Human Tone" are a header's style. In "human.Q0" they are part of the name.
    if not name.startswith(("human", "judge")):
        what = what.lower()
    if not exact:
        what = what.replace("_", " ")
        what = _FILLER.sub("", what).strip(" -:()").replace(" ", "_")
    if fold_column(parts["who"]) in ("judge", "裁判"):
        judge, _, dimension = what.rpartition(".")
        default = "judge" + parts.get("rater", "")
        return _Column(judge or default, dimension or "overall", False, exact)
    dimension, slots = re.subn(r"\.\d+$", "", what)
    several = bool(slots or parts.get("rater"))
    return _Column(None, dimension or "overall", several, exact or not what)
