"""Find the values that a text labels, as in "password: …", and leave code alone."""

import re
from collections.abc import Iterator

from judgepack.core.secrets import looks_random
from judgepack.redaction.fields import FULL_NAME, HAN_NAME, NAME_WORD, PERSON, Fields, words

_LONGEST_LABEL = 60
# What stands between a label and its value. After some labels there may be nothing at all.
_SIGN = re.compile(
    r":=|[=-]>|→|(?<=\w)>|\||:(?!:|//)|(?<![=!<>])=(?!=)"
    r"| (?:is|was|(?:(?:is|was|has been) )?(?:(?:re)?set |changed )?to)\b:?"
    r"|(?:已经?)?(?:就|[修更]?改|换|设置?|重置)?[是为成]了?:?|(?P<called>我叫)"
    r"|(?P<bare>(?<=password)|(?<=passcode)|(?<=bearer)|(?<=api key)|(?<=\bpin)|(?<=\botp)"
    r"|(?<=\bcvv)|(?<=\bssn)|(?<=\biban)|(?<=wechat)|(?<=qq)|(?<= code)|(?<= number)"
    r"|(?<=[码钥号])|(?<=口令)|(?<=微信)|(?<=护照))"
    r"(?=[ \d]|(?<![a-z])[a-z$@#])(?! ?(?:[:=|→]|->|is\b|was\b|to\b))",
    re.IGNORECASE | re.ASCII,
)
_MARKUP = " \t*_`\"'\\]】"
# As in "the password for the guest network is" and "the code I got was".
_AFTER_LABEL = re.compile(r"(?: (?:for|of|on|I|you) [\w@. -]{1,40}| \([^()]{1,20}\))$")
_LABEL = re.compile(r"[\w .'-]*")
_BEFORE_VALUE = re.compile(
    r"(?:\*\*|__)?[ \t]{0,9}(?P<below>(?:\r?\n|\0\0){1,2}(?:```\w{0,9}\n)?[ \t]{0,9})?"
    r"(?:\*\*(?=\w)|[四六八\d]位数?字?的?)?"
)
_SCHEME = r"(?i:basic |bearer |token )?"
_QUOTED = re.compile(
    rf"[bfr]?\\?(?:([\"'`])|[“「]){_SCHEME}"
    r"(?P<it>[^\s),;+`\"'][^\n\0]{0,400}?)\\?(?(1)\1|[”」])(?![A-Za-z\d])"
)
_UNBROKEN = re.compile(
    rf"{_SCHEME}(?P<it>(?![\"'`])(?:(?![&;,][\w-]{{1,30}}=|\\?[\"`]|</)[!-~])++)"
)
_COOKIES = re.compile(r"(?P<it>[\w.-]++=[!#-&(-:<-~]*+(?:; ?[\w.-]++=[!#-&(-:<-~]*+)*+)")
_ABBREVIATED = r"(?<=\b(?:St|Rd|Dr|No))\.|(?<=\b(?:Ave|Apt|Ste))\.|(?<=\b[A-Z])\."
_NUMBER = r"[A-Za-z]{0,9}\d[A-Za-z\d-]{1,40}(?: (?=[A-Z]*\d)[A-Z\d]{2,6}\b){0,8}"
_UNQUOTED = {
    "name": rf"(?:{FULL_NAME}|{NAME_WORD})(?![\w(\[<]|\.\w)|{HAN_NAME}(?![\u4e00-\u9fff])",
    "address": r"(?=[^\s,;。]{0,30}[省市区县镇村路街])[\w#()-]{5,80}"
    rf"|(?:(?:Flat|Apt\.?|Unit|Suite) )?\d[\w/-]{{0,9}},? [A-Z\d](?:{_ABBREVIATED}"
    r"|(?! (?:and|but|so|please)\b|, [a-z])[\w ,#'/-]){3,150}(?<![ ,])",
    "phone": r"[+(]?\d[\d ().-]{4,20}\d",
    "birth_date": r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}日?"
    r"|(?:\d\d? \w{3,9}|\w{3,9} \d\d?\w{0,2}),? \d{4}",
    "card": _NUMBER,
    "national_id": _NUMBER,
    "account": rf"{_NUMBER}(?![\w-])|[A-Za-z][\w-]*[\d_][\w-]*",
}
_VALUES = {
    kind: re.compile(f"(?P<it>{pattern})", re.ASCII if kind == "account" else 0)
    for kind, pattern in _UNQUOTED.items()
}

_NAME = r"[$@&*]?[A-Za-z_]\w*+"
_CODE = re.compile(
    # A call, an index or a generic type. In "Pass(w0rd)99" the brackets close too early.
    rf"{_NAME}(?:(?:\??\.|::|->){_NAME})*+!?[(\[<](?!.*[)\]>]\w).*"
    r"|[$@]?[A-Za-z_]+\d?(?:(?:\??\.|::|->)[A-Za-z_]+\d{0,3})+!?"
    r"|[$@&*:]?[A-Za-z]*(?:_[A-Za-z]*\d{0,3})+(?<!\d\d)|[$@&*:][A-Za-z]+"
    r"|(?i:[a-z]*(?:pass|pwd|token|key|secret|hash|user|value|input|auth|str|text)[a-z]*)"
    r"|(?:[A-Z][a-z]+)+(?:Jar|Type|Store|Provider|Manager|Field|Credentials?|Error|Config|Data)"
    r"|(?:[(\[{<]|\$[({]|~?\.{0,2}/[a-z]+/|\w+://).*",
    re.ASCII,
)
_WORD = re.compile(r"(?:[A-Za-z][a-z]*|[A-Z]+)(?:[-/'][A-Za-z]+)*[!?]?")
_SMALL_NUMBER = re.compile(r"\d\d?(?:[-~.]\d{1,3})?")
# What is said of a password, where it could be taken for one.
_REMARK = re.compile(
    r".*(?:ed|ing|ly|ble|ive|ect|ent|ure|ary|ory|valid|less)|wrong|weak|strong|short|long|empty"
    r"|blank|lost|gone|fine|good|safe|same|right|okay|reset|stolen|forgotten|unique|random|simple"
    r"|default|private|here|below|above|bytes|char|varchar|object|what|yours|mine",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"\.?[ \t]*(?:[\r\n\0]|\Z)|[.,] ")


def labelled(text: str, fields: Fields) -> Iterator[tuple[str, str]]:
    """The kind and the text of each labelled value. `text` is narrowed."""
    reached = 0
    for sign in _SIGN.finditer(text):
        if sign.start() < reached:
            continue
        label = "姓名" if sign["called"] else _label(text, sign.start(), fields)
        rule = fields.rule(label)
        # In a text, "Customer:" leads to what they said.
        if rule is None or (rule.kind == "name" and PERSON.search(words(label))):
            continue
        if found := _value(text, sign, label, rule.kind):
            value, reached = found
            if value and (kind := fields.kind(label, value)):
                yield kind, value


def _label(text: str, end: int, fields: Fields) -> str:
    before = text[max(0, end - _LONGEST_LABEL) : end]
    if before.endswith(('"name"', "'name'")):
        # In an object, the fields beside it say whose name it is.
        return ""
    before = before.rstrip(_MARKUP)
    label = _last_words(before)
    return label if fields.rule(label) else _last_words(_AFTER_LABEL.sub("", before))


def _last_words(text: str) -> str:
    backwards = _LABEL.match(text[::-1])
    return backwards[0][::-1] if backwards else ""


def _value(text: str, sign: re.Match[str], label: str, kind: str) -> tuple[str, int] | None:
    """The value after a sign, which is empty where code or prose stands there, and its end."""
    gap = _BEFORE_VALUE.match(text, sign.end())
    if gap is None or (gap["below"] and not sign[0].endswith(":")):
        return None
    if quoted := _QUOTED.match(text, gap.end()):
        is_message = " " in quoted["it"] and label.lower().split()[-1] in quoted["it"].lower()
        return None if is_message else (quoted["it"], quoted.end())
    if label.lower().endswith(("cookie", "cookies")):
        cookies = _COOKIES.match(text, gap.end())
        return (cookies[0], cookies.end()) if cookies else None
    if not (found := _VALUES.get(kind, _UNBROKEN).match(text, gap.end())):
        return None
    if kind in _VALUES:
        # Without quotes, a name after these is a variable, or the next heading of a table.
        is_other = kind == "name" and sign[0].endswith(("=", "|", "=>", "->"))
        return None if is_other else (found["it"], found.end())
    value = _trimmed(found["it"])
    end = found.start("it") + len(value)
    if _is_weak(sign) or gap["below"] or kind != "key":
        # The label says less here, so the value must not read as a word.
        fits = any(map(str.isdigit, value)) and not _SMALL_NUMBER.fullmatch(value)
    elif _WORD.fullmatch(value) and not looks_random(value):
        fits = _is_plain_password(value, label, sign[0]) and bool(_CLAUSE_END.match(text, end))
    else:
        fits = not _SMALL_NUMBER.fullmatch(value)
    is_code = _CODE.fullmatch(value) and not (looks_random(value) and value.isalnum())
    return value if fits and not is_code else "", end


def _is_weak(sign: re.Match[str]) -> bool:
    return sign["bare"] is not None or sign[0].endswith(("to", "|", ">"))


def _is_plain_password(word: str, label: str, sign: str) -> bool:
    """The "sunshine" of "my password is sunshine", but not the "expired" that could stand there."""
    is_told = "=" not in sign and label.lower().endswith(("password", "密码"))
    return is_told and word.isalpha() and len(word) > 4 and not _REMARK.fullmatch(word)


def _trimmed(value: str) -> str:
    """Without the punctuation of the sentence or the brackets that it stands in."""
    value = value.rstrip(".,;:'").removesuffix("**")
    for start, close in ("()", "[]", "{}", "<>"):
        if value.count(close) > value.count(start):
            value = value.removesuffix(close)
    return value.rstrip(".,;:'")
