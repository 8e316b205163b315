"""With `redact: true`, nothing private leaves by any way, and the review loop still closes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from judgepack import Case, Judge
from judgepack.files.formats.rows import read_rows
from judgepack.files.writing import write_rows
from judgepack.judge.judge import engine_of
from support.server import Response, ScriptedServer

PRIVATE = ("Ines", "Park", "1380013", "example.com")
RUBRIC = {"dimensions": {"tone": {"description": "Points to help@example.com."}}}


def leaks(text):
    return [each for each in PRIVATE if each in text]


def case(n, system):
    return {
        "id": f"{n}-{system}",
        "item": f"user{n}@example.com",
        "system": system,
        "input": f"Question {n} from Ines Park",
        "output": f"Ines, call 1380013{n:04}. all={1 + (n + len(system)) % 5}",
        "customer_name": "Ines Park",
    }


@pytest.fixture
def cases(write):
    write("judgepack.yaml", {"redact": True, "rubric": RUBRIC})
    return write("cases.jsonl", [case(n, name) for n in range(12) for name in ("alpha", "beta")])


@pytest.fixture
def sheet(cli, server, cases):
    cli("score", cases, "--out", "run.jsonl")
    ids = cli("review", "run.jsonl", "-n", 24, "--out", "sheet.csv", "--json").json["sheet_ids"]
    rows = [row.values for row in read_rows("sheet.csv")]
    labelled = [row | {"human.tone": max(1, int(row["output"][-1]) - 2)} for row in rows]
    write_rows("sheet.csv", labelled)
    return {sheet_id: name for name, sheet_id in ids.items()}


def test_criteria_share_their_placeholders_with_the_answer(server, write):
    example = {"input": "Who?", "output": "li@example.com", "scores": {"tone": 1}}
    rubric = RUBRIC | {"examples": [example | {"reason": "It gives li@example.com away."}]}
    write("judgepack.yaml", {"redact": True, "rubric": rubric})
    judge = Judge.from_config(criteria="Greets Ines Park.")
    right, wrong = (
        Case(input="Q", output=f"Ines, ask {name}@example.com", metadata={"guest": "Ines Park"})
        for name in ("help", "sales")
    )
    judge.score(right), judge.score(wrong), engine_of(judge).pairwise.choose(right, wrong, "better")
    assert [request.section("output") for request in server.requests[:2]] == [
        "[RUBRIC_NAME_1], ask [RUBRIC_EMAIL_1]",
        "[RUBRIC_NAME_1], ask [EMAIL_1]",
    ]
    assert "It gives [EMAIL_1] away." in server.requests[0].instructions
    for request in server.requests:
        assert "Points to [RUBRIC_EMAIL_1]." in request.instructions
        assert not leaks(json.dumps(request.body))


def test_services_get_the_redacted_case(write):
    reply = Response({"score": 1, "data": [{"embedding": [1, 0]}]})
    with ScriptedServer(lambda request: reply) as service:
        checks = {
            "semantic_similarity": {"model": "m", "base_url": service.url},
            "remote": {"url": service.url, "send": {"case": "id", "text": "output"}},
        }
        write("judgepack.yaml", {"redact": True, "rubric": {"checks": checks}})
        given = Case(id="a@example.com", output="Call 13800138000", reference="Call 13800139999")
        assert Judge.from_config().score(given).passed
    *embedded, remote = (request.body for request in service.requests)
    assert [body["input"] for body in embedded] == ["Call [PHONE_2]", "Call [PHONE_1]"]
    assert remote == {"case": "[EMAIL_1]", "text": "Call [PHONE_2]"}


@pytest.mark.parametrize("command", ["export views", "export dpo", "batch prepare"])
def test_exports_and_batches(cli, server, cases, command):
    assert cli(*command.split(), cases, "--out", "out.jsonl").code == 0
    written = Path("out.jsonl").read_text("utf-8")
    assert "call [PHONE_1]" in written
    assert not leaks(written)


def test_views_are_the_judges_own_prompts(cli, server, write, cases):
    write("cases.jsonl", [case(1, name) | {"item": None} for name in ("alpha", "beta")])
    cli("export", "dpo", cases, "--out", "dpo.jsonl")
    cli("export", "views", cases, "--out", "views.jsonl", "--wording", "better")
    [row] = (row.values for row in read_rows("views.jsonl"))
    assert [view["prompt"] for view in row["views"]] == [
        r.body["messages"] for r in server.requests
    ]
    assert row["item"].startswith("Question 1 from [NAME_1] #")


def test_a_sheet_is_redacted_and_blind_and_finds_its_run(cli, sheet):
    written = Path("sheet.csv").read_text("utf-8")
    assert not leaks(written)
    assert "alpha" not in written
    assert "beta" not in written
    assert len({row.values["item"] for row in read_rows("sheet.csv")}) == 12
    found = cli("review", "run.jsonl", "--labels", "sheet.csv", "--json").json
    lenient = [
        sheet[r.values["id"]] for r in read_rows("sheet.csv") if r.values["output"][-1] > "1"
    ]
    assert (found["labelled"], sorted(found["disagreements"])) == (24, sorted(lenient))


def test_a_redacted_run_gives_a_redacted_sheet_under_any_config(cli, write, sheet):
    write("judgepack.yaml", {"rubric": RUBRIC})
    cli("review", "run.jsonl", "--out", "other.csv")
    assert not leaks(Path("other.csv").read_text("utf-8"))


def test_nothing_of_redaction_is_imported_while_it_is_off(server, write):
    write("judgepack.yaml", {"rubric": RUBRIC | {"checks": {"length": {"at_most": 9}}}})
    code = (
        "import sys; from judgepack import Case, Judge;"
        "assert Judge.from_config().score(Case(input='Q', output='A')).passed;"
        "assert 'judgepack.redaction' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_loop_closes_on_a_redacted_sheet(cli, write, server, sheet):
    before = cli("calibrate", "sheet.csv", "--run", "run.jsonl", "--save", "before.json", "--json")
    assert before.json["cases"] == 24
    asked = len(server.requests)
    assert cli("calibrate", "sheet.csv", "--baseline", "before.json").code == 0
    assert len(server.requests) == asked

    teach = ("review", "run.jsonl", "--labels", "sheet.csv", "--examples", "more.yaml", "--json")
    assert [cli(*teach).json["examples"] for _ in range(2)] == [3, 0]
    assert not leaks(Path("more.yaml").read_text("utf-8"))
    write("judgepack.yaml", {"redact": True, "rubric": RUBRIC | {"examples": ["more.yaml"]}})
    for run in [], ["--run", "run.jsonl"]:
        assert cli("calibrate", "sheet.csv", *run, "--json").json["left_out"]["examples"] == 3
    assert cli("review", "run.jsonl", "-n", 24, "--out", "new.csv", "--json").json["cases"] == 21


def test_a_redacted_sheet_fits_a_larger_run_but_no_changed_answer(cli, write, sheet):
    rows = [case(n, name) for n in range(20) for name in ("alpha", "beta")]
    cli("score", write("more.jsonl", rows), "--out", "larger.jsonl")
    write("judgepack.yaml", {"rubric": RUBRIC})
    assert cli("review", "larger.jsonl", "--labels", "sheet.csv", "--json").json["labelled"] == 24
    rows[0]["output"] = rows[0]["output"].replace("Ines", "You fool")
    cli("score", write("more.jsonl", rows), "--out", "changed.jsonl")
    assert "does not hold the answer" in cli("review", "changed.jsonl", "--labels", "sheet.csv").err
