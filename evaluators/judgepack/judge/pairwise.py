"""Ask which of two answers is better, in both orders so that position bias cancels out."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgepack.core.case import Case
from judgepack.core.comparison import Choice, Comparison, Side, every_way
from judgepack.core.config import Config
from judgepack.core.errors import JudgeError
from judgepack.judge.rater import Ask, Preference, Rater, signer
from judgepack.judge.voting import strict_majority
from judgepack.llm.gateway import Gateway, Receipt


class PairwiseJudge:
    def __init__(self, rater: Rater, config: Config, gateway: Gateway) -> None:
        self._rater = rater
        self._rubric = config.rubric
        self._wordings = config.pairwise.wordings
        self._gateway = gateway
        self._sign = signer(rater, config.rubric)

    def choose(self, first: Case, second: Case, wording: str, repeat: int = 0) -> Choice:
        receipt = Receipt()
        try:
            settled = self._settle(first, second)
            preferred = settled or self._rater.prefer(first, second, wording, receipt, repeat)
            winner, reason, sent, probability = preferred
            choice = Choice(winner, reason, wording, asked=not settled, probability=probability)
        except JudgeError as error:
            choice, sent = Choice(None, str(error), wording), ""
        choice = replace(choice, signature=self._sign(sent))
        judgement = self._gateway.keep_judgement(None, choice.to_json(), receipt)
        return replace(choice, judgement=judgement, usage=receipt.usage)

    def compare(
        self, a: Case, b: Case, wordings: Sequence[str] = (), repeat: int = 0
    ) -> Comparison:
        """Both orders under each wording. By default the wordings are the configured ones."""
        choices: list[Choice] = []
        for first, second, wording, swapped in every_way(a, b, wordings or self._wordings):
            choices.append(replace(self.choose(first, second, wording, repeat), swapped=swapped))
            if error := choices[-1].error:
                return Comparison(None, error, False, tuple(choices))
        return replace(merge_orders(choices), decided_by=self._rater.name)

    def comparison_asks(self, a: Case, b: Case, wordings: Sequence[str] = ()) -> Iterator[Ask]:
        """What `compare` would ask."""
        for first, second, wording, _ in every_way(a, b, wordings or self._wordings):
            yield from self.asks(first, second, wording)

    def asks(self, first: Case, second: Case, wording: str, repeat: int = 0) -> Iterator[Ask]:
        try:
            if self._settle(first, second):
                return
        except JudgeError:
            return
        yield from self._rater.preference_asks(first, second, wording, repeat)

    def _settle(self, first: Case, second: Case) -> Preference | None:
        """The winner where no judge is needed: the answers are identical, or one is empty."""
        if first.output is None or second.output is None:
            raise JudgeError("One of the two cases has no 'output' to compare.")
        # A baseline is often only an answer, and the other case then says what was asked.
        try:
            self._rubric.require_fields(first)
        except JudgeError:
            self._rubric.require_fields(second)
        for case in (first, second):
            self._rubric.require_showable(case)
        one, other = first.output.strip(), second.output.strip()
        if one == other and (not one or (first.steps or ()) == (second.steps or ())):
            return Preference("tie", "The answers are identical.", "")
        if not (one and other):
            return Preference("first" if one else "second", "One answer is empty.", "")
        return None


def merge_orders(choices: Sequence[Choice]) -> Comparison:
    """Takes two choices for each wording. A win must hold in both orders, in most wordings."""
    by_wording: list[Side] = [
        (one.side or "tie") if one.side == other.side else "tie"
        for one, other in zip(choices[::2], choices[1::2], strict=True)
    ]
    winner = strict_majority(by_wording) or "tie"
    # A tie caused by a split vote has probability 0, and is never confident.
    if all(choice.side == winner and choice.probability > 0 for choice in choices):
        return Comparison(winner, choices[0].reason, True, tuple(choices))
    sides = ", ".join(str(choice.side) for choice in choices)
    reason = f"Low confidence: the verdict changed with the order or the wording ({sides})."
    return Comparison(winner, reason, False, tuple(choices))
