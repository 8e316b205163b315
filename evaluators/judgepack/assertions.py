"""Judge a case as an assert or a metric asks: in its host, or again from the saved results.

An assertion is a dict of options. `assert` names its kind, and is absent for the rubric's score.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from judgepack.core.case import Case
from judgepack.core.config import Config, RubricChoice
from judgepack.core.errors import InputError, JudgepackError
from judgepack.core.result import Result, combined
from judgepack.core.rubric import Rubric
from judgepack.judge.engine import Engine
from judgepack.judge.rater import Ask

Options = Mapping[str, Any]

_SAVED = "The saved assert's options"
_VARIES = "Each case has its own, in the column review_criteria."
_SCORING = (None, "dimension", "check")


def configured(config: Config, options: Options, source: str) -> Config:
    """The config with the rubric that the assertion is judged by."""
    choice = {name: options.get(name) for name in RubricChoice.model_fields}
    if options.get("assert") == "check":
        from judgepack.checks.standalone import rubric_of_one

        whole = config.choose({"rubric": choice["rubric"]}, source)
        settings = options.get("settings") or {}
        alone = rubric_of_one(whole, options.get("name"), settings, choice["threshold"], source)
        return replace(config, rubric=alone, choice=dict(options))
    # For the other kinds the threshold is on their own score, and not on the rubric's.
    is_own = options.get("assert") not in _SCORING
    return config.chosen(choice | ({"threshold": None} if is_own else {}), source)


def run(options: Options, case: Case, judge: Callable[[], Engine]) -> Result:
    """`judge` gives the judge for these options. Comparing choices needs none, so it is lazy."""
    kind, threshold = options.get("assert"), options.get("threshold")
    limit = [] if threshold is None else [threshold]
    if kind == "stability":
        from judgepack.consistency.stability import as_cases, same_answer

        others = as_cases(options.get("answers"))
        result = same_answer(None, case, others, *limit)
        return same_answer(judge(), case, others, *limit) if result.error and others else result
    if kind in ("pairwise", "consistency"):
        from judgepack.consistency import baseline

        compare = (
            baseline.against_baseline if kind == "pairwise" else baseline.preference_consistency
        )
        return compare(judge(), case, options.get("baseline"), *limit)
    result = judge().score(case)
    if kind == "dimension" and (mark := result.dimensions.get(options.get("name", ""))):
        passed = mark.normalised >= options.get("bar", 0) and not mark.failed_gate
        return replace(result, status="pass" if passed else "fail")
    return result


def without_texts(options: Options) -> dict[str, Any]:
    """The options that choose the judge, and not what it is shown."""
    return {k: v for k, v in options.items() if k not in ("case", "baseline", "answers")}


def to_keep(options: Options, config: Config | None) -> dict[str, Any]:
    """The options as JSON, for the host's results."""
    if config and _outside_check(config, options):
        # Its settings can hold a key, and would not be run from a results file anyway.
        return {"assert": "unrepeatable"}

    def plain(value: Any) -> Any:
        is_rubric = isinstance(value, Rubric)
        return value.model_dump(mode="json", exclude_unset=True) if is_rubric else str(value)

    given = {name: value for name, value in options.items() if value is not None}
    return dict(json.loads(json.dumps(given, default=plain)))


def _outside_check(config: Config, options: Options) -> bool:
    """Whether the rubric runs code or calls a service that the project's own files do not name."""
    costly = [check for check in config.rubric.checks.values() if check.costly]
    if not costly:
        return False
    own = [config.main_rubric, *config.loader.named()]
    if isinstance(path := options.get("rubric"), str | Path) and _is_inside(path, config):
        own.append(config.choose({"rubric": path}))
    known = [_settings(check) for rubric in own for check in rubric.checks.values()]
    return any(_settings(check) not in known for check in costly)


def _settings(check: Any) -> Any:
    return check.model_dump(exclude={"min", "weight"})


def _is_inside(path: str | Path, config: Config) -> bool:
    return (config.folder / path).resolve().is_relative_to(config.folder.resolve())


class Rescorer:
    """Scores each case as its host's asserts did. Other cases get the judge's own rubric.

    So do all cases, where the judge was given a rubric other than the config's main one.
    """

    def __init__(self, judge: Engine) -> None:
        self._judge = judge
        self._judge_for = lru_cache(maxsize=256)(lambda key: self._build(json.loads(key)))

    def score(self, case: Case) -> Result:
        if not self._applies(case):
            return self._judge.score(case)
        results = []
        for options in case.asserts:
            try:
                own = case.edited(**options.get("case", {}))
                results.append(run(options, own, partial(self._of, options)))
            except (InputError, ValueError) as error:
                results.append(Result(case.id, "error", "", str(error)))
        # The metrics of one test case share a judgement, and all of them must pass.
        failed = {each.judgement: each for each in results if each.status == "fail"}
        results = [
            replace(each, status="fail") if each.judgement and each.judgement in failed else each
            for each in results
        ]
        return replace(combined(results), id=case.id)

    def asks(self, case: Case) -> Iterator[Ask]:
        """What scoring would ask the judge. Comparisons with a baseline are not counted."""
        if not self._applies(case):
            yield from self._judge.scorer.asks(case)
        for options, judge in self._scoring(case):
            yield from judge.scorer.asks(case.edited(**options.get("case", {})))

    def rubrics(self, case: Case) -> list[Rubric]:
        return [judge.rubric for _, judge in self._scoring(case)] or [self._judge.rubric]

    def _applies(self, case: Case) -> bool:
        return bool(case.asserts) and not self._judge.config.options

    def _scoring(self, case: Case) -> Iterator[tuple[Options, Engine]]:
        for options in case.asserts if self._applies(case) else ():
            if options.get("assert") in _SCORING:
                try:
                    yield options, self._of(options)
                except InputError:
                    continue  # Scoring reports it, as an error of the case.

    def _of(self, options: Options) -> Engine:
        return self._judge_for(json.dumps(without_texts(options)))

    def _build(self, options: Options) -> Engine:
        return self._judge.with_config(saved_config(self._judge.config, options))


def saved_config(config: Config, options: Options) -> Config:
    """The config for an assertion from a results file, which anyone could have written."""
    if path := options.get("config"):
        if not _is_inside(path, config):
            raise InputError(f"An assert used the config {path}. Run this from its folder.")
        other = Config.load(config.folder / path)
        config = replace(other, refresh=config.refresh, use_store=config.use_store)
    if model := options.get("model"):
        config = replace(config, judge=config.judge.model_copy(update={"model": str(model)}))
    config = configured(config, options, _SAVED)
    if options.get("assert") == "unrepeatable" or _outside_check(config, options):
        raise InputError(
            "An assert's own options hold a check that runs code or calls a service, which is "
            "never done on the word of a results file. Name the check in judgepack.yaml."
        )
    return config


def rubrics_of(cases: Iterable[Case], config: Config) -> dict[str | None, list[Rubric]]:
    """By its id, the rubrics that scored each case."""

    @lru_cache(maxsize=256)
    def rubric(key: str) -> Rubric | None:
        try:
            return saved_config(config, json.loads(key)).rubric
        except JudgepackError:
            return None

    def of(case: Case) -> list[Rubric]:
        asserts = () if config.options else case.asserts
        scoring = (options for options in asserts if options.get("assert") in _SCORING)
        found = (rubric(json.dumps(without_texts(options))) for options in scoring)
        return [each for each in found if each] or [config.rubric]

    return {case.id: of(case) for case in cases}


def shared_rubric(rubrics: Mapping[str | None, list[Rubric]], config: Config) -> Rubric:
    """One rubric with every dimension that scored a case, for labelling and for calibration."""
    used = list({each.hash: each for of_case in rubrics.values() for each in of_case}.values())
    first, *others = [each for each in used if each.dimensions] or [config.rubric]
    dimensions = dict(first.dimensions)
    for rubric in (each for each in others if each.scale == first.scale):
        for name, dimension in rubric.dimensions.items():
            if dimensions.setdefault(name, dimension).description != dimension.description:
                dimensions[name] = dimension.model_copy(update={"description": _VARIES})
    if dimensions == first.dimensions:
        return first
    return Rubric.model_validate(first.model_dump(exclude_unset=True) | {"dimensions": dimensions})
