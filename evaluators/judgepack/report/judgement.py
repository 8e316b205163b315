"""One stored judgement in full, for `judgepack show`."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from judgepack.core.media import content_text
from judgepack.core.text import as_text, printable


def render_judgement(judgement: Mapping[str, Any]) -> str:
    return printable("\n".join(_lines(judgement)))


def _lines(judgement: Mapping[str, Any]) -> Iterator[str]:
    case = f" of case {judgement['id']}" if judgement["id"] else ""
    outcome = judgement.get("status") or judgement.get("winner") or "error"
    yield f"Judgement {judgement['judgement']}{case}: {outcome}"
    yield judgement["reason"]
    for name, mark in (judgement.get("dimensions", {}) | judgement.get("checks", {})).items():
        yield f"  {name} {mark['score']:.3g}: {mark['reason']}"
    yield judgement["signature"]
    if not judgement["attempts"]:
        yield "\nThe store holds no request for it."
    for place, attempt in enumerate(judgement["attempts"], 1):
        yield f"\n=== Attempt {place} ==="
        yield from _attempt(attempt)


def _attempt(attempt: Mapping[str, Any]) -> Iterator[str]:
    when = datetime.fromtimestamp(attempt["created"]).astimezone().isoformat(" ", "seconds")
    facts = [when, attempt["endpoint"], f"{attempt['seconds']:.2f} s"]
    if attempt["status"]:
        facts.append(f"HTTP {attempt['status']}")
    if attempt["prompt_tokens"] is not None:
        facts.append(f"{attempt['prompt_tokens']} + {attempt['completion_tokens']} tokens")
    yield ", ".join([*facts, f"judgepack {attempt['version']}"])
    if attempt["error"]:
        yield f"Not used: {attempt['error']}"
    request = dict(attempt["request"])
    for message in request.pop("messages", []):
        yield f"--- {message['role']} ---\n{content_text(message['content'])}"
    yield f"--- rest of the request ---\n{as_text(request)}"
    yield f"--- raw reply ---\n{attempt['reply']}"
