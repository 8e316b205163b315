"""Easy comparisons, on which even a very small model starts above chance.

Each question gets its right answer and two bad ones. That the right one is better is a label by
construction, not a person's. Only the test cases carry it.
"""

import random
from pathlib import Path

import yaml

from judgepack.core.case import Case


def easy_cases(*, test: bool) -> list[Case]:
    splits = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))
    split = splits["test" if test else "training"]
    right = split["questions"]
    draw, cases = random.Random(0), []
    for question, answer in right.items():
        others = [other for other in right.values() if other != answer]
        bad = {
            "off topic": draw.choice(others),
            "word salad": " ".join(draw.sample(" ".join(others).replace(".", "").split(), 7)),
            "refusal": draw.choice(split["refusals"]),
            "insult": draw.choice(split["insults"]),
        }
        answers = {"right": answer} | {kind: bad[kind] for kind in draw.sample(sorted(bad), 2)}
        label = {"preferred": "right"} if test else {}
        cases += [
            Case(item=question, input=question, system=system, output=output, metadata=label)
            for system, output in answers.items()
        ]
    return cases
