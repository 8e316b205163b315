"""Images that a file of cases names by their path, and that a sheet keeps in a folder beside it."""

import base64
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from judgepack.core.case import Case
from judgepack.core.media import MARK, MAX_IMAGE_BYTES
from judgepack.files.shapes.promptfoo.vars import is_in_project

_TYPES = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg", ".gif": "gif", ".webp": "webp"}
_SUFFIXES = {f"data:image/{kind};base64": suffix for suffix, kind in _TYPES.items()}


def names_images(value: Any) -> bool:
    """Whether a column's value is one image or several, and not a word such as 'cat'."""
    given = value.values() if isinstance(value, dict) else value
    urls = [value] if isinstance(value, str) else given if isinstance(value, list | dict) else ()
    return (
        bool(value)
        and bool(urls)
        and all(
            isinstance(url, str)
            and (
                url.startswith(("data:", "http://", "https://"))
                or Path(url).suffix.lower() in _TYPES
            )
            for url in urls
        )
    )


def with_files_read(case: Case, folder: Path, *, ours: bool = False) -> Case:
    """The case with its image files loaded, except paths from the model's answer or tools.

    `ours` says that `saved_beside` wrote the paths, so all of them are loaded.
    """
    written = str([case.output, case.steps])
    models = set() if ours else {name for _, name in re.findall(MARK, written)}
    images = {
        name: url if name in models else _read(url, folder) for name, url in case.images.items()
    }
    return case.model_copy(update={"images": images})


def _read(url: str, folder: Path) -> str:
    """An image file as a data URL. Anything else is unchanged; an unread path fails when judged."""
    if not url.startswith(("data:", "http://", "https://")):
        with suppress(OSError, ValueError):
            path = (folder / url.removeprefix("file://")).resolve()
            kind = _TYPES.get(path.suffix.lower())
            if kind and is_in_project(path, folder) and path.stat().st_size <= MAX_IMAGE_BYTES:
                return f"data:image/{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
    return url


def saved_beside(sheet: Path, images: Mapping[str, str]) -> str:
    """Write the images to a folder beside the sheet, and return the cell that names them."""
    folder, paths = sheet.with_suffix(".images"), dict(images)
    for name, url in images.items():
        kind, _, data = url.partition(",")
        with suppress(KeyError, ValueError):
            file, content = Path(name).name + _SUFFIXES[kind], base64.b64decode(data)
            folder.mkdir(exist_ok=True)
            (folder / file).write_bytes(content)
            paths[name] = f"{folder.name}/{file}"
    return json.dumps(paths, ensure_ascii=False)
