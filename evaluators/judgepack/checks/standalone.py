"""One check as a rubric of its own, which is how both hosts run it without a judge."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BeforeValidator, RootModel

from judgepack.core.check import KINDS, Check, parse_check
from judgepack.core.document import Document
from judgepack.core.errors import suggest
from judgepack.core.rubric import Rubric


class _AnyCheck(RootModel[Annotated[Check, BeforeValidator(parse_check)]]):
    pass


def rubric_of_one(
    rubric: Rubric,
    name: str | None,
    settings: Mapping[str, Any],
    threshold: float | None,
    source: str,
) -> Rubric:
    """The rubric's check of that name with `settings` applied to it, or else a new check.

    Its `min` becomes the threshold, so that a host shows the check's score even when it fails.
    """
    document = Document(source)
    if (name := name or settings.get("type")) is None:
        raise document.error([], "Give the 'name' of a check in the rubric, or a 'type'.")
    name, base = str(name), {"type": name}
    if name in rubric.checks and "type" not in settings:
        base = rubric.checks[name].model_dump(exclude_unset=True)
    elif name not in KINDS and "type" not in settings:
        hint = suggest(name, [*rubric.checks, *KINDS])
        raise document.error([], f"'{name}' is neither in the rubric nor a kind of check. {hint}")
    check = document.validate(_AnyCheck, {**base, **settings}).root
    bar = next(each for each in (threshold, check.min, rubric.threshold) if each is not None)
    counted = check.model_dump(exclude_unset=True) | {"min": None, "weight": 1}
    return document.validate(Rubric, {"threshold": bar, "checks": {name: counted}})
