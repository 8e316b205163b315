"""A file to read, with what its owner has told us about it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Source:
    path: Path
    encoding: str | None = None
    """UTF-8 by default."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our field name to the user's column. A dotted path reaches a nested field."""

    @classmethod
    def of(cls, source: "Source | str | Path") -> "Source":
        return source if isinstance(source, Source) else cls(Path(source))
