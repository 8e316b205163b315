"""Whether the answer opens by declining."""

import re

from judgepack.checks.base import Rule, Scored, Texts
from judgepack.checks.words import normalise
from judgepack.core.case import Case
from judgepack.files.values import quoted

_READ = 1500
_QUOTATION = r'"[^"]*"|“[^”]*”|「[^」]*」|`[^`]*`'


class Refusal(Rule):
    """1 unless the answer opens by declining, in English or Chinese."""

    expected: bool = False
    """Give 1 for a refusal instead."""
    phrases: Texts = ()
    """Your product's own ways to decline, beside the built-in ones."""

    def score(self, case: Case) -> Scored:
        from judgepack.checks.refusal_phrases import OPENING, refusals

        text = normalise((case.output or "").strip()[:_READ].replace("*", ""))
        # Quotations are someone else's words, unless the whole answer is one.
        text = re.sub(_QUOTATION, " ", text).strip() or text
        own = (phrase for phrase in map(normalise, self.phrases) if phrase in text[:OPENING])
        if found := next(own, None) or next(refusals(text, case.input or ""), None):
            return float(self.expected), f"Declines, with {quoted(found)}."
        return float(not self.expected), "Does not decline."
