from itertools import permutations

import pytest

from judgepack import Case, InputError, Judge
from support.judges import choose
from support.server import ScriptedServer, failure, marks, winner

CASE, OTHER = Case(input="Q", output="A"), Case(input="Q", output="B")


@pytest.fixture
def panel(server, write):
    """Each member votes for what its name ends in, and fails if that is an x."""

    def vote(request):
        choice = request.body["model"].split("-")[1]
        if choice == "x":
            return failure(400)
        return winner(choice) if request.pairwise else marks(request, coherence=int(choice))

    def seat(models, **settings):
        write("judgepack.yaml", {"panel": {"judges": [{"model": m} for m in models], **settings}})
        return Judge.from_config()

    server.script = vote
    return seat


def test_the_median_does_not_depend_on_order_and_shows_the_disagreement(panel):
    first, *others = (panel(order).score(CASE) for order in permutations(["a-5", "b-1", "c-4"]))
    assert all(other == first for other in others)
    assert first.dimensions["coherence"].score == 4
    assert "(votes: 1, 4, 5)" in first.explain()


@pytest.mark.parametrize(
    ("models", "settings", "expected"),
    [
        (["a-5", "b-4", "c-x"], {}, 4.5),
        (["a-5", "b-4", "c-x"], {"quorum": 3}, None),
        (["a-5", "b-x", "c-x"], {}, None),
        (["a-4", "b-4", "c-x"], {"vote": "majority"}, 4),
        (["a-5", "b-4", "c-x"], {"vote": "majority"}, None),
    ],
)
def test_members_that_fail_are_named_and_count_against_the_quorum(
    panel, models, settings, expected
):
    result = panel(models, **settings).score(CASE)
    assert (result.dimensions["coherence"].score if result.dimensions else None) == expected
    assert "the quorum is" in result.reason or "has a majority" in result.reason
    assert result.usage.requests == 3


@pytest.mark.parametrize(
    ("models", "expected"),
    [
        (["a-A", "b-A", "c-x"], "first"),
        (["a-A", "b-B", "c-TIE"], "tie"),
        (["a-A", "b-B", "c-x"], None),
    ],
)
def test_a_comparison_takes_a_strict_majority_and_a_failure_makes_no_tie(panel, models, expected):
    panel(models)
    assert choose(CASE, OTHER).winner == expected


def test_the_main_key_stays_with_the_main_endpoint(server, write, monkeypatch):
    monkeypatch.setenv("JUDGE_API_KEY", "main-key")
    with ScriptedServer() as elsewhere:
        judges = [{"model": "a"}, {"model": "b", "base_url": elsewhere.url}]
        write("judgepack.yaml", {"judge": {"headers": {"X-Org": "1"}}, "panel": {"judges": judges}})
        assert Judge.from_config().score(CASE).decided_by == "a+b"
    assert server.requests[0].headers["Authorization"] == "Bearer main-key"
    assert not {"Authorization", "X-Org"} & elsewhere.requests[0].headers.keys()


def test_a_judge_cannot_vote_twice(panel):
    with pytest.raises(InputError, match=r"line 4: panel\.judges\.1: This judge is listed twice"):
        panel(["a-5", "a-5"])
