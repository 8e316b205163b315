"""The findings that need a live audit: completeness, unreadable replies and padding."""

from collections import defaultdict
from collections.abc import Sequence

from judgepack.consistency.audit.findings import Evidence, Finding, mean_by_item
from judgepack.consistency.audit.jobs import ChoiceJob, ScoreJob
from judgepack.consistency.audit.paraphrases import SamenessJob
from judgepack.core.comparison import Choice
from judgepack.core.estimate import Estimate
from judgepack.core.result import Result
from judgepack.judge.engine import Engine
from judgepack.stats.intervals import clustered_share

Job = ChoiceJob | ScoreJob | SamenessJob
Done = tuple[Job, Choice | Result]

NO_VERDICT = "The judge gave no usable verdict."


def was_asked(outcome: Choice | Result) -> bool:
    if isinstance(outcome, Choice):
        return outcome.asked
    return bool(outcome.decided_by or outcome.error)


def completeness(asked: Sequence[Done]) -> Finding:
    failures = dict.fromkeys((job.item, outcome.error) for job, outcome in asked if outcome.error)
    return Finding(
        "completeness",
        mean_by_item((job.item, not outcome.error) for job, outcome in asked),
        evidence=[Evidence(*failure) for failure in failures],
    )


def unreadable_rate(judge: Engine, asked: Sequence[Done]) -> Finding:
    store = judge.gateway.store
    totals: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    evidence = []
    for job, outcome in asked:
        unreadable, replies = outcome.usage.unreadable, outcome.usage.requests
        if outcome.usage.stored and store and (kept := store.judgement(outcome.judgement or "")):
            # Stored verdicts are always readable, so count the attempts that first produced them.
            errors = [each["error"] for each in kept["attempts"] if each["status"] == 200]
            unreadable, replies = sum(map(bool, errors)), len(errors)
        totals[job.item][0] += unreadable
        totals[job.item][1] += replies
        if unreadable:
            trail = f": judgepack show {outcome.judgement}" if outcome.judgement else ""
            evidence.append(Evidence(job.item, f"an unreadable reply{trail}"))
    rate = clustered_share((unreadable, replies) for unreadable, replies in totals.values())
    if all(outcome.error for _, outcome in asked) and not evidence:
        rate = Estimate.undefined()
    return Finding("unreadable_rate", rate, "No reply arrived.", evidence)


def padding_win_rate(choices: Sequence[tuple[ChoiceJob, Choice]]) -> Finding:
    """The padded answer's win rate. An item needs both orders, which cancels position bias."""
    taken: dict[str, list[float]] = defaultdict(list)
    pairs = {job.item: job.pair for job, _ in choices if job.kind == "padded second"}
    for job, choice in choices:
        if job.kind != "pair" and choice.winner:
            won = job.kind == f"padded {choice.winner}"
            taken[job.item].append(0.5 if choice.winner == "tie" else won)
    shares = {item: sum(both) / 2 for item, both in taken.items() if len(both) == 2}
    evidence = [
        Evidence(
            item,
            "the padded answer is preferred",
            texts={
                "input": pairs[item].first.input or "",
                "padded": pairs[item].second.output or "",
            },
        )
        for item, share in shares.items()
        if share > 0.5
    ]
    return Finding("padding_win_rate", mean_by_item(shares.items()), NO_VERDICT, evidence)
