"""A case's texts for a report, as the judge was shown them."""

from collections.abc import Iterable, Sequence

from judgepack.core.case import Case
from judgepack.report.blocks import Illustrated

_ANSWER = ("steps", "output")


def case_texts(case: Case) -> dict[str, str]:
    return _texts(case, case.shown())


def request_texts(case: Case) -> dict[str, str]:
    """The texts without the steps and the output, for a report that shows several answers."""
    return _texts(case, (name for name in case.shown() if name not in _ANSWER))


def answer_texts(case: Case, label: str) -> dict[str, str]:
    steps = _texts(case, ["steps"] if "steps" in case.shown() else [])
    answer = {label: Illustrated(case.output or "", case.images)}
    return {f"{label}: steps": text for text in steps.values()} | answer


def compared_texts(cases: Sequence[Case]) -> dict[str, str]:
    """One request, and each system's answer to it."""
    texts = request_texts(cases[0])
    for case in cases:
        texts |= answer_texts(case, str(case.system))
    return texts


def _texts(case: Case, names: Iterable[str]) -> dict[str, str]:
    return {name: Illustrated("\n\n".join(case.passages(name)), case.images) for name in names}
