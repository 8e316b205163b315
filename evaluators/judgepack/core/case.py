"""One answer to be judged, with what a judge may need to know about it."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from judgepack.core.errors import JudgeError
from judgepack.core.text import as_text, is_chat


def _text(value: Any) -> str | None:
    return None if value is None else as_text(value)


def _passages(value: Any) -> tuple[str, ...]:
    several = isinstance(value, list | tuple) and not is_chat(value)
    texts = map(_text, value if several else [value])
    return tuple(text for text in texts if text and not text.isspace())


Text = Annotated[str | None, BeforeValidator(_text)]
Passages = Annotated[tuple[str, ...], BeforeValidator(_passages)]


class Case(BaseModel):
    """Text fields also take dicts, lists and chat messages; blank passages are dropped."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    id: Text = None
    input: Text = None
    output: Text = None
    context: Passages = ()
    reference: Passages = ()
    item: Text = None
    """The question, where several systems answer the same ones."""
    system: Text = None
    human: dict[str, float | list[float]] = Field(default_factory=dict)
    """People's scores: dimension to a number, or to one number a rater."""
    judge: dict[str, dict[str, float]] = Field(default_factory=dict)
    """Recorded scores: judge to dimension to number."""
    metadata: dict[str, Any] = Field(default_factory=dict)

    def passages(self, field: str) -> tuple[str, ...]:
        """The non-blank texts of a field, or of a metadata column."""
        if field in ("input", "output", "context", "reference"):
            return _passages(getattr(self, field))
        return _passages(_text(self.metadata.get(field)))

    def require(self, fields: Iterable[str], needed_by: str) -> None:
        for field in fields:
            if not self.passages(field):
                raise JudgeError(
                    f"The case's '{field}' is missing or blank, and {needed_by} needs it."
                )
