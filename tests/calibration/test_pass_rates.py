import numpy as np
import pytest

from support.weighted_runs import weighted_coverage

RUBRIC = {"rubric": {"dimensions": {"tone": {"description": "Is polite."}}}}


def level(number):
    """People and the judge both fail one case in five."""
    return 1 if number % 5 == 0 else 5


def labels(numbers, **more):
    return [{"id": f"c{n}", "human": {"tone": level(n)}, **more} for n in numbers]


@pytest.fixture
def calibrate(cli, write, server):
    write("judgepack.yaml", RUBRIC)

    def calibrate(sheet, *more, weight=lambda number: None):
        cases = [
            {"id": f"c{n}", "input": f"Q{n}", "output": f"all={level(n)}"}
            | {"sample_weight": weight(n)}
            for n in range(50)
        ]
        cli("score", write("cases.jsonl", cases), "--out", "run.jsonl")
        return cli("calibrate", write("labels.jsonl", sheet), "--run", "run.jsonl", *more)

    return calibrate


def test_hand_picked_labels_give_agreement_and_no_pass_rate(calibrate):
    found = calibrate(labels(range(20)), "--json").json
    for each in found["rubric"], found["dimensions"]["tone"]:
        assert each["spearman"]["value"] == pytest.approx(1)
        assert each["judge_pass_rate"]["value"] == 0.8
        assert not each.keys() & {"corrected_pass_rate", "labelled_pass_rate"}
    assert "not known to be a random sample" in found["notes"][0]
    text = calibrate(labels(range(20))).text
    assert "judgepack review" in text
    assert "People would pass" not in text
    assert "would people pass?" not in text


@pytest.mark.parametrize(
    "sheet",
    [
        labels(range(50)),
        labels(range(20), review_pick="random"),
        labels(range(20), review_pick="random")
        + labels(range(20, 40), review_pick="random", human={}),
    ],
    ids=["whole run", "random share", "stopped early"],
)
def test_a_random_sample_gives_a_pass_rate(calibrate, sheet):
    found = calibrate(sheet, "--json").json
    assert found["rubric"]["corrected_pass_rate"]["value"] == pytest.approx(0.8)
    assert found["notes"] == []


def test_picking_among_the_random_share_gives_no_pass_rate(calibrate):
    sheet = labels(range(21), review_pick="random")
    for row in sheet[1::2]:
        row["human"] = {}
    found = calibrate(sheet, "--json").json
    assert "corrected_pass_rate" not in found["rubric"]
    assert "10 of 21 random cases were skipped" in found["notes"][0]


def test_recorded_scores_follow_the_same_rule(cli, write):
    def estimates(**mark):
        rows = [row | {"judge": {"j": row["human"]}} for row in labels(range(50), **mark)]
        rows = [row | {"human": {}} if at >= 20 else row for at, row in enumerate(rows)]
        found = cli("calibrate", write("cases.jsonl", rows), "--judge", "j", "--json").json
        return found["dimensions"]["tone"]

    assert "corrected_pass_rate" not in estimates()
    assert estimates(review_pick="random")["corrected_pass_rate"]["value"] == pytest.approx(0.8)


def test_a_sampled_sets_rates_are_the_traffics(calibrate):
    sheet = labels(range(25), review_pick="random")
    # People also fail the heavy cases, 1, 6, 11 and so on, which the judge passes.
    for row in sheet[1::5]:
        row["human"] = {"tone": 1}

    def weight(number):
        return 6 if number % 5 == 1 else 1

    found = calibrate(sheet, "--json", weight=weight).json["rubric"]
    rates = [found[f"{name}_pass_rate"] for name in ("judge", "labelled", "corrected")]
    assert np.allclose([each["value"] for each in rates], [0.9, 0.3, 0.3])
    assert [each["n"] for each in rates] == [50, 25, 25]
    assert "of the logged traffic" in calibrate(sheet, weight=weight).text


@pytest.mark.parametrize("count", [30, 100])
def test_the_weighted_interval_covers(count):
    assert 0.93 <= weighted_coverage(count, trials=600) <= 0.99
