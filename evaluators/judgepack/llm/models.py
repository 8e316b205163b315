"""The two kinds of judge: an OpenAI-compatible endpoint, and a function from prompt to text."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol
from urllib.parse import urlsplit

from judgepack.core.endpoint import JudgeSettings
from judgepack.core.errors import InputError, JudgeError
from judgepack.core.media import content_text
from judgepack.core.result import Usage
from judgepack.core.text import as_text, digest, shorten
from judgepack.llm.credentials import Credentials, Secrets, public_address
from judgepack.llm.dialect import Body, Dialect, describe_settings
from judgepack.llm.gateway import Gateway, Receipt
from judgepack.llm.reply import Reply, fewest_tokens, token_counts
from judgepack.llm.store import Attempt, StoredValue
from judgepack.llm.truncation import with_truncation_tested

if TYPE_CHECKING:
    from judgepack.llm.service import Service

NO_JUDGE = (
    "No judge is set. Set JUDGE_BASE_URL and JUDGE_MODEL, or 'base_url' and 'model' under "
    "'judge' in judgepack.yaml (`judgepack init` writes one)."
)

NO_IMAGES = "The case has an image, and this judge takes no images. Use a model that does."


class ChatModel(Protocol):
    name: str
    address: str
    """Part of the store's key, with the name, so that no two models share stored replies."""

    def scrub(self, value: Any) -> Any:
        """The value without this model's secrets."""

    def complete(self, body: Body, key: str, gateway: Gateway, receipt: Receipt) -> Reply: ...


def prompt_text(body: Body) -> str:
    return "\n\n".join(content_text(message["content"]) for message in body["messages"])


def route(base_url: str, path: str) -> str:
    """The URL of an operation, keeping the base's query string."""
    parts = urlsplit(base_url)
    return parts._replace(path=parts.path.rstrip("/").removesuffix(path) + path).geturl()


class ChatEndpoint:
    def __init__(self, settings: JudgeSettings, *, shares_key: bool = True) -> None:
        """`shares_key` is False where JUDGE_API_KEY is meant for another address."""
        if not (settings.model and settings.base_url):
            missing = "model" if settings.base_url else "base_url" if settings.model else None
            raise InputError(NO_JUDGE + (f" Only '{missing}' is missing." if missing else ""))
        self.name = settings.model
        self._url = route(settings.base_url, "/chat/completions")
        self._key_variable = "JUDGE_API_KEY" if shares_key else None
        self._credentials = Credentials(self._url, settings, self._key_variable)
        self.address: str = self.scrub(public_address(self._url))
        self._settings = settings
        self._lock = threading.Lock()
        self._service: Service | None = None
        self._has_vision = False

    def scrub(self, value: Any) -> Any:
        return self._credentials.scrub(value)

    def complete(self, body: Body, key: str, gateway: Gateway, receipt: Receipt) -> Reply:
        dialect = Dialect(gateway.dialects, self.address, self.name)
        post = partial(self._connect(gateway).post, key=key, receipt=receipt, expect="choices")
        payload, sent = post(dialect.apply(body), revise=dialect.propose)
        dialect.confirm()
        text, reply = prompt_text(sent), Reply.parse(payload, describe_settings(sent))
        reply = with_truncation_tested(reply, sent, text, lambda longer: post(longer)[0])
        has_images = isinstance(sent["messages"][-1]["content"], list)
        if has_images and not reply.cut and (reply.prompt_tokens or 0) >= fewest_tokens(text):
            self._require_vision(sent, reply, gateway, receipt)
        return reply

    def _require_vision(self, sent: Body, reply: Reply, gateway: Gateway, receipt: Receipt) -> None:
        """Raise if the server drops images, which shows as the same token count without them.

        That is tested once for each model, and the store remembers a model that passes.
        """
        key = digest([self.address, self.name, "takes images"], 40)

        def try_without_images() -> StoredValue:
            *earlier, last = sent["messages"]
            texts = [part for part in last["content"] if part["type"] == "text"]
            body = sent | {"messages": [*earlier, last | {"content": texts}]}
            payload, _ = self._connect(gateway).post(body, key, receipt, expect="choices")
            if token_counts(payload)[0] == reply.prompt_tokens:
                raise JudgeError(f"{NO_IMAGES} (Its endpoint dropped the image without a word.)")
            return StoredValue(True)

        if not self._has_vision:
            self._has_vision = gateway.once(key, Receipt(), try_without_images).value

    def _connect(self, gateway: Gateway) -> "Service":
        with self._lock:
            if self._service is None:
                # Imported late, since a stored reply needs no HTTP library.
                from judgepack.llm.service import Service

                self._service = Service(
                    self._url,
                    self._settings,
                    gateway,
                    name=self.name,
                    key_variable=self._key_variable,
                    price=self._settings.price,
                )
            return self._service


class FunctionModel:
    """A judge that the caller reaches in its own way, with its own settings and retries.

    `generate` gets the prompt and the JSON schema of the wanted reply, and returns the text
    and its cost, if that is known. A model that takes images has `embed_image`, which gives the
    text that stands for an image's URL in its prompt.
    """

    def __init__(
        self,
        name: str,
        generate: Callable[[str, Any], tuple[str, float | None]],
        address: str = "python",
        embed_image: Callable[[str], str] | None = None,
    ) -> None:
        self.name = name
        self.address = address
        self._secrets = Secrets.in_environment()
        self._generate = generate
        self._embed_image = embed_image

    def scrub(self, value: Any) -> Any:
        """Its key is not known here, so every variable that looks like one is masked."""
        return self._secrets.scrub(value)

    def complete(self, body: Body, key: str, gateway: Gateway, receipt: Receipt) -> Reply:
        prompt = "\n\n".join(self._as_text(message["content"]) for message in body["messages"])
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        started = time.monotonic()
        text, cost, error = "", None, None
        try:
            text, cost = self._generate(prompt, schema)
        except Exception as raised:
            # Whatever the caller's code raises is a judge failure, never a score.
            said = shorten(self.scrub(str(raised)), 400)
            error = f"{self.name} raised {type(raised).__name__}: {said}"
        request = {"model": self.name, "messages": self.scrub(body["messages"])}
        text = self.scrub(as_text(text))
        seconds = time.monotonic() - started
        gateway.record(Attempt(key, self.address, request, text, seconds, error=error), receipt)
        if error:
            raise JudgeError(error)
        receipt.usage.add(Usage(cost=cost))
        return Reply(text, settings="its own")

    def _as_text(self, content: Any) -> str:
        if isinstance(content, str):
            return content
        if self._embed_image is None:
            raise JudgeError(NO_IMAGES)
        return "".join(
            part["text"] if part["type"] == "text" else self._embed_image(part["image_url"]["url"])
            for part in content
        )
