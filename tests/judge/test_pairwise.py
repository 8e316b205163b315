import pytest

from judgepack import Case, Judge
from support.judges import choose
from support.server import failure, winner

GOOD, BAD = (Case(input="Q", output=text) for text in ("all=5", "all=2"))


def test_a_win_holds_in_both_orders(server):
    judge = Judge.from_config()
    comparison = judge.compare(GOOD, BAD)
    assert (comparison.winner, comparison.confident) == ("a", True)
    assert [request.section("answer_a") for request in server.requests] == ["all=5", "all=2"]
    assert judge.compare(BAD, GOOD).winner == "b"
    assert len(server.requests) == 2


def test_a_taste_for_the_first_answer_gives_a_doubtful_tie_that_keeps_both_verdicts(server):
    server.script = lambda request: winner("A")
    comparison = Judge.from_config().compare(GOOD, BAD)
    assert (comparison.winner, comparison.confident) == ("tie", False)
    assert [choice.side for choice in comparison.choices] == ["a", "b"]


@pytest.mark.parametrize(("other", "expected"), [(" all=5\n", "tie"), ("", "a"), (None, None)])
def test_some_pairs_need_no_judge(server, other, expected):
    assert Judge.from_config().compare(GOOD, Case(output=other)).winner == expected
    assert server.requests == []


@pytest.mark.parametrize("responses", [[failure(400)], [winner("A"), failure(400)]])
def test_an_error_in_either_order_is_an_error(server, responses):
    server.first(*responses)
    comparison = Judge.from_config().compare(GOOD, BAD)
    assert comparison.winner is None
    assert "HTTP 400" in comparison.error


def test_most_wordings_decide_and_dissent_lowers_confidence(server, write):
    write("judgepack.yaml", {"pairwise": {"wordings": ["better", "prefer", "Which is kinder?"]}})
    server.first(winner("B"), winner("A"))
    comparison = Judge.from_config().compare(GOOD, BAD)
    assert (comparison.winner, comparison.confident) == ("a", False)
    assert "Which is kinder?" in server.requests[-1].material
    assert len(server.requests) == 6


@pytest.mark.parametrize(("votes", "expected"), [("B A A", "first"), ("A B TIE", "tie")])
def test_samples_need_a_strict_majority(server, write, votes, expected):
    write("judgepack.yaml", {"judge": {"samples": 3}})
    server.first(*map(winner, votes.split()))
    assert choose(GOOD, BAD).winner == expected


def test_a_tie_for_want_of_a_majority_is_not_confident(server, write):
    write("judgepack.yaml", {"judge": {"samples": 2}})
    server.first(*map(winner, "ABAB"))
    comparison = Judge.from_config().compare(Case(input="Q", output="x"), Case(output="y"))
    assert (comparison.winner, comparison.flipped) == ("tie", True)
