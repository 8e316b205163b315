"""Recognise API keys, and remove credentials from URLs."""

import re
from collections.abc import Callable

MASK = "[hidden]"

_UNBROKEN = re.compile(r"[A-Za-z\d]{16,}")
_CHANGE = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])")
_PREFIXED = re.compile(r"(?:[spr]k|key|token|secret)[-_].{8}")
_NAMES_A_KEY = re.compile(r"(?:api[-_]?)?(?:key|token|secret)", re.IGNORECASE)
_URL = re.compile(r"://(?:[^\s/?#]*@)?(?P<host>[^\s/?#]*)(?P<path>[^\s?#]*)\S*")


def looks_random(text: str) -> bool:
    """True of a key or a hash, and not of a name such as Llama-3.1-70B-Instruct."""
    runs = _UNBROKEN.findall(text)
    mixed = any(not (run.isalpha() or run.isdigit()) for run in runs)
    return mixed or (len(text) >= 16 and 4 * len(_CHANGE.findall(text)) >= len(text))


def keys_in_path(path: str) -> list[str]:
    """The parts of a URL's path that may be credentials."""
    parts = path.split("/")
    return [
        part
        for before, part in zip(["", *parts], parts, strict=False)
        if looks_random(part)
        or _PREFIXED.match(part)
        or re.fullmatch(r"[\da-fA-F-]{36}", part)
        or (len(part) >= 8 and _NAMES_A_KEY.fullmatch(before))
    ]


def hide_keys(path: str, mask: Callable[[str], str] = lambda key: MASK) -> str:
    keys = set(keys_in_path(path))
    return "/".join(mask(part) if part in keys else part for part in path.split("/"))


def without_credentials(text: str) -> str:
    """The text with each URL reduced to its host and path, and any key in the path hidden."""
    return _URL.sub(lambda url: f"://{url['host']}{hide_keys(url['path'])}", text)
