"""Resolve promptfoo's vars, which it saves as written but passes to an assert resolved."""

import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from judgepack.files.source import MAX_FIELD
from judgepack.files.values import quoted

_PLACEHOLDER = re.compile(r"\{\{\s*(\w+)\s*\}\}", re.ASCII)
_ROUNDS = 5
_TEXT_FILES = {".txt", ".md", ".json", ".jsonl", ".csv", ".tsv", ".html", ".xml", ".rst"}


def is_in_project(path: Path, folder: Path) -> bool:
    """Whether the path is in the project and not hidden, so inputs cannot leak private files."""
    return any(
        path.is_relative_to(root)
        and not any(part.startswith(".") for part in path.relative_to(root).parts)
        for root in (folder.resolve(), Path.cwd())
    )


class VarLoader:
    """Reads `file://` text and fills in `{{other_var}}`. It never runs a script."""

    def __init__(self, saved_in: Path | None) -> None:
        self._saved_in = saved_in
        self._texts: dict[str, str | None] = {}
        self._reported: set[str] = set()

    def load(
        self, given: Mapping[str, Any], needed: Iterable[str]
    ) -> tuple[dict[str, Any], list[str]]:
        """The resolved vars, and the names of the needed ones that could not be read."""
        variables, lost, needed = dict(given), [], set(needed)
        for name, value in given.items():
            if not isinstance(value, str):
                continue
            text = self._read(value) if value.startswith("file://") else value.removesuffix("\n")
            if text is not None:
                variables[name] = text
            elif name in needed:
                lost.append(name)
                del variables[name]
                self._report(name, value)
        for _ in range(_ROUNDS):
            for name, value in variables.items():
                found = _PLACEHOLDER.search(value) if isinstance(value, str) else None
                if found and found[1] in variables and len(value) < MAX_FIELD:
                    variables[name] = value.replace(found[0], str(variables[found[1]]), 1)
        return variables, lost

    def _read(self, address: str) -> str | None:
        if address not in self._texts:
            self._texts[address] = None
            folder = self._saved_in.parent if self._saved_in else Path()
            with suppress(OSError, ValueError):
                path = (folder / address.removeprefix("file://")).resolve()
                if self._may_read(path, folder) and path.stat().st_size <= MAX_FIELD:
                    self._texts[address] = path.read_bytes().decode("utf-8-sig").strip()
        return self._texts[address]

    def _may_read(self, path: Path, folder: Path) -> bool:
        inside = self._saved_in is None or is_in_project(path, folder)
        return inside and path.suffix.lower() in _TEXT_FILES and path.is_file()

    def _report(self, name: str, address: str) -> None:
        if name not in self._reported:
            self._reported.add(name)
            logging.getLogger("judgepack").warning(
                "The var %s is left out: %s is no text file in this project. "
                "What the model saw of it is in the rendered prompt, if there is one.",
                quoted(name),
                quoted(address),
            )
