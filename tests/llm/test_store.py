import shutil
import sqlite3
import stat
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from judgepack import Case, Config, Judge
from judgepack.core.errors import StoreError
from judgepack.llm.database import FORMAT
from support.judges import judge_with, store_of
from support.server import ScriptedServer, completion, failure, fair

CASE = Case(id="c1", input="Q", output="A")
STORE = Path(".judgepack/store.sqlite")


def score(case=CASE, **options):
    return Judge.from_config(**options).score(case)


def test_a_repeated_request_is_free_and_gives_the_same_result(server):
    first, second = score(), score()
    assert first == second
    assert (second.usage.requests, second.usage.stored, len(server.requests)) == (0, 1, 1)


def test_anything_in_the_request_is_in_the_key_but_the_threshold_is_not(server, monkeypatch):
    judge = Judge.from_config()
    judge.score(CASE)
    assert score(threshold=0.9).usage.requests == 0
    with ScriptedServer() as other:
        changed = [
            judge_with(model="another").score(CASE),
            judge_with(base_url=other.url).score(CASE),
            judge_with(temperature=0.5).score(CASE),
            judge.score(CASE, repeat=1),
            score(criteria="Polite."),
            score(CASE.model_copy(update={"context": ("C",)})),
        ]
    assert [result.usage.requests for result in changed] == [1] * 6


def test_refresh_replaces_the_verdict_and_keeps_the_history(server, monkeypatch, cli):
    score()
    server.script = lambda request: completion(dict.fromkeys(request.dimensions, 4))
    assert Judge(replace(Config.load(), refresh=True)).score(CASE).score == 0.75
    assert score().score == 0.75
    assert len(cli("show", "c1", "--json").json["attempts"]) == 2


def test_switched_off_it_leaves_nothing(server, monkeypatch, tmp_path):
    monkeypatch.setenv("JUDGEPACK_STORE", "off")
    assert [score().judgement, score().judgement] == [None, None]
    assert (len(server.requests), list(tmp_path.iterdir())) == (2, [])


def test_it_is_private_and_ignored_by_git(server):
    judge = Judge.from_config()
    judge.score(CASE)
    assert {stat.S_IMODE(path.stat().st_mode) for path in STORE.parent.glob("store*")} == {0o600}
    subprocess.run(["git", "init", "-q"], check=True)
    assert subprocess.check_output(["git", "status", "--porcelain"]) == b""


def test_show_has_every_attempt_in_full(server, cli):
    server.first(failure(500), completion("No JSON \x1b[31mhere."))
    judgement = score().judgement
    shown = cli("show", judgement, "--json").json
    assert [attempt["request"] for attempt in shown["attempts"]] == [
        r.body for r in server.requests
    ]
    assert [bool(attempt["error"]) for attempt in shown["attempts"]] == [True, True, False]
    assert shown["attempts"][2]["prompt_tokens"] == 100
    text = cli("show", "c1").out
    assert f"Judgement {judgement} of case c1: pass" in text
    assert "Not used: it held no JSON object" in text
    assert cli("show", "nothing").code == 2


def test_pruning_removes_old_texts_for_good(server, cli, monkeypatch):
    long_ago = time.time() - 40 * 86_400
    with monkeypatch.context() as past:
        past.setattr(time, "time", lambda: long_ago)
        score(Case(id="old", input="Q", output="An old secret."))
    score()
    removed = cli("store", "prune", "--older-than", 30, "--json").json
    assert (
        removed
        == cli("store", "info", "--json").json
        == {"verdicts": 1, "judgements": 1, "attempts": 1}
    )
    assert all(b"old secret" not in path.read_bytes() for path in STORE.parent.iterdir())
    assert score().usage.requests == 0


def sqlite_file(*statements):
    with closing(sqlite3.connect(STORE)) as connection:
        connection.executescript(";".join(statements))


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda: STORE.write_bytes(b"not a database" * 100), "damaged"),
        (lambda: STORE.write_bytes(STORE.read_bytes()[:4096] + b"\xff" * 60_000), "damaged"),
        (lambda: sqlite_file(f"PRAGMA user_version = {FORMAT + 1}"), "newer judgepack"),
        (lambda: (STORE.unlink(), sqlite_file("CREATE TABLE mine (x)")), "another program's"),
    ],
    ids=["no database", "damaged", "newer", "foreign"],
)
def test_an_unusable_store_is_named_and_left_as_it_was(server, write, cli, spoil, words):
    write("cases.jsonl", [{"input": "Q", "output": "A"}])
    subprocess.run([sys.executable, "-m", "judgepack", "score", "cases.jsonl"], check=True)
    spoil()
    before = STORE.read_bytes()
    run = cli("score", "cases.jsonl")
    assert (run.code, STORE.read_bytes(), len(server.requests)) == (2, before, 1)
    assert words in run.err


def test_a_folder_that_cannot_be_written_is_named_before_any_request(server, write, monkeypatch):
    # A file in the folder's place stops root too, as permissions would not.
    monkeypatch.setenv("JUDGEPACK_STORE", str(write("file", "") / "store.sqlite"))
    with pytest.raises(StoreError, match="Make its folder writable"):
        score()
    assert server.requests == []


def test_a_full_disk_is_named_and_loses_nothing_that_was_stored(server):
    judge = Judge.from_config()
    judge.score(CASE)
    store_of(judge).database.rows("PRAGMA max_page_count = 1")
    with pytest.raises(StoreError, match="The disk is full"):
        judge.score(Case(input="Q", output="long " * 1000 + "x" * 50_000))
    assert score().usage.stored == 1


def test_a_store_of_format_1_opens_whole(cli, monkeypatch, tmp_path):
    shutil.copy(Path(__file__).with_name("store-format-1.sqlite"), "kept.sqlite")
    monkeypatch.setenv("JUDGEPACK_STORE", "kept.sqlite")
    assert cli("store", "info", "--json").json == {"verdicts": 2, "judgements": 2, "attempts": 3}
    shown = cli("show", "zh", "--json").json
    assert shown["dimensions"]["礼貌"]["score"] == 2
    assert "别烦我" in shown["attempts"][-1]["request"]["messages"][1]["content"]


def test_threads_that_ask_the_same_send_it_once(server):
    server.script = lambda request: (time.sleep(0.1), fair(request))[1]
    assert all(result.passed for result in Judge.from_config().score_many([CASE] * 16))
    assert len(server.requests) == 1
