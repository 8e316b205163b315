"""The report of `judgepack diff`."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sized

from judgepack.core.options import option
from judgepack.files.runs import CaseRun
from judgepack.regression.changes import AnswerChange
from judgepack.regression.critical import CriticalFailure
from judgepack.regression.diff import Diff, Shift
from judgepack.regression.paired_runs import MatchedCase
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

Excerpt = tuple[str, dict[str, str]]

_SIGNED = "+z.3f"
_MOST_ROWS = 40
_MOST_ERRORS = 5
_MOST_CASES = 200
_CAUSES = {
    "overall": "the overall score",
    "flips": "the pass rate",
    "preference": "the judge's preference",
}
_LABELS = {"asserts": "{} (assert)", "strata_flips": "{} (pass rate)"}
_GAPS = {
    "crashed": "with no answer from the product",
    "blocked": "that the judge's filter blocked",
    "unjudged": "with a judge error",
    "missing": "missing from the new run",
    "unlike": "judged differently in the two runs",
}
_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "undecided": "neutral"}


def describe(diff: Diff) -> Report:
    scores = [shift for shift in diff.shifts if shift.kind != "preference"]
    parts = [shift for shift in scores if not shift.kind.startswith("strata")]
    groups = sorted(
        (shift for shift in scores if shift.kind.startswith("strata")),
        key=lambda shift: (shift.verdict != "worse", shift.delta.value),
    )
    more = f"The JSON lists all {len(groups):,}." if len(groups) > _MOST_ROWS else ""
    note = (
        "Scores run from 0 to 1. The overall interval holds at 95%. The others, strata included, "
        "hold at 95% all together. The pass rate is by the host's whole verdict, where both runs "
        "have one. A case that fails a gate scores 0 overall, so the overall "
        "score can be below every dimension."
    )
    moves = {way: [m for m in diff.moves if m.outcome == way] for way in ("worse", "better")}
    return Report(
        "Diff",
        _conclusion(diff),
        "bad" if diff.incomplete else _TONES[diff.verdict],
        [
            _cases("Critical failures", list(map(_critical, diff.runs.critical)), 5),
            _table("Scores", parts, note + " Cases are weighted by traffic." * diff.runs.weighted),
            _table("Strata", groups[:_MOST_ROWS], more),
            Intervals("Changes", [(_label(s), s.delta) for s in parts + groups[:_MOST_ROWS]], 0),
            _moves(diff),
            _cases("Newly failing", list(map(_flip, diff.flipped("fails"))), 5),
            _cases("Judged worse", list(map(_move, moves["worse"])), 5),
            _cases("Newly passing", list(map(_flip, diff.flipped("passes"))), 2),
            _cases("Judged better", list(map(_move, moves["better"])), 2),
            Notes("Not compared", list(_left_out(diff))),
        ],
        list(_footer(diff)),
    )


def _label(shift: Shift) -> str:
    return _LABELS.get(shift.kind, "{}").format(shift.name)


def _conclusion(diff: Diff) -> str:
    parts = []
    if causes := list(_causes(diff)):
        parts.append(f"Worse on {some(causes)}.")
    if crashed := diff.new_gaps("crashed"):
        lead = "" if causes else "Worse. "
        parts.append(f"{lead}The product crashed or gave no answer on {_cases_in(crashed)}.")
    if blocked := diff.new_gaps("blocked"):
        parts.append(
            f"Blocked: the judge's content filter refused {_cases_in(blocked)}. "
            "Read those answers, since they may be unsafe."
        )
    if lacking := _lacking(diff):
        parts.append(f"Incomplete: {lacking}")
    if not parts:
        parts.append("Better." if diff.verdict == "better" else "Undecided: no drop is shown.")
    if (flips := diff.whole("flips")).delta.n:
        weighted = ", weighted by traffic," if diff.runs.weighted else ""
        parts.append(
            f"The pass rate{weighted} went from {flips.base:.1%} to {flips.new:.1%}. "
            f"Newly failing: {len(diff.flipped('fails')):,}. "
            f"Newly passing: {len(diff.flipped('passes')):,}."
        )
    if (delta := diff.whole("overall").delta).n:
        parts.append(
            f"The mean score changed by {interval(delta, _SIGNED)} over {count(delta.n, 'case')}."
        )
    if diff.moves:
        outcomes = Counter(move.outcome for move in diff.moves)
        parts.append(f"Judged worse: {outcomes['worse']:,}. Judged better: {outcomes['better']:,}.")
    return " ".join(parts)


def _cases_in(found: Sized) -> str:
    return count(len(found), "case")


def _causes(diff: Diff) -> Iterator[str]:
    for judged, note in [(True, ""), (False, " not judged after a failed check")]:
        if cases := {each.new.case.id for each in diff.runs.critical if each.judged == judged}:
            yield f"a critical gate ({_cases_in(cases)}{note})"
    if diff.over_limit:
        yield f"the limit of {diff.rules.max_newly_failing:,} newly failing"
    yield from (_CAUSES.get(s.kind, _label(s)) for s in diff.shifts if s.verdict == "worse")


def _lacking(diff: Diff) -> str | None:
    if lost := Counter(gap.kind for gap in diff.lost):
        which = ", ".join(f"{amount:,} {_GAPS[kind]}" for kind, amount in lost.items())
        return f"nothing shows that {_cases_in(diff.lost)} did not get worse ({which})."
    if diff.new_gaps("crashed", "blocked"):
        return None
    if not diff.compared:
        return "no case could be compared."
    if diff.missing > diff.max_missing:
        return (
            f"{diff.missing:.1%} of cases are missing or have errors, "
            f"and the limit is {diff.max_missing:.1%}."
        )
    if diff.too_few:
        return (
            f"only {diff.compared:,} of the new run's {count(diff.new_cases, 'case')} could be "
            f"compared. Give a base run of the same tests, or raise {option('max_missing')}."
        )
    return None


def _table(title: str, shifts: list[Shift], note: str) -> Table:
    rows = [
        [
            _label(shift),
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
    net = interval(diff.whole("preference").delta, "+z.1%")
    return Table(
        "Changed answers",
        ["Outcome", "Cases"],
        [[name, f"{outcomes[name]:,}"] for name in names],
        f"Better less worse, as a share of all: {net}.",
    )


def _cases(title: str, cases: list[Excerpt], in_brief: int) -> Excerpts:
    if len(cases) > _MOST_CASES:
        title += f": the first {_MOST_CASES} of {len(cases):,} (the rows have all)"
    return Excerpts(title, cases[:_MOST_CASES], in_brief)


def _critical(failure: CriticalFailure) -> Excerpt:
    gate, base, new = failure
    heading = f"{new.case.id} {'fails' if failure.judged else 'was not judged on'} {gate}"
    return heading, _texts(base, new, gate)


def _flip(pair: MatchedCase) -> Excerpt:
    before, after = pair.base.marks, pair.new.marks
    moved_most = max(
        (name for name in after if name in before),
        key=lambda name: (
            before[name].failed_gate != after[name].failed_gate,
            before[name].passed != after[name].passed,
            abs(before[name].normalised - after[name].normalised),
        ),
        default="",
    )
    heading = str(pair.new.case.id)
    if scored := pair.scored:
        heading += f": {number(scored[0].score)} to {number(scored[1].score)}"
    return heading, _texts(pair.base, pair.new, moved_most)


def _texts(base: CaseRun | None, new: CaseRun, name: str) -> dict[str, str]:
    texts = request_texts(new.case)
    for side, answer in [("base", base), ("new", new)]:
        if answer:
            texts |= answer_texts(answer.case, f"{side} answer")
            texts[f"{side} reason"] = _reason(answer, name)
    return texts


def _reason(answer: CaseRun, name: str) -> str:
    if mark := answer.marks.get(name):
        return f"{name} {mark.score:.3g}: {mark.reason}"
    failed = [f"{name}: {mark.reason}" for name, mark in answer.marks.items() if not mark.passed]
    return answer.result.reason if answer.result else " ".join(failed) or "No assert failed."


def _move(move: AnswerChange) -> Excerpt:
    assert move.comparison
    return f"{move.new.id}: overlap {number(move.overlap)}", {
        **request_texts(move.new),
        **answer_texts(move.base, "base answer"),
        **answer_texts(move.new, "new answer"),
        "reason (A is the new answer)": move.comparison.reason,
    }


def _left_out(diff: Diff) -> Iterator[str]:
    if added := [str(answer.case.id) for answer in diff.runs.pairing.added]:
        yield f"{_cases_in(added)} only in the new run: {some(added)}"
    for kind, words in _GAPS.items():
        names = defaultdict(list)
        for gap in (gaps := [gap for gap in diff.gaps if gap.kind == kind]):
            names[gap.reason].append(str(gap.case.id))
        if gaps:
            yield f"{_cases_in(gaps)} {words}."
        for reason in sorted(names, key=lambda reason: -len(names[reason]))[:_MOST_ERRORS]:
            yield f"{some(names[reason])}: {reason}"
    if any(gap.kind == "missing" for gap in diff.lost):
        yield (
            "A test that crashed can be missing. If these were removed on purpose, leave them out "
            f"of the base run too, or allow for them with {option('max_missing')}."
        )


def _footer(diff: Diff) -> Iterator[str]:
    for old, new in diff.runs.pairing.renamed.items():
        if old and new:
            yield f"The system '{old}' is compared with '{new}'."
    if diff.moves:
        yield spending(diff.usage)
    if diff.runs.signatures:
        yield max(diff.runs.signatures, key=len)
    elif diff.whole("overall").delta.n:
        yield "The rows have no signatures, so nothing shows that they were judged alike."
