"""Where a model is served, and how it is asked."""

from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from judgepack.core.document import Sentence, Settings, problem


def _url(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise problem("Give a full address, such as http://localhost:11434/v1.")
    return url


def _variable_name(name: str) -> str:
    if not (name.isascii() and name.isidentifier()):
        raise problem("Give the name of an environment variable, never the key itself.")
    return name


Url = Annotated[Sentence, AfterValidator(_url)]
VariableName = Annotated[str, AfterValidator(_variable_name)]


class Connection(Settings):
    """What every service that judgepack calls has in common."""

    api_key_env: VariableName | None = None
    """The variable that holds the key."""
    api_key_header: Sentence | None = None
    """Send the bare key in this header, instead of 'Authorization: Bearer'."""
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    timeout: float = Field(default=120, gt=0, le=86_400)
    """Seconds for one attempt, to the last byte of the reply."""
    deadline: float = Field(default=300, gt=0, le=86_400)
    """Seconds for all attempts at one request, and the waits between them."""
    retries: int = Field(default=4, ge=0, le=100)
    requests_per_minute: float | None = Field(default=None, gt=0)
    max_requests: int | None = Field(default=None, ge=0)
    """The most requests that one run may send."""


class Price(Settings):
    """The cost of a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)

    def of(self, prompt_tokens: int, completion_tokens: int) -> float:
        return (self.input * prompt_tokens + self.output * completion_tokens) / 1e6


class JudgeSettings(Connection):
    """A judge behind an OpenAI-compatible chat endpoint."""

    model: Sentence | None = None
    base_url: Url | None = Field(default=None, repr=False)
    temperature: float | None = Field(default=0, ge=0)
    max_tokens: int | None = Field(default=None, gt=0)
    reply_format: Literal["schema", "json", "text"] = "schema"
    """The strictest form to ask for. A refused form gives way to the next."""
    body: dict[str, Any] = Field(default_factory=dict)
    """Further fields for every request, such as reasoning_effort."""
    per_dimension: bool = False
    """Ask one request a dimension, so that one fault cannot colour every score."""
    samples: int = Field(default=1, ge=1, le=100)
    sample_temperature: float = Field(default=0.7, gt=0)
    vote: Literal["median", "majority"] = "median"
    concurrency: int = Field(default=8, ge=1, le=1024)
    """Requests in flight from the command line and Python. Hosts set their own."""
    price: Price | None = None
