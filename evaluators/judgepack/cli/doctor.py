"""`judgepack doctor`."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from typer import Exit

from judgepack.cli import options
from judgepack.cli.shared import present
from judgepack.core.errors import JudgepackError
from judgepack.core.text import digest
from judgepack.core.version import __version__

if TYPE_CHECKING:
    from judgepack.core.config import Config

State = Literal["ok", "note", "problem", "judge error"]

# Hashes of the descriptions that `init` wrote out for completeness and conciseness.
_UNGATED_IN_0_1 = "6f95a7a2 dd8b5acd 7f633923 8cf09814 c8cabe43 f23fb17e da8523c5 52c9df9b"


class Diagnosis(NamedTuple):
    subject: str
    state: State
    detail: str


def doctor(config: options.ConfigPath = None, as_json: options.Json = False) -> None:
    """Check the config, the judge and each host's Python."""
    from judgepack.report.blocks import Report, Table, count

    findings = [*_check_setup(config), _check_promptfoo(), _check_deepeval()]
    states = [finding.state for finding in findings]
    faults = states.count("problem") + states.count("judge error")
    report = Report(
        "Doctor",
        f"{count(faults, 'thing')} to fix." if faults else "Ready.",
        "bad" if faults else "good",
        [Table("Checks", ["", "State", "Detail"], findings)],
    )
    summary = {"ok": not faults, "checks": [finding._asdict() for finding in findings]}
    present(report, summary, as_json)
    if faults:
        raise Exit(options.BAD_INPUT if "problem" in states else options.EXIT_CODES["errors"])


def _check_setup(path: Path | None) -> Iterator[Diagnosis]:
    from judgepack.core.config import Config

    subject = "config"
    try:
        config = Config.load(path)
        parts = ", ".join(config.rubric.parts)
        yield Diagnosis(subject, "ok", f"{config.path or 'No file; the default rubric'}: {parts}")
        yield from _check_rubrics(config)
        subject = "store"
        yield _check_store(config)
        subject = "judge"
        yield from _check_judges(config)
    except JudgepackError as error:
        yield Diagnosis(subject, "problem", str(error))


def _check_rubrics(config: "Config") -> Iterator[Diagnosis]:
    for rubric in {each.hash: each for each in [config.rubric, *config.loader.named()]}.values():
        for name, dimension in rubric.dimensions.items():
            if dimension.min is None and digest(dimension.description, 8) in _UNGATED_IN_0_1:
                yield Diagnosis(
                    "rubric",
                    "note",
                    f"'{name}' is a copy of a built-in rubric of 0.1.0, which passes answers with "
                    "plain faults. Replace the copy with its name, as in `rubric: default`, or put "
                    "your own edits under `extends: default`. To keep it, give it a `min`.",
                )


def _check_store(config: "Config") -> Diagnosis:
    from judgepack.llm.database import Database
    from judgepack.llm.upkeep import count_rows

    if not config.use_store:
        return Diagnosis("store", "note", "Off: every case is paid for on every run.")
    database = Database(config.store)
    with database.writing():
        verdicts = count_rows(database)["verdicts"]
    return Diagnosis("store", "ok", f"{config.store}, with {verdicts:,} verdicts")


def _check_judges(config: "Config") -> Iterator[Diagnosis]:
    """One real request to each judge, since a server's list of models proves little."""
    from judgepack.core.case import Case
    from judgepack.judge.engine import Engine
    from judgepack.llm.models import ChatEndpoint

    rubric = config.rubric
    if not rubric.dimensions:
        yield Diagnosis("judge", "note", "Not needed: the rubric has only checks.")
        return
    fact = "Water freezes at 0 °C."
    case = Case(
        input="At what temperature does water freeze?",
        output=fact,
        context=(fact,),
        reference=(fact,),
        steps=(),
        metadata=dict.fromkeys(rubric.needs, fact),
    )
    members = [*(config.panel.judges if config.panel else ())]
    members += [config.cascade.cheap] if config.cascade else []
    judges = [member.inheriting(config.judge) for member in members]
    alone = replace(config, rubric=rubric.without_checks(), refresh=True, panel=None, cascade=None)
    for settings, shares_key in judges if config.panel else [(config.judge, True), *judges]:
        settings = settings.model_copy(update={"retries": 0})
        endpoint = ChatEndpoint(settings, shares_key=shares_key)
        started = time.monotonic()
        result = Engine(replace(alone, judge=settings), endpoint).score(case)
        scored = f"Scored a trial case in {time.monotonic() - started:.1f} s. {result.signature}"
        state: State = "judge error" if result.error else "ok"
        yield Diagnosis("judge", state, f"{endpoint.name}: {result.error or scored}")
    if (cascade := Engine(config).cascade) and (why := cascade.why_unused("scoring")):
        yield Diagnosis("cascade", "note", f"The strong judge scores every case: {why}.")


def _check_promptfoo() -> Diagnosis:
    named = os.environ.get("PROMPTFOO_PYTHON")
    python = named or shutil.which("python") or shutil.which("python3") or "python"
    probe = "import judgepack.promptfoo, judgepack; print(judgepack.__version__)"
    try:
        found = subprocess.run(
            [python, "-c", probe], capture_output=True, text=True, timeout=60
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        found = ""
    if found.strip() == __version__:
        return Diagnosis("promptfoo", "ok", f"Its asserts will run in {python}")
    in_use = named or shutil.which("promptfoo")
    return Diagnosis(
        "promptfoo",
        "problem" if in_use else "note",
        f"Its asserts would run in {python}, which lacks judgepack {__version__}. "
        f"Set PROMPTFOO_PYTHON={sys.executable}",
    )


def _check_deepeval() -> Diagnosis:
    from importlib.metadata import PackageNotFoundError, version

    install = "pip install 'deepeval>=4'"
    try:
        installed = version("deepeval")
    except PackageNotFoundError:
        return Diagnosis("DeepEval", "note", f"Not in {sys.executable}. To use it: {install}")
    if int(installed.partition(".")[0]) < 4:
        return Diagnosis("DeepEval", "problem", f"Version {installed} is too old: {install}")
    command = shutil.which("deepeval")
    if command and Path(command).parent != Path(sys.executable).parent:
        detail = f"{command} may run another Python. Use the one beside {sys.executable}"
        return Diagnosis("DeepEval", "note", detail)
    return Diagnosis("DeepEval", "ok", f"Version {installed}, in {sys.executable}")
