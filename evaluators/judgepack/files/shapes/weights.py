"""The weights that `sample` puts in a case's metadata, to estimate results on all traffic."""

from typing import Any, NamedTuple

from judgepack.core.case import Case, squeezed
from judgepack.core.text import digest
from judgepack.files.source import Source
from judgepack.files.values import quoted, to_name, to_number

STRATUM, EDGE, WEIGHT = "stratum", "edge", "sample_weight"
_HASH, _COUNT, _LOGGED_WEIGHT = "logged_hash", "logged_count", "logged_weight"


class Logged(NamedTuple):
    """What the log says about a sampled case's answer. Valid until that answer is replaced."""

    weight: float
    times: float
    """How many logged requests got this very answer."""
    unchanged: bool


class Sampled(NamedTuple):
    weight: float
    """How many logged requests the case stands for."""
    stratum: tuple[str | None, bool]
    """The stratum and whether it is an edge case, since those are sampled separately."""
    logged: Logged | None


def logged_metadata(case: Case, weight: float, count: int) -> dict[str, Any]:
    return {_LOGGED_WEIGHT: round(weight, 4), _COUNT: count, _HASH: _answer_hash(case)}


def no_logged_metadata(case: Case) -> dict[str, Any]:
    """Blanks what an earlier sample said about the case's answer."""
    return {name: None for name in (_LOGGED_WEIGHT, _COUNT, _HASH) if name in case.metadata}


def weight_of(case: Case, source: Source) -> float | None:
    if (weight := _number(case, WEIGHT, source)) == 0:
        raise source.error(f"case {case.id}: the {WEIGHT} '0' is not above 0.")
    return weight


def sampled(case: Case, source: Source) -> Sampled | None:
    if (weight := weight_of(case, source)) is None:
        return None
    logged = None
    if given := case.metadata.get(_HASH):
        lines, count = (_number(case, name, source) or 0 for name in (_LOGGED_WEIGHT, _COUNT))
        logged = Logged(lines, min(count, lines), given == _answer_hash(case))
    stratum = to_name(case.metadata.get(STRATUM)), bool(case.metadata.get(EDGE))
    return Sampled(weight, stratum, logged)


def _answer_hash(case: Case) -> str:
    # It starts with a letter, so that no spreadsheet takes it for a number.
    return "h" + digest(squeezed(case.output or ""), 7)


def _number(case: Case, name: str, source: Source) -> float | None:
    given = case.metadata.get(name)
    try:
        if (number := to_number(given)) is None or number >= 0:
            return number
    except ValueError:
        pass
    raise source.error(f"case {case.id}: the {name} {quoted(given)} is not above 0.")
