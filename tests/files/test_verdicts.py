import json

import pytest

from judgepack.calibration.verdict_agreement import calibrate_verdicts
from judgepack.consistency.audit.verdicts import audit_verdicts
from judgepack.consistency.ranking import rank_verdicts
from judgepack.consistency.recorded import of_judge
from judgepack.core.errors import InputError
from judgepack.core.verdict import Verdict
from judgepack.files.source import Source
from judgepack.files.verdicts import holds_verdicts, read_verdicts

HEADER = "item,first,second,winner,first_length\n"


@pytest.mark.parametrize(
    ("winner", "spellings"),
    [
        ("first", [" First.", "A", 1, 1.0, "left", "model_a", "前者", "Ａ", "small"]),
        ("second", ["SECOND", "b", "2", "right", "Model B", "LARGE"]),
        ("tie", ["Tie", "draw", "tie (bothbad)", "平局", "="]),
        (None, [None, "", "n/a", "error"]),
    ],
)
def test_winners_as_people_type_them(save, winner, spellings):
    rows = [{"item": 1, "first": "small", "second": "large", "winner": w} for w in spellings]
    assert set(read_verdicts(save("a.jsonl", rows))) == {Verdict("1", "small", "large", winner)}


def test_other_column_names(save):
    path = save(
        "a.csv", "Question ID;Model A;Model B;Pick;Judge;First Length\n7;x;y;y;Human:Li;9,0"
    )
    (verdict,) = read_verdicts(Source(path, columns={"winner": "pick"}))
    assert verdict == Verdict("7", "x", "y", "second", "human:Li", "", 9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "no verdicts"),
        (HEADER + "q,x,y,x,\nq,x,y,z,", "line 3: the winner 'z' is unknown"),
        (HEADER + "q,x,y,0,", "line 2: the winner '0' is unknown"),
        (HEADER + "q,b,a,a,", "line 2: the winner 'a' could be either side"),
        (HEADER + "q,x,x,tie,", "line 2: .*two different candidates"),
        (HEADER + "q,x,y,tie,\nq,y,X,tie,", "line 3: 'X' is 'x' above"),
        (HEADER + "q,x,y,tie,-1", "line 2: the length"),
        (HEADER + 'q,x,y,tie,"1,200"', "line 2: '1,200' is ambiguous"),
        ("item,first,second\nq,x,y", "columns={'winner': 'NAME'}"),
    ],
)
def test_a_bad_row_is_named(save, text, message):
    with pytest.raises(InputError, match=message):
        read_verdicts(save("a.csv", text))


def test_rows_share_their_names(save):
    one, two = read_verdicts(save("a.csv", HEADER + "q1,small,large,a,\nq1,large,small,a,"))
    assert one.first is two.second
    assert one.item is two.item


def test_the_public_data_reads_unchanged(shared_data):
    paths = list(shared_data.glob("*/*verdicts.jsonl"))
    assert paths
    for path in paths:
        expected = [Verdict(**json.loads(line)) for line in path.read_bytes().splitlines()]
        assert read_verdicts(path) == expected


@pytest.mark.parametrize("command", ["rank", "audit"])
def test_verdicts_given_as_cases_name_the_option(cli, write, command):
    file = write("v.jsonl", [{"item": "q", "first": "a", "second": "b", "winner": "first"}])
    assert f"--verdicts {file}" in cli(command, file).err


def test_an_audit_of_verdicts_defines_its_figures(cli, write):
    rows = [{"item": "q", "first": a, "second": b, "winner": "tie"} for a, b in ("xy", "yz", "xz")]
    text = cli("audit", "--verdicts", write("v.jsonl", rows)).text
    assert "Items that fit one ranking: On 100%" in text


def turns(judge, sides=("old", "new")):
    """Twenty questions, on which `old` wins the first turn and `new` the second."""
    return [
        {"question_id": question, "turn": turn, "model_a": sides[0], "model_b": sides[1]}
        | {"winner": "model_a" if best == sides[0] else "model_b", "judge": judge}
        for question in range(20)
        for turn, best in [(1, "old"), (2, "new")]
    ]


def test_a_perfect_judge_of_two_turns_agrees_with_people_and_has_no_fault(save):
    judge = ["large", "pair-v2"]
    rows = turns(judge) + turns(judge, ("new", "old")) + turns("expert_3") + turns("author_0")
    verdicts = read_verdicts(save("a.jsonl", rows))
    assert [row.item for row in verdicts[:2]] == ["0", "0 (turn 2)"]
    assert calibrate_verdicts(verdicts).estimates["accuracy"].value == 1
    audit = audit_verdicts(verdicts, judge="large")
    assert audit.findings["order_agreement"].estimate.value == 1
    assert not audit.having("fault")
    assert len(of_judge(verdicts, "expert_3")[1]) == 40


@pytest.mark.parametrize(
    ("written", "judge", "wording"),
    [
        (["large", "pair-v2"], "large", "pair-v2"),
        ('["large","pair-v2"]', "large", "pair-v2"),
        ("['large', 'pair-v2']", "large", "pair-v2"),
        ("expert_12", "human:expert_12", ""),
        ("arena_user_7", "human:arena_user_7", ""),
        ("expert_7b", "expert_7b", ""),
    ],
)
def test_judges_as_fastchat_names_them(save, written, judge, wording):
    verdict = read_verdicts(save("a.jsonl", turns(written)))[0]
    assert (verdict.judge, verdict.wording) == (judge, wording)


def test_a_list_of_judges_is_refused(save):
    with pytest.raises(InputError, match="line 1: the judge is a list"):
        read_verdicts(save("a.jsonl", turns(["x", "y", "z"])))


def test_verdicts_that_sum_up_both_orders_have_no_order(save):
    rows = turns("large") + turns("expert_1")
    rows[5]["winner"] = "tie (inconsistent)"
    verdicts = read_verdicts(save("a.jsonl", rows))
    assert verdicts[5].winner == "tie"
    assert all(row.order_known == row.by_human for row in verdicts)


def games(g1_winner, g2_winner):
    row = {"question_id": 9, "model_1": "old", "model_2": "new"}
    return [row | {"g1_winner": g1_winner, "g2_winner": g2_winner}]


@pytest.mark.parametrize(
    ("written", "winners"),
    [
        (("model_1", "model_1"), ("first", "second")),
        (("model_1", "model_2"), ("first", "first")),
        (("model_2", "tie"), ("second", "tie")),
        (("error", "model_2"), (None, "first")),
    ],
)
def test_two_games_are_the_two_orders(save, written, winners):
    assert read_verdicts(save("a.jsonl", games(*written))) == [
        Verdict("9", "old", "new", winners[0]),
        Verdict("9", "new", "old", winners[1]),
    ]


def annotations(preferences):
    sides = {"generator_1": "old", "output_1": "No", "generator_2": "new", "output_2": "Gladly"}
    return [
        {"instruction": f"Task {n}", **sides, "annotator": "large", "preference": preference}
        for n, preference in enumerate(preferences)
    ]


@pytest.mark.parametrize(
    ("winner", "preferences"),
    [
        ("first", [1, 1.49, "1,003"]),
        ("second", [2, 1.51]),
        ("tie", [0, 1.5]),
        (None, [None, float("nan"), -1]),
    ],
)
def test_a_preference_runs_from_one_to_two(save, winner, preferences):
    verdicts = read_verdicts(save("a.jsonl", annotations(preferences)))
    assert {row[1:9] for row in verdicts} == {("old", "new", winner, "large", "", 2, 6, False)}


def test_annotations_without_generators_compare_their_outputs(save):
    row = {"instruction": "Task", "output_1": "No", "output_2": "Yes", "preference": 2}
    assert read_verdicts(save("a.jsonl", [row]))[0][1:4] == ("output_1", "output_2", "second")


@pytest.mark.parametrize("rows", [games("model_1", "A"), annotations([3])])
def test_an_outcome_that_the_tool_never_writes_is_refused(save, rows):
    with pytest.raises(InputError, match=r"line 1: .* is unknown"):
        read_verdicts(save("a.jsonl", rows))


@pytest.mark.parametrize("saved_as", ["out.jsonl", "out.csv", "out.xlsx"])
def test_an_unknown_order_shows_no_position_bias(cli, save, tmp_path, saved_as):
    given = save("a.jsonl", annotations([1.9] * 90 + [1.1] * 10))
    assert "unevenly" not in cli("rank", "--verdicts", given, "--out", tmp_path / saved_as).text
    verdicts = read_verdicts(tmp_path / saved_as)
    assert verdicts == read_verdicts(given)
    assert [(s.name, s.win_rate) for s in rank_verdicts(verdicts).standings] == [
        ("new", 0.9),
        ("old", 0.1),
    ]
    found = audit_verdicts(verdicts + [row.swapped() for row in verdicts] * 2).findings
    for name in ("first_win_rate", "order_agreement", "repeat_agreement"):
        assert found[name].status == "not measured"


def test_an_unknown_order_changes_no_strength():
    known = [
        Verdict(f"q{n}", "old", "new", "first" if n % 3 else "second", "", "", 50 + n % 7, 53)
        for n in range(60)
    ]
    unknown = [row._replace(order_known=False) for row in known]
    one, two = (rank_verdicts(rows, length_controlled=True) for rows in (known, unknown))
    assert one.standings[0].strength.value == pytest.approx(two.standings[0].strength.value)


def test_verdicts_are_told_from_cases_by_their_columns():
    for rows in turns("large"), games("tie", "tie"), annotations([1]):
        assert holds_verdicts(iter(rows[0]))
    assert not holds_verdicts(["input", "output_a", "output_b", "preference"])
