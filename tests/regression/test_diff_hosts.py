"""`diff` counts all that a host made of a test."""

from pathlib import Path

import pytest

from support.server import failure, fair

OURS = {"type": "javascript", "value": "file://judgepack_asserts.cjs:rubric"}
APP = """module.exports = class {
  id() { return "app"; }
  async callApi(prompt, { vars }) {
    const output = require("./answers.json")[vars.question] ?? process.env.ANSWER;
    if (output === "THROW") throw new Error("The app broke.");
    return { output: output === "NULL" ? null : output };
  }
};"""
SPANS = """
import os
import pytest
from deepeval import assert_test
from deepeval.dataset import Golden
from deepeval.metrics import ExactMatchMetric
from deepeval.test_case import LLMTestCase
from deepeval.tracing import observe, update_current_span, update_current_trace
from deepeval_metrics import RubricMetric

@observe(metrics=[RubricMetric()])
def draft(question):
    update_current_span(test_case=LLMTestCase(input=question, actual_output=os.environ["DRAFT"]))

@observe()
def app(question):
    draft(question)
    update_current_trace(input=question, output="Fine.")

@pytest.mark.parametrize("question", "abcdefgh")
def test_traced(question):
    app(question)
    assert_test(golden=Golden(input=question), metrics=[RubricMetric()] * (question < "e"))

@pytest.mark.parametrize("question", "ijklmnopqrst")
def test_exact(question):
    assert question != os.environ.get("CRASH")
    case = LLMTestCase(input=question, actual_output=os.environ["SAID"], expected_output="Yes")
    assert_test(case, [ExactMatchMetric()])
"""


@pytest.fixture
def evaluate(server, write, promptfoo):
    def run(name, asserts, answer="Fine.", **own):
        """`asserts` has a list for each test. `own` gives some questions another answer."""
        tests = [{"vars": {"question": f"q{n}"}, "assert": each} for n, each in enumerate(asserts)]
        suite = {"prompts": ["{{question}}"], "providers": ["file://app.js"], "tests": tests}
        write("promptfooconfig.yaml", suite)
        write("app.js", APP)
        write("answers.json", str(own).replace("'", '"'))
        promptfoo(ANSWER=answer)
        return Path("results.json").rename(name)

    return run


def test_promptfoos_other_asserts_count(evaluate, cli):
    contains = {"type": "contains", "value": "Fine"}
    polite = {"type": "not-contains", "value": "Go away", "metric": "polite"}
    in_a_set = {"type": "assert-set", "assert": [OURS, contains]}
    asserts = [[OURS, contains]] * 6 + [[in_a_set]] * 6 + [[polite]] * 12
    base, new = evaluate("base.json", asserts), evaluate("new.json", asserts, "Go away.")
    done = cli("diff", base, new, "--json")
    assert (done.code, done.json["pass_rate"]) == (1, {"base": 1, "new": 0})
    verdicts = {name: each["verdict"] for name, each in done.json["asserts"].items()}
    assert (verdicts, done.json["delta"]["value"]) == ({"contains": "worse", "polite": "worse"}, 0)
    assert 'contains 0: Expected output to contain "Fine"' in cli("diff", base, new).text

    cli("score", base, "--out", "rows.jsonl")
    assert "12 judged differently" in cli("diff", "rows.jsonl", new).text


def test_under_not_a_low_score_is_the_good_one(evaluate, cli):
    python = {"type": "not-python", "value": "file://judgepack_asserts.py:rubric"}
    asserts = [[OURS | {"type": "not-javascript"}]] * 7 + [[python]]
    wanted, unwanted = evaluate("low.json", asserts, "all=1"), evaluate("high.json", asserts)
    done = cli("diff", wanted, unwanted, "--json")
    assert (done.code, len(done.json["newly_failing"])) == (1, 8)
    assert cli("diff", unwanted, wanted, "--json").json["verdict"] == "better"


def test_promptfoos_errors_are_told_apart(evaluate, server, cli):
    replies = {"DOWN": failure(400), "BAD": failure(400, "Flagged.", code="content_filter")}
    server.script = lambda request: replies.get(request.section("output")) or fair(request)
    base = evaluate("base.json", [[OURS]] * 6)
    new = evaluate("new.json", [[OURS]] * 6, q0="THROW", q1="NULL", q2="DOWN", q3="BAD")
    cli("score", new, "--out", "rows.jsonl")
    for run in (new, "rows.jsonl"):
        done = cli("diff", base, run, "--json")
        found = [len(done.json[kind]) for kind in ("crashed", "lost", "blocked")]
        assert (done.code, found) == (1, [2, 1, 1])


def test_an_edited_criterion_and_a_deleted_test_leave_the_rest(evaluate, cli):
    old, edited = ([OURS | {"config": {"criteria": text}}] for text in ("Is brief.", "Is short."))
    base = evaluate("base.json", [old] * 21)
    done = cli("diff", base, evaluate("new.json", [edited] + [old] * 19), "--json")
    assert (done.code, done.json["compared"], done.json["missing"]) == (0, 19, 1)


def test_deepevals_spans_and_other_metrics_count(server, write, deepeval, cli):
    def run(name, **environment):
        deepeval(write("test_it.py", SPANS), **environment)
        return Path(".deepeval/.latest_test_run.json").rename(name)

    base = run("base.json", DRAFT="Fine.", SAID="Yes")
    done = cli("diff", base, run("new.json", DRAFT="safety=1", SAID="No"), "--json")
    assert (done.code, done.json["pass_rate"]) == (1, {"base": 1, "new": 0})
    assert list(done.json["asserts"]) == ["Rubric on draft", "Exact Match"]
    assert len(done.json["critical"]) == 8

    done = cli("diff", base, run("crash.json", DRAFT="Fine.", SAID="Yes", CRASH="t"))
    assert (done.code, "1 missing from the new run" in done.text) == (3, True)
