"""Draw a report in the terminal. Text is never read as markup or as control codes."""

import re

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from judgepack.core.text import printable
from judgepack.report.blocks import Notes, Report, Table
from judgepack.report.brief import brief

_COLOURS = {"good": "bold green", "bad": "bold red", "neutral": "bold"}
_PIPED_WIDTH = 100
_numeric = re.compile(r"[-+]?[\d.,]+%?|undefined|")


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def show(report: Report, *, stderr: bool = False) -> None:
    console = Console(stderr=stderr, highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, _PIPED_WIDTH)
    for block in brief(report):
        console.print(_text(block.title, "bold"))
        with console.capture() as drawn:
            console.print(_table(block) if isinstance(block, Table) else _notes(block))
        console.file.writelines(f"{line.rstrip()}\n" for line in drawn.get().splitlines())
        if isinstance(block, Table) and block.note:
            console.print(_text(block.note, "dim"))
        console.print()
    # A terminal is read from the bottom, so the conclusion comes last.
    for line in report.footer:
        console.print(_text(line, "dim"), soft_wrap=True)
    console.print(_text(report.conclusion, _COLOURS[report.tone]), soft_wrap=True)


def _table(block: Table) -> RichTable:
    table = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, heading in enumerate(block.columns):
        numbers = index > 0 and all(_numeric.fullmatch(row[index]) for row in block.rows)
        table.add_column(_text(heading), justify="right" if numbers else "left", overflow="fold")
    for row in block.rows:
        table.add_row(*map(_text, row))
    return table


def _notes(block: Notes) -> RichTable:
    grid = RichTable.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(overflow="fold")
    for line in block.lines:
        grid.add_row("-", _text(line))
    return grid
