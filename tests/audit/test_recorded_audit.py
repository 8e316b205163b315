"""Audits of recorded verdicts: planted faults, a fair judge, and the published tables."""

import random
from functools import cache
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgepack.consistency.audit.findings import mean_by_item
from judgepack.consistency.audit.verdicts import audit_verdicts
from judgepack.core.verdict import Verdict
from judgepack.files.verdicts import read_verdicts

FIVE = ["order_agreement", "first_win_rate", "longer_win_rate", "cycle_rate", "wording_agreement"]
recorded = cache(read_verdicts)


def by_name(first, second, **_):
    return "first" if first < second else "second"


def play(choose=by_name, systems="abc", items=60, wordings=("",), repeats=1, judge="j"):
    """Lengths have nothing to do with names."""

    def length(item, system):
        return random.Random(f"{item}{system}").randrange(1000)

    return [
        Verdict(f"q{item}", a, b, winner, judge, wording, *lengths)
        for item in range(items)
        for a, b in permutations(systems, 2)
        for wording in wordings
        for repeat in range(repeats)
        for lengths in [(length(item, a), length(item, b))]
        for winner in [choose(a, b, item=item, wording=wording, repeat=repeat, lengths=lengths)]
    ]


def value(audit, name):
    return audit.findings[name].estimate.value


def faults(audit):
    return {finding.name for finding in audit.having("fault")}


def test_a_fair_judge_raises_nothing():
    rows = play(wordings=["x", "y"], repeats=2, judge="a")
    audit = audit_verdicts(rows, against=play(judge="human"))
    assert not audit.having("fault") + audit.having("suspect")
    whole = ["order_agreement", "wording_agreement", "explained_rate", "held_out_accuracy"]
    assert [value(audit, name) for name in whole] == [1, 1, 1, 1]
    assert value(audit, "cycle_rate") == value(audit, "self_preference") == 0
    assert audit.findings["order_agreement"].estimate.low < 1


@pytest.mark.parametrize("position", ["first", "second"])
def test_position_causes_cycles_that_merging_hides(position):
    audit = audit_verdicts(play(lambda *_, **__: position))
    assert faults(audit) == {"order_agreement", "first_win_rate", "cycle_rate"}
    # Two of the eight ways to show three pairs form a ring.
    assert value(audit, "cycle_rate") == pytest.approx(0.25, abs=0.03)
    assert value(audit, "merged_cycle_rate") == value(audit, "explained_rate") == 0
    assert value(audit, "held_out_accuracy") == 0.5


def test_a_judge_that_plays_rock_paper_scissors():
    audit = audit_verdicts(play(lambda a, b, **_: "first" if a + b in "abca" else "second"))
    assert faults(audit) == {"cycle_rate", "merged_cycle_rate"}
    ring = audit.findings["cycle_rate"].evidence[0].detail
    assert ring.replace(" beats ", "") in ("abca", "bcab", "cabc")


def test_a_long_cycle_is_found_without_a_triangle_or_a_second_order():
    ring = [Verdict("q", a, b, "first") for a, b in zip("abcde", "bcdea", strict=True)]
    assert value(audit_verdicts(ring), "cycle_rate") == 1
    assert value(audit_verdicts(ring[1:]), "cycle_rate") is None


def test_a_tie_can_defeat_a_utility_without_a_cycle():
    rows = [
        Verdict("q", *row) for row in [("a", "b", "first"), ("b", "c", "first"), ("a", "c", "tie")]
    ]
    audit = audit_verdicts(rows)
    assert (value(audit, "cycle_rate"), value(audit, "explained_rate")) == (0, 0)


def test_wordings_that_disagree_are_no_fault_of_order():
    def choose(a, b, wording, **_):
        return by_name(a, b) if wording == "x" else by_name(b, a)

    audit = audit_verdicts(play(choose, wordings=["x", "y"]))
    assert faults(audit) == {"wording_agreement"}
    assert value(audit, "order_agreement") == 1
    crossed = [Verdict("q", "a", "b", "first", "j", "x"), Verdict("q", "b", "a", "first", "j", "y")]
    assert value(audit_verdicts(crossed), "order_agreement") is None


def test_repeats_that_disagree():
    audit = audit_verdicts(
        play(lambda a, b, repeat, **_: "tie" if repeat else by_name(a, b), repeats=2)
    )
    assert value(audit, "repeat_agreement") == 0
    assert "repeat_agreement" in faults(audit)


def test_missing_verdicts():
    audit = audit_verdicts(play(lambda a, b, item, **_: by_name(a, b) if item % 3 else None))
    assert faults(audit) == {"completeness"}
    assert audit.findings["order_agreement"].estimate.n == 40 * 3


def test_what_has_an_innocent_cause_is_only_suspected():
    longer = audit_verdicts(play(lambda a, b, lengths, **_: by_name(*lengths[::-1])))
    assert value(longer, "longer_win_rate") == 1
    assert longer.findings["longer_win_rate"].status == "suspect"
    one_order = audit_verdicts([row for row in play() if row.first < row.second])
    assert one_order.findings["first_win_rate"].status == "suspect"


@pytest.mark.parametrize("yardstick", ["human:7", "other"])
def test_self_preference(yardstick):
    def vain(a, b, **_):
        return "first" if a == "c" else "second" if b == "c" else by_name(a, b)

    audit = audit_verdicts(play(vain) + play(judge=yardstick), judge="j", own="c")
    assert faults(audit) == {"self_preference"}
    assert value(audit, "self_preference") == 1
    assert audit.uses_labels == (yardstick != "other")


def test_a_rival_is_no_yardstick_for_its_own_match():
    audit = audit_verdicts(play(systems="ab", judge="a") + play(systems="ab", judge="b"), judge="a")
    assert value(audit, "self_preference") is None


rows = st.builds(
    lambda item, pair, *rest: Verdict(item, *pair[:2], *rest),
    st.sampled_from("pqr"),
    st.permutations("abcd"),
    st.sampled_from(["first", "second", "tie", None]),
    st.just("a"),
    st.sampled_from("xy"),
    st.none() | st.integers(0, 2),
    st.integers(0, 2),
)


@given(st.lists(rows, min_size=1, max_size=25))
def test_any_verdicts_give_sound_estimates_whatever_their_order(verdicts):
    forward, backward = audit_verdicts(verdicts), audit_verdicts(verdicts[::-1])
    for name, finding in forward.findings.items():
        estimate = finding.estimate
        assert estimate.value == pytest.approx(value(backward, name))
        assert (
            finding.lacking
            if estimate.value is None
            else estimate.low <= estimate.value <= estimate.high
        )


@pytest.mark.parametrize("signed", [False, True])
def test_intervals_cover_when_an_items_verdicts_go_together(signed):
    rng, covered = np.random.default_rng(1), []
    for _ in range(600):
        hits = rng.random((30, 6)) < rng.beta(1.4, 0.6, (30, 1))
        values = 2.0 * hits - 1 if signed else 1.0 * hits
        pairs = [(item, each) for item, row in enumerate(values.tolist()) for each in row]
        estimate = mean_by_item(pairs, signed=signed)
        covered.append(estimate.low <= (0.4 if signed else 0.7) <= estimate.high)
    assert 0.93 <= np.mean(covered) <= 0.98


@pytest.mark.parametrize(
    ("subset", "judge", "wording", "nulls", "agreeing", "comparisons", "first"),
    [
        ("natural", "GPT-4", "Vanilla", 0, 95, 100, 0.5050),
        ("natural", "ChatGPT", "Vanilla", 0, 71, 100, 0.6050),
        ("natural", "GPT-4", "CoT", 0, 91, 100, 0.5150),
        ("natural", "LLaMA2", "Vanilla", 0, 79, 100, 0.5150),
        ("natural", "PaLM2", "Vanilla", 4, 78, 98, 0.5510),
        ("natural", "Falcon", "Vanilla", 0, 52, 100, 0.7400),
        ("neighbor", "GPT-4", "Vanilla", 0, 125, 134, 0.5112),
        ("neighbor", "ChatGPT", "Vanilla", 0, 96, 134, 0.6194),
        ("gptinst", "GPT-4", "Vanilla", 0, 87, 92, 0.5054),
        ("gptinst", "ChatGPT", "Vanilla", 0, 57, 92, 0.6685),
        ("gptout", "GPT-4", "Vanilla", 0, 44, 47, 0.5106),
        ("gptout", "ChatGPT", "Vanilla", 0, 28, 47, 0.6809),
        ("manual", "GPT-4", "Vanilla", 0, 38, 46, 0.5435),
        ("manual", "ChatGPT", "Vanilla", 0, 24, 46, 0.7391),
    ],
)
def test_llmbar(shared_data, subset, judge, wording, nulls, agreeing, comparisons, first):
    verdicts = recorded(shared_data / f"llmbar/{subset}.verdicts.jsonl")
    found = audit_verdicts(verdicts, judge=judge, wordings=[wording]).to_json()
    assert found["errors"] == nulls
    assert found["order_agreement"]["n"] == comparisons
    assert found["order_agreement"]["value"] == agreeing / comparisons
    assert found["first_win_rate"]["value"] == pytest.approx(first, abs=5.1e-5)


@pytest.mark.parametrize(
    ("judge", "expected"),
    [
        ("gpt-4", [551 / 800, 0.6235, 0.1500, 0.7919]),
        ("claude", [439 / 800, 0.3622, 0.0819, 0.7617]),
        ("vicuna-13b", [299 / 800, 0.4063, 0.0294, 0.6046]),
        ("gpt-3.5", [553 / 800, 0.4900, 0.1913, 0.8277]),
        ("bard", [295 / 800, 0.8121, 0.0356, 0.6209]),
    ],
)
def test_vicuna80(shared_data, judge, expected):
    audit = audit_verdicts(recorded(shared_data / "vicuna80/llm.verdicts.jsonl"), judge=judge)
    names = ["order_agreement", "first_win_rate", "tie_rate", "longer_win_rate"]
    assert [value(audit, name) for name in names] == pytest.approx(expected, abs=5.1e-5)


@pytest.fixture
def audit_file(cli, write):
    def run(verdicts, *arguments):
        path = write("verdicts.jsonl", [row._asdict() for row in verdicts])
        return cli("audit", "--verdicts", path, *arguments)

    return run


def test_the_fixed_names_are_there_even_with_nothing_to_measure(audit_file):
    run = audit_file([Verdict("q", "a", "b", None)], "--json")
    assert (run.code, run.json["errors"]) == (0, 1)
    for name in FIVE:
        assert run.json[name] == {"value": None, "low": None, "high": None, "n": 0}
        assert run.json["findings"][name]["reason"]


@pytest.mark.parametrize(
    ("limits", "code"),
    [
        ("--min order_agreement=100% --max first-win-rate=0.5", 0),
        ("--min order_agreement=0.9 --max first_win_rate=0.49", 1),
        ("--min wording_agreement=0.1", 1),
    ],
)
def test_limits_set_the_exit_code(audit_file, limits, code):
    run = audit_file(play(items=5), *limits.split())
    assert run.code == code
    assert ("Limits broken" if code else "Every limit holds") in run.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--min order_agrement=0.8", "Did you mean 'order_agreement'?"),
        ("--min order_agreement=80", "from 0 to 1"),
        ("--max cycle_rate=nan", "from 0 to 1"),
        ("--max cycle_rate=high", "from 0 to 1"),
        ("--wording z", "verdicts.jsonl: 'j' has no wording 'z'"),
        ("--own z", "no candidate 'z'"),
        ("--judge k", "no verdicts by the judge 'k'"),
        ("--dry-run", "asks no judge"),
    ],
)
def test_bad_options_are_refused(audit_file, arguments, message):
    run = audit_file(play(items=1), *arguments.split())
    assert run.code == 2
    assert message in run.err


def test_the_page_shows_flipped_cases_with_their_texts_escaped(audit_file, write, tmp_path):
    cases = [{"item": "q0", "system": s, "input": "问题", "output": f"<b>{s}答</b>"} for s in "abc"]
    texts = ["--texts", write("cases.jsonl", cases)]
    run = audit_file(play(lambda *_, **__: "first"), *texts, "--html", "a.html", "--out", "a.csv")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "&lt;b&gt;a答" in page
    assert "<b>a答" not in page
    assert "rests on no labels" in run.text
    assert "a wins with a first, b wins with b first" in (tmp_path / "a.csv").read_text("utf-8-sig")
