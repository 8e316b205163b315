"""Write files that appear whole or not at all."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from judgepack.core.errors import InputError
from judgepack.files.source import Source


@contextmanager
def replacing(path: str | Path, *, inputs: Iterable[Source | str | Path] = ()) -> Iterator[Path]:
    path = Path(path)
    if any(Source.of(source).path.resolve() == path.resolve() for source in inputs):
        raise InputError(f"{path}: this file is an input. Write to another path.")
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_rows(
    path: str | Path,
    rows: Iterable[Mapping[str, Any]],
    *,
    inputs: Iterable[Source | str | Path] = (),
) -> None:
    with replacing(path, inputs=inputs) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
