"""What commands do alike: open their inputs, show progress and deliver a report."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

import typer

from judgepack.cli.options import GATE_FAILED, JUDGE_ERRORS
from judgepack.core.errors import InputError
from judgepack.core.text import printable
from judgepack.files.source import Source

if TYPE_CHECKING:
    from judgepack.core.config import Config
    from judgepack.judge.engine import Engine
    from judgepack.judge.plan import Plan
    from judgepack.report.blocks import Report

Item = TypeVar("Item")

_LOG_SECONDS = 15


def source(path: Path, encoding: str | None = None, columns: Sequence[str] | None = None) -> Source:
    mapping = {}
    for pair in columns or ():
        field, _, column = pair.partition("=")
        if not (field and column):
            raise InputError(f"--column {pair}: write FIELD=NAME, such as input=question.")
        mapping[field.strip()] = column.strip()
    # A command may read a file twice, and says it once.
    return Source(path, encoding, mapping, cache(_tell))


def _tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def load_config(
    path: Path | None,
    rubric: str | None = None,
    *,
    concurrency: int | None = None,
    refresh: bool = False,
    no_store: bool = False,
) -> "Config":
    from judgepack.core.config import Config

    config = Config.load(path)
    # A path typed in a shell starts from the working directory, not from the config.
    chosen = Path(rubric).absolute() if rubric and Path(rubric).is_file() else rubric
    return replace(
        config.chosen({"rubric": chosen}, "--rubric"),
        judge=config.judge.model_copy(update={"concurrency": concurrency} if concurrency else {}),
        refresh=config.refresh or refresh,
        use_store=config.use_store and not no_store,
    )


@contextmanager
def judging(config: "Config") -> Iterator["Engine"]:
    """A judge that stops sending after a bad key or a spent quota."""
    from judgepack.judge.engine import Engine

    judge = Engine(config)
    if config.path is None and config.rubric is config.loader.default:
        print("No judgepack.yaml was found, so the default rubric applies.", file=sys.stderr)
    with judge.gateway.batch():
        yield judge


@contextmanager
def naming(file: Source) -> Iterator[None]:
    """Put the file's name to a complaint about what it holds."""
    try:
        yield
    except InputError as error:
        raise file.error(str(error)) from None


def progress(items: Iterable[Item], total: int | None, label: str) -> Iterator[Item]:
    """A bar on a terminal. In a log, a line now and then."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        yield from track(items, label, total, console=Console(stderr=True), transient=True)
        return
    last = time.monotonic()
    for done, item in enumerate(items, 1):
        if time.monotonic() - last > _LOG_SECONDS:
            last = time.monotonic()
            print(f"{label}: {done:,}" + (f" of {total:,}" if total else ""), file=sys.stderr)
        yield item


class Delivery:
    """Where a command's findings go. Make it first: it refuses a bad path before any work."""

    def __init__(
        self,
        as_json: bool,
        html: Path | None = None,
        out: Path | None = None,
        inputs: Iterable[Source | Path | None] = (),
        also: Path | None = None,
    ) -> None:
        """`also` is a further file that the command will write."""
        from judgepack.files.writing import check_path

        self._as_json = as_json
        self._html = html
        self._out = out
        read = [each for each in inputs if each]
        written = [path for path in (html, out, also) if path]
        for place, path in enumerate(written):
            if path.resolve() in map(Path.resolve, written[:place]):
                raise InputError(f"{path}: each output needs a file of its own.")
            check_path(path, inputs=read, for_rows=path is out)

    def rows(self, rows: Iterable[Mapping[str, Any]]) -> None:
        """Takes every row, whether or not --out was given."""
        from judgepack.files.writing import write_rows

        if self._out:
            write_rows(self._out, rows)
        else:
            for _ in rows:
                pass

    def finish(
        self,
        report: "Report",
        summary: Mapping[str, Any],
        *,
        errors: bool = False,
        failed: bool = False,
        drift: str | None = None,
    ) -> NoReturn:
        if drift:
            report = replace(report, conclusion=f"{report.conclusion} {drift}", tone="bad")
            summary, failed = {**summary, "drift": drift}, True
        self.present(report, summary)
        raise typer.Exit(JUDGE_ERRORS if errors else GATE_FAILED if failed else 0)

    def present(self, report: "Report", summary: Mapping[str, Any]) -> None:
        if self._html:
            from judgepack.files.writing import replacing
            from judgepack.report.page import render_page

            with replacing(self._html) as draft:
                draft.write_text(render_page(report), encoding="utf-8")
        if self._as_json:
            print_json(summary)
        else:
            from judgepack.report.terminal import show

            show(report)

    def dry_run(self, plan: "Plan", **more: Any) -> NoReturn:
        from judgepack.report.score import describe_plan

        Delivery(self._as_json).finish(describe_plan(plan), more | plan.to_json())


def print_json(value: Any) -> None:
    from judgepack.core.text import CONTROL

    text = json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False)
    print(CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text))
