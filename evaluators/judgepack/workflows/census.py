"""Count a log's requests by stratum, in a few bytes a line."""

import hashlib
import unicodedata
from array import array
from collections.abc import Iterable, Sequence

import numpy as np

from judgepack.core.case import Case
from judgepack.core.errors import InputError, suggest
from judgepack.files.reader import CaseReader
from judgepack.files.rows import Row
from judgepack.files.source import Source
from judgepack.files.values import quoted
from judgepack.redaction import PLACEHOLDER, Placeholders, Redactor
from judgepack.stats.games import Ints
from judgepack.workflows import strata
from judgepack.workflows.draw import Pool

_NO_REQUEST = -1


def request_text(case: Case) -> str:
    """What is asked. Two lines with the same input and context are duplicates."""
    later = case.user_turns[1:] if case.is_conversation else ()
    return "\n".join([*case.passages("input"), *later, *case.context])


def fingerprint(text: str) -> int:
    """The same whatever the letter case, the spacing and the numbers of placeholders."""
    plain = _plain(PLACEHOLDER.sub(r"[\1]", text))
    return int.from_bytes(hashlib.blake2b(plain.encode(), digest_size=8).digest())


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


class Census:
    """Places count the `kept` cases first, and then the log's rows."""

    def __init__(
        self,
        by: Sequence[str],
        edges: Sequence[tuple[str, str]],
        kept: Sequence[Case],
        redactor: Redactor,
    ) -> None:
        self.names: list[str] = []
        self.traffic: list[int] = []
        self.skipped = 0
        self.broken = 0
        self.broken_at: InputError | None = None
        """How many lines are no valid JSON, and the first of them."""
        self.answered = False
        self.other_texts: list[str] = []
        """The text columns that we have no name for."""
        self._by, self._marked, self._redactor, self._kept = by, edges, redactor, len(kept)
        self._unseen = {*by, *(name for name, _ in edges)}
        self._numbers: dict[str, int] = {}
        self._reasons = {"": 0, "very long": 1}
        self._keys, self._strata = array("Q"), array("i")
        self._lengths, self._edges = array("i"), array("i")

        texts = [request_text(case) for case in kept]
        self._known = set(map(fingerprint, texts))
        # Redacting is slow, and only a line that starts like a redacted case can be that case.
        found = ((text, PLACEHOLDER.search(text)) for text in texts)
        self._openings = tuple({_plain(text[: at.start()]) for text, at in found if at})
        self._kept_cases = kept

    def count(self, logs: Source, rows: Iterable[Row]) -> None:
        for case in self._kept_cases:
            self._add(case, logs, lines=0)
        reader, first, seen = CaseReader(logs), None, set[str]()
        for row in rows:
            first = first or row
            if (case := reader.cases(row)[0]).input is None:
                self.skipped += 1
                self._append(0, _NO_REQUEST, 0, 0)
                continue
            self._add(case, logs, lines=1)
            self.answered |= case.output is not None
            if self._unseen and len(seen) < strata.MOST_STRATA:
                seen.update(case.metadata)
            self._unseen -= {name for name in self._unseen if strata.value_of(case, name)}
        if first is None:
            raise self.broken_at or logs.error("there are no rows in it.")
        reader.finish()
        self.other_texts = list(reader.left)
        if not sum(self.traffic):
            raise first.lacks("input", "input")
        for name in sorted(self._unseen):
            hint = suggest(name, [*sorted(seen), strata.FORM])
            raise logs.error(f"no request has a value for {quoted(name)}. {hint}")

    def skip_broken(self, error: InputError) -> None:
        self.broken += 1
        self.broken_at = self.broken_at or error

    def pool(self) -> tuple[Pool, Ints, list[str]]:
        """The distinct requests, the place of each, and the reasons that `Pool.edge` numbers."""
        keys, groups, lengths, edges = map(
            np.asarray, (self._keys, self._strata, self._lengths, self._edges)
        )
        logged = self._kept + np.flatnonzero(groups[self._kept :] != _NO_REQUEST)
        distinct, firsts, counts = np.unique(keys[logged], return_index=True, return_counts=True)
        # A request that the set holds already gives its traffic to that case.
        _, in_logs, in_set = np.intersect1d(distinct, keys[: self._kept], return_indices=True)
        kept_counts = np.zeros(self._kept, np.int64)
        kept_counts[in_set] = counts[in_logs]
        fresh = np.delete(np.arange(len(distinct)), in_logs)
        places = np.concatenate([np.arange(self._kept), logged[firsts[fresh]]])
        counts = np.concatenate([kept_counts, counts[fresh]])

        median, top = np.percentile(lengths[logged[firsts]], [50, 99])
        edge = np.where(edges[places], edges[places], lengths[places] > max(top, 3 * median))
        kept = (places < self._kept).astype(np.int64)
        return Pool(counts, groups[places], edge, kept), places, list(self._reasons)

    def _add(self, case: Case, logs: Source, lines: int) -> None:
        name = " / ".join(strata.value_of(case, each) or strata.NONE for each in self._by)
        stratum = self._numbers.setdefault(name.casefold(), len(self.names))
        if stratum == len(self.names):
            if stratum == strata.MOST_STRATA:
                raise logs.error(
                    f"--by {', '.join(self._by)} gives over {stratum:,} strata. "
                    "Choose fewer fields, or ones with fewer values."
                )
            self.names.append(name)
            self.traffic.append(0)
        self.traffic[stratum] += lines
        text = request_text(case)
        key = fingerprint(text)
        if lines and self._openings and _plain(text).startswith(self._openings):
            redacted = fingerprint(self._redactor.text(text, Placeholders()))
            key = redacted if redacted in self._known else key
        reason = strata.oddity(case, self._marked)
        if not lines and case.metadata.get(strata.EDGE) not in (None, "very long"):
            reason = reason or str(case.metadata[strata.EDGE])
        self._append(key, stratum, len(text), self._reasons.setdefault(reason, len(self._reasons)))

    def _append(self, key: int, stratum: int, length: int, edge: int) -> None:
        self._keys.append(key)
        self._strata.append(stratum)
        self._lengths.append(length)
        self._edges.append(edge)
