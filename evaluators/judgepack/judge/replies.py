"""Take the scores or the winner out of a judge's reply, or refuse to guess."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from judgepack.core.errors import UnreadableReplyError
from judgepack.core.rubric import Scale
from judgepack.core.text import as_text, fold, shorten
from judgepack.judge.loose_json import OBJECT_START, BrokenJsonError, Members, read_object
from judgepack.llm.reply import Reply

MAX_CHARACTERS = 1_000_000
_MAX_OBJECTS = 200
_MAX_WRAPPERS = 4

_THOUGHT = "(?:think|thinking|thought|reasoning)"
_thought_end = re.compile(rf"[<\[]/{_THOUGHT}[>\]]", re.IGNORECASE)
_thought_or_object = re.compile(
    rf"(?P<open><{_THOUGHT}>|\[THINK\])|(?P<close>{_thought_end.pattern})|{OBJECT_START}",
    re.IGNORECASE,
)
_ignorable = re.compile(r"""[\s"'\\]+""")
_number = re.compile(r"([+-]?[0-9]{1,9})(?:\.0{1,9})?(?: ?/ ?([0-9]{1,9}))? ?分?")
_score_value = re.compile(r'"score"\s*+:\s*+"?(-?[0-9]+)')
_winner_value = re.compile(r'"winner"\s*+:\s*+"(\w+)')

_SCORE = ("score", "分数", "得分", "评分")
_REASON = ("reason", "reasoning", "explanation", "理由", "原因")
_WINNER = ("winner", "胜者")
_YES_NO = {"yes": 1, "true": 1, "是": 1, "no": 0, "false": 0, "否": 0}
_WINNERS = {"a": "A", "b": "B", "tie": "TIE", "平局": "TIE"}


def read_reply(reply: Reply, schema: Mapping[str, Any], judged: str) -> dict[str, Any]:
    """What the schema asked for, in the form that the store keeps."""
    fields = schema["properties"]
    first = next(iter(fields.values()))
    parsed: dict[str, Any]
    if first["type"] == "object":
        score = first["properties"]["score"]
        levels = score.get("enum") or [score["minimum"], score["maximum"]]
        parsed = {
            "scores": read_scores(reply.text, list(fields), Scale(levels[0], levels[-1]), judged)
        }
        probabilities = reply.probabilities(_score_value)[-len(fields) :]
    else:
        parsed = read_winner(reply.text, judged)
        probabilities = reply.probabilities(_winner_value)[-1:]
    return parsed | {"probability": min(probabilities)} if probabilities else parsed


def read_scores(
    reply: str, names: Sequence[str], scale: Scale, judged: str = ""
) -> dict[str, dict[str, Any]]:
    """Each dimension's score and reason. `judged` is the text that the judge may be quoting."""
    wanted = {fold(name): name for name in names}
    objects = _own_objects(reply, judged, [*names, *_SCORE])
    candidates = [candidate for each in objects for candidate in _unwrap(each, tuple(wanted))]
    if not candidates and len(names) == 1 and len(objects) == 1:
        candidates = [Members([(names[0], objects[0])])]

    marks: dict[str, dict[str, Any]] = {}
    complete = False
    for candidate in candidates:
        given = [(wanted[fold(key)], entry) for key, entry in candidate if fold(key) in wanted]
        claims = [
            (name, score, reason)
            for name, entry in given
            for reason in [_step(entry) + _reason(entry)]
            for score in _scores(entry)
        ]
        if len(candidates) > 1 and not any(_looks_like_score(score) for _, score, _ in claims):
            continue  # The schema or the template, echoed beside the scores.
        complete |= {name for name, _, _ in claims} == set(names)
        for name, score, reason in claims:
            mark = {"score": _level(score, name, scale), "reason": reason}
            if marks.setdefault(name, mark)["score"] != mark["score"]:
                raise UnreadableReplyError(f"it gave '{name}' two different scores")
    if not complete:
        missing = ", ".join(f"'{name}'" for name in names if name not in marks)
        raise UnreadableReplyError(
            f"it gave no score for {missing}" if missing else "it was not one JSON object"
        )
    return {name: marks[name] for name in names}


def read_winner(reply: str, judged: str = "") -> dict[str, str]:
    """A, B or TIE, from the field meant for it and from nowhere else."""
    objects = _own_objects(reply, judged, _WINNER)
    reasons: dict[str, str] = {}
    for candidate in (inner for each in objects for inner in _unwrap(each, _WINNER)):
        for value in _values(candidate, _WINNER):
            word = fold(str(value)).removeprefix("answer").removeprefix("回答")
            if word not in _WINNERS:
                raise UnreadableReplyError(f"its winner, {_quote(value)}, is not A, B or TIE")
            reasons.setdefault(_WINNERS[word], _reason(candidate))
    if len(reasons) != 1:
        raise UnreadableReplyError(f"it named {'more than one' if reasons else 'no'} 'winner'")
    [(winner, reason)] = reasons.items()
    return {"winner": winner, "reason": reason}


def _own_objects(reply: str, judged: str, keys: Sequence[str]) -> list[Members]:
    """The objects that the judge gave as its answer: no drafts, and nothing it only quoted."""
    if len(reply) > MAX_CHARACTERS:
        raise UnreadableReplyError(f"it was over {MAX_CHARACTERS:,} characters long")
    source = _ignorable.sub("", judged) if "{" in judged or "｛" in judged else ""
    pieces = _pieces(reply)
    own = [piece for piece in pieces if not source or _ignorable.sub("", piece[0]) not in source]
    if not own:
        raise UnreadableReplyError(
            "it only quoted the text being judged" if pieces else "it held no JSON object"
        )
    # A wanted key outside any whole object means that one was cut off, or closed too early.
    fragment = re.compile(rf"""(?:{"|".join(map(re.escape, keys))})["'”]\s*+[:：]""", re.IGNORECASE)
    if any(members is None and fragment.search(text) for text, members in own):
        raise UnreadableReplyError("its JSON was incomplete or malformed")
    if objects := [members for _, members in own if members is not None]:
        return objects
    raise UnreadableReplyError("it held no JSON object of its own")


def _pieces(reply: str) -> list[tuple[str, Members | None]]:
    """What follows the reasoning, split into whole objects and the text around them."""
    pieces: list[tuple[str, Members | None]] = []
    at = 0
    for _ in range(_MAX_OBJECTS):
        if not (found := _thought_or_object.search(reply, at)):
            return [*pieces, (reply[at:], None)] if pieces else []
        if found["open"] or found["close"]:
            if not (end := _thought_end.search(reply, found.start())):
                raise UnreadableReplyError("it never finished its reasoning")
            pieces, at = [], end.end()
            continue
        pieces.append((reply[at : found.start()], None))
        members = None
        try:
            members, at = read_object(reply, found.start())
        except BrokenJsonError as broken:
            end = _thought_end.search(reply, found.start(), broken.position + 20)
            at = end.start() if end else broken.position
        pieces.append((reply[found.start() : at], members))
    raise UnreadableReplyError(f"it held more than {_MAX_OBJECTS} objects")


def _unwrap(value: Any, keys: Sequence[str], depth: int = 0) -> Iterator[Members]:
    """The outermost objects that hold any of the keys."""
    if isinstance(value, Members) and _values(value, keys):
        yield value
    elif isinstance(value, list) and depth < _MAX_WRAPPERS:
        for inner in (each for _, each in value) if isinstance(value, Members) else value:
            yield from _unwrap(inner, keys, depth + 1)


def _values(members: Members, keys: Sequence[str]) -> list[Any]:
    return [value for key, value in members if fold(key) in keys]


def _scores(entry: Any) -> list[Any]:
    return _values(entry, _SCORE) if isinstance(entry, Members) else [entry]


def _reason(entry: Any) -> str:
    reasons = _values(entry, _REASON) if isinstance(entry, Members) else []
    return next((as_text(each).strip() for each in reasons if isinstance(each, str)), "")


def _step(entry: Any) -> str:
    """The step that the judge blames, in the form that starts a reason."""
    given = _values(entry, ["step"]) if isinstance(entry, Members) else []
    found = re.search(r"[1-9][0-9]{0,5}", _plain(given[0])) if given else None
    return f"[{found[0]}] " if found else ""


def _plain(score: Any) -> str:
    text = str(score) if isinstance(score, str | bool) else ""
    return unicodedata.normalize("NFKC", text).strip().lower()


def _looks_like_score(score: Any) -> bool:
    return _plain(score) in _YES_NO or re.match("[+-]?[0-9]", _plain(score)) is not None


def _level(score: Any, name: str, scale: Scale) -> int:
    text = _plain(score)
    if scale == (0, 1) and text in _YES_NO:
        return _YES_NO[text]
    number = _number.fullmatch(text)
    if number and int(number[2] or scale.high) == scale.high and scale.holds(int(number[1])):
        return int(number[1])
    raise UnreadableReplyError(
        f"its score for '{name}', {_quote(score)}, is not a whole number "
        f"from {scale.low} to {scale.high}"
    )


def _quote(value: Any) -> str:
    # The judge is told the fault, so the judged text must not get its tags back this way.
    text = "a list or object" if isinstance(value, list) else shorten(as_text(value), 20)
    return re.sub("[<>]", "", text)
