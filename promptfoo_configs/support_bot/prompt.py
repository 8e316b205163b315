"""promptfoo's prompt: a system message, any earlier turns, and the question in a template."""

from bot import SYSTEM, TEMPLATE


def messages(context):
    given = context["vars"]
    asked = TEMPLATE.format(language=given["language"], question=given["question"])
    if photo := given.get("photo"):
        asked = [
            {"type": "text", "text": asked},
            {"type": "image_url", "image_url": {"url": photo}},
        ]
    earlier = given.get("earlier", [])
    return [{"role": "system", "content": SYSTEM}, *earlier, {"role": "user", "content": asked}]
