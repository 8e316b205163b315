"""Sort cases into the questions they answer, and into pairs of systems to compare."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from judgepack.core.case import Case
from judgepack.core.errors import InputError
from judgepack.core.text import digest, shorten
from judgepack.core.verdict import Verdict, Winner


class Pair(NamedTuple):
    """Two systems' answers to one item."""

    item: str
    first: Case
    second: Case

    def swapped(self) -> "Pair":
        return Pair(self.item, self.second, self.first)

    def verdict(self, winner: Winner | None, judge: str, wording: str = "") -> Verdict:
        """The row that records a choice made in this order."""
        names = str(self.first.system), str(self.second.system)
        lengths = len(self.first.output or ""), len(self.second.output or "")
        return Verdict(self.item, *names, winner, judge, wording, *lengths)


@dataclass(frozen=True)
class Lineup:
    """Items and systems are sorted by name, so that the order of cases decides nothing."""

    systems: list[str]
    """Those that gave at least one answer."""
    answers: dict[str, dict[str, list[Case]]]
    """Item to system to its answers. There are several where a test was repeated."""
    missing: dict[str, int]
    """For each system that left items unanswered, how many."""

    def pairs(self) -> Iterator[Pair]:
        """The round robin, in one order."""
        for item, given in self.answers.items():
            for first, second in combinations(sorted(given), 2):
                yield from self.between(item, first, second)

    def between(self, item: str, first: str, second: str) -> list[Pair]:
        """Each answer of either system meets one of the other's, if both answered."""
        ours, theirs = (self.answers[item].get(system, []) for system in (first, second))
        count = max(len(ours), len(theirs)) if ours and theirs else 0
        return [Pair(item, ours[n % len(ours)], theirs[n % len(theirs)]) for n in range(count)]


def line_up(cases: Iterable[Case]) -> Lineup:
    """Group by `item`, or by the question where there is none. No `output` is a missing answer."""
    cases = list(cases)
    for number, case in enumerate(cases, 1):
        if not case.system:
            problem = "has no 'system'. Name the model or prompt that gave each answer"
        elif not (case.item or case.input):
            problem = (
                "has no 'item' and no 'input'. Give one, to show which answers belong together"
            )
        else:
            continue
        raise InputError(f"Case {case.id or number} {problem}.")
    systems = sorted({str(case.system) for case in cases if case.output is not None})
    if len(systems) < 2:
        found = f"only '{systems[0]}'" if systems else "none"
        raise InputError(f"Comparing takes answers from two systems or more; there is {found}.")

    answers: dict[str, dict[str, list[Case]]] = {}
    for item, case in zip(item_names(cases), cases, strict=True):
        given = answers.setdefault(item, {})
        if case.output is not None:
            given.setdefault(str(case.system), []).append(case)
    answered = Counter(system for given in answers.values() for system in given)
    entered = sorted({str(case.system) for case in cases})
    missing = {name: count for name in entered if (count := len(answers) - answered[name])}
    return Lineup(systems, dict(sorted(answers.items())), missing)


def item_names(cases: list[Case]) -> Iterator[str]:
    # Systems may each have their own prompt and context for one question. But where one system has
    # the same question in several, the question is an instruction, and the rest tells them apart.
    settings = [(case.question, (*case.context, *_around(case))) for case in cases]
    seen: dict[tuple[str | None, str], tuple[str, ...]] = {}
    instructions = {
        question
        for case, (question, rest) in zip(cases, settings, strict=True)
        if seen.setdefault((case.system, question), rest) != rest
    }
    for case, (question, rest) in zip(cases, settings, strict=True):
        name = digest([question, rest if question in instructions else ()], 10)
        yield case.item or f"{shorten(question, 40)} #{name}"


def _around(case: Case) -> list[str]:
    """The prompt that the question stood in, less the assistant's earlier turns."""
    return [each.content or "" for each in case.messages if each.role not in ("assistant", "tool")]
