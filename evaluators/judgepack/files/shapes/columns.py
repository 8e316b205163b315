"""Rename a row's columns to judgepack's fields, and record which was read as what."""

import difflib
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from judgepack.core.options import column_option, option
from judgepack.files.formats.rows import Row
from judgepack.files.names import Aliases, fold_column, matching
from judgepack.files.shapes.answer_column import rival_answers
from judgepack.files.source import Source
from judgepack.files.values import is_blank, quoted

Layout = tuple[list[str], dict[str, list[str]], list[str]]
"""The columns that stay, the candidates for each field, and any rivals for the answer."""

_ABSENT = object()


def by_field(columns: Mapping[str, str], aliases: Aliases) -> dict[str, str]:
    """The user's mapping under our names, since it may call the output `answer` as files do."""

    def field_of(name: str) -> str:
        known = (field for field, names in aliases.items() if matching([name], names))
        return name if name in aliases else next(known, name)

    return {field_of(name): column for name, column in columns.items()}


class Columns:
    """Renames columns by the user's mapping, then by the usual names. Others stay unchanged."""

    def __init__(
        self, source: Source, aliases: Aliases, fits: Mapping[str, Callable[[Any], bool]] = {}
    ) -> None:
        """`fits` tests whether a value suits a field: `steps: 5` is not a list of tool calls."""
        mapped = by_field(source.columns, aliases)
        for field in mapped.keys() - aliases.keys():
            if close := difflib.get_close_matches(field.lower(), aliases, n=1, cutoff=0.75):
                raise source.error(
                    f"{option('columns')}: no field {quoted(field)}. Did you mean '{close[0]}'?"
                )
        self.read: dict[tuple[str, str], None] = {}
        """Each column that was read, with its field."""
        self._beside: dict[str, str] = {}
        """Each possible answer column that lost to a more specific one, and that one's name."""
        self._mapped = mapped
        self._aliases = aliases
        self._fits = fits
        self._unseen = dict(mapped)
        self._first: Row | None = None
        self._layout = lru_cache(maxsize=1024)(self._work_out_layout)

    def rename(self, row: Row, saved: Row | None = None) -> dict[str, Any]:
        """The renamed values. The user's paths may also point into `saved`, the original row."""
        values = row.values
        if (layout := self._layout(tuple(values))) is None:
            return values
        self._first = self._first or row
        kept, fields, rivals = layout
        if rivals:
            raise row.error(_either(rivals))
        renamed = {name: values[name] for name in kept}
        for field, names in fields.items():
            if (name := self._choose(field, names, values)) is not None:
                renamed.pop(name, None)
                renamed[field] = values[name]
                self.read[name, field] = None
        for field, column in self._mapped.items():
            value = row.get(column, saved.get(column, _ABSENT) if saved else _ABSENT)
            if value is not _ABSENT:
                renamed[field] = value
                self.read[column, field] = None
                self._unseen.pop(field, None)
        return renamed

    def check_all_found(self) -> None:
        """Refuse a mapped column that no row has, or an answer column that varies by row."""
        for field, column in self._unseen.items():
            if self._first:
                raise self._first.lacks(column, field)
        for column, surer in self._beside.items():
            # In a row that lacks the model's answer, the reference would be graded instead.
            if self._first and (column, "output") in self.read:
                raise self._first.error(_either([column, surer]))

    def _choose(self, field: str, names: list[str], values: dict[str, Any]) -> str | None:
        if fits := self._fits.get(field):
            return next((name for name in names if fits(values[name])), None)
        # DeepEval has two context columns, of which a case often fills one.
        if field == "context":
            return next((name for name in names if not is_blank(values[name])), names[0])
        return names[0]

    def _work_out_layout(self, names: tuple[str, ...]) -> Layout | None:
        """How to rename these columns, or None if nothing changes."""
        taken = {fold_column(name) for pair in self._mapped.items() for name in pair}
        free = [name for name in names if fold_column(name) not in taken]
        fields = {
            field: found
            for field, aliases in self._aliases.items()
            if field not in self._mapped and (found := matching(free, aliases))
        }
        rivals = rival_answers(free) if "output" in fields else []
        surest, *others = fields.get("output", [""])
        self._beside |= dict.fromkeys(others, surest)
        is_plain = all(found == [field] for field, found in fields.items())
        if is_plain and not (self._mapped or rivals or fields.keys() & self._fits.keys()):
            self.read |= dict.fromkeys((field, field) for field in fields)
            return None
        return free, fields, rivals


def _either(names: list[str]) -> str:
    return (
        f"{' and '.join(map(quoted, names))} could each be the answer to grade. Name it with "
        f"{column_option('output', names[-1])}, and any right answer "
        f"with {column_option('reference')}."
    )
