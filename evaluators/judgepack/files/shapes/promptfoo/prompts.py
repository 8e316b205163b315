"""Short names for the prompts of a promptfoo suite."""

import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from judgepack.core.text import shorten

# promptfoo labels a prompt from a file as "path: content", or "path:function".
_FROM_FILE = re.compile(
    r"(?P<path>(?:[A-Z]:)?(?:[^\n:]{0,300}[/\\][^\n:/\\]{1,100}|[^\s:]{1,100})"
    r"\.(?:txt|md|j2|jsonl?|ya?ml|csv|py|[cm]?[jt]s)(?::[\w.]+)?)(?:: |\Z)"
)


def prompt_names(labels: Mapping[int, str]) -> dict[int, str]:
    """Name each prompt by its file if it has one, so editing it does not rename the system."""
    paths = {
        column: PurePosixPath(found["path"].replace("\\", "/"))
        for column, label in labels.items()
        if (found := _FROM_FILE.match(label))
    }
    names = {column: shorten(label, 60) for column, label in labels.items()}
    for column, path in paths.items():
        has_twin = any(other != path and other.name == path.name for other in paths.values())
        names[column] = f"{path.parent.name}/{path.name}" if has_twin else path.name
    return names
