"""Compare two answers without a judge, where they are choices, a yes or no, or the same text."""

import re
import unicodedata

from judgepack.core.case import Case

_LEAD = (
    r"(?:(?i:(?:the )?(?:correct |final )?(?:answer|option|choice)(?: is)?(?: option)?)"
    r"|(?:正确|最终)?(?:答案|选项|答)[是为]?|我?选择?) ?:? ?"
)
# A bare capital counts only before punctuation that no sentence or initial puts there.
_letter = re.compile(
    rf"(?:{_LEAD})?[(\[]?([A-Ha-h])(?:[)\].。]*$|[)\]] ?|\n)"
    rf"|{_LEAD}[(\[]?([A-H])(?:[.。,:、]| because)"
)
_labelled = re.compile(r"([A-H])[.:、] ?(.+)")
_option = re.compile(r"(?<![A-Za-z0-9])\(?([A-H])[).:、] ?")
_YES = "yes|true|correct|是的|是|对的|对|正确|可以|能|会"
_NO = "no|false|incorrect|不是的|不是|否|不对|不正确|错误|错|不可以|不能|不会|不"
_yes_no = re.compile(rf"(?is)(?:{_LEAD})?(?:({_YES})|{_NO})(?:[.。!,;\n]+(.*))?")


def _tidy(text: str | None) -> str:
    plain = unicodedata.normalize("NFKC", text or "").replace("**", "")
    return "\n".join(filter(None, (" ".join(line.split()) for line in plain.splitlines())))


def _bare(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".。,; ")


def _options(question: str | None) -> dict[str, str]:
    _, *parts = _option.split(_tidy(question))
    texts = (_bare(text.partition("\n")[0]) for text in parts[1::2])
    return dict(zip(parts[::2], texts, strict=True))


def _chosen(answer: str, options: dict[str, str]) -> str | None:
    if found := _letter.match(answer):
        # A list of lettered points is no choice.
        is_list = found[1] and _option.search(answer, found.end())
        return None if is_list else (found[1] or found[2]).upper()
    labelled = _labelled.match(answer)
    if labelled and _bare(labelled[2]).startswith(options.get(labelled[1]) or "\n"):
        return labelled[1]
    return next((letter for letter, text in options.items() if text == _bare(answer)), None)


def spelled_out(case: Case) -> str:
    """The text of the option that the answer chose, or else the answer."""
    options = _options(case.input)
    return options.get(_chosen(_tidy(case.output), options) or "") or case.output or ""


def plainly_same(one: Case, other: Case) -> bool | None:
    """Whether two answers are the same, or None if that takes a judge. Empty matches nothing."""
    ours, theirs = _tidy(one.output), _tidy(other.output)
    if not (ours and theirs):
        return False
    our_options, their_options = _options(one.input), _options(other.input or one.input)
    our_letter, their_letter = _chosen(ours, our_options), _chosen(theirs, their_options)
    if our_letter and their_letter:
        # A paraphrase may shuffle the options, and the same letter is then another answer.
        picked = our_options.get(our_letter), their_options.get(their_letter)
        if picked[0] in their_options.values() or picked[1] in our_options.values():
            return picked[0] == picked[1]
        # Reworded options may have been shuffled too, unless all the others stayed as they were.
        changed = {k for k in our_options if our_options[k] != their_options.get(k)}
        return None if all(picked) and len(changed) > 1 else our_letter == their_letter
    if _bare(ours) == _bare(theirs):
        return True
    our_word, their_word = _yes_no.fullmatch(ours), _yes_no.fullmatch(theirs)
    if not (our_word and their_word):
        return None
    if bool(our_word[1]) != bool(their_word[1]):
        return False
    # "Yes, within 14 days" and "Yes, within 30 days" still differ.
    return None if our_word[2] and their_word[2] else True
