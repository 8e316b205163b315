import re

import pytest

from judgepack.consistency.ranking import rank_verdicts
from judgepack.consistency.tournament import plan_ranking, rank_cases
from judgepack.core.case import Case
from judgepack.core.errors import InputError, JudgeError
from judgepack.judge.judge import Judge, engine_of
from support.server import fair, winner
from support.tournaments import answers


@pytest.fixture
def judge_of(server, write):
    def make(script=fair, config="{}"):
        server.script = script
        return Judge.from_config(write("judgepack.yaml", config))

    return make


def test_a_round_robin_asks_both_orders_once_as_planned(judge_of, server):
    judge, cases = judge_of(), answers(12, low=1, high=3, middle=2)
    assert plan_ranking(engine_of(judge), cases).requests == 72
    assert not server.requests
    ranking = rank_cases(judge, cases)
    assert [standing.name for standing in ranking.standings] == ["high", "middle", "low"]
    assert (ranking.winner, ranking.requests, len(server.requests)) == ("high", 72, 72)
    assert "scripted" in ranking.signature
    assert rank_verdicts(ranking.verdicts).standings == ranking.standings
    assert rank_cases(judge, reversed(cases)).requests == 0


def test_a_judge_that_always_takes_the_first_answer_names_no_winner(judge_of):
    for adaptive in (False, True):
        ranking = rank_cases(
            judge_of(lambda _: winner("A")), answers(40, a=1, b=2), adaptive=adaptive
        )
        assert ranking.winner is None


def test_every_wording_gives_rows_of_its_own(judge_of):
    judge = judge_of(config="pairwise: {wordings: [better, 'Which would you send?']}")
    assert plan_ranking(engine_of(judge), answers(3, a=1, b=2)).requests == 12
    rows = rank_cases(judge, answers(3, a=1, b=2)).verdicts
    assert len({(row.item, row.first, row.wording) for row in rows}) == len(rows) == 12


def test_an_error_in_one_order_loses_the_whole_comparison(judge_of):
    def script(request):
        swapped = request.section("answer_a").startswith("b")
        return winner("?") if swapped and "Question 3?" in request.material else fair(request)

    ranking = rank_cases(judge_of(script), answers(10, a=2, b=1))
    assert [row.winner for row in ranking.verdicts if row.item == "3"] == [None, None]
    assert (ranking.errors, ranking.items, sum(ranking.error_messages.values())) == (2, 9, 1)


@pytest.mark.parametrize("adaptive", [False, True])
def test_a_judge_that_always_fails_is_a_judge_error(judge_of, adaptive):
    with pytest.raises(JudgeError, match=r"failed on 3 comparisons.*unreadable"):
        rank_cases(judge_of(lambda _: winner("?")), answers(3, a=1, b=2), adaptive=adaptive)


def test_missing_answers_are_counted_and_a_silent_system_is_not_ranked(judge_of):
    cases = [*answers(5, a=1, b=2)[:-1], Case(item="0", system="down")]
    ranking = rank_cases(judge_of(), cases)
    assert ranking.missing == {"b": 1, "down": 5}
    assert [standing.name for standing in ranking.standings] == ["b", "a"]


@pytest.mark.parametrize(
    ("cases", "options", "message"),
    [
        ([*answers(2, a=1, b=2), Case(item="x", system="c", output="")], {}, r"\[a, b\]; \[c\]"),
        (answers(2, a=1, b=2), {"budget": 9}, "needs adaptive=True"),
        (answers(2, a=1, b=2, c=3), {"adaptive": True, "budget": 1}, "a budget of 2"),
        (answers(2, a=1, b=2), {"adaptive": True, "length_controlled": True}, "one or the other"),
    ],
)
def test_refusals_come_before_any_request(judge_of, server, cases, options, message):
    judge = judge_of()
    with pytest.raises(InputError, match=message):
        rank_cases(judge, cases, **options)
    assert not server.requests


def test_an_adaptive_run_stops_early_and_repeats_under_its_seed(judge_of, server):
    judge, cases = judge_of(), answers(200, a=1, b=2, c=1)
    ranking = rank_cases(judge, cases, adaptive=True)
    assert (ranking.winner, ranking.stop) == ("b", "decided")
    assert ranking.requests == len(server.requests) < 40
    assert rank_cases(judge, reversed(cases), adaptive=True).verdicts == ranking.verdicts
    assert rank_cases(judge, cases, adaptive=True, seed=1).verdicts != ranking.verdicts


@pytest.mark.parametrize(("samples", "spent"), [(1, 20), (3, 18)])
def test_the_budget_holds_and_a_larger_one_pays_only_for_the_rest(judge_of, server, samples, spent):
    judge, cases = judge_of(config=f"judge: {{samples: {samples}}}"), answers(99, a=1, b=1)
    assert plan_ranking(engine_of(judge), cases, adaptive=True, budget=20).requests == 20
    ranking = rank_cases(judge, cases, adaptive=True, budget=20)
    assert (ranking.winner, ranking.stop, len(server.requests)) == (None, "budget", spent)
    rank_cases(judge, cases, adaptive=True, budget=30)
    assert len(server.requests) == 30


def test_second_attempts_count_against_the_budget(judge_of, server):
    judge = judge_of(lambda asked: winner("?" if re.search(r"[1-5]\?", asked.material) else "TIE"))
    ranking = rank_cases(judge, answers(99, a=1, b=1), adaptive=True, budget=30)
    assert ranking.errors
    assert len(server.requests) in (30, 31)  # The last request may itself be asked again.
