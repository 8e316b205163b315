"""One definition of a good answer for promptfoo and DeepEval, with a judge that is measured."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from judgepack.core.version import __version__ as __version__

if TYPE_CHECKING:
    from judgepack.core.case import Case as Case
    from judgepack.core.config import Config as Config
    from judgepack.core.errors import InputError as InputError
    from judgepack.core.errors import JudgeError as JudgeError
    from judgepack.core.errors import JudgepackError as JudgepackError
    from judgepack.core.result import Result as Result
    from judgepack.core.rubric import Rubric as Rubric
    from judgepack.judge.judge import Judge as Judge

# promptfoo starts a new Python for every assert, so nothing loads before it is used.
_HOMES = {
    "Case": "core.case",
    "Config": "core.config",
    "InputError": "core.errors",
    "Judge": "judge.judge",
    "JudgeError": "core.errors",
    "JudgepackError": "core.errors",
    "Result": "core.result",
    "Rubric": "core.rubric",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'judgepack' has no attribute '{name}'")
    return getattr(import_module(f"judgepack.{_HOMES[name]}"), name)
