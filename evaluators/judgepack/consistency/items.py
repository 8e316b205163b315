"""Group cases by the question they answer, and pair up the systems to compare."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

from judgepack.core.case import Case
from judgepack.core.comparison import every_way
from judgepack.core.errors import InputError
from judgepack.core.text import digest, shorten
from judgepack.core.verdict import Verdict, Winner

_ASSISTANTS_LINES = re.compile(
    r"(?ims)^\s*(?:assistant|ai|bot|agent|gpt|model|助手|客服|机器人)\s*[:：].*?"
    r"(?=^\s*(?:user|human|customer|用户|客户|顾客)\s*[:：]|\Z)"
)


class Pair(NamedTuple):
    """Two systems' answers to one item."""

    item: str
    first: Case
    second: Case

    def swapped(self) -> "Pair":
        return Pair(self.item, self.second, self.first)

    def every_way(self, wordings: Iterable[str]) -> Iterator[tuple["Pair", str]]:
        for first, second, wording, _ in every_way(self.first, self.second, wordings):
            yield Pair(self.item, first, second), wording

    def verdict(self, winner: Winner | None, judge: str, wording: str = "") -> Verdict:
        """The verdict row for this pair, in this order."""
        names = str(self.first.system), str(self.second.system)
        lengths = len(self.first.output or ""), len(self.second.output or "")
        return Verdict(self.item, *names, winner, judge, wording, *lengths)


@dataclass(frozen=True)
class Lineup:
    """A tournament's answers by item and system, sorted so that case order has no effect."""

    systems: list[str]
    """The systems that gave at least one answer, even one that a host's file did not keep."""
    answers: dict[str, dict[str, list[Case]]]
    """Item to system to its answers. There are several where a test was repeated."""
    unanswered: dict[str, dict[str, list[Case]]]
    """The same for the cases that have no `output`."""

    @property
    def silent(self) -> list[str]:
        """The systems that gave no answer at all."""
        entered = {system for given in self.unanswered.values() for system in given}
        return sorted(entered.difference(self.systems))

    def with_unanswered(self) -> "Lineup":
        """A copy in which the cases with no `output` also take part."""
        answers = {
            item: {
                system: cases
                for system in self.systems
                if (cases := given.get(system, []) + self.unanswered[item].get(system, []))
            }
            for item, given in self.answers.items()
        }
        return replace(self, answers=answers, unanswered={item: {} for item in answers})

    def with_absent(self) -> "Lineup":
        """A copy in which a system with no case for an item takes part with a missing answer.

        Unchanged if no system has most of the items, as in an arena, where none is asked them all.
        """
        entries = Counter(system for given in self.answers.values() for system in given)
        if 2 * max(entries.values()) <= len(self.answers):
            return self
        absent = {system: [Case(system=system)] for system in self.systems}
        return replace(self, answers={item: absent | given for item, given in self.answers.items()})

    def pairs(self) -> Iterator[Pair]:
        """Every pair of systems on every item, in one order."""
        for item, given in self.answers.items():
            for first, second in combinations(sorted(given), 2):
                yield from self.between(item, first, second)

    def between(self, item: str, first: str, second: str) -> list[Pair]:
        """Two systems' answers to an item, paired so that each is used at least once."""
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
    systems = sorted({str(c.system) for c in cases if c.output is not None or c.cannot_judge})
    if len(systems) < 2:
        found = f"only '{systems[0]}'" if systems else "none"
        raise InputError(f"Comparing takes answers from two systems or more; there is {found}.")

    items = list(item_names(cases))
    lineup = Lineup(systems, {item: {} for item in sorted(items)}, {item: {} for item in items})
    for item, case in zip(items, cases, strict=True):
        given = lineup.unanswered if case.output is None else lineup.answers
        given[item].setdefault(str(case.system), []).append(case)
    return lineup


def item_names(cases: list[Case]) -> Iterator[str]:
    # Systems may each have their own prompt and context for one question. But if one system has the
    # same question with several, it is a shared instruction, and they tell the items apart.
    settings = [
        (question, (*case.context, *_around(case)))
        for case, question in zip(cases, _questions(cases), strict=True)
    ]
    seen: dict[tuple[str | None, str], tuple[str, ...]] = {}
    instructions = {
        question
        for case, (question, rest) in zip(cases, settings, strict=True)
        if seen.setdefault((case.system, question), rest) != rest
    }
    for case, (question, rest) in zip(cases, settings, strict=True):
        name = digest([question, rest if question in instructions else ()], 10)
        yield case.item or f"{shorten(question, 40)} #{name}"


def _questions(cases: list[Case]) -> Iterator[str]:
    """Each question with the user's earlier turns, since a bare "Yes" could mean anything."""
    earlier = [_earlier_turns(case) for case in cases]
    by_system: dict[str | None, dict[str, set[str]]] = defaultdict(dict)
    for case, turns in zip(cases, earlier, strict=True):
        by_system[case.system].setdefault(case.question, set(turns)).intersection_update(turns)
    # Turns that precede all of a system's questions are few-shot examples in its template.
    examples = {
        turn
        for questions in by_system.values()
        if len(questions) > 1
        for turn in set.intersection(*questions.values())
    }
    for case, turns in zip(cases, earlier, strict=True):
        yield "\n".join([*(turn for turn in turns if turn not in examples), case.question])


def _earlier_turns(case: Case) -> list[str]:
    """The user's earlier turns that got a reply and are not part of the case's question."""
    turns: list[str] = []
    open_turns: list[str] = []
    in_question = case.user_turns
    for message in case.messages[:-1]:
        text = message.content or ""
        if message.role == "history":
            turns.append(_ASSISTANTS_LINES.sub("", text).strip())
        elif message.role == "user" and text not in in_question:
            open_turns.append(text)
        elif message.role == "assistant":
            turns, open_turns = turns + open_turns, []
    return turns


def _around(case: Case) -> list[str]:
    """The prompt around the question, without the assistant's and the tools' turns."""
    return [each.content or "" for each in case.messages if each.role not in ("assistant", "tool")]
