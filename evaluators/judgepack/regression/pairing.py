"""Match the cases of two runs, which may come from different hosts and in any order."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product

from judgepack.checks.words import words
from judgepack.core.case import Case
from judgepack.core.errors import InputError
from judgepack.core.options import column_option
from judgepack.files.runs import CaseRun
from judgepack.files.values import quoted


@dataclass(frozen=True)
class Pairing:
    pairs: list[tuple[CaseRun, CaseRun]]
    removed: list[CaseRun]
    added: list[CaseRun]
    renamed: dict[str | None, str | None]
    """Old name to new name, for the systems that appear to have been renamed."""


def _question(case: Case) -> Hashable:
    texts = [case.question, *case.context, *case.reference]
    return tuple(text.strip() for text in texts) if case.input else None


def _signed(answer: CaseRun) -> Hashable:
    return answer.result and answer.result.signature


# Matching keys, most reliable first. The flag says whether a key must be unique in its run.
_KEYS: list[tuple[Callable[[CaseRun], Hashable], bool]] = [
    # Of a test's repeats, those with the same answer go together.
    (lambda a: (q := _question(a.case)) and (q, a.case.item, a.case.output, _signed(a)), False),
    (lambda a: (q := _question(a.case)) and (q, a.case.id, _signed(a)), False),
    (lambda a: (q := _question(a.case)) and (q, a.case.item, _signed(a)), False),
    (lambda a: (q := _question(a.case)) and (q, a.case.id), False),
    (lambda a: _question(a.case), False),
    # The retrieved context changed.
    (lambda a: a.case.input and (a.case.question, a.case.reference), True),
    (lambda a: a.case.question, True),
    # The input changed: it is the rendered prompt, or a conversation.
    (lambda a: a.case.item, False),
    (lambda a: a.case.id, False),
    (lambda a: a.case.item or a.case.id, False),
]


def pair_up(base: Sequence[CaseRun], new: Sequence[CaseRun]) -> Pairing:
    renamed = _renamed_systems(base, new)
    partners: dict[int, int] = {}
    taken: set[int] = set()
    for key, must_be_unique in _KEYS:
        if len(partners) == min(len(base), len(new)):
            break
        ours = [(renamed.get(each.case.system, each.case.system), key(each)) for each in base]
        theirs = [(each.case.system, key(each)) for each in new]
        uses = Counter(ours) | Counter(theirs)
        waiting: dict[Hashable, deque[int]] = defaultdict(deque)
        for at, name in enumerate(theirs):
            if name[1] and at not in taken and not (must_be_unique and uses[name] > 1):
                waiting[name].append(at)
        for at, name in enumerate(ours):
            if at not in partners and waiting.get(name):
                partners[at] = waiting[name].popleft()
                taken.add(partners[at])
    return Pairing(
        [(base[ours], new[theirs]) for ours, theirs in sorted(partners.items())],
        [answer for at, answer in enumerate(base) if at not in partners],
        [answer for at, answer in enumerate(new) if at not in taken],
        renamed,
    )


def _renamed_systems(
    base: Iterable[CaseRun], new: Iterable[CaseRun]
) -> dict[str | None, str | None]:
    """Match each system that is only in the base run to the most similar new name."""
    before, after = ({answer.case.system for answer in run} for run in (base, new))
    gone, come = sorted(before - after, key=str), sorted(after - before, key=str)
    renamed: dict[str | None, str | None] = {}
    for old, name in sorted(
        product(gone, come),
        key=lambda names: -SequenceMatcher(a=str(names[0]), b=str(names[1])).ratio(),
    ):
        if old not in renamed and name not in renamed.values():
            renamed[old] = name
    return renamed


def require_same_tests(pairs: Sequence[tuple[CaseRun, CaseRun]]) -> None:
    """Refuse runs that share their ids, such as row numbers, and not their questions."""
    cases = [(base.case, new.case) for base, new in pairs]
    by_id = [(a, b) for a, b in cases if a.input and b.input and not _same_item(a, b)]
    if 2 * sum(a.question != b.question for a, b in by_id) <= len(pairs):
        return
    texts = (_own_words([pair[side] for pair in by_id]) for side in (0, 1))
    strangers = [pair for pair, *own in zip(by_id, *texts, strict=True) if not _related(*own)]
    if 2 * len(strangers) > len(pairs):
        base, new = strangers[0]
        raise InputError(
            f"The runs hold different questions under the same ids, in {len(strangers):,} of "
            f"{len(pairs):,} cases: {base.id} asks {quoted(base.question)}, and then "
            f"{quoted(new.question)}. Give two runs of the same tests. If these are the same, "
            f"reworded, add {column_option('item', 'id')}."
        )


def _same_item(base: Case, new: Case) -> bool:
    """Whether both have the same explicit `item`: one that is not just part of the id."""
    return base.item is not None and base.item == new.item and base.item not in str(base.id)


def _own_words(cases: Sequence[Case]) -> list[tuple[set[str], set[str]]]:
    """Each question's words: all of them, and those not from a shared template or its id."""
    texts = [set(words(case.question)) for case in cases]
    uses = Counter(word for text in texts for word in text)
    usual = {word for word, count in uses.items() if 2 * count > len(cases)}
    return [
        (text, text - usual - set(re.findall(r"\d+", case.item or case.id or "")))
        for case, text in zip(cases, texts, strict=True)
    ]


def _related(base: tuple[set[str], set[str]], new: tuple[set[str], set[str]]) -> bool:
    one, other = (base[1], new[1]) if base[1] and new[1] else (base[0], new[0])
    return 2 * len(one & other) >= min(len(one), len(other))
