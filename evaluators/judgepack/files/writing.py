"""Write files atomically, and never over an input."""

import csv
import errno
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from judgepack.core.errors import InputError
from judgepack.core.text import as_text
from judgepack.files.formats.sheets import guard
from judgepack.files.shapes.local_images import saved_beside
from judgepack.files.source import Source
from judgepack.files.values import flatten, to_plain

Inputs = Iterable[Source | str | Path]
Rows = Iterable[dict[str, Any]]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: str | Path, *, inputs: Inputs = ()) -> Iterator[Path]:
    """Yield a temporary path with the same suffix, which replaces `path` on success."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.stem[:40]}.{os.urandom(4).hex()}.part{Path(path).suffix}")
    in_block = False
    try:
        check_path(path, inputs=inputs)
        draft.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, draft)
            in_block = True
            yield draft
            in_block = False
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        if in_block and error.errno not in _NO_ROOM:
            raise
        raise _unwritable(path, error) from None


def check_path(path: str | Path, *, inputs: Inputs = (), for_rows: bool = False) -> None:
    """Refuse a path that could not be written, before any work is spent on its content."""
    path = Path(path)
    if for_rows and path.suffix.lower() not in _WRITERS:
        raise InputError(f"{path}: end the name in .jsonl, .json, .yaml, .csv, .tsv or .xlsx.")
    try:
        if path.exists():
            _check_replaceable(path, inputs)
        tempfile.TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: str | Path, error: OSError) -> InputError:
    fix = "Create its folder" if error.errno == errno.ENOENT else "Fix that"
    return InputError(
        f"{path}: cannot be written ({error.strerror}). {fix}, or choose another path."
    )


def _check_replaceable(path: Path, inputs: Inputs) -> None:
    for source in map(Source.of, inputs):
        if source.path.exists() and path.samefile(source.path):
            raise InputError(f"{path}: would replace the input {source.path}. Choose another path.")
    if not path.is_file():
        raise InputError(f"{path}: a folder or a device. Give the path of a file.")
    # Fails for a read-only file, and on Windows for one that Excel has open.
    path.open("rb+").close()


def write_rows(
    path: str | Path,
    rows: Iterable[Mapping[str, Any]],
    *,
    inputs: Inputs = (),
    guide: Sequence[str] = (),
) -> None:
    """Write in the format of the suffix. A bad path is refused before the first row is taken.

    A `guide` makes a workbook a form to fill in. Other formats have no place for it.
    """
    check_path(path, for_rows=True)
    if Path(path).suffix.lower() in (".csv", ".tsv", ".xlsx"):
        rows = (_with_image_files(row, Path(path)) for row in rows)
    with replacing(path, inputs=inputs) as draft:
        writers = _WRITERS | {".xlsx": partial(_write_xlsx, guide=guide)}
        try:
            writers[draft.suffix.lower()](draft, map(to_plain, rows))
        except OverflowError as error:
            raise InputError(f"{path}: {error}. Write .csv or .jsonl instead.") from None


def _with_image_files(row: Mapping[str, Any], sheet: Path) -> Mapping[str, Any]:
    if not (isinstance(images := row.get("images"), dict) and images):
        return row
    return {**row, "images": saved_beside(sheet, images)}


def _write_json_lines(path: Path, rows: Rows) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(as_text(row) + "\n" for row in rows)


def _write_json(path: Path, rows: Rows) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("[")
        file.writelines((",\n" if at else "\n") + as_text(row) for at, row in enumerate(rows))
        file.write("\n]\n")


def _write_yaml(path: Path, rows: Rows) -> None:
    from judgepack.files.formats.yaml_data import dump

    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            dump([row], file)
        if not file.tell():
            dump([], file)


def _write_delimited(path: Path, rows: Rows, delimiter: str) -> None:
    # Without the byte-order mark, Excel takes the text for the local code page.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows(
            map(_delimited_cell, row) for row in _table(rows, path.parent)
        )


def _delimited_cell(value: Any) -> Any:
    if isinstance(value, bool):
        return as_text(value)
    return guard(value) if isinstance(value, str) else value


def _write_xlsx(path: Path, rows: Rows, guide: Sequence[str] = ()) -> None:
    from judgepack.files.formats import xlsx

    if guide:
        xlsx.write_form(path, list(_table(rows, path.parent)), guide)
    else:
        xlsx.write(path, _table(rows, path.parent))


def _table(rows: Rows, folder: Path) -> Iterator[list[Any]]:
    """A header and its rows. Rows are buffered on disk, as the last may add a new column."""
    filled: dict[str, bool] = {}
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=folder) as waiting:
        for row in rows:
            cells = {
                name: json.dumps(value, ensure_ascii=False) if isinstance(value, list) else value
                for name, value in flatten(row)
            }
            for name, value in cells.items():
                filled[name] = filled.get(name) or value is not None
            waiting.write(json.dumps(cells) + "\n")
        # A null where other rows have an object needs no column of its own.
        groups = {name.partition(".")[0] for name in filled if "." in name}
        header = [name for name in filled if filled[name] or name not in groups]
        yield header
        waiting.seek(0)
        for cells in map(json.loads, waiting):
            yield [cells.get(name) for name in header]


_WRITERS: dict[str, Callable[[Path, Rows], None]] = {
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".json": _write_json,
    ".yaml": _write_yaml,
    ".yml": _write_yaml,
    ".csv": partial(_write_delimited, delimiter=","),
    ".tsv": partial(_write_delimited, delimiter="\t"),
    ".xlsx": _write_xlsx,
}
