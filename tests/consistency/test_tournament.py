import json
import re
from dataclasses import replace

import pytest

from judgepack.consistency.ranking import rank_verdicts
from judgepack.consistency.tournament import plan_ranking, rank_cases
from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.errors import InputError, JudgeError
from judgepack.judge.judge import Judge
from judgepack.llm.models import FunctionModel


def answers(items, **worth):
    return [
        Case(item=n, input=f"Question {n}?", system=system, output=f"{system} worth={value}")
        for n in range(items)
        for system, value in worth.items()
    ]


def by_worth(prompt):
    first, second = re.findall(r"worth=(\d)", prompt)
    return "TIE" if first == second else "A" if first > second else "B"


@pytest.fixture
def judge_of(tmp_path):
    """Makes a judge from a function of the prompt. Its `prompts` are those it was sent."""

    def make(decide=by_worth, config="{}"):
        def generate(prompt, schema):
            judge.prompts.append(prompt)
            return json.dumps({"reason": "Because.", "winner": decide(prompt)}), None

        (tmp_path / "judgepack.yaml").write_text(config)
        settings = replace(Config.load(tmp_path / "judgepack.yaml"), store=tmp_path / "store")
        judge = Judge(settings, FunctionModel("scripted", generate))
        judge.prompts = []
        return judge

    return make


def test_a_round_robin_asks_both_orders_once_as_planned(judge_of):
    judge, cases = judge_of(), answers(12, low=1, high=3, middle=2)
    assert plan_ranking(judge, cases).requests == 72
    assert not judge.prompts
    ranking = rank_cases(judge, cases)
    assert [standing.name for standing in ranking.standings] == ["high", "middle", "low"]
    assert (ranking.winner, ranking.requests, len(judge.prompts)) == ("high", 72, 72)
    assert "scripted" in ranking.signature
    assert rank_verdicts(ranking.verdicts).standings == ranking.standings
    assert rank_cases(judge, reversed(cases)).requests == 0


def test_a_judge_that_always_takes_the_first_answer_names_no_winner(judge_of):
    for adaptive in (False, True):
        ranking = rank_cases(judge_of(lambda _: "A"), answers(40, a=1, b=2), adaptive=adaptive)
        assert ranking.winner is None


def test_every_wording_gives_rows_of_its_own(judge_of):
    judge = judge_of(config="pairwise: {wordings: [better, 'Which would you send?']}")
    assert plan_ranking(judge, answers(3, a=1, b=2)).requests == 12
    rows = rank_cases(judge, answers(3, a=1, b=2)).verdicts
    assert len({(row.item, row.first, row.wording) for row in rows}) == len(rows) == 12


def test_an_error_in_one_order_loses_the_whole_comparison(judge_of):
    def decide(prompt):
        swapped = by_worth(prompt) == "B"
        return "?" if swapped and "Question 3?" in prompt else by_worth(prompt)

    ranking = rank_cases(judge_of(decide), answers(10, a=2, b=1))
    assert [row.winner for row in ranking.verdicts if row.item == "3"] == [None, None]
    assert (ranking.errors, ranking.items, sum(ranking.error_messages.values())) == (2, 9, 1)


@pytest.mark.parametrize("adaptive", [False, True])
def test_a_judge_that_always_fails_is_a_judge_error(judge_of, adaptive):
    with pytest.raises(JudgeError, match=r"failed on 3 comparisons.*unreadable"):
        rank_cases(judge_of(lambda _: "?"), answers(3, a=1, b=2), adaptive=adaptive)


def test_missing_answers_are_counted_and_a_silent_system_is_not_ranked(judge_of):
    cases = [*answers(5, a=1, b=2)[:-1], Case(item="0", system="down")]
    ranking = rank_cases(judge_of(), cases)
    assert ranking.missing == {"b": 1, "down": 5}
    assert [standing.name for standing in ranking.standings] == ["b", "a"]


@pytest.mark.parametrize(
    ("cases", "options", "message"),
    [
        ([*answers(2, a=1, b=2), Case(item="x", system="c", output="")], {}, r"\[a, b\]; \[c\]"),
        (answers(2, a=1, b=2), {"budget": 9}, "needs --adaptive"),
        (answers(2, a=1, b=2, c=3), {"adaptive": True, "budget": 1}, "a budget of 2"),
        (answers(2, a=1, b=2), {"adaptive": True, "length_controlled": True}, "one or the other"),
    ],
)
def test_refusals_come_before_any_request(judge_of, cases, options, message):
    judge = judge_of()
    with pytest.raises(InputError, match=message):
        rank_cases(judge, cases, **options)
    assert not judge.prompts


def test_an_adaptive_run_stops_early_and_repeats_under_its_seed(judge_of):
    judge, cases = judge_of(), answers(200, a=1, b=2, c=1)
    ranking = rank_cases(judge, cases, adaptive=True)
    assert (ranking.winner, ranking.stop) == ("b", "decided")
    assert ranking.requests == len(judge.prompts) < 40
    assert rank_cases(judge, reversed(cases), adaptive=True).verdicts == ranking.verdicts
    assert rank_cases(judge, cases, adaptive=True, seed=1).verdicts != ranking.verdicts


@pytest.mark.parametrize(("samples", "spent"), [(1, 20), (3, 18)])
def test_the_budget_holds_and_a_larger_one_pays_only_for_the_rest(judge_of, samples, spent):
    judge, cases = judge_of(config=f"judge: {{samples: {samples}}}"), answers(99, a=1, b=1)
    assert plan_ranking(judge, cases, adaptive=True, budget=20).requests == 20
    ranking = rank_cases(judge, cases, adaptive=True, budget=20)
    assert (ranking.winner, ranking.stop, len(judge.prompts)) == (None, "budget", spent)
    rank_cases(judge, cases, adaptive=True, budget=30)
    assert len(judge.prompts) == 30


def test_second_attempts_count_against_the_budget(judge_of):
    judge = judge_of(lambda prompt: "?" if re.search(r"Question \d*[1-5]\?", prompt) else "TIE")
    ranking = rank_cases(judge, answers(99, a=1, b=1), adaptive=True, budget=30)
    assert ranking.errors
    assert len(judge.prompts) in (30, 31)  # The last request may itself be asked again.
