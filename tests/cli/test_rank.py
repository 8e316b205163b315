from itertools import cycle
from pathlib import Path

import pytest

from support.server import failure, fair, winner
from support.tournaments import answers


@pytest.fixture
def cases(write):
    def make(items, **worth):
        rows = [case.model_dump(exclude_defaults=True) for case in answers(items, **worth)]
        return write("cases.jsonl", rows)

    return make


def verdicts(*winners, judge="gpt"):
    return [
        {"item": n, "first": "a", "second": "b", "winner": each, "judge": judge}
        for n, each in enumerate(winners)
    ]


def test_the_summary_has_the_promised_fields(cli, server, cases):
    run = cli("rank", cases(12, weak=1, strong=4), "--json")
    assert (run.code, run.json["winner"], run.json["requests"]) == (0, "strong", 24)
    best = run.json["ranking"][0]
    assert (best["name"], best["win_rate"], best["unbounded"]) == ("strong", 1, "undefeated")
    assert 0 < best["strength"]["low"] < best["strength"]["value"] < best["strength"]["high"]
    assert best["strength"]["n"] == 12
    assert best["elo"] > 1000


@pytest.mark.parametrize("file", ["verdicts.jsonl", "verdicts.csv"])
@pytest.mark.parametrize("mode", [[], ["--adaptive"]])
def test_written_verdicts_give_the_same_ranking_back(cli, server, cases, file, mode):
    live = cli("rank", cases(15, 甲=1, 乙=2, 丙=1), *mode, "--out", file, "--json").json
    recorded = cli("rank", "--verdicts", file, "--json").json
    assert (recorded["winner"], recorded["requests"]) == ("乙", 0)
    assert recorded["ranking"] == live["ranking"]


def test_the_report_says_what_is_undecided_and_what_it_would_take(cli, server, cases):
    run = cli("rank", cases(4, **{"<b>new</b>": 2, "old": 1}), "--html", "page.html")
    assert run.code == 0
    assert "<b>new</b> cannot be told apart from old; about 4 more items" in run.text
    assert "1 pair met on fewer than 10 items" in run.text
    assert "Never lost or tied: <b>new</b>" in run.text
    assert "&lt;b&gt;new" in Path("page.html").read_text("utf-8")


def test_a_dry_run_sends_nothing(cli, server, cases):
    file = cases(5, a=1, b=2, c=3)
    assert cli("rank", file, "--dry-run", "--json").json["requests"] == 30
    assert "At most 15 requests" in cli("rank", file, "--dry-run", "--adaptive").text
    assert not server.requests


def test_a_spent_budget_is_undecided_and_says_so(cli, server, cases):
    run = cli("rank", cases(50, a=1, b=2), "--adaptive", "--budget", 4)
    assert (run.code, len(server.requests)) == (0, 4)
    assert "Stopped at the request budget" in run.text
    assert "Undecided on 4 items" in run.text


def test_errors_and_missing_answers_are_shown_and_exit_3(cli, server, write):
    server.script = lambda asked: winner("?") if "Question 3?" in asked.material else fair(asked)
    rows = [case.model_dump(exclude_defaults=True) for case in answers(20, a=2, b=1)]
    run = cli("rank", write("cases.jsonl", rows[:-1]))
    assert run.code == 3
    assert "Judge errors cost 2 of 40 verdicts" in run.text
    assert "best of 2, on 19 items. Counted as a loss for no answer: b on 1 item." in run.text


@pytest.mark.parametrize("file", ["verdicts.jsonl", "verdicts.csv", "verdicts.xlsx"])
@pytest.mark.parametrize("mode", [[], ["--adaptive"]])
def test_forfeits_are_read_back(cli, server, write, file, mode):
    write(
        "judgepack.yaml",
        "rubric: {extends: default, checks: {forbidden_keywords: {words: [oops]}}}",
    )
    rows = [case.to_json() for case in answers(40, flaky=5, steady=4)]
    for row, output in zip(rows[8::2], cycle([None, "oops all=5"])):
        row["output"] = output
    live = cli("rank", write("cases.jsonl", rows), *mode, "--out", file, "--json").json
    recorded = cli("rank", "--verdicts", file, "--json").json
    assert (live["winner"], recorded["winner"]) == ("steady", "steady")
    assert recorded["ranking"] == live["ranking"]
    assert min(recorded["missing"], recorded["failed_checks"]) > 0
    assert "for a failed gate check: flaky on" in cli("rank", "--verdicts", file).text


@pytest.mark.parametrize(("judged", "first_wins"), [(10, 1), (0, None)])
def test_an_audit_of_written_verdicts_reads_only_the_judges(cli, server, write, judged, first_wins):
    server.script = lambda asked: winner("A")
    rows = [case.to_json() for case in answers(40, a=1, b=2)]
    for at, output in zip(range(2 * judged, 80, 2), cycle([None, "", "b all=2"])):
        rows[at]["output"] = output
    cli("rank", write("cases.jsonl", rows), "--out", "v.jsonl")
    found = cli("audit", "--verdicts", "v.jsonl", "--json").json
    assert (found["verdicts"], found["settled"]) == (2 * judged, 80 - 2 * judged)
    assert found["first_win_rate"]["value"] == first_wins
    assert not found["order_agreement"]["value"]
    assert "that needed no judge" in cli("audit", "--verdicts", "v.jsonl").text


def test_an_unknown_fault_is_refused(cli, write):
    rows = [row | {"first_fault": "late"} for row in verdicts("first")]
    run = cli("rank", "--verdicts", write("v.jsonl", rows))
    assert run.code == 2
    assert "Write missing or failed_check" in run.err


def test_a_bad_key_exits_3_without_trying_every_pair(cli, server, cases):
    server.script = lambda asked: failure(401)
    run = cli("rank", cases(50, a=1, b=2), "--concurrency", 1)
    assert (run.code, len(server.requests)) == (3, 1)
    assert "failed on 50 comparisons" in run.err


@pytest.mark.parametrize(("lost", "code"), [(1, 0), (25, 3)])
def test_recorded_errors_fail_the_run_only_if_they_could_overturn_it(cli, write, lost, code):
    run = cli("rank", "--verdicts", write("v.jsonl", verdicts(*["first"] * 20, *[None] * lost)))
    assert run.code == code
    assert ("could overturn" in run.text) == bool(code)
    assert "Shown first unevenly: a 100%" in run.text


def test_several_judges_need_a_choice(cli, write):
    file = write("v.jsonl", verdicts("first") + verdicts("second", judge="human:7"))
    refused = cli("rank", "--verdicts", file)
    assert refused.code == 2
    assert "v.jsonl: The verdicts come from 2 judges" in refused.err
    assert "1 verdict by people" in cli("rank", "--verdicts", file, "--judge", "human").text


def test_length_control_narrows_the_lead_of_long_answers(cli, shared_data):
    command = "rank", "--verdicts", shared_data / "vicuna80/llm.verdicts.jsonl", "--judge", "gpt-4"
    plain, controlled = (cli(*command, *more, "--json") for more in ([], ["--length-controlled"]))
    strengths = [run.json["ranking"][0]["strength"] for run in (plain, controlled)]
    assert strengths[1]["high"] < strengths[0]["value"]
    assert "at equal length" in cli(*command, "--length-controlled").text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "either cases or --verdicts"),
        (["c.jsonl", "--verdicts", "v.jsonl"], "either cases or --verdicts"),
        (["--verdicts", "v.jsonl", "--adaptive"], "asks no judge"),
        (["c.jsonl", "--judge", "gpt"], "set JUDGE_MODEL"),
    ],
)
def test_options_that_do_not_go_together_are_refused(cli, arguments, message):
    run = cli("rank", *arguments)
    assert run.code == 2
    assert message in run.err
