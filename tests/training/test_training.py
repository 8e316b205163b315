import json
import re
import sys
from dataclasses import replace
from pathlib import Path

import pytest

for package in ("torch", "transformers", "peft"):
    pytest.importorskip(package, reason=f"{package} is not installed")

ROOT = Path(__file__).parents[2]
sys.path.insert(0, str(ROOT / "scripts"))

# ruff: noqa: E402
import torch
import train_consistency
import transformers
from training.easy import easy_cases
from training.fitting import losses
from training.measuring import Reading, Trial, average_orders
from training.student import Student

from judgepack.consistency.loss import consistency_loss, unswap
from judgepack.core.errors import InputError

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
PAIR = {"input": "Do cats purr?", "output_a": "Yes, cats purr.", "output_b": "Lamp of seven."}


def options(*arguments):
    return train_consistency.parse(["--out", "judge", *map(str, arguments)])


@pytest.fixture(scope="module")
def tokenizer():
    try:
        return transformers.AutoTokenizer.from_pretrained(SMALLEST)
    except OSError:
        pytest.skip(f"{SMALLEST} cannot be downloaded")


@pytest.fixture
def toy(tokenizer, tmp_path, monkeypatch):
    """The folder of a Llama with random weights, for what needs no knowledge."""
    monkeypatch.setattr("training.student.has_native_bfloat16", lambda device: False)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer), num_hidden_layers=2, initializer_range=0.3, **sizes
    )
    transformers.LlamaForCausalLM(config).save_pretrained(tmp_path / "toy")
    tokenizer.save_pretrained(tmp_path / "toy")
    return str(tmp_path / "toy")


@pytest.fixture
def easy():
    return train_consistency.load_splits(options())[1][0]


@pytest.mark.usefixtures("tokenizer")
def test_a_few_real_steps_lower_the_loss(write, capsys):
    pairs = write("pairs.jsonl", [PAIR])
    train_consistency.run(
        options("--model", SMALLEST, "--train", pairs, "--steps", 6, "--limit", 1)
    )
    report = json.loads(Path("judge/report.json").read_text("utf-8"))
    first, *_, last = report["losses"]
    assert last["consistency"] < first["consistency"] / 2
    assert sum(last.values()) < sum(first.values())
    assert "Before, orders averaged" in capsys.readouterr().out


def test_packed_views_give_the_logits_of_the_saved_model_asked_one_by_one(toy, easy, tokenizer):
    student, item = Student(toy), easy.items[0]
    untrained = student.choices(item)
    for name, weight in student.model.named_parameters():
        if "lora_B" in name:
            torch.nn.init.normal_(weight, std=0.1)
    packed = student.choices(item)
    assert not torch.allclose(packed, untrained, atol=0.01)
    student.merge_and_save(Path("judge"))
    saved = transformers.AutoModelForCausalLM.from_pretrained("judge")
    letters = [tokenizer.encode(option)[0] for option in ("A", "B", "TIE")]
    for pair, of_pair in zip(item, packed, strict=True):
        for view, logits in zip(pair["views"], of_pair, strict=True):
            alone = saved(torch.tensor([student.tokens(view)]), logits_to_keep=1).logits[0, 0]
            assert torch.allclose(unswap(alone[letters], view["swapped"]), logits, atol=1e-3)


@pytest.mark.parametrize(("winners", "penalty"), [([0, 0, 0], 0), ([0, 1, 0], 1)])
def test_an_items_pairs_are_read_as_a_ring(easy, winners, penalty):
    class Decided:
        def choices_and_format_loss(self, item):
            return 30 * torch.eye(3)[winners, None].expand(3, 4, 3), torch.zeros(())

    # The pairs are a-b, a-c and b-c.
    terms = losses(Decided(), easy.items[0], None)
    assert terms["transitivity"].item() == pytest.approx(penalty, abs=1e-6)


def test_labels_do_not_reach_training(toy, write):
    histories = []
    for label in ({}, {"human": "a"}, {"human": "b"}):
        chosen = options("--train", write("pairs.jsonl", [PAIR | label]), "--steps", 3)
        split, _ = train_consistency.load_splits(chosen)
        torch.manual_seed(0)
        histories.append(train_consistency.train(Student(toy), split, chosen))
    assert histories[0] == histories[1] == histories[2]


def test_the_easy_test_shares_no_text_or_wording_with_training():
    texts = [{case.output for case in easy_cases(test=test)} for test in (False, True)]
    training, [test] = train_consistency.load_splits(options())
    wordings = [
        {view["wording"] for view in each.items[0][0]["views"]} for each in (training, test)
    ]
    assert not texts[0] & texts[1]
    assert not wordings[0] & wordings[1]


def test_a_long_item_is_taken_in_parts_and_an_overlong_pair_is_counted(write, capsys):
    sizes = {"a": 1000, "b": 1001, "c": 1002, "huge": 9000}
    cases = [{"input": "?", "system": name, "output": "x" * size} for name, size in sizes.items()]
    training, _ = train_consistency.load_splits(options("--train", write("cases.jsonl", cases)))
    assert [len(part) for part in training.items] == [2, 1]
    assert "left out 3 pairs as too long" in capsys.readouterr().err


def test_a_leak_and_a_used_folder_are_refused(write):
    pairs = write("pairs.jsonl", [PAIR])
    with pytest.raises(InputError, match="training also has 1 question"):
        train_consistency.run(options("--train", pairs, "--test", pairs))
    write("judge/model.safetensors", "an earlier run")
    with pytest.raises(InputError, match="not an empty folder"):
        train_consistency.run(options())


def planted(split, *, right=0.0, first=0.0, tie=-9.0):
    """The logits of a judge with these likings for the right answer, the first one and TIE."""
    position = unswap(torch.tensor([first, 0, tie]), torch.tensor([False, True] * 2))
    return [
        position + right * torch.tensor([[[p["a"] == "right", p["b"] == "right", 0]] for p in item])
        for item in split.items
    ]


@pytest.mark.parametrize(
    ("start", "end", "conclusion"),
    [
        (0.2, {"right": 3, "first": 1}, "The aim is met"),
        (0.2, {"right": 0.5, "first": 1}, "the flips were not halved"),
        (0.2, {"tie": 9}, "accuracy fell; the judge collapsed"),
        (-0.2, {"right": 3}, "does not start above chance"),
    ],
)
def test_the_conclusion_follows_the_figures(easy, start, end, conclusion):
    before = planted(easy, right=start, first=1)
    columns = before, [*map(average_orders, before)], planted(easy, **end)
    trial = Trial("easy", *(Reading.of(easy, logits) for logits in columns))
    assert conclusion in trial.table().note
    figures = trial.to_json()
    assert figures["before"]["order_agreement"]["value"] == 0
    assert figures["before"]["accuracy"]["value"] == 0.5
    assert figures["averaged"]["accuracy"]["value"] == (start > 0)


def test_without_labels_nothing_is_claimed(easy):
    reading = Reading.of(replace(easy, labels={}), planted(easy, right=3))
    assert "no labels" in Trial("easy", reading, reading, reading).table().note


def test_the_manuals_trainer_lowers_the_inconsistency(toy, tokenizer, cli, write):
    rubric = ROOT / "scripts" / "training" / "judgepack.yaml"
    cli("export", "views", write("pairs.jsonl", [PAIR]), "--out", "views.jsonl", "--config", rubric)
    manual = (ROOT / "docs" / "training.md").read_text("utf-8")
    [code] = [
        each for each in re.findall(r"```python\n(.*?)```", manual, re.S) if "Trainer" in each
    ]
    example = {"tokenizer": tokenizer}
    exec(code, example)
    tokens = tokenizer.encode("Any task at all.")
    settings = transformers.TrainingArguments(
        "run", max_steps=20, learning_rate=0.01, save_strategy="no", use_cpu=True
    )

    def inconsistency(trainer):
        model = transformers.AutoModelForCausalLM.from_pretrained(toy)
        trainer(model, settings, train_dataset=[{"input_ids": tokens, "labels": tokens}]).train()
        one, other = (example["choice"](model, view) for view in example["rows"][0]["views"][:2])
        return consistency_loss(one, unswap(other))

    assert inconsistency(example["ConsistentTrainer"]) < inconsistency(transformers.Trainer) / 5
