"""The report of `judgepack diff`."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from judgepack.core.case import Case
from judgepack.core.result import Result
from judgepack.report.blocks import (
    Excerpts,
    Intervals,
    Notes,
    Report,
    Table,
    Tone,
    count,
    interval,
    number,
    some,
    spending,
)
from judgepack.report.cases import answer_texts, request_texts
from judgepack.workflows.changes import Move
from judgepack.workflows.diff import Diff, Shift
from judgepack.workflows.paired_runs import Pair

Excerpt = tuple[str, dict[str, str]]

_SIGNED = "+z.3f"
_MOST_ROWS = 40
_MOST_ERRORS = 5
_MOST_CASES = 200
_CAUSES = {"overall": "the overall score", "preference": "the judge's preference"}
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "undecided": "neutral"}


def describe(diff: Diff) -> Report:
    scores = [shift for shift in diff.shifts if shift.base is not None]
    parts = [shift for shift in scores if shift.kind != "strata"]
    groups = sorted(
        (shift for shift in scores if shift.kind == "strata"),
        key=lambda shift: (shift.verdict != "worse", shift.delta.value),
    )
    more = f"--json lists all {len(groups):,}." if len(groups) > _MOST_ROWS else ""
    note = (
        "Scores run from 0 to 1. The overall interval holds at 95%. The others, strata included, "
        "hold at 95% all together. A case that fails a gate scores 0 overall, so the overall "
        "score can be below every dimension."
    )
    critical = [
        (f"{case.id} fails {gate}", _texts(case, before, after, gate))
        for case, gate, before, after in diff.runs.critical
    ]
    moves = {way: [m for m in diff.moves if m.outcome == way] for way in ("worse", "better")}
    return Report(
        "Diff",
        _conclusion(diff),
        "bad" if diff.incomplete else _TONES[diff.verdict],
        [
            _cases("Critical failures", critical, 5),
            _table("Scores", parts, note + " Cases are weighted by traffic." * diff.runs.weighted),
            _table("Strata", groups[:_MOST_ROWS], more),
            Intervals("Changes", [(s.name, s.delta) for s in parts + groups[:_MOST_ROWS]], 0),
            _moves(diff),
            _cases("Newly failing", list(map(_flip, diff.flipped("fails"))), 5),
            _cases("Judged worse", list(map(_move, moves["worse"])), 5),
            _cases("Newly passing", list(map(_flip, diff.flipped("passes"))), 2),
            _cases("Judged better", list(map(_move, moves["better"])), 2),
            Notes("Not compared", list(_left_out(diff))),
        ],
        list(_footer(diff)),
    )


def _conclusion(diff: Diff) -> str:
    lead = {"worse": "Worse", "better": "Better", "undecided": "Undecided: no drop is shown"}
    causes = [_CAUSES.get(s.kind, s.name) for s in diff.shifts if s.verdict == "worse"]
    if critical := {case.id for case, *_ in diff.runs.critical}:
        causes.insert(0, f"a critical gate ({count(len(critical), 'case')})")
    parts = [lead[diff.verdict] + (f" on {some(causes)}." if causes else ".")]
    if diff.incomplete:
        parts = [f"Incomplete: {_lacking(diff)}", *(parts if causes else [])]
    if rates := diff.pass_rates:
        weighted = ", weighted by traffic," if diff.runs.weighted else ""
        parts.append(
            f"The pass rate{weighted} went from {rates['base']:.1%} to {rates['new']:.1%}."
        )
    if (delta := diff.shifts[0].delta).n:
        parts.append(
            f"The mean score changed by {interval(delta, _SIGNED)} over {count(delta.n, 'case')}. "
            f"Newly failing: {len(diff.flipped('fails')):,}. "
            f"Newly passing: {len(diff.flipped('passes')):,}."
        )
    if diff.moves:
        outcomes = Counter(move.outcome for move in diff.moves)
        parts.append(f"Judged worse: {outcomes['worse']:,}. Judged better: {outcomes['better']:,}.")
    return " ".join(parts)


def _lacking(diff: Diff) -> str:
    if not diff.compared:
        return "no case could be compared."
    if diff.missing > diff.rules.max_missing:
        return (
            f"{diff.missing:.1%} of cases are missing or have errors, "
            f"and the limit is {diff.rules.max_missing:.1%}."
        )
    return (
        f"only {diff.compared:,} of the new run's {count(diff.new_cases, 'case')} could be "
        "compared. Give a base run of the same tests, or raise --max-missing."
    )


def _table(title: str, shifts: list[Shift], note: str) -> Table:
    rows = [
        [
            shift.name,
            number(shift.base, ".3f"),
            number(shift.new, ".3f"),
            interval(shift.delta, _SIGNED),
            f"{shift.delta.n:,}",
            shift.verdict,
        ]
        for shift in shifts
    ]
    return Table(title, ["", "Base", "New", "Change", "Cases", "Verdict"], rows, note)


def _moves(diff: Diff) -> Table:
    outcomes = Counter(move.outcome for move in diff.moves)
    names = [
        n for n in ("identical", "skipped", "better", "level", "worse", "error") if outcomes[n]
    ]
    return Table(
        "Changed answers",
        ["Outcome", "Cases"],
        [[name, f"{outcomes[name]:,}"] for name in names],
        f"Better less worse, as a share of all: {interval(diff.shifts[-1].delta, '+z.1%')}.",
    )


def _cases(title: str, cases: list[Excerpt], in_brief: int) -> Excerpts:
    if len(cases) > _MOST_CASES:
        title += f": the first {_MOST_CASES} of {len(cases):,} (--out has all)"
    return Excerpts(title, cases[:_MOST_CASES], in_brief)


def _flip(pair: Pair) -> Excerpt:
    assert pair.scored
    before, after = pair.scored
    shared = [name for name in after.marks if name in before.marks]
    moved_most = max(
        shared,
        key=lambda name: (
            before.marks[name].failed_gate != after.marks[name].failed_gate,
            abs(before.marks[name].normalised - after.marks[name].normalised),
        ),
        default="",
    )
    heading = f"{pair.new.case.id}: {number(before.score)} to {number(after.score)}"
    return heading, _texts(pair.new.case, before, after, moved_most, pair.base.case)


def _texts(
    case: Case, before: Result | None, after: Result, name: str, base: Case | None = None
) -> dict[str, str]:
    return (
        request_texts(case)
        | (answer_texts(base, "base answer") if base else {})
        | ({"base reason": _reason(before, name)} if before else {})
        | answer_texts(case, "new answer")
        | {"new reason": _reason(after, name)}
    )


def _reason(result: Result, name: str) -> str:
    mark = result.marks.get(name)
    return f"{name} {mark.score:.3g}: {mark.reason}" if mark else result.reason


def _move(move: Move) -> Excerpt:
    assert move.comparison
    return f"{move.new.id}: overlap {number(move.overlap)}", {
        **request_texts(move.new),
        **answer_texts(move.base, "base answer"),
        **answer_texts(move.new, "new answer"),
        "reason (A is the new answer)": move.comparison.reason,
    }


def _left_out(diff: Diff) -> Iterator[str]:
    pairing = diff.runs.pairing
    for run, answers in [("base", pairing.removed), ("new", pairing.added)]:
        if names := [str(answer.case.id) for answer in answers]:
            yield f"{count(len(names), 'case')} only in the {run} run: {some(names)}"
    errors = defaultdict(list)
    for case, message in diff.errors:
        errors[message].append(str(case.id))
    if errors:
        yield f"{count(len(diff.errors), 'case')} with an error."
    for message in sorted(errors, key=lambda message: -len(errors[message]))[:_MOST_ERRORS]:
        yield f"{some(errors[message])}: {message}"


def _footer(diff: Diff) -> Iterator[str]:
    for old, new in diff.runs.pairing.renamed.items():
        if old and new:
            yield f"The system '{old}' is compared with '{new}'."
    if diff.moves:
        yield spending(diff.usage)
    if diff.runs.signatures:
        yield max(diff.runs.signatures, key=len)
    elif diff.shifts[0].delta.n:
        yield "The rows have no signatures, so nothing shows that they were judged alike."
