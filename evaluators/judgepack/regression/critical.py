"""Cases that newly fail a critical gate, where a single failure is a regression."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from judgepack.core.errors import InputError, suggest
from judgepack.core.options import option
from judgepack.core.signature import read_signature
from judgepack.files.runs import CaseRun
from judgepack.regression.pairing import Pairing


class CriticalFailure(NamedTuple):
    gate: str
    base: CaseRun | None
    new: CaseRun

    @property
    def judged(self) -> bool:
        """False if a failed check skipped the judge, so the case is not known to be safe."""
        return self.gate in self.new.marks


def critical_failures(pairing: Pairing, named: Sequence[str]) -> Iterator[CriticalFailure]:
    """Critical failures that the base run does not show, even on added or errored cases."""
    cases: list[tuple[CaseRun | None, CaseRun]] = [*pairing.pairs]
    cases += [(None, new) for new in pairing.added]
    known: dict[str, bool] = {}
    for answer in (each for case in cases for each in case if each):
        for name, mark in answer.marks.items():
            known[name] = known.get(name) or mark.critical
    for gate in named:
        if gate not in known and (known or not any(new.result for _, new in cases)):
            raise InputError(
                f"{option('critical')}: nothing is scored as '{gate}'. {suggest(gate, known)}"
            )
    for gate in (name for name, critical in known.items() if critical or name in named):
        for base, new in cases:
            if base and _fails(base, gate):
                continue
            counts = _fails(new, gate) and (gate in named or new.marks[gate].critical)
            if counts or _newly_spared(base, new, gate):
                yield CriticalFailure(gate, base, new)


def _fails(answer: CaseRun, gate: str) -> bool:
    return (mark := answer.marks.get(gate)) is not None and not mark.passed


def _newly_spared(base: CaseRun | None, new: CaseRun, gate: str) -> bool:
    if new.result is None or gate in new.marks:
        return False
    failed = [check for check in new.result.checks.values() if not check.passed]
    if base and base.result and not base.result.error:
        return bool(failed) and gate in base.marks
    has_judge = "model" in read_signature(new.result.signature)
    return has_judge and not new.result.dimensions and any(check.gate for check in failed)
