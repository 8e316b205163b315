"""The JSON Schema of judgepack.yaml, which editors use for completion and help."""

import ast
import inspect
from itertools import pairwise
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from judgepack.core.check import KINDS, check_class
from judgepack.core.config import OPTIONAL_BLOCKS, ConfigFile
from judgepack.core.rubric import Rubric
from judgepack.core.rubric_loader import built_in_names

Schema = dict[str, Any]

_TEXT = {"type": "string"}
_NULL = {"type": "null"}


class _Generator(GenerateJsonSchema):
    def model_schema(self, schema: Any) -> Schema:
        generated = super().model_schema(schema)
        # pydantic can read field docstrings itself, but that would slow every import.
        for name, text in _field_docs(schema["cls"]).items():
            generated["properties"].get(name, {})["description"] = text
        return generated

    def function_before_schema(self, schema: Any) -> Schema:
        """A field with a BeforeValidator also takes a short form, such as one name."""
        generated = super().function_before_schema(schema)
        if generated.get("type") in ("array", "integer", "string"):
            return {"anyOf": [generated, {"type": ["string", "integer", "boolean"]}]}
        return generated

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def _field_docs(model: type[BaseModel]) -> dict[str, str]:
    docs = {}
    for parent in reversed(model.__mro__[: model.__mro__.index(BaseModel)]):
        [definition] = ast.parse(inspect.getsource(parent)).body
        for field, after in pairwise(ast.iter_child_nodes(definition)):
            match field, after:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    docs[name] = inspect.cleandoc(text)
    fields = model.model_fields
    return {fields[name].alias or name: text for name, text in docs.items() if name in fields}


def _ref(name: str) -> Schema:
    return {"$ref": f"#/$defs/{name}"}


def _any_of(*options: Schema) -> Schema:
    return {"anyOf": list(options)}


def editor_schema() -> Schema:
    blocks = {key: resolve_name(model) for key, model in OPTIONAL_BLOCKS.items()}
    classes = {kind: check_class(kind) for kind in KINDS}
    models: list[type[BaseModel]] = [ConfigFile, Rubric, *blocks.values(), *classes.values()]
    _, schema = models_json_schema([(m, "validation") for m in models], schema_generator=_Generator)
    definitions = schema["$defs"]

    # A rubric that extends another gives only what differs, and a check's name can be its type.
    kinds = {kind: model.__name__ for kind, model in classes.items()}
    for name in ("Dimension", *kinds.values()):
        definitions[name].pop("required", None)
    for name in kinds.values():
        definitions[name]["properties"]["type"]["enum"] = [k for k in kinds if kinds[k] == name]
    any_rubric = _any_of({"enum": built_in_names()}, _TEXT, _ref("Rubric"))
    rubric = definitions["Rubric"]["properties"]
    rubric["extends"] = _any_of(any_rubric, {"type": "array", "items": any_rubric})
    rubric["dimensions"]["additionalProperties"] = _any_of(_ref("Dimension"), _NULL)
    rubric["examples"] = _any_of(
        {"type": "array", "items": _any_of(_ref("Example"), _TEXT)}, _TEXT, _NULL
    )
    rubric["checks"] = {
        "properties": {kind: _any_of(_ref(name), _NULL) for kind, name in kinds.items()},
        "additionalProperties": _any_of(*map(_ref, dict.fromkeys(kinds.values())), _NULL),
    }

    top = definitions.pop("ConfigFile")
    top["properties"] |= {key: _ref(model.__name__) for key, model in blocks.items()}
    top["properties"] |= {
        "rubric": any_rubric,
        "rubrics": {"type": "object", "additionalProperties": any_rubric},
        "redact": _any_of(top["properties"]["redact"], {"type": "boolean"}),
    }
    return {"$schema": GenerateJsonSchema.schema_dialect, **top, "$defs": definitions}
