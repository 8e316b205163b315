"""Settings written in YAML, with errors that point at the line to fix."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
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

Place = Sequence[str | int]
Model = TypeVar("Model", bound=BaseModel)

MAX_BYTES = 2_000_000
MAX_VALUES = 200_000
MAX_DEPTH = 50


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Sentence = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Share = Annotated[float, Field(ge=0, le=1)]
Names = Annotated[tuple[Sentence, ...], BeforeValidator(_listed)]


def problem(message: str, *at: str | int) -> PydanticCustomError:
    """What a validator raises to blame a key below the model that it checks."""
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
            root = _compose(text, path)
            data = root and yaml.constructor.SafeConstructor().construct_document(root)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}. Check the path.") from None
        except UnicodeDecodeError:
            raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark
            raise InputError(
                f"{path}, line {mark.line + 1 if mark else 1}: not valid YAML ({error.problem}). "
                "Indent with spaces, and put quotes around text that holds ': ' or ' #'."
            ) from None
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


def _compose(text: str, path: Path) -> yaml.Node | None:
    """Parse to nodes, refusing repeated keys and files that aliases or nesting blow up."""
    # The C parser recurses without a guard, so depth is measured on the flat events first.
    depth = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"{path}: nested deeper than the limit of {MAX_DEPTH} levels.")
    root: yaml.Node | None = yaml.compose(text, yaml.CSafeLoader)
    nodes = [root]
    for node in nodes:
        if len(nodes) > MAX_VALUES:
            raise InputError(f"{path}: expands to more than the limit of {MAX_VALUES:,} values.")
        if isinstance(node, yaml.SequenceNode):
            nodes.extend(node.value)
        elif isinstance(node, yaml.MappingNode):
            seen = set()
            for key, value in node.value:
                if (name := str(key.value)) in seen:
                    line = key.start_mark.line + 1
                    raise InputError(f"{path}, line {line}: '{name}' is set twice. Remove one.")
                seen.add(name)
                nodes.append(value)
    return root
