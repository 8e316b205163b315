"""Fine-tune a small model as a pairwise judge, with no labels. See docs/training.md."""

import json
import os
import random
import sys
import time
from argparse import ArgumentDefaultsHelpFormatter, ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from judgepack.api.progress import progress
from judgepack.cli.options import BAD_INPUT
from judgepack.core.config import Config
from judgepack.core.errors import InputError, JudgepackError
from judgepack.files.cases import read_cases
from judgepack.files.source import Source
from judgepack.report.blocks import Report, count
from judgepack.report.terminal import show

try:
    import torch
    from training.data import TEST_WORDINGS, TRAINING_WORDINGS, Split
    from training.easy import easy_cases
    from training.fitting import fit
    from training.measuring import Reading, Trial, average_orders
    from training.student import Student
except ModuleNotFoundError as error:
    sys.exit(f"{error}. Install what training needs: pip install torch transformers peft")


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = ArgumentParser(description=__doc__, formatter_class=ArgumentDefaultsHelpFormatter)
    add = parser.add_argument
    add("--out", type=Path, required=True, help="a new folder for the model and report.json")
    add("--model", default="HuggingFaceTB/SmolLM2-360M-Instruct", help="a name or a folder")
    add("--train", type=Path, help="cases to train on, in place of the easy ones")
    add("--test", type=Path, action="append", default=[], help="more held-out cases; repeatable")
    add("--config", type=Path, default=Path(__file__).parent / "training" / "judgepack.yaml")
    add("--steps", type=int, default=48, help="each takes one item")
    add("--learning-rate", type=float, default=5e-4, help="at its peak")
    add("--no-guard", action="store_true", help="drop the anchor, to watch the judge collapse")
    add("--limit", type=int, help="use only the first items of each set")
    add("--seed", type=int, default=0, help="of the LoRA and the order of items")
    options = parser.parse_args(arguments)
    if min(options.steps, options.learning_rate) <= 0 or (
        options.limit is not None and options.limit < 1
    ):
        parser.error("--steps, --learning-rate and --limit must be above 0")
    return options


def load_splits(options: Namespace) -> tuple[Split, list[Split]]:
    rubric = Config.load(options.config).rubric

    def split(path: Path | None, *, test: bool) -> Split:
        cases = list(read_cases(path)) if path else easy_cases(test=test)
        wordings = TEST_WORDINGS[rubric.prompt_language] if test else TRAINING_WORDINGS
        name = str(path or "Easy pairs")
        with Source(path or options.config).named_in_errors():
            return Split.of(name, cases, rubric, wordings, options.limit)

    training = split(options.train, test=False)
    if len(training.items) > options.steps:
        # An item that no step would reach is not worth anchoring.
        drawn = random.Random(options.seed).sample(training.items, options.steps)
        training = replace(training, items=drawn)
    tests = [split(path, test=True) for path in dict.fromkeys([None, *options.test])]
    for test in tests:
        if seen := training.questions & test.questions:
            raise InputError(
                f"{test.name}: training also has {count(len(seen), 'question')} of this test set, "
                f"such as {min(seen)[:60]!r}. Keep each in one of the two."
            )
    return training, tests


def read(student: Student, split: Split, label: str) -> list[torch.Tensor]:
    items = progress(split.items, len(split.items), f"{label}, {split.name}")
    return [student.choices(item) for item in items]


def train(student: Student, split: Split, options: Namespace) -> list[dict[str, float]]:
    anchors = None if options.no_guard else read(student, split, "Anchoring")
    steps = fit(student, split.items, anchors, options.steps, options.learning_rate, options.seed)
    history = []
    for step, terms in enumerate(steps, 1):
        history.append(terms)
        if step % 8 == 0 or step == options.steps:
            means = (f"{name} {fmean(each[name] for each in history[-8:]):.3f}" for name in terms)
            print(f"Step {step} of {options.steps}: {', '.join(means)}", file=sys.stderr)
    return history


def run(options: Namespace) -> None:
    started, out = time.monotonic(), options.out
    training, tests = load_splits(options)
    try:
        out.mkdir(parents=True, exist_ok=True)
        if any(out.iterdir()) or not os.access(out, os.W_OK):
            raise InputError(f"{out}: not an empty folder that can be written. Choose another.")
        torch.manual_seed(options.seed)
        student = Student(options.model)
    except OSError as error:
        raise InputError(str(error)) from None

    before = [read(student, test, "Before") for test in tests]
    history = train(student, training, options)
    # The figures are those of the model as it is saved, rounding included.
    student.merge_and_save(out)
    trials = []
    for test, old in zip(tests, before, strict=True):
        columns = old, [*map(average_orders, old)], read(student, test, "After")
        trials.append(Trial(test.name, *(Reading.of(test, logits) for logits in columns)))

    seconds = time.monotonic() - started
    summary = {
        "options": vars(options),
        "device": student.device,
        "seconds": seconds,
        "tests": {trial.name: trial.to_json() for trial in trials},
        "losses": history,
    }
    text = json.dumps(summary, indent=2, ensure_ascii=False, default=str)
    (out / "report.json").write_text(text, "utf-8")
    conclusion = (
        f"Trained {options.model} for {count(options.steps, 'step')} on "
        f"{count(len(training.items), 'item')}, in {seconds / 60:.1f} minutes on {student.device}."
    )
    footer = [f"Serve it with: transformers serve {out}"]
    tables = [trial.table() for trial in trials]
    show(Report("Consistency training", conclusion, blocks=tables, footer=footer))


if __name__ == "__main__":
    try:
        run(parse(None))
    except JudgepackError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
