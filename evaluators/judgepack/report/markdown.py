"""Write a report as Markdown for a pull request, with all text escaped."""

import re
from collections.abc import Iterable

from judgepack.core.text import printable
from judgepack.report.blocks import Report, Table
from judgepack.report.brief import brief


def _text(text: str) -> str:
    escaped = re.sub(r"[\\`*_\[\]<>|~&#$!]|^[-+]", r"\\\g<0>", printable(text))
    # GitHub makes mentions and links of these, even when they are escaped.
    unlinked = re.sub(r"@|:(?=//)|www(?=\.)", "\\g<0>\u200b", escaped)
    return "<br>".join(unlinked.splitlines())


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def render_markdown(report: Report) -> str:
    parts = [f"## {_text(report.title)}", f"**{_text(report.conclusion)}**"]
    for block in brief(report):
        parts.append(f"### {_text(block.title)}")
        if isinstance(block, Table):
            rule = "|" + " --- |" * len(block.columns)
            parts += ["\n".join([_row(block.columns), rule, *map(_row, block.rows)])]
            parts += [_text(block.note)]
        else:
            parts.append("\n".join(f"- {_text(line)}" for line in block.lines))
    parts += [f"<sub>{_text(line)}</sub>" for line in report.footer]
    return "\n\n".join(filter(None, parts)) + "\n"
