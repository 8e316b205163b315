"""Take labels in the terminal. The dialogue is on stderr, which leaves stdout to the report."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from judgepack.api.review import Sheet
from judgepack.calibration.labels import NOTE, PICK, locate
from judgepack.core.rubric import Rubric
from judgepack.core.text import as_text, printable
from judgepack.files.cases import read_cases
from judgepack.files.formats.rows import read_rows
from judgepack.files.source import Source
from judgepack.files.values import to_number
from judgepack.files.writing import write_rows
from judgepack.report.review import guide

Row = dict[str, Any]

_KEYS = "Enter skips, b goes back, ? shows the rubric, q or Ctrl-C stops. Each answer is saved."
_WORDS = {"y": "1", "yes": "1", "是": "1", "n": "0", "no": "0", "否": "0"}


def label_in_terminal(sheet: Sheet, path: Path, resized: bool) -> None:
    """Start the file of labels, or go on with it."""
    rows, file = list(sheet.blank.values()), Source(path)
    if path.exists():
        earlier = list(read_cases(file))
        with file.named_in_errors():
            ids = [sheet.run[at][0].id for _, at in locate(sheet.run, earlier)]
        saved = [row.values | {"human": row.values.get("human") or {}} for row in read_rows(file)]
        # A larger -n adds cases. Those drawn at random now are marked so, whatever they were.
        new = dict(sheet.blank) if resized and len(rows) > len(saved) else {}
        for row, name in zip(saved, ids, strict=False):
            if again := new.pop(name, None):
                row[PICK] = again[PICK]
        rows = [*saved, *new.values()]
    write_rows(path, rows)
    _ask_labels(rows, sheet.rubric, lambda: write_rows(path, rows))


def _ask_labels(rows: Sequence[Row], rubric: Rubric, save: Callable[[], None]) -> None:
    """Fill in the scores that the rows lack, calling `save` after every answer."""
    questions = [
        (number, name)
        for number, row in enumerate(rows)
        if (lacking := [name for name in _asked(row, rubric) if row["human"].get(name) is None])
        for name in (*lacking, NOTE)
    ]
    if not questions:
        return
    _show_guide(rubric)
    at, shown = 0, None
    try:
        while at < len(questions):
            number, name = questions[at]
            if shown != number:
                _show_case(rows[number], f"Case {number + 1} of {len(rows)}")
                shown = number
            answer = _read(name, rubric)
            if answer.lower() == "q":
                break
            at = max(0, at + _take(answer, rows[number], name, rubric))
            save()
    except (KeyboardInterrupt, EOFError):
        # The interrupt may have come between an answer and its saving.
        save()
    if at < len(questions):
        _say("\nStopped. Run the same command to go on.")
    _say("")


def _asked(row: Row, rubric: Rubric) -> list[str]:
    """A case that a host's asserts judged is labelled on their dimensions alone."""
    return [name for name in rubric.dimensions if "asserts" not in row or name in row["human"]]


def _read(name: str, rubric: Rubric) -> str:
    low, high = rubric.scale
    prompt = "why (optional)" if name == NOTE else f"{printable(name)} ({low} to {high})"
    print(f"{prompt}: ", end="", file=sys.stderr, flush=True)
    if not (line := sys.stdin.readline()):
        raise EOFError
    return line.strip()


def _take(answer: str, row: Row, name: str, rubric: Rubric) -> int:
    """How many questions to move on by."""
    if answer.lower() == "b":
        return -1
    if answer in ("?", "？"):
        _show_guide(rubric)
        return 0
    if not answer:
        return 1
    if name == NOTE:
        row[NOTE] = answer
        return 1
    with suppress(ValueError):
        words = _WORDS if rubric.scale == (0, 1) else {}
        score = to_number(words.get(answer.lower(), answer), small=True)
        if score is not None and rubric.scale.holds(score):
            row["human"][name] = score
            return 1
    _say(f"Give a number from {rubric.scale.low} to {rubric.scale.high}. {_KEYS}")
    return 0


def _show_guide(rubric: Rubric) -> None:
    notes = guide(rubric)
    _say("\n".join([f"{notes.title}.", *notes.lines, "", _KEYS]))


def _show_case(row: Row, heading: str) -> None:
    _say(f"\n── {heading} " + "─" * 40)
    hidden = ("id", "item", "human", "output", "asserts", NOTE, PICK)
    for name in [*(name for name in row if name not in hidden), "output"]:
        value = row.get(name, "")
        if name == "images":
            value = "A terminal cannot show them. To see them, write a sheet with --out."
        for text in value if isinstance(value, list) else [value]:
            # Indented, so that no answer can pose as a prompt of ours.
            _say(f"{name}:\n  " + as_text(text).replace("\n", "\n  "))
    _say("")


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)
