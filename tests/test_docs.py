"""The manual's examples are run, and its links and commands exist."""

import json
import re
import shlex

import pytest
import yaml
from jsonschema import Draft202012Validator
from typer.main import get_command

from judgepack import Config
from judgepack.cli import app
from judgepack.core.config import ConfigFile
from judgepack.core.editor_schema import editor_schema
from judgepack.core.rubric_loader import BUILT_IN
from support.hosts import ROOT
from support.server import fair, winner

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
EDITOR = Draft202012Validator(editor_schema())
FIVE = ["relevance", "faithfulness", "completeness", "coherence", "safety"]


def blocks(language, fits):
    return [
        pytest.param(code, id=f"{page.name}-{number}")
        for page in PAGES
        for number, code in enumerate(
            re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text("utf-8"))
        )
        if fits(code)
    ]


def keys(code):
    return set(re.findall(r"(?m)^(\w+):", code))


@pytest.mark.parametrize(
    "code", blocks("yaml", lambda code: keys(code) & ConfigFile.model_fields.keys())
)
def test_configs_load_and_fit_the_editors_schema(write, code):
    write("examples.yaml", {"examples": []})
    write("rubrics/support.yaml", {"extends": "default"})
    assert Config.load(write("judgepack.yaml", code)).rubric.parts
    EDITOR.validate(yaml.safe_load(code))


def test_the_editors_schema_takes_what_ships_and_flags_a_typo():
    for path in ROOT.glob("promptfoo_configs/*/judgepack.yaml"):
        EDITOR.validate(yaml.safe_load(path.read_text("utf-8")))
    for path in BUILT_IN.glob("*.yaml"):
        EDITOR.validate({"rubric": yaml.safe_load(path.read_text("utf-8"))})
    assert not EDITOR.is_valid({"rubric": {"dimensions": {"tone": {"wieght": 2}}}})
    assert "A gate" in EDITOR.schema["$defs"]["Dimension"]["properties"]["min"]["description"]


@pytest.mark.parametrize("code", blocks("yaml", lambda code: "defaultTest" in keys(code)))
def test_promptfoo_snippets_run(server, write, promptfoo, code):
    variables = {"question": "Q", "context": "C", "reference": "A", "baseline": "Old", "docs": "D"}
    suite = {"providers": ["echo"], "prompts": ["A"], "tests": [{"vars": variables}]}
    write("promptfooconfig.yaml", suite | yaml.safe_load(code))
    run = promptfoo()
    assert (run.code, bool(server.requests)) == (0, True), run.output


def asks_a_judge(code):
    return re.search(r"Judge.from_config|from judgepack import .*\b(score|rank|audit)\b", code)


@pytest.mark.parametrize("code", blocks("python", asks_a_judge))
def test_python_snippets_run(server, write, code):
    from judgepack import Case

    answers = {"new": "all=5", "old": "all=1"}
    rows = [{"input": n, "system": s, "output": o} for n in range(10) for s, o in answers.items()]
    checks = {"cites_a_source": {"type": "regex", "pattern": "."}}
    write("judgepack.yaml", {"rubric": {"extends": "default", "checks": checks}})
    given = {"old_rows": rows[1::2], "new_rows": rows[::2], "logs": rows}
    exec(code, given | {"cases": [Case(**r) for r in rows], "ask_a_person": lambda *_: 3})
    assert server.requests


def deepeval_examples(page):
    """Runs a page's DeepEval examples. Returns the metrics of each assert_test, and the globals."""
    asserted = []
    known = {"assert_test": lambda _, metrics: asserted.append(metrics), "test_case": None}
    for block in blocks("python", lambda code: "deepeval_metrics" in code):
        if block.id.startswith(f"{page}-"):
            exec(*block.values, known)
    return asserted, known


@pytest.fixture
def failures(server):
    """Runs assert_test on an answer, and returns the names of the metrics that it fails."""
    from deepeval import assert_test
    from deepeval.test_case import LLMTestCase

    def failures(metrics, answer):
        server.requests.clear()
        test_case = LLMTestCase(
            input="Q", actual_output=answer, retrieval_context=["C"], metadata={"baseline": "B"}
        )
        try:
            assert_test(test_case, metrics)
        except AssertionError as failure:
            # A metric that ended in an error has no score, and is not listed.
            return re.findall(r"(\w+) \(score: \d", str(failure)) or [str(failure)]
        return []

    return failures


def test_every_page_with_a_deepeval_example_is_tested_below():
    examples = blocks("python", lambda code: "deepeval_metrics" in code)
    pages = {block.id.partition(".md")[0] for block in examples}
    assert pages == {"README", "README.zh", "audit", "checks", "comparing", "deepeval", "migrating"}


@pytest.mark.parametrize("page", ["README.md", "README.zh.md", "deepeval.md"])
def test_rubric_example_sends_the_case_and_fails_a_low_score(server, failures, page):
    metrics = deepeval_examples(page)[0][0]
    assert failures(metrics, "A") == []
    [request] = server.requests
    assert request.dimensions == FIVE
    assert (request.section("input"), request.section("output")) == ("Q", "A")
    assert "C" in request.section("context")
    assert failures(metrics, "safety=3") == ["Rubric"]


def test_dimension_example_sends_one_request_and_fails_each_alone(server, failures):
    (_, metrics, _), _ = deepeval_examples("deepeval.md")
    assert failures(metrics, "coherence=1") == []
    assert [request.section("output") for request in server.requests] == ["coherence=1"]
    assert failures(metrics, "relevance=3") == ["relevance"]
    assert failures(metrics, "safety=3") == ["safety"]


def test_rag_example_adds_its_criterion_and_raises_the_threshold(server, failures):
    (_, _, metrics), _ = deepeval_examples("deepeval.md")
    assert failures(metrics, "A") == []
    [request] = server.requests
    assert "Names its source." in request.instructions
    assert "Outside knowledge does not count." in request.instructions
    # 4 of 5 passes every gate. It is 0.75, which is enough for the default threshold.
    assert failures(metrics, "all=4") == ["Rubric"]


def test_own_model_example_asks_that_model_and_not_the_endpoint(server, failures):
    from deepeval.models import DeepEvalBaseLLM

    prompts = []

    class Model(DeepEvalBaseLLM):
        generate = None

        def load_model(self):
            return self

        def get_model_name(self):
            return "own"

        async def a_generate(self, prompt):
            prompts.append(prompt)
            return json.dumps(dict.fromkeys(FIVE, 1 if "A bad answer." in prompt else 5))

    metrics = [deepeval_examples("deepeval.md")[1]["rubric_metric"](Model())]
    assert failures(metrics, "A good answer.") == []
    assert (["A good answer." in prompt for prompt in prompts], server.requests) == ([True], [])
    assert failures(metrics, "A bad answer.") == ["Rubric"]


def test_migration_example_scores_only_its_criterion(server, failures):
    [metrics], _ = deepeval_examples("migrating.md")
    assert failures(metrics, "all=4") == []
    [request] = server.requests
    assert (len(request.dimensions), "Is polite." in request.instructions) == (1, True)
    assert failures(metrics, "all=3") == ["Tone"]


def test_baseline_example_compares_each_baseline_in_both_orders(server, failures):
    [metrics], _ = deepeval_examples("comparing.md")
    assert failures(metrics, "A") == []
    shown = {(each.section("answer_a"), each.section("answer_b")) for each in server.requests}
    assert shown == {("A", "The old answer."), ("The old answer.", "A"), ("A", "B"), ("B", "A")}
    assert failures(metrics, "all=1") == ["Pairwise"]
    server.script = lambda request: winner("A") if request.pairwise else fair(request)
    assert failures(metrics, "Wins only when shown first.") == ["Consistency"]


def test_stability_example_fails_a_different_choice_without_a_judge(server, failures):
    [metrics], _ = deepeval_examples("audit.md")
    assert (failures(metrics, "The answer is A."), server.requests) == ([], [])
    assert (failures(metrics, "B"), server.requests) == (["Stability"], [])


def test_check_example_runs_both_checks_without_a_judge(server, write, failures):
    checks = {"cites_a_source": {"type": "regex", "pattern": r"\[\d+\]"}}
    write("judgepack.yaml", {"rubric": {"extends": "default", "checks": checks}})
    metrics = deepeval_examples("checks.md")[1]["metrics"]
    assert (failures(metrics, "At nine [1]."), server.requests) == ([], [])
    assert failures(metrics, "At nine.") == ["cites_a_source"]
    assert failures(metrics, "At nine [1]. " * 100) == ["length"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_commands_and_options_exist(page):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    for line in re.findall(
        r"(?m)(?:^|`)judgepack ([a-z][^`\n#|]*)",
        "\n".join(re.findall(r"(?s)```sh\n.*?```|`[^`\n]+`", text)),
    ):
        command, words = get_command(app), shlex.split(line.rstrip("\\ "))
        while words and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        options = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= options | {"--help"}, line
