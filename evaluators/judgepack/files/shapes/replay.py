"""What a system must be sent to answer a logged case again."""

from itertools import takewhile

from judgepack.core.case import Case, squeezed
from judgepack.core.media import with_urls
from judgepack.core.message import Message, transcript
from judgepack.files.shapes.promptfoo.call import JOINER


def turns_to_send(case: Case) -> list[Message]:
    """The conversation up to the user's last words."""
    turns = list(case.messages) or [Message("user", case.input)]
    if _has_own_input(case):
        said = _as_printed("".join(turn.content or "" for turn in turns), case)
        is_there = _as_printed(case.input or "", case) in said
        return turns if is_there else [*turns, Message("user", case.input)]
    asking = [at for at, step in enumerate(case.steps or ()) if step.role == "user"]
    if not (case.steps and asking):
        return turns
    if case.steps[asking[0]] == turns[-1] and sum(turn.role == "user" for turn in turns) == 1:
        # Where the assistant spoke first, the opening holds a copy of the user's first turn.
        turns.pop()
    return [*turns, *case.steps[: asking[-1] + 1]]


def last_question(case: Case) -> str:
    """What the user said last, in one message or several, without any template around it."""
    if _has_own_input(case):
        return case.input or ""
    closing = takewhile(lambda turn: turn.role == "user", reversed(turns_to_send(case)))
    return "\n".join(reversed([turn.content or "" for turn in closing])) or case.user_turns[-1]


def user_turns(case: Case) -> list[str]:
    """All that the user said, also where the input is only the last question of a chat."""
    said = [turn.content or "" for turn in case.messages if turn.role == "user"]
    if len(said) > 1 and _as_printed(case.input or "", case).endswith(_as_printed(said[-1], case)):
        return said
    return case.user_turns


def _has_own_input(case: Case) -> bool:
    return bool(case.messages) and case.input != transcript(case.messages)


def _as_printed(text: str, case: Case) -> str:
    return squeezed(with_urls(text, case.images)).replace(JOINER, "")
