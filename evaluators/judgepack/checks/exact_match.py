"""Whether the answer is exactly what was expected."""

from judgepack.checks.base import Comparing, Scored, Texts, listing, texts_of
from judgepack.checks.words import comparable
from judgepack.core.case import Case
from judgepack.files.values import quoted


class ExactMatch(Comparing):
    """1 if the answer is an expected text, apart from white space at its ends."""

    value: Texts = ()
    """Accepted answers for every case, in place of the `column`."""
    loose: bool = False
    """Also overlook case, character width, spacing and a final full stop."""

    @property
    def needs(self) -> tuple[str, ...]:
        return () if self.value else super().needs

    def score(self, case: Case) -> Scored:
        expected = self.value or texts_of(case, self.column)
        answer = comparable(case.output or "", loose=self.loose)
        for text in expected:
            if answer == comparable(text, loose=self.loose):
                return 1, f"Is {quoted(text)}."
        return 0, f"Expected {'one of ' * (len(expected) > 1)}{listing(expected)}."
