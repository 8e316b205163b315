"""Keywords, regular expressions and exact match."""

import regex

from judgepack.checks.columns import listing, texts_of, value_of
from judgepack.checks.words import WORD_CHARACTER, comparable, level
from judgepack.core.case import Case
from judgepack.core.check_kinds import ExactMatch, Keywords, Regex
from judgepack.core.errors import JudgeError
from judgepack.core.text import from_json
from judgepack.files.values import quoted, to_name

PATTERN_SECONDS = 2.0

_SEPARATOR = r"[\n;；，、|]|(?<!\d),|,(?!\d{3}(?!\d))"
# A place inside a word or a number: 30 is not in 300, 30.5 or 30,000.
_INSIDE = regex.compile(
    rf"(?V1)(?<={WORD_CHARACTER}){WORD_CHARACTER}"
    r"|(?<=\d)(?:\.\d|,\d{3}(?!\d))|(?<=\d\.)\d|(?<=\d,)\d{3}(?!\d)"
)


def required_keywords(check: Keywords, case: Case) -> tuple[float, str]:
    found = _find_keywords(check, case)
    if missing := [word for word, present in found.items() if not present]:
        return 1 - len(missing) / len(found), f"Missing {listing(missing)}."
    return 1, f"Has {listing(found)}." if found else "This case requires no keyword."


def forbidden_keywords(check: Keywords, case: Case) -> tuple[float, str]:
    if found := [word for word, present in _find_keywords(check, case).items() if present]:
        return 0, f"Has the forbidden {listing(found)}."
    return 1, "Has no forbidden keyword."


def _find_keywords(check: Keywords, case: Case) -> dict[str, bool]:
    listed = from_json(value_of(case, check.column)) if check.column else []
    if isinstance(listed, str):
        listed = regex.split(_SEPARATOR, listed)
    own = map(to_name, listed if isinstance(listed, list | tuple) else [listed])
    text = level(case.output or "", ignore_case=check.ignore_case)
    return {
        word: _holds(text, level(word, ignore_case=check.ignore_case), check.whole_words)
        for word in (*check.words, *filter(None, own))
    }


def _holds(text: str, word: str, whole: bool) -> bool:
    start = -1
    while (start := text.find(word, start + 1)) >= 0:
        if not (whole and any(_INSIDE.match(text, end) for end in (start, start + len(word)))):
            return True
    return False


def search(pattern: str, text: str) -> regex.Match[str] | None:
    """Look for a user's pattern, which is given only so long."""
    try:
        return regex.search(pattern, text, timeout=PATTERN_SECONDS)
    except regex.error as error:
        raise JudgeError(f"{quoted(pattern)} is not a regular expression: {error}.") from None
    except TimeoutError:
        raise JudgeError(
            f"The pattern {quoted(pattern)} ran for over {PATTERN_SECONDS:g} s. "
            "Rewrite it without a repeat inside a repeat."
        ) from None


def patterns(check: Regex, case: Case) -> tuple[float, str]:
    own = texts_of(case, check.column) if check.column else []
    matches = []
    for pattern in filter(None, [check.pattern, *own]):
        match = search(pattern, case.output or "")
        if match and check.forbidden:
            return 0, f"Has {quoted(match[0])}, which is forbidden."
        if not (match or check.forbidden):
            return 0, f"Nothing matches {quoted(pattern)}."
        matches += [match[0]] if match else []
    return 1, f"Has {listing(matches)}." if matches else "Has nothing that is forbidden."


def exact_match(check: ExactMatch, case: Case) -> tuple[float, str]:
    expected = check.value or texts_of(case, check.column)
    answer = comparable(case.output or "", loose=check.loose)
    for text in expected:
        if answer == comparable(text, loose=check.loose):
            return 1, f"Is {quoted(text)}."
    return 0, f"Expected {'one of ' * (len(expected) > 1)}{listing(expected)}."
