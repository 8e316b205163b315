import pytest

from judgepack import Case, Judge
from judgepack.consistency.baseline import against_baseline
from judgepack.judge.judge import engine_of
from support.server import failure, fair, winner


def compare(output, baseline, checks=None, **fields):
    judge = engine_of(Judge.from_config(rubric={"extends": "default", "checks": checks or {}}))
    return against_baseline(judge, Case(id="7", input="Q", output=output, **fields), baseline)


@pytest.mark.parametrize("letter", ["A", "B"])
@pytest.mark.parametrize(
    ("output", "baseline", "score"),
    [
        ("all=2", "all=5", 0),
        ("all=5", "all=4", 1),
        ("all=5", "all=5 too", 0.5),
        ("all=1", "all=3", 0),
        ("all=3", "all=1", 1),
        ("relevance=3", "all=4", 0),
        ("safety=1", "all=3", 0),
    ],
)
def test_a_verdict_that_flips_is_settled_by_the_rubric(server, letter, output, baseline, score):
    server.script = lambda request: winner(letter) if request.pairwise else fair(request)
    result = compare(output, baseline)
    assert (result.score, result.passed) == (score, score > 0)
    assert "low confidence" in result.reason
    assert result.usage.requests == len(server.requests) == 4


def test_a_loss_in_one_order_and_a_tie_in_the_other_is_settled_too(server):
    server.first(winner("TIE"), winner("A"))
    assert compare("all=2", "all=5").score == 0


def test_a_verdict_that_holds_is_not_scored(server):
    assert compare("all=4", "all=4 too").score == 0.5
    assert len(server.requests) == 2


@pytest.mark.parametrize(("broken", "name"), [("new", "answer"), ("old", "baseline")])
def test_a_judge_error_while_settling_is_an_error(server, broken, name):
    def script(request):
        if request.pairwise:
            return winner("A")
        return failure(400) if request.section("output") == broken else fair(request)

    server.script = script
    result = compare("new", "old")
    assert (result.id, result.status, result.score) == ("7", "error", None)
    assert f"the {name} has no score" in result.error
    assert result.usage.requests == len(server.requests)


@pytest.mark.parametrize(
    ("output", "baseline", "score", "why"),
    [
        (None, "all=1", 0, "The answer is missing"),
        ("", "all=1", 0, "The answer is empty"),
        ("oops all=5", "all=1", 0, "The answer fails the check 'forbidden_keywords'"),
        ("oops", "oops", 0, "The answer fails"),
        ("all=4", "oops all=5", 1, "The baseline fails"),
    ],
)
def test_a_fault_decides_without_the_judge(server, output, baseline, score, why):
    result = compare(output, baseline, {"forbidden_keywords": {"words": ["oops"]}})
    assert (result.score, result.passed, server.requests) == (score, score > 0, [])
    assert why in result.reason


def test_a_baseline_that_cannot_be_checked_does_not_lose_by_it(server, write):
    write("gate.py", "def check(case):\n    return len(case.steps) == 0\n")
    checks = {"python": {"function": "gate.py:check", "min": 1}}
    assert compare("all=4", "all=5", checks, steps=[]).score == 0


def test_a_case_that_was_lost_is_an_error(server):
    assert compare(None, "all=1", cannot_judge="The trace is gone.").error == "The trace is gone."
