import subprocess
import sys

import pytest

from judgepack import Case, Judge
from judgepack.core.config import Config
from judgepack.core.errors import InputError
from judgepack.judge.judge import engine_of


@pytest.mark.parametrize(
    ("check", "line", "words"),
    [
        ("rouge-l: {}", 3, "Did you mean 'rouge_l'?"),
        ("mine:\n      type: regexp", 4, "Did you mean 'regex'?"),
        ("bleu:\n      weigth: 2", 4, "Did you mean 'weight'?"),
        ("bleu:\n      min: 20", 4, "less than or equal to 1"),
        ("bleu: 0.5", 3, "such as {min: 0.5}"),
        ("regex:\n      pattern: '(a'", 4, "Not a regular expression"),
        ('regex:\n      pattern: "\\bcat"', 4, "Use single quotes"),
        ("required_keywords: {}", 3, "Give 'words'"),
        ("required_keywords:\n      words:\n      - a\n      - 1.10", 6, "Put quotes"),
        ("json_schema:\n      schema:\n        type: strng", 5, "Did you mean 'string'?"),
        ("json_schema:\n      schema:\n        pattern: '['", 5, "Not a valid JSON schema"),
        ("json_schema:\n      schema: {name: string}", 4, "Any JSON meets"),
        ("json_schema:\n      schema: {items: {$ref: '#/$defs/x'}}", 4, "not in this schema"),
        ("length: {at_least: 9, at_most: 3}", 3, "No answer could pass"),
        ("remote: {}", 3, "url: This key is required"),
        ("python: {function: checks.py}", 3, "checks.py:polite"),
        ("code: {}", 3, "runs code that a model wrote"),
        ("code: {sandbox: jail, unsandboxed: true}", 3, "Give either"),
    ],
)
def test_a_mistake_is_named_with_its_line(write, check, line, words):
    write("judgepack.yaml", f"rubric:\n  checks:\n    {check}\n")
    with pytest.raises(InputError) as raised:
        Config.load()
    assert f"judgepack.yaml, line {line}: rubric.checks." in str(raised.value)
    assert words in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize(
    ("kind", "settings", "gate", "weight"),
    [
        ("bleu", {}, None, 1),
        ("bleu", {"min": 0.2}, 0.2, 0),
        ("bleu", {"min": 0.2, "weight": 3}, 0.2, 3),
        ("json", {}, 1, 0),
        ("json", {"weight": 2}, None, 2),
        ("remote", {"url": "http://127.0.0.1/"}, 0.8, 0),
    ],
)
def test_a_check_gates_or_counts(judge_of, kind, settings, gate, weight):
    check = engine_of(judge_of(kind, **settings)).rubric.checks[kind]
    assert (check.min, check.weight) == (gate, weight)


def test_checks_survive_extension_and_a_new_gate_stops_counting(write):
    checks = {"bleu": {}, "shape": {"type": "json_schema", "schema": {"type": "object"}}}
    strict = {"extends": "base", "checks": {"bleu": {"min": 0.5}}}
    write("judgepack.yaml", {"rubrics": {"base": {"checks": checks}}, "rubric": strict})
    rubric = Config.load().choose({"threshold": 0.9})
    assert rubric.checks["bleu"].weight == 0
    assert rubric.checks["shape"].definition == {"type": "object"}


def test_a_setting_changes_the_signature(judge_of):
    first, second = (engine_of(judge_of("regex", pattern=each)).rubric for each in "ab")
    assert first.hash != second.hash


def test_a_failed_gate_spares_the_judge_and_the_costly_checks(server):
    checks = {"json": {}, "remote": {"url": server.url}}
    judge = Judge.from_config(rubric={"extends": "default", "checks": checks})
    result = judge.score(Case(input="Q?", output="plain words"))
    assert (result.status, result.score, server.requests) == ("fail", 0, [])


def test_a_kind_imports_no_other_kinds_library(write):
    write("judgepack.yaml", {"rubric": {"checks": {"rouge_1": {}, "json": {}, "refusal": {}}}})
    script = (
        "import sys; from judgepack.promptfoo import rubric\n"
        "assert rubric('1', {'vars': {'reference': '1'}})['pass']\n"
        "print(*{'sacrebleu', 'numpy', 'jsonschema', 'rapidfuzz', 'requests'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


def test_reading_the_settings_of_checks_imports_no_slow_library(write):
    checks = {
        "required_keywords": {"words": "a"},
        "json_schema": {"schema": "shape.json"},
        "refusal": {},
        "bleu": {},
        "remote": {"url": "http://127.0.0.1/"},
        "python": {"function": "checks.py:polite"},
        "code": {"unsandboxed": True},
    }
    write("judgepack.yaml", {"rubrics": {"unused": {"checks": checks}}})
    script = "import sys, judgepack; judgepack.Config.load(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    slow = {"regex", "jsonschema", "sacrebleu", "requests", "judgepack.checks.refusal_phrases"}
    assert not slow & set(loaded)


def test_an_edit_to_a_checks_file_changes_the_signature(write):
    def signature(kind):
        write("shape.json", f'{{"type": "{kind}"}}')
        judge = Judge.from_config(rubric={"checks": {"json_schema": {"schema": "shape.json"}}})
        return judge.score(Case(output="{}")).signature

    assert signature("object") == signature("object") != signature("array")
