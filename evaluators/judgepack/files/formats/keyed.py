"""Documents whose rows are keyed by id, as in {"q1": {...}, "q2": {...}}, or by pandas' index."""

from collections import Counter
from itertools import chain
from typing import Any

from judgepack.files.names import CASE, fold_column, matching
from judgepack.files.source import Source

_PARTS_OF_A_RECORD = ("request", "vars", "metadata")


def is_case(document: dict[str, Any]) -> bool:
    """Whether the document has its own input and output, and so is a single case."""
    return all(matching(document, CASE[field]) for field in ("input", "output"))


def from_columns(document: dict[str, Any]) -> list[dict[str, Any]] | None:
    """The rows of a table that is saved column by column, as pandas does by default."""
    columns = list(document.values())
    if not (columns and all(isinstance(column, dict) for column in columns)):
        return None
    index = list(columns[0])
    is_table = all(list(each) == index for each in columns) and all(
        map(str.isdecimal, map(str, index))
    )
    if not (index and is_table and not all(map(str.isdecimal, map(str, document)))):
        return None
    return [{name: column[at] for name, column in document.items()} for at in index]


def holds_rows(document: dict[str, Any], source: Source) -> bool:
    """Whether the keys are row ids, and not the parts of one record such as `request`."""
    if not document or not all(isinstance(row, dict) for row in document.values()):
        return False
    mapped = (fold_column(path.partition(".")[0]) for path in source.columns.values())
    fields = {*chain(*CASE.values()), *_PARTS_OF_A_RECORD, *mapped}
    # Among many ids, a few may happen to be the names of fields.
    if 4 * sum(fold_column(key) in fields for key in document) >= len(document):
        return False
    if all(any(map(str.isdigit, key)) for key in document):
        return True
    first, *others = document.values()
    alike = sum(2 * len(first.keys() & row) > min(len(first), len(row)) for row in others)
    return 2 * alike > len(others)


def rows(document: dict[str, Any]) -> list[dict[str, Any]]:
    """The rows, with the key as the id of each that has none."""
    # The YAML reader finds a row's line by object identity, so copy only aliased rows.
    uses = Counter(map(id, document.values()))
    found = [row if uses[id(row)] == 1 else dict(row) for row in document.values()]
    for key, row in zip(document, found, strict=True):
        if all(row[name] in (None, "") for name in matching(row, CASE["id"])):
            row["id"] = key
    return found
