"""Whether two results were judged alike, so that their scores can be compared."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from judgepack.core.errors import InputError
from judgepack.core.options import call
from judgepack.core.result import Result
from judgepack.core.signature import read_signature
from judgepack.core.text import shorten
from judgepack.files.runs import CaseRun
from judgepack.llm.dialect import asked_alike

_PARTS = {
    "model": "the judge",
    "rubric": "the rubric",
    "files": "the function or schema file of a check",
    "prompt": "the judge's prompt",
    "method": "the judging method",
    "sent": "the settings sent to the judge",
    "at": "the judge's address",
    "served": "the model that the judge's replies name",
}
# These are known only where a judge was asked, and vary with who in a cascade or panel answered.
_OF_A_REQUEST = ("sent", "at", "served")


class Difference(NamedTuple):
    part: str
    base: str
    new: str

    def __str__(self) -> str:
        name = _PARTS.get(self.part, "the signature")
        return f"{name} ({self.part}:{self.base}, then {self.part}:{self.new})"


def differences(base: Result | None, new: Result | None) -> tuple[Difference, ...]:
    if not (base and new and base.signature and new.signature) or base.error or new.error:
        return ()
    return _differences(base.signature, new.signature, base.decided_by == new.decided_by)


@lru_cache(maxsize=256)
def _differences(base: str, new: str, same_deciders: bool) -> tuple[Difference, ...]:
    before, after = _parts(base), _parts(new)
    found = []
    for part in dict.fromkeys([*before, *after]):
        one, other = before[part], after[part]
        if part not in _OF_A_REQUEST:
            alike = one == other or part == "judgepack"
        elif not (one and other and same_deciders):
            alike = True
        elif part == "sent":
            alike = asked_alike("+".join(one), "+".join(other))
        else:
            alike = one <= other or other <= one
        if not alike:
            found.append(Difference(part, *("+".join(sorted(x)) or "none" for x in (one, other))))
    return tuple(found)


def _parts(signature: str) -> dict[str, set[str]]:
    parts: dict[str, set[str]] = defaultdict(set)
    for line in signature.splitlines():
        for name, value in read_signature(line).items():
            parts[name].update(value.split("+"))
    return parts


def require_comparable(pairs: Sequence[tuple[CaseRun, CaseRun]]) -> None:
    """Refuse runs in which most of the scored cases were judged differently."""
    scored = [(a, b) for a, b in pairs if a.result and b.result and not (a.error or b.error)]
    unlike = [(a, b, found) for a, b in scored if (found := differences(a.result, b.result))]
    if 2 * len(unlike) <= len(scored):
        return
    base, new, found = unlike[0]
    if base.case.asserts != new.case.asserts:
        advice = "The asserts' options changed. Run the base again with the new ones."
    elif base.host:
        advice = "Run the base again, with JUDGEPACK_CONFIG naming the new run's judgepack.yaml."
    else:
        advice = (
            f"Judge the base run's answers again: {call('score', 'BASE', out='rescored.jsonl')}"
        )
    if all(each.part == "served" for each in found):
        advice = "The model behind the name changed. Judge both again, with JUDGEPACK_REFRESH=1."
    raise InputError(
        f"The runs differ in {' and '.join(map(str, found))}, as on case "
        f"{shorten(str(new.case.id), 60)}. Their scores cannot be compared. {advice}"
    )
