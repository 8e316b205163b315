"""A language model read as a pairwise judge, through the judge's real prompt and reply."""

from collections.abc import Sequence
from pathlib import Path

import torch
from peft import LoraConfig, get_peft_model
from torch import Tensor
from transformers import AutoModelForCausalLM, AutoTokenizer

from judgepack.consistency.loss import unswap
from judgepack.export import View
from training.data import Item
from training.hardware import has_native_bfloat16

# The reason comes before the winner, and no unlabelled data can teach one. With a fixed reason
# the choice is a single token, whose logits are what a server decodes.
OPENING = '{"reason": "It is helpful and correct.", "winner": "'
OPTIONS = ("A", "B", "TIE")

_ADAPTED = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj"]


def pack(sequences: Sequence[Sequence[int]]) -> tuple[dict[str, Tensor], list[Tensor]]:
    """One input in which shared beginnings stand once, and each sequence's places in it.

    The views of an item share their instructions and more, so this saves about two thirds of the
    work. A token attends only to its own sequence, and the result is that of separate passes.
    """
    places: dict[tuple[int, int, int], int] = {}
    paths = []
    for sequence in sequences:
        path = [-1]
        for position, token in enumerate(sequence):
            path.append(places.setdefault((path[-1], position, token), len(places)))
        paths.append(torch.tensor(path[1:]))
    visible = torch.zeros(len(places), len(places), dtype=torch.bool)
    for each in paths:
        visible[each[:, None], each] = True
    _, positions, tokens = torch.tensor(list(places)).T[:, None]
    mask = visible.tril()[None, None]
    return {"input_ids": tokens, "position_ids": positions, "attention_mask": mask}, paths


class Student:
    """A Llama-style chat model with LoRA, which changes nothing until it is trained."""

    def __init__(self, name: str, rank: int = 16) -> None:
        self.device = str(torch.accelerator.current_accelerator(check_available=True) or "cpu")
        self.tokenizer = AutoTokenizer.from_pretrained(name)
        dtype = torch.bfloat16 if has_native_bfloat16(self.device) else torch.float32
        base = AutoModelForCausalLM.from_pretrained(
            name, dtype=dtype, attn_implementation="sdpa"
        ).to(self.device)
        # A preference can be smaller than the rounding of a bfloat16 logit.
        self._head = base.get_output_embeddings().weight.detach().float()
        self._decoder = base.get_decoder()
        depth = base.config.num_hidden_layers
        # The upper half only, which halves the backward pass.
        upper = list(range(depth // 2, depth))
        lora = LoraConfig(
            r=rank, lora_alpha=2 * rank, target_modules=_ADAPTED, layers_to_transform=upper
        )
        self.model = get_peft_model(base, lora)
        self._opening = self._encode(OPENING)
        self._endings = [
            self._encode(f'{OPENING}{option}"}}{self.tokenizer.eos_token}')[len(self._opening) :]
            for option in OPTIONS
        ]
        self._options = [ending[0] for ending in self._endings]

    def tokens(self, view: View) -> list[int]:
        """All that comes before the choice."""
        chat = self.tokenizer.apply_chat_template(
            view["prompt"], add_generation_prompt=True, tokenize=False
        )
        return self._encode(chat) + self._opening

    @torch.no_grad()
    def choices(self, item: Item) -> Tensor:
        """Logits for a, b and a tie, whichever was shown first: (pairs, views, 3)."""
        states = self._states([self.tokens(view) for pair in item for view in pair["views"]])
        return self._lined_up(states, item)

    def choices_and_format_loss(self, item: Item) -> tuple[Tensor, Tensor]:
        """The second teaches the reply's shape, and is indifferent to which option is chosen."""
        prompts = [self.tokens(view) for pair in item for view in pair["views"]]
        taught = prompts[int(torch.randint(len(prompts), ()))]
        states = self._states(prompts + [taught + ending for ending in self._endings])
        replies = []
        for state, ending in zip(states[len(prompts) :], self._endings, strict=True):
            reply = self._opening + ending
            logs = (state[-len(reply) - 1 : -1].float() @ self._head.T).log_softmax(-1)
            replies.append(logs[range(len(reply)), reply])
        at = len(self._opening)
        any_option = torch.stack([logs[at] for logs in replies]).logsumexp(0)
        shape = torch.cat(
            [replies[0][:at], any_option[None], *(each[at + 1 :] for each in replies)]
        )
        return self._lined_up(states[: len(prompts)], item), -shape.mean()

    def merge_and_save(self, folder: Path) -> None:
        """One plain model, which any server can load. It cannot be trained further."""
        self.model.merge_and_unload().save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def _states(self, sequences: Sequence[Sequence[int]]) -> list[Tensor]:
        inputs, paths = pack(sequences)
        on_device = {name: tensor.to(self.device) for name, tensor in inputs.items()}
        states = self._decoder(**on_device, use_cache=False).last_hidden_state[0]
        return [states[path] for path in paths]

    def _lined_up(self, states: Sequence[Tensor], item: Item) -> Tensor:
        logits = torch.stack([state[-1] for state in states]).float() @ self._head[self._options].T
        swapped = torch.tensor([[view["swapped"] for view in pair["views"]] for pair in item])
        return unswap(logits.view(*swapped.shape, len(OPTIONS)), swapped)
