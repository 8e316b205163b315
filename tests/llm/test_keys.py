import json
from pathlib import Path

import pytest

from judgepack import Case, InputError, Judge
from judgepack.core.endpoint import Connection
from judgepack.llm.credentials import Credentials, public_address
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


@pytest.mark.parametrize("secret", ["sk-abc123", "7c1e9b2a4f6d8e0a3b5c7c1e"])
def test_a_key_in_the_body_or_the_path_is_sent_and_kept_nowhere(server, write, cli, secret):
    in_path = "Zx81Kq0pLm42Tt97Vb35"
    body = {"api_key": secret, "extra": {"Authorization": f"Bearer {secret}"}, "top_k": 3}
    write("judgepack.yaml", {"judge": {"body": body}})
    cases = write("cases.jsonl", [{"id": name, "input": "Q", "output": name} for name in "ab"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUDGE_BASE_URL", server.url.replace("/v1", f"/{in_path}/v1"))
        cli("batch", "prepare", cases, "--out", "batch.jsonl")
        server.first(failure(400, f"No route /{in_path}/v1 for {secret}"))
        runs = [cli("score", cases, "--out", "run.jsonl", "--html", "page.html")]
        runs += [cli("show", name) for name in "ab"]
    assert (server.requests[0].body["api_key"], in_path in server.requests[0].path) == (
        secret,
        True,
    )
    assert "top_k=3" in Path("run.jsonl").read_text()
    assert "api_key" not in Path("batch.jsonl").read_text() + Path("run.jsonl").read_text()
    files = [path for path in Path().rglob("*.*") if path.is_file() and path.suffix != ".yaml"]
    kept = b"".join(map(Path.read_bytes, files)) + "".join(r.out + r.err for r in runs).encode()
    assert secret.encode() not in kept
    assert in_path.encode() not in kept


def test_addresses_keep_their_names_and_stay_apart():
    for name in ("gpt-4o-mini-2024-07-18", "Meta-Llama-3.1-70B-Instruct-FP8", "my-project-123456"):
        assert public_address(f"https://x.test/{name}/v1") == f"https://x.test/{name}/v1"
    one, other = (public_address(f"https://x.test/9f8e7d6c5b4a3928170{n}/v1") for n in "12")
    assert one != other
