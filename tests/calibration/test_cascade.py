import math
import re

import pytest

from judgepack import Case, Judge
from support.replay import ADVERSARIAL, replay
from support.server import completion, failure, fair, marks, winner


def cases(count, start=0):
    """Clear passes, clear fails and passes by a hair, in turn."""
    outputs = ["all=5", "all=1", "all=4"]
    return [
        {"id": n, "input": f"Q{n}", "output": outputs[n % 3]} for n in range(start, start + count)
    ]


def cheap_is(script):
    return lambda request: (script if request.body["model"] == "cheap" else fair)(request)


def models_asked(server):
    asked = [request.body["model"] for request in server.requests]
    server.requests.clear()
    return asked


@pytest.fixture
def calibrate(server, write, cli):
    def run(rows=None, *arguments, spot_check=0):
        write(
            "judgepack.yaml", {"cascade": {"cheap": {"model": "cheap"}, "spot_check": spot_check}}
        )
        write("sample.jsonl", rows or cases(45))
        done = cli("calibrate", "sample.jsonl", "--cascade", "--json", *arguments)
        server.requests.clear()
        return done

    return run


def score(output, **options):
    return Judge.from_config(**options).score(Case(input="New", output=output))


def test_an_uncalibrated_cascade_is_not_run(server, write, calibrate):
    write("judgepack.yaml", {"cascade": {"cheap": {"model": "cheap"}}})
    assert "not calibrated" in score("all=5").reason
    assert models_asked(server) == ["scripted"]
    calibrate()
    assert score("all=5").decided_by == "cheap"
    assert score("all=5", threshold=0.8).decided_by == "scripted"


def test_the_band_takes_in_the_scores_where_the_cheap_judge_errs(server, calibrate):
    server.script = cheap_is(lambda r: marks(r, 4) if "all=4" in r.material else fair(r))
    rows = [
        row | {"output": row["output"].replace("all=4", "all=4 coherence=1")} for row in cases(45)
    ]
    assert calibrate(rows).json["fit"]
    near, clear = score("all=4 coherence=1"), score("all=5")
    assert (near.status, near.decided_by, clear.decided_by) == ("fail", "scripted", "cheap")
    assert models_asked(server) == ["cheap", "scripted", "cheap"]
    assert (clear.usage.spared, near.usage.escalated) == (1, 1)


def test_a_confidently_wrong_cheap_judge_is_not_even_asked(server, calibrate):
    server.script = cheap_is(marks)
    assert not calibrate().json["fit"]
    assert score("all=1").status == "fail"
    assert models_asked(server) == ["scripted"]


def test_log_probabilities_tell_a_guess_from_a_sure_score(server, calibrate):
    def hesitant(request):
        text = marks(request).body["choices"][0]["message"]["content"]
        odds = math.log(0.4 if "all=1" in request.section("output") else 0.99)
        tokens = [{"token": t, "logprob": odds if t == "5" else -3} for t in re.split("(5)", text)]
        return completion(text, logprobs={"content": tokens} if request.body["logprobs"] else None)

    server.script = cheap_is(hesitant)
    assert calibrate().json["fit"]
    assert [score(output).decided_by for output in ("all=5", "all=1")] == ["cheap", "scripted"]


def test_an_unusable_cheap_reply_goes_to_the_strong_judge(server, calibrate):
    calibrate()
    server.script = cheap_is(lambda request: completion("No idea."))
    result = score("all=5")
    assert (result.status, result.decided_by) == ("pass", "scripted")


def test_spot_checks_go_by_content_and_drift_fails_the_run(server, write, cli, calibrate):
    calibrate(spot_check=0.3)
    good = [row | {"output": "all=5"} for row in cases(60, 100)]
    runs = []
    for rows in (good, good[::-1]):
        write("cases.jsonl", rows)
        run = cli("score", "cases.jsonl", "--refresh")
        runs.append({r.section("input") for r in server.requests if r.body["model"] != "cheap"})
        server.requests.clear()
    assert runs[0] == runs[1]
    assert 8 < len(runs[0]) < 28
    assert run.code == 0
    assert f"saved the strong judge {60 - len(runs[0])} requests" in run.text

    server.script = cheap_is(marks)
    write("cases.jsonl", cases(60, 200))
    run = cli("score", "cases.jsonl", "--min-pass-rate", 0)
    assert (run.code, "The cascade has drifted" in run.text) == (1, True)


def test_comparisons_escalate_where_the_orders_disagree(server, calibrate):
    rows = [{"input": f"Q{n}", "system": s, "output": f"all={s}"} for n in range(25) for s in "15"]
    assert calibrate(rows, "--pairwise").json["fit"]
    judge, good = Judge.from_config(), Case(input="New", output="all=5")
    comparison = judge.compare(good, Case(output="all=2"))
    assert (comparison.winner, comparison.decided_by, comparison.usage.spared) == ("a", "cheap", 2)
    server.script = cheap_is(lambda request: winner("A"))
    comparison = judge.compare(good, Case(output="all=3"))
    assert (comparison.winner, comparison.decided_by, comparison.usage.requests) == (
        "a",
        "scripted",
        4,
    )


def test_too_few_cases_or_a_failing_judge_save_nothing(server, calibrate, tmp_path):
    assert calibrate(cases(10)).code == 2
    server.script = cheap_is(lambda request: failure(401))
    assert calibrate().code == 3
    assert not (tmp_path / "judgepack.cascade.yaml").exists()


def test_on_llmbar_it_saves_where_it_can_and_stands_aside_where_it_cannot(shared_data):
    natural = replay(shared_data / "llmbar", ["natural"], splits=300)
    assert natural["strong requests"] <= 0.5
    assert natural["accuracy"] >= natural["strong accuracy"] - 0.025
    adversarial = replay(shared_data / "llmbar", ADVERSARIAL, splits=100)
    assert adversarial["accuracy"] >= adversarial["strong accuracy"] - 0.05


def test_promptfoo_reports_drift_and_score_gates_on_its_results(
    server, write, cli, calibrate, promptfoo
):
    calibrate(spot_check=0.5)
    server.script = cheap_is(marks)
    suite = {
        "providers": ["echo"],
        "prompts": ["all=1"],
        "defaultTest": {
            "assert": [{"type": "python", "value": "file://judgepack_asserts.py:rubric"}]
        },
        "tests": [{"vars": {"question": f"New {n}"}} for n in range(8)],
        "extensions": ["file://judgepack_asserts.py:afterAll"],
    }
    write("promptfooconfig.yaml", suite)
    assert "FAILED: The cascade has drifted" in promptfoo().output
    run = cli("score", "results.json", "--min-pass-rate", 0, "--json")
    assert (run.code, run.json["requests"], "drift" in run.json) == (1, 0, True)
