"""Replace personal data and keys with placeholders such as [PHONE_1].

Placeholders are numbered in order of appearance. A hash would give a phone number away to anyone
who tried them all, and a secret salt would differ from machine to machine.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from judgepack.core.case import NAMES, SHOWN, Case
from judgepack.core.message import Message
from judgepack.core.redaction import RedactionSettings
from judgepack.core.text import as_text
from judgepack.files import sensitive

PLACEHOLDER = re.compile(r"\[(\w{1,40})_(\d{1,9})\]")

# The answer comes late, so that another answer does not renumber the question.
_TEXTS = ("messages", *SHOWN, "metadata")
_TELLING_NAMES = {
    "key": re.compile(rf"(?:{sensitive.SECRET_NAME})$", re.IGNORECASE),
    "phone": re.compile(r"(?:(?<![a-z])(?:tele)?phone(?:_?number)?|电话|手机号)$", re.IGNORECASE),
}


class Placeholders:
    """The numbers given so far. Those that `existing` holds already are not given again."""

    def __init__(self, existing: Any = "") -> None:
        self._given: dict[tuple[str, str], str] = {}
        self._last: Counter[str] = Counter()
        for label, number in PLACEHOLDER.findall(as_text(existing)):
            self._last[label] = max(self._last[label], int(number))

    def of(self, kind: str, value: str) -> str:
        if (key := (kind, _canonical(kind, value))) not in self._given:
            label = kind.upper()
            self._last[label] += 1
            self._given[key] = f"[{label}_{self._last[label]}]"
        return self._given[key]

    @property
    def counts(self) -> Counter[str]:
        """How many different values of each kind were replaced."""
        return Counter(kind for kind, _ in self._given)


def _canonical(kind: str, value: str) -> str:
    if kind == "phone":
        # The same with or without a country code.
        return sensitive.digits(value)[-10:]
    if kind in ("card", "national_id"):
        return sensitive.digits(value)
    return value.lower() if kind in ("email", "ip") else value


class Redactor:
    """Keeps no state, so it is safe to share between threads."""

    def __init__(self, settings: RedactionSettings) -> None:
        self._kinds = settings.kinds
        self._own = {
            name: sensitive.matches(re.compile(pattern))
            for name, pattern in settings.patterns.items()
        }
        self._finders = [
            (kind, find)
            for kind, finders in sensitive.finders(settings.regions).items()
            for find in finders
            if kind in settings.kinds
        ]

    def case(self, case: Case) -> Case:
        """The case as a judge may see it. Its id, item and system, which no judge sees, stay."""
        return self.cases(case)[0]

    def cases(self, *cases: Case) -> list[Case]:
        """Cases that are shown together, such as a pair, with one numbering for all."""
        placeholders = Placeholders([getattr(case, name) for case in cases for name in _TEXTS])
        return [self.fields(case, _TEXTS, placeholders) for case in cases]

    def fields(self, case: Case, names: Iterable[str], placeholders: Placeholders) -> Case:
        return case.model_copy(
            update={name: self.value(getattr(case, name), placeholders) for name in names}
        )

    def whole(self, case: Case, placeholders: Placeholders) -> Case:
        """The case as a test set may hold it, with its names redacted too."""
        return self.fields(case, (*NAMES, *_TEXTS), placeholders)

    def value(self, value: Any, placeholders: Placeholders, name: str = "") -> Any:
        """Any JSON value, with its keys. `name` is the key that it stands under."""
        if isinstance(value, Message):
            texts = {key: getattr(value, key) for key in ("content", "arguments", "error")}
            return replace(value, **self.value(texts, placeholders))
        if isinstance(value, Mapping):
            return {
                self.text(str(key), placeholders): self.value(part, placeholders, str(key))
                for key, part in value.items()
            }
        if isinstance(value, list | tuple):
            parts = [self.value(part, placeholders, name) for part in value]
            return parts if isinstance(value, list) else tuple(parts)
        if value is None or isinstance(value, bool):
            return value
        # A spreadsheet makes a number of a phone number.
        text = f"{value:.0f}" if isinstance(value, float) and value.is_integer() else str(value)
        if len(text) > 3 and not isinstance(value, float) and not PLACEHOLDER.fullmatch(text):
            for kind, names in _TELLING_NAMES.items():
                if kind in self._kinds and names.search(name):
                    return placeholders.of(kind, text)
        redacted = self.text(text, placeholders)
        return value if redacted == text else redacted

    def text(self, text: str, placeholders: Placeholders) -> str:
        narrow, parts, reached = sensitive.narrowed(text), [], 0
        for start, end, kind in sorted(self._spans(text, narrow), key=lambda s: (s[0], -s[1])):
            # The rest of a span that overlaps the one before goes with it.
            if start >= reached:
                parts += [text[reached:start], placeholders.of(kind, narrow[start:end])]
            reached = max(reached, end)
        return "".join([*parts, text[reached:]])

    def _spans(self, text: str, narrow: str) -> Iterator[tuple[int, int, str]]:
        for name, find in self._own.items():
            yield from ((*span, name) for span in find(text))
        for kind, find in self._finders:
            yield from ((*span, kind) for span in find(narrow))
