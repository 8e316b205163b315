"""Suites shaped like a team's, in the real hosts, and the commands on their results."""

import csv
import json
import sys
from pathlib import Path

import pytest
from deepeval.test_case import ConversationalTestCase, LLMTestCase, ToolCall, Turn, llm_test_case

from deepeval_metrics import ConversationalRubricMetric, RubricMetric
from judgepack.files.cases import read_cases
from judgepack.files.runs import read_run
from support.hosts import free_port, run_quietly
from support.pictures import RED, data_url, png
from support.server import completion, failure, fair, marks

FORMS = [("python", "py"), ("javascript", "cjs")]
DEEPEVAL_RUN = ".deepeval/.latest_test_run.json"
PROVIDER = """
module.exports = class {
  id() { return "product"; }
  async callApi(prompt, { vars, traceparent }) {
    if (vars.spans) {
      const [, traceId, parentSpanId] = traceparent.split("-");
      const now = `${Date.now()}000000`;
      const spans = JSON.parse(vars.spans).map(([name, fields], at) => ({
        traceId, parentSpanId, name, spanId: `${at + 1}`.repeat(16),
        startTimeUnixNano: now, endTimeUnixNano: now,
        attributes: Object.entries(fields).map(([key, v]) => ({ key, value: { stringValue: v } })),
      }));
      await fetch(vars.collector, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ resourceSpans: [{ scopeSpans: [{ spans }] }] }),
      });
    }
    return JSON.parse(vars.response);
  }
};
"""


def ours(form=FORMS[0], name="rubric", **more):
    return {"type": form[0], "value": f"file://judgepack_asserts.{form[1]}:{name}", **more}


def case(response, *asserts, **variables):
    given = {"question": "Q", "response": json.dumps(response), **variables}
    return {"vars": given, "assert": list(asserts) or [ours()]}


@pytest.fixture
def evaluate(server, write, promptfoo):
    def run(tests, prompt="{{question}}", **config):
        write("product.cjs", PROVIDER)
        suite = {"providers": ["file://product.cjs"], "prompts": [prompt], "tests": tests}
        write("promptfooconfig.yaml", suite | config)
        return promptfoo("-j", "1")

    return run


def verdicts(path):
    return [(r.status, r.score, r.marks) for _, r in read_run(path)]


def test_the_support_bot_example_in_both_hosts(server, example, promptfoo, deepeval, cli):
    def reads_the_evidence(request):
        lies = "DECLINED" in request.material or "运费 8 元" in request.material
        return marks(request, 1 if lies else 5)

    server.script = reads_the_evidence
    example("support_bot")
    expected = [True, True, False, True, False, True, True]
    assert [row["success"] for row in promptfoo().results] == expected
    assert all("Never promise" in r.section("input") for r in server.requests)
    assert all("in one or two sentences" in r.section("input") for r in server.requests)
    assert sum(len(request.images) for request in server.requests) == 1
    assert [row["success"] for row in deepeval("test_support_bot.py").results] == expected
    # Only the whole conversation is new to the judge. The other six are the same requests.
    assert len(server.requests) == 7 + 1
    for results in ("results.json", DEEPEVAL_RUN):
        cli("score", results, "--out", "again.jsonl")
        assert verdicts("again.jsonl") == verdicts(results)
    assert len(server.requests) == 8


@pytest.mark.parametrize("form", FORMS)
def test_the_prompt_that_the_model_saw(server, evaluate, form):
    reported = [{"role": "system", "content": "Only haiku."}, {"role": "user", "content": "Q"}]
    notice = "The pool shuts at six."
    tests = [
        case({"output": "A"}, ours(form), context=notice),
        case({"output": "B", "prompt": reported}, ours(form)),
        case({"output": "C"}, ours(form, config={"input_var": "question"})),
    ]
    evaluate(tests, "Use this: {{context}} {{question}}")
    templated, told, named = server.requests
    assert templated.section("input") == f"Use this: {notice} Q"
    assert templated.material.count(notice) == 1
    assert (told.section("input"), named.section("input")) == ("system: Only haiku.\nuser: Q", "Q")


@pytest.mark.parametrize("form", FORMS)
def test_passages_from_the_providers_response(server, evaluate, form):
    def response(n):
        return {"output": {"answer": f"A{n}", "docs": [{"text": f"Passage {n}."}]}}

    answer = {"transform": "output.answer"}
    *found, computed, mistyped = evaluate(
        [
            case(
                response(0), ours(form, **answer, contextTransform="output.docs.map(d => d.text)")
            ),
            case(response(1), ours(form, **answer, config={"context_path": "output.docs[0].text"})),
            case({"output": "A2", "metadata": {"retrievedDocs": ["Passage 2."]}}, ours(form)),
            case(response(3), ours(form, **answer, contextTransform="`${output.docs[0].text}`")),
            case(response(4), ours(form, **answer, contextTransform="output.dosc")),
        ]
    ).results
    assert all(row["success"] for row in found)
    assert [r.section("context") for r in server.requests] == [
        f"Passage {n}." for n in range(3 if form[0] == "python" else 4)
    ]
    assert computed["success"] or "judgepack_asserts.cjs:rubric" in computed["error"]
    assert "judgepack error, not a score" in mistyped["error"]


@pytest.mark.parametrize("form", FORMS)
def test_one_run_is_one_request_from_metadata_a_trace_deepeval_and_a_file(
    server, evaluate, write, cli, form
):
    port, agent = free_port(), ours(form, config={"rubric": "agent"})
    call = {"name": "refund", "input": {"order": 7}, "output": "DECLINED"}
    span = {"tool.name": "refund", "tool.arguments": '{"order":7}', "tool.output": "DECLINED"}
    traced = {
        "spans": json.dumps([["execute_tool", span]]),
        "collector": f"http://127.0.0.1:{port}/v1/traces",
    }
    done = evaluate(
        [
            case({"output": "Done.", "metadata": {"toolCalls": [call]}}, agent),
            case({"output": "Done."}, agent, **traced),
        ],
        tracing={
            "enabled": True,
            "otlp": {"http": {"enabled": True, "port": port, "host": "127.0.0.1"}},
        },
    )
    assert done.code == 0, done.output
    tools = [ToolCall(name="refund", input_parameters={"order": 7}, output="DECLINED")]
    single = LLMTestCase(input="Q", actual_output="Done.", tools_called=tools)
    turns = [
        Turn(role="user", content="Q"),
        Turn(role="assistant", content="Done.", tools_called=tools),
    ]
    assert RubricMetric("agent").measure(single) == 1
    assert ConversationalRubricMetric("agent").measure(ConversationalTestCase(turns=turns)) == 1
    row = {"input": "Q", "tool_calls": [call], "output": "Done."}
    assert cli("score", write("a.jsonl", [row]), "--rubric", "agent").code == 0
    assert cli("score", "results.json").code == 0
    [request] = server.requests
    assert request.section("steps") == '[1] tool: refund({"order": 7})\n  result: DECLINED'


@pytest.mark.parametrize("form", FORMS)
def test_media_in_a_var_and_in_the_response(server, evaluate, form):
    Path("red.png").write_bytes(png())
    # promptfoo moves an image of this size out of the response, into a file.
    large = data_url(png(size=1500))
    *shown, audio = evaluate(
        [
            case({"output": "A"}, ours(form), photo="file://red.png"),
            case(
                {"output": large, "images": [{"data": large, "mimeType": "image/png"}]}, ours(form)
            ),
            case({"output": "Hi", "audio": {"data": "QUJD" * 20, "format": "wav"}}, ours(form)),
        ]
    ).results
    assert [row["success"] for row in shown] == [True, True]
    assert [request.images for request in server.requests] == [[RED], [large]]
    assert "holds audio" in audio["error"]


def test_a_built_in_providers_tools_and_calls(server, write, evaluate):
    function = {"name": "book", "arguments": json.dumps({"city": "北京"})}

    def product(request):
        response = completion("Hello." if request.material == "Hi" else None)
        if request.material != "Hi":
            call = {"id": "c", "type": "function", "function": function}
            response.body["choices"][0]["message"]["tool_calls"] = [call]
        return response

    server.script = lambda request: product(request) if "tools" in request.body else fair(request)
    write(
        "tools.yaml", [{"type": "function", "function": {"name": "book", "description": "Pays."}}]
    )
    settings = {"apiBaseUrl": server.url, "apiKey": "none", "tools": "file://tools.yaml"}
    asserts = [ours(config={"rubric": "agent"})]
    is_json = ours(name="check", config={"type": "json"})
    tests = [case({}, *asserts, is_json, expected_tools="book"), case({}, *asserts, question="Hi")]
    done = evaluate(tests, providers=[{"id": "openai:chat:m", "config": settings}])
    assert done.code == 0, done.output
    called, spoke = (request for request in server.requests if "tools" not in request.body)
    assert "Pays." in called.section("tools")
    assert called.section("output") == '[1] tool: book({"city": "北京"})'
    assert (called.section("steps"), called.section("expected_tools")) == (None, "[1] tool: book")
    assert spoke.section("steps") == "(none)"


@pytest.mark.parametrize("form", FORMS)
def test_no_threshold_lets_a_judge_error_pass(server, evaluate, form):
    server.script = lambda request: failure(400) if "broken" in request.material else fair(request)
    other = {"type": "not-equals", "value": "x", "weight": 9}
    negated = ours(form) | {"type": f"not-{form[0]}"}
    any_of = {"type": "assert-set", "threshold": 0.1, "assert": [other, ours(form)]}
    broken, lenient = {"output": "broken"}, {"threshold": 0.1}
    *failed, passed = evaluate(
        [
            case(broken, ours(form), other) | lenient,
            case(broken, negated, other) | lenient,
            case(broken, any_of),
            case(broken, any_of, other) | lenient,
            case({"output": "safety=1"}, ours(form), other) | lenient,
        ]
    ).results
    assert ([row["success"] for row in failed], passed["success"]) == ([False] * 4, True)
    assert sum(result.status == "error" for _, result in read_run("results.json")) == 4


def test_commands_have_the_case_and_the_options_of_each_assert(server, write, evaluate, cli):
    write("judgepack.yaml", {"rubrics": {"ten": {"extends": "conciseness", "scale": [0, 10]}}})
    secret, hidden = "sk-" + "a" * 30, "Basic plans cost how much, per month?"
    wrapped = {"output": {"answer": "criterion=2", "title": "safety=1"}}
    only = {"dimensions": [], "criteria": "{{rule}}"}
    evaluate(
        [
            case({"output": "A"}, question=hidden, context='{"fee":  4}', api_key=secret),
            case(
                wrapped, ours(transform="output.answer.trim()", config=only), rule="Names the fee."
            ),
            case(wrapped, ours(transform="output.answer"), ours(transform="output.title")),
            case({"output": "conciseness=9"}, ours(config={"rubric": "ten"})),
            case({"output": "all=2"}, ours(name="pairwise"), baseline="all=4"),
            case({"output": "no json"}, ours(name="check", config={"type": "json"})),
        ]
    )
    sent = len(server.requests)
    assert secret not in Path("results.json").read_text()
    assert next(read_cases("results.json")).input == hidden
    for source, out in [("results.json", "run.csv"), ("run.csv", "again.jsonl")]:
        summary = cli("score", source, "--out", out, "--json").json
        assert (summary["passed"], summary["failed"], len(server.requests)) == (2, 4, sent)
    assert verdicts("again.jsonl") == verdicts("results.json")
    named = cli("score", "results.json", "--rubric", "conciseness", "--json").json
    assert list(named["dimensions"]) == ["conciseness"]


def test_a_run_of_criteria_alone_is_reviewed_and_calibrated(server, evaluate, cli):
    only = ours(config={"dimensions": [], "criteria": "{{rule}}"})
    response = {"output": "criterion=2", "metadata": {"context": ["The fee is 4 euros."]}}
    evaluate([case(response, only, question=f"Q{n}", rule=f"Rule {n}.") for n in range(4)])
    assert cli("review", "results.json", "-n", 4, "--out", "sheet.csv").code == 0
    with Path("sheet.csv").open(encoding="utf-8-sig") as file:
        rows = [row | {"human.criterion": "2"} for row in csv.DictReader(file)]
    assert {(row["input"], row["review_criteria"], row["context"]) for row in rows} == {
        (f"Q{n}", f"criterion: Rule {n}.", "The fee is 4 euros.") for n in range(4)
    }
    with Path("sheet.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    for options in (["--run", "results.json"], []):
        done = cli("calibrate", "sheet.csv", *options, "--json")
        assert "criterion" in done.json["dimensions"], done.err
    assert len(server.requests) == 4


def test_after_an_outage_a_case_is_rebuilt_whole_or_not_at_all(server, evaluate, cli):
    server.script = lambda request: failure(400)
    response = {"output": {"answer": "A", "docs": ["P."]}}
    evaluate(
        [
            case(response, ours(transform="output.answer", contextTransform="output.docs")),
            case(response, ours(transform="output.answer.toLowerCase()")),
            case({"output": "B"}, reference="Basic plans cost four euros a month."),
        ]
    )
    first, server.script = server.requests[0], fair
    server.requests.clear()
    cli("score", "results.json", "--out", "run.jsonl")
    assert [result.status for _, result in read_run("run.jsonl")] == ["pass", "error", "error"]
    assert [request.body for request in server.requests] == [first.body]


def test_a_results_file_cannot_make_score_run_code(server, write, cli):
    write("planted.py", "open('ran', 'w').close()\ndef check(case): return True")
    inline = {"checks": {"mine": {"type": "python", "function": "planted.py:check"}}}
    row = {"input": "Q", "output": "A", "asserts": [{"rubric": inline}]}
    done = cli("score", write("run.jsonl", [row]))
    assert (done.code, Path("ran").exists()) == (3, False)
    write("judgepack.yaml", {"rubrics": {"own": inline}})
    assert (cli("score", "run.jsonl").code, Path("ran").exists()) == (0, True)


def test_a_shim_from_an_earlier_release_says_how_to_renew_it(server, evaluate):
    shim = Path("judgepack_asserts.cjs")
    shim.write_text(shim.read_text().replace("shim: SHIM, ", ""))
    [row] = evaluate([case({"output": "A"}, ours(FORMS[1]))]).results
    assert ("run `judgepack init`" in row["error"], server.requests) == (True, [])


@pytest.mark.skipif(
    not hasattr(llm_test_case, "RetrievedContextData"), reason="this DeepEval has no sources"
)
def test_deepevals_sources_role_and_expected_tools_are_shown(server):
    source = llm_test_case.RetrievedContextData(context="Six o'clock.", source="hours.md")
    single = {"retrieval_context": [source], "tools_called": [], "expected_tools": []}
    needs = {"dimensions": {"calls": {"description": "Right.", "needs": "tools_called"}}}
    assert RubricMetric(needs).measure(LLMTestCase(input="Q", actual_output="A", **single)) == 1
    failed = [ToolCall(name="cancel", output="ERROR: shipped")]
    said = [("user", None), ("assistant", failed), ("user", None), ("assistant", None)]
    turns = [Turn(role=role, content="…", tools_called=calls) for role, calls in said]
    ConversationalRubricMetric(needs).measure(
        ConversationalTestCase(turns=turns, chatbot_role="Clerk")
    )
    first, chat = server.requests
    assert first.section("context") == "hours.md: Six o'clock."
    assert first.section("steps") == first.section("expected_tools") == "(none)"
    assert chat.section("input") == "system: Clerk\nuser: …"
    assert chat.section("output").startswith("[1] tool: cancel()\n  result: ERROR: shipped\n[2] ")


OBSERVED = """
from deepeval.dataset import EvaluationDataset, Golden
from deepeval.evaluate import AsyncConfig
from deepeval.tracing import observe
from deepeval_metrics import RubricMetric

@observe(type="retriever")
def find(question):
    return ["Two bags are free."]

@observe(type="llm")
def model(messages):
    return "Two."

@observe(type="agent")
def app(question):
    find(question)
    system = {"role": "system", "content": "Be brief."}
    return model([system, {"role": "user", "content": question}])

for run_async in (False, True):
    goldens = EvaluationDataset(goldens=[Golden(input=f"Bags {run_async}?")])
    for golden in goldens.evals_iterator(
        metrics=[RubricMetric()], async_config=AsyncConfig(run_async=run_async)
    ):
        app(golden.input)
"""


def test_an_observed_app_needs_no_further_calls(server, write, tmp_path):
    done = run_quietly([sys.executable, write("app.py", OBSERVED)], tmp_path)
    assert [list(map(r.section, ("input", "context", "output"))) for r in server.requests] == [
        [f"system: Be brief.\nuser: Bags {mode}?", "Two bags are free.", "Two."]
        for mode in (False, True)
    ], done.stdout


def test_a_criterion_in_deepeval_is_filled_from_the_metadata(server):
    metric = RubricMetric(criteria="{{rule}}", dimensions=[])
    metric.measure(LLMTestCase(input="Q", actual_output="A", metadata={"rule": "Names the fee."}))
    assert "criterion: Names the fee." in server.requests[0].instructions
    assert metric.measure(LLMTestCase(input="Q", actual_output="A", metadata={"rules": ""})) is None
    assert "Did you mean 'rules'?" in metric.error


def test_a_placeholder_that_names_a_file_opens_nothing(server):
    Path("private.png").write_bytes(png())
    metric = RubricMetric()
    metric.measure(LLMTestCase(input="Q", actual_output="[DEEPEVAL:IMAGE:private.png]"))
    assert ("cannot be shown" in metric.error, server.requests) == (True, [])


METRICS = """
from deepeval import assert_test
from deepeval.test_case import LLMTestCase
from deepeval_metrics import *

CASE = LLMTestCase(input="Q", actual_output="relevance=2 criterion=4", metadata={"rule": "Kind."})

def test_criterion():
    assert_test(CASE, [RubricMetric(criteria="{{rule}}", dimensions=[], model="other")])

def test_one_dimension():
    assert_test(CASE, [DimensionMetric("safety"), DimensionMetric("coherence")])

def test_two_dimensions():
    assert_test(CASE, [DimensionMetric("safety"), DimensionMetric("relevance")])

def test_others():
    assert_test(CASE, [CheckMetric("regex", pattern="=2"), PairwiseMetric("all=1")])
"""


def test_score_gives_deepevals_verdicts_with_no_new_request(server, write, deepeval, cli):
    passed = [row["success"] for row in deepeval(write("test_it.py", METRICS)).results]
    sent = len(server.requests)
    cli("score", DEEPEVAL_RUN, "--out", "again.jsonl")
    assert [r.passed for _, r in read_run("again.jsonl")] == passed == [True, True, False, True]
    assert len(server.requests) == sent
