"""The copy of the judged case that is saved in a host's result, for later commands to read."""

from collections.abc import Mapping, Sequence
from typing import Any

from judgepack.core.case import SHOWN, Case
from judgepack.core.rubric import Rubric
from judgepack.core.text import fold

_JUDGED = {*SHOWN, "messages", "images", "cannot_judge"}


def kept_case(case: Case, rubric: Rubric | None) -> dict[str, Any]:
    """The case to save, with only the metadata that the rubric reads, as it may hold secrets."""
    parts = rubric.parts.values() if rubric else ()
    needed = {fold(name) for part in parts for name in part.needs} | {"thinking"}
    metadata = {name: value for name, value in case.metadata.items() if fold(name) in needed}
    shown = case.model_copy(update={"metadata": metadata})
    return shown.model_dump(include={*_JUDGED, "metadata"}, exclude_defaults=True)


def merged(judged: Sequence[tuple[Case, Mapping[str, Any] | None]]) -> Case:
    """One case for a test, with the options of each of its asserts.

    An assert that judged other texts, as after a transform, has those under `case`.
    """
    main = next(
        (case for case, options in judged if not (options or {}).get("assert")), judged[0][0]
    )
    asserts: list[dict[str, Any]] = []
    metadata: dict[str, Any] = {}
    for case, options in judged:
        metadata |= case.metadata
        differs = {name for name in _JUDGED if getattr(case, name) != getattr(main, name)}
        own = {**(options or {}), **({"case": case.model_dump(include=differs)} if differs else {})}
        if options is not None and own not in asserts:
            asserts.append(own)
    # Asserts with no options are the default, so they need not be recorded.
    kept = tuple(asserts) if any(asserts) else ()
    return main.model_copy(update={"asserts": kept, "metadata": metadata | main.metadata})
