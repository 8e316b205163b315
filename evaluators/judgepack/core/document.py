"""Settings written in YAML, with errors that point at the line to fix."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)
from pydantic_core import PydanticCustomError

from judgepack.core.errors import InputError, suggest
from judgepack.core.text import printable, shorten

Place = Sequence[str | int]
Model = TypeVar("Model", bound=BaseModel)

MAX_BYTES = 2_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 50
_TOO_BIG = f"expands to more than the limit of {MAX_VALUES:,} values."


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Names = Annotated[tuple[Sentence, ...], BeforeValidator(_listed)]


def problem(message: str, *at: str | int) -> PydanticCustomError:
    """The error for a validator to raise. `at` is the path from its model to the wrong key."""
    return PydanticCustomError("setting", "{message}", {"at": at, "message": message})


class Settings(BaseModel):
    """A block of settings: immutable, and strict about unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        if isinstance(data, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in data:
                if key not in known:
                    raise problem(f"Unknown key. {suggest(key, known)}", key)
        return data


@dataclass(frozen=True)
class Document:
    """Parsed settings and where they came from: a file, or a host's own options."""

    name: str
    data: Any = None
    folder: Path = Path()
    root: yaml.Node | None = None

    @classmethod
    def read(cls, path: Path) -> "Document":
        try:
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{path}: over the limit of {MAX_BYTES:,} bytes for settings.")
            text = path.read_text(encoding="utf-8-sig")
            # The C composer recurses without a limit, so the guards run first.
            list(guarded_events(text, path, MAX_DEPTH, MAX_VALUES, lambda event: 1, _TOO_BIG))
            root = yaml.compose(text, yaml.CSafeLoader)
            data = root and yaml.constructor.SafeConstructor().construct_document(root)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Check the path.") from None
        except UnicodeDecodeError:
            raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
        except yaml.MarkedYAMLError as error:
            raise not_yaml(path, error) from None
        except (yaml.YAMLError, ValueError) as error:
            raise InputError(f"{path}: not valid YAML ({error}).") from None
        return cls(str(path), data, path.parent, root)

    def validate(self, model: type[Model], data: Any, at: Place = ()) -> Model:
        try:
            return model.model_validate(data)
        except ValidationError as invalid:
            lines = []
            for error in invalid.errors(include_url=False):
                place = (*at, *error["loc"], *error.get("ctx", {}).get("at", ()))
                message = _PLAIN.get(error["type"], error["msg"].removeprefix("Value error, "))
                if error.get("ctx", {}).get("le") == 1:
                    message += ". It is a share: 0.75 stands for 4 on a scale of 1 to 5."
                if error["type"] in ("model_type", "dict_type") and "：" in str(error["input"]):
                    message += " YAML needs the English colon, not the full-width '：'."
                lines.append(str(self.error(place, message)))
            raise InputError("\n".join(lines)) from None

    def error(self, at: Place, message: str) -> InputError:
        line = f", line {self._line(at)}" if self.root else ""
        key = f" {'.'.join(map(str, at))}:" if at else ""
        return InputError(f"{self.name}{line}:{key} {message}")

    def _line(self, at: Place) -> int:
        node, line = self.root, 0
        for step in at:
            if isinstance(node, yaml.MappingNode):
                for key, value in node.value:
                    if key.value == str(step):
                        node, line = value, key.start_mark.line
                        break
            elif isinstance(node, yaml.SequenceNode) and step in range(len(node.value)):
                node = node.value[int(step)]
                line = node.start_mark.line
        return line + 1


_PLAIN = {
    "missing": "This key is required. Add it.",
    "model_type": "Write this as a block of 'key: value' lines.",
    "dict_type": "Write this as a block of 'key: value' lines.",
    "int_from_float": "Give a whole number. Scores and gates are on the rubric's own scale.",
    "tuple_type": "Write this as a list, such as [a, b].",
}


def _file_error(path: Path, message: str, mark: Any = None) -> InputError:
    return InputError(f"{path}{f', line {mark.line + 1}' if mark else ''}: {message}")


def not_yaml(path: Path, error: yaml.YAMLError) -> InputError:
    message = (
        f"not valid YAML ({getattr(error, 'problem', 'a control character')}). "
        "Indent with spaces, and put quotes around text that holds ': ' or ' #'."
    )
    return _file_error(path, message, getattr(error, "problem_mark", None))


def guarded_events(
    text: str, path: Path, depth: int, size: int, size_of: Callable[[Any], int], too_big: str
) -> Iterator[Any]:
    """The YAML parser's events. Refuses repeated keys, and more than `depth` levels or `size`."""
    total: float = 0
    anchors: dict[str | None, float] = {}
    parents: list[Any] = []
    keys, at_key = set[str](), cycle([False])
    for event in yaml.parse(text, yaml.CSafeLoader):
        yield event
        if isinstance(event, yaml.CollectionEndEvent):
            anchor, before, keys, at_key = parents.pop()
            anchors[anchor] = total - before
        elif not isinstance(event, yaml.NodeEvent):
            continue
        elif next(at_key) and isinstance(event, yaml.ScalarEvent):
            if event.value in keys:
                key = printable(shorten(event.value, 60))
                raise _file_error(path, f"'{key}' is set twice. Remove one.", event.start_mark)
            keys.add(event.value)
        elif isinstance(event, yaml.AliasEvent):
            total += anchors.get(event.anchor, 0)
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = size_of(event)
            total += anchors[event.anchor]
        else:
            parents.append((event.anchor, total, keys, at_key))
            total += size_of(event)
            # An alias inside its own anchor would expand without end.
            anchors[event.anchor] = math.inf
            keys, at_key = set(), cycle([isinstance(event, yaml.MappingStartEvent), False])
        if len(parents) > depth:
            message = f"nested deeper than the limit of {depth} levels."
            raise _file_error(path, message, event.start_mark)
        if total > size:
            raise _file_error(path, too_big)
