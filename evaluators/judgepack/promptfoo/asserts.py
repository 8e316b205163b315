"""The asserts. An error is raised, because `not-python` would turn a returned fail into a pass."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

from judgepack.core.errors import JudgeError, JudgepackError
from judgepack.core.result import Result
from judgepack.core.text import printable
from judgepack.files.promptfoo import ERROR_MARK
from judgepack.promptfoo.call import Call
from judgepack.promptfoo.options import BaselineOptions, Options

Assert = Callable[[Any, Mapping[str, Any]], dict[str, Any]]


def as_assert(judge: Callable[[Call], Result]) -> Assert:
    @wraps(judge, assigned=("__name__", "__doc__"))
    def run(output: Any, context: Mapping[str, Any]) -> dict[str, Any]:
        try:
            result = judge(Call(output, context))
        except JudgepackError as error:
            message = str(error)
        else:
            if result.error is None:
                return _grading(result)
            message = result.explain()
        # On one line, since promptfoo takes the last line of a traceback as its headline.
        raise JudgeError(ERROR_MARK + " ".join(printable(message).split()))

    return run


@as_assert
def rubric(call: Call) -> Result:
    """Score the answer on every dimension of the rubric, in one request."""
    options = call.options(Options)
    return call.judge(options).score(call.case(options))


@as_assert
def pairwise(call: Call) -> Result:
    """Pass if the answer is at least as good as the baseline, judged in both orders."""
    from judgepack.consistency.baseline import against_baseline

    return _with_baseline(call, against_baseline)


@as_assert
def consistency(call: Call) -> Result:
    """Pass if the preference between answer and baseline survives a swap and a rewording."""
    from judgepack.consistency.baseline import preference_consistency

    return _with_baseline(call, preference_consistency)


def _with_baseline(call: Call, compare: Callable[..., Result]) -> Result:
    options = call.options(BaselineOptions)
    baseline = call.vars.get(options.baseline_var) if options.baseline is None else options.baseline
    threshold = [] if options.threshold is None else [options.threshold]
    return compare(call.judge(options, threshold=None), call.case(options), baseline, *threshold)


def _grading(result: Result) -> dict[str, Any]:
    usage = result.usage
    return {
        "pass": result.passed,
        "score": result.score,
        "reason": printable(result.explain()),
        "namedScores": {name: mark.normalised for name, mark in result.marks.items()},
        "componentResults": [
            {
                "pass": mark.passed,
                "score": mark.normalised,
                "reason": printable(mark.reason.strip()),
                "assertion": {"type": "python", "value": name},
            }
            for name, mark in result.marks.items()
        ],
        "tokensUsed": {
            "total": usage.prompt_tokens + usage.completion_tokens + usage.stored_tokens,
            "prompt": usage.prompt_tokens,
            "completion": usage.completion_tokens,
            "cached": usage.stored_tokens,
            "numRequests": usage.requests,
        },
        "metadata": {"judgepack": result.to_json() | {"usage": usage.to_json()}},
    }
