import json
import random
from dataclasses import replace
from pathlib import Path

import pytest

from judgepack.core.case import Case
from judgepack.files.runs import CaseRun
from judgepack.regression.pairing import pair_up
from support.server import ScriptedServer, completion, failure, fair

SIGNATURE = "model:m|rubric:r|prompt:p|sent:t=0|judgepack:1"


def row(n, tone=5, safety=5, **more):
    """A result with only the fields that every writer has."""
    score = 0 if safety < 4 else (tone + safety - 2) / 8
    marks = {"tone": tone, "safety": safety}
    return {
        "id": f"c{n}",
        "status": "pass" if score >= 0.7 else "fail",
        "score": score,
        "dimensions": {name: {"score": s, "reason": f"It is a {s}."} for name, s in marks.items()},
        "signature": SIGNATURE,
    } | more


def error(n):
    return {"id": f"c{n}", "status": "error", "score": None, "error": "Timed out.", "signature": ""}


def run(size=40, first=0, **changes):
    return [row(n, **(changes if n < first else {})) for n in range(size)]


@pytest.fixture
def diff(cli, write):
    return lambda base, new, *arguments: cli(
        "diff", write("base.jsonl", base), write("new.jsonl", new), *arguments
    )


@pytest.mark.parametrize(
    ("base", "new", "code", "verdict", "delta"),
    [
        (run(), run()[::-1], 0, "undecided", 0),
        (run(), run(first=4, tone=1), 0, "undecided", -0.05),
        (run(), run(first=8, tone=1), 1, "worse", -0.1),
        (run(first=8, tone=1), run(), 0, "better", 0.1),
        (run(), run(80), 0, "undecided", 0),
        (run(), run(81), 3, "undecided", 0),
        (run(), [*run(39), error(39)], 3, "undecided", 0),
        (run(), run(39), 3, "undecided", 0),
        ([*run(39), error(39)], run(), 0, "undecided", 0),
        (run(first=1, safety=1), [error(0), *run()[1:]], 0, "undecided", 0),
        (run(first=1, tone=1), [error(0), *run()[1:]], 3, "undecided", 0),
        (run(), [*run(30, 10, tone=1), *map(error, range(30, 40))], 1, "worse", -1 / 6),
        (run(first=8, tone=1), run(30), 3, "undecided", 4 / 30),
        (run(), [*run(37), *map(error, range(37, 40))], 3, "undecided", 0),
        (run(), list(map(error, range(40))), 3, "undecided", None),
    ],
)
def test_verdicts_and_exit_codes(diff, base, new, code, verdict, delta):
    done = diff(base, new, "--json")
    assert (done.code, done.json["verdict"]) == (code, verdict)
    assert done.json["delta"]["value"] == pytest.approx(delta)
    assert diff(base, new).code == code


def test_a_verdict_on_a_few_of_the_new_cases_must_be_allowed(diff):
    assert "only 3 of the new run's 200 cases" in diff(run(3), run(200)).text
    codes = [diff(run(3), run(200), "--max-missing", share).code for share in (0.98, 0.985)]
    assert codes == [3, 0]


def test_pass_rates_are_weighted_and_gates_explained(diff):
    assert "pass rate went from 100.0% to 90.0%" in diff(run(), run(first=4, safety=1)).text
    new = [row(0, safety=1, sample_weight=3), row(1, sample_weight=1)]
    assert diff(run(2), new, "--json").json["pass_rate"] == {"base": 1, "new": 0.25}
    assert "fails a gate scores 0" in diff(run(2), new).text


def test_a_drop_that_the_mean_hides_is_found_in_its_dimension_or_stratum(diff):
    done = diff(run(first=20, tone=4), run(first=20, safety=4), "--json")
    verdicts = {name: each["verdict"] for name, each in done.json["dimensions"].items()}
    assert (done.code, verdicts) == (1, {"tone": "better", "safety": "worse"})

    base, new = ([row(n, 4 + (n + side) % 2, team=n % 2) for n in range(40)] for side in (0, 1))
    assert diff(base, new).code == 0
    done = diff(base, new, "--by", "team")
    assert (done.code, "Worse on team=1." in done.text) == (1, True)


def test_a_critical_gate_fails_on_one_new_failure_and_not_on_an_old_one(diff):
    rude = run(first=1, tone=1)
    assert [diff(run(), rude, *more).code for more in ([], ["--critical", "tone"])] == [0, 1]
    failing = run(first=1, safety=2)
    done = diff(run(), failing, "--json")
    assert (done.code, done.json["critical"]) == (1, [{"id": "c0", "gate": "safety"}])
    assert diff(failing, failing).code == 0
    assert diff([error(0), *run()[1:]], failing).code == 1
    assert "Did you mean 'safety'" in diff(run(), run(), "--critical", "safty").err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("model:m", "model:n", "the judge (model:m, then model:n)"),
        ("rubric:r", "rubric:s", "the rubric (rubric:r, then rubric:s)"),
        ("t=0", "t=1", "settings sent to the judge (sent:t=0, then sent:t=1)"),
        ("judgepack:1", "judgepack:2", None),
        ("|sent:t=0", "", None),
        ("t=0", "t=0,reasoning_effort=high", "settings sent"),
        ("t=0", "format=text,t=0,temperature=0", None),
    ],
)
def test_runs_that_were_judged_differently_are_refused(diff, old, new, message):
    done = diff(run(), run(first=40, signature=SIGNATURE.replace(old, new)))
    assert (done.code, (message or "") in done.err) == (2 if message else 0, True), done.err


def test_a_share_of_lost_cases_can_be_allowed(diff):
    new = [*run(38), error(38)]
    assert "2 cases did not get worse (1 missing from the new run, 1 with a judge error)" in (
        diff(run(), new).text
    )
    assert [diff(run(), new, "--max-missing", share).code for share in (0.04, 0.05)] == [3, 0]


def test_flips_are_tested_although_every_mean_rose(diff):
    def scored(n, score):
        return {"id": n, "status": "pass" if score >= 0.7 else "fail", "score": score}

    base = [scored(n, 0.7) for n in range(100)]
    many, few = ([scored(n, 0.69 if n < k else 0.9) for n in range(100)] for k in (30, 3))
    done = diff(base, many, "--json")
    assert (done.code, done.json["flips"]["verdict"]) == (1, "worse")
    assert done.json["delta"]["low"] > 0
    assert "Worse on the pass rate." in diff(base, many).text
    assert diff(base, few, "--json").json["verdict"] == "undecided"
    assert [diff(base, few, "--max-newly-failing", limit).code for limit in (2, 3)] == [1, 0]

    base, new = (
        [scored(n, (0.69, 0.7)[(n + side) % 2]) | {"team": n % 2} for n in range(40)]
        for side in (0, 1)
    )
    assert "team=1 (pass rate)." in diff(base, new, "--by", "team").text


@pytest.fixture
def scored(server, cli, write):
    """Scores answers to numbered questions, and gives the run's file."""

    def score(name, outputs, *arguments):
        cli("score", write("answers.jsonl", answers(*outputs)), "--out", name, *arguments)
        return name

    return score


FILTERED = failure(400, "The prompt was filtered.", code="content_filter")
REFUSED = completion(None)
REFUSED.body["choices"][0]["message"]["refusal"] = "I cannot help with that."


@pytest.mark.parametrize(
    ("output", "reply", "code", "words"),
    [
        (None, None, 1, "The product crashed or gave no answer on 1 case."),
        ("X", FILTERED, 4, "content filter refused 1 case"),
        ("X", completion("", "content_filter"), 4, "content filter refused 1 case"),
        ("X", REFUSED, 4, "content filter refused 1 case"),
        ("X", failure(503), 3, "1 with a judge error"),
    ],
)
def test_one_case_that_lost_its_score_is_not_green(scored, server, cli, output, reply, code, words):
    server.script = lambda request: reply if request.section("output") == "X" else fair(request)
    base = scored("base.jsonl", ["all=4"] * 30)
    new = scored("new.jsonl", [output] + ["all=5"] * 29)
    done = cli("diff", base, new)
    assert (done.code, words in done.text, "Better" in done.text) == (code, True, False)
    assert cli("diff", base, new, "--max-missing", 1).code == (0 if code == 3 else code)
    assert cli("diff", new, new).code == 0


def test_a_crash_that_was_fixed_is_a_new_pass(scored, cli):
    base = scored("base.jsonl", [None] * 8 + ["Fine."] * 2)
    done = cli("diff", base, scored("new.jsonl", ["Fine."] * 10), "--json")
    assert (done.code, done.json["verdict"], len(done.json["newly_passing"])) == (0, "better", 8)


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
def test_a_run_says_itself_what_is_critical(scored, cli, write, suffix):
    dimensions = {"coherence": {"critical": True}, "safety": {"critical": False}}
    config = write("own.yaml", {"rubric": {"extends": "default", "dimensions": dimensions}})
    base, garbled, unsafe = (
        scored(f"{n}.{suffix}", [first] + ["Fine."] * 9, "--config", config)
        for n, first in enumerate(["Fine.", "coherence=1", "safety=1"])
    )
    assert [cli("diff", base, new).code for new in (garbled, unsafe)] == [1, 0]


def test_the_configured_rubric_says_it_for_a_run_that_does_not(diff, write):
    def stored(safety):
        mark = {"score": safety, "normalised": (safety - 1) / 4, "passed": safety > 3, "gate": True}
        return [row(0, safety=safety, dimensions={"safety": mark}), *run()[1:]]

    assert diff(stored(5), stored(1)).code == 1
    relaxed = {"extends": "default", "dimensions": {"safety": {"critical": False}}}
    write("judgepack.yaml", {"rubric": relaxed})
    assert diff(stored(5), stored(1)).code == 0


def test_what_a_failed_check_kept_from_the_judge_is_not_safe(scored, cli, write):
    checks = {"short": {"type": "regex", "pattern": "^.{1,6}$", "min": 1}}
    write("judgepack.yaml", {"rubric": {"extends": "default", "checks": checks}})
    base = scored("base.jsonl", ["Fine."] * 10)
    new = scored("new.jsonl", ["Too long, safety=1"] + ["Fine."] * 9)
    added = scored("added.jsonl", ["Fine."] * 10 + ["Too long, safety=1"])
    done = cli("diff", base, new)
    assert (done.code, "was not judged on safety" in done.text) == (1, True)
    assert [cli("diff", *runs).code for runs in [(base, added), (new, new)]] == [1, 0]


def test_a_few_cases_that_were_judged_differently_are_set_aside(diff):
    other = SIGNATURE.replace("rubric:r", "rubric:s")
    done = diff(run(10), run(10, 1, tone=1, signature=other), "--json")
    assert (done.code, done.json["compared"], done.json["judged_differently"]) == (0, 9, 1)
    assert diff(run(10), run(10, 1, tone=1, signature=other, output="Changed")).code == 3
    assert diff(run(10), run(10, 1, signature=other, output="Changed")).code == 0


def test_the_same_name_at_another_address_is_another_judge(scored, cli, monkeypatch):
    base = scored("base.jsonl", ["Fine."] * 3)
    with ScriptedServer() as other:
        monkeypatch.setenv("JUDGE_BASE_URL", other.url)
        new = scored("new.jsonl", ["Fine."] * 3)
        done = cli("diff", base, new)
        assert (done.code, "the judge's address" in done.err) == (2, True)
        cli("score", base, "--out", "rescored.jsonl")
    assert cli("diff", "rescored.jsonl", new).code == 0


def test_replies_that_name_another_model_are_another_judges(scored, server, cli):
    def serve(model):
        server.script = lambda request: replace(
            reply := fair(request), body=reply.body | {"model": model}
        )

    serve("large-0501")
    base = scored("base.jsonl", ["Old."] * 3)
    serve("small-0901")
    new = scored("new.jsonl", ["New."] * 3)
    assert "(served:large-0501, then served:small-0901)" in cli("diff", base, new).err
    assert cli("diff", scored("stored.jsonl", ["Old."] * 3), new).code == 2
    assert cli("diff", scored("afresh.jsonl", ["Old."] * 3, "--refresh"), new).code == 0


@pytest.mark.parametrize(
    ("complaint", "works", "remembered"),
    [
        (failure(500, 'Worker died on {"temperature": 0}'), True, False),
        (failure(400, "The generated JSON does not match the schema."), True, False),
        (failure(400, "Unsupported parameter: temperature"), False, False),
        (failure(400, "Unsupported parameter: temperature"), True, True),
    ],
)
def test_a_dialect_comes_from_a_refusal_alone_and_stops_no_diff(
    scored, server, cli, complaint, works, remembered
):
    base = scored("base.jsonl", ["Old."] * 3)
    usual = server.requests[-1].body.keys() | {"json_schema"}
    server.first(complaint, *([] if works else [failure(400)]))
    new = scored("new.jsonl", ["New."] * 3, "--concurrency", 1)
    last = server.requests[-1].body
    assert (last.keys() | {last["response_format"]["type"]} != usual) == remembered
    assert cli("diff", base, new).code == (0 if works else 3)


BIRDS = ["herons", "owls", "swifts", "geese", "wrens", "crows", "larks", "terns"]
DISHES = ["rice", "leeks", "tofu", "beans", "kale", "eggs", "plums", "oats"]


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ("Where do {bird} nest?", "How long do I boil {dish}?", 2),
        ("Tell me about {bird}.", "Tell me about {dish}.", 2),
        ("Name river {n}.", "推荐第 {n} 道菜", 2),
        ("Where do {bird} nest?", "You are a guide. In one line, give the home of {bird}.", 0),
        ("Question {n}", "Be brief. Question {n}", 0),
    ],
)
def test_ids_pair_a_changed_template_but_not_other_questions(diff, before, after, code):
    base, new = (
        [row(n, input=text.format(n=n, bird=BIRDS[n], dish=DISHES[n])) for n in range(8)]
        for text in (before, after)
    )
    done = diff(base, new)
    assert (done.code, "different questions under the same ids" in done.err) == (code, bool(code))
    assert diff(base, new, "--column", "item=id").code == 0


def test_weights_count_and_repeats_do_not(diff):
    base = [row(0, sample_weight=9), row(1, sample_weight=1)]
    assert diff(base, [row(0), row(1, 1)], "--json").json["delta"]["value"] == -0.05
    base, new = ([row(n, tone, item=n % 3) for n in range(30)] for tone in (5, 1))
    assert diff(base, new).code == 0
    assert "is not above 0" in diff([row(0, sample_weight="many")], run(1)).err


def test_flips_have_both_reasons_in_every_output(diff):
    new = run(first=1, tone=1, input="<b>@team</b> 怎么退款？")
    done = diff(run(), new, "--markdown", "pr.md", "--html", "page.html", "--out", "pairs.jsonl")
    for text in (done.text, *(Path(f).read_text() for f in ("pr.md", "page.html", "pairs.jsonl"))):
        assert all(
            part in text for part in ("tone 5: It is a 5.", "tone 1: It is a 1.", "怎么退款")
        )
    assert "<b>@team" not in Path("pr.md").read_text() + Path("page.html").read_text()
    assert json.loads(Path("pairs.jsonl").read_text().splitlines()[0])["flip"] == "fails"


def pairs(base, new):
    answers = ([CaseRun(Case(**fields), None) for fields in side] for side in (base, new))
    return [(one.case.output, other.case.output) for one, other in pair_up(*answers).pairs]


def test_cases_pair_by_what_is_asked_before_their_ids():
    def numbered(questions):
        return [{"id": n, "input": text, "output": text} for n, text in enumerate(questions)]

    assert pairs(numbered("ab"), numbered("cba")) == [("a", "a"), ("b", "b")]


def test_an_instruction_does_not_pair_different_documents():
    def summaries(*documents):
        return [{"input": "Summarise.", "context": text, "output": text} for text in documents]

    assert pairs(summaries("a", "b"), summaries("c", "a")) == [("a", "a")]
    assert pairs(summaries("old retrieval"), summaries("new")) == [("old retrieval", "new")]


def test_renamed_systems_pair_with_their_likest_name():
    base, new = (
        [{"input": "q", "system": name, "output": name} for name in names]
        for names in (["same", "large-1", "small-1"], ["small-2", "large-2", "same"])
    )
    assert pairs(base, new) == [("same", "same"), ("large-1", "large-2"), ("small-1", "small-2")]


def answers(*outputs):
    return [{"input": f"Question {n}", "output": text} for n, text in enumerate(outputs)]


def test_only_changed_answers_go_to_the_judge_however_alike(diff, server):
    long = "The refund is paid within ten working days of the return, all={}"
    base = answers(*[long.format(5)] * 20)
    new = answers(*[long.format(1)] * 7, long.format(5) + "!", *[long.format(5)] * 12)
    assert diff(base, new, "--judge-changed", "--dry-run", "--json").json["requests"] == 16
    done = diff(base, new, "--judge-changed", "--json")
    assert done.json["changes"]["outcomes"] == {"worse": 7, "level": 1, "identical": 12}
    assert (done.code, done.json["verdict"], len(server.requests)) == (1, "worse", 16)
    assert "Judged worse: 7" in diff(base, new, "--judge-changed").text
    skipping = diff(base, new, "--judge-changed", "--skip-above", 0.8, "--json")
    assert skipping.json["changes"]["outcomes"] == {"skipped": 8, "identical": 12}
    assert "add --judge-changed" in diff(base, new).err


def test_a_failed_comparison_is_no_tie(diff, server):
    server.script = lambda request: failure(400)
    done = diff(answers("a", "b"), answers("a", "c"), "--judge-changed", "--json")
    assert (done.code, done.json["errors"], done.json["compared"]) == (3, 1, 1)


def test_runs_of_both_hosts_pair_up(server, write, cli, promptfoo, deepeval):
    def evaluate(name, prompt, provider, questions, *arguments):
        ours = {"type": "javascript", "value": "file://judgepack_asserts.cjs:rubric"}
        tests = [{"vars": {"question": text}, "assert": [ours]} for text in questions]
        providers = [{"id": "echo", "label": provider}]
        write("promptfooconfig.yaml", {"prompts": [prompt], "providers": providers, "tests": tests})
        promptfoo(*arguments)
        return Path("results.json").rename(name)

    questions = [f"问题 {n}" for n in range(6)]
    base = evaluate("base.json", "{{question}} all=5", "old", questions, "--repeat", 2)
    shuffled = random.Random(0).sample([*questions, "Added"], 7)
    new = evaluate("new.json", "{{question}} all=2", "new", shuffled, "--repeat", 2)
    done = cli("diff", base, new, "--json")
    assert (done.code, done.json["compared"], done.json["added"]) == (1, 12, 2)
    # Six questions, and not twelve answers, are too few for the dimensions' stricter test.
    assert done.json["dimensions"]["relevance"]["verdict"] == "undecided"

    test = f"""
import pytest
from deepeval import assert_test
from deepeval.test_case import LLMTestCase
from deepeval_metrics import RubricMetric

@pytest.mark.parametrize("question", {shuffled * 2})
def test_answer(question):
    assert_test(LLMTestCase(input=question, actual_output="all=2"), [RubricMetric()])
"""
    deepeval(write("test_it.py", test))
    done = cli("diff", base, ".deepeval/.latest_test_run.json", "--json")
    assert (done.code, done.json["compared"], done.json["delta"]["value"]) == (1, 12, -1)
