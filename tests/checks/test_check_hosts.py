import socket
from pathlib import Path

import pytest

from judgepack.core.errors import InputError, JudgeError
from judgepack.files.runs import read_run
from judgepack.promptfoo import check
from support.server import completion

# The main rubric has dimensions, and no judge is set.
CITES = {"type": "regex", "pattern": r"\[\d\]"}
CONFIG = {"rubric": {"extends": "default", "checks": {"cites": CITES, "rouge_l": {"min": 0.4}}}}


def outcomes(run):
    return [row["success"] for row in run.results]


def test_the_rag_example(example, promptfoo, server):
    example("rag")
    run = promptfoo()
    assert outcomes(run) == [True, True, False]
    assert "Missing '5 working days'" in run.results[2]["gradingResult"]["reason"]
    assert len(server.requests) == 2


def test_the_extraction_example(example, promptfoo):
    example("extraction")
    run = promptfoo()
    assert outcomes(run) == [True, True, False]
    assert run.results[2]["namedScores"] == {"json_schema": 1, "field_f1": pytest.approx(2 / 3)}


def test_the_scoring_api_example(example, promptfoo):
    example("scoring_api")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = str(free.getsockname()[1])
    for path in (Path("server.cjs"), Path("judgepack.yaml")):
        path.write_text(path.read_text("utf-8").replace("18765", port), "utf-8")
    run = promptfoo()
    assert outcomes(run) == [True, True, False]
    assert [row["score"] for row in run.results] == [1, 1, 0.5]


def test_what_promptfoo_lets_an_assert_see_of_latency(promptfoo, write, server):
    write(
        "own.cjs",
        "module.exports = class { id() { return 'own' }"
        " async callApi(p) { return p == 'timed' ? {output: p, latencyMs: 40000} : {output: p} } }",
    )
    chat = {"id": "openai:chat:m", "config": {"apiBaseUrl": server.url, "apiKey": "none"}}
    server.script = lambda request: completion("Hello.")
    latency = {"type": "javascript", "value": "file://judgepack_asserts.cjs:check"}
    tests = [{"assert": [latency | {"config": {"type": "latency", "max_ms": 20000}}]}]
    suite = {"providers": ["file://own.cjs", chat], "prompts": ["timed", "untimed"], "tests": tests}
    write("promptfooconfig.yaml", suite)
    timed, untimed, *chats = promptfoo().results
    assert (timed["success"], timed["score"]) == (False, 0.5)
    # Older promptfoo records a JavaScript assert that throws as an ERROR, with no grading result.
    assert "No 'latency_ms' was recorded" in untimed["error"]
    errors = [result.error for _, result in read_run("results.json") if result.error]
    assert errors[0].startswith("The check 'latency' has no score")
    assert [row["success"] for row in chats] == [True, True]


@pytest.mark.parametrize(
    ("config", "passed", "scores"),
    [
        ({"name": "cites"}, False, {"cites": 0}),
        ({"name": "cites", "forbidden": True}, True, {"cites": 1}),
        ({"name": "rouge_l"}, True, {"rouge_l": 0.5}),
        ({"name": "rouge_l", "threshold": 0.6}, False, {"rouge_l": 0.5}),
        ({"name": "rouge_1"}, False, {"rouge_1": 0.5}),
        ({"type": "rouge_1", "min": 0.5}, True, {"rouge_1": 0.5}),
        ({"type": "exact_match", "name": "same", "reference_var": "gold"}, True, {"same": 1}),
        (
            {"type": "required_keywords", "words": list("今天下雪")},
            False,
            {"required_keywords": 0.75},
        ),
        ({"type": "json_schema", "schema": {"type": "object"}}, False, {"json_schema": 0}),
    ],
)
def test_the_assert(write, config, passed, scores):
    write("judgepack.yaml", CONFIG)
    variables = {"reference": "今天很热", "gold": "今天下雨"}
    graded = check("今天下雨", {"config": config, "vars": variables})
    assert (graded["pass"], graded["namedScores"]) == (passed, scores)
    assert [graded["score"]] == list(scores.values())


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({}, "Give the 'name'"),
        ({"name": "cite"}, "Did you mean 'cites'"),
        ({"type": "regex", "patern": "a"}, "config: patern: Unknown key. Did you mean 'pattern'"),
        ({"type": "bleu"}, "'reference' is missing"),
    ],
)
def test_the_assert_raises_where_there_is_no_score(write, config, words):
    write("judgepack.yaml", CONFIG)
    with pytest.raises(JudgeError, match=words):
        check("a", {"config": config})


def test_the_metric_in_deepeval(write):
    from deepeval import evaluate
    from deepeval.evaluate import DisplayConfig
    from deepeval.metrics.utils import copy_metrics
    from deepeval.test_case import LLMTestCase

    from deepeval_metrics import CheckMetric

    write("judgepack.yaml", CONFIG)
    metrics = [
        CheckMetric("cites"),
        CheckMetric("rouge_l"),
        CheckMetric("rouge_l", threshold=0.9, name="strict"),
        CheckMetric("required_keywords", words=["今天", "下雪"]),
        CheckMetric("latency", max_ms=1000),
        CheckMetric("cost", max_cost=1),
    ]
    assert [copy.judge for copy in copy_metrics(metrics)] == [each.judge for each in metrics]
    case = LLMTestCase(
        input="?", actual_output="今天下雨[1]", expected_output="今天很热啊", completion_time=2
    )
    quiet = DisplayConfig(show_indicator=False, print_results=False)
    rows = evaluate([case], metrics, display_config=quiet).test_results[0].metrics_data
    assert {row.name: (row.score, row.success) for row in rows} == {
        "cites": (1, True),
        "rouge_l": (0.4, True),
        "strict": (0.4, False),
        "required_keywords": (0.5, False),
        "latency": (0.5, False),
        "cost": (None, False),
    }
    assert "set token_cost" in rows[-1].error
    with pytest.raises(InputError, match="Did you mean 'pattern'"):
        CheckMetric("regex", patern="a")
