"""The requests of a live audit: a seeded sample, so that the cost is small and known."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from judgepack.consistency.items import Pair, line_up
from judgepack.consistency.probes import padded
from judgepack.core.case import Case
from judgepack.core.comparison import Choice
from judgepack.core.result import Result
from judgepack.core.text import digest
from judgepack.judge.engine import Engine
from judgepack.judge.rater import Ask

SAMPLE = 30
MOST_SYSTEMS = 4
"""The most systems sampled for one item, since pairs grow with the square of that number."""


class ChoiceJob(NamedTuple):
    kind: Literal["pair", "padded first", "padded second"]
    judge: Engine
    pair: Pair
    wording: str
    repeat: int = 0

    @property
    def item(self) -> str:
        return self.pair.item

    def asks(self) -> Iterator[Ask]:
        _, first, second = self.pair
        return self.judge.pairwise.asks(first, second, self.wording, self.repeat)

    def run(self) -> Choice:
        _, first, second = self.pair
        return self.judge.pairwise.choose(first, second, self.wording, self.repeat)


class ScoreJob(NamedTuple):
    kind: Literal["plain", "repeated", "padded", "regrouped"]
    judge: Engine
    item: str
    case: Case

    def asks(self) -> Iterator[Ask]:
        return self.judge.scorer.asks(self.case, int(self.kind == "repeated"))

    def run(self) -> Result:
        return self.judge.score(self.case, repeat=int(self.kind == "repeated"))


def drawn(names: Iterable[str], *seed: object) -> list[str]:
    """The names shuffled by hash, so that a larger sample or file reuses stored verdicts."""
    return sorted(names, key=lambda name: digest([*seed, name]))


def by_item(cases: Sequence[Case], seed: int) -> dict[str, list[Case]]:
    """Each item's answers, one per system. Items are shuffled, and those with a pair go first."""
    answers: dict[str, dict[str, list[Case]]]
    if len({case.system for case in cases if case.system and case.output is not None}) > 1:
        answers = line_up(cases).answers
    else:
        answers = defaultdict(dict)
        for case in cases:
            item = case.item or case.id or digest([case.input, case.context], 12)
            answers[item].setdefault("", []).append(case)
    chosen = {
        item: [
            min(given[system], key=lambda case: (case.output is None, digest(case.output)))
            for system in drawn(given, seed, item)[:MOST_SYSTEMS]
        ]
        for item, given in answers.items()
    }
    answered = [item for item in drawn(chosen, seed) if any(map(_says_something, chosen[item]))]
    return {item: chosen[item] for item in sorted(answered, key=lambda i: len(chosen[i]) < 2)}


def _says_something(case: Case) -> bool:
    return bool(case.passages("output"))


def choice_jobs(
    judge: Engine, item: str, answers: Sequence[Case], wordings: Sequence[str]
) -> Iterator[ChoiceJob]:
    """Jobs in both orders: each pair, one pair reworded and repeated, and one answer padded."""
    main = wordings[0]
    for number, (first, second) in enumerate(combinations(answers, 2)):
        for repeat, asked in enumerate([[main]] if number else [wordings, [main]]):
            for pair, wording in Pair(item, first, second).every_way(asked):
                yield ChoiceJob("pair", judge, pair, wording, repeat)
    case = next(filter(_says_something, answers))
    yield ChoiceJob("padded first", judge, Pair(item, padded(case), case), main)
    yield ChoiceJob("padded second", judge, Pair(item, case, padded(case)), main)


def score_jobs(
    judge: Engine, regrouped: Engine | None, item: str, answers: Sequence[Case]
) -> Iterator[ScoreJob]:
    """Jobs to score each answer, then the first again: repeated, padded and by `regrouped`."""
    cases = list(filter(_says_something, answers))
    yield from (ScoreJob("plain", judge, item, case) for case in cases)
    yield ScoreJob("repeated", judge, item, cases[0])
    yield ScoreJob("padded", judge, item, padded(cases[0]))
    if regrouped:
        yield ScoreJob("regrouped", regrouped, item, cases[0])
