"""Send each API key to its own service, and mask it in everything that is stored or shown."""

import base64
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from judgepack.core.endpoint import Connection
from judgepack.core.errors import InputError
from judgepack.core.secrets import MASK, hide_keys, keys_in_path, looks_random
from judgepack.core.text import digest

_SECRET_NAME = re.compile("key|token|secret|sig|code|pass|auth|cookie", re.IGNORECASE)
# Stricter, since a request also has fields such as `max_tokens` and `prompt_cache_key`.
_SECRET_FIELD = re.compile(
    r"(?:(?<!cache[-_])key|(?<!stop_)(?<![eb]os_)token|secret|password|auth(?:orization)?"
    r"|credentials?|cookie)$",
    re.IGNORECASE,
)
_CONTENT = ("messages", "response_format")
# Local servers take stand-ins such as "ollama", and masking those would garble ordinary text.
_SHORTEST_SECRET = 8


def public_address(url: str) -> str:
    """The URL without the credentials that it may carry."""
    parts = urlsplit(url)
    # A random-looking value may be a deployment's id, so it is hashed rather than dropped.
    query = [
        (name, _stand_in(value) if looks_random(value) else value)
        for name, value in parse_qsl(parts.query)
        if not _SECRET_NAME.search(name)
    ]
    host, path = parts.netloc.rpartition("@")[2], hide_keys(parts.path, _stand_in)
    return parts._replace(netloc=host, path=path, query=urlencode(query), fragment="").geturl()


def _stand_in(key: str) -> str:
    return f"hidden-{digest(key, 6)}"


def public_body(body: Mapping[str, Any]) -> dict[str, Any]:
    """A request without the fields that hold credentials."""
    return {
        name: public_body(value) if isinstance(value, Mapping) and name not in _CONTENT else value
        for name, value in body.items()
        if not _is_secret(name, value)
    }


def _is_secret(name: str, value: Any) -> bool:
    return isinstance(value, str | Mapping) and bool(_SECRET_FIELD.search(str(name)))


def _secrets_in(body: Mapping[str, Any], within: bool = False) -> Iterator[str]:
    for name, value in body.items():
        is_secret = within or _is_secret(name, value)
        if isinstance(value, Mapping) and name not in _CONTENT:
            yield from _secrets_in(value, is_secret)
        elif is_secret and isinstance(value, str):
            yield value.rpartition(" ")[2]


class Secrets:
    """Masks some strings, in any spelling that an endpoint may echo them in."""

    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {
            spelling
            for secret in secrets
            if len(secret) >= _SHORTEST_SECRET
            for spelling in (secret, quote(secret, safe=""), json.dumps(secret)[1:-1])
            for spelling in (spelling, spelling.replace("/", "\\/"))
        }
        self._spellings = sorted(spellings, key=len, reverse=True)

    def scrub(self, value: Any) -> Any:
        """A text or a JSON value, with every secret masked."""
        if isinstance(value, str):
            for spelling in self._spellings:
                value = value.replace(spelling, MASK)
        elif isinstance(value, dict) and self._spellings:
            return {name: self.scrub(part) for name, part in value.items()}
        elif isinstance(value, list) and self._spellings:
            return [self.scrub(part) for part in value]
        return value

    @staticmethod
    def in_environment() -> "Secrets":
        named = re.compile("(KEY|TOKEN|SECRET|PASSWORD)$")
        return Secrets(value.strip() for name, value in os.environ.items() if named.search(name))


class Credentials(Secrets):
    """The secrets of one service. `variable` is the one to read where the settings name none."""

    def __init__(self, url: str, connection: Connection, variable: str | None = None) -> None:
        parts = urlsplit(url)
        openai = parts.scheme == "https" and parts.hostname == "api.openai.com"
        self.variable = connection.api_key_env or variable
        if openai and self.variable == variable and not os.environ.get(variable or ""):
            self.variable = "OPENAI_API_KEY"
        key = os.environ.get(self.variable or "", "").strip()
        self.has_key = bool(key)

        self.headers = dict(connection.headers)
        older_azure = "/openai/deployments/" in parts.path
        if key and (header := connection.api_key_header or ("api-key" if older_azure else None)):
            self.headers[header] = key
        elif key:
            self.headers["Authorization"] = f"Bearer {key}"
        for name, value in self.headers.items():
            if not ((name + value).isascii() and (name + value).isprintable()):
                where = self.variable if key and key in value else f"The header '{name}'"
                raise InputError(f"{where} holds a line break or a non-ASCII character. Remove it.")

        named = [*parse_qsl(parts.query), *connection.headers.items()]
        secrets = {key, unquote(parts.password or parts.username or "")}
        if parts.username:  # As the Basic header spells them.
            pair = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
            secrets.add(base64.b64encode(pair.encode()).decode())
        secrets |= {value.rpartition(" ")[2] for name, value in named if _SECRET_NAME.search(name)}
        secrets |= {value for _, value in parse_qsl(parts.query) if looks_random(value)}
        secrets |= {*keys_in_path(parts.path), *_secrets_in(getattr(connection, "body", {}))}
        super().__init__(secrets)

    def advice(self) -> str:
        if self.variable is None:
            return "If it needs a key, name the variable that holds it in 'api_key_env'."
        if self.has_key:
            return f"Check the key in {self.variable}."
        return f"No key was sent: set {self.variable}."
