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
    tokens_read: int | None = None
    """The prompt's tokens, with any cached ones that the endpoint counts apart."""
    cut: bool | None = None
    """Whether the endpoint cut the prompt, where that was tested."""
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
        model = shorten(str(payload.get("model") or ""), 100)
        counts, logprobs = token_counts(payload), choice.get("logprobs")
        text, read = as_text(content), tokens_read(payload)
        return cls(text, *ending, *counts, logprobs, settings, read, model=model)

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
        if is_too_few(self.tokens_read, prompt) if self.cut is None else self.cut:
            raise JudgeError(
                f"The endpoint truncated the prompt: it read only {self.tokens_read:,} tokens of "
                f"{len(prompt):,} characters. Raise the model's context window (num_ctx in Ollama)."
            )
        if self.finish_reason in ("length", "max_tokens", "insufficient_system_resource"):
            raise CutOffError("it was cut off at the token limit")
        if not self.text.strip():
            raise UnreadableReplyError("it was empty")


def is_too_few(tokens: int | None, prompt: str) -> bool:
    least = fewest_tokens(prompt)
    return least > _TOKENS_THAT_ALWAYS_FIT and 0 < (tokens or 0) < 0.9 * least


def fewest_tokens(text: str) -> int:
    """A lower bound for any tokeniser, also on JSON and tables that have no spaces.

    It is a token for each word, for up to four characters of numbers and their separators, for a
    run of punctuation, and for 2.2 Chinese characters. Long runs of one character are left out.
    """
    text = re.sub(r"(.)\1{2,999}", r"\1\1", text)
    pieces = rf"[^\s\d{_PUNCTUATION}\u4e00-\u9fff]+|\d[\d,;:.|-]{{0,3}}|[{_PUNCTUATION}]{{2,}}"
    return len(re.findall(pieces, text)) + int(count_han(text) / 2.2)


def tokens_read(payload: Any) -> int | None:
    """Cached tokens are a part of `prompt_tokens`, so more of them than that were counted apart."""
    if (prompt := token_counts(payload)[0]) is None:
        return None
    usage = payload["usage"]
    details = usage.get("prompt_tokens_details")
    anthropic = [usage.get("cache_read_input_tokens"), usage.get("cache_creation_input_tokens")]
    standard = [details.get("cached_tokens")] if isinstance(details, Mapping) else []
    cached = max(sum(n for n in each if isinstance(n, int)) for each in (anthropic, standard))
    return prompt + cached if cached > prompt else prompt


def token_counts(payload: Any) -> tuple[int | None, int | None]:
    """Prompt and completion tokens. Missing counts are unknown, not zero."""
    usage = payload.get("usage") if isinstance(payload, Mapping) else None
    counts = usage if isinstance(usage, Mapping) else {}
    prompt, completion = (
        count if isinstance(count := counts.get(name), int) and 0 <= count < 10**9 else None
        for name in ("prompt_tokens", "completion_tokens")
    )
    return prompt, completion
