"""What commands do alike: take the shared options, spell them in messages, and print."""

import inspect
import json
import shlex
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import TYPE_CHECKING, Any

import typer

from judgepack.cli import options
from judgepack.core.errors import InputError
from judgepack.core.options import Spelling
from judgepack.core.text import CONTROL

if TYPE_CHECKING:
    from judgepack.api.outcome import Outcome
    from judgepack.report.blocks import Report

Command = Callable[..., "Outcome[Any]"]

_FLAGS = {
    "at_least": "--min",
    "at_most": "--max",
    "columns": "--column",
    "existing": "--refresh",
    "n": "-n",
    "pass_gates": "--pass-mark",
    "patterns": "--pattern",
    "redact_fields": "--redact-field",
    "regions": "--region",
}
_COMMANDS = {"calibrate_cascade": "calibrate --cascade", "review_labels": "review"}


class ShellSpelling(Spelling):
    def option(self, name: str, value: object) -> str:
        flag = _FLAGS.get(name) or f"--{name.replace('_', '-')}"
        if value is None or isinstance(value, bool):
            return flag.replace("--", "--no-") if value is False else flag
        if isinstance(value, Mapping):
            value = ",".join(f"{key}={each}" for key, each in value.items())
        elif isinstance(value, tuple):
            value = "-".join(map(str, value))
        return f"{flag} {shlex.quote(str(value))}"

    def call(self, function: str, arguments: tuple[object, ...], options: dict[str, object]) -> str:
        words = [shlex.quote(str(each)) for each in arguments]
        words += map(self.option, options, options.values())
        return " ".join(["judgepack", _COMMANDS.get(function, function), *words])


def command(*shared: str) -> Callable[[Command], Callable[..., None]]:
    """Add the named `options.SHARED` and --json to a command, and print what it returns.

    The command gets them as keyword arguments, in the form that the Python functions take.
    """

    def decorate(function: Command) -> Callable[..., None]:
        @wraps(function)
        def run(as_json: bool, **given: Any) -> None:
            if "columns" in given:
                given["columns"] = dict(pairs("--column", given["columns"], "input=question"))
            if "no_store" in given:
                given["use_store"] = not given.pop("no_store")
            outcome = function(**given)
            present(outcome.report, outcome.to_json() if as_json else {}, as_json)
            raise typer.Exit(options.EXIT_CODES[outcome.status])

        *parameters, _ = inspect.signature(function).parameters.values()
        for name in (*shared, "as_json"):
            annotation, default = options.SHARED[name]
            kind = inspect.Parameter.KEYWORD_ONLY
            parameters.append(inspect.Parameter(name, kind, default=default, annotation=annotation))
        # Typer reads both to build the options.
        vars(run)["__signature__"] = inspect.Signature(parameters)
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate


def pairs(flag: str, given: Iterable[str] | None, example: str) -> list[tuple[str, str]]:
    """The names and values of a repeatable NAME=VALUE option."""
    found = []
    for text in given or ():
        name, _, value = text.partition("=")
        if not (name and value):
            raise InputError(f"{flag} {text}: write a name, = and a value, such as {example}.")
        found.append((name.strip(), value if flag == "--pattern" else value.strip()))
    return found


def present(report: "Report", summary: Mapping[str, Any], as_json: bool) -> None:
    if as_json:
        print_json(summary)
    else:
        from judgepack.report.terminal import show

        show(report)


def print_json(value: Any) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2, allow_nan=False)
    print(CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text))
