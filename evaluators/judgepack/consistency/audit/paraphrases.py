"""Audit the model under test on paraphrases: cases that share a `group`."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from judgepack.consistency.audit.findings import Evidence, Finding, mean_by_item, mean_by_part
from judgepack.consistency.audit.jobs import drawn
from judgepack.consistency.stability import same_answer, sameness_asks
from judgepack.core.case import Case
from judgepack.core.result import Result
from judgepack.files.names import matching
from judgepack.files.values import to_name
from judgepack.judge.engine import Engine
from judgepack.judge.rater import Ask

_GROUP = ["group", "分组"]


class SamenessJob(NamedTuple):
    judge: Engine | None
    item: str
    """The group."""
    case: Case
    other: Case

    def asks(self) -> Iterator[Ask]:
        return sameness_asks(self.judge, self.case, self.other) if self.judge else iter(())

    def run(self) -> Result:
        return same_answer(self.judge, self.case, [self.other])


def sameness_jobs(
    judge: Engine | None,
    cases: Iterable[Case],
    seed: int = 0,
    most_groups: int | None = None,
    most_wordings: int | None = None,
) -> Iterator[SamenessJob]:
    """Jobs that compare one answer with each of the others in its group and system."""
    groups: dict[str, dict[str | None, dict[str, Case]]] = defaultdict(lambda: defaultdict(dict))
    for case in cases:
        for column in matching(case.metadata, _GROUP)[:1]:
            if (group := to_name(case.metadata[column])) and case.output is not None:
                groups[group][case.system].setdefault(case.input or "", case)
    usable = (name for name, systems in groups.items() if max(map(len, systems.values())) > 1)
    for group in drawn(usable, seed)[:most_groups]:
        for asked in groups[group].values():
            first, *others = (asked[text] for text in drawn(asked, seed)[:most_wordings])
            yield from (SamenessJob(judge, group, first, other) for other in others)


def paraphrase_agreement(done: Sequence[tuple[SamenessJob, Result]]) -> Finding:
    same = [(job.case.system or "", job.item, r.passed) for job, r in done if not r.error]
    evidence = [
        Evidence(
            job.item,
            f"{job.case.system or 'the model'} changes its answer",
            texts={
                "question": job.case.input or "",
                "answer": job.case.output or "",
                "paraphrase": job.other.input or "",
                "its answer": job.other.output or "",
            },
        )
        for job, result in done
        if result.status == "fail"
    ]
    systems = mean_by_part(same)
    return Finding(
        "paraphrase_agreement",
        mean_by_item((group, passed) for _, group, passed in same),
        "Every comparison failed." if done else "No two questions share a value of 'group'.",
        evidence,
        systems if len(systems) > 1 else {},
    )
