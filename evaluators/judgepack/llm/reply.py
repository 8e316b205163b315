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

# No model's window is under 2,048 tokens, so a prompt of fewer words than this is never cut.
_WORDS_THAT_ALWAYS_FIT = 1500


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
        return cls(
            as_text(content), *ending, *token_counts(payload), choice.get("logprobs"), settings
        )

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
        words = fewest_tokens(prompt)
        if words > _WORDS_THAT_ALWAYS_FIT and 0 < (self.prompt_tokens or 0) < 0.9 * words:
            raise JudgeError(
                f"The endpoint truncated the prompt: it read {self.prompt_tokens:,} tokens of at "
                f"least {words:,}. Raise the model's context window (num_ctx in Ollama)."
            )
        if self.finish_reason in ("length", "max_tokens", "insufficient_system_resource"):
            raise CutOffError("it was cut off at the token limit")
        if not self.text.strip():
            raise UnreadableReplyError("it was empty")


def fewest_tokens(text: str) -> int:
    """A count that no tokeniser goes under: a token a word, or for 2.5 Chinese characters."""
    return len(text.split()) + int(count_han(text) / 2.5)


def token_counts(payload: Any) -> tuple[int | None, int | None]:
    """Prompt and completion tokens. Missing counts are unknown, not zero."""
    usage = payload.get("usage") if isinstance(payload, Mapping) else None
    counts = usage if isinstance(usage, Mapping) else {}
    prompt, completion = (
        count if isinstance(count := counts.get(name), int) and 0 <= count < 10**9 else None
        for name in ("prompt_tokens", "completion_tokens")
    )
    return prompt, completion
