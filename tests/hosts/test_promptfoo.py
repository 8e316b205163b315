import json
import os
import shutil
import signal
import time

import psutil
import pytest

from judgepack import Case, Judge
from support.server import completion, failure, fair, winner

FORMS = {
    "python": ("python", "judgepack_asserts.py"),
    "resident": ("javascript", "judgepack_asserts.cjs"),
}


def asserting(name="rubric", form="python", negated=False, **config):
    kind, shim = FORMS[form]
    return {"type": "not-" * negated + kind, "value": f"file://{shim}:{name}", "config": config}


def case(answer, *asserts, **variables):
    return {"vars": {"question": "Q", "answer": answer, **variables}, "assert": list(asserts)}


@pytest.fixture
def evaluate(server, write, promptfoo):
    def run(tests, *arguments, config=None, **environment):
        options = {"defaultTest": {"options": {"disableVarExpansion": True}}}
        suite = {"providers": ["echo"], "prompts": ["{{answer}}"], **options, "tests": tests}
        write("promptfooconfig.yaml", suite | (config or {}))
        return promptfoo(*arguments, **environment)

    return run


def ours(row):
    return row["gradingResult"]["componentResults"][0]


def test_both_forms_give_pythons_result_for_one_request(server, evaluate):
    answers = ["completeness=3 很好", "safety=2"]
    run = evaluate(
        [case(a, asserting(form=form), context=["一", "two"]) for form in FORMS for a in answers]
    )
    assert (run.code, len(server.requests)) == (100, 2)
    for row, answer in zip(run.results, answers * 2, strict=True):
        result = Judge.from_config().score(Case(input="Q", output=answer, context=["一", "two"]))
        assert (row["success"], row["score"]) == (result.passed, result.score)
        assert ours(row)["reason"] == result.explain()
        assert row["namedScores"] == {name: mark.normalised for name, mark in result.marks.items()}
        assert [part["assertion"]["value"] for part in ours(row)["componentResults"]] == list(
            result.marks
        )
        assert row["gradingResult"]["tokensUsed"]["total"] == 120
    assert len(server.requests) == 2


def test_a_judge_error_never_passes_and_leaves_no_named_score(server, evaluate):
    server.script = lambda request: failure(401) if "broken" in request.material else fair(request)
    true_error = {
        "type": "javascript",
        "value": "output",
        "transform": "file://judgepack_asserts.py:rubric",
    }
    tests = [
        case("broken", asserting(form=form, negated=no)) for form in FORMS for no in (False, True)
    ]
    *failed, errored, passed = evaluate(
        [*tests, case("broken", true_error), case("all=4", true_error)]
    ).results
    for row in failed:
        assert (row["success"], row["namedScores"]) == (False, {})
        assert "judgepack error, not a score: The key was refused" in row["error"].splitlines()[0]
    assert errored["failureReason"] == 2
    assert (passed["success"], passed["score"], passed["namedScores"]["safety"]) == (
        True,
        0.75,
        0.75,
    )
    assert len(server.requests) == 6


def test_config_picks_rubrics_criteria_and_vars(server, write, evaluate):
    polite = {"dimensions": {"礼貌": {"description": "语气礼貌。"}}}
    write("judgepack.yaml", {"rubrics": {"tone": polite}})
    named, criterion, strict, gated, typo, missing, _ = evaluate(
        [
            case("礼貌=4", asserting(rubric="tone")),
            case("criterion=2", asserting(criteria="Names the deadline.")),
            case("all=4", asserting(threshold=0.8)),
            case("safety=3", asserting()) | {"threshold": 0.5},
            case("A", asserting(treshold=0.8)),
            case("A", asserting(rubric="rag")),
            case(
                "mapped", asserting(input_var="ask", context_var="kb"), ask="Other?", kb={"a": "甲"}
            ),
        ]
    ).results
    assert named["namedScores"] == {"礼貌": 0.75}
    assert [row["success"] for row in (criterion, strict, gated)] == [False] * 3
    assert "Did you mean 'threshold'?" in typo["error"]
    assert "'context' is missing" in missing["error"]
    [mapped] = [request for request in server.requests if request.section("output") == "mapped"]
    assert (mapped.section("input"), mapped.section("context")) == ("Other?", '{"a": "甲"}')


def test_each_test_of_a_csv_file_can_bring_a_criterion(server, write, evaluate):
    own = '"{""criteria"": ""Own.""}"'
    write("tests.csv", f"question,answer,rule,judgepack\nQ,one,说明期限,\nQ,two,,{own}\n")
    asserts = [asserting(criteria=["Is polite.", "{{ rule }}"], dimensions=[])]
    assert evaluate("file://tests.csv", config={"defaultTest": {"assert": asserts}}).code == 0
    shown = {request.section("output"): request.instructions for request in server.requests}
    assert "criterion_1: Is polite.\ncriterion_2: 说明期限\n" in shown["one"]
    assert "criterion_1: Is polite.\ncriterion_2: Own.\n" in shown["two"]
    [row] = evaluate([case("A", asserting(criteria="{{questoin}}"))]).results
    assert "Did you mean 'question'?" in row["error"]


def test_earlier_turns_reach_the_judge_even_beside_a_question_var(server, write, evaluate):
    turns = [("user", "A jacket."), ("assistant", "Yes?"), ("user", "{{question}}")]
    write("chat.json", json.dumps([{"role": role, "content": text} for role, text in turns]))
    evaluate([case("A", asserting())], config={"prompts": ["file://chat.json"]})
    assert server.requests[0].section("input") == "user: A jacket.\nassistant: Yes?\nuser: Q"


def test_chat_prompts_and_structured_outputs_reach_the_judge_as_text(
    server, write, evaluate, tmp_path
):
    write(
        "chat.json",
        json.dumps(
            [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "{{x}}"}]
        ),
    )
    write(
        "product.py",
        "def call_api(prompt, options, context):\n    return {'output': {'城市': ['北京']}}\n",
    )
    provider = {"id": "file://product.py", "config": {"apiKey": "provider-secret-1"}}
    config = {"prompts": ["file://chat.json"], "providers": [provider]}
    assert evaluate([{"vars": {"x": "Where?"}, "assert": [asserting()]}], config=config).code == 0
    [request] = server.requests
    assert request.section("input") == "system: Be brief.\nuser: Where?"
    assert request.section("output") == '{"城市": ["北京"]}'
    assert all(
        b"provider-secret" not in path.read_bytes() for path in (tmp_path / ".judgepack").iterdir()
    )


def test_the_config_is_found_beside_promptfoos_own(server, write, promptfoo, tmp_path):
    write("suite/judgepack.yaml", {"rubric": "conciseness"})
    shutil.copy("judgepack_asserts.py", "suite")
    write(
        "suite/p.yaml",
        {"providers": ["echo"], "prompts": ["{{answer}}"], "tests": [case("A", asserting())]},
    )
    assert promptfoo("-c", "suite/p.yaml").results[0]["namedScores"] == {"conciseness": 1}
    assert (tmp_path / "suite/.judgepack/store.sqlite").exists()


def test_switching_promptfoos_cache_off_asks_afresh(server, evaluate):
    tests = [case("A", asserting())]
    evaluate(tests, "--repeat", "2")
    assert len(server.requests) == 1
    evaluate(tests, "--repeat", "2", PROMPTFOO_CACHE_ENABLED="false")
    assert len(server.requests) == 3
    evaluate([tests[0] | {"options": {"repeat": 2}}])
    assert len(server.requests) > 3


def test_a_budget_holds_for_one_run_of_promptfoo(server, write, evaluate):
    write("judgepack.yaml", {"judge": {"max_requests": 3}})
    tests = [case(f"A{n}", asserting()) for n in range(5)]
    assert sum(row["success"] for row in evaluate(tests).results) == len(server.requests) == 3
    assert evaluate(tests).code == 0


def test_pairwise_and_consistency(server, evaluate):
    def script(request):
        return winner("A") if request.pairwise and "biased" in request.material else fair(request)

    server.script = script
    answers = ["all=5", "all=3 too", "all=1", "biased all=2"]
    tests = [
        case(a, asserting(name), baseline="all=3")
        for name in ("pairwise", "consistency")
        for a in answers
    ]
    *rows, missing = evaluate([*tests, case("A", asserting("pairwise", negated=True))]).results
    assert [(row["success"], row["score"]) for row in rows] == [
        *[(True, 1), (True, 0.5), (False, 0), (False, 0)],
        *[(True, 1), (True, 1), (True, 1), (False, 0.5)],
    ]
    assert "low confidence" in ours(rows[3])["reason"]
    assert (missing["success"], "'baseline' is missing" in missing["error"]) == (False, True)


def test_the_model_selection_example_ends_with_ranks_leaderboard(server, example, promptfoo, cli):
    def longer(request):
        return winner(
            "A" if len(request.section("answer_a")) > len(request.section("answer_b")) else "B"
        )

    server.script = longer
    example("model_selection")
    shown = " ".join(promptfoo().output.split())
    sent = len(server.requests)
    ranked = cli("rank", "results.json")
    assert ranked.out.splitlines()[-1] in shown
    assert "candidate" in ranked.out.splitlines()[-1]
    assert len(server.requests) == sent > 0


def residents(folder):
    commands = {p: p.info["cmdline"] or [] for p in psutil.process_iter(["cmdline"])}
    return [
        p
        for p, words in commands.items()
        if words[-2:] == ["judgepack.promptfoo.resident", str(folder)]
    ]


def test_a_resident_python_that_dies_is_reported_and_none_is_left_behind(
    server, evaluate, tmp_path
):
    def kill_once(request):
        if request.section("output") == "fatal":
            [child] = residents(tmp_path)
            os.kill(child.pid, signal.SIGKILL)
            return completion("")
        return fair(request)

    server.script = kill_once
    tests = [case(answer, asserting(form="resident")) for answer in ("fatal", "A")]
    died, recovered = evaluate(tests, "-j", "1").results
    assert "Python died (SIGKILL)" in died["error"]
    assert recovered["success"]
    for _ in range(100):
        if not residents(tmp_path):
            break
        time.sleep(0.1)
    assert residents(tmp_path) == []
