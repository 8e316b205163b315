"""Rows in memory are read as the same rows in a file are."""

import math

import numpy as np
import pytest

from judgepack import Case, InputError, Judge, read_cases, score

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
    assert [row["status"] for row in run.rows()] == ["pass", "fail" if blank == "  " else "error"]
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


@pytest.mark.parametrize("field", ["output", "answer", "Actual Output", "回答"])
def test_a_field_may_be_named_as_a_file_would_name_it(field):
    rows = [{"input": "q", "output": "old", "v2": "new", "docs": "d"}]
    [case] = read_cases(rows, columns={field: "v2", "retrieval_context": "docs"})
    assert (case.output, case.context) == ("new", ("d",))


def test_a_named_column_is_looked_for_in_cases_too():
    with pytest.raises(InputError, match="no 'v2' column"):
        read_cases([Case(input="q", output="a")], columns={"output": "v2"})


def test_an_empty_list_in_a_cell_says_that_nothing_was_called(frames):
    [case] = read_cases(frames.DataFrame([{"input": "q", "output": "a", "expected_tools": []}]))
    assert case.expected_tools == ()


def test_a_case_takes_the_values_of_a_frame(frames, pandas):
    case = Case(input="q", output=pandas.NA, context=frames.Series(["a", "b"]))
    assert (case.output, case.context) == (None, ("a", "b"))


@pytest.mark.parametrize("output", [b"bytes", TimeoutError("late"), iter(["A", "stream"])])
def test_an_object_in_place_of_the_answer_is_refused(output):
    with pytest.raises(InputError, match=r"row 1: .* where a text is needed"):
        read_cases([{"input": "q", "output": output}])
    [case] = read_cases([{"input": "q", "output": "a", "error": output}])
    assert "error" in case.metadata


def test_a_judge_takes_rows_too(frames, server):
    judge, bad = Judge.from_config(), {"question": "q", "answer": "all=1"}
    assert judge.score(bad).status == "fail"
    assert [each.status for each in judge.score_many(frames.DataFrame([bad]))] == ["fail"]
    assert judge.compare(bad, {"question": "q", "answer": "all=5"}).winner == "b"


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
