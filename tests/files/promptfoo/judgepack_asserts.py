"""Gives the case that a live assert sees as its reason, so that the results file records it."""

from judgepack.files.promptfoo import case_from_vars


def rubric(output, context):
    names = {"context": context["config"]["context_var"]}
    case = case_from_vars(output, context["prompt"], context["vars"], names)
    reason = case.model_dump_json(include={"input", "output", "context", "reference"})
    return {"pass": True, "score": 1, "reason": reason}
