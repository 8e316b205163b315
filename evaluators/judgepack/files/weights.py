"""How many logged requests a sampled case stands for."""

from judgepack.core.case import Case
from judgepack.files.source import Source
from judgepack.files.values import quoted, to_number

WEIGHT = "sample_weight"


def weight_of(case: Case, source: Source) -> float | None:
    given = case.metadata.get(WEIGHT)
    try:
        if (weight := to_number(given)) is None or weight > 0:
            return weight
    except ValueError:
        pass
    raise source.error(f"case {case.id}: the {WEIGHT} {quoted(given)} is not above 0.")
