"""What can go wrong, sorted by who can fix it."""

from collections.abc import Iterable

NO_OUTPUT = "The case's 'output' is missing, so there is nothing to judge."


class JudgepackError(Exception):
    """The base of every error that judgepack raises on purpose."""


class InputError(JudgepackError):
    """Bad configuration or input. The message names the file, the place and the fix."""


class StoreError(JudgepackError):
    """The store cannot be read or written."""


class JudgeError(JudgepackError):
    """One judgement could not be made. It becomes an error result, never a score."""


class UnreadableReplyError(JudgeError):
    """The judge answered, but any score taken from the reply would be a guess."""


class StopError(JudgeError):
    """No further request can succeed, as with a bad key or a spent quota."""


def suggest(name: object, known: Iterable[str]) -> str:
    """The closing sentence of an "unknown name" message."""
    import difflib

    names = list(known)
    if close := difflib.get_close_matches(str(name).lower(), names, n=1):
        return f"Did you mean '{close[0]}'?"
    return f"Choose from: {', '.join(names)}." if names else "There is none to choose from."
