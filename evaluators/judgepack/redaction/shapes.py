"""Find the personal data and keys that are known by their shape alone.

Chinese has no spaces and `\\b` takes its characters for letters, so every boundary is spelled out.
"""

import ipaddress
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from judgepack.core.redaction import Kind
from judgepack.core.secrets import looks_random

Span = tuple[int, int]
Finder = Callable[[str], Iterator[Span]]

_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_NARROW |= dict.fromkeys(map(ord, "\u00a0\u2009\u202f\u3000"), ord(" "))
_NARROW |= dict.fromkeys(map(ord, "‐‑‒–−"), ord("-"))
_ESCAPE = re.compile(r"\\(?:[nrt]|u[0-9a-fA-F]{4})")

_KEYS = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]{0,30}-----|\Z)"
    r"|(?<![\w-])(?:"
    r"(?:[sr]k|gsk|xai|xox[a-z]|glpat|gh[pousr]|github_pat|hf|npm|pypi)[-_](?=[a-z_-]*+[A-Z\d])"
    r"[\w-]{16,}|sk-[a-z]{20,}|(?:AKIA|ASIA|AKID|LTAI)[A-Za-z\d]{12,}|AIza[\w-]{30,}"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)",
    re.ASCII,
)
# These words name much that is no secret, so the value must look like one.
_MAYBE_KEYS = re.compile(
    r"(?:(?<![a-z])(?:key|sig|signature|j?sessionid|auth)\\?[\"']? ?[:=] ?\\?[\"']?|[?&]code=)"
    r"(?P<it>[\w%+/=-]{16,}+)(?![(.]\w)",
    re.ASCII | re.IGNORECASE,
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,100}:(?![{<]|\$[A-Z_{(])(?P<it>[^\s/]{1,200})@")
_COMMAND_PASSWORD = re.compile(
    r"(?:\bcurl [^\n]{0,200}?(?:-u|--user) ['\"]?[\w.@-]{1,60}:"
    r"|\bmysql\w{0,9} [^\n]{0,200}?(?<= )-p)"
    r"(?![{<]|\$[A-Z_{(])(?P<it>[^\s'\"]{4,200})"
)
_STREET = re.compile(
    r"(?<![\w.,-])\d{1,5}[A-Za-z]? (?:(?:[A-Z][a-z]{0,20}|\d{1,3}(?:st|nd|rd|th)) ){1,3}"
    r"(?:Street|St|Road|Rd|Avenue|Ave|Lane|Ln|Boulevard|Blvd|Terrace|Crescent)\b"
    r"(?:\.?,? (?:Apt\.?|Flat|Suite|Unit) #?\w{1,6})?",
    re.ASCII,
)
# A place's name starts after a word such as 寄到 or 住在.
_PLACE = r"(?:(?![到至往在于是址的寄送])[\u4e00-\u9fff])"
_HAN_STREET = re.compile(
    rf"(?:{_PLACE}{{2,3}}[省市区县镇]){{0,3}}{_PLACE}{{1,4}}[路街道巷]\d{{1,5}}[号弄](?!线)"
    r"(?:\d{1,4}(?:号楼|单元|[栋幢楼层室号]|(?!\d))){0,4}"
)
_LOCAL = r"[\w.%+À-ɏ-]"
_EMAIL = re.compile(
    rf"(?:(?<!{_LOCAL}){_LOCAL}+(?:'{_LOCAL}+)?|[\u4e00-\u9fff]{{1,4}})(?:@|%40)"
    r"(?:[A-Za-z\dÀ-ɏ-]{1,63}\.){1,8}[A-Za-z]{2,24}",
    re.ASCII,
)
_BIRTHDAY = r"\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])"
# The check digit is not tested: a number with one digit mistyped still names its owner.
_NATIONAL_ID = re.compile(
    rf"(?<!\d)[1-8]\d{{5}}(?:[ -]?(?:19|20){_BIRTHDAY}[ -]?\d{{3}}[\dXx]|{_BIRTHDAY}\d{{3}})(?!\d)"
)
_IPV4 = re.compile(r"(?<![\dvV])(?<!\d\.)(?:\d{1,3}\.){3}\d{1,3}(?!\.?\d)")
_IPV6 = re.compile(
    r"(?<![\w])[\dA-Fa-f]{4}(?::[\dA-Fa-f]{0,4}){1,6}:(?:[\dA-Fa-f]{1,4}|(?<=::))(?!\w)", re.ASCII
)
_PHONE_SHAPES = re.compile(
    r"(?<!\d)(?<!\b0\.)(?:(?:\(?(?:\+|00)?86\)?[ -]?)?1[3-9]\d(?:[ .-]?\d{4}){2}"
    r"|(?:\+?1[ .-]?)?(?:\(\d{3}\) ?|\d{3}[.-])\d{3}[ .-]\d{4})(?!\d)"
)
# Not the decimals of a fraction, but "1.010-62345678" is the first of a list.
_START = r"(?<!\d)(?!(?<=\d\.)\d++(?![ .-]\d))"
# Each looks ahead, so that a number is tried from the start of every group of digits.
_CARD_DIGITS = re.compile(_START + r"(?=([2-6]\d{3}(?:[ -]?\d){9,15})(?!\d))")
# Short groups count only after a + or a leading 0, or every table would be full of phone numbers.
_PHONE_DIGITS = re.compile(
    _START + r"(?=((?:\+\d|\(?0\d)(?:[ ().-]{0,2}\d){6,15}"
    r"|\(?\d{2,12}+(?:[ ().-]{1,2}\d{3,8}+){0,3})(?!\d))"
)
_HEX_ID = re.compile(
    r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?<![\da-f])(?=\d*+[a-f])[\da-f]{32,}", re.IGNORECASE
)
_NO_PHONE = re.compile(r"(?:19|20)\d\d[-.]\d\d?[-.]\d|\d+\.\d+$")


def same_width(text: str) -> str:
    """Full-width forms as ASCII, with every character in its place."""
    return text.translate(_NARROW)


def narrowed(text: str) -> str:
    """The same, with JSON's escapes as gaps."""
    return same_width(_ESCAPE.sub(_gap, text))


def _gap(found: re.Match[str]) -> str:
    return "\0" * len(found[0])


def _outside_ids(*finds: Finder) -> list[Finder]:
    """A UUID or a hash holds a run of digits by chance."""

    def find_all(text: str) -> Iterator[Span]:
        rest = _HEX_ID.sub(_gap, text)
        return (span for find in finds for span in find(rest))

    return [find_all]


def finders(regions: Sequence[str]) -> dict[Kind, list[Finder]]:
    """They take narrowed text. Where two find the same span, the earlier kind names it."""
    return {
        "key": [
            matches(_KEYS),
            matches(_URL_PASSWORD),
            matches(_COMMAND_PASSWORD),
            matches(_MAYBE_KEYS, looks_random),
        ],
        "email": [matches(_EMAIL)],
        "national_id": _outside_ids(matches(_NATIONAL_ID)),
        "card": _outside_ids(partial(_numbers, _CARD_DIGITS, _is_card)),
        "address": [matches(_STREET), matches(_HAN_STREET)],
        "ip": [matches(_IPV4, _is_address), matches(_IPV6, _is_address)],
        "phone": _outside_ids(
            matches(_PHONE_SHAPES),
            partial(_numbers, _PHONE_DIGITS, partial(_is_phone, regions)),
        ),
    }


def matches(pattern: re.Pattern[str], accept: Callable[[str], bool] = bool) -> Finder:
    part = "it" if "it" in pattern.groupindex else 0
    return lambda text: (each.span(part) for each in pattern.finditer(text) if accept(each[part]))


def digits(text: str) -> str:
    return "".join(filter(str.isdecimal, text))


def _numbers(pattern: re.Pattern[str], accept: Callable[[str], bool], text: str) -> Iterator[Span]:
    """The longest accepted run of digit groups: an expiry date may follow a card's number."""
    reached = 0
    for found in pattern.finditer(text):
        if found.start() >= reached:
            ends = [group.end() for group in re.finditer(r"\d+", found[1])]
            if end := next((end for end in reversed(ends) if accept(found[1][:end])), 0):
                reached = found.start() + end
                yield found.start(), reached


def _is_address(text: str) -> bool:
    try:
        return not ipaddress.ip_address(text).is_unspecified
    except ValueError:
        return False


def _is_card(text: str) -> bool:
    """The Luhn check: every second digit from the right is doubled, and all digits are summed."""
    number = digits(text)
    total = sum(sum(divmod(int(d) * (1 + at % 2), 10)) for at, d in enumerate(reversed(number)))
    return len(number) >= 13 and number.isascii() and total % 10 == 0


def _is_phone(regions: Sequence[str], text: str) -> bool:
    if len(dialled := digits(text)) < 8 or _NO_PHONE.match(text):
        return False
    import phonenumbers

    for region in [None] if text.startswith("+") else regions:
        try:
            number = phonenumbers.parse(text, region)
        except phonenumbers.NumberParseException:
            continue
        if region is None:
            reason = phonenumbers.is_possible_number_with_reason(number)
            return reason == phonenumbers.ValidationResult.IS_POSSIBLE
        # Without its leading 0, an area code and a number are any ten digits.
        national = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
        if phonenumbers.is_valid_number(number) and dialled.endswith(digits(national)):
            return True
    return False
