"""The files under version_1/ were written by judgepack 0.1.0 from cases.jsonl, and must open."""

import shutil
from pathlib import Path

import pytest

from judgepack import Config
from judgepack.files.cases import read_cases
from judgepack.files.runs import read_run

CHAT = "system: Be brief.\nuser: I have a kayak.\nassistant: Nice.\nuser: What do I have?"


@pytest.fixture(autouse=True)
def _stored(tmp_path):
    shutil.copytree(Path(__file__).with_name("version_1"), tmp_path, dirs_exist_ok=True)


def test_run_rows_hold_the_cases_that_the_file_gives_today():
    def texts(case):
        return case.id, case.shown(), case.metadata

    run = list(read_run("run.jsonl"))
    assert [texts(case) for case, _ in run] == list(map(texts, read_cases("cases.jsonl")))
    assert [result.status for _, result in run] == ["pass", "fail"]


def test_a_sheet_and_its_calibration_fit_a_new_run(server, cli):
    cli("score", "cases.jsonl", "--out", "new.jsonl")
    done = cli("calibrate", "sheet.csv", "--run", "new.jsonl", "--baseline", "calibration.json")
    assert done.code == 0, done.err + done.out
    assert cli("review", "new.jsonl", "--labels", "sheet.csv", "--json").json["labelled"] == 2


def test_examples_and_a_sampled_set(write):
    write("judgepack.yaml", {"rubric": {"extends": "default", "examples": ["examples.yaml"]}})
    assert CHAT in [example.case.input for example in Config.load().rubric.examples]
    chat, _ = read_cases("set.jsonl")
    assert (chat.passages("input"), chat.output) == ((CHAT,), "A kayak.")
    assert chat.user_turns == ["I have a kayak.", "What do I have?"]


def test_promptfoos_results_are_judged_again_with_their_prompt_and_criterion(server, cli):
    [(_, recorded)] = read_run("promptfoo.jsonl")
    assert recorded.dimensions["criterion"].score == 2
    assert cli("score", "promptfoo.jsonl").code == 1
    assert server.requests[0].section("input") == "Put this into Dutch: The gate is shut."
