"""Name an option or a call in a message, as the user would type it.

Messages are written for Python. The command line puts its own spelling in place while it runs.
"""

from contextvars import ContextVar
from pathlib import Path


class Spelling:
    def option(self, name: str, value: object) -> str:
        return f"`{name}`" if value is None else f"{name}={self._value(value)}"

    def call(self, function: str, arguments: tuple[object, ...], options: dict[str, object]) -> str:
        words = [*map(self._value, arguments), *map(self.option, options, options.values())]
        return f"{function}({', '.join(words)})"

    def _value(self, value: object) -> str:
        return repr(str(value) if isinstance(value, Path) else value)


SPELLING: ContextVar[Spelling] = ContextVar("spelling")


def option(name: str, value: object = None) -> str:
    """Such as `max_missing`, or scale='different'."""
    return SPELLING.get(Spelling()).option(name, value)


def call(function: str, /, *arguments: object, **options: object) -> str:
    """Such as score('base.jsonl', out='new.jsonl')."""
    return SPELLING.get(Spelling()).call(function, arguments, options)


def column_option(field: str, name: str = "NAME") -> str:
    """The option that reads a field from the user's own column."""
    return option("columns", {field: name})
