"""Audit a judge from its recorded verdicts, without sending a request."""

from collections import Counter
from collections.abc import Iterable, Sequence

from judgepack.consistency.audit import agreement, bias, transitivity
from judgepack.consistency.audit.ballots import Ballot, collect
from judgepack.consistency.audit.findings import Audit, Evidence, Finding, completed, mean_by_item
from judgepack.consistency.recorded import of_judge
from judgepack.core.errors import InputError, suggest
from judgepack.core.verdict import Verdict


def audit_verdicts(
    verdicts: Iterable[Verdict],
    *,
    judge: str | None = None,
    wordings: Sequence[str] = (),
    against: Iterable[Verdict] = (),
    own: str | None = None,
) -> Audit:
    """Audit one judge's rows, under the `wordings` named or else under all.

    Self-preference is measured against the other judges' rows and those in `against`. `own` is the
    system that is the judge's own model, if it goes by another name.
    """
    verdicts = list(verdicts)
    judge, rows = of_judge(verdicts, judge)
    names = {row.judge for row in rows}
    known = sorted({row.wording for row in rows} - {""})
    for wording in wordings:
        if wording not in known:
            raise InputError(f"'{judge}' has no wording '{wording}'. {suggest(wording, known)}")
    recorded = [row for row in rows if not wordings or row.wording in wordings]
    rows = [row for row in recorded if row.judge_asked]

    ballots = collect(rows)
    candidates = {row.first for row in recorded} | {row.second for row in recorded}
    others = [row for row in verdicts if row.judge not in names]
    others += [row for row in against if not row.judge or row.judge not in names]
    favour, by_people = bias.self_preference(
        bias.own_answers(judge, candidates, own), ballots, others
    )
    lost = [
        Evidence(row.item, f"{row.first} against {row.second}: no verdict", (row.first, row.second))
        for row in rows
        if not row.winner
    ]
    usable = mean_by_item((row.item, row.winner is not None) for row in rows)
    completeness = Finding("completeness", usable, "No pair needed a judge.", lost)
    findings = [completeness, *of_choices(rows, ballots), favour]
    items = len({row.item for row in rows})
    return Audit(
        judge,
        completed(findings, "It takes a live audit, on cases."),
        items,
        items,
        rows,
        +Counter({"The file records no verdict.": len(lost)}),
        settled=len(recorded) - len(rows),
        uses_labels=by_people,
    )


def of_choices(verdicts: Sequence[Verdict], ballots: Sequence[Ballot]) -> list[Finding]:
    """The findings that need nothing but one judge's verdicts."""
    wins = [row for row in verdicts if row.winner in ("first", "second")]
    ties = mean_by_item((row.item, row.winner == "tie") for row in verdicts if row.winner)
    placed = [row for row in verdicts if row.order_known]
    in_order = ballots if len(placed) == len(verdicts) else collect(placed)
    return [
        agreement.order_agreement(in_order),
        agreement.wording_agreement(in_order),
        agreement.repeat_agreement(in_order),
        transitivity.cycle_rate(ballots),
        transitivity.merged_cycle_rate(in_order),
        transitivity.explained_rate(ballots),
        transitivity.held_out_accuracy(verdicts),
        Finding("tie_rate", ties, "There is no usable verdict."),
        bias.first_win_rate(wins, in_order),
        bias.longer_win_rate(wins),
    ]
