"""`audit`."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Unpack, overload

from judgepack.api.job import (
    Data,
    Job,
    Options,
    listed,
    read_lineup,
    recorded_mode,
    refuse,
    refuse_for_cases,
    within,
)
from judgepack.api.outcome import DryRun, Outcome, status_of
from judgepack.api.progress import progress
from judgepack.consistency.audit.findings import Audit, Finding
from judgepack.consistency.audit.gate import Limit
from judgepack.consistency.audit.verdicts import audit_verdicts
from judgepack.files.cases import read_cases
from judgepack.files.source import Source
from judgepack.files.verdicts import read_verdicts
from judgepack.report.audit import Answers, describe

Levels = Mapping[str, float | str]


class AuditOutcome(Outcome[Audit]):
    @property
    def findings(self) -> Mapping[str, Finding]:
        return self.details.findings


@overload
def audit(cases: Data, *, dry_run: Literal[True], **options: Any) -> DryRun: ...
@overload
def audit(
    cases: Data | None = ...,
    *,
    verdicts: Data | None = ...,
    judge: str | None = ...,
    wordings: str | Iterable[str] = ...,
    texts: Data | None = ...,
    against: Data | None = ...,
    own: str | None = ...,
    at_least: Levels | None = ...,
    at_most: Levels | None = ...,
    sample: int | None = ...,
    seed: int = ...,
    **options: Unpack[Options],
) -> AuditOutcome: ...
def audit(
    cases: Data | None = None,
    *,
    verdicts: Data | None = None,
    judge: str | None = None,
    wordings: str | Iterable[str] = (),
    texts: Data | None = None,
    against: Data | None = None,
    own: str | None = None,
    at_least: Levels | None = None,
    at_most: Levels | None = None,
    sample: int | None = None,
    seed: int = 0,
    dry_run: bool = False,
    **options: Any,
) -> AuditOutcome | DryRun:
    """Test the judge for bias and consistency, without labels.

    Give `cases`, of which a `sample` of items goes to the judge, or the recorded `verdicts` of
    one `judge`, with their answers as `texts`. `against` holds others' verdicts and `own` names
    the judge's own candidate, for self-preference. `at_least` and `at_most` gate on figures.
    """
    within(1, sample=sample)
    within(0, seed=seed)
    job, mode, wordings = Job(options), recorded_mode(cases, verdicts), listed(wordings)
    limits = [Limit.of("min", *each) for each in (at_least or {}).items()]
    limits += [Limit.of("max", *each) for each in (at_most or {}).items()]
    others = [] if against is None else read_verdicts(job.source(against, "against", mapped=False))
    if verdicts is not None:
        refuse(mode, sample=sample, dry_run=dry_run, rubric=job.rubric)
        source = job.source(verdicts, "verdicts")
        answers = {} if texts is None else _answers(job.source(texts, "texts", mapped=False))
        job.check_outputs()
        rows = read_verdicts(source)
        with source.named_in_errors():
            found = audit_verdicts(rows, judge=judge, wordings=wordings, against=others, own=own)
    else:
        from judgepack.consistency.audit.jobs import SAMPLE
        from judgepack.consistency.audit.live import LiveAudit

        assert cases is not None
        refuse_for_cases(judge=judge, texts=texts)
        config, source = job.config, job.source(cases, "cases")
        job.check_outputs()
        given = list(read_cases(source))
        with job.judging(config) as audited:
            live = LiveAudit(audited, given, sample or SAMPLE, seed, wordings, others, own)
            with source.named_in_errors():
                answers = live.answers
            if dry_run:
                return DryRun.of(live.plan(), items=min(live.sample, len(answers)))
            found = live.run(lambda done, total: progress(done, total, "Auditing"))

    # A recorded null is a finding about that judge, and no failure of this run.
    errors = verdicts is None and found.errors
    status = status_of(errors=errors, failed=not all(limit.holds(found) for limit in limits))
    summary = found.to_json() | {"limits": [limit.to_json(found) for limit in limits]}
    report = describe(found, limits, answers)
    return job.finish(AuditOutcome(found, report, summary, found.rows, status))


def _answers(source: Source) -> Answers:
    items = read_lineup(source).answers
    return {item: [each[0] for each in given.values()] for item, given in items.items()}
