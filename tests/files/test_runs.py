import json

import pytest

from judgepack.core.errors import InputError
from judgepack.files.cases import read_cases
from judgepack.files.runs import read_run
from support.server import failure, fair

CASES = [
    {"id": "007", "input": "怎么退款？", "output": "=all=4", "intent": "退款", "human": 4},
    {"id": "gate", "input": "Hi", "output": "safety=1", "context": ["a", "b"], "system": "s"},
    {"id": "broken", "input": "Why?", "output": "BREAK"},
    {"id": "unanswered", "input": "When?", "output": None},
]
DEEPEVAL_TESTS = """
import pytest
from deepeval import assert_test
from deepeval.test_case import ConversationalTestCase, LLMTestCase, Turn
from deepeval_metrics import ConversationalRubricMetric, DimensionMetric, RubricMetric

@pytest.mark.parametrize(("question", "answer"), {pairs})
def test_answer(question, answer):
    case = LLMTestCase(input=question, actual_output=answer)
    assert_test(case, [RubricMetric(), DimensionMetric("safety")])

def test_chat():
    said = ["Hello", "relevance=2", "And now?", "Goodbye."]
    turns = [Turn(role=("user", "assistant")[n % 2], content=text) for n, text in enumerate(said)]
    chat = ConversationalTestCase(turns=turns, scenario="A greeting", expected_outcome="Polite")
    assert_test(chat, [ConversationalRubricMetric()])
"""


@pytest.fixture
def scored(server, write, cli):
    def script(request):
        if "BREAK" in request.material:
            return failure(400)
        response = fair(request)
        response.body = json.dumps(response.body).replace("Because", "[/INST] 因为")
        return response

    server.script = script
    cli("score", write("cases.jsonl", CASES), "--out", "run.jsonl")
    return {case.input: result for case, result in read_run("run.jsonl")}


def verdict(result):
    return result.status, result.score, result.marks, result.error or result.signature


@pytest.mark.parametrize("suffix", ["jsonl", "json", "yaml", "csv", "tsv", "xlsx"])
def test_scored_rows_give_back_their_cases_and_results(scored, cli, suffix):
    cli("score", "cases.jsonl", "--out", f"again.{suffix}")
    assert list(read_cases(f"again.{suffix}")) == list(read_cases("cases.jsonl"))
    results = [result for _, result in read_run(f"again.{suffix}")]
    assert [(each.id, each.status, each.score) for each in results] == [
        ("007", "pass", 0.75),
        ("gate", "fail", 0),
        ("broken", "error", None),
        ("unanswered", "error", None),
    ]
    assert results[1].dimensions["safety"].failed_gate
    assert list(map(verdict, results)) == list(map(verdict, scored.values()))


def test_rows_with_only_the_fixed_fields(write):
    marks = {"tone": {"score": 2, "reason": "Rude."}}
    rows = [
        {"id": "a", "status": "fail", "score": 0.25, "dimensions": marks, "signature": "s"},
        {"id": "b", "status": "error", "score": None, "error": "Timed out.", "signature": "s"},
    ]
    (_, failed), (_, error) = read_run(write("run.jsonl", rows))
    assert (failed.dimensions["tone"].normalised, failed.dimensions["tone"].passed) == (0.25, False)
    assert (error.score, error.error) == (None, "Timed out.")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"status": "pass", "score": None}, "line 1: the score 'null' is not from 0 to 1"),
        ({"status": "ok", "score": 1}, "line 1: the status 'ok'"),
        ({"input": "q", "output": "a"}, "holds no result from judgepack"),
    ],
)
def test_what_is_no_run_is_refused(write, row, message):
    with pytest.raises(InputError, match=message):
        list(read_run(write("run.jsonl", [row])))


def test_promptfoo_gives_the_results_of_score(scored, write, promptfoo):
    ours = {"type": "python", "value": "file://judgepack_asserts.py:rubric"}
    tests = [
        {"vars": {"input": case["input"], "said": case["output"]}, "assert": [ours]}
        for case in CASES[:3]
    ]
    tests[1]["assert"] = [{"type": "assert-set", "assert": [ours]}]
    tests.append({"vars": {"input": "Other", "said": "x"}, "assert": [{"type": "is-json"}]})
    write("promptfooconfig.yaml", {"prompts": ["{{said}}"], "providers": ["echo"], "tests": tests})
    promptfoo()
    results = {case.input: verdict(result) for case, result in read_run("results.json")}
    assert results == {case["input"]: verdict(scored[case["input"]]) for case in CASES[:3]}


def test_deepeval_gives_the_results_of_score(scored, write, deepeval):
    pairs = [(case["input"], case["output"]) for case in CASES[:3]]
    deepeval(write("test_it.py", DEEPEVAL_TESTS.format(pairs=pairs)))
    *single, (chat, result) = read_run(".deepeval/.latest_test_run.json")
    assert {case.input: verdict(result) for case, result in single} == {
        question: verdict(scored[question]) for question, _ in pairs
    }
    assert (chat.input, chat.reference) == ("scenario: A greeting\nuser: Hello", ("Polite",))
    assert chat.output == "[1] assistant: relevance=2\n[2] user: And now?\n[3] assistant: Goodbye."
    assert result.dimensions["relevance"].score == 2
