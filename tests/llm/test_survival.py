"""Faults, kills and crowds: no wrong score, no lost row and nothing paid for twice."""

import json
import random
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from support.server import Response, completion, failure, fair

SCORE = [sys.executable, "-m", "judgepack", "score", "cases.jsonl", "--min-pass-rate", "0"]


def cases(count):
    return [
        {"id": f"c{n}", "input": f"Q{n}", "output": f"coherence={n % 5 + 1}"} for n in range(count)
    ]


def read_rows(name):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


def test_with_a_third_of_requests_failing_no_score_is_wrong(server, write, cli):
    faults = [
        failure(429, headers={"Retry-After": "0"}),
        failure(500),
        Response("<html>Bad gateway</html>", 502),
        lambda connection: connection.close(),
        lambda connection: time.sleep(2),
        Response('{"choices": [{"mess'),
        completion('{"relevance": {"reason": "cut", "score": 1', "length"),
        completion("As an AI, I would give this a 1."),
    ]
    chance = random.Random(1)
    server.script = lambda request: (
        chance.choice(faults) if chance.random() < 1 / 3 else fair(request)
    )
    write("judgepack.yaml", {"judge": {"timeout": 1, "concurrency": 48}})
    write("cases.jsonl", cases(2000))
    summary = cli("score", "cases.jsonl", "--out", "rows.jsonl", "--json").json

    rows = read_rows("rows.jsonl")
    assert [row["id"] for row in rows] == [f"c{n}" for n in range(2000)]
    for n, row in enumerate(rows):
        mean = (16 + n % 5) / 20 if n % 5 >= 3 else 0
        expected = None if row["status"] == "error" else pytest.approx(mean)
        assert row["score"] == expected
    assert summary["errors"] == sum(row["score"] is None for row in rows) <= 40
    assert summary["requests"] > 2700


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill"])
def test_after_a_stop_a_rerun_pays_only_for_what_was_in_flight(
    server, write, cli, monkeypatch, stop
):
    reached, released = threading.Event(), threading.Event()

    def hang_after_thirty(request):
        if int(request.section("input")[1:]) >= 30:
            if len(server.requests) == 34:
                reached.set()
            released.wait(60)
        return fair(request)

    server.script = hang_after_thirty
    write("cases.jsonl", cases(50))
    earlier = write("rows.jsonl", "the last run's rows")
    with subprocess.Popen(
        [*SCORE, "--concurrency", "4", "--out", "rows.jsonl"],
        # A shell ignores Ctrl-C on behalf of its background jobs, and children inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert reached.wait(60)
        process.send_signal(stop)
        assert process.wait(30) in (130, -signal.SIGKILL)
    released.set()
    assert earlier.read_text() == "the last run's rows"

    if stop == signal.SIGKILL:
        monkeypatch.setattr("judgepack.llm.coordination.LEASE_SECONDS", 0.5)
    summary = cli("score", "cases.jsonl", "--out", "rows.jsonl", "--json").json
    assert (summary["requests"], summary["errors"], len(read_rows("rows.jsonl"))) == (20, 0, 50)


def crowd(count, program):
    """Runs the program in `count` processes that start their work together."""
    prelude = "import sys; from judgepack import Case, Judge; print(flush=True); input(); "
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", prelude + program, str(n)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for n in range(count)
    ]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        print(file=process.stdin, flush=True)
    return [word for process in processes for word in process.communicate()[0].split()]


def test_32_processes_on_a_new_store_send_each_request_once(server, cli):
    server.script = lambda request: (time.sleep(0.2), fair(request))[1]
    statuses = crowd(
        32,
        "judge = Judge.from_config()\n"
        "for text in ('shared', sys.argv[1]):\n"
        "    print(judge.score(Case(input='Q', output=text)).status)",
    )
    assert statuses == ["pass"] * 64
    assert len(server.requests) == 33
    assert cli("store", "info", "--json").json == {"verdicts": 33, "judgements": 33, "attempts": 33}


THREE_EACH = (
    "judge = Judge.from_config()\n"
    "for n in range(3): print(judge.score(Case(input=sys.argv[1], output=n)).status)"
)


@pytest.mark.parametrize("store", [".judgepack/store.sqlite", False])
def test_a_budget_holds_across_the_processes_of_one_run(server, write, monkeypatch, store):
    write("judgepack.yaml", {"judge": {"max_requests": 5}, "store": store})
    monkeypatch.setenv("PYTEST_XDIST_TESTRUNUID", "first")
    assert sorted(crowd(3, THREE_EACH)) == ["error"] * 4 + ["pass"] * 5
    assert len(server.requests) == 5
    monkeypatch.setenv("PYTEST_XDIST_TESTRUNUID", "second")
    assert crowd(1, THREE_EACH) == ["pass"] * 3


def test_a_rate_limit_holds_across_processes(server, write):
    write("judgepack.yaml", {"judge": {"requests_per_minute": 600}})
    # Each process reports when it began and ended. No turn may come early; a late one is fine.
    clock = "import time; print(time.time())\n"
    words = crowd(4, f"import judgepack.llm.service\n{clock}{THREE_EACH}\n{clock}")
    times = [float(word) for word in words if word != "pass"]
    assert len(server.requests) == 12
    assert max(times) - min(times) >= 1.1
