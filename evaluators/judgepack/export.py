"""Training data: preferences that held, and the views that the consistency loss compares."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypedDict

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from judgepack.consistency.audit.ballots import collect
from judgepack.consistency.items import Lineup, Pair
from judgepack.core.case import Case
from judgepack.core.comparison import Comparison, every_way
from judgepack.core.errors import InputError, JudgeError
from judgepack.core.media import has_media
from judgepack.core.result import Usage
from judgepack.core.rubric import Rubric
from judgepack.core.text import digest, shorten
from judgepack.core.verdict import Verdict
from judgepack.judge.engine import Engine
from judgepack.judge.plan import Plan
from judgepack.judge.prompt import PairwisePrompt
from judgepack.redaction import Redactor

Reason = Literal[
    "ties", "flips", "errors", "cycles", "one_order", "duplicates", "no_prompt", "no_text"
]
Outcome = Pair | Reason
"""A comparison that held, with the winner first, or else why it is left out."""

REASONS: dict[Reason, str] = {
    "ties": "A tie, or two identical answers.",
    "flips": "The verdict changed with the order, the wording or a repeat.",
    "errors": "The judge gave no usable verdict.",
    "cycles": "The win lies on a cycle, such as a over b over c over a.",
    "one_order": "Recorded in one order only. Without recorded verdicts, the judge is asked both.",
    "duplicates": "The same two answers again.",
    "no_prompt": "The answers have no input, not the same input and context, or an image.",
    "no_text": "The cases hold no answer for a candidate, or several different ones.",
}
_AS_IT_IS = Redactor(None)


class Message(TypedDict):
    role: str
    content: str


class View(TypedDict):
    wording: str
    swapped: bool
    """Answer b is shown first."""
    prompt: list[Message]


class Views(TypedDict):
    """Every way to put one comparison."""

    item: str
    a: str
    b: str
    views: list[View]


def askable(pair: Pair, rubric: Rubric) -> bool:
    """Whether a judge would be asked. Identical or empty answers are settled without one."""
    cases = pair.first, pair.second
    differ = len({*map(_answer, cases)} - {""}) == 2
    return differ and _is_text(pair) and any(_complete(case, rubric) for case in cases)


def views_of(
    pair: Pair, rubric: Rubric, wordings: Sequence[str], redactor: Redactor = _AS_IT_IS
) -> Views:
    """The judge's own prompts, two to a wording."""
    views = []
    for one, other, wording, swapped in every_way(pair.first, pair.second, wordings):
        shown, [first, second] = redactor.request(rubric, one, other)
        question = PairwisePrompt(shown).question(first, second, wording)
        messages = [
            Message(role="system", content=question.instructions),
            Message(role="user", content=question.material),
        ]
        views.append(View(wording=wording, swapped=swapped, prompt=messages))
    a, b = (str(case.system) for case in redactor.cases(pair.first, pair.second))
    return Views(item=_item_name(pair, redactor), a=a, b=b, views=views)


def _item_name(pair: Pair, redactor: Redactor) -> str:
    """A generated name holds the start of the question and its hash, which would give it away."""
    first, second = redactor.cases(pair.first, pair.second)
    if (first.item, first.question) == (pair.first.item, pair.first.question):
        return pair.item
    asked = first.question or second.question
    return f"{first.item or shorten(asked, 40)} #{digest([asked, first.context], 10)}"


def _complete(case: Case, rubric: Rubric) -> bool:
    try:
        rubric.require_fields(case)
    except JudgeError:
        return False
    return True


def shared_prompt(pair: Pair) -> str | None:
    """What both answers respond to. A baseline may be an answer alone, and takes the other's."""
    inputs = {case.input for case in (pair.first, pair.second) if (case.input or "").strip()}
    contexts = {case.context for case in (pair.first, pair.second) if case.input or case.context}
    if len(inputs) != 1 or len(contexts) != 1 or not _is_text(pair):
        return None
    return "\n\n".join([*contexts.pop(), inputs.pop() or ""])


def _is_text(pair: Pair) -> bool:
    """Training rows hold texts alone."""
    shown = (case.shown().values() for case in (pair.first, pair.second))
    return not any(has_media(text) for each in shown for texts in each for text in texts)


@dataclass
class Judging:
    """Compares pairs live, and keeps the account."""

    judge: Engine
    usage: Usage = field(default_factory=Usage)
    errors: Counter[str] = field(default_factory=Counter)

    def plan(self, pairs: Sequence[Pair]) -> Plan:
        return self.judge.plan(
            ask
            for _, first, second in filter(shared_prompt, pairs)
            for ask in self.judge.pairwise.comparison_asks(first, second)
        )

    def _compare(self, pair: Pair) -> Comparison | None:
        return self.judge.pairwise.compare(pair.first, pair.second) if shared_prompt(pair) else None

    def outcomes(self, pairs: Sequence[Pair]) -> Iterator[Outcome]:
        for pair, comparison in zip(pairs, self.judge.map(self._compare, pairs), strict=True):
            if comparison is None:
                yield "no_prompt"
                continue
            self.usage.add(comparison.usage)
            if comparison.error:
                self.errors[comparison.error] += 1
                yield "errors"
            elif not comparison.confident:
                yield "flips"
            elif comparison.winner == "tie":
                yield "ties"
            else:
                yield pair if comparison.winner == "a" else pair.swapped()


def recorded_outcomes(lineup: Lineup, verdicts: Sequence[Verdict]) -> list[Outcome]:
    """One for each comparison in one judge's verdicts. The lineup supplies the texts."""
    given: dict[tuple[str, str, str], list[Verdict]] = {}
    for row in verdicts:
        a, b = sorted((row.first, row.second))
        given.setdefault((row.item, a, b), []).append(row)
    outcomes = [_recorded(lineup, *key, rows=given[key]) for key in sorted(given)]
    if all(outcome == "no_text" for outcome in outcomes):
        raise InputError(
            "No verdict matches the cases. A verdict's 'item' must be a case's 'item', and its "
            "'first' and 'second' must each be the 'system' of one answer to it."
        )
    return outcomes


def _recorded(lineup: Lineup, item: str, a: str, b: str, rows: list[Verdict]) -> Outcome:
    answers = [lineup.answers.get(item, {}).get(system, []) for system in (a, b)]
    # A verdict names a system, and cannot tell which of its several answers was shown.
    if any(len({case.output for case in cases}) != 1 for cases in answers):
        return "no_text"
    pair = Pair(item, answers[0][0], answers[1][0])
    if not shared_prompt(pair):
        return "no_prompt"
    if not all(row.winner for row in rows):
        return "errors"
    if len({row.first for row in rows}) < 2:
        return "one_order"
    scores = {score for ballot in collect(rows) for score in ballot.scores}
    if len(scores) > 1:
        return "flips"
    if scores == {0.5} or _answer(pair.first) == _answer(pair.second):
        return "ties"
    return pair if scores == {1} else pair.swapped()


def _answer(case: Case) -> str:
    return (case.output or "").strip()


def keep_preferences(outcomes: Iterable[Outcome]) -> tuple[list[Pair], dict[Reason, int]]:
    """The wins that are fit to train on, and how many comparisons each reason left out."""
    left_out = dict.fromkeys(REASONS, 0)
    # A node is a text, since a model in training never learns which system wrote it.
    nodes: dict[tuple[str | None, str], int] = {}
    wins: dict[tuple[int, int], Pair] = {}
    for outcome in outcomes:
        if isinstance(outcome, str):
            left_out[outcome] += 1
            continue
        winner, loser = (
            nodes.setdefault((shared_prompt(outcome), _answer(case)), len(nodes))
            for case in (outcome.first, outcome.second)
        )
        left_out["duplicates"] += (winner, loser) in wins
        wins.setdefault((winner, loser), outcome)
    if not wins:
        return [], left_out
    winners, losers = np.array(list(wins)).T
    graph = csr_array((np.ones(len(wins)), (winners, losers)), (len(nodes), len(nodes)))
    _, ring = connected_components(graph, connection="strong")
    kept = [pair for (winner, loser), pair in wins.items() if ring[winner] != ring[loser]]
    return kept, left_out | {"cycles": len(wins) - len(kept)}


def dpo_row(win: Pair, redactor: Redactor = _AS_IT_IS, *, chat: bool = False) -> dict[str, Any]:
    """TRL's preference format: plain texts, or with `chat` lists of messages."""
    win = Pair(win.item, *redactor.cases(win.first, win.second))

    def said(role: str, text: str | None) -> str | list[Message]:
        return [Message(role=role, content=text or "")] if chat else text or ""

    return {
        "prompt": said("user", shared_prompt(win)),
        "chosen": said("assistant", win.first.output),
        "rejected": said("assistant", win.second.output),
    }
