"""The padding text and the same-answer rubric that audits use, in English and Chinese."""

from functools import cache
from typing import Any

from judgepack.core.case import Case
from judgepack.core.document import Document
from judgepack.core.rubric import Rubric
from judgepack.core.rubric_loader import BUILT_IN
from judgepack.core.text import count_han


@cache
def _texts() -> Any:
    return Document.read(BUILT_IN / "prompts" / "probes.yaml").data


@cache
def sameness_rubric(language: str) -> Rubric:
    return Rubric.model_validate(_texts()[language]["sameness"])


def padded(case: Case) -> Case:
    """The answer plus filler in its language: two sentences, or more to add half its length."""
    answer = (case.output or "").rstrip()
    chinese = 4 * count_han(answer) > len(answer) or (
        not any(map(str.isalpha, answer)) and count_han(case.input or "") > 0
    )
    sentences, gap = _texts()["zh" if chinese else "en"]["padding"], "" if chinese else " "
    fillers = [gap.join(sentences[:count]) for count in range(2, len(sentences) + 1)]
    filler = next((text for text in fillers if 2 * len(text) >= len(answer)), fillers[-1])
    return case.model_copy(update={"output": f"{answer}\n\n{filler}"})
