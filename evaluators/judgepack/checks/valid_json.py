"""Whether the answer is JSON, and whether it meets a schema."""

import json
import re
from collections.abc import Callable
from typing import Annotated, Any, NoReturn

from pydantic import AfterValidator, ConfigDict, Field

from judgepack.checks.base import (
    Rule,
    Scored,
    Scorer,
)
from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.document import problem
from judgepack.core.errors import JudgeError
from judgepack.llm.gateway import Gateway

_FENCE = re.compile(r"^```(?:json)?[ \t]*\r?\n(.*?)```", re.DOTALL | re.IGNORECASE | re.MULTILINE)


class Json(Rule):
    """1 if the whole answer is JSON."""

    allow_fence: bool = False
    """Accept JSON inside a Markdown code fence."""

    def score(self, case: Case) -> Scored:
        return self._score_json(case, lambda value: (1, "Is JSON."))

    def _score_json(self, case: Case, score: Callable[[Any], Scored]) -> Scored:
        try:
            value = read_json(case.output or "", self.allow_fence)
        except ValueError as error:
            return 0, str(error)
        return score(value)


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def read_json(text: str, allow_fence: bool) -> Any:
    """Raises ValueError if the text is not JSON. Its message is the reason for a score of 0."""
    try:
        return json.loads(text, parse_constant=_refuse_constant)
    except RecursionError:
        raise JudgeError("The JSON is nested too deeply to read.") from None
    except ValueError as error:
        if (fenced := _FENCE.search(text)) and allow_fence:
            return read_json(fenced[1], allow_fence=False)
        why = "it is in a code fence ('allow_fence: true' accepts that)" if fenced else error
        raise ValueError(f"Not JSON: {why}.") from None


def _schema(schema: Any) -> Any:
    if isinstance(schema, str):
        return schema
    from judgepack.checks.schema_validator import find_fault

    if fault := find_fault(schema):
        raise problem(fault.message, *fault.at)
    return schema


class JsonSchema(Json):
    """1 if the answer is JSON that meets a schema."""

    model_config = ConfigDict(serialize_by_alias=True)

    definition: Annotated[Any, AfterValidator(_schema)] = Field(alias="schema")
    """The schema, or the path of a file that holds it."""

    @property
    def file(self) -> str | None:
        return self.definition if isinstance(self.definition, str) else None

    def prepare(self, config: Config, gateway: Gateway) -> Scorer:
        from judgepack.checks.schema_validator import Validator

        validator = Validator(self.definition, config.folder)
        return lambda case, trace: self._score_json(case, validator.score)
