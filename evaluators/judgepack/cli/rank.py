"""`judgepack rank`."""

from typing import TYPE_CHECKING, Annotated, get_args

from typer import Option

from judgepack.cli import options
from judgepack.cli.shared import Delivery, judging, load_config, naming, progress, source
from judgepack.core.errors import InputError
from judgepack.files.source import Source

if TYPE_CHECKING:
    from judgepack.consistency.leaderboard import Ranking


def rank(
    cases: options.OptionalCases = None,
    verdicts: options.Verdicts = None,
    judge_name: Annotated[
        str | None,
        Option("--judge", metavar="NAME", help="Whose recorded verdicts; people are 'human'."),
    ] = None,
    adaptive: Annotated[
        bool, Option("--adaptive", help="Stop as soon as the best system is known.")
    ] = False,
    budget: Annotated[
        int | None, Option(metavar="N", min=1, help="The most requests for --adaptive.")
    ] = None,
    seed: options.Seed = 0,
    length_controlled: Annotated[
        bool, Option("--length-controlled", help="Rank as if all answers were equally long.")
    ] = False,
    config: options.ConfigPath = None,
    rubric: options.RubricName = None,
    dry_run: options.DryRun = False,
    concurrency: options.Concurrency = None,
    refresh: options.Refresh = False,
    no_store: options.NoStore = False,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    as_json: options.Json = False,
    out: options.Out = None,
    html: options.Html = None,
) -> None:
    """Compare systems, and name a winner if the evidence carries one."""
    from judgepack.report.ranking import describe, describe_cost

    if verdicts and not cases:
        if adaptive or budget or dry_run or rubric:
            raise InputError(
                "--verdicts asks no judge, so --adaptive, --budget, --dry-run and --rubric "
                "do not apply. Leave them out."
            )
        file = source(verdicts, encoding, columns)
        delivery = Delivery(as_json, html, out, [file])
        ranking = _rank_recorded(file, judge_name, length_controlled)
        errors, drift = ranking.objection == "errors", None
    elif cases and not verdicts:
        from judgepack.consistency.tournament import plan_ranking, rank_cases
        from judgepack.files.cases import read_cases

        if judge_name:
            raise InputError("--judge picks among --verdicts. To judge cases, set JUDGE_MODEL.")
        settings = load_config(
            config, rubric, concurrency=concurrency, refresh=refresh, no_store=no_store
        )
        file = source(cases, encoding, columns)
        delivery = Delivery(as_json, html, out, [file, settings.path, settings.store])
        answers = list(read_cases(file))
        with judging(settings) as judge, naming(file):
            if dry_run:
                plan = plan_ranking(judge, answers, adaptive=adaptive, budget=budget)
                Delivery(as_json).finish(describe_cost(plan, adaptive), plan.to_json())
            ranking = rank_cases(
                judge,
                answers,
                adaptive=adaptive,
                seed=seed,
                budget=budget,
                length_controlled=length_controlled,
                progress=lambda pairs, total: progress(pairs, total, "Comparing"),
            )
        errors, drift = ranking.errors > 0, judge.drift(ranking.usage)
    else:
        raise InputError("Give either a file of cases or --verdicts FILE.")
    if out:
        delivery.rows(ranking.rows())
    delivery.finish(describe(ranking), ranking.to_json(), errors=errors, drift=drift)


def _rank_recorded(file: Source, judge: str | None, length_controlled: bool) -> "Ranking":
    from judgepack.consistency.leaderboard import Stop
    from judgepack.consistency.ranking import rank_verdicts
    from judgepack.files.formats.rows import read_rows
    from judgepack.files.verdicts import read_verdicts

    verdicts = read_verdicts(file)
    # Ordinary intervals would be too narrow for a run that chose when to stop.
    mark = next(read_rows(file)).get("stop")
    stop = mark if mark in get_args(Stop) else None
    with naming(file):
        return rank_verdicts(verdicts, judge=judge, length_controlled=length_controlled, stop=stop)
