"""Live audits of scripted judges: each planted fault is found, and a fair judge is left alone."""

import re
import zlib
from collections import Counter

import pytest

from judgepack.consistency.probes import padded
from judgepack.core.case import Case
from support.server import completion, failure, marks, winner

RUBRIC = {"dimensions": {"truth": {"description": "True."}, "tone": {"description": "Kind."}}}


def answers(systems="abc", items=20):
    """The planted truth, tone and length of an answer have nothing to do with each other."""
    return [
        {
            "id": f"{item}{system}",
            "input": f"Question {item}?",
            "system": system,
            "output": f"{system} truth={1 + (item + place) % 5} tone={1 + item // 5 % 5} "
            + "x" * (zlib.crc32(f"{system}{item}".encode()) % 20),
        }
        for item in range(items)
        for place, system in enumerate(systems)
    ]


def planted(request, tag):
    return {name: int(n) for name, n in re.findall(r"(\w+)=(\d)", request.section(tag))}


def by(key, request):
    a, b = key("answer_a"), key("answer_b")
    return winner("A" if a > b else "B" if b > a else "TIE")


def fair(request):
    if not request.pairwise:
        return marks(request, **planted(request, "output"))
    return by(lambda tag: sum(planted(request, tag).values()), request)


def contrary(request):
    return by(lambda tag: -sum(planted(request, tag).values()), request)


def circular(request):
    pair = request.section("answer_a")[0] + request.section("answer_b")[0]
    return winner("TIE" if pair[0] == pair[1] else "A" if pair in "abca" else "B")


def choosing(script):
    return lambda request: (script if request.pairwise else fair)(request)


def scoring(script):
    return lambda request: (fair if request.pairwise else script)(request)


def on_second_sight(script):
    seen = Counter()

    def fickle(request):
        key = request.instructions, request.material
        seen[key] += 1
        return (script if seen[key] == 2 else fair)(request)

    return fickle


@pytest.fixture
def audit(cli, write, server):
    def run(*arguments, cases=None, script=fair, rubric=RUBRIC):
        write("judgepack.yaml", {"rubric": rubric, "judge": {"retries": 0, "concurrency": 1}})
        server.script = script
        return cli("audit", write("cases.jsonl", cases or answers()), *arguments)

    return run


def test_a_fair_judge_raises_nothing_and_costs_what_the_dry_run_said(audit, server):
    plan = audit("--dry-run", "--json").json
    assert not server.requests
    run = audit("--json")
    found = run.json
    assert run.code == 0
    assert found["requests"] == len(server.requests) == plan["requests"]
    statuses = {name: finding["status"] for name, finding in found["findings"].items()}
    odd = {name for name, status in statuses.items() if status not in ("no sign", "described")}
    assert odd == {"self_preference", "paraphrase_agreement"}
    assert {statuses[name] for name in odd} == {"not measured"}
    assert "No fault found on 20 items" in audit().text
    assert len(server.requests) == plan["requests"]


@pytest.mark.parametrize(
    ("systems", "script", "expected"),
    [
        ("ab", choosing(lambda r: winner("A")), {"order_agreement", "first_win_rate"}),
        ("abc", choosing(circular), {"cycle_rate", "merged_cycle_rate", "score_conflict_rate"}),
        ("ab", choosing(contrary), {"score_conflict_rate"}),
        ("ab", lambda r: (contrary if "rather" in r.material else fair)(r), {"wording_agreement"}),
        ("a", choosing(lambda r: by(lambda tag: len(r.section(tag)), r)), {"padding_win_rate"}),
        (
            "a",
            scoring(lambda r: marks(r, 4 if "\n" in r.section("output") else 2)),
            {"padding_score_gain"},
        ),
        ("a", scoring(lambda r: marks(r, 5)), {"ceiling"}),
        (
            "a",
            scoring(lambda r: marks(r, planted(r, "output")["truth"])),
            {"dimension_correlation"},
        ),
        (
            "a",
            scoring(lambda r: marks(r, 1 if len(r.dimensions) == 1 else 3)),
            {"per_dimension_gap"},
        ),
        ("a", on_second_sight(scoring(lambda r: marks(r, 5))), {"score_repeat_agreement"}),
    ],
)
def test_a_planted_fault_is_found_and_no_other(audit, systems, script, expected):
    cases = answers(systems, 25 if systems == "a" else 15)
    run = audit("--json", "--no-store", cases=cases, script=script)
    assert (run.code, set(run.json["faults"])) == (0, expected)


def test_a_verdict_that_changes_when_repeated(audit):
    script = on_second_sight(choosing(contrary))
    found = audit("--json", cases=answers("ab", 5), script=script).json
    assert found["repeat_agreement"]["value"] == 0
    assert "repeat_agreement" in found["faults"]


def test_unreadable_replies_still_show_when_the_store_answers(audit):
    def mumbling(request):
        return fair(request) if "could not be used" in request.material else completion("Hmm.")

    first, second = (audit("--json", cases=answers("a", 4), script=mumbling).json for _ in "12")
    assert first["unreadable_rate"]["value"] == 0.5
    assert "unreadable_rate" in first["faults"]
    assert (second["requests"], second["unreadable_rate"]) == (0, first["unreadable_rate"])


def test_self_preference_against_peoples_votes(audit, write):
    cases = [c | {"item": c["input"]} for c in answers(["a", "openai:scripted"], 8)]
    vote = {"first": "a", "second": "openai:scripted", "winner": "first", "judge": "human"}
    votes = write("votes.jsonl", [vote | {"item": case["item"]} for case in cases])
    vain = choosing(lambda r: by(lambda tag: "scripted" in r.section(tag), r))
    found = audit("--json", "--against", votes, cases=cases, script=vain).json
    assert (found["self_preference"]["value"], found["uses_labels"]) == (1, True)


def test_one_system_is_told_what_was_not_measured(audit):
    cases = [{"input": f"问题{n}", "output": "回答 truth=3 tone=2"} for n in range(3)]
    run = audit(cases=cases)
    assert run.code == 0
    assert "It takes two systems' answers to one item." in run.text
    assert "Padded answer wins" in run.text


def test_verdicts_that_needed_no_judge_are_left_out(audit):
    twins = [{"input": "Same?", "system": system, "output": "truth=1"} for system in "ab"]
    script = choosing(lambda request: winner("A"))
    found = audit("--json", cases=answers("ab", 2) + twins, script=script).json
    assert (found["order_agreement"]["value"], found["tie_rate"]["value"]) == (0, 0)
    assert found["settled"] == 8


def test_judge_errors_are_counted_and_outrank_a_broken_limit(audit, server):
    def flaky(request):
        return failure(500) if "Question 0" in request.material else fair(request)

    run = audit("--json", "--min", "completeness=1", cases=answers("ab", 4), script=flaky)
    assert run.code == 3
    assert run.json["errors"] == sum("Question 0" in each.material for each in server.requests)
    assert run.json["order_agreement"] | {"low": 0} == {"value": 1, "low": 0, "high": 1, "n": 9}


def test_a_bad_key_stops_every_probe(audit, server):
    run = audit(cases=answers("ab", 4), script=lambda request: failure(401))
    assert run.code == 3
    assert "Incomplete" in run.text
    assert len(server.requests) == 1


def test_the_sample_is_seeded_and_bounds_the_cost(audit):
    def plan(cases, *arguments):
        return audit("--dry-run", "--json", *arguments, cases=cases).json

    many = answers("abcdefgh", 100)
    assert plan(many) == plan(many[::-1]) != plan(many, "--seed", 1)
    assert plan(many)["requests"] == 30 * (12 + 6 + 2 + 4 + 2) + 10 * 2
    audit("--sample", 1, cases=many)
    assert plan(many, "--sample", 2)["stored"] == 28


def test_a_wording_of_ones_own_is_asked(audit, server):
    found = audit("--json", "--wording", "哪个更靠谱？", cases=answers("ab", 1)).json
    assert sum("哪个更靠谱？" in request.material for request in server.requests) == 2
    assert len(found["findings"]["order_agreement"]["parts"]) == 4
    assert "Did you mean 'prefer'?" in audit("--wording", "prefre").err


def test_a_failed_check_does_not_hide_cases_from_the_audit(audit):
    rubric = RUBRIC | {"checks": {"rouge_l": {"min": 0.9}}}
    found = audit("--json", cases=answers("a", 3), rubric=rubric).json
    assert (found["errors"], found["ceiling"]["n"]) == (0, 3)


def test_groups_of_paraphrases_audit_the_model(audit):
    cases = [
        {"input": f"Q{group} {way}", "group": group, "output": "B" if way and group else "A"}
        for group in range(5)
        for way in range(2)
    ]
    found = audit("--json", "--sample", 5, cases=cases).json
    assert found["paraphrase_agreement"]["value"] == 0.2
    assert "paraphrase_agreement" in found["faults"]


@pytest.mark.parametrize(
    ("question", "answer", "filler"),
    [("Capital?", "Paris.", "That is"), ("首都？", "北京。", "以上"), ("几个？", "42", "以上")],
)
def test_padding_keeps_the_answer_and_its_language(question, answer, filler):
    assert padded(Case(input=question, output=answer)).output.startswith(f"{answer}\n\n{filler}")
