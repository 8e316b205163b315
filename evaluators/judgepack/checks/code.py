"""Run the answer's Python against the case's tests, in a sandbox or a child process."""

import ast
import json
import os
import re
import shlex
import sys
import textwrap
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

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
from judgepack.llm.gateway import Gateway, Receipt

# The harness enforces the time limit, since ending `docker run` would not end its container.
START_SECONDS = 60
_SHOWN = 3
_BLOCK = re.compile(r"^([ \t]*)```(\w*)[^\n`]*\n(.*?)(?:^\1```|\Z)", re.DOTALL | re.MULTILINE)
_DEFINES = re.compile(r"^(?:async def|def|class|import|from) ", re.MULTILINE)
_BARE = re.compile(r"(?:async def|def|class) \w+ ?[(:]|import [\w.]+[,\n]|from [\w.]+ import ")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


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

    def _score(self, command: list[str], case: Case, receipt: Receipt) -> Scored:
        entry_point = to_name(case.metadata.get("entry_point"))
        tests = [t for text in texts_of(case, self.column) for t in _split_tests(text, entry_point)]
        job = {
            "code": _program_in(case.output or ""),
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


class Test(NamedTuple):
    name: str
    source: str
    runs_as: str = "tests"
    """Its __name__."""


def _program_in(answer: str) -> str:
    """The fenced Python that defines something, without the blocks that only show its use."""
    if _BARE.match(answer):
        return answer  # Unfenced code. A fence in it is part of a string.
    blocks = [(tag.lower(), textwrap.dedent(code)) for _, tag, code in _BLOCK.findall(answer)]
    python = [code for tag, code in blocks if tag in ("python", "python3", "py")]
    python = python or [code for tag, code in blocks if not tag]
    return "\n".join([code for code in python if _DEFINES.search(code)] or python[:1]) or answer


def _split_tests(source: str, entry_point: str | None = None) -> list[Test]:
    """Each test function, method or top-level assert is a test. Any other script is one test."""
    source = textwrap.dedent(source)
    try:
        body = ast.parse(source).body
    except (SyntaxError, ValueError) as error:
        raise JudgeError(f"The case's tests are not valid Python: {error}.") from None
    if calls := dict(_calls(body, entry_point)):
        return [Test(name, f"{source}\n{call}") for name, call in calls.items()]

    steps = [node for node in body if not isinstance(node, _IMPORTS)]
    if steps and all(isinstance(node, ast.Assert) for node in steps):
        imports = [ast.unparse(node) for node in body if isinstance(node, _IMPORTS)]
        return [Test(line, "\n".join([*imports, line])) for line in map(ast.unparse, steps)]
    if all(map(_cannot_fail, steps)):
        raise JudgeError(
            f"The test '{shorten(source, 60)}' checks nothing. Write asserts or test_ functions, "
            "or give check(candidate) the function's name in the column 'entry_point'."
        )
    return [Test(shorten(source, 60), source, "__main__")]


def _cannot_fail(node: ast.stmt) -> bool:
    if isinstance(node, ast.Expr):  # Such as f(1) == 2, whose result nobody looks at.
        return not isinstance(node.value, ast.Call)
    return isinstance(node, (*_FUNCTIONS, ast.ClassDef, ast.Assign))


def _calls(body: list[ast.stmt], entry_point: str | None) -> Iterator[tuple[str, str]]:
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name == "check" and entry_point:
            yield f"check({entry_point})", f"check({entry_point})"
        elif isinstance(node, _FUNCTIONS) and _is_test(node) and not node.args.args:
            yield node.name, _call(node, node.name)
        elif isinstance(node, _FUNCTIONS) and _is_test(node):
            if not any(_names(other, node.name) for other in body):
                raise JudgeError(f"The test '{node.name}' takes arguments, which nothing gives it.")
        elif isinstance(node, ast.ClassDef):
            unit = any(ast.unparse(base).endswith("TestCase") for base in node.bases)
            for method in node.body if unit or node.name.startswith("Test") else ():
                if isinstance(method, _FUNCTIONS) and _is_test(method):
                    suite = f"__import__('unittest').TestSuite([{node.name}({method.name!r})])"
                    plain = _call(method, f"{node.name}().{method.name}")
                    yield f"{node.name}.{method.name}", f"{suite}.debug()" if unit else plain


def _is_test(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    return function.name.startswith("test")


def _names(statement: ast.stmt, name: str) -> bool:
    return any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(statement))


def _call(function: ast.stmt, name: str) -> str:
    waits = isinstance(function, ast.AsyncFunctionDef)
    return f"__import__('asyncio').run({name}())" if waits else f"{name}()"
