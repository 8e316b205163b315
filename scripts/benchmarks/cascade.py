"""The cascade, replayed on LLMBar's recorded verdicts over 1,000 splits."""

from support.hosts import ROOT
from support.replay import ADVERSARIAL, replay

for name, subsets in [("natural", ["natural"]), ("adversarial", ADVERSARIAL)]:
    for sample in (30, 50):
        means = replay(ROOT.parent / "shared/data/llmbar", subsets, sample)
        figures = ", ".join(f"{figure} {value:.2%}" for figure, value in means.items())
        print(f"{name}, calibrated on {sample}: {figures}")
