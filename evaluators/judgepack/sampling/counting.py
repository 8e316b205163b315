"""Count a log's requests by stratum, in a few bytes a line."""

from array import array
from collections.abc import Iterable, Sequence

import numpy as np

from judgepack.core.case import Case
from judgepack.core.errors import InputError, suggest
from judgepack.core.options import option
from judgepack.files.cases import CaseRecord
from judgepack.files.shapes import strata
from judgepack.files.shapes.weights import EDGE
from judgepack.files.source import Source
from judgepack.files.values import quoted
from judgepack.sampling.draw import Pool
from judgepack.sampling.duplicates import Duplicates
from judgepack.stats.games import Ints

_LONG, _UNANSWERED = 1, 2


class LogCounter:
    """Counts a log's requests. A "place" indexes the `kept` cases, then the log's requests."""

    def __init__(
        self,
        by: Sequence[str],
        edges: Sequence[tuple[str, str]],
        kept: Sequence[Case],
        duplicates: Duplicates,
    ) -> None:
        self.names: list[str] = []
        self.traffic: list[int] = []
        self.skipped = 0
        self.broken = 0
        self.broken_at: InputError | None = None
        """The error for the first line that is not valid JSON. `broken` counts all such lines."""
        self.answered = False
        self._by, self._marked, self._kept, self._duplicates = by, edges, kept, duplicates
        self._unseen = {*by, *(name for name, _ in edges)}
        self._fields: set[str] = set()
        self._numbers: dict[str, int] = {}
        self._reasons = {"": 0, strata.VERY_LONG: _LONG, strata.NO_ANSWER: _UNANSWERED}
        self._keys, self._strata, self._edges = array("Q"), array("h"), array("h")
        self._lengths, self._records = array("i"), array("I")

    def count(self, logs: Source, records: Iterable[CaseRecord]) -> None:
        for case in self._kept:
            self._add(case, logs, None)
        first = None
        for number, row, cases in records:
            first = first or row
            if cases[0].input is None:
                self.skipped += 1
                continue
            for case in cases:
                self._add(case, logs, number)
                self.answered |= case.output is not None
            if self._unseen:
                self._look_for_fields(cases[0])
        if first is None:
            raise self.broken_at or logs.error("there are no rows in it.")
        if not sum(self.traffic):
            raise first.lacks("input", "input")
        for name in sorted(self._unseen):
            hint = suggest(name, [*sorted(self._fields), strata.FORM])
            raise logs.error(f"no request has a value for {quoted(name)}. {hint}")

    def skip_broken(self, error: InputError) -> None:
        self.broken += 1
        self.broken_at = self.broken_at or error

    def origin(self, place: int) -> tuple[int, int]:
        """The number of a request's record, and which of that record's cases it is."""
        at = place - len(self._kept)
        return self._records[at], int(at > 0 and self._records[at - 1] == self._records[at])

    def pool(self, seed: int) -> tuple[Pool, Ints, list[str]]:
        """The distinct entries, the place of each, and the reasons that `Pool.edge` indexes."""
        keys, groups, lengths, edges = map(
            np.asarray, (self._keys, self._strata, self._lengths, self._edges)
        )
        held = len(self._kept)
        # Pick a random duplicate to represent each entry, so that log order has no effect.
        order = held + np.random.default_rng([seed, 1]).permutation(len(keys) - held)
        order = order[np.argsort(keys[order], kind="stable")]
        starts = np.flatnonzero(np.append(True, np.diff(keys[order]) != 0))
        lines, counts = order[starts], np.diff(starts, append=len(order))
        odd = np.maximum.reduceat(edges[order], starts)
        median, top = np.percentile(lengths[lines], [50, 99])

        # An entry that is already in the set adds its traffic to that case.
        kept_counts = np.zeros(held, np.int64)
        known = np.flatnonzero(np.isin(keys[lines], keys[:held]))
        _, in_logs, in_set = np.intersect1d(keys[lines[known]], keys[:held], return_indices=True)
        kept_counts[in_set] = counts[known[in_logs]]
        places, counts, odd = (
            np.concatenate([own, np.delete(logged, known)])
            for own, logged in [
                (np.arange(held), lines),
                (kept_counts, counts),
                (edges[:held], odd),
            ]
        )
        if not self.answered:
            odd[odd == _UNANSWERED] = 0
        odd[(odd == 0) & (lengths[places] > max(top, 3 * median))] = _LONG
        kept = (places < held).astype(np.int64)
        return Pool(counts, groups[places], odd, kept), places, list(self._reasons)

    def _look_for_fields(self, case: Case) -> None:
        if len(self._fields) < strata.MOST_STRATA:
            self._fields.update(case.metadata)
        self._unseen -= {name for name in self._unseen if strata.group_of(case, name)}

    def _add(self, case: Case, logs: Source, record: int | None) -> None:
        """Count one case. `record` is None for a kept case."""
        name = " / ".join(strata.group_of(case, each) or strata.NONE for each in self._by)
        stratum = self._numbers.setdefault(name.casefold(), len(self.names))
        if stratum == len(self.names):
            if stratum == strata.MOST_STRATA:
                raise logs.error(
                    f"{option('by', ','.join(self._by))} gives over {stratum:,} strata. "
                    "Choose fewer fields, or ones with fewer values."
                )
            self.names.append(name)
            self.traffic.append(0)
        reason = strata.oddity(case, self._marked)
        if record is not None:
            self.traffic[stratum] += 1
            self._records.append(record)
        elif reason in ("", strata.NO_ANSWER):
            # A set for promptfoo has no answers, and any set may have been drawn with --edge.
            reason = str(case.metadata.get(EDGE) or "").removeprefix(strata.VERY_LONG)
        key, length = self._duplicates.key(case, name.casefold(), reason)
        self._keys.append(key)
        self._strata.append(stratum)
        self._lengths.append(length)
        self._edges.append(self._reasons.setdefault(reason, len(self._reasons)))
