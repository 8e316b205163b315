"""The model under test on paraphrases: the comparison itself, and both real hosts."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgepack import Case, Judge
from judgepack.consistency.short_answers import plainly_same
from judgepack.consistency.stability import as_cases, same_answer
from judgepack.judge.judge import engine_of
from support.server import failure, marks


def by_last_word(request):
    ours, theirs = (request.section(tag).split()[-1] for tag in ("output", "reference"))
    return marks(request, int(ours == theirs))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("B", "(b)", True),
        ("The answer is B.", "**B**", True),
        ("Answer: B, since it is the largest.", "B) Paris", True),
        ("答案是Ｂ。", "选B", True),
        ("B\nBecause it is.", "C.", False),
        ("Yes.", "yes, it is", True),
        ("是的。", "对", True),
        ("不是", "是的，没错。", False),
        ("No, never.", "Yes, always.", False),
        (" Paris.", "paris", True),
        ("", "", False),
        ("Yes, within 14 days.", "Yes, within 30 days.", None),
        ("No one knows.", "No", None),
        ("A cat.", "A dog.", None),
        ("The answer is a cat.", "The answer is a dog.", None),
        ("E. coli", "E. faecalis", None),
        ("C++", "C#", None),
        ("A) Rest. B) Drink.", "A) Run. B) Fast.", None),
        ("-5", "5", None),
    ],
)
def test_what_needs_no_judge(one, other, same):
    assert plainly_same(Case(output=one), Case(output=other)) is same


@pytest.mark.parametrize(("answer", "same"), [("A", False), ("B. Paris", True), ("Paris", True)])
@pytest.mark.parametrize("shuffled", ["Which?\nA. Rome\nB. Paris", "哪个？（A）Rome（B）Paris"])
def test_shuffled_options_are_compared_by_their_text(shuffled, answer, same):
    case = Case(input="Capital? A) Paris B) Rome", output="A")
    assert plainly_same(case, Case(input=shuffled, output=answer)) is same


@pytest.mark.parametrize(
    ("options", "same"),
    [("A) It rises B) It falls", True), ("A) It drops B) It climbs", None)],
)
def test_a_letter_is_trusted_only_if_its_option_cannot_have_moved(options, same):
    case = Case(input="And the price? A) It goes up B) It falls", output="A")
    assert plainly_same(case, Case(input=f"What of the price? {options}", output="A")) is same


def test_the_judge_is_shown_the_text_of_a_reworded_option(server):
    case = Case(input="And the price? A) It goes up B) It falls", output="A")
    other = Case(input="What of the price? A) It drops B) It climbs", output="A")
    same_answer(engine_of(Judge.from_config()), case, [other])
    assert server.requests[0].section("reference") == "it drops"


texts = st.lists(st.sampled_from([*"AB().:,\n 是不", "yes", "no", "answer"]), max_size=6).map(
    "".join
)


@given(texts, texts)
def test_sameness_is_symmetric(one, other):
    a, b = Case(output=one), Case(output=other)
    assert plainly_same(a, b) is plainly_same(b, a)
    assert plainly_same(a, a) is bool(one.strip())


def test_the_score_is_the_share_that_agrees():
    result = same_answer(None, Case(output="B"), ["b", "B.", "C"])
    assert (result.status, result.score) == ("fail", 2 / 3)
    assert same_answer(None, Case(output="B"), ["b", "B.", "C"], 0.6).passed


@pytest.mark.parametrize(("others", "why"), [([], "paraphrase_answers"), (["Lyon"], "JUDGE_MODEL")])
def test_what_cannot_be_compared_is_an_error(others, why):
    assert why in same_answer(None, Case(output="Paris"), others).error


@pytest.mark.parametrize(
    ("rubric", "role"), [("default", "You compare"), ("default-zh", "你要比较")]
)
def test_free_text_goes_to_the_judge(server, rubric, role):
    server.script = by_last_word
    judge, case = (
        engine_of(Judge.from_config(rubric=rubric)),
        Case(input="Capital?", output="Paris"),
    )
    result = same_answer(judge, case, ["It is Paris", "paris.", "It is Lyon"])
    assert (result.score, result.usage.requests) == (2 / 3, 2)
    assert server.requests[0].instructions.startswith(role)
    server.script = lambda request: failure(401)
    assert same_answer(judge, case, ["Nice"]).status == "error"


@pytest.mark.parametrize(
    ("answers", "outputs"),
    [
        ('["a", "b"]', ["a", "b"]),
        ([{"input": "Q", "output": "a"}, 5], ["a", "5"]),
        ("[draft] a", ["[draft] a"]),
        ("[]", []),
        (None, []),
    ],
)
def test_answers_come_in_many_shapes(answers, outputs):
    assert [case.output for case in as_cases(answers)] == outputs


def test_the_assert_imports_nothing_heavy():
    code = (
        "import sys, judgepack.promptfoo, judgepack.consistency.stability;"
        "sys.exit(bool({'numpy', 'scipy', 'rich', 'typer', 'requests'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_in_promptfoo(promptfoo, write, server):
    server.script = by_last_word
    check = {"type": "python", "value": "file://judgepack_asserts.py:stability"}
    resident = {"type": "javascript", "value": "file://judgepack_asserts.cjs:stability"}
    tests = [
        {
            "vars": {"question": "It is Paris", "group": "g", "paraphrase_answers": '["Paris"]'},
            "assert": [check],
        },
        {
            "vars": {"question": "B", "group": "h"},
            "assert": [resident | {"config": {"answers": ["(b)", "C"]}}],
        },
        {"vars": {"question": "Surely Paris", "group": "g"}, "assert": [check]},
        {"vars": {"question": "C", "group": "h"}},
    ]
    hooks = ["file://judgepack_asserts.py:afterAll"]
    config = {
        "prompts": ["{{question}}"],
        "providers": ["echo"],
        "tests": tests,
        "extensions": hooks,
    }
    write("promptfooconfig.yaml", config)
    run = promptfoo()
    assert [(row["success"], row["score"]) for row in run.results[:2]] == [(True, 1), (False, 0.5)]
    assert "not a score" in run.results[2]["error"]
    assert "2 groups of paraphrases" in run.output
    assert "same answer to 50%" in run.output


def test_in_deepeval(deepeval, write, server):
    server.script = by_last_word
    write(
        "test_stable.py",
        """
from deepeval import assert_test
from deepeval.test_case import LLMTestCase
from deepeval_metrics.stability import StabilityMetric

def case(name, output, **more):
    return LLMTestCase(name=name, input="Capital?", actual_output=output, **more)

def test_free_text():
    answers = {"paraphrase_answers": ["It is Paris"]}
    assert_test(case("free", "Paris", metadata=answers), [StabilityMetric()])

def test_letters_with_no_judge_set(monkeypatch):
    monkeypatch.delenv("JUDGE_MODEL")
    monkeypatch.delenv("JUDGE_BASE_URL")
    assert_test(case("letters", "B"), [StabilityMetric(["(b)", "C"])])
""",
    )
    metrics = {row["name"]: row["metricsData"][0] for row in deepeval("test_stable.py").results}
    assert sorted((each["score"], each["success"]) for each in metrics.values()) == [
        (0.5, False),
        (1, True),
    ]
    assert len(server.requests) == 1
