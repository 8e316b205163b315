"""BLEU and ROUGE from 0 to 1, in any script. Each takes one reference or several."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from judgepack.checks.base import Comparing, Scored, texts_of
from judgepack.checks.words import CHARACTER_WORD, words
from judgepack.core.case import Case
from judgepack.core.errors import JudgeError

References = str | Sequence[str]

# The time to find a longest common subsequence grows with the product of the two lengths.
MAX_WORDS = 100_000
# Curly quotes and dashes are left to sacrebleu, since English uses them too.
_STANDS_ALONE = rf"(?V1){CHARACTER_WORD}|[\p{{P}}--[\x00-\x7f\u2000-\u206f]]"


def bleu(text: str, references: References) -> float:
    """sacrebleu's sentence BLEU of the whole text, without n-grams longer than the text."""
    import regex
    from sacrebleu import sentence_bleu

    def spaced(text: str) -> str:
        return regex.sub(_STANDS_ALONE, r" \g<0> ", unicodedata.normalize("NFC", text))

    score = sentence_bleu(spaced(text), [spaced(each) for each in _several(references)]).score
    return min(round(score / 100, 12), 1.0)


def rouge_n(text: str, references: References, n: int) -> float:
    """The F1 of shared n-grams, against the closest reference."""
    return _best(partial(_shared_runs, n), text, references)


def rouge_l(text: str, references: References) -> float:
    """The F1 of the longest common subsequence of words, against the closest reference."""
    return _best(_shared_subsequence, text, references)


_MEASURES: dict[str, tuple[str, Callable[[str, References], float]]] = {
    "bleu": ("BLEU", bleu),
    "rouge_1": ("ROUGE-1 F1", partial(rouge_n, n=1)),
    "rouge_2": ("ROUGE-2 F1", partial(rouge_n, n=2)),
    "rouge_l": ("ROUGE-L F1", rouge_l),
}


class Overlap(Comparing):
    """Sentence BLEU, or the F1 of ROUGE-1, ROUGE-2 or ROUGE-L."""

    def score(self, case: Case) -> Scored:
        title, measure = _MEASURES[self.type]
        references = texts_of(case, self.column)
        against = f"{len(references)} references" if len(references) > 1 else f"the {self.column}"
        return measure(case.output or "", references), f"{title} against {against}."


def _several(references: References) -> Sequence[str]:
    if not isinstance(references, str) and not references:
        raise JudgeError("There is no reference to compare the answer with.")
    return [references] if isinstance(references, str) else references


def _best(f1: Callable[[list[str], list[str]], float], text: str, references: References) -> float:
    # An answer such as "👍" or ">=" has no words, and can still be right.
    ours, *theirs = (words(each) or each.split() for each in (text, *_several(references)))
    return max(f1(ours, each) if ours and each else 0.0 for each in theirs)


def _shared_runs(n: int, ours: list[str], theirs: list[str]) -> float:
    # Two one-word answers have no pairs to share, so their words are compared.
    n = min(n, max(len(ours), len(theirs)))
    a, b = (Counter(zip(*(each[i:] for i in range(n)), strict=False)) for each in (ours, theirs))
    return 2 * (a & b).total() / (a.total() + b.total())


def _shared_subsequence(ours: list[str], theirs: list[str]) -> float:
    from rapidfuzz.distance import LCSseq

    if len(ours) * len(theirs) > MAX_WORDS**2:
        raise JudgeError(f"ROUGE-L is limited to two texts of {MAX_WORDS:,} words. Use rouge_2.")
    return 2 * LCSseq.similarity(ours, theirs) / (len(ours) + len(theirs))
