"""Find the program in an answer, and the separate tests in a case's test code."""

import ast
import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from judgepack.core.errors import JudgeError
from judgepack.core.text import shorten

_BLOCK = re.compile(r"^([ \t]*)```(\w*)[^\n`]*\n(.*?)(?:^\1```|\Z)", re.DOTALL | re.MULTILINE)
_DEFINES = re.compile(r"^(?:async def|def|class|import|from) ", re.MULTILINE)
_BARE = re.compile(r"(?:async def|def|class) \w+ ?[(:]|import [\w.]+[,\n]|from [\w.]+ import ")
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_IMPORTS = (ast.Import, ast.ImportFrom)


class Test(NamedTuple):
    name: str
    source: str
    runs_as: str = "tests"
    """Its __name__."""


def program_in(answer: str) -> str:
    """The fenced Python that defines something, without the blocks that only show its use."""
    if _BARE.match(answer):
        return answer  # Unfenced code. A fence in it is part of a string.
    blocks = [(tag.lower(), textwrap.dedent(code)) for _, tag, code in _BLOCK.findall(answer)]
    python = [code for tag, code in blocks if tag in ("python", "python3", "py")]
    python = python or [code for tag, code in blocks if not tag]
    return "\n".join([code for code in python if _DEFINES.search(code)] or python[:1]) or answer


def split_tests(source: str, entry_point: str | None = None) -> list[Test]:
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
