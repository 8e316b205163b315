"""Which lines of a log are the same case, and which of them a set holds already."""

import hashlib
import unicodedata
from collections.abc import Sequence

from judgepack.core.case import Case
from judgepack.core.message import transcript
from judgepack.files.shapes.promptfoo.call import JOINER
from judgepack.files.shapes.replay import turns_to_send
from judgepack.redaction import PLACEHOLDER, Placeholders, Redactor


def request_text(case: Case) -> str:
    """The request as text: the conversation without its tool calls, and the context."""
    if not (case.messages or case.steps):
        return "\n".join([case.input or "", *case.context])
    said = [turn for turn in turns_to_send(case) if turn.role != "tool" and turn.content]
    return "\n".join([transcript(said), *case.context])


def fingerprint(text: str) -> int:
    """A hash that ignores letter case, spacing and the numbering of redaction placeholders."""
    return _hash(_plain(PLACEHOLDER.sub(r"[\1]", text)))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().replace(JOINER, "").split())


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())


class Duplicates:
    """Detects duplicate requests. With `by_answer`, the answers must match too."""

    def __init__(self, kept: Sequence[Case], redactor: Redactor, *, by_answer: bool) -> None:
        self._redactor, self._by_answer = redactor, by_answer
        texts = list(map(self._as_saved, kept))
        self._kept = set(map(fingerprint, texts))
        # Redacting is slow, and only a line that starts like a redacted case can be that case.
        found = ((text, PLACEHOLDER.search(text)) for text in texts)
        self._openings = tuple({_plain(text[: at.start()]) for text, at in found if at})

    def key(self, case: Case, stratum: str, oddity: str) -> tuple[int, int]:
        """A number that the case shares with its duplicates, and the length of its request."""
        request = request_text(case)
        if self._kept and (key := self._kept_key(case)) in self._kept:
            return key, len(request)
        parts = [_plain(request), stratum]
        if self._by_answer:
            rest = (case.steps, case.reference, case.tools, case.expected_tools)
            parts += [oddity, repr(case.output), repr(rest)]
        return _hash("\0".join(parts)), len(request)

    def _kept_key(self, case: Case) -> int:
        key = fingerprint(text := self._as_saved(case))
        if key in self._kept or not (self._openings and _plain(text).startswith(self._openings)):
            return key
        return fingerprint(self._as_saved(self._redactor.whole(case, Placeholders())))

    def _as_saved(self, case: Case) -> str:
        """The part of a case that survives a round trip through every file format."""
        return f"{request_text(case)} \0 {(self._by_answer and case.output) or ''}"
