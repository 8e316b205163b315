"""Cases from a file."""

from collections.abc import Iterator
from pathlib import Path

from judgepack.core.case import Case
from judgepack.files.rows import read_rows
from judgepack.files.source import Source


def read_cases(source: Source | str | Path) -> Iterator[Case]:
    for number, row in enumerate(read_rows(source), 1):
        values = {"id": str(number), **row.values}
        if "output_a" in values:
            for side in "ab":
                yield Case(
                    id=f"{values['id']}-{side}",
                    item=values["id"],
                    input=values.get("input"),
                    output=values[f"output_{side}"],
                    system=side,
                    metadata={"preferred": values.get("human")},
                )
            continue
        known = {name: values.pop(name) for name in Case.model_fields if name in values}
        yield Case(**{**known, "metadata": {**known.get("metadata", {}), **values}})
