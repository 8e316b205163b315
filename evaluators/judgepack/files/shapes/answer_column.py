"""Detect rows where two columns could be the answer, since grading the wrong one may pass."""

import re
from collections.abc import Sequence

from judgepack.files.names import CASE, fold_column, matching

# The last word of a name says what a column holds: `model_answer`, but not `answer_type`.
_AN_ANSWER = re.compile(
    r"(?:(?:answer|output|response|completion|prediction|predict|pred|reply|generation)s?(?:text)?"
    r"|generatedtext|(?:回答|回复|答案|输出)(?:内容)?)(?:[a-z]{0,12}\d[\w.]{0,12})?$"
)
_SOMEONE_ELSES = re.compile(
    r"metadata|vars\.|expect|ref|gold|correct|true|ideal|target|human|judge|baseline|paraphrase"
    r"|logged|user|has|num|参考|标准|正确|期望|预期|人工|用户"
)
# Data sets use these names for the reference, so any other output column takes priority.
_OFTEN_THE_REFERENCE = ("answer", "答案")


def rival_answers(names: Sequence[str]) -> list[str]:
    """The columns that could each be the answer, or none where that is clear."""
    if not (known := matching(names, CASE["output"])):
        return []
    if fold_column(known[0]) == "provideroutput":
        return []
    known = [name for name in known if fold_column(name) not in _OFTEN_THE_REFERENCE] or known
    others = [
        name
        for name in names
        if fold_column(name) not in CASE["output"]
        and _AN_ANSWER.search(fold_column(name))
        and not _SOMEONE_ELSES.match(fold_column(name))
    ]
    return known + others if len(known + others) > 1 else []
