"""A file to read, with what its owner has told us about it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from judgepack.core.errors import InputError
from judgepack.core.options import option

MAX_FIELD = 10_000_000
MAX_LINE = 50_000_000
MAX_DEPTH = 200


@dataclass(frozen=True, repr=False)
class Source:
    path: Path
    encoding: str | None = None
    """UTF-8 by default."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Our field name to the user's column. A dotted path reaches a nested field."""
    tell: Callable[[str], None] | None = field(default=None, compare=False)
    """Is told, once the file has been read, which column was read as what."""
    rows: Sequence[Any] | None = field(default=None, compare=False)
    """Rows in memory, in place of a file."""
    is_table: bool = False
    """Whether those are a DataFrame's, whose cells may spell out lists as a sheet's do."""

    def __str__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return repr(str(self)) if self.rows is None else str(self)

    @classmethod
    def of(cls, source: "Source | str | Path") -> "Source":
        return source if isinstance(source, Source) else cls(Path(source))

    def error(self, message: str, line: int | None = None, unit: str = "line") -> InputError:
        return InputError(f"{self.path}{f', {unit} {line}' if line else ''}: {message}")

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Put the file's name before any complaint about what it holds."""
        try:
            yield
        except InputError as error:
            raise self.error(str(error)) from None

    def lines(self, longest: int = MAX_LINE, errors: str = "strict") -> Iterator[str]:
        """The text, with every kind of line end as a line feed."""
        try:
            with self.path.open(encoding=self.encoding or "utf-8", errors=errors) as file:
                for number, line in enumerate(iter(partial(file.readline, longest + 1), ""), 1):
                    if len(line) > longest:
                        message = f"longer than the limit of {longest:,} characters. Split it."
                        raise self.error(message, number)
                    yield line.removeprefix("\ufeff") if number == 1 else line
        except LookupError:
            raise self.error(f"'{self.encoding}' is no encoding. {_encodings()}") from None
        except UnicodeError:
            raise self.undecodable() from None

    def undecodable(self) -> InputError:
        return self.error(f"not {self.encoding or 'UTF-8'} text. {_encodings()}")

    def refuse_over(self, limit: int, size: int) -> None:
        """For the formats that are held in memory whole."""
        if size > limit:
            raise self.error(
                f"over the limit of {limit // 10**6:,} MB for this format. "
                "Save it as JSON Lines or CSV, which have none."
            )


def _encodings() -> str:
    return (
        f"Save it as UTF-8, or name its encoding: {option('encoding', 'gb18030')} for Chinese "
        "Excel, cp1252 for Western Excel, utf-16 for 'Unicode text'."
    )
