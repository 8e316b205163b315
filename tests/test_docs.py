"""The manual's examples are run, and its links and commands exist."""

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

PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]
EDITOR = Draft202012Validator(editor_schema())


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


@pytest.mark.parametrize(
    "code", blocks("python", lambda code: "deepeval_metrics" in code or "Judge.from_config" in code)
)
def test_python_snippets_run(server, write, code):
    import deepeval
    from deepeval.test_case import LLMTestCase

    from judgepack import Case

    answers = {"new": "all=5", "old": "all=1"}
    rows = [{"input": n, "system": s, "output": o} for n in range(10) for s, o in answers.items()]
    checks = {"cites_a_source": {"type": "regex", "pattern": "."}}
    write("judgepack.yaml", {"rubric": {"extends": "default", "checks": checks}})
    test_case = LLMTestCase(
        input="Q",
        actual_output="A",
        expected_output="A",
        retrieval_context=["C"],
        metadata={"baseline": "B"},
    )
    known = {
        "assert_test": deepeval.assert_test,
        "test_case": test_case,
        "cases": [Case(**r) for r in rows],
    }
    exec(code, known)
    assert server.requests or "Judge.from_config" not in code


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
