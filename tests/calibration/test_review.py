import csv
import io
import json
import os
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import openpyxl
import pytest

from judgepack.calibration.review import pick
from judgepack.core.case import Case
from judgepack.core.result import Mark, Result
from judgepack.core.rubric import Rubric
from judgepack.files.formats.rows import read_rows
from judgepack.files.writing import write_rows

DIMENSIONS = {"tone": {"description": "Is polite."}, "语气": {"description": "Is warm."}}


@pytest.fixture
def run(cli, write, server):
    """Fifty scored cases. Their ids are the kind that a spreadsheet turns into numbers."""
    write("judgepack.yaml", {"rubric": {"dimensions": DIMENSIONS}})
    cases = [
        {"id": f"{n:03}", "input": f"问题 {n}", "output": f"=SUM({n})\nall={1 + n % 5}"}
        for n in range(50)
    ]
    cli("score", write("cases.jsonl", cases), "--out", "run.jsonl")
    return "run.jsonl"


def fill(sheet, label=lambda judged: max(1, judged - 2)):
    rows = [row.values for row in read_rows(sheet)]
    for row in rows:
        row["id"] = int(row["id"])
        row["human.tone"] = row["human.语气"] = label(int(row["output"][-1]))
        row["review_note"] = "Too curt."
    write_rows(sheet, rows)
    return rows


def saved_labels():
    return [json.loads(line) for line in Path("run.labels.jsonl").read_text("utf-8").splitlines()]


def judged(count):
    for n in range(count):
        level = 1 + n % 5
        share, votes = (level - 1) / 4, (1, 2, 5) if n == 1 else ()
        marks = {"tone": Mark(level, "", share, True, votes=votes)}
        yield Case(id=str(n), output=str(n)), Result(str(n), "pass", "", "", share, share, marks)


def test_each_kind_of_case_is_picked():
    rubric = Rubric(dimensions={"tone": DIMENSIONS["tone"]})
    picks = {each.why: int(each.case.id) for each in pick([*judged(50)], rubric, 4, 0)}
    assert picks.pop("low confidence") == 1
    levels = {why: 1 + n % 5 for why, n in picks.items()}
    assert levels == {"near the threshold": 4, "lowest": 1, "highest": 5}


def test_every_case_has_the_same_chance_of_the_random_share():
    rubric, cases = Rubric(dimensions={"tone": DIMENSIONS["tone"]}), [*judged(10)]
    drawn = Counter(
        each.case.id
        for seed in range(1500)
        for each in pick(cases, rubric, 6, seed=seed)
        if each.why == "random"
    )
    assert len(drawn) == 10
    assert all(390 < times < 510 for times in drawn.values())


def test_a_sheet_is_blind_and_holds_no_formula(cli, run):
    assert cli("review", run, "--out", "sheet.csv", "--json").json["cases"] == 10
    rows = list(csv.DictReader(Path("sheet.csv").read_text("utf-8-sig").splitlines(True)))
    assert list(rows[0]) == [
        *("id", "input", "output", "human.tone", "human.语气"),
        *("review_note", "review_pick", "review_guide"),
    ]
    assert rows[0]["review_guide"] == "1 (worst) to 5 (best)\ntone: Is polite.\n语气: Is warm."
    assert Counter(row["review_pick"] for row in rows) == {"random": 5, "targeted": 5}
    assert all(row["output"].startswith("'=") for row in rows)
    cli("review", run, "--out", "sheet.xlsx")
    assert openpyxl.load_workbook("sheet.xlsx").active["C2"].data_type == "s"
    assert "may hold labels" in cli("review", run, "--out", "sheet.csv").err


@pytest.mark.parametrize("sheet", ["sheet.csv", "sheet.xlsx"])
def test_the_loop_closes(cli, write, server, run, sheet):
    cli("review", run, "-n", 40, "--out", sheet)
    fill(sheet)
    found = cli("calibrate", sheet, "--run", run, "--json", "--save", "before.json").json
    assert (found["cases"], found["left_out"]["targeted"], found["requests"]) == (20, 20, 0)
    assert found["rubric"]["judge_pass_rate"]["value"] == 0.4
    assert found["rubric"]["corrected_pass_rate"]["value"] == 0

    config = Path("judgepack.yaml").read_bytes()
    teach = ("review", run, "--labels", sheet, "--examples", "examples.yaml", "--json")
    assert cli(*teach).json["examples"] == 3
    assert cli(*teach).json["examples"] == 0
    assert cli(*teach, "--max-examples", 30).json["examples"] == 27
    assert Path("judgepack.yaml").read_bytes() == config

    own = {"input": "Hi", "output": "Go away.", "scores": {"tone": 1}}
    write(
        "judgepack.yaml", {"rubric": {"examples": [own, "examples.yaml"], "dimensions": DIMENSIONS}}
    )
    server.requests.clear()
    after = cli("calibrate", sheet, "--json").json
    assert after["left_out"]["examples"] > 0
    assert after["cases"] == len(server.requests) == 20 - after["left_out"]["examples"]
    for request in server.requests:
        assert "Too curt." in request.instructions
        assert request.section("output") not in request.instructions


def test_examples_never_replace_a_users_file(cli, run):
    cli("review", run, "--out", "sheet.csv")
    fill("sheet.csv")
    refused = cli("review", run, "--labels", "sheet.csv", "--examples", "judgepack.yaml")
    assert "will not change it" in refused.err


def test_labels_that_do_not_fit_are_refused(cli, write, run):
    cli("review", run, "--out", "sheet.csv")
    rows = fill("sheet.csv")
    fill("sheet.csv", lambda judged: 44)
    assert "has 44 for tone" in cli("calibrate", "sheet.csv", "--run", run).err
    assert "has 44 for tone" in cli("review", run, "--labels", "sheet.csv").err
    write("stale.jsonl", [rows[0] | {"id": "001", "output": "An older answer."}])
    assert "does not hold the answer" in cli("calibrate", "stale.jsonl", "--run", run).err
    assert "--rubric" in cli("review", run, "--rubric", "default", "--out", "other.csv").err


def test_a_workbook_explains_itself(cli, run):
    cli("review", run, "--out", "sheet.xlsx")
    cases, guide = openpyxl.load_workbook("sheet.xlsx")
    assert [line for (line,) in guide.values][1:] == ["tone: Is polite.", "语气: Is warm."]
    assert cases["C2"].alignment.wrap_text
    assert cases.column_dimensions["C"].width > cases.column_dimensions["A"].width
    assert cli("review", run, "--labels", "sheet.xlsx", "--json").json["cases"] == 10


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda row: row.pop("review_pick"), "review_pick mark is gone"),
        (lambda row: row.update(review_pick=""), "review_pick mark is gone"),
        (lambda row: row.update({"human.tone": "fail"}), "is 'fail'. Type a number from 1 to 5"),
        (lambda row: row.update({"human.tone": "Pass"}), "is 'Pass'. Type a number from 1 to 5"),
        (lambda row: row.update({"human.tone": 0}), "has 0 for tone"),
    ],
)
def test_a_damaged_sheet_is_refused_with_its_row(cli, run, edit, message):
    cli("review", run, "--out", "sheet.xlsx")
    rows = fill("sheet.xlsx")
    for row in rows:
        edit(row)
    write_rows("sheet.xlsx", rows)
    for command in ("calibrate", "--run", run), ("calibrate",), ("review", run, "--labels"):
        done = cli(*command, "sheet.xlsx")
        assert done.code == 2
        assert "sheet.xlsx, row 2" in done.err
        assert message in done.err


def test_a_mistyped_header_is_named_and_fails_the_baseline(cli, run):
    cli("review", run, "-n", 40, "--out", "sheet.csv")
    rows = fill("sheet.csv")
    calibrate = ("calibrate", "sheet.csv", "--run", run)
    cli(*calibrate, "--save", "before.json")
    write_rows("sheet.csv", [{k.replace("tone", "tnoe"): v for k, v in r.items()} for r in rows])
    for command in calibrate, ("review", run, "--labels", "sheet.csv"):
        assert "Did you mean 'tone'?" in cli(*command).text
    done = cli(*calibrate, "--baseline", "before.json")
    assert done.code == 3
    assert "Incomplete: the baseline has tone" in done.text


def test_a_weighted_sets_rate_is_given_as_traffics(cli, write, run):
    cli("review", run, "-n", 40, "--out", "sheet.csv")
    fill("sheet.csv")
    text = cli("calibrate", "sheet.csv", "--run", run).text
    assert "traffic" not in text
    assert text.index("would people pass?") < text.index("Spearman") < text.index("Should fail")
    rows = [r.values | {"metadata": {"sample_weight": r.line}} for r in read_rows(run)]
    text = cli("calibrate", "sheet.csv", "--run", write("weighted.jsonl", rows)).text
    assert "of the logged traffic" in text


def test_the_terminal_takes_corrections_and_resumes(cli, run, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("9\n2\nb\n３\n\nRude.\n4\nq\n"))
    assert "Give a number from 1 to 5" in cli("review", run).err
    first, second, *_ = saved_labels()
    assert (first["human"], first["review_note"]) == ({"tone": 3, "语气": None}, "Rude.")
    assert second["human"]["tone"] == 4
    monkeypatch.setattr("sys.stdin", io.StringIO("1\n"))
    assert cli("review", run, "-n", 30, "--json").json["labelled"] == 2
    rows = saved_labels()
    assert rows[0]["human"] == {"tone": 3, "语气": 1}
    assert sum(row["review_pick"] == "random" for row in rows) == 15


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pty")
@pytest.mark.parametrize(("stop", "code"), [(signal.SIGINT, 0), (signal.SIGTERM, -signal.SIGTERM)])
def test_no_label_is_lost_on_an_interrupt(run, stop, code):
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "judgepack", "review", run]
    with subprocess.Popen(
        command,
        stdin=theirs,
        stderr=theirs,
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        os.write(ours, b"2\n5\n")
        seen = b""
        while b"why (optional)" not in seen:
            seen += os.read(ours, 4096)
        process.send_signal(stop)
        process.communicate(timeout=30)
    os.close(ours)
    assert process.returncode == code
    assert saved_labels()[0]["human"] == {"tone": 2, "语气": 5}


def test_labels_under_the_runs_own_ids_are_resumed_once(cli, write, server, monkeypatch):
    write("judgepack.yaml", {"rubric": {"dimensions": DIMENSIONS}})
    cases = [{"id": f"1-{name}", "system": name, "input": "Q", "output": name} for name in "ab"]
    cli("score", write("cases.jsonl", cases), "--out", "run.jsonl")
    write("run.labels.jsonl", [cases[0] | {"human": {"tone": 2}, "review_pick": "random"}])
    monkeypatch.setattr("sys.stdin", io.StringIO("q\n"))
    cli("review", "run.jsonl", "-n", 2)
    assert [(row["id"][:2], row["output"]) for row in saved_labels()] == [("1-", "a"), ("ca", "b")]


def test_cases_with_their_own_dimensions(cli, write, server):
    tone = {"description": "Is polite.", "anchors": {1: "Rude."}}
    write("judgepack.yaml", {"rubric": {"dimensions": {"tone": tone}}})
    stricter = {"dimensions": {"tone": tone | {"anchors": {1: "No greeting."}}}}
    options = [{}, {"criteria": {"brief": "Is short."}}, {"criteria": {"kind": "Is kind."}}]
    cases = [
        {"input": str(n), "output": "A", "asserts": [each]}
        for n, each in enumerate([*options, {"rubric": stricter}])
    ]
    cli("score", write("cases.jsonl", cases), "--out", "run.jsonl")
    cli("review", "run.jsonl", "-n", 4, "--out", "sheet.csv")
    rows = {row.values["input"]: row.values for row in read_rows("sheet.csv")}
    assert list(rows["0"])[3:8] == [
        *("review_criteria", "human.tone", "human.brief", "human.kind", "review_note")
    ]
    criteria = [rows[n]["review_criteria"] for n in "0123"]
    assert criteria == ["", "", "", "tone: Is polite.\n  1: No greeting."]
    assert "Score only tone, brief" in rows["1"]["review_guide"]
