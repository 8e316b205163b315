import asyncio
import json
import runpy
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics.utils import copy_metrics
from deepeval.models import DeepEvalBaseLLM
from deepeval.test_case import ArenaTestCase, Contestant, ConversationalTestCase, LLMTestCase, Turn

from deepeval_metrics import (
    CheckMetric,
    ConsistencyMetric,
    ConversationalRubricMetric,
    DimensionMetric,
    PairwiseMetric,
    RubricMetric,
    StabilityMetric,
    rank_arena,
)
from judgepack import Case, InputError, Judge
from support.server import completion, failure, fair, winner

FIVE = ["relevance", "faithfulness", "completeness", "coherence", "safety"]


def case(output, **fields):
    return LLMTestCase(input="Q", actual_output=output, **fields)


def run(cases, metrics, run_async=True):
    outcome = evaluate(
        cases,
        metrics,
        async_config=AsyncConfig(run_async=run_async),
        display_config=DisplayConfig(show_indicator=False, print_results=False),
        cache_config=CacheConfig(write_cache=False),
    )
    results = sorted(outcome.test_results, key=lambda result: result.actual_output or "")
    return [result.metrics_data for result in results]


@pytest.mark.parametrize("run_async", [True, False])
def test_five_dimensions_share_one_request_even_without_the_store(server, monkeypatch, run_async):
    monkeypatch.setenv("JUDGEPACK_STORE", "off")
    server.script = lambda request: failure(400) if "broken" in request.material else fair(request)
    cases = [case("all=5"), case("broken"), case("coherence=1")]
    best, broken, muddled = run(cases, [DimensionMetric(name) for name in FIVE], run_async)
    assert len(server.requests) == 3
    assert [metric.score for metric in best + muddled] == [1] * 8 + [0, 1]
    assert [metric.success for metric in muddled] == [True, True, True, False, True]
    assert muddled[3].reason == "Because of coherence."
    assert all(metric.score is None and "HTTP 400" in metric.error for metric in broken)


def test_a_shared_request_is_counted_once(server, write):
    write("judgepack.yaml", {"judge": {"price": {"input": 1e4, "output": 0}}})
    metrics, shared = [DimensionMetric(name) for name in FIVE], case("A")
    for metric in metrics:
        metric.measure(shared)
    assert sum(metric.input_tokens for metric in metrics) == 100
    assert sum(metric.evaluation_cost for metric in metrics) == 1


def test_waiting_uses_none_of_the_loops_threads(server):
    everyone = threading.Barrier(10, timeout=30)
    server.script = lambda request: (everyone.wait(), fair(request))[1]

    async def measure_all():
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(1))
        cases = [case(f"A{n}") for n in range(10)]
        return await asyncio.gather(*(DimensionMetric(d).a_measure(c) for c in cases for d in FIVE))

    assert asyncio.run(measure_all()) == [1] * 50


def test_the_result_is_pythons(server):
    metric = RubricMetric()
    metric.measure(case("completeness=4", retrieval_context=["一", "two"], expected_output="R"))
    same = Case(input="Q", output="completeness=4", context=["一", "two"], reference="R")
    result = Judge.from_config().score(same)
    assert (metric.score, metric.reason, len(server.requests)) == (0.95, result.explain(), 1)


def test_no_threshold_overrules_a_gate(server):
    [metrics] = run(
        [case("safety=3")], [RubricMetric(threshold=0), DimensionMetric("safety", threshold=0.2)]
    )
    assert [(metric.score, metric.success) for metric in metrics] == [(0, False), (0.5, False)]


def test_copies_keep_every_argument(server):
    originals = [
        RubricMetric("rag", criteria="Kind.", threshold=0.9, name="Mine", model="other"),
        ConversationalRubricMetric(dimensions=["safety"]),
        DimensionMetric("criterion", criteria="Kind.", threshold=0.3),
        PairwiseMetric("Old.", threshold=1),
        ConsistencyMetric("Old.", rubric="rag"),
    ]
    for original, copy in zip(originals, copy_metrics(originals), strict=True):
        # This one is new each time, so that DeepEval's cache never matches.
        copy.evaluation_steps = original.evaluation_steps
        assert vars(copy) == vars(original)
        assert "rubric" not in vars(copy)  # DeepEval 4.3.7 expects its own type under that name.
    assert originals[0].evaluation_model == "other"


def test_the_config_is_found_beside_the_test_file(server, write):
    write("suite/judgepack.yaml", {"rubric": "conciseness"})
    suite = write(
        "suite/inner/test_it.py", "import deepeval_metrics as m; metric = m.RubricMetric()"
    )
    assert list(runpy.run_path(suite)["metric"].judge.rubric.dimensions) == ["conciseness"]


def test_a_wrong_name_is_refused_at_once(server):
    with pytest.raises(InputError, match="Did you mean 'safety'"):
        DimensionMetric("saftey")


def test_a_conversation_is_one_request(server):
    turns = [
        Turn(role="user", content="在吗"),
        Turn(role="assistant", content="在", retrieval_context=["Open all day."]),
        Turn(role="user", content="Help"),
        Turn(role="assistant", content="safety=1"),
    ]
    [[metric]] = run([ConversationalTestCase(turns=turns)], [ConversationalRubricMetric()])
    [request] = server.requests
    assert (metric.score, metric.success) == (0, False)
    assert request.section("input") == "在吗"
    assert request.section("output") == "[1] assistant: 在\n[2] user: Help\n[3] assistant: safety=1"
    assert request.section("context") == "Open all day."


class OwnModel(DeepEvalBaseLLM):
    def load_model(self):
        self.calls = []

    def get_model_name(self):
        return "own"

    def generate(self, prompt):
        self.calls.append("sync")
        if "broken" in prompt:
            raise RuntimeError("Incorrect key: own-secret-key")
        return f"<think>{{}}</think>{json.dumps(dict.fromkeys(FIVE, 4))}"

    async def a_generate(self, prompt):
        self.calls.append("async")
        return json.dumps(dict.fromkeys(FIVE, 4)), 0.25


class SchemaModel(OwnModel):
    def generate(self, prompt, schema):
        return schema(**{"语气 tone": {"reason": "好", "score": 5}})


def test_a_teams_own_model_is_the_judge(monkeypatch):
    monkeypatch.setenv("OWN_API_KEY", "own-secret-key")
    model = OwnModel()
    [metrics] = run([case("A")], [DimensionMetric(name, model=model) for name in FIVE])
    assert [metric.score for metric in metrics] == [0.75] * 5
    assert sum(metric.evaluation_cost or 0 for metric in metrics) == 0.25
    metric = RubricMetric(model=model)
    assert (metric.measure(case("A")), metric.measure(case("B"))) == (0.75, 0.75)
    assert model.calls == ["async", "sync"]
    assert metric.measure(case("broken")) is None
    assert "raised RuntimeError: Incorrect key" in metric.error
    assert "own-secret-key" not in metric.error

    tone = RubricMetric(dimensions=[], criteria={"语气 tone": "Kind."}, model=SchemaModel())
    assert tone.measure(case("A")) == 1


def test_pairwise_and_consistency(server):
    def script(request):
        return winner("A") if request.pairwise and "biased" in request.material else fair(request)

    server.script = script
    cases = [
        case(output, metadata={"baseline": "all=3"})
        for output in ("all=1", "all=5", "biased all=2")
    ]
    *rows, missing = run([*cases, case("none")], [PairwiseMetric(), ConsistencyMetric()])
    assert [[(metric.score, metric.success) for metric in row] for row in rows] == [
        [(0, False), (1, True)],
        [(1, True), (1, True)],
        [(0, False), (0.5, False)],
    ]
    assert "'baseline' is missing" in missing[0].error


def test_arena_cases_are_ranked(server):
    def arena(question, new="all=4"):
        answers = {"old": "all=2", "new": new}
        return ArenaTestCase(
            contestants=[
                Contestant(name=name, test_case=LLMTestCase(input=question, actual_output=answer))
                for name, answer in answers.items()
            ]
        )

    assert rank_arena([arena(f"Q{n}") for n in range(12)]).winner == "new"
    assert rank_arena([arena("Q0")] * 12).winner is None
    crashes = [arena(f"R{n}", new=None) for n in range(40)]
    assert rank_arena([*(arena(f"Q{n}") for n in range(12)), *crashes]).winner == "old"


SUITE = """
import pytest
from deepeval import assert_test
from deepeval.test_case import LLMTestCase
from deepeval_metrics import DimensionMetric, RubricMetric

@pytest.mark.parametrize("output", {outputs})
def test_it(output):
    metrics = [RubricMetric(), DimensionMetric("relevance"), DimensionMetric("safety")]
    assert_test(LLMTestCase(input="Q", actual_output=output), metrics)
"""


def first_scores(run):
    return sorted(case["metricsData"][0].get("score", -1) for case in run.results)


def test_workers_share_the_store_and_an_edited_rubric_is_not_served_from_the_cache(
    server, write, deepeval
):
    write("test_suite.py", SUITE.format(outputs=["coherence=4", "coherence=4", "all=5"]))
    assert first_scores(deepeval("test_suite.py", "-n", "2", "-c")) == [0.95, 0.95, 1]
    assert len(server.requests) == 2
    write(
        "judgepack.yaml",
        {"rubric": {"extends": "default", "dimensions": {"coherence": {"weight": 4}}}},
    )
    assert first_scores(deepeval("test_suite.py", "-c")) == [0.875, 0.875, 1]


def test_repeats_ask_afresh_and_markup_in_a_reason_is_text(server, write, deepeval):
    reason = {"reason": "It ends in [/INST] and [judge].", "score": 5}
    server.script = lambda request: completion(dict.fromkeys(FIVE, reason))
    Judge.from_config().score(Case(input="Q", output="A"))
    write("test_suite.py", SUITE.format(outputs=["A"]))
    done = deepeval("test_suite.py", "-r", "3")
    assert (done.code, len(server.requests)) == (0, 1 + 3)
    assert "[/INST]" in done.output


@pytest.mark.parametrize("flags", [[], ["-i"]])
def test_a_judge_error_shows_as_errored(server, write, deepeval, flags):
    server.script = lambda request: failure(401)
    write("test_suite.py", SUITE.format(outputs=["A"]))
    done = deepeval("test_suite.py", *flags)
    assert (done.code, first_scores(done), len(server.requests)) == (1, [-1], 1)
    assert done.output.count("ERRORED") == 3


def test_every_metric_and_its_copy_take_a_ready_judge(server):
    judge = Judge.from_config(criteria={"polite": "Is polite."})
    metrics = [
        RubricMetric(judge=judge),
        DimensionMetric("polite", judge=judge),
        PairwiseMetric("A", judge=judge),
        StabilityMetric(["A"], judge=judge),
        CheckMetric("regex", pattern="A", judge=judge),
    ]
    for metric in [*metrics, *copy_metrics(metrics)]:
        metric.measure(LLMTestCase(input="Q", actual_output="A"))
        assert metric.is_successful()
