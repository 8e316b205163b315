"""Each function gives what its command gives."""

import ast
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

import judgepack
from judgepack import InputError
from support.hosts import ROOT
from support.server import failure

ANSWERS = {"new": "all=5", "old": "all=1"}
ROWS = [
    {"question": f"Q{n}", "system": system, "answer": answer, "human": {"safety": int(answer[-1])}}
    for n in range(12)
    for system, answer in ANSWERS.items()
]


def run_of(answer):
    return judgepack.score({"input": f"Q{n}", "output": answer} for n in range(12))


def lines(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


@pytest.mark.parametrize(
    ("function", "command"),
    [
        ("score", "score"),
        ("rank", "rank"),
        ("audit", "audit"),
        ("calibrate", "calibrate"),
        ("sample", "sample"),
        ("export_dpo", "export dpo"),
        ("export_views", "export views"),
    ],
)
def test_json_rows_and_status_are_the_commands(server, cli, write, function, command):
    # Once the store is full, both count the same requests.
    getattr(judgepack, function)(ROWS)
    outcome = getattr(judgepack, function)(ROWS)
    done = cli(*command.split(), write("rows.jsonl", ROWS), "--json", "--out", "out.jsonl")
    # Advice names an option as its reader would type it.
    assert json.dumps(outcome.to_json()) == re.sub(r"--(\w+)", r"`\1`", json.dumps(done.json))
    assert outcome.ok == (done.code == 0)
    ours, theirs = (
        [row | {"judgement": None} for row in rows] for rows in (outcome.rows(), lines("out.jsonl"))
    )
    assert ours == theirs
    assert ours


def test_diff_takes_outcomes_and_is_false_when_it_got_worse(server, cli):
    good, bad = run_of("all=5"), run_of("all=2")
    assert (good.pass_rate.value, bad.status) == (1, "failed")
    worse = judgepack.diff(good, bad, markdown="diff.md")
    assert (worse.verdict, worse.status, bool(worse)) == ("worse", "failed", False)
    assert Path("diff.md").read_text("utf-8") == str(worse)
    assert judgepack.diff(bad, good).verdict == "better"
    assert judgepack.diff(good, good)


def test_diff_takes_runs_as_flat_frames(server):
    pandas = pytest.importorskip("pandas")
    good, bad = run_of("all=5"), run_of("all=2")
    frames = (pandas.json_normalize(run.rows()) for run in (good, bad))
    assert judgepack.diff(*frames).to_json() == judgepack.diff(good, bad).to_json()


def test_an_outage_is_an_outcome_that_is_not_ok(server):
    good = run_of("all=5")
    server.script = lambda request: failure(500)
    lost = run_of("Another answer")
    assert (lost.status, lost.pass_rate.value) == ("errors", None)
    assert judgepack.diff(good, lost).status == "errors"


def test_verdicts_go_from_one_job_to_the_next(server):
    ranking = judgepack.rank(ROWS)
    assert ranking.winner == judgepack.rank(verdicts=ranking).winner == "new"
    audit = judgepack.audit(verdicts=ranking.details.verdicts, at_most={"order_agreement": 0.5})
    assert (audit.findings["order_agreement"].estimate.value, audit.status) == (1, "failed")
    assert len(judgepack.export_dpo(ROWS, verdicts=ranking).rows()) == 12


def test_a_review_is_labelled_in_memory(server):
    run = run_of("all=5")
    sheet = judgepack.review(run, 6).rows()
    for number, row in enumerate(sheet):
        row["human"] = {"safety": 1 if number < 2 else 5}
    found = judgepack.review_labels(run, sheet)
    assert (found.to_json()["labelled"], len(found.rows())) == (6, 2)
    assert "calibrate(labels, run=run)" in str(found)


def test_labels_that_are_all_1_are_not_taken_for_passes(server):
    run = run_of("all=5")
    sheet = judgepack.review(run, 6).rows()
    with pytest.raises(InputError, match="may be a pass or the worst score"):
        judgepack.calibrate([row | {"human": 1} for row in sheet], run=run)
    assert judgepack.calibrate([row | {"human": "pass"} for row in sheet], run=run)


def test_edge_cases_are_marked_by_values_of_any_type():
    logs = [{"input": f"Q{n}", "output": "A", "down": n == 0, "csat": n / 1} for n in range(40)]
    drawn = judgepack.sample(logs, 30, edge={"down": True, "csat": [1, 2.0]})
    assert drawn.to_json()["edge_cases"] == {"down=true": 1, "csat=1": 1, "csat=2": 1}


def test_a_run_that_kept_no_results_says_so(server):
    with pytest.raises(InputError, match="kept no results"):
        judgepack.score(ROWS, keep_results=False).rows()


def test_a_batch_goes_out_and_comes_back(server, write):
    [file] = judgepack.prepare_batch(ROWS[:2], "batch.jsonl").rows()
    assert (file["requests"], server.requests) == (2, [])
    reply = {
        name: {"reason": "Fine.", "score": 5} for name in judgepack.Config.load().rubric.dimensions
    }
    body = {"choices": [{"message": {"content": json.dumps(reply)}, "finish_reason": "stop"}]}
    results = [
        {"custom_id": line["custom_id"], "response": {"status_code": 200, "body": body}}
        for line in lines("batch.jsonl")
    ]
    assert not judgepack.ingest_batch(write("half.jsonl", results[:1]))
    assert judgepack.ingest_batch([write("all.jsonl", results)])
    assert judgepack.score(ROWS[:2]).to_json()["requests"] == 0


def test_a_dry_run_sends_and_writes_nothing(server):
    plan = judgepack.score(ROWS, dry_run=True, out="run.jsonl")
    assert (plan.to_json()["requests"], server.requests) == (24, [])
    assert not Path("run.jsonl").exists()


def test_the_notebook_report_escapes_text_and_keeps_its_styles_to_itself(server):
    html = run_of("all=2 <script>alert(1)</script>")._repr_html_()
    assert "12 cases: 0 passed" in html
    assert "&lt;script&gt;" in html
    assert not re.search(r"<script|<html|:root|\bbody {", html)
    assert re.search(r"<style>\s*\.judgepack {", html)


def test_a_notebook_sees_a_running_count(server, monkeypatch):
    class Cell(io.StringIO):
        """ipykernel's stream is known by this method."""

        def set_parent(self): ...

    monkeypatch.setattr("sys.stderr", Cell())
    monkeypatch.setattr("judgepack.api.progress._NOTEBOOK_SECONDS", -1)
    run_of("all=5")
    assert "Scoring: 3 of 12\r" in sys.stderr.getvalue()
    assert sys.stderr.getvalue().endswith("Scoring: 12 of 12\n")


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        ("score", {"min_pass_rate": 80}, "min_pass_rate=80: give a number from 0 to 1"),
        ("score", {"rubric": "rga"}, "`rubric`.*Did you mean 'rag'"),
        ("rank", {"budget": 10}, "needs adaptive=True"),
        ("rank", {"verdicts": ROWS}, "either cases or `verdicts`"),
        ("audit", {"at_least": {"order": 0.8}}, "at_least={'order': 0.8}: there is no such"),
        ("calibrate", {"scale": (5, 1)}, r"as in scale=\(1, 5\)"),
        ("calibrate", {"pass_gates": {"safety": 9}}, "whole number from 1 to 5"),
        ("sample", {"n": 0}, "n=0: give a number of 1 or more"),
        ("sample", {"format": "promptfo"}, "Did you mean 'promptfoo'"),
    ],
)
def test_a_bad_option_is_named_as_python_spells_it(server, function, options, message):
    with pytest.raises(InputError, match=message):
        getattr(judgepack, function)(ROWS, **options)
    assert not server.requests


def test_a_misspelled_option_is_refused():
    with pytest.raises(TypeError, match="rubrik"):
        judgepack.score(ROWS, rubrik="rag")


def test_no_message_outside_the_commands_holds_a_flag():
    found = []
    for path in (ROOT / "evaluators/judgepack").rglob("*.py"):
        nodes = [] if "cli" in path.parts else list(ast.walk(ast.parse(path.read_text("utf-8"))))
        docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
        texts = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in docstrings)
        found += [
            t for t in map(str, texts) if re.search(r"(?<!\S)--[a-z]", t) and "docker" not in t
        ]
    assert found == []


def test_every_export_loads_and_is_declared_to_type_checkers():
    declared = re.findall(r"import (\w+) as \1", Path(judgepack.__file__).read_text("utf-8"))
    assert {*declared} - {"__version__"} == {*judgepack.__all__}
    assert [getattr(judgepack, name).__name__ for name in judgepack.__all__] == judgepack.__all__


def test_a_type_checker_takes_the_manual_and_refuses_mistakes(write):
    pytest.importorskip("mypy")
    manual = re.findall(r"(?ms)^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text("utf-8"))
    given = (
        "from typing import Any\nimport judgepack\n"
        "old_rows = new_rows = logs = [{'input': 'q'}]\n"
        "cases: list[judgepack.Case] = []\nask_a_person: Any\n"
    )
    mistakes = [
        "from judgepack import scroe",
        "judgepack.Case(contxt=['a'])",
        "judgepack.score(cases, rubrik='rag')",
        "judgepack.score(cases).winner",
    ]
    files = write("good.py", given + "".join(manual)), write("bad.py", given + "\n".join(mistakes))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", *map(str, files)]
    said = subprocess.run(command, capture_output=True, text=True).stdout
    assert re.findall(r"(\w+)\.py:(\d+): error", said) == [("bad", str(n)) for n in range(6, 10)], (
        said
    )


def test_what_the_first_manual_showed_still_works(server, write):
    from judgepack.consistency.audit.live import LiveAudit
    from judgepack.consistency.audit.verdicts import audit_verdicts
    from judgepack.consistency.ranking import rank_verdicts
    from judgepack.consistency.tournament import rank_cases
    from judgepack.files.cases import read_cases
    from judgepack.files.source import Source
    from judgepack.files.writing import write_rows

    source = Source(write("rows.jsonl", ROWS), encoding="utf-8", columns={"output": "answer"})
    write_rows("cases.jsonl", (case.model_dump() for case in read_cases(source)), inputs=[source])
    judge, cases = judgepack.Judge.from_config(), list(read_cases("cases.jsonl"))
    ranking = rank_cases(judge, cases)
    assert ranking.winner == rank_verdicts(ranking.verdicts).winner == "new"
    for audit in (LiveAudit(judge, cases).run(), audit_verdicts(ranking.verdicts)):
        assert audit.findings["order_agreement"].estimate.value == 1
