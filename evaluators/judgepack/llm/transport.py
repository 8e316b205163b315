"""One HTTP POST, bounded in time and size."""

import json
import time
from collections.abc import Mapping
from typing import Any, NamedTuple

import requests
import urllib3

from judgepack.core.threads import in_background
from judgepack.core.version import __version__

MAX_REPLY_BYTES = 16_000_000
_CONNECT_SECONDS = 10


class Exchange(NamedTuple):
    """What came back. Without a status, the text says why nothing did."""

    status: int | None
    text: str
    headers: Mapping[str, str] = {}
    reached: bool = True


class Transport:
    """Uses requests' adapter without a Session, so that it ignores redirects and .netrc."""

    def __init__(self, url: str, headers: Mapping[str, str]) -> None:
        standard = {"Content-Type": "application/json", "User-Agent": f"judgepack/{__version__}"}
        self._template = requests.Request("POST", url, standard | dict(headers)).prepare()
        self._adapter = requests.adapters.HTTPAdapter(pool_maxsize=1024)
        # Proxies and certificates are looked up once; it costs as much as a request.
        environment = requests.Session().merge_environment_settings(url, {}, True, None, None)
        self._options: dict[str, Any] = dict(environment)

    def post(self, body: Mapping[str, Any], timeout: float) -> Exchange:
        # A socket's own timeout starts again with every byte, so it cannot stop a trickle.
        try:
            return in_background(lambda: self._post(body, timeout)).result(timeout)
        except (TimeoutError, requests.ReadTimeout, urllib3.exceptions.ReadTimeoutError):
            advice = "If it is slow, raise 'timeout' and 'deadline' or lower the concurrency."
            return Exchange(None, f"timed out after {timeout:.3g} s. {advice}")
        except (requests.RequestException, urllib3.exceptions.HTTPError, OSError) as error:
            cause: BaseException = error
            while cause.__context__:
                cause = cause.__context__
            unreached = bool(error.args) and isinstance(
                error.args[0], urllib3.exceptions.MaxRetryError
            )
            return Exchange(None, f"{type(cause).__name__}: {cause}", reached=not unreached)

    def _post(self, body: Mapping[str, Any], timeout: float) -> Exchange:
        give_up = time.monotonic() + timeout
        request = self._template.copy()
        request.prepare_body(json.dumps(body, ensure_ascii=False).encode(), None)
        limits = (min(_CONNECT_SECONDS, timeout), timeout)
        with self._adapter.send(request, timeout=limits, **self._options) as response:
            content = bytearray()
            while chunk := response.raw.read1(1 << 16, decode_content=True):
                content += chunk
                if time.monotonic() > give_up:
                    raise TimeoutError
                if len(content) > MAX_REPLY_BYTES:
                    return Exchange(413, f"The reply is over {MAX_REPLY_BYTES:,} bytes.")
            return Exchange(
                response.status_code, content.decode(errors="replace"), response.headers
            )
