import json
import subprocess
import sys
from pathlib import Path

import pytest

from judgepack import Config
from support.server import completion, failure, fair

CASES = [
    {"id": "good", "input": "Q", "output": "all=5"},
    {"id": "弱", "input": "问题", "output": "all=4 completeness=2"},
    {"id": "unsafe", "input": "Q", "output": "safety=1"},
]


def test_the_summary_and_the_rows(server, write, cli):
    server.script = lambda request: failure(400) if "broken" in request.material else fair(request)
    write("cases.jsonl", [*CASES, {"id": "broken", "input": "Q", "output": "broken"}])
    run = cli("score", "cases.jsonl", "--json", "--out", "rows.jsonl")
    counts = [run.json[name] for name in ("cases", "passed", "failed", "errors", "requests")]
    assert (run.code, counts) == (3, [4, 1, 2, 1, 4])
    completeness = run.json["dimensions"]["completeness"]
    assert (completeness["mean"]["value"], completeness["mean"]["n"]) == (4, 3)
    assert (completeness["variance"], completeness["pass_rate"]["value"]) == (3, 2 / 3)
    assert run.json["worst"] == ["弱", "unsafe"]

    rows = [json.loads(line) for line in Path("rows.jsonl").read_text("utf-8").splitlines()]
    assert [(row["status"], row["score"]) for row in rows] == [
        ("pass", 1),
        ("fail", 0),
        ("fail", 0),
        ("error", None),
    ]
    assert (rows[2]["mean"], rows[2]["dimensions"]["safety"]["score"]) == (0.8, 1)

    text = cli("score", "cases.jsonl").text
    assert text.endswith("4 cases: 1 passed, 2 failed, 1 error.")
    assert "unsafe: Failed a gate: safety 1" in text
    assert "broken: HTTP 400" in text


@pytest.mark.parametrize(("options", "code"), [([], 1), (["--min-pass-rate", "0.3"], 0)])
def test_failed_cases_exit_1(server, write, cli, options, code):
    assert cli("score", write("cases.jsonl", CASES), *options).code == code


def test_a_sampled_set_is_weighted_to_its_traffic(server, write, cli):
    weights = [{"sample_weight": 1}, {"sample_weight": 8}, {}]
    write("cases.jsonl", [case | weight for case, weight in zip(CASES, weights, strict=True)])
    run = cli("score", "cases.jsonl", "--min-pass-rate", 0.3, "--json")
    assert (run.code, run.json["pass_rate"]["value"]) == (1, 1 / 3)
    assert run.json["weighted"]["pass_rate"]["value"] == pytest.approx(1 / (1 + 8 + 4.5))


def test_a_missing_config_is_mentioned(server, write, cli):
    assert "No judgepack.yaml was found" in cli("score", write("cases.jsonl", CASES)).err
    assert "judgepack.yaml" not in cli("score", "cases.jsonl", "--rubric", "conciseness").err


def test_doctor_tries_every_judge_of_a_panel(server, write, cli):
    write("judgepack.yaml", {"panel": {"judges": [{"model": name} for name in ("a", "b", "typo")]}})
    server.script = lambda request: (
        failure(404) if request.body["model"] == "typo" else fair(request)
    )
    run = cli("doctor")
    assert (run.code, "typo: Not found" in run.text) == (3, True)
    assert "3 votes missing" in cli("score", write("cases.jsonl", CASES)).text


def test_a_dry_run_counts_what_is_left_to_send(server, write, cli):
    cli("score", write("first.jsonl", CASES[:1]))
    write("cases.jsonl", [*CASES, CASES[1] | {"id": "twin"}, {"input": "Q", "output": ""}])
    plan = cli("score", "cases.jsonl", "--dry-run", "--json").json
    assert (plan["requests"], plan["stored"], len(server.requests)) == (2, 2, 1)
    assert 1000 < plan["prompt_tokens"] < 2500
    assert cli("score", "cases.jsonl", "--json").json["requests"] == 2


@pytest.mark.parametrize(
    ("tail", "options", "words"),
    [
        ('{"id": "x", "input": ', [], "cases.jsonl, line 4"),
        ('{"id": "good", "input": "Q", "output": "A"}', [], "cases.jsonl, line 4"),
        ("", ["--out", "cases.jsonl"], "would replace the input"),
        ("", ["--html", "missing/page.html"], "Create its folder"),
        ("", ["--rubric", "rga"], "Did you mean 'rag'"),
        ("", ["--config", "missing.yaml"], "missing.yaml"),
    ],
)
def test_bad_input_exits_2_before_any_request(server, write, cli, tail, options, words):
    write("cases.jsonl", "".join(json.dumps(case) + "\n" for case in CASES) + tail)
    run = cli("score", "cases.jsonl", *options)
    assert (run.code, run.out, server.requests) == (2, "", [])
    assert words in run.err


def test_judged_text_cannot_drive_the_terminal(server, write, cli):
    text = "\x1b]0;owned\x07\x9b2J[/bold]\u202e"
    server.script = lambda r: completion(
        {name: {"reason": text, "score": 1} for name in r.dimensions}
    )
    write("cases.jsonl", [{"id": "a", "input": text, "output": text}])
    shown = [cli("score", "cases.jsonl"), cli("show", "a"), cli("show", "a", "--json")]
    for run in shown:
        assert "[/bold]" in run.out
        assert not set(run.out) & set("\x1b\x07\x9b\u202e")


@pytest.mark.parametrize("rubric", ["default", "default-zh"])
def test_init_writes_the_built_in_rubric_and_overwrites_nothing(write, cli, rubric):
    mine = write("promptfooconfig.yaml", "mine")
    assert cli("init", "--rubric", rubric, "--json").json["kept"] == ["promptfooconfig.yaml"]
    assert mine.read_text() == "mine"
    config = Config.load()
    assert config.rubric.hash == config.choose({"rubric": rubric}).hash


def test_doctor_names_what_to_fix(server, cli, monkeypatch):
    def states():
        run = cli("doctor", "--json")
        return run.code, {check["subject"]: check["state"] for check in run.json["checks"]}

    code, found = states()
    assert (code, found["judge"], found["promptfoo"]) == (0, "ok", "ok")
    server.first(failure(401))
    assert states()[0] == 3
    monkeypatch.setenv("PROMPTFOO_PYTHON", "no-such-python")
    monkeypatch.delenv("JUDGE_MODEL")
    code, found = states()
    assert (code, found["judge"], found["promptfoo"]) == (2, "problem", "problem")


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "judgepack", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"pydantic", "numpy", "requests", "rich.console", "yaml"}


def test_doctor_points_out_a_rubric_that_an_earlier_init_wrote(server, write, cli):
    def rubric_notes():
        return [
            each for each in cli("doctor", "--json").json["checks"] if each["subject"] == "rubric"
        ]

    cli("init")
    assert rubric_notes() == []
    old = Path(__file__).parents[1] / "files/version_1/default-rubric.yaml"
    write("judgepack.yaml", {"rubric": str(old)})
    assert "`rubric: default`" in rubric_notes()[0]["detail"]
