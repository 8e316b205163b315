import json
import random
from pathlib import Path

import pytest

from judgepack.llm.upkeep import NO_REASON
from support.server import Request, completion, failure, fair

CASES = [
    {"id": f"c{n}", "input": f"问题 {n}", "output": f"Private all={n % 5 + 1}"} for n in range(12)
]


def read_lines(name):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


def answered(line, response=None):
    response = response or fair(Request(line["url"], {}, line["body"]))
    body = {"status_code": response.status, "request_id": "r", "body": response.body}
    return {"id": "b", "custom_id": line["custom_id"], "response": body, "error": None}


@pytest.fixture
def prepare(server, write, cli):
    write("cases.jsonl", CASES)

    def run(*arguments):
        done = cli("batch", "prepare", "cases.jsonl", "--out", "batch.jsonl", "--json", *arguments)
        return [read_lines(file["path"]) for file in done.json["files"]]

    return run


def test_a_batch_gives_the_live_results_with_no_live_request(server, write, cli, prepare):
    [lines] = prepare()
    assert {(line["method"], line["url"]) for line in lines} == {("POST", "/v1/chat/completions")}
    random.Random(0).shuffle(lines)
    write("done.jsonl", map(answered, lines))
    assert cli("batch", "ingest", "done.jsonl").code == 0
    assert cli("score", "cases.jsonl", "--out", "batched.jsonl", "--json").json["requests"] == 0
    assert "Private all=1" in cli("show", "c0").out
    assert prepare() == [[]]
    cli("score", "cases.jsonl", "--out", "live.jsonl", "--refresh")
    assert read_lines("batched.jsonl") == read_lines("live.jsonl")


def test_bad_lines_are_reported_and_only_failures_are_prepared_again(write, cli, prepare):
    [lines] = prepare()
    expired = {"response": None, "error": {"code": "batch_expired", "message": "Expired."}}
    vllm = {"response": {"status_code": 400, "body": None}, "error": {"error": {"message": "No."}}}
    results = [
        answered(lines[0], failure(500)),
        answered(lines[1], completion("Prose.")),
        answered(lines[2]) | expired,
        answered(lines[3]) | vllm,
        answered(lines[5], failure(500)),
        *map(answered, lines[5:]),
        answered(lines[6]),
        answered(lines[7]) | {"custom_id": "someone else's"},
    ]
    write("done.jsonl", results)
    write("cut.jsonl", '{"custom_id": "')
    run = cli("batch", "ingest", "done.jsonl", "cut.jsonl", "--json")
    counts = {
        name: run.json[name] for name in ("stored", "failed", "missing", "repeated", "foreign")
    }
    assert counts == {"stored": 7, "failed": 4, "missing": 1, "repeated": 1, "foreign": 2}
    assert run.code == 3
    [again] = prepare()
    assert [line["custom_id"] for line in again] == [line["custom_id"] for line in lines[:5]]
    assert "held no JSON object" in again[1]["body"]["messages"][1]["content"]


def test_a_refused_parameter_is_left_out_of_the_next_batch(write, cli, prepare):
    [lines] = prepare()
    write("done.jsonl", [answered(lines[0], failure(400, "Unsupported value: 'temperature'"))])
    cli("batch", "ingest", "done.jsonl")
    assert not any("temperature" in line["body"] for line in prepare()[0])


def test_the_request_file_is_no_result(cli, prepare):
    prepare()
    run = cli("batch", "ingest", "batch.jsonl")
    assert (run.code, "batch.jsonl, line 1" in run.err) == (2, True)


def test_files_are_split_at_the_limits_and_by_model(write, prepare, monkeypatch):
    monkeypatch.setattr("judgepack.batch.MAX_REQUESTS", 5)
    assert [len(lines) for lines in prepare()] == [5, 5, 2]
    monkeypatch.setattr("judgepack.batch.MAX_BYTES", Path("batch.jsonl").stat().st_size - 1)
    assert [len(lines) for lines in prepare()] == [4, 4, 4]
    write("judgepack.yaml", {"panel": {"judges": [{"model": "a"}, {"model": "b"}]}})
    assert all(len({line["body"]["model"] for line in lines}) == 1 for lines in prepare())


def test_comparisons_go_through_a_batch_too(server, write, cli, prepare):
    systems = {"good": "all=5", "bad": "all=1"}
    write(
        "cases.jsonl",
        [{"input": n, "system": s, "output": o} for n in range(9) for s, o in systems.items()],
    )
    write("done.jsonl", map(answered, prepare("--pairwise")[0]))
    cli("batch", "ingest", "done.jsonl")
    assert cli("rank", "cases.jsonl", "--json").json["winner"] == "good"
    assert server.requests == []


def test_promptfoo_then_needs_no_live_request(server, write, cli, prepare, promptfoo):
    write("done.jsonl", map(answered, prepare()[0]))
    cli("batch", "ingest", "done.jsonl")
    asserts = [{"type": "python", "value": "file://judgepack_asserts.py:rubric"}]
    tests = [{"vars": case, "assert": asserts} for case in CASES[3:5]]
    write(
        "promptfooconfig.yaml", {"providers": ["echo"], "prompts": ["{{output}}"], "tests": tests}
    )
    assert [row["score"] for row in promptfoo().results] == [0.75, 1]
    assert server.requests == []


def test_merged_shards_equal_the_single_run(server, write, cli, monkeypatch):
    write("cases.jsonl", [*CASES, CASES[0] | {"id": "twin"}])
    scored = 0
    for shard in (1, 2, 3):
        monkeypatch.setenv("JUDGEPACK_STORE", f"{shard}.sqlite")
        scored += cli("score", "cases.jsonl", "--shard", f"{shard}/3", "--json").json["cases"]
    assert (scored, len(server.requests)) == (13, 12)
    monkeypatch.delenv("JUDGEPACK_STORE")
    assert (
        cli("store", "merge", "3.sqlite", "1.sqlite", "2.sqlite", "1.sqlite", "--json").json[
            "verdicts"
        ]
        == 12
    )
    assert cli("score", "cases.jsonl", "--out", "merged.jsonl", "--json").json["requests"] == 0
    monkeypatch.setenv("JUDGEPACK_STORE", "single.sqlite")
    cli("score", "cases.jsonl", "--out", "single.jsonl")
    assert read_lines("merged.jsonl") == read_lines("single.jsonl")
    assert cli("score", "cases.jsonl", "--shard", "0/3").code == 2


@pytest.mark.parametrize("order", [("scores", "whole"), ("whole", "scores")])
def test_an_export_of_scores_holds_no_text_and_still_answers(
    server, write, cli, monkeypatch, order
):
    write("cases.jsonl", CASES)
    before = cli("score", "cases.jsonl", "--json").json
    cli("store", "export", "scores", "--scores-only")
    cli("store", "export", "whole")
    for text in ("Private", "问题", "Because of", "impartial", "127.0.0.1"):
        assert text.encode() not in Path("scores").read_bytes()
        assert text.encode() in Path("whole").read_bytes()

    monkeypatch.setenv("JUDGEPACK_STORE", "restored.sqlite")
    cli("store", "merge", order[0])
    after = cli("score", "cases.jsonl", "--json").json
    assert (after["requests"], after["score"]) == (0, before["score"])
    cli("store", "merge", order[1])
    cli("score", "cases.jsonl", "--out", "rows.jsonl")
    assert NO_REASON not in Path("rows.jsonl").read_text("utf-8")
