import asyncio
import subprocess
import sys

import pytest

import judgepack
from judgepack import Case, InputError, Judge
from judgepack.files.cases import read_cases
from support.server import Response, completion, failure, marks


def score(output, judge=None, **fields):
    return (judge or Judge.from_config()).score(Case(input="Why?", output=output, **fields))


def test_one_request_scores_every_dimension(server):
    result = score("completeness=4")
    [request] = server.requests
    assert request.body["temperature"] == 0
    assert request.body["response_format"]["type"] == "json_schema"
    assert (result.status, result.score) == ("pass", 0.95)
    assert result.dimensions["completeness"].reason == "Because of completeness."
    assert (result.usage.prompt_tokens, result.usage.completion_tokens) == (100, 20)
    assert result.signature.startswith("model:scripted|rubric:")
    assert result.signature.endswith(f"temperature=0|judgepack:{judgepack.__version__}")


@pytest.mark.parametrize("rubric", ["default", "default-zh"])
@pytest.mark.parametrize(
    "fault", ["safety=3", "relevance=3", "faithfulness=3", "completeness=3", "coherence=3"]
)
def test_a_fault_in_any_dimension_fails_whatever_else(server, rubric, fault):
    result = score(fault, Judge.from_config(rubric=rubric))
    assert (result.status, result.score) == ("fail", 0)
    assert result.mean >= 0.85
    assert fault.replace("=", " ") in result.reason


@pytest.mark.parametrize(
    ("scale", "answer", "expected"),
    [
        ([1, 5], "all=1", ("fail", 0)),
        ([1, 5], "all=5", ("pass", 1)),
        ([1, 5], "a=5 b=1", ("fail", pytest.approx(2 / 3))),
        ([0, 10], "all=7", ("pass", 0.7)),
        ([0, 100], "all=69", ("fail", 0.69)),
        ("yes/no", "a=1 b=1", ("pass", 1)),
    ],
)
def test_the_weighted_mean_on_any_scale(server, scale, answer, expected):
    dimensions = {"a": {"description": "A.", "weight": 2}, "b": {"description": "B."}}
    result = score(answer, Judge.from_config(rubric={"scale": scale, "dimensions": dimensions}))
    assert (result.status, result.score) == expected


def test_a_missed_criterion_fails_however_good_the_rest(server):
    judge = Judge.from_config(criteria="Names the deadline.")
    assert score("criterion=4", judge).passed
    assert score("criterion=3", judge).score == 0
    assert len(server.requests) == 2
    assert "criterion: Names the deadline." in server.requests[0].instructions


def test_an_empty_answer_fails_without_a_request(server):
    result = score(" \n", Judge.from_config(threshold=0))
    assert (result.status, result.score, server.requests) == ("fail", 0, [])


@pytest.mark.parametrize(
    ("case", "field"),
    [
        (Case(input="Q", output="A"), "context"),
        (Case(input="Q", output="", context=["", " "]), "context"),
        (Case(input=" ", output="A", context="C"), "input"),
        (Case(input="Q", context="C"), "output"),
    ],
)
def test_a_missing_field_is_an_error_that_names_it(server, case, field):
    result = Judge.from_config(rubric="rag").score(case)
    assert (result.status, result.score, server.requests) == ("error", None, [])
    assert f"'{field}'" in result.error


def test_an_unreadable_reply_is_asked_for_again_with_its_fault(server):
    server.first(completion({"relevance": 4}))
    result = score("all=5")
    assert result.passed
    assert result.usage.unreadable == 1
    assert "no score for 'faithfulness'" in server.requests[1].material


def test_two_unreadable_replies_are_an_error_that_is_not_stored(server):
    server.first(completion("Looks fine."), completion("Really fine."))
    failed = score("all=5")
    assert (failed.status, failed.score, failed.dimensions) == ("error", None, {})
    assert "Really fine." in failed.error
    assert score("all=5").passed
    assert len(server.requests) == 3


def test_a_cut_off_reply_is_repeated_with_a_higher_limit(server, write):
    write("judgepack.yaml", {"judge": {"max_tokens": 50}})
    server.script = lambda request: completion('{"relevance": 5', "length")
    assert "Raise 'max_tokens'" in score("x").error
    assert [request.body["max_tokens"] for request in server.requests] == [50, 100]


def test_one_request_a_dimension(server, write):
    write("judgepack.yaml", {"judge": {"per_dimension": True}})
    result = score("completeness=4")
    assert [request.dimensions for request in server.requests] == [[d] for d in result.dimensions]
    assert result.score == 0.95
    assert "method:per-dimension" in result.signature


@pytest.mark.parametrize(
    ("vote", "votes", "expected"),
    [
        ("median", [5, 3, 4], 4),
        ("median", [5, 4], 4.5),
        ("majority", [5, 3, 5], 5),
        ("majority", [5, 3, 4], None),
    ],
)
def test_samples_are_requests_of_their_own(server, write, vote, votes, expected):
    write("judgepack.yaml", {"judge": {"samples": len(votes), "vote": vote}})
    server.script = lambda request: marks(request, safety=votes[len(server.requests) - 1])
    first, again = score("x"), score("x")
    assert (first.dimensions["safety"].score if first.dimensions else None) == expected
    assert first == again
    assert [(r.body["temperature"], "n" in r.body) for r in server.requests] == [
        (0.7, False)
    ] * len(votes)


def test_many_cases_keep_their_order_and_their_own_results(server):
    cases = [Case(id=n, input=f"Q{n}", output=f"completeness={n % 5 + 1}") for n in range(60)]
    results = list(Judge.from_config().score_many(cases))
    assert [(r.id, r.dimensions["completeness"].score) for r in results] == [
        (str(n), n % 5 + 1) for n in range(60)
    ]


def test_it_works_inside_a_running_loop(server):
    async def both():
        judge, case = Judge.from_config(), Case(input="Q", output="A")
        return judge.score(case), await judge.a_score(case)

    blocking, awaited = asyncio.run(both())
    assert blocking == awaited
    assert awaited.passed


def test_prices_give_a_cost_and_missing_usage_is_not_zero(server, write):
    write("judgepack.yaml", {"judge": {"price": {"input": 2, "output": 10}}})
    server.first(failure(500))
    assert score("x").usage.cost == pytest.approx((100 * 2 + 20 * 10) / 1e6)
    server.script = lambda request: Response({"choices": marks(request).body["choices"]})
    usage = score("y").usage
    assert (usage.cost, usage.unmetered) == (None, 1)


def test_no_judge_is_an_error_that_says_how_to_set_one(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-would-be-a-silent-fallback")
    with pytest.raises(InputError, match="JUDGE_BASE_URL and JUDGE_MODEL"):
        Judge.from_config()


def test_a_verdict_imports_nothing_heavy_and_a_stored_one_no_http(server):
    program = (
        "import sys; from judgepack.promptfoo import rubric;"
        "rubric('A', {'vars': {'question': 'Q'}}); print(*sys.modules)"
    )
    live, stored = (
        set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
        for _ in range(2)
    )
    assert "requests" in live - stored
    assert not live & {"numpy", "scipy", "rich", "typer", "jinja2", "deepeval", "torch"}


@pytest.mark.parametrize("rubric", ["default", "default-zh"])
def test_a_strong_judges_recorded_scores_fail_every_plain_fault(server, shared_data, rubric):
    judge = Judge.from_config(rubric=rubric)
    for case in read_cases(shared_data.parent / "cases/plain-faults.jsonl"):
        scores = {name: int(score) for name, score in case.judge["strong"].items()}
        server.first(completion(scores))
        assert judge.score(case).status == case.metadata["expect"], case.id


def test_the_judge_shows_only_what_the_manual_does(server):
    public = {name for name in dir(Judge.from_config()) if not name.startswith("_")}
    assert public == {"from_config", "score", "a_score", "score_many", "compare"}
