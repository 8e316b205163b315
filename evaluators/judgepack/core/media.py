"""Images, audio and video in a case's texts.

A text holds a short mark such as [image:kdpcbmaehfol] where the media was. The case keeps each
image once, under the name in its mark. Other media are only marked, so that they can be refused.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from judgepack.core.errors import JudgeError
from judgepack.core.text import as_text, digest, shorten

MAX_IMAGE_BYTES = 20_000_000
MARK = r"\[(image|audio|video|document):([a-p]{12})\]"

# A data URL that is very short or ends in dots is only an example, and stays as text.
DATA_URL = (
    r"data:((?:image|audio|video)/[\w.+-]+|application/pdf)(?:;[\w=.-]+)*?;base64,"
    r"[A-Za-z0-9+/]{48,}+={0,2}+(?!\.\.\.|…)"
)
# Letters only, so that redaction cannot mistake an image's name for a phone number.
_LETTERS = str.maketrans("0123456789", "ghijklmnop")


class Media:
    """Replaces media with marks, and collects the images."""

    def __init__(self, images: Mapping[str, str] = {}) -> None:
        self.images = dict(images)

    def mark(self, kind: str, source: str) -> str:
        """`kind` is a media type such as image/png, or its first word."""
        kind = kind.partition("/")[0]
        name = digest(source, 12).translate(_LETTERS)
        if kind == "image":
            self.images.setdefault(name, source)
        return f"[{kind if kind in ('image', 'audio', 'video') else 'document'}:{name}]"

    def text(self, value: Any) -> str:
        """The value as text, with a mark for each data URL."""
        text = as_text(value)
        if ";base64," not in text:
            return text
        return re.sub(DATA_URL, lambda found: self.mark(found[1], found[0]), text)


def has_media(text: str) -> bool:
    return re.search(MARK, text) is not None


def images_in(text: str, images: Mapping[str, str]) -> list[str]:
    """The URLs of the images that the text marks."""
    names = dict.fromkeys(name for _, name in re.findall(MARK, text))
    return [images[name] for name in names if name in images]


def with_urls(text: str, images: Mapping[str, str]) -> str:
    """The text as it was before its images were marked."""
    return re.sub(MARK, lambda found: images.get(found[2], found[0]), text)


def require_showable(texts: Iterable[str], images: Mapping[str, str]) -> None:
    """Raise unless a judge can be shown all the media that the texts mark."""
    for kind, name in (found for text in texts for found in re.findall(MARK, text)):
        if kind != "image":
            what = "a document such as a PDF" if kind == "document" else kind
            raise JudgeError(
                f"The case holds {what}, which a judge cannot be shown. Give it as text."
            )
        if name not in images:
            raise JudgeError(f"The case's 'images' lack [image:{name}], which its text refers to.")
        if not (url := images[name]).startswith(("data:image/", "https://", "http://")):
            raise JudgeError(
                f"The image '{shorten(url, 80)}' cannot be shown. Give a data URL, a web address, "
                "or an image file under the folder of the cases or the working directory."
            )
        if len(url) * 3 // 4 > MAX_IMAGE_BYTES:
            raise JudgeError(f"An image is over the limit of {MAX_IMAGE_BYTES // 10**6} MB.")


def as_content(text: str, images: Mapping[str, str], *, numbered: bool = False) -> Any:
    """A chat message's content: the text, or OpenAI's parts where it marks images.

    With `numbered`, each image is sent once after a label, and later marks are that label alone.
    """
    parts: list[dict[str, Any]] = []
    numbers: dict[str, int] = {}
    waiting, start = "", 0
    for found in re.finditer(MARK, text) if images else ():
        if (name := found[2]) not in images:
            continue
        is_new = name not in numbers
        label = f"[image {numbers.setdefault(name, len(numbers) + 1)}]" if numbered else ""
        waiting, start = waiting + text[start : found.start()] + label, found.end()
        if is_new or not numbered:
            parts += _text_part(waiting)
            parts.append({"type": "image_url", "image_url": {"url": images[name]}})
            waiting = ""
    return parts + _text_part(waiting + text[start:]) if parts else text


def _text_part(text: str) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text}] if text.strip() else []


def content_text(content: Any) -> str:
    """The text of what `as_content` gave."""
    return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
