"""Find out whether an endpoint cut a prompt, where its count of tokens leaves that in doubt.

A server that cuts counts the same however long the prompt is. One that reads it all counts more
when words are added.
"""

import secrets
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from judgepack.llm.dialect import Body
from judgepack.llm.reply import Reply, fewest_tokens, is_too_few, tokens_read

_ADDED_WORDS = 32
_WINDOW_STEPS = (1000, 1024)
_FEWEST_KEPT = 1023


def with_truncation_tested(
    reply: Reply, sent: Body, text: str, post: Callable[[Body], Any]
) -> Reply:
    """The reply, with `cut` set if the token count looked suspect. `text` is the prompt."""
    read = reply.tokens_read
    if not read or not (is_too_few(read, text) or _fills_a_window(read)):
        return reply
    # The first count may leave out cached tokens, and then it takes two more to compare.
    for times in (1, 2):
        longer = tokens_read(post(_lengthened(sent, times * _ADDED_WORDS)))
        if not longer:
            return reply
        if 0.75 * _ADDED_WORDS <= longer - read <= 3 * _ADDED_WORDS:
            # A server that drops whole blocks counts added words too, but far too few in all.
            return replace(reply, cut=longer < fewest_tokens(text) / 2)
        if longer == read:
            break
        read = longer
    return replace(reply, cut=True)


def _fills_a_window(read: int) -> bool:
    """Servers keep a window, or one token less. Ollama keeps half of it and two or three more."""
    return read >= _FEWEST_KEPT and any((read + 1) % step <= 4 for step in _WINDOW_STEPS)


def _lengthened(sent: Body, words: int) -> Body:
    """A random number comes first, so that no part of the prompt is in the server's cache."""
    added = f"{secrets.randbelow(10**8):08}{' the' * words}\n\n"
    first, *others = sent["messages"]
    content = first["content"]
    longer = (
        added + content if isinstance(content, str) else [{"type": "text", "text": added}, *content]
    )
    return sent | {"messages": [first | {"content": longer}, *others]}
