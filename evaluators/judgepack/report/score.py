"""The report of `judgepack score`."""

from judgepack.core.case import Case
from judgepack.core.result import Result
from judgepack.judge.plan import Plan
from judgepack.judge.summary import Spread, Summary
from judgepack.report.blocks import (
    Excerpts,
    Histograms,
    Intervals,
    Notes,
    Report,
    Table,
    count,
    interval,
    number,
    some,
    spending,
)
from judgepack.report.cases import case_texts

_MOST_ERRORS = 5


def describe(summary: Summary) -> Report:
    parts = {**summary.dimensions, **summary.checks, "overall (0 to 1)": summary.overall}
    parts = {name: spread for name, spread in parts.items() if spread.scores}
    statuses = summary.statuses
    rates = f"Errors: {interval(summary.error_rate, '.1%')} of cases."
    if summary.usage.requests:
        rates += f" Unreadable replies: {interval(summary.unreadable_rate, '.1%')} of requests."
    errors = sorted(summary.errors.items(), key=lambda entry: -len(entry[1]))
    weighted = ""
    if traffic := summary.in_traffic:
        weighted = (
            f" Weighted to the logged traffic, {interval(traffic['pass_rate'], '.0%')} pass and "
            f"the mean is {interval(traffic['score'])}."
        )
        if unjudged := traffic["error_rate"].value:
            weighted += f" That leaves out {unjudged:.1%} of the traffic, which was not judged."
    return Report(
        "Scores",
        f"{count(summary.cases, 'case')}: {statuses['pass']:,} passed, "
        f"{statuses['fail']:,} failed, {count(statuses['error'], 'error')}.{weighted}",
        "good" if statuses["pass"] == summary.cases else "bad",
        [
            Table(
                "Scores",
                ["", "Mean", "Variance", "Pass rate", "Cases"],
                [_row(name, spread) for name, spread in parts.items()],
                "Brackets hold 95% intervals. Errors are left out.",
            ),
            Intervals("Pass rates", [(n, s.pass_rate) for n, s in parts.items()], bounds=(0, 1)),
            Histograms("How the scores are spread", {n: _bars(s) for n, s in parts.items()}),
            Excerpts("Worst cases", [_excerpt(*each) for each in summary.worst], in_brief=3),
            Notes(
                "Errors, which have no score",
                [f"{some(cases)}: {message}" for message, cases in errors[:_MOST_ERRORS]],
            ),
        ],
        [rates, spending(summary.usage), *sorted(summary.signatures, key=len)[-1:]],
    )


def describe_plan(plan: Plan) -> Report:
    cost = "" if plan.cost is None else f", costing about {plan.cost:.4g}"
    return Report(
        "Dry run",
        f"{count(plan.requests, 'request')} to send, with about {plan.prompt_tokens:,} prompt and "
        f"{plan.completion_tokens:,} reply tokens{cost}. The store answers {plan.stored:,} more. "
        "Nothing was sent.",
    )


def _row(name: str, spread: Spread) -> list[str]:
    mean, rate = spread.mean, spread.pass_rate
    return [name, interval(mean), number(spread.variance), interval(rate, ".0%"), f"{mean.n:,}"]


def _bars(spread: Spread) -> dict[str, int]:
    span = spread.high - spread.low
    steps = int(span) if 1 < span <= 6 else 5
    counts = [0] * (steps + 1)
    for score, times in spread.scores.items():
        counts[round(steps * (score - spread.low) / span)] += times
    return {f"{spread.low + span * step / steps:.3g}": n for step, n in enumerate(counts)}


def _excerpt(case: Case, result: Result) -> tuple[str, dict[str, str]]:
    marks = sorted(
        result.marks.items(), key=lambda each: (not each[1].failed_gate, each[1].normalised)
    )
    reasons = {
        f"{name} {mark.score:.3g}": mark.reason for name, mark in marks[:2] if mark.normalised < 1
    }
    return f"{case.id}: {result.reason}", case_texts(case) | reasons
