import contextlib
import csv
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judgepack.core.errors import InputError
from judgepack.files import source
from judgepack.files.cases import read_cases
from judgepack.files.formats import records, xlsx
from judgepack.files.formats.rows import read_rows
from judgepack.files.source import Source
from judgepack.files.verdicts import read_verdicts

CLEAN = 'id,input,output\n007,"One, two",NA\n8,怎么退款？,"七天\n以内"\n'
VALUES = [
    {"id": "007", "input": "One, two", "output": "NA"},
    {"id": "8", "input": "怎么退款？", "output": "七天\n以内"},
]


def values(path):
    return [row.values for row in read_rows(path)]


def workbook(path, *sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Results, March\n\n" + CLEAN + ",,\n \n",
        "Model,small,,\nExported,today,,\n" + CLEAN,
        'sep=;\nid;input;output\n007;One, two;NA\n8;怎么退款？;"七天\n以内"',
        'id\tinput\toutput\n007\tOne, two\tNA\n8\t怎么退款？\t"七天\n以内"',
        'id, input, output\n007, "One, two", NA\n8, 怎么退款？, "七天\n以内"',
        'id ,input ,output,\n007,"One, two",NA,\n8,怎么退款？,"七天\n以内",',
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(save, text):
    assert values(save("a.CSV", text)) == VALUES


def test_a_title_is_skipped_above_columns_that_we_do_not_know(save):
    path = save("a.csv", "Export\nFrage;Antwort\nWie, bitte?;So\nWo?;Da\n")
    assert values(path)[0] == {"Frage": "Wie, bitte?", "Antwort": "So"}


@pytest.mark.parametrize("encoding", ["gb18030", "utf-16"])
def test_another_encoding_is_named_and_never_guessed(save, encoding):
    path = save("a.csv", CLEAN, encoding)
    with pytest.raises(InputError, match=f"not UTF-8.*encoding=.*{encoding}"):
        values(path)
    assert values(Source(path, encoding)) == VALUES
    with pytest.raises(InputError, match="'gbq' is no encoding"):
        values(Source(path, "gbq"))


@pytest.mark.parametrize(
    ("name", "text", "places"),
    [
        ("a.jsonl", '\n{"a": 1}\n\n{"a": 2}', ["line 2", "line 4"]),
        ("a.json", '{"a": 1}\n{"a": 2}\n', ["line 1", "line 2"]),
        ("a.jsonl", '[\n {\n  "a": 1\n },\n {"a": 2}\n]', ["line 2", "line 5"]),
        ("a.json", '{"cases": [{"a": 1}, {"a": 2}]}', ["record 1", "record 2"]),
        ("a.yaml", "# Note\ntests:\n- a: 1\n\n- a: 2", ["line 3", "line 5"]),
        ("a.yaml", "a: 1\n---\na: 2", ["line 1", "line 3"]),
        ("a.csv", 'a,b\n1,"x\ny"\n2,z', ["line 2", "line 4"]),
    ],
)
def test_rows_know_their_place(save, name, text, places):
    path = save(name, text)
    assert [(row.number("a"), row.place) for row in read_rows(path)] == [
        (number, f"{path}, {place}") for number, place in enumerate(places, 1)
    ]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", '{"a": 1}\n{"a": ', "line 2: not valid JSON"),
        ("a.jsonl", '{"a": 1}\n"text"', "line 2: expected an object"),
        ("a.jsonl", '{"a": ' + "9" * 5000 + "}", "thousands of digits"),
        ("a.json", '[\n{"a": 1},\n]', "line [23]: not valid JSON"),
        ("a.json", "[" * 100_000, "200 levels"),
        ("a.yaml", "[" * 1000, "200 levels"),
        ("a.yaml", "- a: 1\n  a: 2", "line 2: 'a' is set twice"),
        ("a.yaml", "- a: b: c", "line 1: not valid YAML"),
        ("a.yaml", "- a: {{name}}", "line 1: put quotes"),
        ("a.csv", 'input,output\na,b\nc,"d\ne,f\n', "line 3: a quote is open"),
        ("a.csv", "input,output\na,b, and c\n", "line 2: 3 cells under 2"),
        ("a.csv", "input,output\na,b\nand c\n", "line 3: 'and c' stands alone"),
        ("a.csv", "input,output,output\na,b,c\n", "2 columns are named 'output'"),
        ("a.xlsx", "input,output", "not a workbook"),
        ("a.xls", "", "Save as one"),
    ],
    ids=lambda value: value[:20],
)
def test_a_fault_is_named_with_its_place(save, name, text, message):
    with pytest.raises(InputError, match=message):
        values(save(name, text))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.csv: No such file"):
        values(tmp_path / "gone.csv")


def test_limits_on_size(save, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="line 2: a cell is longer than the limit"):
        values(save("a.csv", "input,output\na," + "x" * (source.MAX_FIELD + 1)))
    with pytest.raises(InputError, match="line 1: longer than the limit"):
        values(save("a.jsonl", "x" * (source.MAX_LINE + 1)))
    monkeypatch.setattr(records, "MAX_JSON_BYTES", 5)
    monkeypatch.setattr(xlsx, "MAX_UNPACKED_BYTES", 5)
    for path in save("a.json", "[\n{},\n{}]"), workbook(tmp_path / "a.xlsx", [["a"]]):
        with pytest.raises(InputError, match="over the limit"):
            values(path)


def test_a_long_cell_is_within_the_limits(save):
    csv.field_size_limit(1000)
    assert len(values(save("a.csv", "input,output\na," + "x" * 500_000))[0]["output"]) == 500_000


def test_yaml_keeps_what_was_typed_and_runs_nothing(save):
    path = save(
        "a.yaml",
        "- &base {id: 007, a: no, b: 1.10, c: 12:30, d: 2024-01-02, e: 4.5, f: 3, g: null}\n"
        "- {<<: *base, id: NA, a: !!python/name:os.getcwd x}",
    )
    typed = dict(id="007", a="no", b="1.10", c="12:30", d="2024-01-02", e=4.5, f=3, g=None)  # noqa: C408
    assert values(path) == [typed, typed | {"id": "NA", "a": "x"}]


def test_yaml_aliases_cannot_blow_up(save):
    levels = [f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 10}]" for n in range(12)]
    with pytest.raises(InputError, match="expands past the limit"):
        values(save("a.yaml", "\n".join(["k0: &k0 x", *levels])))


def test_half_an_emoji_does_not_stop_the_file(save):
    assert next(read_cases(save("a.jsonl", r'{"output": "ok \ud83d"}'))).output == "ok ?"


def test_a_workbook_gives_text_from_the_sheet_with_the_table(tmp_path):
    table = [["Title"], [], ["id", "input", "output"], ["007", 3.0, 2.5], [8, "q"]]
    rows = list(read_rows(workbook(tmp_path / "a.xlsx", [["Read me"], ["Notes"]], table)))
    assert [row.values for row in rows] == [
        {"id": "007", "input": "3", "output": "2.5"},
        {"id": "8", "input": "q", "output": ""},
    ]
    assert rows[1].place.endswith("a.xlsx, row 5")


def test_a_second_table_is_not_dropped_in_silence(tmp_path):
    table = [["input", "output"], ["q", "a"]]
    with pytest.raises(InputError, match="'Sheet1' and 'Sheet2' each hold a table"):
        values(workbook(tmp_path / "a.xlsx", table, table))


def test_a_formula_gives_its_result_and_is_refused_without_one(tmp_path):
    path = workbook(tmp_path / "a.xlsx", [["input", "output"], ["q", "a"], ["q", "=1+1"]])
    with pytest.raises(InputError, match="row 3: B3 is a formula that was never calculated"):
        values(path)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "b.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</f>", b"</f><v>2</v>"))
    assert values(tmp_path / "b.xlsx")[1]["output"] == "2"


def test_paths_reach_nested_fields(save):
    row = {"Reply": {"choices": [{"text": "a"}, {"text": "b"}]}, "v1.5": json.dumps({"x": 1})}
    row = next(read_rows(save("a.jsonl", [row])))
    paths = ["reply.choices.0.text", "reply.choices.-1.text", "v1.5.x", "reply.choices.2.text"]
    assert [row.get(path) for path in paths] == ["a", "b", 1, None]


@pytest.mark.parametrize("title", ["", "Export\n", "Model,small,Judge,large\n", "Prompt,v2,,\n"])
@pytest.mark.parametrize(
    "header",
    [
        "question,response,topic,rater",
        "input,topic,output,rater",
        "topic,output,note,rater",
        "left,right,topic,rater",
    ],
)
def test_the_first_row_that_fits_is_the_header(save, tmp_path, title, header):
    text = f"{title}{header}\na,b,c,d\nid,prompt,answer,system\ne,f,g,h"
    book = workbook(tmp_path / "a.xlsx", [line.split(",") for line in text.splitlines()])
    for path in save("a.csv", text), book:
        assert [",".join(row) for row in values(path)] == [header] * 3


def test_a_header_of_mapped_columns_comes_before_data_that_names_fields(save):
    path = save("a.csv", "Frage,Antwort,Art\nquestion,answer,model\n")
    rows = values(Source(path, columns={"output": "Antwort"}))
    assert rows == [{"Frage": "question", "Antwort": "answer", "Art": "model"}]


@pytest.mark.parametrize("keys", [["7"], ["q1", "q2"], ["refund", "late", "cost", "lost", "tax"]])
@pytest.mark.parametrize("wrapped", [False, True])
def test_rows_keyed_by_id(save, keys, wrapped):
    rows = {key: {"input": "q", "output": key} for key in keys}
    text = json.dumps({"model": "small", "data": rows} if wrapped else rows)
    for name in "a.json", "a.yaml":
        assert [(c.id, c.output) for c in read_cases(save(name, text))] == [(k, k) for k in keys]


def test_keyed_rows_keep_their_own_id_and_line(save):
    path = save("a.yaml", "a1: {Case ID: x}\na2: {id: null}\na3: &same {b: 1}\na4: *same")
    rows = list(read_rows(path))
    assert [row.get("id") for row in rows] == [None, "a2", "a3", "a4"]
    assert rows[1].place.endswith("line 2")


@pytest.mark.parametrize(
    "record",
    [
        {"request": {"text": "q"}, "response": {"text": "a"}},
        {"sent": {"model": "m", "messages": []}, "got": {"model": "m", "choices": []}},
        {"vars": {"input": "q", "output": "a"}},
        {"asked": {"text": "q"}, "said": {"text": "a"}},
        {"input": "q", "output": "a", "results": {"run1": {"ok": 1}, "run2": {"ok": 0}}},
    ],
)
def test_one_record_of_objects_stays_whole(save, record):
    path = save("a.json", json.dumps(record))
    assert values(Source(path, columns={"output": "said.text"})) == [record]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
@pytest.mark.parametrize("cut", ['{"a": "cu', "{", '["x"], "a": 0}', "[INFO] started"])
@pytest.mark.parametrize(("at", "whole"), [(0, 1), (0, 30), (1, 2), (30, 30)])
def test_a_broken_line_is_reported_and_the_rest_is_read(save, name, cut, at, whole):
    lines = [json.dumps({"a": n}) for n in range(whole)]
    path, errors = save(name, "\n".join([*lines[:at], cut, *lines[at:]])), []
    assert [row.get("a") for row in read_rows(path, on_broken=errors.append)] == [*range(whole)]
    (error,) = errors
    assert str(error).startswith(f"{path}, line {at + 1}: not valid JSON")
    with pytest.raises(InputError, match="not valid JSON"):
        values(path)


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_a_document_is_not_taken_for_broken_lines(save, name):
    for text in '[\n{"a": 1}\n]', '{\n"rows": [\n{"a": 1}\n]}', '[{"a": 1}]':
        rows = read_rows(save(name, text), on_broken=pytest.fail)
        assert [row.values for row in rows] == [{"a": 1}]
    with pytest.raises(InputError, match="not valid JSON"):
        list(read_rows(save(name, '[\n{"a": 1},\n{"a": '), on_broken=pytest.fail))


PIECES = [*"{}[]\",:;\t\n -&*'\x00é", "input", "output", "human", "vars", "1", '"output":', "- "]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES)), st.sampled_from(["jsonl", "json", "yaml", "csv"]))
def test_any_text_is_read_or_refused(tmp_path_factory, pieces, suffix):
    path = tmp_path_factory.getbasetemp() / f"fuzz.{suffix}"
    path.write_text("".join(pieces), encoding="utf-8")
    with contextlib.suppress(InputError):
        assert all(case.id for case in read_cases(path))


KEYS = st.sampled_from(
    """output input id human judge human.a vars assert messages role content metadata context
    output_a output_b promptIdx testIdx testCase response provider prompt results testCases tests
    defaultTest item first second winner first_length""".split()  # noqa: SIM905
)
JSON = st.recursive(
    st.sampled_from([None, True, 1, 2.5, "", "a", "b", "[1]", "file://x"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=4),
    max_leaves=6,
)
BASES = [
    {"output": "x"},
    {"promptIdx": 0, "testIdx": 0, "response": {"output": "x"}},
    {"item": 1, "first": "a", "second": "b", "winner": "a"},
]


@settings(max_examples=300)
@given(st.sampled_from(BASES), st.dictionaries(KEYS, JSON, max_size=4))
def test_any_record_is_read_or_refused(tmp_path_factory, base, changes):
    path = tmp_path_factory.getbasetemp() / "fuzz.json"
    path.write_text(json.dumps(base | changes))
    with contextlib.suppress(InputError):
        assert all(case.id for case in read_cases(path))
    with contextlib.suppress(InputError):
        assert all(verdict.first != verdict.second for verdict in read_verdicts(path))
