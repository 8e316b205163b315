"""Join the rows that together make one case: a chat's messages, or a trace's spans."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from judgepack.core.chat import first
from judgepack.files.formats.rows import Row, find
from judgepack.files.names import CASE, ORIGINS, fold_column, matching
from judgepack.files.values import from_cell, is_blank, to_name

WHOLE = "whole conversation"
"""The key that marks a joined chat, all of whose assistant turns are judged."""

_SESSION = "conversationid sessionid chatid dialogid dialogueid threadid 会话id 对话id 会话编号 id"
_ROLE = "role speaker sender author from 角色 发言人 说话人 发送方"
_TEXT = "content text message utterance 内容 消息 消息内容"
_ORDER = "turn turnid seq index order timestamp time createdat 序号 轮次 时间"
_TIME = r"(?P<date>.{0,20}?)(?P<hour>\d\d?):(?P<rest>\d\d(:\d\d(\.\d+)?)?) ?(?P<half>[ap]m)?"
_OF_A_CALL = ("tool_calls", "tool_call_id", "name")


def grouped(rows: Iterable[Row]) -> Iterator[Row]:
    """Join rows into chats or traces if the first row calls for it. They need not be adjacent."""
    rows = iter(rows)
    if (head := next(rows, None)) is None:
        return
    rows, names = chain([head], rows), list(head.values)
    columns = [matching(names, usual.split()) for usual in (_SESSION, _ROLE, _TEXT)]
    if "resourceSpans" in names or ("attributes" in names and "name" in names):
        yield from _traces(rows)
    elif all(columns[1:]) and not matching(names, [*CASE["output"], *CASE["messages"]]):
        if not columns[0]:
            raise head.error("has one message a row. Add a 'conversation_id' column to join them.")
        yield from _chats(rows, *(found[0] for found in columns))
    else:
        yield from rows


def _chats(rows: Iterable[Row], session: str, role: str, text: str) -> Iterator[Row]:
    chats: dict[str, list[Row]] = {}
    name = None
    for row in rows:
        # A sheet with merged cells has the id on the first message only.
        name = to_name(row.values.get(session)) or name
        if name is None or is_blank(row.values.get(role)):
            raise row.error(f"a message needs its '{session}' and its '{role}'. Fill them in.")
        chats.setdefault(name, []).append(row)
    for name, messages in chats.items():
        turns = [
            {key: from_cell(row.get(key)) for key in _OF_A_CALL if row.get(key)}
            | {"role": row.values[role], "content": row.values.get(text)}
            for row in _in_order(messages)
        ]
        shared = {
            key: value
            for row in reversed(messages)
            for key, value in row.values.items()
            if key not in (session, role, text, *_OF_A_CALL) and not is_blank(value)
            if fold_column(key) not in ["id", *_ORDER.split()]
        }
        own = {"id": name, "messages": turns, WHOLE: True}
        origins = {"id": session, "messages": f"{role} + {text}"}
        yield messages[0]._replace(values=shared | own | {ORIGINS: origins})


def _in_order(messages: list[Row]) -> list[Row]:
    """The messages in time order, since exports often have the newest first."""
    for column in matching(messages[0].values, _ORDER.split()):
        if keys := _sort_keys([to_name(row.values.get(column)) or "" for row in messages]):
            places = range(len(keys))
            # Messages with equal times follow the direction of the rest of the file.
            order = sorted(reversed(places) if keys[0] > keys[-1] else places, key=keys.__getitem__)
            return [messages[at] for at in order]
    return messages


def _sort_keys(texts: list[str]) -> list[list[float]] | None:
    """Sort keys for numbers, or for times whose dates are year-first or all equal. Else None."""
    if all(re.fullmatch(r"\d+(\.\d+)?", text) for text in texts):
        return [[float(text)] for text in texts]
    times = [found for text in texts if (found := re.match(_TIME, text, re.IGNORECASE))]
    dates = [re.findall(r"\d+", time["date"]) for time in times]
    is_clear = all(date == dates[0] for date in dates) or all(d and len(d[0]) == 4 for d in dates)
    if len(times) < len(texts) or not is_clear:
        return None
    keys = []
    for date, time in zip(dates, times, strict=True):
        hour, half = int(time["hour"]), (time["half"] or "").lower()
        hour = hour % 12 + 12 * (half == "pm") if half else hour
        keys.append([*map(float, date), hour, *map(float, time["rest"].split(":"))])
    return keys


def _traces(rows: Iterable[Row]) -> Iterator[Row]:
    traces: dict[Any, tuple[Row, list[Any]]] = {}
    for row in rows:
        nested = [
            span
            for resource in row.values.get("resourceSpans", ())
            for scope in resource.get("scopeSpans", ())
            for span in scope.get("spans", ())
        ]
        for span in nested if "resourceSpans" in row.values else [row.values]:
            name = (
                first(span, ("traceId", "trace_id")) or find(span, "context.trace_id") or row.line
            )
            traces.setdefault(name, (row, []))[1].append(span)
    for name, (row, spans) in traces.items():
        yield row._replace(values={"id": name, "otel_spans": spans})
