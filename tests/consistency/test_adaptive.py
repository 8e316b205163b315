import numpy as np
import pytest
from scipy.special import logit

from judgepack.consistency.adaptive import AdaptiveTournament
from judgepack.consistency.items import line_up
from judgepack.core.case import Case
from judgepack.core.errors import InputError
from support.tournaments import races

GAP = logit(0.65)


def requests(rankings):
    return np.mean([len(ranking.verdicts) for ranking in rankings])


def test_a_65_percent_winner_is_named_with_a_seventh_of_the_requests():
    rankings = list(races(np.array([0, GAP]), 500, runs=60))
    assert requests(rankings) <= 2 * 500 / 7
    assert {(ranking.winner, ranking.stop) for ranking in rankings} == {("s1", "decided")}
    leaders = [ranking.standings[0].strength for ranking in rankings]
    assert np.mean([each.low < GAP / 2 < each.high for each in leaders]) >= 0.95
    assert all(each.low > 0 for each in leaders)


def test_the_best_of_ten_is_named_with_a_quarter_of_the_requests():
    rankings = list(races(np.eye(10)[7] * GAP, 500, runs=20))
    assert requests(rankings) <= 45 * 2 * 500 / 4
    named = [ranking.winner for ranking in rankings if ranking.winner]
    assert set(named) == {"s7"}
    assert len(named) >= 18


@pytest.mark.parametrize(("strengths", "runs"), [([0, 0], 300), ([0, 0, -2], 60)])
def test_equal_leaders_seldom_give_a_winner_under_position_bias(strengths, runs):
    rankings = list(races(np.array(strengths), 100, runs, first_bias=0.5))
    assert np.mean([ranking.winner is not None for ranking in rankings]) <= 0.05
    assert all((ranking.stop == "items") == (ranking.winner is None) for ranking in rankings)


def test_a_cycle_has_no_winner_and_ends_early():
    race = AdaptiveTournament(
        line_up(Case(item=n, system=s, output=s) for n in range(99) for s in "abc"), 0, [""]
    )
    asked = 0
    while questions := race.next_questions():
        for pair, _ in questions:
            won = pair.first.system + pair.second.system in ("ab", "bc", "ca")
            race.record(pair.verdict("first" if won else "second", "judge"))
            asked += 1
    assert race.stop == "items"
    assert asked < 40


def test_systems_that_share_no_item_are_refused():
    cases = [Case(item=item, system=system, output="") for item, system in ["1a", "1b", "2b", "2c"]]
    with pytest.raises(InputError, match="'a' and 'c' answered no item in common"):
        AdaptiveTournament(line_up(cases), 0, [""])
