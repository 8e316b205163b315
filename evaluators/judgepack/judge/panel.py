"""Let several models vote on each case."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import TypeVar

from judgepack.core.case import Case
from judgepack.core.ensembles import PanelSettings
from judgepack.core.errors import JudgeError
from judgepack.core.result import Mark
from judgepack.core.threads import in_background
from judgepack.judge.rater import Ask, Preference, Rater, Rating, join_settings, majority_preference
from judgepack.judge.voting import combine, strict_majority
from judgepack.llm.gateway import Receipt

Vote = TypeVar("Vote")


class Panel:
    """A rater that asks all its members at once and combines their votes. It needs a quorum."""

    def __init__(self, members: Sequence[Rater], settings: PanelSettings) -> None:
        self._members = sorted(members, key=lambda member: (member.name, member.method))
        self._vote = settings.vote
        self._quorum = settings.quorum or len(members) // 2 + 1
        self.name = "+".join(member.name for member in self._members)
        methods = [f"panel-{self._vote}-quorum-{self._quorum}", *(m.method for m in self._members)]
        self.method = ",".join(filter(None, methods))

    def rate(self, case: Case, checks: Mapping[str, Mark], receipt: Receipt, repeat: int) -> Rating:
        votes, absent = self._poll(lambda m, own: m.rate(case, checks, own, repeat), receipt)
        opinions = combine([vote.opinions for vote in votes], self._vote, len(self._members))
        sent = join_settings({vote.sent for vote in votes})
        return Rating(opinions, sent, "+".join(vote.decided_by for vote in votes), absent)

    def prefer(
        self, first: Case, second: Case, wording: str, receipt: Receipt, repeat: int
    ) -> Preference:
        votes, absent = self._poll(
            lambda m, own: m.prefer(first, second, wording, own, repeat), receipt
        )
        if absent and not strict_majority([vote.winner for vote in votes], len(self._members)):
            # The missing votes could have decided it, so this is an error and not a tie.
            raise JudgeError(f"No verdict has a majority of the panel. {absent}")
        preference = majority_preference(votes)
        return preference._replace(reason=f"{preference.reason} {absent}".strip())

    def rating_asks(self, case: Case, repeat: int = 0) -> Iterator[Ask]:
        for member in self._members:
            yield from member.rating_asks(case, repeat)

    def preference_asks(
        self, first: Case, second: Case, wording: str, repeat: int = 0
    ) -> Iterator[Ask]:
        for member in self._members:
            yield from member.preference_asks(first, second, wording, repeat)

    def _poll(
        self, ask: Callable[[Rater, Receipt], Vote], receipt: Receipt
    ) -> tuple[list[Vote], str]:
        """The votes, and a sentence on the members that failed, if any did."""
        traces = [Receipt() for _ in self._members]
        pending = [
            in_background(partial(ask, *each)) for each in zip(self._members, traces, strict=True)
        ]
        votes, failures = [], []
        for member, own, vote in zip(self._members, traces, pending, strict=True):
            try:
                votes.append(vote.result())
            except JudgeError as error:
                failures.append(f"{member.name}: {error}")
            receipt.keys += own.keys
            receipt.usage.add(own.usage)
        turnout = (
            f"{len(votes)} of {len(self._members)} judges answered; the quorum is {self._quorum}."
        )
        absent = " ".join([turnout, *failures]) if failures else ""
        if len(votes) < self._quorum:
            raise JudgeError(absent)
        receipt.usage.absent += len(failures)
        return votes, absent
