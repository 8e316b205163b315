"""`calibrate` and `calibrate_cascade`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Unpack, overload

from judgepack.api.job import Data, File, Job, Options, recorded_mode, refuse, within
from judgepack.api.outcome import DryRun, Outcome, status_of
from judgepack.api.progress import progress
from judgepack.assertions import rubrics_of, shared_rubric
from judgepack.calibration import saved
from judgepack.calibration.cascade import CascadeCalibration, CascadeTrial
from judgepack.calibration.labels import Judged, attach, read_labels
from judgepack.calibration.live import gold_set
from judgepack.calibration.pass_rates import LabelledRun
from judgepack.calibration.saved import Calibration
from judgepack.calibration.score_agreement import calibrate_scores
from judgepack.calibration.series import (
    PEOPLE,
    CalibrationSettings,
    from_recorded,
    from_results,
    require_scale,
)
from judgepack.calibration.verdict_agreement import calibrate_verdicts
from judgepack.core.errors import InputError, suggest
from judgepack.core.options import option
from judgepack.core.rubric import Rubric, Scale
from judgepack.files.cases import read_cases
from judgepack.files.runs import read_run
from judgepack.files.shapes.weights import weight_of
from judgepack.files.source import Source
from judgepack.files.verdicts import read_verdicts
from judgepack.report import calibration_baseline, cascade

SharedScale = tuple[int, int] | Literal["different"]


class CalibrationOutcome(Outcome[Calibration]):
    """How far the judge agrees with people. It is not `ok` if that fell below the baseline."""


@overload
def calibrate(cases: Data, *, dry_run: Literal[True], **options: Any) -> DryRun: ...
@overload
def calibrate(
    cases: Data | None = ...,
    *,
    judge: str | None = ...,
    run: Data | None = ...,
    verdicts: Data | Sequence[File] | None = ...,
    wording: str | None = ...,
    against: str = ...,
    scale: SharedScale | None = ...,
    threshold: float | None = ...,
    pass_mark: float | None = ...,
    pass_gates: Mapping[str, int] | None = ...,
    save: File | None = ...,
    baseline: File | None = ...,
    **options: Unpack[Options],
) -> CalibrationOutcome: ...
def calibrate(
    cases: Data | None = None,
    *,
    judge: str | None = None,
    run: Data | None = None,
    verdicts: Any = None,
    wording: str | None = None,
    against: str = "people",
    scale: SharedScale | None = None,
    threshold: float | None = None,
    pass_mark: float | None = None,
    pass_gates: Mapping[str, int] | None = None,
    save: File | None = None,
    baseline: File | None = None,
    dry_run: bool = False,
    **options: Any,
) -> CalibrationOutcome | DryRun:
    """Measure a judge's agreement with people, or with what `against` names.

    Labelled `cases` go to the judge, unless a `run` holds its scores or the cases hold those of
    a recorded `judge`. Recorded `verdicts` need no cases. `pass_mark` and `pass_gates` say what
    people count as a pass. `save` keeps the result for use as a later `baseline`.
    """
    within(0, 1, threshold=threshold, pass_mark=pass_mark)
    job, mode = Job(options), recorded_mode(cases, verdicts)
    if cases is None:
        marks = {"threshold": threshold, "pass_mark": pass_mark, "pass_gates": pass_gates or None}
        refuse(mode, run=run, scale=scale, dry_run=dry_run, **marks)
        is_files = isinstance(verdicts, list | tuple) and isinstance(
            next(iter(verdicts), None), str | PathLike
        )
        sources = [job.source(each, "verdicts") for each in (verdicts if is_files else [verdicts])]
    else:
        if judge or run is not None:
            refuse("recorded scores", wording=wording, run=run if judge else None, dry_run=dry_run)
        sources = [job.source(cases, "cases")]
    config, source = job.config, sources[0]
    scored = None if run is None else job.source(run, "run", as_written=True)
    judged = list(read_run(scored)) if scored else []
    is_live = cases is not None and not (scored or judge)
    known = read_cases(source) if is_live else (case for case, _ in judged)
    scored_by = shared_rubric(rubrics_of(known, config), config)
    rubric = replace(config, rubric=scored_by).choose({"threshold": threshold})
    if scored_by is config.rubric:
        config = replace(config, rubric=rubric)
    terms = CalibrationSettings(
        rubric,
        PEOPLE if against == "human" else against,
        _scale(scale),
        pass_mark,
        own_rubric=not judge or bool(config.path or job.rubric),
        gates=_gates(pass_gates or {}, rubric),
    )
    earlier = saved.load(job.path(baseline)) if baseline else None
    job.check_outputs(also=save)

    found: Calibration
    if cases is None:
        rows = [row for each in sources for row in read_verdicts(each)]
        with source.named_in_errors():
            found = calibrate_verdicts(rows, judge, against=terms.against, wording=wording)
    elif is_live:
        labelled = read_labels(source, terms.labelled_under, need_output=True)
        with job.judging(config) as live, source.named_in_errors():
            gold = gold_set(live, labelled, terms, wording)
            if dry_run:
                return DryRun.of(live.plan(gold.asks()))
            found = gold.calibrate(lambda work, total: progress(work, total, "Judging"))
    else:
        found = _from_scores(source, judge, scored, judged, terms)

    if save:
        saved.save(found, Path(save))
    change = saved.compare(earlier, found) if earlier else None
    status = status_of(
        errors=(found.errors and not scored) or (change and change.missing),
        failed=change and change.lowered,
    )
    summary = found.to_json() | ({"baseline": change.to_json()} if change else {})
    report = calibration_baseline.describe(found, change)
    return job.finish(CalibrationOutcome(found, report, summary, found.rows, status))


@overload
def calibrate_cascade(cases: Data, *, dry_run: Literal[True], **options: Any) -> DryRun: ...
@overload
def calibrate_cascade(
    cases: Data,
    *,
    pairwise: bool = ...,
    sample: int = ...,
    seed: int = ...,
    threshold: float | None = ...,
    **options: Unpack[Options],
) -> Outcome[CascadeCalibration]: ...
def calibrate_cascade(
    cases: Data,
    *,
    pairwise: bool = False,
    sample: int = 50,
    seed: int = 0,
    threshold: float | None = None,
    dry_run: bool = False,
    **options: Any,
) -> Outcome[CascadeCalibration] | DryRun:
    """Compare the cheap judge with the strong one on a `sample` of items, and save the bands."""
    within(1, sample=sample)
    within(0, seed=seed)
    job = Job(options)
    refuse("a cascade", out=job.out)
    config = replace(job.config, rubric=job.config.choose({"threshold": threshold}))
    source = job.source(cases, "cases")
    job.check_outputs()
    with job.judging(config) as judge:
        trial = CascadeTrial(judge, read_cases(source), comparing=pairwise, size=sample, seed=seed)
        if dry_run:
            return DryRun.of(judge.plan(trial.asks()))
        fitness = trial.run(lambda work: progress(work, len(trial.units), "Judging"))
    report = cascade.describe(fitness, trial.cascade.settings.tolerance, trial.cascade.path)
    status = status_of(errors=fitness.errors)
    return job.finish(Outcome(fitness, report, fitness.to_json(), status=status))


def _from_scores(
    source: Source,
    judge: str | None,
    run: Source | None,
    judged: list[Judged],
    terms: CalibrationSettings,
) -> Calibration:
    scored = run or source
    with scored.named_in_errors():
        require_scale((result for _, result in judged), terms.rubric)
    cases = read_labels(source, None if judge else terms.labelled_under)
    with source.named_in_errors():
        if judge:
            score_table = from_recorded(cases, judge, terms)
        else:
            score_table = from_results(attach(judged, cases), terms)
    weights = [weight_of(case, scored) for case in score_table.cases]
    is_gold_set = not run and all(case.human for case in cases)
    with source.named_in_errors():
        return calibrate_scores(score_table, None if is_gold_set else LabelledRun(cases, weights))


def _gates(gates: Mapping[str, int], rubric: Rubric) -> dict[str, int]:
    low, high = rubric.scale
    for name, mark in gates.items():
        given = option("pass_gates", {name: mark})
        if name not in rubric.dimensions:
            raise InputError(f"{given}: no such dimension. {suggest(name, rubric.dimensions)}")
        if mark not in range(low, high + 1):
            raise InputError(f"{given}: write a whole number from {low} to {high}.")
    return dict(gates)


def _scale(scale: SharedScale | None) -> Scale | Literal["different"] | None:
    if scale is None or scale == "different":
        return scale
    if len(scale) != 2 or scale[0] >= scale[1]:
        raise InputError(
            f"{option('scale', scale)}: write two whole numbers, as in "
            f"{option('scale', (1, 5))}, or 'different'."
        )
    return Scale(*scale)
