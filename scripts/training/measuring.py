"""What training changed on held-out items and wordings, by the audit's own definitions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from judgepack.consistency.audit import agreement, transitivity
from judgepack.consistency.audit.ballots import Ballot, collect
from judgepack.consistency.audit.findings import mean_by_item
from judgepack.consistency.loss import unswap
from judgepack.core.estimate import Estimate
from judgepack.core.verdict import Verdict, Winner
from judgepack.report.blocks import Table, count, interval
from judgepack.stats.paired import CaseChange, mean_change
from training.data import Split

_WINNERS: tuple[Winner, ...] = ("first", "second", "tie")
_TITLES = {
    "order_agreement": "Same in both orders",
    "labelled_order_agreement": "  on labelled pairs",
    "wording_agreement": "Same across wordings",
    "cycle_rate": "Cycles",
    "tie_rate": "Ties",
    "accuracy": "Accuracy",
    "confidence": "Confidence",
}


def average_orders(logits: Tensor) -> Tensor:
    """The control that needs no training. Views come two to a wording."""
    return logits.unflatten(1, (-1, 2)).mean(2).repeat_interleave(2, dim=1)


@dataclass(frozen=True)
class Reading:
    """One judge's choices on one set of items."""

    ballots: list[Ballot]
    confidence: Estimate
    """The probability of the likeliest option. It is a third or a half in an undecided judge."""
    labels: Mapping[str, str]

    @classmethod
    def of(cls, split: Split, logits: Sequence[Tensor]) -> "Reading":
        verdicts, confidence = [], []
        for item, of_item in zip(split.items, logits, strict=True):
            for pair, of_pair in zip(item, of_item, strict=True):
                for view, choice in zip(pair["views"], of_pair, strict=True):
                    a, b = (pair["b"], pair["a"]) if view["swapped"] else (pair["a"], pair["b"])
                    winner = _WINNERS[int(unswap(choice, view["swapped"]).argmax())]
                    verdicts.append(Verdict(pair["item"], a, b, winner, wording=view["wording"]))
                    confidence.append((pair["item"], float(choice.softmax(-1).max())))
        return cls(collect(verdicts), mean_by_item(confidence), split.labels)

    @property
    def labelled(self) -> list[Ballot]:
        return [each for each in self.ballots if self.labels.get(each.item) in (each.a, each.b)]

    def hits(self) -> list[tuple[str, float]]:
        """For each labelled pair and wording, the share of orders that name the better answer."""
        return [
            (each.item, each.scores.count(float(self.labels[each.item] == each.a)) / 2)
            for each in self.labelled
        ]

    def flips(self) -> list[tuple[str, float]]:
        return [(each.item, float(each.a_first != each.b_first)) for each in self.labelled]

    def figures(self) -> dict[str, Estimate]:
        ballots = self.ballots
        return {
            "order_agreement": agreement.order_agreement(ballots).estimate,
            "labelled_order_agreement": agreement.order_agreement(self.labelled).estimate,
            "wording_agreement": agreement.wording_agreement(ballots).estimate,
            "cycle_rate": transitivity.cycle_rate(ballots).estimate,
            "tie_rate": mean_by_item((each.item, each.scores.count(0.5) / 2) for each in ballots),
            "accuracy": mean_by_item(self.hits()),
            "confidence": self.confidence,
        }


def _change(old: list[tuple[str, float]], new: list[tuple[str, float]]) -> Estimate:
    return mean_change(CaseChange(b - a, item) for (item, a), (_, b) in zip(old, new, strict=True))


@dataclass(frozen=True)
class Trial:
    """One test set before training, before with both orders averaged, and after."""

    name: str
    before: Reading
    averaged: Reading
    after: Reading

    def figures(self) -> dict[str, dict[str, Estimate]]:
        before, averaged, after = self.before, self.averaged, self.after
        return {
            "before": before.figures(),
            "averaged": averaged.figures(),
            "after": after.figures(),
            "change": {
                "flips": _change(before.flips(), after.flips()),
                "accuracy": _change(before.hits(), after.hits()),
                "accuracy_against_averaged": _change(averaged.hits(), after.hits()),
            },
        }

    def conclusion(self) -> str:
        """The aim: half the flips, no loss of accuracy and no collapse, from above chance."""
        _, averaged, after, change = self.figures().values()
        if not self.before.labelled:
            return "There are no labels, so nothing shows that the judge is right."
        if not averaged["accuracy"].above(0.5):
            return "The model does not start above chance here, so no claim counts."
        flips = [sum(flip for _, flip in each.flips()) for each in (self.before, self.after)]
        misses = {
            "the flips were not halved": flips[1] > flips[0] / 2,
            "accuracy fell": (change["accuracy"].value or 0) < 0,
            "the judge collapsed to ties or to chance": not after["accuracy"].above(0.5),
        }
        if missed := [miss for miss, happened in misses.items() if happened]:
            return f"The aim is missed: {'; '.join(missed)}."
        return "The aim is met: the flips halved, with no loss of accuracy and no collapse."

    def table(self) -> Table:
        *columns, change = self.figures().values()
        rows = [
            [title, *(interval(column[name], ".0%") for column in columns)]
            for name, title in _TITLES.items()
            if columns[0][name].value is not None
        ]
        note = self.conclusion()
        if self.before.labelled:
            flips, accuracy, control = (interval(each, "+.0%") for each in change.values())
            note += (
                f" On labelled pairs, flips changed by {flips} and accuracy by {accuracy}; "
                f"against both orders averaged, by {control}."
            )
        items = count(len({each.item for each in self.before.ballots}), "item")
        header = ["", "Before", "Before, orders averaged", "After"]
        return Table(f"{self.name}, {items}", header, rows, note)

    def to_json(self) -> dict[str, Any]:
        return {"conclusion": self.conclusion()} | {
            column: {name: estimate.to_json() for name, estimate in figures.items()}
            for column, figures in self.figures().items()
        }
