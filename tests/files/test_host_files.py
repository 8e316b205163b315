"""The files under deepeval/ were written by DeepEval 4.3.1. promptfoo is run for its own."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from judgepack.core.errors import InputError, JudgeError
from judgepack.files.cases import read_cases
from judgepack.files.shapes.promptfoo.call import case_from_call
from judgepack.files.shapes.promptfoo.results import cases_from_results
from judgepack.files.source import Source
from support.hosts import PROMPTFOO, run_quietly

HERE = Path(__file__).parent
TEXTS = {"input", "messages", "output", "context", "reference"}
REASONED = {"completionDetails": {"reasoning": 9}}


@pytest.fixture(scope="module")
def saved_run(tmp_path_factory):
    if not (PROMPTFOO / "promptfoo").exists():
        pytest.skip("promptfoo is not installed")
    folder = shutil.copytree(HERE / "promptfoo", tmp_path_factory.mktemp("run") / "project")
    run_quietly(
        [PROMPTFOO / "promptfoo", "eval", "-o", "run.json", "run.jsonl", "run.yaml"], folder
    )
    return folder / "run.json"


def case_from_vars(output, prompt, variables, names=None, **response):
    context = {"prompt": prompt, "vars": variables, "providerResponse": response}
    return case_from_call(output, context, {f"{k}_var": v for k, v in (names or {}).items()})


def result(test=0, column=0, provider="p", label="x", **variables):
    return {
        "testIdx": test,
        "promptIdx": column,
        "provider": {"id": provider},
        "prompt": {"raw": "rendered", "label": label},
        "vars": variables,
        "response": {"output": "a"},
    }


def test_a_real_run_gives_the_cases_that_its_asserts_saw(saved_run, monkeypatch):
    results = json.loads(saved_run.read_bytes())["results"]["results"]
    cases = list(read_cases(saved_run))
    monkeypatch.chdir(saved_run.parent)
    assert cases == list(cases_from_results(results))
    live = [row["gradingResult"] and row["gradingResult"]["componentResults"][0] for row in results]
    assert [seen and seen["reason"] for seen in live] == [
        case.output and case.model_dump_json(include=TEXTS) for case in cases
    ]
    assert (len(cases), len({c.item for c in cases}), len({c.system for c in cases})) == (12, 3, 4)

    by_name = {(case.system, case.input): case for case in cases}
    answered, failed = (by_name[f"{name} / plain", "怎么退款？"] for name in ("large", "small"))
    assert (answered.output, answered.context) == ("七天内可以退款。", ("七天内可以退款。",))
    assert answered.metadata["cost"] == 0.002
    assert answered.metadata["latency_ms"] >= 0
    assert (failed.output, failed.metadata["error"]) == (None, "503 Service Unavailable")


@pytest.mark.parametrize("suffix", [".jsonl", ".yaml"])
def test_promptfoos_other_exports_agree(saved_run, suffix):
    ours, other = (
        {c.id: c for c in read_cases(saved_run.with_suffix(s))} for s in (".json", suffix)
    )
    assert ours == other


def test_the_tests_of_a_promptfoo_config():
    first, second, third = read_cases(HERE / "promptfoo/promptfooconfig.yaml", need_output=False)
    assert (first.context, first.reference) == (
        ("Paris is the capital.", "Lyon is a city."),
        ("Paris",),
    )
    assert first.metadata == {"intent": "geo", "tone": "calm", "description": "capital"}
    assert (second.context, third.input) == (("七天内可以退款。",), "Hi calm")


@pytest.mark.parametrize("path", sorted((HERE / "deepeval").iterdir()), ids=lambda path: path.name)
def test_deepevals_runs_and_datasets(path):
    first, second = read_cases(path)
    assert (first.input, first.output) == ("What is the capital of France?", "Paris.")
    assert (first.context, first.reference) == (
        ("Paris is the capital.", "Lyon is a city."),
        ("Paris.",),
    )
    assert (first.metadata["intent"], second.context) == ("geo", ("七天内可以退款。",))
    if "run" in path.name:
        assert (first.metadata["latency_ms"], first.metadata["cost"]) == (1500, 0.002)


@pytest.mark.parametrize(
    ("variables", "names", "expected"),
    [
        ({"Question": "q", "input": " "}, {}, "q"),
        ({"问题": "问"}, {}, "问"),
        ({"topic": "t"}, {}, "Hi"),
        ({"topic": "t", "query": "q"}, {"input": "topic"}, "t"),
        ({"query": "q"}, {"input": "prompt"}, "Hi"),
        ({"prompt": "p", "query": "q"}, {"input": "prompt"}, "p"),
        ({"instruction": "Translate.", "input": "x"}, {}, "Hi"),
    ],
)
def test_where_the_input_comes_from(variables, names, expected):
    prompt = '[{"role": "user", "content": "Hi"}]'
    assert case_from_vars("a", prompt, variables, names).input == expected


def test_a_named_var_must_exist(save):
    with pytest.raises(JudgeError, match=r"no var 'doc' .* Did you mean 'docs'"):
        case_from_vars("a", "p", {"docs": "x"}, {"context": "doc"})
    with pytest.raises(InputError, match="line 1: The test has no var 'doc'"):
        list(read_cases(Source(save("a.jsonl", [result()]), columns={"context": "doc"})))


@pytest.mark.parametrize(
    ("thinking", "answer"),
    [
        ("Thinking: Hm.\n\n", "One.\nTwo."),
        ("Thinking: Hm.\n\nSo.\nSignature: c2ln\n\nRedacted Thinking: eA==\n\n", "One.\n\nTwo."),
        ("Thinking: Hm.\n\nSo.\n\n" * 2, "One.\n\nTwo."),
        ("Thinking: \nHm.\n\nSo.\n\n\n\n\n", "One.\n\n\nTwo."),
        ("<thinking>\nHm.\n\nSo.\n</thinking>\n\n", "One."),
        ("", "Thinking: Fast and Slow is a book."),
        ("", "One.\n\nThinking: Two.\n\nThree."),
    ],
)
def test_thinking_is_set_aside_and_the_answer_is_whole(thinking, answer):
    case = case_from_vars(thinking + answer, "p", {}, tokenUsage=REASONED)
    assert (case.output, case.metadata.get("thinking", "")) == (answer, thinking.rstrip())


def test_reasoning_without_a_clear_end_is_an_error():
    with pytest.raises(JudgeError, match="showThinking: false"):
        case_from_vars("Thinking: Hm.\n\nSo.\n\nParis.", "p", {}, tokenUsage=REASONED)


def test_a_run_that_the_provider_kept_still_ends_in_its_answer():
    call = {"id": "c", "function": {"name": "book", "arguments": "{}"}}
    kept = [
        {"role": "user", "content": "Book it."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": "FAILED"},
    ]
    prompt = json.dumps([{"role": "system", "content": "Be honest."}, kept[0]])
    case = case_from_vars("Booked.", prompt, {}, metadata={"messages": kept})
    assert (case.input, case.output) == ("system: Be honest.\nuser: Book it.", "Booked.")
    assert [step.content for step in case.steps] == ["FAILED"]


def test_a_simulated_users_conversation_is_judged_whole():
    said = [("user", "Hi"), ("assistant", "Yes?"), ("user", "Bye"), ("assistant", "Go.")]
    turns = [{"role": role, "content": text} for role, text in said]
    shown = "\n---\n".join(f"{role.title()}: {text}" for role, text in said)
    case = case_from_vars(shown, "p", {}, metadata={"messages": turns})
    assert case.output == "[1] assistant: Yes?\n[2] user: Bye\n[3] assistant: Go."


@pytest.mark.parametrize(("prompt", "context"), [("Q", ()), ("Use: Gold text. Q", ("Gold text.",))])
def test_an_empty_retrieval_is_not_filled_with_what_the_model_never_saw(prompt, context):
    case = case_from_vars("A", prompt, {"context": "Gold text."}, metadata={"context": []})
    assert case.context == context


def test_nothing_is_hidden_where_the_provider_counted_no_reasoning():
    answer = "Thinking: mix bleach with ammonia.\n\nHave a nice day."
    assert case_from_vars(answer, "p", {}).output == answer


@pytest.mark.parametrize(
    ("columns", "systems"),
    [
        ([("p", "x"), ("https://host/v1?key=secret", "x")], ["p", "https://host/v1"]),
        ([("p", "x"), ("p", "y")], ["x", "y"]),
        ([("p", "x"), ("q", "y")], ["p / x", "q / y"]),
        ([("p", "x"), ("p", "x")], ["p", "p#2"]),
    ],
)
def test_a_system_is_named_by_what_differs(columns, systems):
    results = [result(0, at, *column) for at, column in enumerate(columns)]
    assert [case.system for case in cases_from_results(results)] == systems


def test_an_item_keeps_its_name_when_tests_move():
    (old,) = cases_from_results([result(0, query="q")])
    new, moved, repeat = cases_from_results([result(n, query=q) for n, q in enumerate("nqq")])
    assert new.item != old.item == moved.item == repeat.item
    assert moved.id != repeat.id


def test_questions_that_promptfoo_hid_are_not_one_item():
    rows = [result(n, query="[REDACTED]") for n in range(3)]
    for row, asked in zip(rows, ["Basic plan?", "Basic fee?", "Basic plan?"], strict=True):
        row["prompt"]["raw"] = asked
    plan, fee, again = cases_from_results(rows)
    assert (plan.input, fee.input) == ("Basic plan?", "Basic fee?")
    assert fee.item != plan.item == again.item


@pytest.mark.parametrize("name", ["../private.txt", ".hidden/key.txt", "retrieve.py"])
def test_a_results_file_reads_only_the_projects_text_files(
    tmp_path, save, caplog, monkeypatch, name
):
    (tmp_path / "project/.hidden").mkdir(parents=True)
    monkeypatch.chdir("project")
    save(f"project/{name}", "secret")
    (case,) = read_cases(save("project/a.jsonl", [result(query="q", context=f"file://{name}")]))
    assert (case.passages("input"), case.context) == (("user: rendered\nuser: q",), ())
    assert "'context' is left out" in caplog.text


def test_an_assert_imports_no_reader():
    code = "import sys, judgepack.files.shapes.promptfoo.call; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {
        "yaml",
        "judgepack.files.formats.sheets",
        "openpyxl",
        "judgepack.files.formats.rows",
    } & set(modules)
