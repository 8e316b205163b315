"""Rows in memory are read as the same rows in a file are."""

import math

import numpy as np
import pytest

from judgepack import Case, InputError, read_cases, score

ROWS = [
    {
        "ID": 1,
        "Question": "退款要多久？",
        "answer": "三天。",
        "contexts": ["三天内退款。", "免费。"],
    },
    {"ID": 2, "Question": "Any fee?", "answer": "No.", "contexts": None},
]


@pytest.fixture(params=["pandas", "polars"])
def frames(request):
    return pytest.importorskip(request.param)


@pytest.fixture
def pandas():
    return pytest.importorskip("pandas")


def test_dicts_generators_cases_and_columns_give_the_files_cases(write):
    expected = read_cases(write("rows.jsonl", ROWS))
    assert expected[0].context == ("三天内退款。", "免费。")
    by_column = {name: [row[name] for row in ROWS] for name in ROWS[0]}
    for data in (ROWS, iter(ROWS), expected, by_column):
        assert read_cases(data) == expected
    assert read_cases(ROWS[0]) == read_cases(expected[0]) == expected[:1]


def test_a_frame_gives_the_files_cases(frames, write):
    assert read_cases(frames.DataFrame(ROWS)) == read_cases(write("rows.jsonl", ROWS))


def test_a_frame_from_a_csv_gives_that_csvs_cases(frames, write):
    sheet = write("a.csv", 'id,input,output,context,human.tone\n7,q,a,"[""x"", ""y""]",4\n,r,b,,\n')
    assert read_cases(frames.read_csv(sheet)) == read_cases(sheet)


@pytest.mark.parametrize("blank", [None, math.nan, "  "])
def test_a_blank_cell_is_missing_and_never_judged_as_text(pandas, server, blank):
    rows = [{"input": "q", "output": "a", "reference": blank}, {"input": "r", "output": blank}]
    run = score(pandas.DataFrame(rows))
    assert [row["status"] for row in run.rows()] == ["pass", "error"]
    [request] = server.requests
    assert request.section("reference") is None


def test_pandas_own_values_are_read(pandas):
    frame = pandas.DataFrame(
        {
            "id": pandas.array([7, 8], dtype="Int64"),
            "input": ["q", "r"],
            "output": [42, 43],
            "reference": pandas.array(["x", None], dtype="string"),
            "context": [np.array(["a", "b"]), np.array([])],
            "day": pandas.to_datetime(["2026-03-01", None]),
        }
    ).set_index("id")
    first, second = read_cases(frame)
    assert (first.id, first.output, first.context) == ("7", "42", ("a", "b"))
    assert first.metadata == {"day": "2026-03-01 00:00:00"}
    assert (second.reference, second.context, second.metadata) == ((), (), {})


def test_two_columns_of_one_name_are_refused(pandas):
    with pytest.raises(InputError, match="same name"):
        read_cases(pandas.DataFrame([["q", "a", "b"]], columns=["input", "output", "output"]))


def test_the_callers_rows_are_left_as_they_were():
    rows = [{"input": "q", "output": "a", "metadata": {"cost": "1"}, "human": {"tone": 2}}]
    read_cases(rows)
    assert rows == [{"input": "q", "output": "a", "metadata": {"cost": "1"}, "human": {"tone": 2}}]


def test_a_case_is_not_read_a_second_time():
    case = Case(id="1", input="Write a reply", output='{"role": "assistant", "content": "Hi"}')
    assert read_cases([case]) == [case]


def test_a_column_can_be_named():
    [case] = read_cases([{"input": "q", "bot": "a"}], columns={"output": "bot"})
    assert case.output == "a"


LOOP = {"input": "q"}
LOOP["output"] = LOOP


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([ROWS[0], {"input": "q", "bot": "a"}], r"cases, row 2: .* columns=\{'output': 'NAME'\}"),
        ([ROWS[0], ROWS[0]], "row 2: the id '1' is also on row 1"),
        (["an answer"], "row 1: expected an object with named fields"),
        ([], "there are no cases"),
        (None, "give a path, cases, dicts or a DataFrame, not NoneType"),
        ([LOOP], "nested deeper"),
    ],
)
def test_bad_rows_are_named(data, message):
    with pytest.raises(InputError, match=message):
        read_cases(data)
