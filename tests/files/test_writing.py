import csv
import errno
import json
import os

import numpy as np
import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from judgepack.core.errors import InputError
from judgepack.files.formats.rows import read_rows
from judgepack.files.source import Source
from judgepack.files.writing import replacing, write_rows

SUFFIXES = ["jsonl", "json", "yaml", "csv", "tsv", "xlsx"]
FORMULAS = ["=1+1", "+86 10", "- a list", "@name", "\t=1", "'=1", "''-1", "＝1"]
TRICKY = [*FORMULAS, "007", "NA", "null", "1e3", "#N/A", "_x0041_", "\x00\x1b", '"', "你好", " a "]


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=25)
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\r")), min_size=1))
@example(TRICKY)
def test_text_comes_back_unchanged(tmp_path_factory, suffix, texts):
    path = tmp_path_factory.getbasetemp() / f"texts.{suffix}"
    rows = [{"id": "x", "output": text} for text in texts]
    write_rows(path, iter(rows))
    assert [row.values for row in read_rows(path)] == rows


def test_a_spreadsheet_finds_no_formula(tmp_path):
    rows = [{"=name": text, "number": -1.5} for text in FORMULAS]
    write_rows(tmp_path / "a.xlsx", rows)
    sheet = openpyxl.load_workbook(tmp_path / "a.xlsx").active
    assert [{cell.data_type for cell in sheet[column][1:]} for column in "AB"] == [{"s"}, {"n"}]
    write_rows(tmp_path / "a.csv", rows)
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [["'=name", "number"]] + [
            [f"'{f}", "-1.5"] for f in FORMULAS
        ]


def test_a_csv_has_every_column_and_the_mark_that_excel_needs(tmp_path):
    write_rows(tmp_path / "a.csv", [{"id": "甲", "d": None}, {"d": {"x": {"y": 1}}, "l": ["乙"]}])
    expected = '\ufeffid,d.x.y,l\r\n甲,,\r\n,1,"[""乙""]"\r\n'
    assert (tmp_path / "a.csv").read_bytes() == expected.encode()


def test_json_is_strict(tmp_path):
    write_rows(tmp_path / "a.json", [{"a": float("nan"), "b": np.int64(2), "c": "\ud83d"}])
    assert json.loads((tmp_path / "a.json").read_bytes()) == [{"a": None, "b": 2, "c": "?"}]


def test_yaml_quotes_what_promptfoo_would_take_for_a_number(tmp_path):
    write_rows(tmp_path / "a.yaml", [{"a": "1e3", "b": "09", "c": 9, "d": 0.5}])
    assert (tmp_path / "a.yaml").read_text() == "- a: '1e3'\n  b: '09'\n  c: 9\n  d: 0.5\n"


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_no_rows_make_a_readable_file(tmp_path, suffix):
    write_rows(tmp_path / f"a.{suffix}", [])
    assert list(read_rows(tmp_path / f"a.{suffix}")) == []


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (KeyboardInterrupt(), KeyboardInterrupt),
        (ConnectionResetError(), ConnectionResetError),
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
    ],
)
def test_a_failure_leaves_the_old_file_and_nothing_else(save, suffix, fault, raised):
    def rows():
        yield {"a": 1}
        raise fault

    path = save(f"a.{suffix}", "old")
    with pytest.raises(raised):
        write_rows(path, rows())
    assert (list(path.parent.iterdir()), path.read_text()) == ([path], "old")


def test_text_that_excel_would_cut_off_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"row 2 .* 32,767 .* Write \.csv"):
        write_rows(tmp_path / "a.xlsx", [{"a": "x" * 32_768}])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("in.csv", "would replace the input"),
        ("soft.csv", "would replace the input"),
        ("hard.csv", "would replace the input"),
        ("folder.csv", "a folder"),
        ("gone/a.csv", "Create its folder"),
        ("a.doc", "end the name in"),
    ],
)
def test_a_bad_path_is_refused_before_any_work(tmp_path, save, name, message):
    given = save("in.csv", "old")
    (tmp_path / "soft.csv").symlink_to(given)
    os.link(given, tmp_path / "hard.csv")
    (tmp_path / "folder.csv").mkdir()
    rows = iter([{"a": 1}])
    with pytest.raises(InputError, match=message):
        write_rows(tmp_path / name, rows, inputs=[Source(given)])
    assert (list(rows), given.read_text()) == ([{"a": 1}], "old")


def test_replacing_keeps_a_link_and_the_permissions(tmp_path, save):
    real, link = save("real.html", "old"), tmp_path / "link.html"
    real.chmod(0o600)
    link.symlink_to(real)
    with replacing(link) as draft:
        draft.write_text("new")
        assert (draft.suffix, real.read_text()) == (".html", "old")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o600,
    )
