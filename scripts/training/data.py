"""Cases as items to train or test on, with their labels kept apart from their prompts."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from judgepack.consistency.items import line_up
from judgepack.core.case import Case
from judgepack.core.errors import InputError
from judgepack.core.rubric import Rubric
from judgepack.export import Views, askable, views_of
from judgepack.report.blocks import count

TRAINING_WORDINGS = ("better", "prefer")
TEST_WORDINGS = {
    "en": ("quality", "Pick the stronger of the two responses."),
    "zh": ("quality", "请选出两个回答中更出色的一个。"),
}
# An item is one forward pass, whose attention grows with the square of its length.
MAX_ITEM_BYTES = 20_000

Item = Sequence[Views]
"""The comparisons among the answers to one question."""


@dataclass(frozen=True)
class Split:
    name: str
    items: list[Item]
    questions: set[str]
    labels: Mapping[str, str]
    """Item to the system whose answer is better than its others. Only measuring reads them."""

    @classmethod
    def of(
        cls,
        name: str,
        cases: Sequence[Case],
        rubric: Rubric,
        wordings: Sequence[str],
        limit: int | None = None,
    ) -> "Split":
        by_item: dict[str, dict[tuple[str, str], Views]] = {}
        questions, labels = set(), {}
        for pair in line_up(cases).pairs():
            if askable(pair, rubric):
                row = views_of(pair, rubric, wordings)
                # Of a repeated test, the first answers.
                by_item.setdefault(pair.item, {}).setdefault((row["a"], row["b"]), row)
                questions.add("\n".join([*pair.first.passages("input"), *pair.first.context]))
                if preferred := pair.first.metadata.get("preferred"):
                    labels[pair.item] = str(preferred)
        items = [part for pairs in by_item.values() for part in _parts(pairs.values())]
        if not items:
            raise InputError(
                "no item has two different answers, the fields that the rubric needs, "
                f"and prompts of at most {MAX_ITEM_BYTES:,} bytes a pair."
            )
        if long := sum(map(len, by_item.values())) - sum(map(len, items)):
            print(f"{name}: left out {count(long, 'pair')} as too long.", file=sys.stderr)
        return cls(name, items[:limit], questions, labels)


def _parts(pairs: Iterable[Views]) -> list[Item]:
    """An item in as many parts as its length calls for, less any pair that alone is too long."""
    parts: list[list[Views]] = []
    room = 0
    for pair in pairs:
        size = sum(len(view["prompt"][-1]["content"].encode()) for view in pair["views"])
        if size > MAX_ITEM_BYTES:
            continue
        if size > room:
            parts.append([])
            room = MAX_ITEM_BYTES
        parts[-1].append(pair)
        room -= size
    return list(parts)
