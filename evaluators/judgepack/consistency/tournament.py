"""Have a judge compare several systems' answers, and rank the systems."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice

from judgepack.consistency.adaptive import AdaptiveTournament, Question
from judgepack.consistency.forfeits import Forfeits
from judgepack.consistency.items import Lineup, Pair, line_up
from judgepack.consistency.leaderboard import Ranking
from judgepack.consistency.ranking import rank_verdicts, require_connected
from judgepack.consistency.recorded import as_games
from judgepack.core.case import Case
from judgepack.core.comparison import Choice, Comparison
from judgepack.core.errors import InputError, JudgeError
from judgepack.core.options import option
from judgepack.core.result import Usage
from judgepack.core.verdict import Verdict
from judgepack.judge.engine import Engine, all_wordings
from judgepack.judge.judge import Judge, engine_of
from judgepack.judge.plan import Plan
from judgepack.judge.rater import Ask

Progress = Callable[[Iterable[Pair], int | None], Iterable[Pair]]
"""Wraps the comparisons as they finish, as `tqdm` would. It gets their total, if that is known."""


def rank_cases(
    judge: Judge | Engine,
    cases: Iterable[Case],
    *,
    adaptive: bool = False,
    seed: int = 0,
    budget: int | None = None,
    length_controlled: bool = False,
    progress: Progress = lambda pairs, total: pairs,
) -> Ranking:
    """Compare every two systems on every item, in both orders.

    An answer that is missing or fails a gate check loses, and the judge is not asked about it.
    `adaptive` asks one random order instead, and stops once the best system is known or `budget`
    requests are spent. Raises JudgeError if the judge failed too often to leave a ranking.
    """
    if adaptive and length_controlled:
        raise InputError("An adaptive run cannot control for length. Choose one or the other.")
    judge = engine_of(judge)
    lineup, silent = _checked_lineup(cases, adaptive, budget)
    run = _Run(judge, Forfeits(judge), Forfeits(judge, costly=False))
    race = AdaptiveTournament(lineup, seed, judge.config.pairwise.wordings) if adaptive else None
    if race:
        work = progress(run.race(race, len(lineup.systems), budget), None)
    else:
        pairs = list(lineup.pairs())
        work = progress(run.round_robin(pairs), len(pairs))
    for _ in work:
        pass

    try:
        require_connected(*as_games([row for row in run.verdicts if row.winner], lineup.systems))
    except InputError:
        if not run.errors:
            raise
        raise JudgeError(
            f"The judge failed on {run.errors.total():,} comparisons, which leaves too few to "
            f"rank every system. {run.errors.most_common(1)[0][0]}"
        ) from None
    stop = race.stop if race else None
    ranking = rank_verdicts(run.verdicts, length_controlled=length_controlled, stop=stop)
    run.usage.add(run.forfeits.usage)
    return replace(
        ranking,
        missing={**ranking.missing, **dict.fromkeys(silent, len(lineup.answers))},
        error_messages=dict(run.errors.most_common()),
        usage=run.usage,
        signature=max(sorted(run.signatures), key=len, default=judge.scorer.sign("")),
    )


def plan_ranking(
    judge: Engine, cases: Iterable[Case], *, adaptive: bool = False, budget: int | None = None
) -> Plan:
    """What `rank_cases` would cost, or for an adaptive run the most that it could."""
    if not adaptive:
        return judge.plan(round_robin_asks(judge, cases, budget))
    lineup, _ = _checked_lineup(cases, adaptive, budget)
    forfeits, wording = Forfeits(judge, costly=False), all_wordings(judge.config)[0]
    asks = (ask for pair in lineup.pairs() for ask in _asks(forfeits, pair, wording))
    return judge.plan(islice(asks, budget))


def round_robin_asks(
    judge: Engine, cases: Iterable[Case], budget: int | None = None
) -> Iterator[Ask]:
    lineup, _ = _checked_lineup(cases, False, budget)
    forfeits = Forfeits(judge, costly=False)
    for pair in lineup.pairs():
        for question in pair.every_way(judge.config.pairwise.wordings):
            yield from _asks(forfeits, *question)


def _checked_lineup(
    cases: Iterable[Case], adaptive: bool, budget: int | None
) -> tuple[Lineup, list[str]]:
    """The lineup, and the systems with no answers. Refuses bad input before any request."""
    if budget is not None and not adaptive:
        raise InputError(
            f"A budget needs {option('adaptive', True)}. To see a round robin's cost, "
            f"use {option('dry_run', True)}."
        )
    given = line_up(cases)
    lineup = given.with_unanswered()
    fixtures = [pair.verdict("tie", "") for pair in lineup.pairs()]
    require_connected(*as_games(fixtures, lineup.systems))
    return lineup.with_absent(), given.silent


def _asks(forfeits: Forfeits, pair: Pair, wording: str) -> Iterator[Ask]:
    if not forfeits.decides(pair):
        yield from forfeits.judge.pairwise.asks(pair.first, pair.second, wording)


@dataclass
class _Run:
    """Collects a tournament's verdicts. `round_robin` and `race` yield each finished pair."""

    judge: Engine
    forfeits: Forfeits
    foreseen: Forfeits
    """The forfeits that can be found at no cost, used to estimate requests for the budget."""
    verdicts: list[Verdict] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)
    usage: Usage = field(default_factory=Usage)
    """The judge's usage, without that of the checks."""
    signatures: set[str] = field(default_factory=set)

    def round_robin(self, pairs: Sequence[Pair]) -> Iterator[Pair]:
        judge, forfeits = self.judge, self.forfeits

        def compare(pair: Pair) -> Comparison | None:
            _, first, second = pair
            return None if forfeits.decides(pair) else judge.pairwise.compare(first, second)

        forfeits.check_ahead(pairs)
        for pair, comparison in zip(pairs, judge.map(compare, pairs), strict=True):
            ways = list(pair.every_way(judge.config.pairwise.wordings))
            if comparison is None:
                self._forfeit(ways)
            elif comparison.error:
                self._account(comparison.choices)
                # The order that did get a verdict would carry its position bias into the ranking.
                self.verdicts += [order.verdict(None, judge.name, words) for order, words in ways]
            else:
                for choice in comparison.choices:
                    self._record(pair.swapped() if choice.swapped else pair, choice)
            yield pair

    def race(self, race: AdaptiveTournament, systems: int, budget: int | None) -> Iterator[Pair]:
        judge = self.judge

        def choose(question: Question) -> Choice | None:
            pair, wording = question
            if self.forfeits.decides(pair):
                return None
            return judge.pairwise.choose(pair.first, pair.second, wording)

        questions = race.next_questions()
        least = sum(map(self._cost, questions[: systems - 1]))
        if budget is not None and budget < least:
            raise InputError(f"Trying each system once takes a budget of {least}, not {budget}.")
        with judge.gateway.batch():
            while batch := self._affordable(questions, budget):
                self.forfeits.check_ahead(pair for pair, _ in batch)
                for (pair, wording), choice in zip(batch, judge.map(choose, batch), strict=True):
                    if choice is None:
                        self._forfeit([(pair, wording)])
                    else:
                        self._record(pair, choice)
                    race.record(self.verdicts[-1])
                    yield pair
                questions = questions[len(batch) :] or race.next_questions()

    def _cost(self, question: Question) -> int:
        return len(list(_asks(self.foreseen, *question)))

    def _affordable(self, questions: list[Question], budget: int | None) -> list[Question]:
        """The questions that fit the budget with all retries, or else one if its first try fits."""
        if budget is None:
            return questions
        # Stored verdicts count as spent, so that the same command stops at the same place.
        left = budget - self.usage.requests - self.usage.stored
        attempts = 2 * (self.judge.config.judge.retries + 1)  # An unreadable reply is asked again.
        for count, cost in enumerate(accumulate(map(self._cost, questions))):
            if cost * (attempts if count else 1) > left:
                return questions[:count]
        return questions

    def _forfeit(self, ways: Sequence[Question]) -> None:
        """Record a forfeit once for each order and wording that would have been asked."""
        self.verdicts += [self.forfeits.verdict(*way) for way in ways]
        if error := self.forfeits.error(ways[0][0]):
            self.errors[error] += 1

    def _record(self, shown: Pair, choice: Choice) -> None:
        self._account([choice])
        row = shown.verdict(choice.winner, self.judge.name, choice.wording)
        self.verdicts.append(row._replace(judge_asked=choice.asked))

    def _account(self, choices: Iterable[Choice]) -> None:
        for choice in choices:
            self.usage.add(choice.usage)
            self.signatures.add(choice.signature)
            if choice.error:
                self.errors[choice.error] += 1
