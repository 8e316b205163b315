"""Agreement with people: judgepack beside the hosts' own graders, all with the judge in JUDGE_*.

Every side gets the same criteria, question and context. The sets are read from ../shared/data,
whose README credits the people who labelled them.
"""

import argparse
import os
import random
import shutil
import sys
import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path
from statistics import mean

import numpy as np
import requests
import yaml
from deepeval.metrics import ArenaGEval, GEval
from deepeval.models import LocalModel
from deepeval.test_case import ArenaTestCase, Contestant, LLMTestCase
from deepeval.test_case import SingleTurnParams as Params

from judgepack import Judge
from judgepack.consistency.items import line_up
from judgepack.files.cases import read_cases
from judgepack.judge.judge import engine_of
from judgepack.report.blocks import interval
from judgepack.stats.agreement import spearman
from judgepack.stats.intervals import clustered_share
from judgepack.stats.jackknife import coefficient
from support.hosts import ROOT, run_promptfoo
from support.server import Response, ScriptedServer

SCORED = {
    "topical_chat/cases": {
        "coherence": "The reply follows on sensibly from the dialogue so far.",
        "engagingness": "The reply is interesting, and invites the other person to go on.",
    },
    "qags_cnndm/cases": {
        "consistency": "Every statement of the summary is supported by the context."
    },
}
COMPARED = {
    "llmbar/natural.pairs": {"following": "The answer does exactly what the instruction asks."},
    "uhgeval_zh/pairs": {"faithfulness": "续写符合事实，没有编造的内容。"},
}


def judgepack(criteria, **settings):
    rubric = {"dimensions": {name: {"description": text} for name, text in criteria.items()}}
    engine = engine_of(Judge.from_config(rubric=rubric))
    return Judge(engine.varied(timeout=900, deadline=900, concurrency=1, **settings).config)


def promptfoo(tests, prompts):
    grader = {"apiBaseUrl": os.environ["JUDGE_BASE_URL"], "apiKey": "none", "temperature": 0}
    options = {"provider": {"id": f"openai:chat:{os.environ['JUDGE_MODEL']}", "config": grader}}
    suite = {"providers": ["echo"], "prompts": prompts, "defaultTest": {"options": options}}
    Path("promptfooconfig.yaml").write_text(yaml.safe_dump(suite | {"tests": tests}))
    return run_promptfoo(Path.cwd(), "-j", "1", PROMPTFOO_ASSERTIONS_MAX_CONCURRENCY="1").results


def deepeval_model():
    return LocalModel(
        os.environ["JUDGE_MODEL"], "none", os.environ["JUDGE_BASE_URL"], temperature=0
    )


def or_error(work, *arguments):
    """DeepEval raises whatever went wrong, and that must cost one case and not the run."""
    try:
        return work(*arguments)
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr)
        return None


def as_test_case(case):
    return LLMTestCase(
        input=case.input, actual_output=case.output, context=list(case.context) or None
    )


# A scoring side gives one dict of scores a case, or None for an error.


def score_judgepack(cases, criteria, **settings):
    for result in judgepack(criteria, **settings).score_many(cases):
        yield {name: mark.score for name, mark in result.dimensions.items()} or None


def score_llm_rubric(cases, criteria):
    shown = "\nRequest: {{input}}\nContext: {{context}}"
    asserts = [
        {"type": "llm-rubric", "value": text + shown, "metric": n} for n, text in criteria.items()
    ]
    variables = (
        {"input": c.input, "context": " ".join(c.context), "output": c.output} for c in cases
    )
    for row in promptfoo([{"vars": each, "assert": asserts} for each in variables], ["{{output}}"]):
        parts = (row.get("gradingResult") or {}).get("componentResults") or [
            {"metadata": {"graderError": 1}}
        ]
        failed = any((part.get("metadata") or {}).get("graderError") for part in parts)
        yield None if failed else row["namedScores"]


def score_geval(cases, criteria):
    shown = [Params.INPUT, Params.ACTUAL_OUTPUT, Params.CONTEXT]
    metrics = {
        name: GEval(name, shown, evaluation_steps=[text], model=deepeval_model(), async_mode=False)
        for name, text in criteria.items()
    }

    def score(case):
        return {n: metric.measure(case, _show_indicator=False) for n, metric in metrics.items()}

    return (or_error(score, as_test_case(case)) for case in cases)


# A comparing side gives "a", "b" or "tie" for each pair, or None for an error.


def compare_judgepack(pairs, criteria):
    judge = judgepack(criteria)
    return (judge.compare(pair.first, pair.second).winner for pair in pairs)


def compare_select_best(pairs, criteria):
    asserts = [{"type": "select-best", "value": " ".join(criteria.values()) + "\n{{input}}"}]
    variables = ({"input": p.first.input, "a": p.first.output, "b": p.second.output} for p in pairs)
    rows = promptfoo([{"vars": each, "assert": asserts} for each in variables], ["{{a}}", "{{b}}"])
    for a, b in zip(rows[::2], rows[1::2], strict=True):
        yield None if a["success"] == b["success"] else "a" if a["success"] else "b"


def compare_arena(pairs, criteria):
    shown, steps = [Params.INPUT, Params.ACTUAL_OUTPUT], list(criteria.values())
    metric = ArenaGEval(
        "Best", shown, evaluation_steps=steps, model=deepeval_model(), async_mode=False
    )
    for pair in pairs:
        sides = [Contestant(name=case.system, test_case=as_test_case(case)) for case in pair[1:]]
        yield or_error(partial(metric.measure, _show_indicator=False), ArenaTestCase(sides))


def correlation(cases, outcomes):
    """Spearman's, between the mean of a side's scores and that of people's on the same criteria."""
    table = [
        (mean(scores.values()), mean(case.human[name] for name in scores))
        for case, scores in zip(cases, outcomes, strict=True)
        if scores
    ]
    return coefficient(spearman, np.array(table).reshape(-1, 2), np.arange(len(table)))


def accuracy(pairs, outcomes):
    """A tie is half right."""
    return clustered_share(
        (0.5 if winner == "tie" else winner == pair.first.metadata["preferred"], 1)
        for pair, winner in zip(pairs, outcomes, strict=True)
        if winner
    )


SCORING = {
    "judgepack": score_judgepack,
    "judgepack, a request a dimension": partial(score_judgepack, per_dimension=True),
    "llm-rubric": score_llm_rubric,
    "GEval": score_geval,
}
COMPARING = {
    "judgepack": compare_judgepack,
    "select-best": compare_select_best,
    "ArenaGEval": compare_arena,
}


def run(name, size, usages):
    cases = list(read_cases(ROOT.parent / "shared/data" / f"{name}.jsonl"))
    random.Random(0).shuffle(cases)
    if name in SCORED:
        # One answer an item, so that the cases are independent.
        units = list({case.item: case for case in cases}.values())[:size]
        criteria, sides, agreement = SCORED[name], SCORING, correlation
    else:
        pairs = list(line_up(cases).pairs())
        units = random.Random(0).sample(pairs, min(size, len(pairs)))
        criteria, sides, agreement = COMPARED[name], COMPARING, accuracy
    print(
        f"\n{name}, {len(units)} cases\n\n"
        f"| Side | {agreement.__name__} | Errors | Requests | Tokens | Seconds |\n{'|---' * 6}|"
    )
    for side, judge in sides.items():
        shutil.rmtree(".judgepack", ignore_errors=True)
        usages.clear()
        started = time.perf_counter()
        outcomes = list(judge(units, criteria))
        cost = [
            outcomes.count(None),
            len(usages),
            sum(usages),
            round(time.perf_counter() - started),
        ]
        figures = [interval(agreement(units, outcomes)), *(f"{amount:,}" for amount in cost)]
        print(f"| {side} | {' | '.join(figures)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sample", type=int, default=50, help="cases from each set")
    parser.add_argument("--set", action="append", choices=[*SCORED, *COMPARED], dest="sets")
    arguments = parser.parse_args()
    if not (url := os.environ.get("JUDGE_BASE_URL")) or "JUDGE_MODEL" not in os.environ:
        parser.error("set JUDGE_BASE_URL and JUDGE_MODEL")
    key, usages = os.environ.pop("JUDGE_API_KEY", "none"), []

    def relay(request):
        """Every side's requests pass through here to the real judge, to be counted alike."""
        headers = {"Authorization": f"Bearer {key}"}
        reply = requests.post(
            f"{url.rstrip('/')}/chat/completions", json=request.body, headers=headers, timeout=900
        )
        usages.append(reply.json().get("usage", {}).get("total_tokens", 0) if reply.ok else 0)
        return Response(reply.text, reply.status_code)

    with ScriptedServer(relay) as counter, tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["JUDGE_BASE_URL"] = counter.url
        for name in arguments.sets or [*SCORED, *COMPARED]:
            run(name, arguments.sample, usages)


if __name__ == "__main__":
    main()
