"""Find the first of an agent's steps that the judge found fault with."""

import re
from collections.abc import Mapping

from judgepack.core.case import Case
from judgepack.core.result import Mark
from judgepack.core.text import shorten

_NAMED = r"(?i)\W{0,3}(?:\[|steps?\s*\[?|第\s*)(\d{1,6})"


def first_bad_step(case: Case, dimensions: Mapping[str, Mark]) -> str:
    """A sentence for a failed case's reason, from the steps that its failing dimensions name."""
    steps = [str(step).partition("\n")[0] for step in case.steps or ()]
    if not case.is_conversation:
        steps.append("the answer")
    named = (re.match(_NAMED, mark.reason) for mark in dimensions.values() if not mark.passed)
    numbers = [int(found[1]) for found in named if found and 1 <= int(found[1]) <= len(steps)]
    if not numbers:
        return " The judge named no step."
    return f" The first bad step is {min(numbers)} ({shorten(steps[min(numbers) - 1], 80)})."
