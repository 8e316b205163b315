import json

import pytest

from judgepack import Case, InputError, Judge
from judgepack.core.endpoint import Connection
from judgepack.llm.credentials import Credentials
from support.server import Response, ScriptedServer, completion, failure

KEY = "sk-live/0123456789+abcdef"
CASE = Case(input="Q", output="A")


@pytest.mark.parametrize(
    ("url", "variable", "sent"),
    [
        ("https://api.openai.com/v1", None, True),
        ("https://api.openai.com.example/v1", None, False),
        ("https://api.openai.com@example.test/v1", None, False),
        ("http://api.openai.com/v1", None, False),
        ("https://example.test/v1", "OPENAI_API_KEY", True),
    ],
)
def test_openais_key_goes_only_to_openai_unless_named(monkeypatch, url, variable, sent):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    headers = Credentials(url, Connection(api_key_env=variable), "JUDGE_API_KEY").headers
    assert headers == ({"Authorization": f"Bearer {KEY}"} if sent else {})


def test_the_starter_config_still_finds_openais_key_for_openai(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    named = Connection(api_key_env="JUDGE_API_KEY")
    assert Credentials("https://api.openai.com/v1", named, "JUDGE_API_KEY").has_key


@pytest.mark.parametrize("place", ["variable", "query", "password", "header"])
def test_no_key_is_kept_or_shown_even_when_the_endpoint_echoes_it(
    server, write, cli, monkeypatch, tmp_path, place
):
    escaped = KEY.replace("/", "%2F").replace("+", "%2B")
    if place == "variable":
        monkeypatch.setenv("JUDGE_API_KEY", KEY + "\n")
    elif place == "query":
        monkeypatch.setenv("JUDGE_BASE_URL", f"{server.url}?key={escaped}")
    elif place == "password":
        monkeypatch.setenv("JUDGE_BASE_URL", server.url.replace("//", f"//me:{escaped}@"))
    else:
        monkeypatch.setenv(
            "JUDGEPACK_CONFIG", str(write("own.yaml", {"judge": {"headers": {"X-Api-Key": KEY}}}))
        )

    def echo(request):
        seen = f"{KEY} {request.path} {json.dumps(request.headers)}"
        if request.section("output") == "bad":
            return failure(400, seen)
        return completion({name: {"reason": seen, "score": 1} for name in request.dimensions})

    server.script = echo
    write(
        "cases.jsonl", [{"id": t, "input": f"Is {KEY} mine?", "output": t} for t in ("ok", "bad")]
    )
    runs = [
        cli("score", "cases.jsonl", "--html", "page.html"),
        cli("show", "ok"),
        cli("show", "bad", "--json"),
    ]
    assert runs[0].code == 3
    assert "[hidden]" in runs[1].out
    kept = b"".join(path.read_bytes() for path in (tmp_path / ".judgepack").iterdir())
    shown = "".join(run.out + run.err for run in runs[1:]) + runs[0].out.partition("Errors,")[2]
    token = server.requests[0].headers.get("Authorization", KEY).split()[-1]
    for secret in ("0123456789", token):
        assert secret.encode() not in kept
        assert secret not in shown


def test_no_request_follows_a_redirect(server, monkeypatch):
    monkeypatch.setenv("JUDGE_API_KEY", KEY)
    with ScriptedServer() as elsewhere:
        server.first(Response("", 307, {"Location": f"{elsewhere.url}/chat/completions"}))
        assert f"redirects to {elsewhere.url}" in Judge.from_config().score(CASE).error
        assert elsewhere.requests == []


def test_a_key_that_cannot_be_a_header_is_refused_unseen(server, monkeypatch):
    monkeypatch.setenv("JUDGE_API_KEY", f"{KEY}\nX-Other: 1")
    with pytest.raises(InputError, match="JUDGE_API_KEY holds a line break") as raised:
        Judge.from_config()
    assert KEY not in str(raised.value)
