"""The report of `judgepack audit`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from judgepack.consistency.audit.figures import FIGURES
from judgepack.consistency.audit.findings import Audit, Evidence, Finding
from judgepack.consistency.audit.gate import Limit
from judgepack.core.case import Case
from judgepack.core.options import option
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
from judgepack.report.cases import compared_texts

Answers = Mapping[str, Sequence[Case]]
"""Each item's cases, for their texts."""

_CASES_SHOWN = 10
_MOST_ERRORS = 5
_FEW_ITEMS = 20
_ALWAYS_SHOWN = ("order_agreement", "cycle_rate")


def describe(audit: Audit, limits: Sequence[Limit] = (), answers: Answers | None = None) -> Report:
    measured = [each for each in audit.findings.values() if each.estimate.value is not None]
    flagged = audit.having("fault") + audit.having("suspect")
    shown = flagged + [f for f in measured if f.name in _ALWAYS_SHOWN and f not in flagged]
    shares = [each for each in measured if not FIGURES[each.name].signed]
    return Report(
        f"Audit of {audit.judge}" if audit.judge else "Audit",
        *_conclusion(audit, limits),
        [
            Notes("Findings", [_explain(finding) for finding in flagged]),
            Intervals(
                "Shares, with their intervals",
                [(FIGURES[each.name].title, each.estimate) for each in shares],
                reference=0.5,
                bounds=(0, 1),
            ),
            Table("Limits", ["", "Limit", "Value", ""], [_limit(each, audit) for each in limits]),
            Table(
                "Figures",
                ["", "Estimate", "Count", "Fault if", "Reading"],
                [_row(finding) for finding in measured],
                "Brackets hold 95% intervals, clustered by item. A fault has its whole interval "
                "past the rule of thumb.",
            ),
            Notes(
                "Figures that only describe",
                [f"{FIGURES[f.name].title}: {_meaning(f)}" for f in audit.having("described")],
            ),
            *(_cases(each, answers or {}, in_brief=int(each.status == "fault")) for each in shown),
            Notes("Not measured", list(_not_measured(audit))),
            Notes(
                "Errors, which count only against usable verdicts",
                [f"{times:,} × {text}" for text, times in audit.errors.most_common(_MOST_ERRORS)],
            ),
        ],
        list(_footer(audit)),
    )


def describe_paraphrases(audit: Audit) -> Report:
    """The paraphrase report on the model under test, as promptfoo's hook shows it."""
    finding = audit.findings["paraphrase_agreement"]
    told = _meaning(finding) if finding.estimate.n else "No two answers could be compared."
    return Report(
        "Paraphrases",
        f"{count(audit.items, 'group')} of paraphrases. {told}",
        "bad" if finding.evidence or audit.errors else "good",
        [
            _cases(finding, {}, in_brief=3),
            Notes("Errors", [f"{times:,} × {text}" for text, times in audit.errors.items()]),
        ],
        [spending(audit.usage)] if audit.usage else [],
    )


def _conclusion(audit: Audit, limits: Sequence[Limit]) -> tuple[str, Tone]:
    faults, suspects = audit.having("fault"), audit.having("suspect")
    broken = [limit.figure for limit in limits if not limit.holds(audit)]
    failed = audit.errors.total() if audit.usage else 0
    items = count(audit.items, "item")
    sentences = [f"Incomplete: {count(failed, 'judgement')} failed."] if failed else []
    if faults:
        sentences.append(f"{count(len(faults), 'fault')} on {items}: {_titles(faults)}.")
    elif not failed:
        sentences.append(f"No fault found on {items}.")
    if suspects:
        sentences.append(f"Suspected: {_titles(suspects)}.")
    if audit.items < _FEW_ITEMS:
        sentences.append("So few items show only gross faults.")
    if limits:
        sentences.append(f"Limits broken: {some(broken)}." if broken else "Every limit holds.")
    doubtful = suspects or audit.items < _FEW_ITEMS
    tone: Tone = "bad" if faults or broken or failed else "neutral" if doubtful else "good"
    return " ".join(sentences), tone


def _titles(findings: Sequence[Finding]) -> str:
    return "; ".join(
        f"{FIGURES[each.name].title.lower()} {number(each.estimate.value, FIGURES[each.name].spec)}"
        for each in findings
    )


def _meaning(finding: Finding) -> str:
    figure = FIGURES[finding.name]
    parts = [f"{name} {number(part.value, figure.spec)}" for name, part in finding.parts.items()]
    detail = f" In detail: {some(parts, 8)}." if parts else ""
    return figure.meaning.format(interval(finding.estimate, figure.spec)) + detail


def _explain(finding: Finding) -> str:
    sentences = [_meaning(finding), finding.doubt, FIGURES[finding.name].advice]
    return f"{finding.status.capitalize()}: {' '.join(filter(None, sentences))}"


def _row(finding: Finding) -> list[str]:
    figure, estimate = FIGURES[finding.name], finding.estimate
    bounds = [("<", figure.least), (">", figure.most)]
    rule = [f"{sign} {number(level, figure.spec)}" for sign, level in bounds if level is not None]
    return [
        figure.title,
        interval(estimate, figure.spec),
        f"{estimate.n:,}",
        " or ".join(rule),
        "" if finding.status == "described" else finding.status,
    ]


def _limit(limit: Limit, audit: Audit) -> list[str]:
    value = audit.findings[limit.figure].estimate.value
    return [
        limit.figure,
        f"at {'least' if limit.kind == 'min' else 'most'} {limit.level:g}",
        "not measured" if value is None else f"{value:.4g}",
        "holds" if limit.holds(audit) else "broken",
    ]


def _cases(finding: Finding, answers: Answers, *, in_brief: int) -> Excerpts:
    # One case per item, so that a single odd question does not fill the list.
    firsts: dict[str, Evidence] = {}
    for each in finding.evidence:
        firsts.setdefault(each.item, each)
    cases = list(firsts.values())[:_CASES_SHOWN]
    return Excerpts(
        f"The cases behind '{FIGURES[finding.name].title.lower()}' "
        f"({len(cases)} of {len(finding.evidence):,})",
        [(f"{each.item}: {each.detail}", _texts(each, answers)) for each in cases],
        in_brief=in_brief,
    )


def _texts(evidence: Evidence, answers: Answers) -> Mapping[str, str]:
    cases = [case for case in answers.get(evidence.item, ()) if case.system in evidence.candidates]
    if not cases:
        return evidence.texts
    return compared_texts(cases)


def _not_measured(audit: Audit) -> Iterator[str]:
    reasons = defaultdict(list)
    for finding in audit.having("not measured"):
        reasons[finding.lacking].append(FIGURES[finding.name].title.lower())
    for reason, titles in reasons.items():
        yield f"{'; '.join(titles).capitalize()}. {reason}"


def _footer(audit: Audit) -> Iterator[str]:
    basis = (
        "Self-preference rests on people's votes, the rest on no labels."
        if audit.uses_labels
        else "This audit rests on no labels."
    )
    yield f"{basis} A consistent judge can still be wrong: `judgepack calibrate` tests that."
    if audit.items < audit.available:
        yield (
            f"A sample of {audit.items:,} from {audit.available:,} items; "
            f"{option('sample')} takes more."
        )
    if audit.settled:
        yield f"Left out: {count(audit.settled, 'verdict')} that needed no judge."
    if audit.usage:
        yield spending(audit.usage)
        yield audit.signature
