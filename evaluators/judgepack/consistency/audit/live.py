"""Audit a judge by running it on a sample of cases."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

from judgepack.consistency.audit import bias
from judgepack.consistency.audit.ballots import collect
from judgepack.consistency.audit.findings import Audit, Finding, completed
from judgepack.consistency.audit.health import of_scores
from judgepack.consistency.audit.jobs import (
    SAMPLE,
    ChoiceJob,
    ScoreJob,
    by_item,
    choice_jobs,
    score_jobs,
)
from judgepack.consistency.audit.outcomes import (
    NO_VERDICT,
    Done,
    Job,
    completeness,
    padding_win_rate,
    unreadable_rate,
    was_asked,
)
from judgepack.consistency.audit.paraphrases import SamenessJob, paraphrase_agreement, sameness_jobs
from judgepack.consistency.audit.verdicts import of_choices
from judgepack.consistency.stability import sameness_judge
from judgepack.core.case import Case
from judgepack.core.comparison import Choice
from judgepack.core.errors import InputError, suggest
from judgepack.core.result import Result, Usage
from judgepack.core.verdict import Verdict
from judgepack.judge.engine import Engine, all_wordings
from judgepack.judge.judge import Judge, engine_of
from judgepack.judge.plan import Plan

Progress = Callable[[Iterable[Done], int], Iterable[Done]]
"""Wraps the judgements as they finish, as `tqdm` would. It gets their total."""

_MOST_PARAPHRASES = 5
_ONE_SYSTEM = "It takes two systems' answers to one item."


@dataclass(frozen=True)
class LiveAudit:
    """An audit that calls the judge. `plan` estimates its cost, and `run` carries it out."""

    judge: Judge | Engine
    cases: Sequence[Case]
    sample: int = SAMPLE
    seed: int = 0
    wordings: Sequence[str] = ()
    """Extra wordings to try, besides the configured and the built-in ones."""
    against: Sequence[Verdict] = ()
    """Others' verdicts on the same items, for self-preference."""
    own: str | None = None

    def plan(self) -> Plan:
        return self._judge.plan(ask for job in self._jobs for ask in job.asks())

    def run(self, progress: Progress = lambda done, total: done) -> Audit:
        systems = {case.system for case in self.cases if case.system}
        own = bias.own_answers(self._judge.name, systems, self.own)
        with self._judge.gateway.batch():
            # Share the stop signal, so a bad key or spent quota stops the judge's variants too.
            for job in self._jobs:
                (job.judge or self._judge).gateway.halted = self._judge.gateway.halted
            work = self._judge.map(lambda job: (job, job.run()), self._jobs)
            done = list(progress(work, len(self._jobs)))
        return self._conclude(done, own)

    @cached_property
    def answers(self) -> dict[str, list[Case]]:
        """Each item's cases, in the order that the sample takes them."""
        if not (items := by_item(self.cases, self.seed)):
            raise InputError("Every answer is empty, so the judge would be asked nothing.")
        return items

    @property
    def _judge(self) -> Engine:
        return engine_of(self.judge)

    @cached_property
    def _jobs(self) -> list[Job]:
        rubric = self._judge.rubric
        if not rubric.dimensions:
            raise InputError("An audit tests the judge, and needs a rubric with 'dimensions'.")
        known = all_wordings(self._judge.config)
        for wording in self.wordings:
            if wording not in known and wording.isascii() and len(wording.split()) < 2:
                hint = suggest(wording, known)
                raise InputError(f"The wording '{wording}' is no name and no question. {hint}")
        wordings = list(dict.fromkeys([*known, *self.wordings]))
        # Checks are not part of the judge, and a failed one would keep the case from reaching it.
        judge = self._judge.with_rubric(rubric.without_checks()) if rubric.checks else self._judge
        regrouped = judge.varied(per_dimension=not judge.config.judge.per_dimension)

        jobs: list[Job] = []
        for place, (item, answers) in enumerate(islice(self.answers.items(), self.sample)):
            jobs += choice_jobs(judge, item, answers, wordings)
            # This costs one request per dimension, so only every third item gets it.
            regroup = place % 3 == 0 and len(rubric.dimensions) > 1
            jobs += score_jobs(judge, regrouped if regroup else None, item, answers)
        sameness = sameness_judge(judge)
        jobs += sameness_jobs(sameness, self.cases, self.seed, self.sample, _MOST_PARAPHRASES)
        return jobs

    def _conclude(self, done: Sequence[Done], own: set[str]) -> Audit:
        choices = [(j, o) for j, o in done if isinstance(j, ChoiceJob) and isinstance(o, Choice)]
        scores = [(j, o) for j, o in done if isinstance(j, ScoreJob) and isinstance(o, Result)]
        answers = [(j, o) for j, o in done if isinstance(j, SamenessJob) and isinstance(o, Result)]
        verdicts = [
            job.pair.verdict(choice.winner, self._judge.name, job.wording)
            for job, choice in choices
            if job.kind == "pair" and choice.asked
        ]
        ballots = collect(verdicts)
        others = [row for row in self.against if row.judge != self._judge.name]
        favour, by_people = bias.self_preference(own, ballots, others)
        asked = [(job, outcome) for job, outcome in done if was_asked(outcome)]
        main = [
            ballot for ballot in ballots if ballot.wording == all_wordings(self._judge.config)[0]
        ]
        findings = [
            *of_choices(verdicts, ballots),
            favour,
            *of_scores(scores, main, len(self._judge.rubric.dimensions)),
            padding_win_rate(choices),
            paraphrase_agreement(answers),
            completeness(asked),
            unreadable_rate(self._judge, asked),
        ]
        if not ballots:
            paired = any(job.kind == "pair" for job, _ in choices)
            why = NO_VERDICT if verdicts else "No pair needed a judge." if paired else _ONE_SYSTEM
            findings += [Finding(each.name, lacking=why) for each in of_choices([], [])]
            findings += [
                Finding(name, lacking=why) for name in ("score_conflict_rate", favour.name)
            ]
        return _with_costs(
            Audit(
                self._judge.name,
                completed(findings, ""),
                min(self.sample, len(self.answers)),
                len(self.answers),
                verdicts,
                settled=sum(not choice.asked for _, choice in choices),
                uses_labels=by_people,
            ),
            done,
        )


def audit_paraphrases(judge: Engine | None, cases: Iterable[Case]) -> Audit | None:
    """Audit only the model under test, on every paraphrase group. None if there are none."""
    judge = judge and sameness_judge(judge)
    if not (jobs := list(sameness_jobs(judge, cases))):
        return None
    results = judge.map(SamenessJob.run, jobs) if judge else map(SamenessJob.run, jobs)
    done = list(zip(jobs, results, strict=True))
    finding, groups = paraphrase_agreement(done), len({job.item for job in jobs})
    return _with_costs(
        Audit(judge.name if judge else "", {finding.name: finding}, groups, groups), done
    )


def _with_costs(audit: Audit, done: Sequence[Done]) -> Audit:
    usage = Usage.total(outcome.usage for _, outcome in done)
    errors = Counter(outcome.error for _, outcome in done if outcome.error)
    [(signature, _)] = Counter(outcome.signature for _, outcome in done).most_common(1)
    return replace(audit, usage=usage, errors=errors, signature=signature)
