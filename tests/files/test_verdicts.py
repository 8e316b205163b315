import json

import pytest

from judgepack.core.errors import InputError
from judgepack.core.verdict import Verdict
from judgepack.files.source import Source
from judgepack.files.verdicts import read_verdicts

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
        ("item,first,second\nq,x,y", "--column winner=NAME"),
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
