import os
from pathlib import Path

import pytest

from judgepack import Case
from judgepack.core.errors import InputError
from support.judges import store_of
from support.server import Response, failure


@pytest.fixture
def remote(server, run):
    def remote(reply, **settings):
        server.script = lambda request: Response(reply)
        return run("remote", {"url": server.url, **settings}, "答案", input="问题", topic="退款")

    return remote


@pytest.mark.parametrize(("score", "status"), [(0.8, "pass"), (0.79, "fail"), (0, "fail")])
def test_remote_defaults(remote, server, score, status):
    result = remote({"score": score})
    assert (result.status, result.checks["remote"].score) == (status, score)
    assert [request.body for request in server.requests] == [{"prompt": "问题", "output": "答案"}]
    assert (result.usage.requests, result.usage.unmetered) == (1, 0)


def test_remote_with_fields_and_a_range_of_its_own(remote, server):
    fields = {"send": {"text": "output", "about": "topic"}, "body": {"v": 2}, "range": [10, 0]}
    reply = {"results": [{"risk": 1}], "why": "低风险"}
    found = remote(reply, score_field="results.0.risk", reason_field="why", **fields)
    assert (found.checks["remote"].score, found.checks["remote"].reason) == (0.9, "低风险")
    assert server.requests[0].body == {"v": 2, "text": "答案", "about": "退款"}


@pytest.mark.parametrize(
    "reply",
    [{}, {"score": None}, {"score": "high"}, {"score": 85}, '{"score": NaN}', "<html>", [0.9]],
)
def test_a_bad_reply_is_an_error_and_is_not_kept(remote, reply):
    result = remote(reply, version=1, retries=0)
    assert (result.status, result.score) == ("error", None)
    assert remote({"score": 1}, version=1).passed


def test_remote_scores_are_reused_only_under_a_version(remote):
    assert remote({"score": 1}).passed
    assert not remote({"score": 0}).passed
    assert remote({"score": 1}, version="a").passed
    assert remote({"score": 0}, version="a").passed
    assert not remote({"score": 0}, version="b").passed


def test_remote_takes_the_judges_retries_and_leaves_a_trace(server, write, judge_of):
    write("judgepack.yaml", {"judge": {"retries": 1}})
    server.script = lambda request: failure(503)
    judge = judge_of("remote", url=server.url)
    result = judge.score(Case(input="Q", output="A"))
    assert "Gave up after 2 attempts" in result.error
    attempts = store_of(judge).judgement(result.judgement)["attempts"]
    assert [attempt["status"] for attempt in attempts] == [503, 503]


def test_a_service_gets_only_the_key_that_is_named_for_it(server, run, remote, write, monkeypatch):
    for name in ("JUDGE_API_KEY", "OPENAI_API_KEY", "SCORER_KEY"):
        monkeypatch.setenv(name, f"secret-of-{name}")
    write("judgepack.yaml", {"judge": {"api_key_env": "JUDGE_API_KEY", "headers": {"A": "secret"}}})
    remote({"score": 1})
    run("semantic_similarity", {"base_url": server.url, "model": "m"}, "a", reference="b")
    assert len(server.requests) == 2
    assert "secret" not in str(server.requests)
    result = remote({"score": 1, "reason": "secret-of-SCORER_KEY"}, api_key_env="SCORER_KEY")
    assert server.requests[-1].headers["Authorization"] == "Bearer secret-of-SCORER_KEY"
    assert "secret" not in result.explain()
    assert not any(b"secret-of" in path.read_bytes() for path in Path(".judgepack").iterdir())


@pytest.fixture
def similarity(server, run):
    def similarity(vectors, output, reference):
        server.script = lambda request: Response(
            {"data": [{"embedding": vectors[request.body["input"]]}], "usage": {"prompt_tokens": 5}}
        )
        settings = {"base_url": server.url, "model": "m", "price": 2}
        return run("semantic_similarity", settings, output, reference=reference)

    return similarity


def test_similarity_is_the_best_cosine_and_each_text_is_paid_once(similarity, server):
    vectors = {"a": [3, 4], "b": [2, 0], "c": [-3, -4]}
    first = similarity(vectors, "a", ["b", "c"])
    assert (first.score, first.usage.cost) == (0.6, pytest.approx(30e-6))
    assert similarity(vectors, "c", "a").score == 0
    assert [request.path for request in server.requests] == ["/v1/embeddings"] * 3


@pytest.mark.parametrize("vector", [None, [], [0, 0], ["1", 2], [float("nan"), 1], [1, 2, 3]])
def test_a_bad_embedding_is_an_error(similarity, vector):
    assert similarity({"a": [1, 0], "b": vector}, "a", "b").status == "error"


@pytest.mark.real_model
@pytest.mark.parametrize(
    ("reference", "same", "other"),
    [
        ("You can return it within 30 days.", "Returns are accepted for a month.", "It may rain."),
        ("订单满 99 元免运费。", "消费达到九十九元就不收配送费。", "明天北京会下雪。"),
        ("The cat is asleep on the sofa.", "猫在沙发上睡觉。", "股市今天大幅下跌。"),
        ("会議は明日の朝です。", "Совещание завтра утром.", "Я люблю яблоки."),
    ],
)
def test_a_real_multilingual_model(run, reference, same, other):
    url, model = os.environ.get("TEST_EMBEDDING_URL"), os.environ.get("TEST_EMBEDDING_MODEL")
    if not (url and model):
        pytest.skip("TEST_EMBEDDING_URL and TEST_EMBEDDING_MODEL name no embedding server")
    near, far, again = (
        run("semantic_similarity", {"base_url": url, "model": model}, text, reference=reference)
        for text in (same, other, same)
    )
    assert near.score > 0.45
    assert far.score < 0.35
    assert (again.score, again.usage.requests) == (near.score, 0)


OWN = """
import sys, threading
from own_checks_neighbour import LIMIT

def short(case, extra=0): return len(case.output) <= LIMIT + extra
def explained(case): return 0.25, case.metadata["why"]
async def waited(case): return {"score": 0.5, "reason": "late"}
def broken(case): return 1 / 0
def leaves(case): sys.exit(0)
def stuck(case): threading.Event().wait(2)
def gives(case, value): return value
"""


@pytest.fixture
def own(write, run, monkeypatch):
    monkeypatch.syspath_prepend("restored-afterwards")
    write("team/own.py", OWN)
    write("team/own_checks_neighbour.py", "LIMIT = 2")
    return lambda name, **settings: run(
        "python", {"function": f"team/own.py:{name}", **settings}, "abc", why="太短"
    )


def test_a_function_of_ones_own(own):
    assert (own("short").score, own("short", options={"extra": 1}).score) == (0, 1)
    assert "python 0.25: 太短" in own("explained").explain()
    assert own("waited").score == 0.5


def test_a_function_that_fails_is_an_error(own, judge_of):
    assert "ZeroDivisionError" in own("broken").error
    assert "SystemExit" in own("leaves").error
    assert "ran for over" in own("stuck", timeout=0.01).error
    for value in (None, 5, "1", [1], {"pass": True}):
        assert "Return True, False" in own("gives", options={"value": value}).error
    with pytest.raises(InputError, match="Did you mean 'short'"):
        own("shrot")
    with pytest.raises(InputError, match=r"absent\.py cannot be loaded"):
        judge_of("python", function="absent.py:f")
