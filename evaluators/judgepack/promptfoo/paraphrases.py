"""Does the provider give the same answer when the question is put in other words?"""

import sys
from collections.abc import Mapping
from typing import Any

from judgepack.core.errors import JudgepackError
from judgepack.core.result import Result
from judgepack.core.rubric import Share
from judgepack.core.text import printable
from judgepack.files.promptfoo import cases_from_results
from judgepack.promptfoo.asserts import _assert
from judgepack.promptfoo.call import Call, Options, load_config


class StabilityOptions(Options):
    answers: Any = None
    """The answers to the paraphrases."""
    answers_var: str = "paraphrase_answers"
    threshold: Share = 1


@_assert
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


def report_paraphrases(context: Mapping[str, Any]) -> None:
    """For the afterAll hook: compare the tests that share a `group` var. Silent without any."""
    from judgepack.consistency.audit.live import audit_paraphrases
    from judgepack.consistency.stability import judge_if_set
    from judgepack.report.audit import describe_paraphrases
    from judgepack.report.terminal import show

    try:
        judge = judge_if_set(load_config((context.get("config") or {}).get("basePath")))
        if audit := audit_paraphrases(judge, cases_from_results(context["results"])):
            show(describe_paraphrases(audit), stderr=True)
    except JudgepackError as error:
        print(f"judgepack cannot compare paraphrases: {printable(str(error))}", file=sys.stderr)
