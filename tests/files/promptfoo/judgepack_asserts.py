"""Gives the case that a live assert sees as its reason, so that the results file records it."""

from judgepack.files.shapes.promptfoo.call import case_from_call


def rubric(output, context):
    case = case_from_call(output, context, context["config"])
    reason = case.model_dump_json(include={"input", "messages", "output", "context", "reference"})
    return {"pass": True, "score": 1, "reason": reason}
