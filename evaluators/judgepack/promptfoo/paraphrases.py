"""Does the provider give the same answer when the question is put in other words?"""

from typing import Any

from judgepack.core.result import Result
from judgepack.core.rubric import Share
from judgepack.promptfoo.asserts import as_assert
from judgepack.promptfoo.call import Call
from judgepack.promptfoo.options import Options


class StabilityOptions(Options):
    answers: Any = None
    """The answers to the paraphrases."""
    answers_var: str = "paraphrase_answers"
    threshold: Share = 1


@as_assert
def stability(call: Call) -> Result:
    """Pass if the answer says what the given answers to the question's paraphrases say."""
    from judgepack.consistency.stability import as_cases, same_answer

    options = call.options(StabilityOptions)
    given = call.vars.get(options.answers_var) if options.answers is None else options.answers
    case, others = call.case(options), as_cases(given)
    # Choices need no judge, and so must not need one to be set.
    result = same_answer(None, case, others, options.threshold)
    if result.error and others:
        return same_answer(call.judge(options, threshold=None), case, others, options.threshold)
    return result
