import json
import math
import random
from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from judgepack.consistency.ranking import rank_verdicts
from judgepack.core.errors import InputError
from judgepack.core.verdict import Verdict
from judgepack.files.verdicts import read_verdicts
from support.tournaments import as_verdicts, simulate


def beats(winner, loser, items, **fields):
    """Both orders on each item."""
    orders = [(winner, loser, "first"), (loser, winner, "second")]
    return [Verdict(f"q{n}", *order, **fields) for n in items for order in orders]


def by_name(ranking):
    return {standing.name: standing for standing in ranking.standings}


@pytest.mark.parametrize(
    ("file", "judge", "winner", "published"),
    [
        (
            "vicuna80/llm",
            "gpt-4",
            "gpt-4",
            {
                0: ("gpt-4", 0.8562, 1.5892),
                1: ("claude", 0.7086, 0.8431),
                2: ("vicuna-13b", 0.3484, -0.6549),
                3: ("gpt-3.5", 0.3422, -0.6806),
                4: ("bard", 0.2445, -1.0969),
            },
        ),
        (
            "vicuna80/human",
            None,
            None,
            {
                0: ("gpt-4", 0.7531, 0.7795),
                1: ("claude", 0.6891, 0.6779),
                2: ("vicuna-13b", 0.4612, -0.2450),
                3: ("gpt-3.5", 0.3719, -0.5475),
                4: ("bard", 0.3381, -0.6649),
            },
        ),
        (
            "llmfao/human",
            None,
            None,
            {
                0: ("GPT 4", 0.78481, 0.99087),
                1: ("Platypus-2 Instruct (70B)", 0.70440, 0.64731),
                2: ("command", 0.68323, 0.63418),
                3: ("ReMM SLERP L2 13B", 0.70261, 0.57338),
                4: ("LLaMA-2-Chat (70B)", 0.70807, 0.54477),
                58: ("Dolly v2 (3B)", 0.35146, -0.88846),
            },
        ),
    ],
)
def test_public_votes_give_the_figures_of_choix(shared_data, file, judge, winner, published):
    ranking = rank_verdicts(read_verdicts(shared_data / f"{file}.verdicts.jsonl"), judge=judge)
    assert ranking.winner == winner
    for place, expected in published.items():
        found = ranking.standings[place]
        assert (found.name, found.win_rate, found.strength.value) == pytest.approx(
            expected, abs=6e-5
        )


def test_llmfao_people_and_gpt_4_agree_as_published(shared_data):
    strengths = []
    for file, judge in [("human", "human"), ("llm", "gpt-4")]:
        verdicts = read_verdicts(shared_data / f"llmfao/{file}.verdicts.jsonl")
        standings = by_name(rank_verdicts(verdicts, judge=judge))
        strengths.append([standings[name].strength.value for name in sorted(standings)])
    assert stats.spearmanr(*strengths).statistic == pytest.approx(0.7309, abs=1e-4)
    assert stats.kendalltau(*strengths).statistic == pytest.approx(0.5371, abs=1e-4)


def test_the_order_of_rows_changes_nothing():
    verdicts = as_verdicts(simulate(np.random.default_rng(0), [0, 0.5, 1], 15))
    shuffled = random.Random(0).sample(verdicts, len(verdicts))
    first, second = (
        json.loads(
            json.dumps(rank_verdicts(rows).to_json()), parse_float=lambda x: round(float(x), 8)
        )
        for rows in (verdicts, shuffled)
    )
    assert first == second


def test_a_system_and_its_copy_get_the_same_figures():
    verdicts = [Verdict(f"q{n}", "a", "copy", "tie") for n in range(20)]
    for twin in ("a", "copy"):
        verdicts += beats(twin, "b", range(15)) + beats("b", twin, range(15, 20))
    ranking = rank_verdicts(verdicts)
    original, copy = ([s.elo, s.strength.low, s.strength.high] for s in ranking.standings[:2])
    assert original == pytest.approx(copy)
    assert (ranking.winner, ranking.neighbours[0].more_items) == (None, None)


def test_a_few_unanimous_items_are_undecided_and_say_how_many_more():
    ranking = rank_verdicts(beats("a", "b", range(4)))
    assert ranking.winner is None
    assert ranking.sparse_pairs == [("a", "b", 4)]
    assert rank_verdicts(beats("a", "b", range(4 + ranking.leads[0].more_items))).winner == "a"


def test_systems_without_a_limit_are_finite_and_flagged():
    verdicts = beats("top", "a", range(30)) + beats("b", "last", range(30))
    verdicts += beats("a", "b", range(20)) + beats("b", "a", range(20, 30))
    ranking = rank_verdicts(verdicts)
    assert [s.unbounded for s in ranking.standings] == ["undefeated", None, None, "winless"]
    assert all(math.isfinite(s.strength.high - s.strength.low) for s in ranking.standings)
    assert ranking.winner == "top"
    assert ranking.win_matrix[0] == [None, 1, None, None]


def test_groups_that_never_met_are_refused_by_name():
    with pytest.raises(InputError, match=r"\[a, b\]; \[丁, 丙\]"):
        rank_verdicts(
            beats("a", "b", [1]) + beats("丙", "丁", [1]) + [Verdict("q", "a", "丙", None)]
        )


def test_judges_are_not_pooled_but_people_are_one_judge():
    people = beats("a", "b", [1], judge="human:1") + beats("a", "b", [2], judge="human:2")
    mixed = people + beats("b", "a", [1], judge="gpt")
    assert rank_verdicts(people).judge == "human"
    assert rank_verdicts(mixed, judge="human").items == 2
    assert rank_verdicts(mixed, judge="human:2").items == 1
    with pytest.raises(InputError, match=r"'gpt', 'human'\. Choose one"):
        rank_verdicts(mixed)
    with pytest.raises(InputError, match="Did you mean 'gpt'"):
        rank_verdicts(mixed, judge="gpt4")


@pytest.mark.parametrize(
    ("verdicts", "message"),
    [
        ([], "no verdicts"),
        ([Verdict("q", "a", "a", "tie")], "meets itself"),
        ([Verdict("q", "a", "b", None)], r"\[a\]; \[b\]"),
        ([Verdict("q", "a", str(n), "tie") for n in range(1000)], "limit is 1,000"),
    ],
)
def test_what_cannot_be_ranked_is_refused(verdicts, message):
    with pytest.raises(InputError, match=message):
        rank_verdicts(verdicts)


def test_errors_are_counted_and_left_out():
    clean = beats("a", "b", range(30)) + beats("b", "a", range(30, 35))
    ranking = rank_verdicts([*clean, Verdict("x", "a", "b", None)])
    assert (ranking.errors, ranking.items) == (1, 35)
    assert ranking.standings[0].errors == 1
    assert ranking.standings[0].strength == rank_verdicts(clean).standings[0].strength
    assert ranking.winner == "a"


def test_no_winner_is_named_if_the_lost_verdicts_could_overturn_the_lead():
    lost = [Verdict(f"x{n}", "a", "b", None) for n in range(45)]
    ranking = rank_verdicts(beats("a", "b", range(20)) + lost)
    assert (ranking.winner, ranking.objection) == (None, "errors")


def test_a_lead_that_comes_from_being_shown_first_is_no_win():
    winners = ["first"] * 4 + ["second"]
    verdicts = [Verdict(f"q{n}", "a", "b", winners[n % 5]) for n in range(180)]
    verdicts += [Verdict(f"r{n}", "b", "a", winners[n % 5]) for n in range(20)]
    ranking = rank_verdicts(verdicts)
    assert ranking.standings[0].unevenly_placed
    assert (ranking.winner, ranking.objection) == (None, "position")


@pytest.mark.parametrize(
    ("fields", "winner"),
    [({"judge": "gpt"}, None), ({"judge": "human:1"}, "a"), ({"order_known": False}, "a")],
)
@pytest.mark.parametrize("row", [("a", "b", "first"), ("b", "a", "second")])
def test_a_model_that_saw_one_order_only_names_no_winner(row, fields, winner):
    ranking = rank_verdicts(Verdict(f"q{n}", *row, **fields) for n in range(50))
    assert (ranking.winner, ranking.objection) == (winner, None if winner else "position")


@pytest.mark.parametrize(("lost", "winner"), [(75, None), (53, "a")])
def test_a_leader_that_a_rival_clearly_beats_is_no_winner(lost, winner):
    verdicts = beats("b", "a", range(lost)) + beats("a", "b", range(lost, 100))
    for other in "cde":
        verdicts += beats("a", other, range(95)) + beats(other, "a", range(95, 100))
        verdicts += beats("b", other, range(40)) + beats(other, "b", range(40, 100))
    ranking = rank_verdicts(verdicts)
    assert ranking.standings[0].name == "a"
    assert (ranking.winner, ranking.objection) == (winner, None if winner else "head_to_head")


@pytest.mark.parametrize("taste", [4, 1e6])
def test_length_control_takes_away_a_lead_that_length_bought(taste):
    rng = np.random.default_rng(0)
    verdicts = []
    for n in range(400):
        long, short = int(rng.lognormal(6.4, 0.5)), int(rng.lognormal(6, 0.5))
        won = rng.logistic() < taste * (long - short) / (long + short)
        winner = "first" if won else "second"
        row = Verdict(f"q{n}", "wordy", "terse", winner, "", "", long, short)
        verdicts.append(row.swapped() if n % 2 else row)
    assert rank_verdicts(verdicts).winner == "wordy"
    controlled = rank_verdicts(verdicts, length_controlled=True)
    assert controlled.winner is None
    assert controlled.standings[0].strength.low < 0


def test_length_control_keeps_a_real_lead():
    lengths = np.random.default_rng(0).integers(50, 500, (100, 2)).tolist()
    verdicts = [
        Verdict(f"q{n}", "a", "b", "first" if n % 5 else "second", "", "", *pair, False)
        for n, pair in enumerate(lengths)
    ]
    assert rank_verdicts(verdicts, length_controlled=True).winner == "a"


def test_length_control_names_no_winner_where_length_and_system_are_the_same_thing():
    winners = ["first"] * 4 + ["second"]
    verdicts = [
        Verdict(f"q{n}", "a", "b", winners[n % 5], "", "", 900, 100, False) for n in range(500)
    ]
    assert rank_verdicts(verdicts, length_controlled=True).winner is None


def test_verdicts_of_an_adaptive_run_cannot_repeat_an_item():
    with pytest.raises(InputError, match="cannot be joined"):
        rank_verdicts(beats("a", "b", range(20)), stop="decided")


def test_length_control_needs_lengths():
    with pytest.raises(InputError, match="2 verdicts lack, the first on item 'q7'"):
        rank_verdicts(beats("a", "b", [7]), length_controlled=True)


@pytest.mark.parametrize(("linking_items", "winner"), [(2, None), (30, "a0")])
def test_groups_that_met_on_an_item_or_two_give_no_winner(linking_items, winner):
    def games(item, better, worse):
        return [Verdict(item, better, worse, "first"), Verdict(item, worse, better, "second")]

    ours, theirs = ([f"{group}{n}" for n in range(8)] for group in "ab")
    rows = [
        row
        for n in range(200)
        for group in (ours, theirs)
        for pair in combinations(group, 2)
        for row in games(f"own {n}", *(pair if n % 3 else pair[::-1]))
    ]
    for at, (n, pair) in enumerate(product(range(linking_items), product(ours, theirs))):
        rows += games(f"link {n}", *(pair if at % 5 else pair[::-1]))
    ranking = rank_verdicts(rows)
    assert all(lead.decided for lead in ranking.leads)
    assert (ranking.winner, ranking.objection) == (winner, None if winner else "thin_link")
