"""Words that an answer must have, or must not have."""

import re
from typing import Annotated, Any

from pydantic import BeforeValidator

from judgepack.checks.base import RuleWithColumn, Scored, Texts, json_value, listing, one_or_more
from judgepack.checks.words import WORD_CHARACTER, normalise
from judgepack.core.case import Case
from judgepack.core.document import problem
from judgepack.core.text import from_json
from judgepack.files.values import to_name

_SEPARATOR = r"[\n;；，、|]|(?<!\d),|,(?!\d{3}(?!\d))"
# Matches inside a word or a number, so that 30 is not found in 300, 30.5 or 30,000.
_INSIDE = (
    rf"(?V1)(?<={WORD_CHARACTER}){WORD_CHARACTER}"
    r"|(?<=\d)(?:\.\d|,\d{3}(?!\d))|(?<=\d\.)\d|(?<=\d,)\d{3}(?!\d)"
)


def _not_run_together(words: Any) -> Any:
    """YAML reads "[退款，投诉]" as one phrase, which no answer would ever contain."""
    marks = "，、；" if isinstance(words, list | tuple) else "，、；,;"
    for word in map(str, one_or_more(words)):
        if any(mark in word for mark in marks):
            raise problem(
                f"'{word}' would count as one phrase. Write a list with English commas, as in "
                "[退款, 投诉]. For a phrase that has such a mark in it, use a 'regex' check."
            )
    return words


class Keywords(RuleWithColumn):
    """The share of the required words that the answer has, or 0 if it has a forbidden one."""

    setting = "words"
    words: Annotated[Texts, BeforeValidator(_not_run_together)] = ()
    """Words or phrases. Those of a `column` are added to them."""
    ignore_case: bool = True
    whole_words: bool = True
    """'cat' is not found in 'category'. Scripts without spaces match anywhere."""

    def score(self, case: Case) -> Scored:
        found = self._find(case)
        if self.type == "forbidden_keywords":
            if forbidden := [word for word, present in found.items() if present]:
                return 0, f"Has the forbidden {listing(forbidden)}."
            return 1, "Has no forbidden keyword."
        if missing := [word for word, present in found.items() if not present]:
            return 1 - len(missing) / len(found), f"Missing {listing(missing)}."
        return 1, f"Has {listing(found)}." if found else "This case requires no keyword."

    def _find(self, case: Case) -> dict[str, bool]:
        listed = from_json(json_value(case, self.column)) if self.column else []
        if isinstance(listed, str):
            listed = re.split(_SEPARATOR, listed)
        own = map(to_name, listed if isinstance(listed, list | tuple) else [listed])
        text = normalise(case.output or "", ignore_case=self.ignore_case)
        return {
            word: _contains(text, normalise(word, ignore_case=self.ignore_case), self.whole_words)
            for word in (*self.words, *filter(None, own))
        }


def _contains(text: str, word: str, whole: bool) -> bool:
    import regex

    inside, start = regex.compile(_INSIDE).match, -1
    while (start := text.find(word, start + 1)) >= 0:
        if not (whole and any(inside(text, end) for end in (start, start + len(word)))):
            return True
    return False
