"""The asserts. An error is raised, because `not-python` would turn a returned fail into a pass."""

from collections.abc import Callable, Mapping
from typing import Any

from judgepack.core.errors import JudgeError, JudgepackError
from judgepack.core.result import Result
from judgepack.core.text import printable
from judgepack.files.shapes.promptfoo.call import ERROR_MARK
from judgepack.promptfoo.call import Call
from judgepack.promptfoo.thresholds import score_that_fails

Assert = Callable[[Any, Mapping[str, Any]], dict[str, Any]]


def _assert(kind: str, summary: str) -> Assert:
    def run(output: Any, context: Mapping[str, Any]) -> dict[str, Any]:
        call = Call(kind, output, context)
        try:
            result, kept = call.run()
        except JudgepackError as error:
            message = str(error)
        else:
            if result.error is None:
                return _grading(result, kept)
            message = result.explain()
        # On one line, since promptfoo takes the last line of a traceback as its headline.
        message = ERROR_MARK + " ".join(printable(message).split())
        if (score := score_that_fails(context.get("test") or {}, call.could_be)) is None:
            raise JudgeError(message)
        return {"pass": False, "score": score, "reason": message}

    run.__name__, run.__doc__ = kind, summary
    return run


rubric = _assert("rubric", "Score the answer on every dimension of the rubric, in one request.")
check = _assert("check", "Run the rubric's check called `name`, or the one that `type` describes.")
pairwise = _assert("pairwise", "Pass if the answer is at least as good as the baseline.")
consistency = _assert("consistency", "Pass if that preference survives a swap and a rewording.")
stability = _assert("stability", "Pass if the answers to the question's paraphrases say the same.")


def _grading(result: Result, kept: Mapping[str, Any]) -> dict[str, Any]:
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
        "metadata": {"judgepack": result.to_json() | {"usage": usage.to_json(), **kept}},
    }
