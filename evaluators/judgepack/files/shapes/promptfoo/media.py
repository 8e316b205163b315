"""The images, audio and video that promptfoo's response holds beside its output."""

import base64
import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from judgepack.core.errors import JudgeError
from judgepack.core.text import as_text

_BLOB = r"promptfoo://blob/([0-9a-f]{64})"


def with_media(output: Any, response: Mapping[str, Any]) -> Any:
    """The output with the images, audio and video that the response holds beside it."""
    text = as_text(output)
    urls = [_url(image) for image in response.get("images") or ()]
    if "promptfoo://blob/" in text:
        text = re.sub(_BLOB, lambda found: _blob(found[1]), text)
        output = text
    parts = [{"type": "image_url", "image_url": url} for url in urls if not _is_inline(url, text)]
    parts += [{"type": kind, "url": kind} for kind in ("audio", "video") if response.get(kind)]
    return [{"role": "assistant", "content": [text, *parts]}] if parts else output


def _is_inline(url: str, text: str) -> bool:
    return url.startswith("data:") and url in text


def _url(image: Any) -> str:
    fields = image if isinstance(image, Mapping) else {"data": image}
    if found := re.search(_BLOB, as_text(fields)):
        return _blob(found[1])
    data = str(fields.get("data") or fields.get("url"))
    return data if ":" in data else f"data:{fields.get('mimeType', 'image/png')};base64,{data}"


def _blob(name: str) -> str:
    """promptfoo moves large media out of a response, into a file named by its hash."""
    home = Path(os.environ.get("PROMPTFOO_CONFIG_DIR") or Path.home() / ".promptfoo")
    path = home / "blobs" / name[:2] / name[2:4] / name
    with suppress(OSError, ValueError, KeyError):
        kind = json.loads(path.with_suffix(".meta.json").read_bytes())["mimeType"]
        return f"data:{kind};base64,{base64.b64encode(path.read_bytes()).decode()}"
    raise JudgeError(
        f"The answer's media file is not at {path}. Run promptfoo with PROMPTFOO_INLINE_MEDIA=true."
    )
