"""`judgepack calibrate`."""

import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, NoReturn

from typer import Option

from judgepack.cli import options
from judgepack.cli.shared import Delivery, judging, load_config, naming, progress, source
from judgepack.core.errors import InputError, suggest
from judgepack.files.source import Source

if TYPE_CHECKING:
    from judgepack.calibration.labels import Judged
    from judgepack.calibration.saved import Calibration
    from judgepack.calibration.series import Terms
    from judgepack.core.config import Config
    from judgepack.core.rubric import Rubric, Scale


def calibrate(
    cases: options.OptionalCases = None,
    judge_name: Annotated[
        str | None, Option("--judge", metavar="NAME", help="Use this judge's recorded answers.")
    ] = None,
    run: Annotated[
        Path | None,
        Option(metavar="FILE", help="Use this run's scores, and correct its pass rate."),
    ] = None,
    verdicts: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Use recorded verdicts, not cases. Repeatable."),
    ] = None,
    wording: Annotated[
        str | None, Option(metavar="NAME", help="For verdicts and pairs: this wording only.")
    ] = None,
    against: Annotated[
        str, Option(metavar="NAME", help="People, another recorded judge or a numeric column.")
    ] = "people",
    scale: Annotated[
        str | None,
        Option(metavar="LOW-HIGH", help="The scale that both sides use, or 'different'."),
    ] = None,
    threshold: Annotated[
        float | None, Option(metavar="SHARE", min=0, max=1, help="In place of the rubric's.")
    ] = None,
    pass_mark: Annotated[
        list[str] | None,
        Option(metavar="SHARE", help="People's threshold, or as NAME=MIN their gate. Repeatable."),
    ] = None,
    save: Annotated[
        Path | None, Option(metavar="FILE", help="Keep this calibration as a baseline.")
    ] = None,
    baseline: Annotated[
        Path | None, Option(metavar="FILE", help="Exit 1 if agreement is below this saved one.")
    ] = None,
    cascade: Annotated[
        bool, Option("--cascade", help="Compare the cheap judge with the strong one. No labels.")
    ] = False,
    pairwise: Annotated[
        bool, Option("--pairwise", help="With --cascade: for comparing, not for scoring.")
    ] = False,
    sample: Annotated[
        int, Option(metavar="N", min=1, help="With --cascade: how many items to try.")
    ] = 50,
    seed: options.Seed = 0,
    config: options.ConfigPath = None,
    rubric: options.RubricName = None,
    dry_run: options.DryRun = False,
    concurrency: options.Concurrency = None,
    refresh: options.Refresh = False,
    no_store: options.NoStore = False,
    encoding: options.Encoding = None,
    columns: options.Columns = None,
    as_json: options.Json = False,
    out: options.Out = None,
    html: options.Html = None,
) -> None:
    """Measure agreement with people, or calibrate a cascade."""
    from judgepack.assertions import rubrics_of, shared_rubric
    from judgepack.calibration import saved
    from judgepack.calibration.series import PEOPLE, Terms
    from judgepack.files.cases import read_cases
    from judgepack.files.runs import read_run
    from judgepack.report.calibration_baseline import describe

    if bool(cases) == bool(verdicts):
        raise InputError("Give either a file of labelled cases or --verdicts FILE.")
    if cascade:
        labelled = {"judge": judge_name, "run": run, "verdicts": verdicts, "baseline": baseline}
        _refuse("--cascade", **labelled, save=save, out=out)
    _refuse("labelled data, only with --cascade", pairwise=(pairwise and not cascade) or None)
    if verdicts:
        _refuse(
            "--verdicts", run=run, scale=scale, threshold=threshold, pass_mark=pass_mark or None
        )
    elif judge_name or run:
        _refuse("recorded scores", wording=wording, run=judge_name and run)
    if verdicts or judge_name or run:
        _refuse("recorded data, as no judge is asked", dry_run=dry_run or None)

    settings = load_config(
        config, rubric, concurrency=concurrency, refresh=refresh, no_store=no_store
    )
    files = [source(path, encoding, columns) for path in [cases, *(verdicts or ())] if path]
    judged = list(read_run(run)) if run else []
    is_live = not (run or verdicts or judge_name or cascade)
    known = read_cases(files[0]) if is_live else (case for case, _ in judged)
    scored_by = shared_rubric(rubrics_of(known, settings), settings)
    chosen = replace(settings, rubric=scored_by).choose({"threshold": threshold})
    if scored_by is settings.rubric:
        settings = replace(settings, rubric=chosen)
    share, gates = _pass_marks(pass_mark or [], chosen)
    against = PEOPLE if against == "human" else against
    terms = Terms(chosen, against, _scale(scale), share, gates=gates)
    inputs = [each for each in (*files, run, baseline, settings.path, settings.store) if each]
    delivery = Delivery(as_json, html, out, inputs, also=save)
    if cascade:
        _cascade(files[0], settings, delivery, pairwise, sample, seed, dry_run)
    earlier = baseline and saved.load(baseline)

    if judge_name and not (settings.path or rubric):
        terms = replace(terms, own_rubric=False)

    if verdicts:
        found = _from_verdicts(files, judge_name, wording, terms)
    elif judge_name or run:
        found = _from_scores(files[0], judge_name, run, judged, terms)
    else:
        found = _live(files[0], settings, wording, terms, delivery if dry_run else None)

    if save:
        saved.save(found, save)
    delivery.rows(found.rows())
    drift = saved.compare(earlier, found) if earlier else None
    delivery.finish(
        describe(found, drift),
        found.to_json() | ({"baseline": drift.to_json()} if drift else {}),
        errors=bool((found.errors and not run) or (drift and drift.missing)),
        failed=bool(drift and drift.lowered),
    )


def _cascade(
    file: Source,
    settings: "Config",
    delivery: Delivery,
    pairwise: bool,
    sample: int,
    seed: int,
    dry_run: bool,
) -> NoReturn:
    from judgepack.calibration.cascade import CascadeTrial
    from judgepack.files.cases import read_cases
    from judgepack.report.cascade import describe

    with judging(settings) as judge:
        trial = CascadeTrial(judge, read_cases(file), comparing=pairwise, size=sample, seed=seed)
        if dry_run:
            delivery.dry_run(judge.plan(trial.asks()))
        fitness = trial.run(lambda work: progress(work, len(trial.units), "Judging"))
    report = describe(fitness, trial.cascade.settings.tolerance, trial.cascade.path)
    delivery.finish(report, fitness.to_json(), errors=fitness.errors > 0)


def _from_verdicts(
    files: list[Source], judge: str | None, wording: str | None, terms: "Terms"
) -> "Calibration":
    from judgepack.calibration.verdict_agreement import calibrate_verdicts
    from judgepack.files.verdicts import read_verdicts

    rows = [row for file in files for row in read_verdicts(file)]
    with naming(files[0]):
        return calibrate_verdicts(rows, judge, against=terms.against, wording=wording)


def _from_scores(
    file: Source, judge: str | None, run: Path | None, judged: list["Judged"], terms: "Terms"
) -> "Calibration":
    from judgepack.calibration.labels import attach, read_labels
    from judgepack.calibration.pass_rates import LabelledRun
    from judgepack.calibration.score_agreement import calibrate_scores
    from judgepack.calibration.series import from_recorded, from_results, require_scale
    from judgepack.files.shapes.weights import weight_of

    scored = Source(run) if run else file
    with naming(scored):
        require_scale((result for _, result in judged), terms.rubric)
    cases = read_labels(file, None if judge else terms.labelled_under)
    with naming(file):
        if judge:
            ledger = from_recorded(cases, judge, terms)
        else:
            ledger = from_results(attach(judged, cases), terms)
    weights = [weight_of(case, scored) for case in ledger.cases]
    is_gold_set = not run and all(case.human for case in cases)
    with naming(file):
        return calibrate_scores(ledger, None if is_gold_set else LabelledRun(cases, weights))


def _live(
    file: Source, settings: "Config", wording: str | None, terms: "Terms", dry_run: Delivery | None
) -> "Calibration":
    from judgepack.calibration.labels import read_labels
    from judgepack.calibration.live import gold_set

    cases = read_labels(file, terms.labelled_under, need_output=True)
    with judging(settings) as judge, naming(file):
        gold = gold_set(judge, cases, terms, wording)
        if dry_run:
            dry_run.dry_run(judge.plan(gold.asks()))
        return gold.calibrate(lambda work, total: progress(work, total, "Judging"))


def _refuse(mode: str, **given: object) -> None:
    for name, value in given.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} does not go with {mode}. Leave it out.")


def _pass_marks(given: list[str], rubric: "Rubric") -> tuple[float | None, dict[str, int]]:
    share, gates = None, {}
    low, high = rubric.scale
    for text in given:
        name, _, mark = text.rpartition("=")
        if name and name not in rubric.dimensions:
            hint = suggest(name, rubric.dimensions)
            raise InputError(f"--pass-mark {text}: no such dimension. {hint}")
        if name and mark in map(str, range(low, high + 1)):
            gates[name] = int(mark)
        elif re.fullmatch(r"\d*\.?\d+", text) and float(text) <= 1:
            share = float(text)
        else:
            raise InputError(
                f"--pass-mark {text}: write a share from 0 to 1, or NAME=MIN with a whole number "
                f"from {low} to {high}."
            )
    return share, gates


def _scale(text: str | None) -> "Scale | Literal['different'] | None":
    from judgepack.core.rubric import Scale

    if text is None:
        return None
    if text == "different":
        return "different"
    ends = re.fullmatch(r"\[?(-?\d+) ?(?:[-,:]|to) ?(-?\d+)\]?", text.strip())
    if not ends or int(ends[1]) >= int(ends[2]):
        raise InputError(f"--scale {text}: write two whole numbers, as in 1-5, or 'different'.")
    return Scale(int(ends[1]), int(ends[2]))
