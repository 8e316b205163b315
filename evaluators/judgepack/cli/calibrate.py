"""`judgepack calibrate`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

import judgepack
from judgepack.cli import options
from judgepack.cli.shared import command
from judgepack.core.errors import InputError


@command(*options.USUAL)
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
    **shared: Any,
) -> Any:
    """Measure agreement with people, or calibrate a cascade."""
    from judgepack.api.job import refuse

    if cascade:
        refuse(
            "--cascade", judge=judge_name, run=run, verdicts=verdicts, baseline=baseline, save=save
        )
        if not cases:
            raise InputError("--cascade needs a file of cases.")
        return judgepack.calibrate_cascade(
            cases, pairwise=pairwise, sample=sample, seed=seed, threshold=threshold, **shared
        )
    refuse("labelled data, only with --cascade", pairwise=pairwise)
    share, gates = _pass_marks(pass_mark or [])
    return judgepack.calibrate(
        cases,
        judge=judge_name,
        run=run,
        verdicts=verdicts or None,
        wording=wording,
        against=against,
        scale=_scale(scale),
        threshold=threshold,
        pass_mark=share,
        pass_gates=gates,
        save=save,
        baseline=baseline,
        **shared,
    )


def _pass_marks(given: list[str]) -> tuple[float | None, dict[str, int]]:
    share, gates = None, {}
    for text in given:
        if gate := re.fullmatch(r"(.+)=(-?\d+)", text):
            gates[gate[1]] = int(gate[2])
        elif re.fullmatch(r"\d*\.?\d+", text) and float(text) <= 1:
            share = float(text)
        else:
            raise InputError(
                f"--pass-mark {text}: write a share from 0 to 1, or NAME=MIN with a whole number."
            )
    return share, gates


def _scale(text: str | None) -> tuple[int, int] | Literal["different"] | None:
    if text is None:
        return None
    if text == "different":
        return "different"
    if not (ends := re.fullmatch(r"\[?(-?\d+) ?(?:[-,:]|to) ?(-?\d+)\]?", text.strip())):
        raise InputError(f"--scale {text}: write two whole numbers, as in 1-5, or 'different'.")
    return int(ends[1]), int(ends[2])
