"""JSON validity, and field-level F1 for extraction."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NoReturn

from judgepack.checks.columns import listing, value_of
from judgepack.checks.words import comparable
from judgepack.core.case import Case
from judgepack.core.check_kinds import FieldF1, Json
from judgepack.core.errors import JudgeError, suggest
from judgepack.core.text import as_text, from_json
from judgepack.files.values import is_blank

Leaf = tuple[str, str]
"""A field's path and its value."""

# Pairing records that differ takes time in the product of their numbers.
MAX_UNPAIRED = 500
MAX_DEPTH = 100
_FENCE = re.compile(r"^```(?:json)?[ \t]*\r?\n(.*?)```", re.DOTALL | re.IGNORECASE | re.MULTILINE)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def read_json(text: str, allow_fence: bool) -> Any:
    """The value, or a ValueError that gives the reason for a score of 0."""
    try:
        return json.loads(text, parse_constant=_refuse_constant)
    except RecursionError:
        raise JudgeError("The JSON is nested too deeply to read.") from None
    except ValueError as error:
        if (fenced := _FENCE.search(text)) and allow_fence:
            return read_json(fenced[1], allow_fence=False)
        why = "it is in a code fence ('allow_fence: true' accepts that)" if fenced else error
        raise ValueError(f"Not JSON: {why}.") from None


def valid_json(check: Json, case: Case) -> tuple[float, str]:
    try:
        read_json(case.output or "", check.allow_fence)
    except ValueError as error:
        return 0, str(error)
    return 1, "Is JSON."


def field_f1(check: FieldF1, case: Case) -> tuple[float, str]:
    try:
        answer = read_json(case.output or "", allow_fence=True)
    except ValueError as error:
        return 0, str(error)
    expected = from_json(value_of(case, check.column))
    if check.column == "reference":
        # A case keeps a list as its entries, so a lone entry may have been a list of one.
        expected = list(map(from_json, expected))
        [first, *others] = expected
        entry = isinstance(first, dict) or (isinstance(first, str) and first[0] not in "[{")
        if not (others or (entry and isinstance(answer, list))):
            expected = first
    if not isinstance(expected, dict | list):
        raise JudgeError(f"The case's '{check.column}' must be a JSON object or list.")
    return _Comparer(check).score(answer, expected)


class _Comparer:
    """Nulls and blanks count as absent, and the order of a list does not count."""

    def __init__(self, check: FieldF1) -> None:
        self._check = check

    def score(self, answer: Any, expected: Any) -> tuple[float, str]:
        fields = self._check.fields
        # A misspelt field is absent from both sides, and would make every answer right.
        if fields and isinstance(expected, dict) and expected and not expected.keys() & fields:
            hint = suggest(fields[0], expected)
            raise JudgeError(f"The expected JSON has none of the 'fields'. {hint}")
        answer, expected = self._narrow(answer), self._narrow(expected)
        given, wanted = self._leaves(answer), self._leaves(expected)
        right = Counter(self._shared(answer, expected, ""))
        if not (size := given.total() + wanted.total()):
            return 1, "There is nothing to extract, and the answer has nothing."
        missed, added = ([path for path, _ in leaves - right] for leaves in (wanted, given))
        wrong = set(missed) & set(added)
        faults = {
            "Wrong": [path for path in missed if path in wrong],
            "Missing": [path for path in missed if path not in wrong],
            "Not expected": [path for path in added if path not in wrong],
        }
        reason = f"Has {right.total()} of the {wanted.total()} expected values."
        reason += "".join(f" {fault}: {listing(at)}." for fault, at in faults.items() if at)
        return 2 * right.total() / size, reason

    def _narrow(self, value: Any) -> Any:
        if not (fields := self._check.fields):
            return value
        if isinstance(value, list):
            return list(map(self._narrow, value))
        return {name: value.get(name) for name in fields} if isinstance(value, dict) else value

    def _leaves(self, value: Any, path: str = "") -> Counter[Leaf]:
        return Counter(self._walk(value, path, 0))

    def _walk(self, value: Any, path: str, depth: int) -> Iterator[Leaf]:
        if depth > MAX_DEPTH:
            raise JudgeError(f"The JSON is nested deeper than the limit of {MAX_DEPTH} levels.")
        if isinstance(value, dict):
            for name, part in value.items():
                yield from self._walk(part, _below(path, name), depth + 1)
        elif isinstance(value, list):
            for part in value:
                yield from self._walk(part, f"{path}[]", depth + 1)
        elif not is_blank(value):
            whole = isinstance(value, float) and value.is_integer()
            text = as_text(int(value) if whole else value)
            yield path, comparable(text, loose=self._check.loose)

    def _shared(self, ours: Any, theirs: Any, path: str) -> Iterator[Leaf]:
        if isinstance(ours, dict) and isinstance(theirs, dict):
            for name in ours.keys() & theirs.keys():
                yield from self._shared(ours[name], theirs[name], _below(path, name))
        elif isinstance(ours, list) and isinstance(theirs, list):
            for i, j in _pair(*([self._leaves(x) for x in side] for side in (ours, theirs))):
                yield from self._shared(ours[i], theirs[j], f"{path}[]")
        else:
            yield from (self._leaves(ours, path) & self._leaves(theirs, path)).elements()


def _below(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


def _pair(ours: list[Counter[Leaf]], theirs: list[Counter[Leaf]]) -> Iterator[tuple[int, int]]:
    """Entries one to one, the most alike first, so that a value counts only in its own record."""
    twins: dict[frozenset[Any], list[int]] = {}
    for j, leaves in enumerate(theirs):
        twins.setdefault(frozenset(leaves.items()), []).append(j)
    left = set()
    for i, leaves in enumerate(ours):
        if waiting := twins.get(frozenset(leaves.items())):
            yield i, waiting.pop()
        else:
            left.add(i)
    right = {j for waiting in twins.values() for j in waiting}
    if len(left) * len(right) > MAX_UNPAIRED**2:
        raise JudgeError(f"Two lists differ in more than the limit of {MAX_UNPAIRED} entries each.")
    for _, i, j in sorted((-(ours[i] & theirs[j]).total(), i, j) for i in left for j in right):
        if i in left and j in right:
            left.remove(i)
            right.remove(j)
            yield i, j
