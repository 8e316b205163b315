"""Run an answer's Python against the case's tests, in the way that the config names."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from judgepack.checks.columns import texts_of
from judgepack.checks.programs import program_in, split_tests
from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.costly_checks import Code
from judgepack.core.errors import InputError, JudgeError
from judgepack.core.text import from_json, shorten
from judgepack.files.values import to_name
from judgepack.llm.gateway import Gateway, Trace

# The harness keeps the time limit itself, since ending `docker run` would not end its container.
START_SECONDS = 60
_SHOWN = 3


class CodeCheck:
    def __init__(self, check: Code, config: Config, gateway: Gateway) -> None:
        self._check = check
        program, *arguments = check.sandbox or [sys.executable]
        if not (found := shutil.which(config.folder / program if "/" in program else program)):
            raise InputError(f"The sandbox command '{program}' was not found. Install it.")
        harness = Path(__file__).with_name("harness.py").read_text(encoding="utf-8")
        self._command = [str(Path(found).absolute()), *arguments, "-IB", "-Xutf8", "-c", harness]

    def __call__(self, case: Case, trace: Trace) -> tuple[float, str]:
        check, entry_point = self._check, to_name(case.metadata.get("entry_point"))
        tests = [t for text in texts_of(case, check.column) for t in split_tests(text, entry_point)]
        job = {
            "code": program_in(case.output or ""),
            "tests": [test._asdict() for test in tests],
            "timeout": check.timeout,
            "memory": check.memory_mb << 20,
            "output": check.output_kb << 10,
        }
        faults = zip(tests, self._run(job), strict=True)
        failed = [f" {shorten(test.name, 80)}: {fault}." for test, fault in faults if fault]
        passed = len(tests) - len(failed)
        return passed / len(tests), f"Passed {passed} of {len(tests)}.{''.join(failed[:_SHOWN])}"

    def _run(self, job: dict[str, Any]) -> list[str]:
        with TemporaryDirectory(prefix="judgepack-", ignore_cleanup_errors=True) as scratch:
            try:
                done = subprocess.run(
                    self._command,
                    input=json.dumps(job),
                    capture_output=True,
                    encoding="utf-8",
                    errors="replace",
                    cwd=scratch,
                    env={"PATH": f"/usr/local/bin:{os.defpath}", "TMPDIR": scratch},
                    timeout=self._check.timeout + START_SECONDS,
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
