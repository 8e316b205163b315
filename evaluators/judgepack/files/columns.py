"""Give a row's columns our names."""

import difflib
from functools import lru_cache
from typing import Any

from judgepack.files.names import Aliases, fold, matching
from judgepack.files.rows import Row
from judgepack.files.source import Source
from judgepack.files.values import is_blank, quoted

_ABSENT = object()


class Columns:
    """The user's own mapping first, then the usual names. Other columns keep theirs."""

    def __init__(self, source: Source, aliases: Aliases) -> None:
        for field in source.columns.keys() - aliases.keys():
            if close := difflib.get_close_matches(field.lower(), aliases, n=1, cutoff=0.75):
                raise source.error(
                    f"--column: no field {quoted(field)}. Did you mean '{close[0]}'?"
                )
        self._mapped = source.columns
        self._aliases = aliases
        self._unseen = dict(source.columns)
        self._first: Row | None = None
        self._layout = lru_cache(maxsize=1024)(self._work_out_layout)

    def rename(self, row: Row, saved: Row | None = None) -> dict[str, Any]:
        """`saved` is the row before it was reshaped, which the user's paths may point into."""
        values = row.values
        if (layout := self._layout(tuple(values))) is None:
            return values
        self._first = self._first or row
        kept, fields = layout
        renamed = {name: values[name] for name in kept}
        for field, (name, *others) in fields.items():
            # DeepEval has two context columns, of which a case often fills one.
            if field == "context" and is_blank(values[name]):
                name = next((other for other in others if not is_blank(values[other])), name)
            renamed.pop(name, None)
            renamed[field] = values[name]
        for field, column in self._mapped.items():
            value = row.get(column, saved.get(column, _ABSENT) if saved else _ABSENT)
            if value is not _ABSENT:
                renamed[field] = value
                self._unseen.pop(field, None)
        return renamed

    def check_all_found(self) -> None:
        """A nested field may be absent from some rows, but from all it is a mistake."""
        for field, column in self._unseen.items():
            if self._first:
                raise self._first.lacks(column, field)

    def _work_out_layout(
        self, names: tuple[str, ...]
    ) -> tuple[list[str], dict[str, list[str]]] | None:
        """The columns that stay and the candidates for each field. None if nothing changes."""
        taken = {fold(name) for pair in self._mapped.items() for name in pair}
        free = [name for name in names if fold(name) not in taken]
        fields = {
            field: found
            for field, aliases in self._aliases.items()
            if field not in self._mapped and (found := matching(free, aliases))
        }
        if not self._mapped and all(found == [field] for field, found in fields.items()):
            return None
        return free, fields
