"""Rows of any format."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from judgepack.core.errors import InputError
from judgepack.files.source import Source


class Row(NamedTuple):
    values: dict[str, Any]
    path: Path
    line: int

    @property
    def place(self) -> str:
        return f"{self.path}, line {self.line}"

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: {message}")


def read_rows(source: Source | str | Path) -> Iterator[Row]:
    source = Source.of(source)
    with source.path.open(encoding=source.encoding or "utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            if line.strip():
                yield Row(json.loads(line), source.path, number)
