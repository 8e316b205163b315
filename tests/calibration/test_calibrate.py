import json
import random
from pathlib import Path

import pytest

from support.server import failure, fair, marks, winner

RUBRIC = {"rubric": {"dimensions": {"tone": {"description": "Is polite."}}}}
LEVELS = [1, 2, 3, 4, 5] * 6


def gold(judge=lambda level: level, **more):
    """The scripted judge obeys "all=3", and the recorded judge `j` gives the same."""
    return [
        {
            "id": f"c{n}",
            "input": f"Question {n}",
            "output": f"all={judge(level)}",
            "human": {"tone": level},
            "judge": {"j": {"tone": judge(level)}},
        }
        | {name: value(level) for name, value in more.items()}
        for n, level in enumerate(LEVELS)
    ]


@pytest.fixture
def recorded(cli, write):
    return lambda rows, *more: cli("calibrate", write("gold.jsonl", rows), "--judge", "j", *more)


@pytest.fixture
def live(cli, write, server):
    write("judgepack.yaml", RUBRIC)
    return lambda rows, *more: cli("calibrate", write("gold.jsonl", rows), *more)


def lenient(level):
    return min(5, level + 1)


def test_a_lenient_judge_is_found_live_and_recorded_alike(live, recorded):
    found = live(gold(lenient), "--json").json
    tone = found["dimensions"]["tone"]
    assert tone == recorded(gold(lenient), "--json").json["dimensions"]["tone"]
    assert tone["offset"]["value"] == pytest.approx(0.8)
    assert tone["false_pass_rate"]["value"] == pytest.approx(1 / 3)
    assert tone["false_fail_rate"]["value"] == 0
    assert tone["threshold"]["suggested"] == 4.5
    assert found["rubric"]["threshold"]["suggested"] == 0.875
    text = live(gold(lenient)).text
    assert "too lenient throughout" in text
    assert "set `rubric.threshold` to 0.875. Then calibrate with --pass-mark 0.7," in text


def test_a_raised_threshold_is_checked_against_the_old_pass_mark(live):
    found = live(gold(lenient), "--threshold", 0.875, "--pass-mark", 0.7, "--json").json["rubric"]
    assert found["false_pass_rate"]["value"] == found["false_fail_rate"]["value"] == 0


def test_the_advice_on_a_gate_can_be_followed(live, write):
    def gate(level):
        tone = {"description": "Is polite.", "min": level}
        write("judgepack.yaml", {"rubric": {"dimensions": {"tone": tone}}})

    gate(4)
    advice = "set `rubric.dimensions.tone.min` to 5. Then calibrate with --pass-mark tone=4,"
    assert advice in live(gold(lenient)).text
    gate(5)
    found = live(gold(lenient), "--pass-mark", "tone=4", "--json").json
    for each in found["dimensions"]["tone"], found["rubric"]:
        assert each["false_pass_rate"]["value"] == each["false_fail_rate"]["value"] == 0
    assert "Did you mean 'tone'?" in live(gold(), "--pass-mark", "ton=4").err
    for mark in "tone=3.5", "7":
        assert "write a share" in live(gold(), "--pass-mark", mark).err


def test_a_faithful_judge_gets_no_advice(recorded):
    text = recorded(gold()).text
    assert "strong on tone" in text
    assert "What to try" not in text


def test_a_constant_judge_is_undefined(recorded):
    found = recorded(gold(lambda level: 5), "--json").json
    assert found["dimensions"]["tone"]["spearman"]["value"] is None
    assert "the judge gave every case one score" in recorded(gold(lambda level: 5)).text


@pytest.mark.parametrize("factor", [0.1, 2, 20])
def test_another_scale_gives_correlations_only(recorded, factor):
    found = recorded(gold(lambda level: level * factor), "--json").json
    assert found["dimensions"]["tone"]["spearman"]["value"] == pytest.approx(1)
    assert not found["dimensions"]["tone"].keys() & {"offset", "weighted_kappa", "false_pass_rate"}
    assert "no shared scale" in found["notes"][0]


def test_labels_that_may_be_on_a_shorter_scale_give_correlations_only(recorded):
    rows = gold(human=lambda level: {"tone": (level + 1) // 2})
    assert "offset" not in recorded(rows, "--json").json["dimensions"]["tone"]
    assert "reach 5 and the others 3" in recorded(rows).text
    assert "too lenient" in recorded(rows, "--scale", "1-5").text


def test_the_baseline_gates_a_recorded_judge_that_grew_harsh(recorded):
    recorded(gold(), "--save", "saved.json")
    harsh = [row | {"judge": {"j": {"tone": (row["human"]["tone"] + 1) / 2}}} for row in gold()]
    assert recorded(harsh, "--baseline", "saved.json").code == 1


def test_live_labels_off_the_rubrics_scale_give_correlations_only(live):
    found = live(gold(human=lambda level: {"tone": 2 * level}), "--json").json
    assert "offset" not in found["dimensions"]["tone"]
    assert found["rubric"] is None


def test_the_default_rubrics_gates_do_not_reach_recorded_scores(recorded):
    rows = gold(human=lambda n: {"relevance": n})
    rows = [row | {"judge": {"j": row["human"]}} for row in rows]
    assert recorded(rows, "--json").json["dimensions"]["relevance"]["threshold"]["current"] == 3.8


@pytest.mark.parametrize("label", [lambda n: "pass" if n > 3 else "fail", lambda n: n])
def test_one_label_for_the_whole_answer(live, label):
    found = live(gold(lenient, human=label), "--json").json["dimensions"]["overall"]
    assert found["false_pass_rate"]["value"] == pytest.approx(1 / 3)


def test_against_a_column_or_another_judge(recorded):
    rows = gold(refunds=lambda level: 100 - 7 * level)
    for row in rows:
        row["judge"]["k"] = {"tone": lenient(row.pop("human")["tone"])}
    by_column = recorded(rows, "--against", "refunds", "--json").json["dimensions"]["tone"]
    assert by_column["pearson"]["value"] == pytest.approx(-1)
    assert "offset" not in by_column
    by_judge = recorded(rows, "--against", "k", "--json").json["dimensions"]["tone"]
    assert by_judge["offset"]["value"] == pytest.approx(-0.8)
    assert "not on people's labels" in recorded(rows, "--against", "k").text


def test_the_order_of_rows_changes_nothing(recorded):
    draw = random.Random(0)
    rows = gold(lambda level: draw.randint(1, 5))
    first = recorded(rows, "--json").json["dimensions"]["tone"]
    second = recorded(rows[::-1], "--json").json["dimensions"]["tone"]
    assert first["spearman"] == pytest.approx(second["spearman"])
    held_out = [each["threshold"]["held_out_kappa"] for each in (first, second)]
    assert held_out[0] == pytest.approx(held_out[1])


def test_errors_are_counted_and_never_scored(live, server):
    server.script = lambda r: failure(400) if r.section("input") == "Question 3" else fair(r)
    run = live(gold(), "--json")
    assert (run.code, run.json["errors"], run.json["cases"]) == (3, 1, 29)
    server.script = lambda request: failure(401)
    assert live(gold(), "--refresh", "--save", "saved.json").code == 3
    assert not Path("saved.json").exists()


def test_nothing_is_paid_for_that_cannot_count(live, server):
    rows = gold()
    del rows[0]["human"]
    rows[1]["review_pick"] = "targeted"
    assert live(rows, "--dry-run", "--json").json["requests"] == 28
    run = live(gold(human=lambda level: {"warmth": level}))
    assert (run.code, server.requests) == (2, [])
    assert "The judge scores tone; people labelled warmth" in run.err


@pytest.mark.parametrize(
    ("script", "code"),
    [
        (fair, 0),
        (lambda request: marks(request, 5), 1),
        (lambda request: marks(request, 6 - int(request.section("output")[-1])), 1),
        (lambda request: marks(request, min(5, 1 + int(request.section("output")[-1]))), 1),
    ],
    ids=["same", "constant", "reversed", "lenient"],
)
def test_the_baseline_gates_a_fall(live, server, script, code):
    live(gold(), "--save", "saved.json")
    assert "Question" not in Path("saved.json").read_text()
    server.script = script
    run = live(gold(), "--refresh", "--baseline", "saved.json", "--json")
    assert (run.code, run.json["baseline"]["lowered"]) == (code, bool(code))


def test_a_baseline_that_cannot_be_used_is_refused(recorded, write):
    recorded(gold(), "--save", "saved.json")
    others = [row | {"output": "New."} for row in gold()]
    assert "shares no dimension and cases" in recorded(others, "--baseline", "saved.json").err
    write("later.json", json.dumps(json.loads(Path("saved.json").read_text()) | {"version": 2}))
    assert "in format 2" in recorded(gold(), "--baseline", "later.json").err
    assert "not a saved calibration" in recorded(gold(), "--baseline", "gold.jsonl").err
    assert recorded(gold(), "--baseline", "saved.json", "--save", "saved.json").code == 2


def test_live_pairs_are_put_in_both_orders_and_gated(live, server):
    pairs = [
        {"input": f"Q{n}", "output_a": f"all={1 + n % 2 * 4}", "output_b": "all=3", "human": side}
        for n, side in enumerate("ba" * 10)
    ]
    found = live(pairs, "--json", "--save", "saved.json").json
    assert (found["accuracy"]["value"], found["accuracy"]["n"], found["requests"]) == (1, 40, 40)
    assert found["accuracy"]["low"] < 0.85
    server.script = lambda request: winner("A")
    run = live(pairs, "--refresh", "--baseline", "saved.json")
    assert run.code == 1
    assert "in 50%" in run.text


def test_the_page_escapes_text(recorded):
    rows = gold(lenient, input=lambda level: f"<script>问题{level}</script>")
    recorded(rows, "--html", "page.html", "--out", "rows.csv")
    page = Path("page.html").read_text("utf-8")
    assert "&lt;script&gt;问题" in page
    assert "<script>" not in page
    assert len(Path("rows.csv").read_text("utf-8").splitlines()) == 31


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gold.jsonl", "--judge", "jj"], "gold.jsonl: There are no scores by the judge 'jj'"),
        (["gold.jsonl", "--judge", "j", "--against", "cost"], "no judge or column 'cost'"),
        (["gold.jsonl", "--judge", "j", "--scale", "1-3"], "off the scale of 1 to 3"),
        (["gold.jsonl", "--judge", "j", "--scale", "five"], "as in 1-5"),
        (["gold.jsonl", "--judge", "j", "--dry-run"], "--dry-run does not go with"),
        (["--verdicts", "v.jsonl", "--judge", "j"], "no verdicts by people"),
        (["--verdicts", "v.jsonl", "--against", "k", "--wording", "plane"], "mean 'plain'"),
        ([], "Give either"),
    ],
)
def test_bad_input(cli, write, arguments, message):
    write("gold.jsonl", gold())
    row = {"item": "1", "first": "a", "second": "b", "winner": "first", "wording": "plain"}
    write("v.jsonl", [row | {"judge": name} for name in "jk"])
    run = cli("calibrate", *arguments)
    assert run.code == 2
    assert message in run.err
