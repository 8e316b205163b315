"""The protocol against real servers. The model is tiny, so its scores mean nothing."""

import json
import os

import pytest

from judgepack import Case, Config, Judge
from judgepack.llm.asker import Asker, Question
from judgepack.llm.gateway import Gateway, Receipt
from judgepack.llm.models import ChatEndpoint
from support.judges import choose, store_of
from support.pictures import BLUE, RED

pytestmark = pytest.mark.real_model

RUBRIC = {
    "dimensions": {"polite": {"description": "Polite."}, "相关": {"description": "On topic."}}
}
CASE = Case(input="Hello!", output="你好！")


@pytest.fixture
def served(monkeypatch, write):
    def use(variable, model, **config):
        if variable not in os.environ:
            pytest.skip(f"{variable} names no server; scripts/test and .ci/run start them")
        monkeypatch.setenv("JUDGE_BASE_URL", os.environ[variable])
        monkeypatch.setenv("JUDGE_MODEL", model or os.environ["TEST_JUDGE_MODEL"])
        write("judgepack.yaml", {"rubric": RUBRIC, **config})

    return use


SUITE = """
from deepeval import assert_test
from deepeval.test_case import LLMTestCase
from deepeval_metrics import RubricMetric

def test_it():
    assert_test(LLMTestCase(input="Hello!", actual_output="你好！"), [RubricMetric()])
"""


def run_both_hosts(write, promptfoo, deepeval):
    asserts = [{"type": "python", "value": "file://judgepack_asserts.py:rubric"}]
    tests = [{"vars": {"question": CASE.input}, "assert": asserts}]
    write("promptfooconfig.yaml", {"providers": ["echo"], "prompts": [CASE.output], "tests": tests})
    write("test_suite.py", SUITE)
    return promptfoo().results[0], deepeval("test_suite.py").results[0]["metricsData"][0]


def test_a_real_reply_that_is_cut_off_is_an_error_in_both_hosts(
    served, write, promptfoo, deepeval, cli
):
    served("TEST_JUDGE_URL", None, judge={"max_tokens": 3})
    row, metric = run_both_hosts(write, promptfoo, deepeval)
    assert (row["success"], row["namedScores"], metric.get("score")) == (False, {}, None)
    assert "unreadable twice" in row["error"]
    assert "unreadable twice" in metric["error"]
    attempts = cli("show", metric["error"].split()[-1].strip(")"), "--json").json["attempts"]
    assert [attempt["status"] for attempt in attempts[-2:]] == [200, 200]
    assert [attempt["request"]["max_tokens"] for attempt in attempts[-2:]] == [3, 6]
    assert attempts[-1]["prompt_tokens"] > 100


def test_llama_server_follows_the_schema_and_both_hosts_get_its_scores(
    served, write, promptfoo, deepeval
):
    served("TEST_SCHEMA_URL", "judge", judge={"max_tokens": 300, "body": {"repeat_penalty": 1.3}})
    row, metric = run_both_hosts(write, promptfoo, deepeval)
    result = Judge.from_config().score(CASE)
    assert (result.error, result.usage.requests) == (None, 0)
    assert "format=json_schema" in result.signature
    assert row["score"] == metric["score"] == result.score
    assert list(row["namedScores"]) == ["polite", "相关"]


def test_llama_server_gives_a_winner_with_its_probability(served):
    body = {"repeat_penalty": 1.3, "logprobs": True, "top_logprobs": 1}
    served("TEST_SCHEMA_URL", "judge", judge={"max_tokens": 300, "body": body})
    judge = Judge.from_config()
    choice = choose(CASE, Case(output="Go away."))
    assert choice.error is None
    assert 0 < choice.probability < 1
    reply = json.loads(store_of(judge).judgement(choice.judgement)["attempts"][-1]["reply"])
    assert list(json.loads(reply["choices"][0]["message"]["content"])) == ["reason", "winner"]


def test_llama_server_refuses_a_case_that_overflows_its_window(served):
    served("TEST_SCHEMA_URL", "judge")
    result = Judge.from_config().score(Case(input="Q", output="A", context="word " * 6000))
    assert "overflows the judge's context" in result.error
    assert result.usage.requests == 1


def test_a_vision_model_sees_the_image_that_a_case_holds(served):
    served("TEST_VISION_URL", os.environ.get("TEST_VISION_MODEL"), judge={"max_tokens": 30})
    config = Config.load()
    asker = Asker(ChatEndpoint(config.judge), config.judge, Gateway(config))
    # The model is too small to write a verdict, so it is asked what it sees.
    for url, colour in [(RED, "red"), (BLUE, "blue")]:
        case = Case(input="What colour is this image? Answer in one word.", images=[url])
        asked = Question(
            "Be brief.", case.input, {}, lambda reply, *_: reply.text, str, 0, case.images
        )
        assert colour in asker.ask(asked, Receipt()).value.lower()


@pytest.mark.parametrize(
    ("variable", "model"), [("TEST_JUDGE_URL", None), ("TEST_SCHEMA_URL", "judge")]
)
def test_a_text_model_gives_an_error_for_an_image(served, variable, model):
    served(variable, model, judge={"max_tokens": 3})
    assert "takes no images" in Judge.from_config().score(CASE.with_images([RED])).error
