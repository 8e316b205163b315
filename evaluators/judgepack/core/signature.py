"""One line that says what produced a result, in a fixed order with the version last."""

from judgepack.core.version import __version__


def sign(**fields: str) -> str:
    fields["judgepack"] = __version__
    return "|".join(f"{name}:{value.replace('|', '/')}" for name, value in fields.items() if value)


def read_signature(signature: str) -> dict[str, str]:
    return dict(part.partition(":")[::2] for part in signature.split("|"))
