"""Match the cases of two runs, which may come from different hosts and in any order."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import product
from typing import NamedTuple

from judgepack.core.case import Case
from judgepack.core.errors import InputError
from judgepack.core.result import Result
from judgepack.core.signature import read_signature
from judgepack.core.text import shorten


class Answer(NamedTuple):
    case: Case
    result: Result | None


@dataclass(frozen=True)
class Pairing:
    pairs: list[tuple[Answer, Answer]]
    removed: list[Answer]
    added: list[Answer]
    renamed: dict[str | None, str | None]
    """The systems of the base run that were taken to have another name in the new one."""


def _question(case: Case) -> Hashable:
    texts = [case.question, *case.context, *case.reference]
    return tuple(text.strip() for text in texts) if case.input else None


def _signed(answer: Answer) -> Hashable:
    return answer.result and answer.result.signature


# The surest key first. With each, whether it counts only where no two cases of a run share it.
_KEYS: list[tuple[Callable[[Answer], Hashable], bool]] = [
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


def pair_up(base: Sequence[Answer], new: Sequence[Answer]) -> Pairing:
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


def _renamed_systems(base: Iterable[Answer], new: Iterable[Answer]) -> dict[str | None, str | None]:
    """A system that only the base has goes with the likest name that only the new run has."""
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


_PARTS = {
    "model": "judge",
    "rubric": "rubric",
    "prompt": "judge's prompt",
    "method": "judging method",
    "sent": "settings sent to the judge",
}


def check_comparable(pairs: Iterable[tuple[Answer, Answer]]) -> list[str]:
    """Refuse results that were judged differently. Gives the new run's signatures."""
    examples: dict[tuple[str, str], Case] = {}
    for (_, before), (case, after) in pairs:
        scored = before and after and before.error is None and after.error is None
        if before and after and scored and before.signature and after.signature:
            examples.setdefault((before.signature, after.signature), case)
    for signatures, case in examples.items():
        if differences := list(_differences(*map(_parts, signatures))):
            raise _refusal(differences, case)
    # These are absent where no request was needed, and can change as a run learns its endpoint.
    base_sent, new_sent = (
        {"sent": {sent for pair in examples for sent in _parts(pair[side], "sent")["sent"]}}
        for side in (0, 1)
    )
    if base_sent["sent"] and new_sent["sent"] and not base_sent["sent"] & new_sent["sent"]:
        raise _refusal(list(_differences(base_sent, new_sent)), next(iter(examples.values())))
    return sorted({line for _, signature in examples for line in signature.splitlines()})


def _parts(signature: str, only: str | None = None) -> dict[str, set[str]]:
    parts: dict[str, set[str]] = defaultdict(set)
    for line in signature.splitlines():
        for name, value in read_signature(line).items():
            if name == only if only else name not in ("judgepack", "sent"):
                parts[name].add(value)
    return parts


def _differences(before: dict[str, set[str]], after: dict[str, set[str]]) -> Iterator[str]:
    for name in dict.fromkeys([*before, *after]):
        old, new = (" and ".join(sorted(each.get(name) or ["none"])) for each in (before, after))
        if old != new:
            yield f"the {_PARTS.get(name, 'signature')} ({name}:{old}, then {name}:{new})"


def _refusal(differences: list[str], case: Case) -> InputError:
    return InputError(
        f"The runs differ in {' and '.join(differences)}, as on case {shorten(str(case.id), 60)}. "
        "Their scores cannot be compared. Judge the base run's answers again: "
        "judgepack score BASE --out rescored.jsonl"
    )
