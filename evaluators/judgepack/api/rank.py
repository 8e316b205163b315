"""`rank`."""

from typing import Any, Literal, Unpack, get_args, overload

from judgepack.api.job import Data, Job, Options, recorded_mode, refuse, refuse_for_cases, within
from judgepack.api.outcome import DryRun, Outcome, status_of, with_drift
from judgepack.api.progress import progress
from judgepack.consistency.leaderboard import Ranking, Stop
from judgepack.consistency.ranking import rank_verdicts
from judgepack.files.cases import read_cases
from judgepack.files.formats.rows import read_rows
from judgepack.files.source import Source
from judgepack.files.verdicts import read_verdicts
from judgepack.report.ranking import describe, describe_cost


class RankOutcome(Outcome[Ranking]):
    @property
    def winner(self) -> str | None:
        """None where the evidence names none."""
        return self.details.winner


@overload
def rank(cases: Data, *, dry_run: Literal[True], **options: Any) -> DryRun: ...
@overload
def rank(
    cases: Data | None = ...,
    *,
    verdicts: Data | None = ...,
    judge: str | None = ...,
    adaptive: bool = ...,
    budget: int | None = ...,
    seed: int = ...,
    length_controlled: bool = ...,
    **options: Unpack[Options],
) -> RankOutcome: ...
def rank(
    cases: Data | None = None,
    *,
    verdicts: Data | None = None,
    judge: str | None = None,
    adaptive: bool = False,
    budget: int | None = None,
    seed: int = 0,
    length_controlled: bool = False,
    dry_run: bool = False,
    **options: Any,
) -> RankOutcome | DryRun:
    """Compare systems, and name a winner if the evidence carries one.

    Give `cases` for the judge to compare, or the recorded `verdicts` of one `judge`. `adaptive`
    stops once the best system is known, or after `budget` requests.
    """
    within(1, budget=budget)
    within(0, seed=seed)
    job, mode = Job(options), recorded_mode(cases, verdicts)
    if verdicts is not None:
        refuse(mode, adaptive=adaptive, budget=budget, dry_run=dry_run, rubric=job.rubric)
        source = job.source(verdicts, "verdicts")
        job.check_outputs()
        ranking = _rank_recorded(source, judge, length_controlled)
        return job.finish(_outcome(ranking, errors=ranking.objection == "errors"))

    from judgepack.consistency.tournament import plan_ranking, rank_cases

    assert cases is not None
    refuse_for_cases(judge=judge)
    config, source = job.config, job.source(cases, "cases")
    job.check_outputs()
    answers = list(read_cases(source))
    with job.judging(config) as live, source.named_in_errors():
        if dry_run:
            plan = plan_ranking(live, answers, adaptive=adaptive, budget=budget)
            return DryRun(plan, describe_cost(plan, adaptive), plan.to_json())
        ranking = rank_cases(
            live,
            answers,
            adaptive=adaptive,
            seed=seed,
            budget=budget,
            length_controlled=length_controlled,
            progress=lambda pairs, total: progress(pairs, total, "Comparing"),
        )
    outcome = _outcome(ranking, errors=ranking.errors > 0)
    return job.finish(with_drift(outcome, live.drift(ranking.usage)))


def _outcome(ranking: Ranking, errors: bool) -> RankOutcome:
    status = status_of(errors=errors)
    return RankOutcome(ranking, describe(ranking), ranking.to_json(), ranking.rows, status)


def _rank_recorded(source: Source, judge: str | None, length_controlled: bool) -> Ranking:
    verdicts = read_verdicts(source)
    # Ordinary intervals would be too narrow for a run that chose when to stop.
    mark = next(read_rows(source)).get("stop")
    stop = mark if mark in get_args(Stop) else None
    with source.named_in_errors():
        return rank_verdicts(verdicts, judge=judge, length_controlled=length_controlled, stop=stop)
