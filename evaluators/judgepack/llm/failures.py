"""Classify a failed request: try again, fail this case, or stop the run."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal, NamedTuple

from judgepack.core.text import as_text, shorten
from judgepack.llm.credentials import public_address
from judgepack.llm.dialect import is_refusal
from judgepack.llm.models import NO_IMAGES
from judgepack.llm.transport import Exchange

Action = Literal["retry", "throttle", "fail", "stop"]


def _any_of(*phrases: str) -> re.Pattern[str]:
    return re.compile("|".join(phrases), re.IGNORECASE)


_OVERFLOW = _any_of(
    "context.length",
    "context (size|window)",
    "prompt is too long",
    "range of input length",
    "input token count",
    "maximum model length",
)
_FILTERED = _any_of(
    "content.?filter", "content.?policy", "data.?inspection.?failed", "moderation", "flagged"
)
_SPENT = _any_of(
    "credit.balance",
    "(spend|usage).limit.exceeded",
    "free allocated quota",
    "arrearage",
    "budget.{0,12}exceeded",
    "exceeded.?budget",
    r"quotaId\W+[\w-]{0,80}PerDay",
    r"limit: 0\b",
)
# OpenAI's insufficient_quota means no credit; DashScope's is a throttle that clears in a minute.
_DASHSCOPE = _any_of("aliyun", "alibabacloud", "allocated quota", "AllocationQuota")
_NO_VISION = _any_of(
    r"(image|vision|multi-?modal).{0,60}(not supported|unsupported|only supported)",
    r"(not|n't|no endpoints found that) support.{0,30}(image|vision|multi-?modal)",
    "not a multi-?modal",
    "unknown variant .image_url",
)
_BAD_KEY = _any_of("api.?key.{0,8}(invalid|not valid)", "(invalid|incorrect).{0,3}api.?key")
_BAD_TLS = _any_of("CERTIFICATE_VERIFY_FAILED", "WRONG_VERSION_NUMBER")


class Failure(NamedTuple):
    action: Action
    message: str
    wait: float = 0
    """The seconds that the endpoint asked for."""
    complaint: str = ""
    """The endpoint's error message, if it may name an unsupported parameter."""


def find_failure(
    exchange: Exchange, payload: Any, expected: str | None, address: str, key_advice: str
) -> Failure | None:
    """None for a usable reply: a JSON object that holds the `expected` field."""
    status = exchange.status
    if status is None:
        action: Action = "stop" if _BAD_TLS.search(exchange.text) else "retry"
        advice = "" if exchange.reached else ". Check the address, and that the server is running."
        return Failure(action, f"No reply from {address}: {exchange.text}{advice}")
    if 300 <= status < 400:
        target = public_address(exchange.headers.get("location", "")).partition("?")[0]
        advice = "Keys do not follow redirects: if you trust it, configure that address."
        return Failure("stop", f"{address} redirects to {target}. {advice}")

    error = _error_in(payload)
    if status < 300 and error is None:
        if isinstance(payload, dict) and (expected is None or payload.get(expected)):
            return None
        advice = "If that is always so, check the address and any /v1."
        said = shorten(exchange.text, 200)
        return Failure("retry", f"{address} sent no usable JSON ({said}). {advice}")
    if status < 300:
        status = _inner_status(error)
    words = _words(error) or exchange.text
    evidence = address + (exchange.text if error is None else as_text(error))[:10_000]
    said = f"HTTP {status} from {address}: {shorten(words, 400)}"
    return _classify(status, said, words, evidence, exchange.headers, key_advice)


def _classify(
    status: int, said: str, words: str, evidence: str, headers: Mapping[str, str], key_advice: str
) -> Failure:
    wait = _retry_after(headers)
    no_credit = "insufficient_quota" in evidence and not _DASHSCOPE.search(evidence)
    if status == 401 or _BAD_KEY.search(evidence):
        return Failure("stop", f"The key was refused. {key_advice} ({said})")
    if no_credit or _SPENT.search(evidence) or (status == 402 and not wait):
        return Failure("stop", f"The quota is spent. Add credit, or use another service. ({said})")
    if "request too large" in evidence.lower():  # A 429 that no wait can cure.
        return Failure("fail", f"The case alone is over your rate limit. Shorten it. ({said})")
    if status in (402, 429):
        return Failure("throttle", f"Still throttled; set 'requests_per_minute'. ({said})", wait)
    if _NO_VISION.search(words):
        return Failure("fail", f"{NO_IMAGES} ({said})")
    if _OVERFLOW.search(evidence):
        advice = "Shorten the case, or use a model with a larger window."
        return Failure("fail", f"The case overflows the judge's context. {advice} ({said})")
    if status < 500 and _FILTERED.search(evidence):
        return Failure("fail", f"The endpoint's content filter blocked the case. ({said})")
    if status == 403:
        return Failure("stop", f"Access was refused. {key_advice} ({said})", complaint=words)
    if status in (404, 405):
        advice = "Check the address. For a model, check its name and any /v1 too."
        return Failure("stop", f"Not found. {advice} ({said})", complaint=words)
    passing = status in (408, 409) or status >= 500
    retry = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), passing)
    # Some servers refuse a parameter with a 500. Any other 500 may just quote the request.
    complains = status < 500 or (status == 500 and is_refusal(words))
    return Failure("retry" if retry else "fail", said, wait, words if complains else "")


def _error_in(payload: Any) -> Any:
    if isinstance(payload, list) and payload:  # Gemini wraps its errors in a list.
        payload = payload[0]
    if not isinstance(payload, dict):
        return None
    match payload:
        case {"choices": [{"error": error}, *_]} if error:
            return error
        case {"choices": [{"finish_reason": "error"}, *_]}:
            return "The model failed part of the way through its reply."
        case {"object": "error"}:
            return payload
    return payload.get("error") or None


def _inner_status(error: Any) -> int:
    """The status that an error inside a 200 stands for."""
    details = error if isinstance(error, dict) else {}
    codes = [str(details.get(name)) for name in ("code", "status", "type")]
    for code in codes:
        if re.fullmatch("[45][0-9][0-9]", code):
            return int(code)
    for word, status in [("auth", 401), ("rate", 429), ("quota", 429), ("invalid", 400)]:
        if word in " ".join(codes).lower():
            return status
    return 400 if _FILTERED.search(" ".join(codes)) else 502


def _words(error: Any) -> str:
    if isinstance(error, dict) and error.get("message"):
        # OpenRouter passes the upstream's own words on in metadata.
        details = [error["message"], error.get("param"), error.get("metadata")]
        return " ".join(as_text(detail) for detail in details if detail)
    return as_text(error) if error else ""


def _retry_after(headers: Mapping[str, str]) -> float:
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    return 0


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None
