"""A chat completion, reduced to what judging needs."""

import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from judgepack.core.errors import JudgeError, UnreadableReplyError
from judgepack.core.text import as_text, count_han, shorten

# No model's window is under 2,048 tokens, so a prompt that can be this short is never cut.
_TOKENS_THAT_ALWAYS_FIT = 1500
_PUNCTUATION = r"!-/:-@\[-`{-~"


class CutOffError(UnreadableReplyError):
    """The reply ran into a token limit."""


@dataclass(frozen=True)
class Reply:
    text: str
    """The content alone. Reasoning fields hold drafts, and are never read."""
    finish_reason: Any = None
    refusal: Any = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    logprobs: Any = None
    settings: str = ""
    """The decoding settings that were really sent."""
    model: str = ""
    """The model that the endpoint says it used."""

    @classmethod
    def parse(cls, payload: Mapping[str, Any], settings: str = "") -> "Reply":
        match payload:
            case {"choices": [{"message": dict() as message} as choice, *_]}:
                pass
            case _:
                raise JudgeError(f"Not a chat completion: {shorten(as_text(payload), 200)}")
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(
                str(part.get("text") or "")
                for part in content
                if isinstance(part, dict) and part.get("type", "text") in ("text", "output_text")
            )
        ending = (choice.get("finish_reason"), message.get("refusal"))
        details = (choice.get("logprobs"), settings, shorten(str(payload.get("model") or ""), 100))
        return cls(as_text(content), *ending, *token_counts(payload), *details)

    @property
    def tokens(self) -> int:
        return (self.prompt_tokens or 0) + (self.completion_tokens or 0)

    def probabilities(self, values: re.Pattern[str]) -> list[float]:
        """The probability of each match of the pattern's group, if the endpoint gave any."""
        try:
            tokens = [(each["token"], float(each["logprob"])) for each in self.logprobs["content"]]
            text = "".join(token for token, _ in tokens)
        except (KeyError, TypeError, ValueError):
            return []
        ends = list(accumulate(len(token) for token, _ in tokens))
        spans = (
            tokens[bisect_right(ends, found.start(1)) : bisect_left(ends, found.end(1)) + 1]
            for found in values.finditer(text)
        )
        return [math.exp(min(0, sum(logprob for _, logprob in span))) for span in spans]

    def require_whole(self, prompt: str) -> None:
        """Raise unless the judge saw the whole prompt and finished its answer."""
        if self.refusal:
            raise JudgeError(f"The judge refused: {shorten(as_text(self.refusal), 200)}")
        if self.finish_reason == "content_filter":
            raise JudgeError("The endpoint's content filter stopped the reply.")
        least = fewest_tokens(prompt)
        if least > _TOKENS_THAT_ALWAYS_FIT and 0 < (self.prompt_tokens or 0) < 0.9 * least:
            raise JudgeError(
                f"The endpoint truncated the prompt: it read {self.prompt_tokens:,} tokens of at "
                f"least {least:,}. Raise the model's context window (num_ctx in Ollama)."
            )
        if self.finish_reason in ("length", "max_tokens", "insufficient_system_resource"):
            raise CutOffError("it was cut off at the token limit")
        if not self.text.strip():
            raise UnreadableReplyError("it was empty")


def fewest_tokens(text: str) -> int:
    """A count that no tokeniser goes under, also for JSON and tables that have no spaces.

    It is a token for each word, for up to four digits, for punctuation that is in a run or follows
    a digit, and for 2.2 Chinese characters.
    """
    pieces = (
        rf"[^\s\d{_PUNCTUATION}\u4e00-\u9fff]+|\d{{1,4}}|(?<=\d)[,;:.|-]|[{_PUNCTUATION}]{{2,}}"
    )
    return len(re.findall(pieces, text)) + int(count_han(text) / 2.2)


def token_counts(payload: Any) -> tuple[int | None, int | None]:
    """Prompt and completion tokens. Missing counts are unknown, not zero."""
    usage = payload.get("usage") if isinstance(payload, Mapping) else None
    counts = usage if isinstance(usage, Mapping) else {}
    prompt, completion = (
        count if isinstance(count := counts.get(name), int) and 0 <= count < 10**9 else None
        for name in ("prompt_tokens", "completion_tokens")
    )
    return prompt, completion
