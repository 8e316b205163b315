"""Replay a cascade on LLMBar's recorded verdicts: ChatGPT first, and GPT-4 as the strong judge."""

import random
from collections import defaultdict
from statistics import mean

from judgepack.calibration.cascade import choose_band, trial_of
from judgepack.core.ensembles import CascadeSettings
from judgepack.files.verdicts import read_verdicts
from judgepack.judge.bands import is_drawn
from judgepack.judge.cascade import Decision

ADVERSARIAL = ["neighbor", "gptinst", "gptout", "manual"]


def replay(folder, subsets, sample=50, splits=1000):
    """Means over seeded splits, on the items that did not calibrate. A tie is half right."""
    votes = defaultdict(lambda: defaultdict(list))
    for subset in subsets:
        for row in read_verdicts(folder / f"{subset}.verdicts.jsonl"):
            if row.wording in ("", "Vanilla"):
                votes[row.item][row.judge].append(row.winner and getattr(row, row.winner))

    def attempt(item, judge):
        one, other = votes[item][judge]
        return Decision(one and other and (one if one == other else "tie"), float(one == other))

    def credit(item, judge):
        outcome = attempt(item, judge).outcome
        return 0.5 if outcome == "tie" else float(outcome == votes[item]["human"][0])

    trials = {item: trial_of(attempt(item, "ChatGPT"), attempt(item, "GPT-4")) for item in votes}
    defaults = CascadeSettings(cheap={"model": "ChatGPT"})
    runs = []
    for seed in range(splits):
        items = random.Random(seed).sample(sorted(votes), len(votes))
        cut = choose_band([trials[item] for item in items[:sample]], defaults.tolerance)
        deciders = {
            item: "GPT-4"
            if trials[item].confidence <= cut or is_drawn([item, seed], defaults.spot_check)
            else "ChatGPT"
            for item in items[sample:]
        }
        runs.append(
            {
                "strong requests": mean(judge == "GPT-4" for judge in deciders.values()),
                "accuracy": mean(credit(*each) for each in deciders.items()),
                "strong accuracy": mean(credit(item, "GPT-4") for item in deciders),
                "found fit": cut < 1,
            }
        )
    return {name: mean(run[name] for run in runs) for name in runs[0]}
