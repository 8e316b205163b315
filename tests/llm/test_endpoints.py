"""Each provider's documented replies, played by the scripted server."""

import socket
import struct
import time
from email.utils import formatdate

import pytest

from judgepack import Case, Judge
from judgepack.llm import service
from support.judges import judge_with
from support.server import Response, completion, failure, fair, marks


def score(output="A", **fields):
    return Judge.from_config().score(Case(input="Q", output=output, **fields))


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def gemini(status, message, **details):
    return Response([{"error": {"code": status, "message": message, **details}}], status)


QUOTA = "You exceeded your current quota, please check your plan and billing details."


@pytest.mark.parametrize(
    "response",
    [
        *(failure(status) for status in (408, 409, 429, 500, 502, 503, 529)),
        reset,
        lambda connection: connection.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{"),
        lambda connection: connection.sendall(b"not HTTP at all"),
        Response("<html>Bad gateway</html>", 502),
        Response("<html>Welcome</html>"),
        Response({"choices": []}),
        Response("[" * 100_000),
        failure(200, "Provider returned error", code=502),
        failure(200, "Rate limited upstream", code=429),
        completion('{"relevance"', "error"),
        failure(400, headers={"x-should-retry": "true"}),
        failure(402, "Credits are on their way", {"Retry-After": "0.01"}),
        failure(
            429, f"{QUOTA} See https://help.aliyun.com/model-studio", code="insufficient_quota"
        ),
        gemini(429, QUOTA, details=[{"quotaId": "GenerateRequestsPerMinutePerProject"}]),
    ],
)
def test_passing_failures_are_retried(server, response):
    server.first(response, response)
    result = score()
    assert (result.status, result.usage.requests) == ("pass", 3)


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (failure(400, "This model's maximum context length is 8192 tokens"), "overflows"),
        (failure(400, "prompt is too long: 210000 tokens > 200000 maximum"), "overflows"),
        (failure(500, "the request exceeds the available context size"), "overflows"),
        (failure(400, "Range of input length should be [1, 30720]"), "overflows"),
        (failure(400, "The response was filtered", code="content_filter"), "content filter"),
        (failure(400, "Inappropriate content", code="data_inspection_failed"), "content filter"),
        (failure(403, "This model requires moderation. Your input was flagged"), "content filter"),
        (failure(429, "Request too large for gpt on tokens per min"), "over your rate limit"),
        (completion("{", "content_filter"), "content filter"),
        (Response({"choices": [{"message": {"refusal": "I can't."}}]}), "refused"),
        (failure(200, "Bad request", code=400), "HTTP 400"),
        (Response({"detail": "Unprocessable"}, 422), "Unprocessable"),
        (failure(500, headers={"x-should-retry": "false"}), "HTTP 500"),
        (Response("x" * 17_000_000), "over 16,000,000 bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_failures_of_one_case_are_not_retried_and_the_run_goes_on(server, response, words):
    server.first(response)
    judge = judge_with(concurrency=1)
    failed, passed = judge.score_many(Case(input="Q", output=text) for text in "AB")
    assert (failed.score, failed.usage.requests, passed.status) == (None, 1, "pass")
    assert words in failed.error


@pytest.mark.parametrize(
    ("response", "words"),
    [
        (failure(401, "Missing bearer token"), "No key was sent: set JUDGE_API_KEY"),
        (failure(200, "No auth credentials found", code=401), "key was refused"),
        (gemini(400, "API key not valid. Please pass a valid API key."), "key was refused"),
        (failure(403, "Project has no access to this model"), "Access was refused"),
        (failure(404, "model 'x' not found"), "check its name"),
        (failure(402, "Insufficient Balance"), "quota is spent"),
        (failure(429, QUOTA, type="insufficient_quota"), "quota is spent"),
        (failure(429, "Stop", code="project_spend_limit_exceeded"), "quota is spent"),
        (failure(429, "Free allocated quota exceeded."), "quota is spent"),
        (failure(400, "Access denied", code="Arrearage"), "quota is spent"),
        (failure(422, "Budget has been exceeded! Current cost: 10"), "quota is spent"),
        (
            gemini(429, QUOTA, details=[{"quotaId": "GenerateRequestsPerDayPerProject"}]),
            "quota is spent",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_hopeless_failures_stop_the_run_but_not_the_next(server, response, words):
    server.first(response)
    judge = judge_with(concurrency=1)
    cases = [Case(input="Q", output=n) for n in range(20)]
    assert all(words in result.error for result in judge.score_many(cases))
    assert len(server.requests) == 1
    assert judge.score(cases[0]).passed


def test_an_outage_ends_in_an_error_and_a_long_one_stops_the_run(server):
    server.script = lambda request: failure(503)
    assert "Gave up after 5 attempts" in score().error
    judge = judge_with(concurrency=1, retries=0)
    results = list(judge.score_many(Case(input="Q", output=n) for n in range(100)))
    assert all(result.error for result in results)
    assert len(server.requests) == 5 + 20


def test_a_closed_port_is_named(server):
    server.shutdown()
    server.server_close()
    assert "Check the address, and that the server is running" in score().error


def test_a_throttle_is_outwaited_beyond_the_ordinary_retries(server):
    server.first(*[failure(429)] * 7)
    assert score().passed


@pytest.mark.parametrize(
    ("headers", "least"),
    [
        (lambda: {"Retry-After": "7"}, 7),
        (lambda: {"retry-after-ms": "2500", "Retry-After": "60"}, 2.5),
        (lambda: {"Retry-After": formatdate(time.time() + 30, usegmt=True)}, 25),
        (lambda: {"Retry-After": "soon"}, 0),
    ],
)
def test_retry_after_is_honoured(server, monkeypatch, headers, least):
    waits = []
    monkeypatch.setattr(service, "sleep", waits.append)
    server.first(failure(429, headers=headers()))
    assert score().passed
    assert least <= waits[0] <= 1.2 * least + 0.1


def test_a_wait_beyond_the_deadline_is_not_begun(server):
    server.first(failure(429, headers={"Retry-After": "86400"}))
    assert "asked for a wait" in score().error


@pytest.mark.parametrize("opening", [b"", b"HTTP/1.1 200 OK\r\nContent-Length: 9999\r\n\r\n"])
def test_the_deadline_covers_a_reply_that_trickles(server, write, opening):
    def trickle(connection):
        connection.sendall(opening)
        for _ in range(400):
            connection.sendall(b" ")
            time.sleep(0.05)

    write("judgepack.yaml", {"judge": {"deadline": 0.4}})
    server.script = lambda request: trickle
    assert "timed out after 0.4 s" in score().error


@pytest.mark.parametrize("context", ["word " * 6000, "汉字" * 6000], ids=["english", "chinese"])
def test_a_silently_truncated_prompt_is_an_error(server, context):
    def reading(tokens):
        return lambda request: completion(
            dict.fromkeys(request.dimensions, 5), prompt_tokens=tokens
        )

    server.script = reading(4096)
    assert "truncated the prompt" in score(context=context).error
    server.script = reading(7100)
    assert score(context=context).passed


@pytest.mark.parametrize(("window", "status"), [(4096, "error"), (8192, "pass")])
def test_a_count_the_size_of_a_window_is_tested(server, window, status):
    def script(request):
        added = len(request.instructions.split()) - len(server.requests[0].instructions.split())
        scores = dict.fromkeys(request.dimensions, 5)
        return completion(scores, prompt_tokens=min(4096 + added, window))

    server.script = script
    assert score(context="word " * 2000).status == status
    assert len(server.requests) == 2


def refusing(refusals):
    def script(request):
        sent = {*request.body, request.body.get("response_format", {}).get("type")}
        sent |= {message["role"] for message in request.body["messages"]}
        return next((reply for name, reply in refusals.items() if name in sent), fair(request))

    return script


UNAVAILABLE = failure(400, "This response_format type is unavailable now")
DIALECTS = {
    "OpenAI's reasoning models": (
        {
            "max_tokens": failure(400, "Use 'max_completion_tokens' instead.", param="max_tokens"),
            "temperature": failure(400, "Only the default (1) is supported.", param="temperature"),
        },
        "format=json_schema,max_completion_tokens=900",
    ),
    "Azure, older API": (
        {"json_schema": failure(400, "json_schema is enabled only for api versions 2024-08-01")},
        "format=json_object,max_tokens=900,temperature=0",
    ),
    "Anthropic": (
        {"temperature": failure(400, "`temperature` is deprecated for this model.")},
        "format=json_schema,max_tokens=900",
    ),
    "DeepSeek": ({"json_schema": UNAVAILABLE}, "format=json_object,max_tokens=900,temperature=0"),
    "Gemini": (
        {"response_format": gemini(400, 'Unknown name "response_format": Cannot find field.')},
        "format=text,max_tokens=900,temperature=0",
    ),
    "Gemini, on whole numbers in an enum": (
        {"json_schema": gemini(400, "Invalid value at 'generation_config.response_schema.enum'")},
        "format=json_object,max_tokens=900,temperature=0",
    ),
    "vLLM, with a template that has no system role": (
        {"system": failure(400, "System role not supported")},
        "format=json_schema,max_tokens=900,system=inline,temperature=0",
    ),
    "OpenRouter": (
        {
            "json_schema": failure(
                404, "No endpoints found that can handle the requested parameters"
            )
        },
        "format=json_object,max_tokens=900,temperature=0",
    ),
    "LiteLLM": (
        {"response_format": failure(400, "x does not support parameters: ['response_format']")},
        "format=text,max_tokens=900,temperature=0",
    ),
}


@pytest.mark.parametrize(("refusals", "sent"), DIALECTS.values(), ids=DIALECTS)
def test_a_dialect_is_learnt_once_and_shows_in_the_signature(server, write, refusals, sent):
    write("judgepack.yaml", {"judge": {"max_tokens": 900}})
    server.script = refusing(refusals)
    first, second, stored = score("A"), score("B"), score("A")
    assert f"|sent:{sent}|" in first.signature
    assert first.signature == second.signature == stored.signature
    assert (first.usage.requests > 1, second.usage.requests, stored.usage.requests) == (True, 1, 0)


def test_dashscope_is_told_not_to_think(server):
    complaint = failure(
        400, "parameter.enable_thinking must be set to false for non-streaming calls"
    )
    server.script = lambda request: (
        marks(request) if "enable_thinking" in request.body else complaint
    )
    assert "enable_thinking=False" in score().signature


def test_an_unrelated_complaint_changes_nothing(server):
    server.first(failure(400, "messages: something else is wrong"))
    assert score().error
    assert "format=json_schema" in score().signature


def test_an_empty_reply_names_the_way_out(server):
    server.script = lambda request: completion(None)
    assert "reply_format: text" in score().error


def test_the_address_is_taken_as_given_with_extra_headers_and_fields(server, write, monkeypatch):
    monkeypatch.setenv("JUDGE_BASE_URL", f"{server.url}/openai/deployments/j/?api-version=2025")
    monkeypatch.setenv("JUDGE_API_KEY", "azure-key")
    write("judgepack.yaml", {"judge": {"headers": {"X-Team": "a"}, "body": {"seed": 7}}})
    assert "seed=7" in score().signature
    [request] = server.requests
    assert request.path == "/v1/openai/deployments/j/chat/completions?api-version=2025"
    assert (request.headers["api-key"], request.headers["X-Team"]) == ("azure-key", "a")
    assert "Authorization" not in request.headers
