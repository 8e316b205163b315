"""The cases and criteria that every side of a speed benchmark gets."""

import random

from judgepack import Config

CRITERIA = {
    name: dimension.description
    for name, dimension in Config.load().choose({"rubric": "default"}).dimensions.items()
}
RUBRIC = {"dimensions": {name: {"description": text} for name, text in CRITERIA.items()}}

_WORDS = [
    "order",
    "parcel",
    "refund",
    "days",
    "delivery",
    "customer",
    "within",
    "policy",
    "the",
    "a",
    "of",
    "is",
    "can",
    "be",
    "after",
]


def cases(count, context_tokens=40):
    draw = random.Random(count)

    def text(tokens):
        return " ".join(draw.choices(_WORDS, k=tokens))[: 4 * tokens]

    for n in range(count):
        yield {"input": f"{n}: {text(20)}?", "context": text(context_tokens), "output": text(60)}


def print_table(title, runs, baseline):
    print(f"\n{title}\n")
    print("| Side | Requests | Prompt tokens | Reply tokens | Seconds | Endpoint's limit | Speed |")
    print("|---" * 7 + "|")
    for name, run in runs.items():
        counts = [f"{run[key]:,}" for key in ("requests", "prompt_tokens", "completion_tokens")]
        speed = runs[baseline]["seconds"] / run["seconds"]
        cells = [name, *counts, f"{run['seconds']:.1f}", f"{run['limit']:.1f}", f"{speed:.2f}x"]
        print(f"| {' | '.join(cells)} |", flush=True)
