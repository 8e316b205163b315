"""Field-normalise F1 for extraction.

Nulls and blanks count as absent, and the order of a list does not matter.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from judgepack.checks.base import Comparing, Scored, Texts, json_value, listing
from judgepack.checks.valid_json import read_json
from judgepack.checks.words import comparable
from judgepack.core.case import Case
from judgepack.core.errors import JudgeError, suggest
from judgepack.core.text import as_text, from_json
from judgepack.files.values import is_blank

Leaf = tuple[str, str]
"""A field's path and its value."""

# The time to pair records that differ grows with the product of their counts.
MAX_UNPAIRED = 500
MAX_DEPTH = 100


class FieldF1(Comparing):
    """F1 over the values of the answer's JSON and those of the expected JSON."""

    fields: Texts = ()
    """Count only these top-level fields."""
    loose: bool = True
    """Overlook case, character width, spacing and a final full stop."""

    def score(self, case: Case) -> Scored:
        try:
            answer = read_json(case.output or "", allow_fence=True)
        except ValueError as error:
            return 0, str(error)
        expected = from_json(json_value(case, self.column))
        if self.column == "reference":
            # A case splits a list into references, so a single one may have been a list of one.
            expected = list(map(from_json, expected))
            [first, *others] = expected
            entry = isinstance(first, dict) or (isinstance(first, str) and first[0] not in "[{")
            if not (others or (entry and isinstance(answer, list))):
                expected = first
        if not isinstance(expected, dict | list):
            raise JudgeError(f"The case's '{self.column}' must be a JSON object or list.")
        return self._compare(answer, expected)

    def _compare(self, answer: Any, expected: Any) -> Scored:
        fields = self.fields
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
        if not (fields := self.fields):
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
            yield path, comparable(text, loose=self.loose)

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
    """Pair entries, the most similar first, so that a value counts only in its own record."""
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
