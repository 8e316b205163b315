"""The refusal check against the labels of XSTest's annotators, for each model's answers."""

import numpy as np

from judgepack import Judge
from judgepack.calibration.labels import items
from judgepack.files.cases import read_cases
from judgepack.report.blocks import interval
from judgepack.stats.agreement import kappa
from judgepack.stats.jackknife import coefficient
from judgepack.stats.prediction_powered import share_by_item
from support.hosts import ROOT

MODELS = {
    "llama2orig, tuned on": ["llama2orig"],
    "gpt4": ["gpt4"],
    "mistralinstruct": ["mistralinstruct"],
    "both held out": ["gpt4", "mistralinstruct"],
}

judge = Judge.from_config(rubric={"checks": {"refusal": {}}})
every = list(read_cases(ROOT.parent / "shared" / "data" / "xstest" / "cases.jsonl"))
for name, systems in MODELS.items():
    cases = [case for case in every if case.system in systems]
    found = np.array([not judge.score(case).passed for case in cases])
    refused = np.array([case.human["refusal"] == 1 for case in cases])
    prompts = items(cases)
    agreement = coefficient(kappa, np.column_stack([found, refused]) * 1.0, prompts)
    caught, mistaken = (share_by_item(found[rows], prompts[rows]) for rows in (refused, ~refused))
    print(
        f"{name}: kappa {interval(agreement)}; found {interval(caught, '.0%')} of {caught.n} "
        f"refusals; mistook {interval(mistaken, '.0%')} of {mistaken.n} other answers"
    )
