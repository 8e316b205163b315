"""A score from the team's own Python function."""

import inspect
import sys
from collections.abc import Callable
from functools import cache, partial
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any, Self

from pydantic import Field, model_validator

from judgepack.checks.base import RunnableCheck, Scored, Scorer
from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.document import Names, Sentence, problem
from judgepack.core.errors import InputError, JudgeError, suggest
from judgepack.core.text import as_text, digest, shorten
from judgepack.llm.gateway import Gateway, Receipt

_loading = RLock()


class Function(RunnableCheck):
    """What the team's own Python function returns for the case."""

    costly = True
    function: Sentence
    """path/to/file.py:name, or package.module:name."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Keyword arguments, passed after the case."""
    columns: Names = ()
    """Fields that a case must have."""
    timeout: float = Field(default=120, gt=0, le=86_400)

    @model_validator(mode="after")
    def _names_a_function(self) -> Self:
        source, _, name = self.function.rpartition(":")
        if not (source and name.isidentifier()):
            raise problem("Give the file and the function, such as checks.py:polite.", "function")
        return self

    @property
    def needs(self) -> tuple[str, ...]:
        return self.columns

    @property
    def file(self) -> str | None:
        source = self.function.rpartition(":")[0].removeprefix("file://")
        return source if source.endswith(".py") else None

    def prepare(self, config: Config, gateway: Gateway) -> Scorer:
        source, _, name = self.function.rpartition(":")
        try:
            with _loading:
                module = _load(source.removeprefix("file://"), config.folder)
        except (Exception, SystemExit) as error:
            raise InputError(f"{source} cannot be loaded. {_describe(error)}") from None
        functions = dict(inspect.getmembers(module, callable))
        if name not in functions:
            raise InputError(f"{source} has no function '{name}'. {suggest(name, functions)}")
        return partial(self._score, functions[name])

    def _score(self, function: Callable[..., Any], case: Case, receipt: Receipt) -> Scored:
        from judgepack.core.threads import in_background

        name, timeout = self.function, self.timeout
        pending = in_background(lambda: self._call(function, case))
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
        # This test also accepts numpy's numbers and booleans.
        if not (hasattr(score, "__float__") and not hasattr(score, "__len__") and 0 <= score <= 1):
            raise JudgeError(
                f"{name} returned {shorten(repr(returned), 100)}. "
                "Return True, False, a number from 0 to 1, or (score, reason)."
            )
        return float(score), as_text(reason or f"{name} returned {score}.")

    def _call(self, function: Callable[..., Any], case: Case) -> Any:
        if not inspect.iscoroutine(returned := function(case, **self.options)):
            return returned
        import asyncio

        return asyncio.run(returned)


def _describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {shorten(str(error), 300)}"


@cache
def _load(source: str, folder: Path) -> ModuleType:
    path = folder / source if source.endswith(".py") else None
    # Its folder goes last on the path, so that a file there cannot hide an installed package.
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
