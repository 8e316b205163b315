"""Run the answer's Python against the case's tests, in a sandbox or a child process."""

import json
import os
import shlex
import sys
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from judgepack.checks.base import (
    Rule,
    Scored,
    Scorer,
    texts_of,
)
from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.document import problem
from judgepack.core.errors import InputError, JudgeError
from judgepack.core.text import from_json, shorten
from judgepack.files.values import to_name
from judgepack.llm.gateway import Gateway, Trace

# The harness enforces the time limit, since ending `docker run` would not end its container.
START_SECONDS = 60
_SHOWN = 3


def _command(value: Any) -> Any:
    return shlex.split(value) if isinstance(value, str) else value


class Code(Rule):
    """The share of the case's tests that the answer's Python passes."""

    costly = True
    column: str = "tests"
    sandbox: Annotated[tuple[str, ...], BeforeValidator(_command)] = ()
    """A command that starts a contained Python and passes on its arguments and standard input."""
    unsandboxed: bool = False
    """Run the answer as a child process, with your rights to files and the network."""
    timeout: float = Field(default=10, gt=0, le=3600)
    """Seconds for all the tests of one answer."""
    memory_mb: int = Field(default=1024, ge=64)
    output_kb: int = Field(default=1024, ge=1)
    """The most that a test may print, or write to one file."""

    @model_validator(mode="after")
    def _says_how_to_run(self) -> Self:
        if bool(self.sandbox) == self.unsandboxed:
            raise problem(
                "This check runs code that a model wrote. Give either a 'sandbox' command, such as "
                "'docker run --rm -i --network none python:3.12-slim python', "
                "or 'unsandboxed: true' to run it with your own rights."
            )
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.column,)

    def prepare(self, config: Config, gateway: Gateway) -> Scorer:
        import shutil

        program, *arguments = self.sandbox or [sys.executable]
        if not (found := shutil.which(config.folder / program if "/" in program else program)):
            raise InputError(f"The sandbox command '{program}' was not found. Install it.")
        harness = Path(__file__).with_name("code_harness.py").read_text(encoding="utf-8")
        command = [str(Path(found).absolute()), *arguments, "-IB", "-Xutf8", "-c", harness]
        return partial(self._score, command)

    def _score(self, command: list[str], case: Case, trace: Trace) -> Scored:
        from judgepack.checks.code_parsing import program_in, split_tests

        entry_point = to_name(case.metadata.get("entry_point"))
        tests = [t for text in texts_of(case, self.column) for t in split_tests(text, entry_point)]
        job = {
            "code": program_in(case.output or ""),
            "tests": [test._asdict() for test in tests],
            "timeout": self.timeout,
            "memory": self.memory_mb << 20,
            "output": self.output_kb << 10,
        }
        faults = zip(tests, self._run(command, job), strict=True)
        failed = [f" {shorten(test.name, 80)}: {fault}." for test, fault in faults if fault]
        passed = len(tests) - len(failed)
        return passed / len(tests), f"Passed {passed} of {len(tests)}.{''.join(failed[:_SHOWN])}"

    def _run(self, command: list[str], job: dict[str, Any]) -> list[str]:
        import subprocess
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="judgepack-", ignore_cleanup_errors=True) as scratch:
            try:
                done = subprocess.run(
                    command,
                    input=json.dumps(job),
                    capture_output=True,
                    encoding="utf-8",
                    errors="replace",
                    cwd=scratch,
                    env={"PATH": f"/usr/local/bin:{os.defpath}", "TMPDIR": scratch},
                    timeout=self.timeout + START_SECONDS,
                )
            except subprocess.TimeoutExpired:
                raise JudgeError(
                    f"The sandbox did not start within {START_SECONDS} s. Pull its image first."
                ) from None
            except OSError as error:
                raise JudgeError(f"The sandbox could not be started: {error}.") from None
        match from_json(done.stdout.strip().rpartition("\n")[2]):
            case {"faults": list() as faults} if len(faults) == len(job["tests"]):
                return faults
        said = shorten(done.stderr[-400:], 400) or "nothing"
        raise JudgeError(
            "The sandbox gave no result. It must start Python 3.10 or later on Linux, and pass on "
            f"arguments and standard input. It ended with code {done.returncode} and said: {said}"
        )
