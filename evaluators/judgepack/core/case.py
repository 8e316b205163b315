"""One answer to be judged, with all that the model saw and did on the way to it."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from judgepack.core.chat import (
    calls_in,
    is_chat,
    is_parts,
    read_chat,
    read_steps,
    read_text,
    reply_in,
)
from judgepack.core.errors import JudgeError
from judgepack.core.media import Media
from judgepack.core.message import Message, from_numbered, numbered, transcript
from judgepack.core.text import NOT_TEXT, fold, from_library

SHOWN = ("input", "tools", "context", "reference", "expected_tools", "steps", "output")
"""What a judge or a reviewer is shown of a case, in this order. `input` stands for `messages`."""
NAMES = ("id", "item", "system")

NO_CALLS = "(none)"
_ACTING = ("assistant", "tool")
_ENDS = ("input", "output")
_TEXTS = {*NAMES, *_ENDS, "tools"}
_STEP_NAMES = ("toolscalled", "toolcalls")
_THINKING = r"(?s)\s*<(think|thinking)>.*?(?:</\1>\s*|\Z)"


class Case(BaseModel):
    """Texts may also be given as dicts, lists or chat messages. Blank passages are dropped.

    `messages` alone, without `input` or `output`, is a logged chat that holds its own answer.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    id: str | None = None
    input: str | None = None
    """What was asked: a question, or the transcript of `messages`."""
    messages: tuple[Message, ...] = ()
    """The conversation that the model saw, where that is more than the bare input."""
    tools: str | None = None
    """The definitions of the tools that it was offered."""
    context: tuple[str, ...] = ()
    steps: tuple[Message, ...] | None = None
    """What happened after the request. Empty if it called nothing, and None if that is unknown."""
    output: str | None = None
    """The answer. Where a whole conversation is judged, the numbered transcript of the steps."""
    reference: tuple[str, ...] = ()
    expected_tools: tuple[Message, ...] | None = None
    images: dict[str, str] = Field(default_factory=dict, repr=False)
    """The URL for each image mark in the texts. URLs given as a list are added to the input."""
    item: str | None = None
    """The question, where several systems answer the same ones."""
    system: str | None = None
    human: dict[str, float | list[float]] = Field(default_factory=dict)
    """People's scores: dimension to a number, or to one number a rater."""
    judge: dict[str, dict[str, float]] = Field(default_factory=dict)
    """Recorded scores: judge to dimension to number."""
    metadata: dict[str, Any] = Field(default_factory=dict)
    asserts: tuple[dict[str, Any], ...] = ()
    """The options of the asserts or metrics that judged it in a host."""
    cannot_judge: str | None = None
    """Why part of the case could not be read. If set, judging the case gives an error."""

    if TYPE_CHECKING:
        # The constructor takes more than the fields hold, such as lists and chat messages.
        def __init__(
            self,
            *,
            id: str | int | None = ...,
            input: object = ...,
            messages: Sequence[Message | Mapping[str, Any]] = ...,
            tools: object = ...,
            context: str | Iterable[object] | None = ...,
            steps: Sequence[Message | Mapping[str, Any]] | None = ...,
            output: object = ...,
            reference: str | Iterable[object] | None = ...,
            expected_tools: Sequence[Message | Mapping[str, Any] | str] | None = ...,
            images: Iterable[str] | Mapping[str, str] = ...,
            item: str | int | None = ...,
            system: str | None = ...,
            human: Mapping[str, float | Sequence[float]] = ...,
            judge: Mapping[str, Mapping[str, float]] = ...,
            metadata: Mapping[str, Any] = ...,
            asserts: Sequence[Mapping[str, Any]] = ...,
            cannot_judge: str | None = ...,
        ) -> None: ...

    @model_validator(mode="before")
    @classmethod
    def _read_values(cls, given: Any) -> Any:
        return _normalised(given) if isinstance(given, Mapping) else given

    def edited(self, **changes: Any) -> Self:
        """A copy with other values, which are read as the constructor reads them."""
        return self.model_validate(vars(self) | changes)

    def with_images(self, urls: Iterable[str]) -> Self:
        """A copy whose request also holds these images, unless a text refers to them already."""
        fields, media = dict(vars(self)), Media(self.images)
        _attach(urls, fields, media)
        return self.model_validate(fields | {"images": media.images})

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)

    @property
    def user_turns(self) -> list[str]:
        """What the user said, without the system message or the template around it."""
        said = [each.content or "" for each in self.messages if each.role == "user"]
        if not said or transcript(self.messages) != self.input:
            said = [self.input or ""]
        return said + [step.content or "" for step in self.steps or () if step.role == "user"]

    @property
    def question(self) -> str:
        """The user's turns as one text, which is the same for systems with different prompts."""
        return "\n".join(self.user_turns).strip()

    @property
    def is_conversation(self) -> bool:
        """Whether the output is the transcript of the steps, which are then judged as a whole."""
        if not self.steps:
            return False
        return (self.output or "").startswith(numbered(self.steps)) or self._only_calls

    @property
    def _only_calls(self) -> bool:
        """Whether the answer is only tool calls. Checks see their JSON; the judge sees steps."""
        return bool(self.steps) and tuple(calls_in(self.output or "", Media())) == self.steps

    def value(self, name: str) -> Any:
        """A field, or else a metadata column in any letter case."""
        field = field_of(name)
        value = getattr(self, field) if field in SHOWN or field in NAMES else None
        if value is not None or field in _ENDS:
            return value
        if name in self.metadata:
            return self.metadata[name]
        return next((v for key, v in self.metadata.items() if fold(key) == fold(name)), None)

    def passages(self, name: str) -> tuple[str, ...]:
        """The non-blank texts that a judge or a reviewer reads for a field or a column."""
        if name in ("context", "reference"):
            return self.context if name == "context" else self.reference
        value = self.value(name)
        if name == "input" and self.messages:
            value = transcript(_with_question(self.messages, self.input))
        elif name == "output" and self._only_calls:
            value = numbered(self.steps or ())
        elif isinstance(value, tuple) and all(isinstance(step, Message) for step in value):
            value = numbered(value) or NO_CALLS
        if isinstance(value, str):
            return (value,) if value.strip() else ()
        return _passages([value], Media())

    def require(self, names: Iterable[str], needed_by: str) -> None:
        for name in names:
            if not self.passages(name):
                advice = _ADVICE.get(field_of(name), "")
                raise JudgeError(
                    f"The case's '{name}' is missing or blank, and {needed_by} needs it.{advice}"
                )

    def for_people(self, needed: Iterable[str] = ()) -> dict[str, Any]:
        """The shown fields as plain texts. Read back in, they give the judge the same request."""
        texts: dict[str, Any] = {"input": self.input}
        if self.messages and self.passages("input") != (self.input,):
            texts["messages"] = numbered(self.messages)
        for name, shown in self.shown(needed).items():
            texts.setdefault(name, shown[0] if len(shown) == 1 else list(shown))
        return texts | {"output": self.output}

    def shown(self, needed: Iterable[str] = ()) -> dict[str, tuple[str, ...]]:
        """All that is shown of the case, with the `needed` columns before the steps."""
        needs = {field_of(name): name for name in needed}
        own = [name for name in SHOWN if name in needs or getattr(self, name) is not None]
        # "No tool was called" is shown only if the rubric or the case is about tool calls.
        quiet = self.steps == () and "steps" not in needs and self.expected_tools is None
        if "steps" in own and (quiet or self.is_conversation):
            own.remove("steps")
        last = [name for name in own if name in ("steps", "output")]
        names = [*(n for n in own if n not in last), *(n for n in needs if n not in SHOWN), *last]
        return {name: texts for name in names if (texts := self.passages(needs.get(name, name)))}


_ADVICE = {
    "steps": " Record the tool calls as 'toolCalls' in the metadata of promptfoo's response, as "
    "DeepEval's 'tools_called', or in a trace. An empty list means that none was called."
}


def field_of(name: str) -> str:
    """The field that a name stands for: DeepEval's `tools_called` is `steps`."""
    return "steps" if name not in SHOWN and fold(name) in _STEP_NAMES else name


def whole_conversation(turns: Sequence[Message]) -> dict[str, Any]:
    """The fields of a case whose answer is everything that the assistant said and did."""
    start = next((at for at, t in enumerate(turns) if t.role in _ACTING), len(turns))
    opening, rest = list(turns[:start]), list(turns[start:])
    if not any(turn.role == "user" for turn in opening):
        # The assistant spoke first. The request is still what the user said.
        opening += [turn for turn in rest if turn.role == "user"][:1]
    return {"messages": opening, **_answer(rest)}


def _answer(turns: Sequence[Message]) -> dict[str, Any]:
    """Split the turns after the request into the steps and the output."""
    if not turns:
        return {"output": None}
    if turns[-1].role == "assistant" and not any(turn.role == "user" for turn in turns):
        return {"steps": turns[:-1], "output": turns[-1].content}
    turns = [
        replace(turn, content=_split_reasoning(turn.content or "")[1])
        if turn.role == "assistant"
        else turn
        for turn in turns
    ]
    acted = any(
        t.role == "tool" or (t.role == "assistant" and (t.content or "").strip()) for t in turns
    )
    return {"steps": turns, "output": numbered(turns) if acted else ""}


def _logged(turns: list[Message]) -> dict[str, Any]:
    """The last reply is the answer. An agent's run or an unfinished chat is judged as a whole."""
    asked = _after_last_question(turns)
    if turns[-1].role == "assistant" and not any(turn.role == "tool" for turn in turns[:asked]):
        return {"messages": turns[:asked], **_answer(turns[asked:])}
    return whole_conversation(turns)


def _after_last_question(turns: Sequence[Message]) -> int:
    asking = (at for at, turn in enumerate(turns, 1) if turn.role not in _ACTING)
    return max(asking, default=0)


def _with_question(messages: Sequence[Message], question: str | None) -> Sequence[Message]:
    """Add the question if the messages lack it, as when a provider received it separately."""
    if question is None or question == transcript(messages):
        return messages
    wanted = squeezed(question)
    # A short reply such as "Yes" can appear in an earlier turn or a system message by chance.
    replied = max((at for at, turn in enumerate(messages, 1) if turn.role in _ACTING), default=0)
    turns = messages if len(wanted) >= 20 else [t for t in messages[replied:] if t.role == "user"]
    shown = squeezed("".join(turn.content or "" for turn in turns))
    return messages if wanted in shown else [*messages, Message("user", question)]


def squeezed(text: str) -> str:
    """The text without its spacing, which templates and spreadsheets change."""
    return "".join(text.split())


def _text(value: Any, media: Media) -> str | None:
    if isinstance(value, str):
        return media.text(value)
    if isinstance(value, NOT_TEXT):
        raise ValueError(f"got {type(value).__name__} where a text is needed. Give the text.")
    missing = value is None or (isinstance(value, float) and math.isnan(value))
    return None if missing else read_text(value, media)


def _passages(value: Any, media: Media) -> tuple[str, ...]:
    several = isinstance(value, list | tuple) and not is_chat(value)
    texts = (
        media.text(part) if isinstance(part, str) else _passage(part, media)
        for part in (value if several else [value])
    )
    return tuple(text for text in texts if text and not text.isspace())


def _passage(part: Any, media: Media) -> str | None:
    return _text([part] if is_parts([part]) else part, media)


def _normalised(given: Mapping[str, Any]) -> dict[str, Any]:
    fields = {name: from_library(value) for name, value in given.items()}
    images = fields.get("images") or {}
    media = Media(images if isinstance(images, Mapping) else {})
    for name in fields.keys() & {"steps", "expected_tools"}:
        if fields[name] is not None:
            fields[name] = [] if fields[name] == NO_CALLS else read_steps(fields[name], media)
    if "messages" in fields or not all(isinstance(fields.get(n), str | None) for n in _ENDS):
        _read_conversation(fields, media)
    for name in fields.keys() & _TEXTS:
        if fields[name] is not None:
            fields[name] = _text(fields[name], media)
    for name in fields.keys() & {"context", "reference"}:
        fields[name] = _passages(fields[name], media)
    if not isinstance(images, Mapping):
        _attach(images if isinstance(images, list | tuple) else [images], fields, media)
    if isinstance(metadata := fields.get("metadata"), Mapping):
        fields["metadata"] = {
            name: media.text(value) if isinstance(value, str) else value
            for name, value in metadata.items()
        }
    output = fields.get("output") or ""
    if not fields.get("steps") and (steps := from_numbered(output) or calls_in(output, media)):
        fields["steps"] = steps
    thinking, answer = _split_reasoning(output)
    if thinking:
        fields |= {
            "output": answer,
            "metadata": {**fields.get("metadata", {}), "thinking": thinking},
        }
    return fields | {"images": media.images}


def _read_conversation(fields: dict[str, Any], media: Media) -> None:
    """Sort any chat messages in the fields into what the model saw, did and answered."""
    chat = fields.get("messages") or None
    if isinstance(chat, str):
        chat = from_numbered(chat) or chat
    if chat is not None and not is_chat(chat):
        raise ValueError("'messages' must be a list of chat messages, each with a role.")
    is_log = "input" not in fields and "output" not in fields
    if chat is None and is_chat(fields.get("input")):
        chat = fields.pop("input")
    messages = read_chat(chat, media) if chat else []
    output = fields.get("output")
    found: dict[str, Any] = {}
    if is_log and messages:
        found = _logged(messages)
    elif not isinstance(output, str | None) and (reply := reply_in(output)):
        turns = read_chat(reply, media) or [Message("assistant", "")]
        if turns[0].role in _ACTING:
            found = _answer(turns)
        elif any(turn.role in _ACTING for turn in turns):
            found = whole_conversation(turns)
    messages = found.pop("messages", None) or ([] if is_log else messages)
    asked = _after_last_question(messages)
    if any(turn.role == "tool" for turn in messages[asked:]):
        # An agent's last request to its model holds the calls that it has made so far.
        found["steps"] = [*messages[asked:], *found.get("steps", ())]
        messages = messages[:asked]
    if not found.get("steps") and fields.get("steps") is not None:
        found.pop("steps", None)
    fields |= found
    if messages and fields.get("input") is None:
        fields["input"] = transcript(messages)
    is_bare = len(messages) == 1 and messages[0] == Message("user", fields["input"])
    fields["messages"] = () if is_bare else messages


def _attach(urls: Iterable[Any], fields: dict[str, Any], media: Media) -> None:
    """Add the images to the request, except those that a text already refers to."""
    placed = str([fields.get(name) for name in (*SHOWN, "messages")])
    marks = (media.text(url) if ";base64," in url else media.mark("image", url) for url in urls)
    if not (added := "\n".join(mark for mark in marks if mark not in placed)):
        return
    messages, asked = list(fields.get("messages", ())), fields.get("input")
    if messages and transcript(messages) == asked:
        fields["messages"] = [*messages, Message("user", added)]
        fields["input"] = transcript(fields["messages"])
    elif messages:
        fields["messages"] = [*_with_question(messages, asked), Message("user", added)]
    else:
        fields["input"] = f"{asked}\n{added}" if asked else added


def _split_reasoning(output: str) -> tuple[str, str]:
    """The reasoning and the answer. Reasoning that never ends leaves an empty answer."""
    end = 0
    while "<think" in output and (block := re.compile(_THINKING).match(output, end)):
        end = block.end()
    return output[:end].strip(), output[end:]
