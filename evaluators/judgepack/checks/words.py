"""Split text into words and normalise it, in any script."""

import string
import unicodedata

# Korean has spaces, but joins its particles to the word before, so it is read by syllable too.
UNSPACED = (
    r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)
WORD_CHARACTER = rf"[[\p{{L}}\p{{M}}\p{{N}}]--{UNSPACED}]"
CHARACTER_WORD = rf"[{UNSPACED}--\p{{P}}]\p{{M}}*"

_WORD = rf"(?V1){CHARACTER_WORD}|(?!\p{{M}}){WORD_CHARACTER}+"
_IDLE_SPACE = rf"(?<={UNSPACED}) | (?={UNSPACED})"
_ASCII_BREAKS = {
    code: " " for code in range(128) if chr(code) not in string.ascii_letters + string.digits
}


def words(text: str) -> list[str]:
    """Lower-case words without punctuation. In scripts without spaces, each character is one."""
    if text.isascii():
        return text.lower().translate(_ASCII_BREAKS).split()
    import regex

    return regex.findall(_WORD, unicodedata.normalize("NFKC", text).casefold())


def normalise(text: str, *, ignore_case: bool = True) -> str:
    """The text without differences of width, spacing or apostrophe: '９９ 元' is '99元'."""
    text = " ".join(unicodedata.normalize("NFKC", text).replace("’", "'").split())
    if not text.isascii():
        import regex

        text = regex.sub(_IDLE_SPACE, "", text)
    return text.casefold() if ignore_case else text


def comparable(text: str, *, loose: bool) -> str:
    """The form in which two short answers count as equal."""
    if loose:
        return normalise(text).removesuffix(".").removesuffix("。")
    return unicodedata.normalize("NFC", text).replace("\r\n", "\n").strip()
