"""Read chat messages and tool calls as the APIs, hosts and data sets write them.

Those are OpenAI's chat and Responses, Anthropic's, Gemini's, OpenTelemetry's, LangChain's,
ShareGPT's and DeepEval's. They differ mostly in names, so one reader takes them all.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

from judgepack.core.media import Media, has_media
from judgepack.core.message import Message, from_numbered, transcript
from judgepack.core.text import fold, from_json

_ROLES = {
    "system": "system developer 系统",
    "user": "user human customer client 用户 客户 顾客 访客 买家",
    "assistant": "assistant gpt model ai bot chatbot agent 助手 客服 机器人 坐席 模型",
    "tool": "tool function observation ipython 工具",
}
ROLES = {word: role for role, words in _ROLES.items() for word in words.split()}

_BODY = ("content", "parts", "value")
_CALLS = ("tool_calls", "function_call")
_ARGUMENTS = ("arguments", "input", "args", "input_parameters", "inputParameters", "parameters")
_OF_A_BUILT_IN_TOOL = ("action", "queries", "code")
_RESULT = ("output", "result", "response", "results", "outputs", "content")
_CALL_ID = ("call_id", "tool_call_id", "tool_use_id", "id")
_REASONING = ("thinking", "redacted_thinking", "reasoning")
_OF_A_TEXT = {"text", "thought", "thoughtSignature", "thought_signature"}
_PAYLOAD = ("url", "image_url", "uri", "file_uri", "fileUri", "data", "content", "file_data")
_MEDIA_TYPE = ("media_type", "mime_type", "mimeType", "mediaType")


def first(fields: Mapping[str, Any], names: Sequence[str]) -> Any:
    """The value under the first of these names that has one."""
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def role_of(name: str) -> str:
    """The standard role for a speaker's name, or the name itself if there is none."""
    return ROLES.get(name) or ROLES.get(fold(name).rstrip(".:。"), name)


def is_chat(value: Any) -> bool:
    return isinstance(value, list | tuple) and len(value) > 0 and all(map(_is_message, value))


def _is_message(item: Any) -> bool:
    if not isinstance(item, Mapping):
        return isinstance(item, Message)
    if "role" in item:
        return any(key in item for key in (*_BODY, *_CALLS, "name"))
    if "from" in item:
        return "value" in item
    kind = str(item.get("type"))
    # An item of OpenAI's Responses, or a LangChain message.
    return kind.endswith(("_call", "_call_output", "reasoning")) or (
        kind in ROLES and "content" in item
    )


def is_parts(value: Any) -> bool:
    """Whether the value is the content of one message that holds media beside its text."""
    return isinstance(value, list | tuple) and any(
        isinstance(part, Mapping) and _media_in(part) for part in value
    )


def read_chat(value: Any, media: Media) -> list[Message]:
    """The messages in a value that `is_chat` accepts. Reasoning blocks are left out."""
    reader = _Reader(media)
    for item in value:
        reader.message(item)
    return reader.messages


def read_steps(value: Any, media: Media) -> list[Message]:
    """Tool calls, with any messages among them, or the numbered text of a review sheet."""
    if isinstance(value, str) and (steps := from_numbered(media.text(value))):
        return steps
    reader = _Reader(media)
    for item in value if isinstance(value, list | tuple) else [value]:
        if _is_message(item):
            reader.message(item)
        elif isinstance(item, Mapping):
            reader.call(item)
        else:
            reader.messages.append(Message("tool", media.text(item)))
    return reader.messages


def calls_in(output: str, media: Media) -> list[Message]:
    """The tool calls of an answer that is nothing but their JSON, as a host gives it."""
    if isinstance(parsed := from_json(output), str):
        return []
    calls = parsed if isinstance(parsed, list) else [parsed]
    if not all(isinstance(call, Mapping) and _is_call(call) for call in calls):
        return []
    return read_chat([{"role": "assistant", "content": calls}], media) if calls else []


def _is_call(part: Mapping[str, Any]) -> bool:
    match part:
        case {"function": {"name": str(), "arguments": _}} | {"functionCall": {"name": str()}}:
            return True
    return part.get("type") in ("tool_use", "function_call") and "name" in part


def read_text(value: Any, media: Media) -> str:
    """A string as it is, chat messages as a transcript, and anything else as JSON."""
    if is_chat(value):
        return transcript(read_chat(value, media))
    if is_parts(value):
        return transcript(read_chat([{"role": "user", "content": value}], media))
    return media.text(value)


def reply_in(response: Any) -> Any:
    """The messages in a chat API's response. None for anything else."""
    match response:
        case {"choices": [{"message": dict(message)}, *_]}:
            return [{"role": "assistant", "content": None} | message]
        case {"choices": [{"text": str(text), "finish_reason": _}, *_]}:
            return [{"role": "assistant", "content": text}]
        case {"candidates": [{"content": dict(message)} as candidate, *_]}:
            sources = first(candidate, ("groundingMetadata", "grounding_metadata")) or {}
            found = first(sources, ("groundingChunks", "grounding_chunks"))
            search = {"role": "tool", "name": "grounding", "arguments": None, "content": found}
            return [*([search] if found else []), {"role": "assistant", "parts": []} | message]
        case {"object": "response", "output": []}:
            return [{"role": "assistant", "content": ""}]
        case {"output": list(items)} if is_chat(items):
            return items
        case {"role": "assistant" | "model"} if _is_message(response):
            return [response]
        case {"body": dict(inner)} | {"message": dict(inner)}:
            return reply_in(inner)
    return response if is_chat(response) else None


def _media_in(part: Mapping[str, Any]) -> tuple[str, str] | None:
    """The media type and the URL of a part that is an image, audio, video or a document."""
    kind = str(part.get("type", "")).removeprefix("input_").removesuffix("_url")
    inner = first(part, ("inline_data", "inlineData", "fileData", "source", str(part.get("type"))))
    inner = inner or part.get("file_data") or first(part, _PAYLOAD)
    fields = {**part, **inner} if isinstance(inner, Mapping) else {**part, "url": inner}
    media_type = first(fields, _MEDIA_TYPE)
    named = kind in ("image", "audio", "video", "file", "document")
    payload = first(fields, (*_PAYLOAD, "file_id"))
    if not isinstance(payload, str) or not (named or (media_type and kind in ("", "blob", "uri"))):
        return None
    media_type = str(media_type or kind)
    if media_type.startswith("text/") or (media_type == "document" and "source" not in part):
        return None
    is_base64 = "/" in media_type and not {":", "."} & set(payload)
    return media_type, f"data:{media_type};base64,{payload}" if is_base64 else payload


class _Reader:
    """Collects messages, and joins each tool result to its call."""

    def __init__(self, media: Media) -> None:
        self.messages: list[Message] = []
        self._media = media
        self._unanswered: dict[int, Any] = {}
        """The index and the id of each call that has no result yet."""

    def message(self, item: Mapping[str, Any] | Message) -> None:
        if isinstance(item, Message):
            item = asdict(item)
        if "role" not in item and "from" not in item and item["type"] not in ROLES:
            self._part(item)
            return
        given = str(first(item, ("role", "from", "type"))).strip()
        role, body = role_of(given), first(item, _BODY)
        if role == "function_call" and isinstance(call := from_json(body), Mapping):
            self.call(call)
        elif role in ("llm", "span") or (role == "tool" and "arguments" in item):
            self.call(item, role)
        elif role == "tool" and "parts" not in item:
            self._result({"content": body} | dict(item))
        else:
            self._turn(role, body, item)

    def _turn(self, role: str, body: Any, item: Mapping[str, Any]) -> None:
        start = len(self.messages)
        # DeepEval's turn lists the calls that led to its text, and OpenAI's those that follow it.
        for call in first(item, ("tools_called", "toolsCalled")) or ():
            self.call(call)
        texts = []
        parts = body if isinstance(body, list | tuple) else [body]
        for part in (*parts, item.get("refusal")):
            place = len(self.messages)
            if (text := self._part(part)) is not None:
                texts.append(text)
            elif texts and len(self.messages) > place:
                self._say(role, texts, place)
        if item.get("audio"):
            texts.append(self._media.mark("audio", str(item["audio"])))
        calls = first(item, _CALLS) or []
        if any(texts) or (len(self.messages) == start and not calls and not self._answers(parts)):
            self._say(role, texts, len(self.messages))
        for call in calls if isinstance(calls, list | tuple) else [calls]:
            self.call(call)

    def _say(self, role: str, texts: list[str], place: int) -> None:
        """Put the texts so far before the call that starts at `place`, if there is one."""
        # A model's reply is split into blocks even inside a sentence, as around a citation.
        gap = "" if role == "assistant" and not any(map(has_media, texts)) else "\n"
        self.messages.insert(place, Message(role, gap.join(texts)))
        if place in self._unanswered:
            self._unanswered[place + 1] = self._unanswered.pop(place)
        texts.clear()

    @staticmethod
    def _answers(parts: Sequence[Any]) -> bool:
        return any(isinstance(part, Mapping) and _result_in(part) for part in parts)

    def _part(self, part: Any) -> str | None:
        """The part's text. A tool call or result is recorded instead, and gives None."""
        if not isinstance(part, Mapping):
            return None if part is None else self._media.text(part)
        # An SDK's dump of a part has every field, most of them null.
        given, part = part, {name: value for name, value in part.items() if value is not None}
        kind = str(part.get("type", ""))
        if kind in _REASONING or part.get("thought") is True:
            return None
        if result := _result_in(part):
            self._result(result)
        elif call := first(part, ("functionCall", "function_call")):
            self.call(call)
        elif kind.endswith(("tool_use", "_call")) or _is_call(part):
            self.call(part)
        elif found := _media_in(part):
            return self._media.mark(*found)
        elif kind.endswith(("text", "refusal")) or ("text" in part and part.keys() <= _OF_A_TEXT):
            return self._media.text(first(part, ("text", "content", "refusal")) or "")
        else:
            return self._media.text(given)
        return None

    def call(self, call: Any, role: str = "tool") -> None:
        fields = dict(call) if isinstance(call, Mapping) else {"name": call}
        if isinstance(function := fields.get("function"), Mapping):
            fields |= function
        name = first(fields, ("name", "toolName", "tool_name", "tool", "type"))
        if name is None:
            self.messages.append(Message(role, self._media.text(fields.get("content", fields))))
            return
        arguments = first(fields, (*_ARGUMENTS, *_OF_A_BUILT_IN_TOOL))
        if arguments is not None:
            arguments = from_json(self._media.text(from_json(arguments)))
        step = Message(role, None, str(name), arguments or None)
        self.messages.append(self._with_result(step, fields))
        if self.messages[-1] == step:
            self._unanswered[len(self.messages) - 1] = first(fields, _CALL_ID)

    def _result(self, result: Mapping[str, Any]) -> None:
        wanted, name = first(result, _CALL_ID), result.get("name")
        waiting = self._unanswered
        places = [at for at, known in waiting.items() if wanted and known == wanted] or [
            at
            for at, known in waiting.items()
            if not (wanted and known) and name in (None, self.messages[at].name)
        ]
        if places:
            del waiting[places[0]]
            self.messages[places[0]] = self._with_result(self.messages[places[0]], result)
        else:
            self.messages.append(self._with_result(Message("tool", name=name), result))

    def _with_result(self, step: Message, fields: Mapping[str, Any]) -> Message:
        result, error = first(fields, _RESULT), fields.get("error") or None
        if isinstance(result, list) and result and all(map(_is_content, result)):
            result = "\n".join(self._part(part) or "" for part in result)
        if error is None and (fields.get("is_error") or fields.get("status") == "failed"):
            result, error = None, result or "failed"
        # JSON is written in one way, so that every host gives the same request.
        content, error = (
            None if each is None else self._media.text(from_json(each)) for each in (result, error)
        )
        return replace(step, content=content, error=error)


def _result_in(part: Mapping[str, Any]) -> Any:
    named = str(part.get("type")).endswith(("tool_result", "_call_output", "tool_call_response"))
    return part if named else first(part, ("functionResponse", "function_response"))


def _is_content(part: Any) -> bool:
    """Whether the value is a content block, as opposed to data that a tool returned."""
    if not isinstance(part, Mapping):
        return False
    return ("text" in part and str(part.get("type")).endswith("text")) or bool(_media_in(part))
