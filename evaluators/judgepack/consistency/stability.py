"""Does the model under test give the same answer when the question is put in other words?"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from judgepack.consistency.probes import sameness_rubric
from judgepack.consistency.short_answers import plainly_same, spelled_out
from judgepack.core.case import Case
from judgepack.core.chat import is_chat
from judgepack.core.config import Config
from judgepack.core.result import Mark, Result, Usage
from judgepack.core.signature import sign
from judgepack.core.text import from_json, shorten
from judgepack.judge.engine import Engine
from judgepack.judge.rater import Ask
from judgepack.llm.models import NO_JUDGE

ALL_THE_SAME = 1.0
ANSWERS = "paraphrase_answers"
"""The var or metadata key that holds the answers to the paraphrases."""

_NO_ANSWER = f"The case's 'output' or '{ANSWERS}' is missing, so there is nothing to compare."
_NO_JUDGE = f"These answers are free text, and comparing them takes a judge. {NO_JUDGE}"


def as_cases(given: object) -> list[Case]:
    """Cases from an answer, a list or a JSON list: each a text or has `input` and `output`."""
    listed = from_json(given)
    if not isinstance(listed, list | tuple) or is_chat(listed):
        listed = [] if given is None else [given]
    return [each if isinstance(each, Case) else _as_case(each) for each in listed]


def _as_case(answer: object) -> Case:
    fields = answer if isinstance(answer, Mapping) and "output" in answer else {"output": answer}
    return Case.model_validate({"input": fields.get("input"), "output": fields["output"]})


def judge_if_set(config: Config) -> Engine | None:
    """The same-answer judge, or None if none is configured: only free text needs one."""
    if not (config.judge.model or config.judge.base_url or config.panel):
        return None
    return Engine(replace(config, rubric=sameness_rubric(config.rubric.prompt_language)))


def sameness_judge(judge: Engine) -> Engine:
    """The judge, set to ask whether two answers say the same. Keep it for many cases."""
    rubric = sameness_rubric(judge.rubric.prompt_language)
    return judge if judge.rubric is rubric else judge.with_rubric(rubric)


def same_answer(
    judge: Engine | None, case: Case, others: Iterable[Case | str], threshold: float = ALL_THE_SAME
) -> Result:
    """Scores the share of the answers to the paraphrases that agree with this answer."""
    rivals = as_cases(others if isinstance(others, str) else list(others))
    signature, usage = sign(method="same-answer"), Usage()
    if not rivals or any(each.output is None for each in (case, *rivals)):
        return Result(case.id, "error", signature, _NO_ANSWER)
    agreeing, lines, judgement, decided_by = 0, [], None, None
    for other in rivals:
        same, why = plainly_same(case, other), ""
        if same is None:
            if judge is None:
                return Result(case.id, "error", signature, _NO_JUDGE)
            judge = sameness_judge(judge)
            asked = judge.score(_side_by_side(case, other))
            usage.add(asked.usage)
            signature, judgement, decided_by = asked.signature, asked.judgement, asked.decided_by
            if asked.error:
                return Result(
                    case.id, "error", signature, asked.error, judgement=judgement, usage=usage
                )
            same, why = asked.passed, f" {asked.dimensions['same_answer'].reason}"
        agreeing += same
        lines.append(
            f'\n- {"Same" if same else "Differs"}: "{shorten(other.output or "", 80)}"{why}'
        )
    score = agreeing / len(rivals)
    passed = score >= threshold
    return Result(
        case.id,
        "pass" if passed else "fail",
        signature,
        f"{agreeing} of {len(rivals)} answers to paraphrases say the same.",
        score,
        score,
        checks={"stability": Mark(score, "".join(lines), score, passed)},
        judgement=judgement,
        decided_by=decided_by,
        usage=usage,
    )


def sameness_asks(judge: Engine, case: Case, other: Case) -> Iterator[Ask]:
    """The requests that comparing the two answers would send."""
    if plainly_same(case, other) is None:
        yield from sameness_judge(judge).scorer.asks(_side_by_side(case, other))


def _side_by_side(case: Case, other: Case) -> Case:
    # The judge sees only one question, so the other answer's option letter is spelled out.
    return Case(
        id=case.id,
        input=case.input,
        output=case.output,
        reference=(spelled_out(other),),
        images=case.images | other.images,
    )
