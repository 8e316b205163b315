"""One line that says what produced a result, in a fixed order with the version last."""

import re

from judgepack.core.version import __version__

_ORIGIN = re.compile(r";(at|served)=([^;+]*)")


def sign(**fields: str) -> str:
    fields["judgepack"] = __version__
    return "|".join(f"{name}:{value.replace('|', '/')}" for name, value in fields.items() if value)


def read_signature(signature: str) -> dict[str, str]:
    return dict(part.partition(":")[::2] for part in signature.split("|"))


def with_origin(sent: str, *, at: str = "", served: str = "") -> str:
    """Append to a request's settings the hash of its URL, or the model named in its reply."""
    origin = {"at": at, "served": re.sub(r"[;+\s]", "_", served)}
    return sent + "".join(f";{name}={value}" for name, value in origin.items() if value)


def split_origin(sent: str) -> dict[str, str]:
    """The signature's fields for the settings of one request, or of several joined by "+"."""
    fields = {"at": set(), "served": set(), "sent": set(_ORIGIN.sub("", sent).split("+"))}
    for name, value in _ORIGIN.findall(sent):
        fields[name].add(value)
    return {name: "+".join(sorted(values)) for name, values in fields.items()}
