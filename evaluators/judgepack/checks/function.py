"""A check that is the team's own Python function."""

import asyncio
import inspect
import sys
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any

from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.costly_checks import Function
from judgepack.core.errors import InputError, JudgeError, suggest
from judgepack.core.text import as_text, digest, shorten
from judgepack.core.threads import in_background
from judgepack.llm.gateway import Gateway, Trace

_loading = RLock()


class FunctionCheck:
    def __init__(self, check: Function, config: Config, gateway: Gateway) -> None:
        self._check = check
        source, _, name = check.function.rpartition(":")
        try:
            with _loading:
                module = _load(source.removeprefix("file://"), config.folder)
        except (Exception, SystemExit) as error:
            raise InputError(f"{source} cannot be loaded. {_describe(error)}") from None
        functions = dict(inspect.getmembers(module, callable))
        if name not in functions:
            raise InputError(f"{source} has no function '{name}'. {suggest(name, functions)}")
        self._function = functions[name]

    def __call__(self, case: Case, trace: Trace) -> tuple[float, str]:
        name, timeout = self._check.function, self._check.timeout
        pending = in_background(lambda: self._call(case))
        try:
            error = pending.exception(timeout)
        except TimeoutError:
            raise JudgeError(f"{name} ran for over {timeout:g} s. Raise 'timeout'.") from None
        if error:
            raise JudgeError(f"{name} raised {_describe(error)}")
        match returned := pending.result():
            case {"score": score}:
                reason = returned.get("reason")
            case [score, reason]:
                pass
            case score:
                reason = None
        # Asked this way, numpy's numbers and booleans count too.
        if not (hasattr(score, "__float__") and not hasattr(score, "__len__") and 0 <= score <= 1):
            raise JudgeError(
                f"{name} returned {shorten(repr(returned), 100)}. "
                "Return True, False, a number from 0 to 1, or (score, reason)."
            )
        return float(score), as_text(reason or f"{name} returned {score}.")

    def _call(self, case: Case) -> Any:
        returned = self._function(case, **self._check.options)
        return asyncio.run(returned) if inspect.iscoroutine(returned) else returned


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {shorten(str(error), 300)}"


@cache
def _load(source: str, folder: Path) -> ModuleType:
    path = folder / source if source.endswith(".py") else None
    # Last on the path, its neighbours can be imported and cannot hide an installed package.
    if (home := str(path.parent if path else folder)) not in sys.path:
        sys.path.append(home)
    if path is None:
        return import_module(source)
    spec = spec_from_file_location(f"judgepack_check_{digest(str(path), 8)}", path)
    assert spec is not None
    assert spec.loader is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
