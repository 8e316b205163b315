"""The cases on which two runs cannot be compared, each with its cause."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from judgepack.core.case import Case
from judgepack.core.errors import NO_OUTPUT
from judgepack.files.runs import CaseRun, Cause, cause_of
from judgepack.regression.paired_runs import MatchedCase, Runs

Kind = Cause | Literal["missing", "unlike"]


class Gap(NamedTuple):
    kind: Kind
    case: Case
    reason: str
    counts: bool
    """Whether this gap alone keeps the diff from passing. Other gaps only add to a count."""


def find_gaps(runs: Runs) -> Iterator[Gap]:
    pairing = runs.pairing
    answers = [*(pair.new for pair in runs.pairs), *pairing.added]
    # If the run lists even crashed tests, a missing one must have been deleted.
    deleted = any(each.host and each.host.lists_every_test for each in answers)
    for base in pairing.removed:
        yield Gap("missing", base.case, "Only in the base run.", _was_good(base) and not deleted)
    for pair in runs.pairs:
        if gap := _of_pair(pair, deleted):
            yield gap
    for new in pairing.added:
        if new.cause:
            yield Gap(new.cause, new.case, f"New run: {new.error}", new.cause != "unjudged")


def _of_pair(pair: MatchedCase, deleted: bool) -> Gap | None:
    base, new, move = pair.base, pair.new, pair.move
    if new.cause:
        counts = _was_good(base) if new.cause == "unjudged" else base.cause != new.cause
        return Gap(new.cause, new.case, f"New run: {new.error}", counts)
    if base.cause == "crashed" or (move and base.case.output is None and new.case.output):
        return None  # The product failed then, and answers now.
    if base.cause:
        return Gap("unjudged", new.case, f"Base run: {base.error}", False)
    if move and move.outcome == "error":
        reason = move.comparison.reason if move.comparison else NO_OUTPUT
        return Gap(cause_of(reason), new.case, reason, base.case.output is not None)
    if base.result and not new.result and (new.host or not move):
        reason = "No assert or metric of judgepack ran on it."
        return Gap("missing", new.case, reason, _was_good(base) and not deleted)
    # A new answer that now fails may have got worse, whatever else changed.
    fell = bool(base.passed and new.passed is False and base.case.output != new.case.output)
    if pair.unlike:
        reason = f"Judged differently, in {' and '.join(map(str, pair.unlike))}."
        return Gap("unlike", new.case, reason, fell)
    if fell and pair.flip != "fails":
        return Gap("unlike", new.case, "It fails an assert that the base run lacks.", True)
    return None


def _was_good(base: CaseRun) -> bool:
    marks = base.marks.values()
    return bool(base.passed) or any(mark.critical and mark.passed for mark in marks)
