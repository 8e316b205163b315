"""The training loop. It sees prompts alone, and so no label."""

import random
from collections.abc import Iterator, Sequence
from itertools import combinations

import torch
from torch import Tensor
from transformers import get_linear_schedule_with_warmup

from judgepack.consistency.loss import anchor_loss, multi_view_loss, transitivity_loss, unswap
from training.data import Item
from training.student import Student


def losses(student: Student, item: Item, anchor: Tensor | None) -> dict[str, Tensor]:
    logits, shape = student.choices_and_format_loss(item)
    ab, bc, ac = logits[_triples(item)].unbind(1)
    terms = {
        "consistency": multi_view_loss(logits),
        "transitivity": transitivity_loss(ab, bc, unswap(ac)),
        "format": shape,
    }
    return terms if anchor is None else terms | {"anchor": anchor_loss(logits, anchor)}


def _triples(item: Item) -> Tensor:
    """For every three answers, the places of their pairs a-b, b-c and a-c."""
    place = {(pair["a"], pair["b"]): at for at, pair in enumerate(item)}
    names = sorted({name for pair in place for name in pair})
    rings = [((a, b), (b, c), (a, c)) for a, b, c in combinations(names, 3)]
    found = [[place[pair] for pair in ring] for ring in rings if place.keys() >= {*ring}]
    return torch.tensor(found, dtype=torch.long).view(-1, 3)


def fit(
    student: Student,
    items: Sequence[Item],
    anchors: Sequence[Tensor] | None,
    steps: int,
    learning_rate: float,
    seed: int,
) -> Iterator[dict[str, float]]:
    """Takes one item a step, and yields that step's losses. Without anchors there is no guard."""
    weights = [weight for weight in student.model.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, learning_rate, weight_decay=0)
    schedule = get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    draw, waiting = random.Random(seed), list[int]()
    for _ in range(steps):
        waiting = waiting or draw.sample(range(len(items)), len(items))
        at = waiting.pop()
        terms = losses(student, items[at], anchors[at] if anchors else None)
        torch.stack(list(terms.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(weights, 1, error_if_nonfinite=True)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        yield {name: term.item() for name, term in terms.items()}
