"""Retries, back-off and deadlines for requests over HTTP."""

import random
from collections.abc import Callable
from time import monotonic, sleep
from typing import Any

from judgepack.core.endpoint import Connection, Price
from judgepack.core.errors import JudgeError, StopError
from judgepack.llm.credentials import Credentials, public_address, public_body
from judgepack.llm.dialect import Body
from judgepack.llm.failures import Failure, find_failure, parse_json
from judgepack.llm.gateway import Gateway, Receipt
from judgepack.llm.reply import token_counts
from judgepack.llm.store import Attempt
from judgepack.llm.transport import Transport

FIRST_WAIT = 0.5
_LONGEST_WAIT = 16
# A per-minute throttle outlasts the ordinary retries.
_THROTTLE_SECONDS = 75
# After this many requests in a row have failed every retry, the service counts as down.
_OUTAGE = 20


class Service:
    """Posts JSON to one URL. It obeys the limits, retries, and records every attempt."""

    def __init__(
        self,
        url: str,
        connection: Connection,
        gateway: Gateway,
        *,
        name: str = "",
        key_variable: str | None = None,
        price: Price | None = None,
    ) -> None:
        """`name` tells apart the models at one address, each of which has its own limits."""
        self._credentials = Credentials(url, connection, key_variable)
        self._address: str = self._credentials.scrub(public_address(url))
        self._name = f"{self._address} {name}"
        self._connection = connection
        self._gateway = gateway
        self._price = price
        self._transport = Transport(url, self._credentials.headers)
        self._ever_reached = False
        self._failed_in_a_row = 0

    def post(
        self,
        body: Body,
        key: str,
        receipt: Receipt,
        *,
        expect: str | None = None,
        revise: Callable[[Body, str], Body | None] = lambda body, complaint: None,
    ) -> tuple[Body, Body]:
        """The reply, which holds the field `expect`, and the request that got it.

        `revise` gets the service's error message, and may return a changed request to try.
        """
        limits, halted = self._connection, self._gateway.halted
        spent = 0.0  # Waiting for our own rate limit does not count against the deadline.
        failures = 0
        try:
            while True:
                if error := (self._gateway.halted or {}).get(self._name):
                    raise StopError(str(error))
                self._gateway.limiter.admit(self._name, limits)
                started = monotonic()
                timeout = min(limits.timeout, limits.deadline - spent)
                payload, failure = self._attempt(body, key, receipt, expect, timeout)
                spent += monotonic() - started
                if failure is None:
                    self._failed_in_a_row = 0
                    return payload, body
                if spent < limits.deadline and (revised := revise(body, failure.complaint)):
                    body = revised
                    continue
                failures += 1
                wait = self._wait_after(failure, failures, spent)
                sleep(wait)
                spent += wait
        except StopError as stop:
            if halted is not None:
                halted.setdefault(self._name, stop)
            raise

    def _wait_after(self, failure: Failure, failures: int, spent: float) -> float:
        """How long to wait before the next attempt. Raises if there is to be none."""
        if failure.action in ("stop", "fail"):
            raise (StopError if failure.action == "stop" else JudgeError)(failure.message)
        limits = self._connection
        backoff = min(FIRST_WAIT * 2.0 ** (failures - 1), _LONGEST_WAIT)
        wait = max(
            failure.wait + backoff * random.uniform(0, 0.2), backoff * random.uniform(0.5, 1)
        )
        throttled = failure.action == "throttle"
        patient = throttled and limits.retries > 0 and spent < _THROTTLE_SECONDS
        if (failures <= limits.retries or patient) and spent + wait < limits.deadline:
            return wait

        message = f"{failure.message} Gave up after {failures} attempt{'s' * (failures > 1)}."
        if failure.wait:
            message += f" The endpoint asked for a wait of {failure.wait:.3g} s."
        self._failed_in_a_row += 1
        out_of_quota = throttled and spent >= _THROTTLE_SECONDS and "quota" in message.lower()
        if out_of_quota or not self._ever_reached or self._failed_in_a_row >= _OUTAGE:
            raise StopError(message)
        raise JudgeError(message)

    def _attempt(
        self, body: Body, key: str, receipt: Receipt, expect: str | None, timeout: float
    ) -> tuple[Any, Failure | None]:
        scrub = self._credentials.scrub
        started = monotonic()
        exchange = self._transport.post(body, timeout)
        seconds = monotonic() - started
        self._ever_reached |= exchange.reached
        # Masked before anything reads it, since endpoints echo keys in their errors.
        exchange = exchange._replace(text=scrub(exchange.text))
        payload = parse_json(exchange.text)
        failure = find_failure(exchange, payload, expect, self._address, self._credentials.advice())
        failure = failure and failure._replace(message=scrub(failure.message))
        outcome = (exchange.text, seconds, exchange.status, failure.message if failure else None)
        request = scrub(public_body(body))
        attempt = Attempt(key, self._address, request, *outcome, *token_counts(payload))
        self._gateway.record(attempt, receipt, self._price)
        return payload, failure
