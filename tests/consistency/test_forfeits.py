from pathlib import Path

import pytest

from judgepack.consistency.tournament import plan_ranking, rank_cases
from judgepack.core.case import Case
from judgepack.core.errors import JudgeError
from judgepack.judge.judge import Judge, engine_of
from judgepack.promptfoo.hook import afterAll
from support.tournaments import answers

NO_OOPS = {"forbidden_keywords": {"words": ["oops"]}}
FAULTS = {
    "no row": lambda case: [],
    "null": lambda case: [case.edited(output=None)],
    "blank": lambda case: [case.edited(output=" \n")],
    "failed check": lambda case: [case.edited(output=f"{case.output} oops")],
}


@pytest.fixture
def judge_with(server, write):
    def make(checks=NO_OOPS):
        rubric = {"extends": "default", "checks": checks}
        return Judge.from_config(write("judgepack.yaml", {"rubric": rubric}))

    return make


def spoiled(cases, spoil, systems=("flaky",), start=12):
    """The cases, with these systems' answers spoiled from that item on."""
    hit = [case for case in cases if case.system in systems and int(case.item) >= start]
    return [each for case in cases for each in (spoil(case) if case in hit else [case])]


@pytest.mark.parametrize("options", [{}, {"adaptive": True}, {"length_controlled": True}])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_system_that_wins_only_where_it_answers_is_not_the_best(judge_with, fault, options):
    cases = spoiled(answers(60, flaky=5, solid=4), FAULTS[fault])
    ranking = rank_cases(judge_with(), cases, **options)
    assert ranking.winner == "solid"
    counted = ranking.failed_checks if fault == "failed check" else ranking.missing
    assert list(counted) == ["flaky"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_forfeit_costs_no_request_and_none_is_planned(judge_with, server, fault):
    judge, cases = judge_with(), spoiled(answers(20, flaky=5, solid=4), FAULTS[fault])
    assert plan_ranking(engine_of(judge), cases).requests == 24
    ranking = rank_cases(judge, cases)
    assert len(server.requests) == 24
    assert {**ranking.missing, **ranking.failed_checks} == {"flaky": 8}
    assert ranking.standings[0].win_rate == 12 / 20


def test_two_faulty_answers_tie(judge_with, server):
    cases = spoiled(answers(30, a=5, b=4), FAULTS["failed check"], "ab", start=0)
    ranking = rank_cases(judge_with(), cases)
    assert (ranking.winner, ranking.standings[0].win_rate, server.requests) == (None, 0.5, [])


def test_a_check_that_only_has_a_weight_forfeits_nothing(judge_with):
    judge = judge_with({"forbidden_keywords": {"words": ["oops"], "weight": 1}})
    cases = spoiled(answers(30, flaky=5, solid=4), FAULTS["failed check"])
    assert rank_cases(judge, cases).winner == "flaky"


def test_a_repeat_that_crashed_counts_beside_the_one_that_did_not(judge_with):
    cases = spoiled(
        answers(20, flaky=5, solid=4), lambda case: [case, *FAULTS["null"](case) * 3], start=0
    )
    assert rank_cases(judge_with(), cases).win_matrix[0][1] == 0.75


def test_in_an_arena_a_system_does_not_lose_the_items_that_it_was_not_given(judge_with):
    draws = ["ab"] * 10 + ["cd"] * 10 + ["ac", "bd"]
    cases = [
        Case(item=n, input="Q", system=system, output=f"{system} all={5 - 'abcd'.index(system)}")
        for n, draw in enumerate(draws)
        for system in draw
    ]
    ranking = rank_cases(judge_with(), cases)
    assert (ranking.missing, len(ranking.verdicts)) == ({}, 44)


@pytest.mark.parametrize("adaptive", [False, True])
@pytest.mark.parametrize("output", [None, "", "all=5"])
def test_a_case_that_was_lost_is_an_error_and_no_missing_answer(judge_with, output, adaptive):
    def lose(case):
        return [case.edited(output=output, cannot_judge="The trace is gone.")]

    ranking = rank_cases(
        judge_with(), spoiled(answers(40, flaky=5, solid=4), lose), adaptive=adaptive
    )
    assert (ranking.winner, ranking.missing) == (None, {})
    assert list(ranking.error_messages) == ["The trace is gone."]


def test_a_system_whose_every_case_was_lost_is_not_dropped(judge_with):
    lost = [Case(item=n, system="c", cannot_judge="The trace is gone.") for n in range(12)]
    with pytest.raises(JudgeError, match="The trace is gone"):
        rank_cases(judge_with(), [*answers(12, a=5, b=4), *lost])


def test_a_gate_that_runs_code_runs_once_an_answer_and_never_for_an_estimate(judge_with, write):
    write(
        "gate.py",
        "def check(case):\n"
        "    with open('calls', 'a') as calls:\n"
        "        calls.write('.')\n"
        "    return case.system != 'c'\n",
    )
    judge = judge_with({"python": {"function": "gate.py:check", "min": 1}})
    cases = answers(12, a=3, b=4, c=5)
    plan_ranking(engine_of(judge), cases)
    assert not Path("calls").exists()
    assert rank_cases(judge, cases).winner == "b"
    assert len(Path("calls").read_text("utf-8")) == 36


def test_promptfoos_leaderboard_counts_a_providers_errors(server, capsys):
    responses = {
        "flaky": lambda n: {"output": "all=5"} if n < 10 else {"error": "timed out"},
        "solid": lambda n: {"output": "all=4"},
    }
    results = [
        {
            "testIdx": n,
            "promptIdx": column,
            "provider": {"id": name},
            "prompt": {"raw": f"Q{n}", "label": "{{question}}"},
            "vars": {"question": f"Q{n}"},
            "response": respond(n),
        }
        for n in range(50)
        for column, (name, respond) in enumerate(responses.items())
    ]
    afterAll({"results": results})
    shown = " ".join(capsys.readouterr().err.split())
    assert "solid is the best of 2, on 50 items" in shown
    assert "no answer: flaky on 40 items" in shown
