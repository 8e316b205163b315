"""What jobs do alike: take their options, open their inputs and write their files."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, TypeVar

from judgepack.api.outcome import Outcome, save_rows
from judgepack.api.progress import tell
from judgepack.consistency.items import Lineup, line_up
from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.errors import InputError
from judgepack.core.options import option
from judgepack.core.rubric import Rubric
from judgepack.core.verdict import Verdict
from judgepack.files.cases import read_cases as read_lazily
from judgepack.files.formats.memory import holding
from judgepack.files.source import Source
from judgepack.files.writing import check_path, replacing

if TYPE_CHECKING:
    from judgepack.judge.engine import Engine


class Frame(Protocol):
    """A pandas or polars DataFrame."""

    @property
    def columns(self) -> Any: ...


File = str | PathLike[str]
Data = File | Frame | Case | Mapping[str, Any] | Iterable[Case | Verdict | Mapping[str, Any]]
"""A file, or the same rows in memory. Another job's outcome counts as its rows."""
Finished = TypeVar("Finished", bound=Outcome[Any])


class Reading(TypedDict, total=False):
    config: File | Config | None
    """By default the nearest judgepack.yaml."""
    columns: Mapping[str, str] | None
    """Our field's name to the user's column."""
    encoding: str | None


class Choosing(Reading, total=False):
    rubric: File | Mapping[str, Any] | Rubric | None


class Judging(Choosing, total=False):
    concurrency: int | None
    refresh: bool
    """Ask again, whatever the store holds."""
    use_store: bool


class Writing(TypedDict, total=False):
    out: File | None
    html: File | None
    markdown: File | None


class Options(Judging, Writing, total=False):
    """What every job that may ask a judge takes."""


class Job:
    def __init__(self, options: Mapping[str, Any], known: Any = Options) -> None:
        """`known` is the TypedDict that lists the options of this job."""
        for name in options.keys() - known.__optional_keys__:
            raise TypeError(f"unexpected keyword argument '{name}'")
        self._options = options
        self.inputs: list[Path] = []
        self.rubric = options.get("rubric")
        self.out, self._html, self._markdown = (
            Path(path) if (path := options.get(name)) else None
            for name in ("out", "html", "markdown")
        )

    @cached_property
    def config(self) -> Config:
        get = self._options.get
        config = given if isinstance(given := get("config"), Config) else Config.load(given)
        # A path starts from the working directory, not from the config.
        is_file = isinstance(self.rubric, str | PathLike) and Path(self.rubric).is_file()
        rubric = Path(str(self.rubric)).absolute() if is_file else self.rubric
        within(1, 1024, concurrency=get("concurrency"))
        limits = {"concurrency": get("concurrency")} if get("concurrency") else {}
        self.inputs += filter(None, [config.path, config.store])
        return replace(
            config.chosen({"rubric": rubric}, option("rubric")),
            judge=config.judge.model_copy(update=limits),
            refresh=config.refresh or get("refresh", False),
            use_store=config.use_store and get("use_store", True),
        )

    def source(
        self, data: Data, name: str, *, mapped: bool = True, as_written: bool = False
    ) -> Source:
        """`name` stands for rows in memory in messages.

        `columns` applies where it is `mapped`. Neither it nor `encoding` applies to a file that
        is read `as_written` by judgepack or a host.
        """
        columns = (mapped and self._options.get("columns")) or {}
        # A job may read a file twice, and says once how it read the columns.
        source = Source(Path(name), self._options.get("encoding"), columns, cache(tell))
        source = Source(Path(name)) if as_written else source
        if not isinstance(data, str | PathLike):
            return holding(source, data)
        self.inputs.append(Path(data))
        return replace(source, path=Path(data))

    def path(self, path: File) -> Path:
        """Another file that the job reads."""
        self.inputs.append(Path(path))
        return Path(path)

    def check_outputs(self, also: File | None = None) -> None:
        """Refuse a bad path before any work. Call it once the inputs and the config are known."""
        written = [Path(path) for path in (self._html, self.out, self._markdown, also) if path]
        for place, path in enumerate(written):
            if path.resolve() in map(Path.resolve, written[:place]):
                raise InputError(f"{path}: each output needs a file of its own.")
            check_path(path, inputs=self.inputs, for_rows=path == self.out)

    @contextmanager
    def judging(self, config: Config | None = None) -> Iterator["Engine"]:
        """A judge that stops sending after a bad key or a spent quota."""
        from judgepack.judge.engine import Engine

        config = config or self.config
        judge = Engine(config)
        if config.path is None and config.rubric is config.loader.default:
            tell("No judgepack.yaml was found, so the default rubric applies.")
        with judge.gateway.batch():
            yield judge

    def finish(self, outcome: Finished, *, with_rows: bool = True) -> Finished:
        """Write the files that were asked for."""
        if self.out and with_rows:
            save_rows(outcome, self.out)
        if self._markdown:
            with replacing(self._markdown) as draft:
                draft.write_text(str(outcome), encoding="utf-8")
        if self._html:
            from judgepack.report.page import render_page

            with replacing(self._html) as draft:
                draft.write_text(render_page(outcome.report), encoding="utf-8")
        return outcome


def read_cases(
    cases: Data,
    *,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    need_output: bool = True,
) -> list[Case]:
    """The cases as every job reads them. `need_output=False` admits a set without answers."""
    source = Job({"columns": columns, "encoding": encoding}).source(cases, "cases")
    return list(read_lazily(source, need_output=need_output))


def read_lineup(source: Source) -> Lineup:
    """The systems' answers, item by item."""
    cases = list(read_lazily(source))
    with source.named_in_errors():
        return line_up(cases)


def refuse(mode: str, **given: object) -> None:
    """Options that do not apply are an error, since the user expects something of them."""
    for name, value in given.items():
        if value is not None and value is not False:
            raise InputError(f"{option(name)} does not go with {mode}. Leave it out.")


def within(low: float, high: float | None = None, /, **given: float | None) -> None:
    for name, value in given.items():
        if value is not None and not (low <= value and (high is None or value <= high)):
            allowed = f"of {low} or more" if high is None else f"from {low} to {high}"
            raise InputError(f"{option(name, value)}: give a number {allowed}.")


def listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def recorded_mode(cases: Data | None, verdicts: object) -> str:
    """The words for a run on recorded verdicts, once it is known that only one input is given."""
    if (cases is None) == (verdicts is None):
        raise InputError(f"Give either cases or {option('verdicts')}.")
    return f"{option('verdicts')}, which asks no judge"


def refuse_for_cases(**given: object) -> None:
    for name in (name for name, value in given.items() if value is not None):
        raise InputError(
            f"{option(name)} goes with {option('verdicts')}. To judge cases, set JUDGE_MODEL."
        )
