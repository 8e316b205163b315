"""Turn a rubric and cases into questions. The same input always gives the same bytes."""

import json
import re
from collections.abc import Mapping, Sequence
from functools import cache
from string import Template
from typing import Any

from judgepack.core.case import SHOWN, Case, squeezed
from judgepack.core.document import Document
from judgepack.core.rubric import Dimension, Example, Rubric
from judgepack.core.rubric_loader import BUILT_IN
from judgepack.core.text import digest
from judgepack.llm.asker import Question
from judgepack.llm.reply import Reply

Section = tuple[str, str]
Shown = dict[str, tuple[str, ...]]

# Local servers read these special tokens as the end of a turn, even inside a message.
_chat_token = re.compile(
    r"<(?=[|｜]\S{1,40}?[|｜]>|(?:start|end)_of_turn>|/s>)|\[(?=/?INST\])",
)


@cache
def _texts(language: str) -> dict[str, Any]:
    return dict(Document.read(BUILT_IN / "prompts" / f"{language}.yaml").data)


def prompt_version(rubric: Rubric) -> str:
    """A hash of the prompt's texts, so that every edit gives a new version."""
    own = rubric.prompt.model_dump(exclude_defaults=True)
    return digest([_texts(rubric.prompt_language), own], 8)


def built_in_wordings(rubric: Rubric) -> dict[str, str]:
    """Equivalent ways to ask which answer is better, by name."""
    return dict(_texts(rubric.prompt_language)["pairwise"]["wordings"])


def _fill(template: str, **values: object) -> str:
    """One pass over the template alone, so that nothing in the values is ever expanded."""
    return Template(template).safe_substitute(values).strip()


def _strict_object(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def fence(sections: Sequence[Section]) -> tuple[str, str]:
    """Wrap each section in tags. If a text imitates one, all get a suffix, which is returned."""
    tags = "|".join(sorted({re.escape(tag) for tag, _ in sections} | {*SHOWN} - {"output"}))
    forged = re.compile(rf"<\s{{0,9}}/?\s{{0,9}}(?:{tags})", re.IGNORECASE)
    # The suffix cannot be forged, since a text cannot contain its own hash.
    suffix = f"_{digest(sections, 8)}" if any(forged.search(text) for _, text in sections) else ""
    fenced = "\n".join(f"<{tag}{suffix}>\n{text}\n</{tag}{suffix}>" for tag, text in sections)
    return _chat_token.sub("\\g<0>\u200b", fenced), suffix


def _read(reply: Reply, schema: Mapping[str, Any], material: str) -> Any:
    # Imported late, since a stored reply needs no parser.
    from judgepack.judge.replies import read_reply

    return read_reply(reply, schema, material)


class _Prompt:
    def __init__(self, rubric: Rubric) -> None:
        self._rubric = rubric
        self._texts = _texts(rubric.prompt_language)

    def _ask_again(self, fault: str) -> str:
        return _fill(self._texts["ask_again"], fault=fault)

    def _shown(self, case: Case) -> Shown:
        """The case's texts, without the passages that its prompt or its steps hold already."""
        shown = case.shown(self._rubric.needs)
        if case.context:
            seen = squeezed("".join([*shown.get("input", ()), *case.passages("steps")]))
            others = tuple(text for text in case.context if not _quoted_in(seen, text))
            if others != case.context:
                shown["context"] = (self._texts["notes"]["context"], *others)
        return shown

    def _notes(self, cases: Sequence[Case]) -> list[str]:
        """How to read the parts that only some cases have."""
        applies = {
            "conversation": any(case.is_conversation for case in cases),
            "steps": any(case.steps and not case.is_conversation for case in cases),
            "expected_tools": any(case.expected_tools is not None for case in cases),
        }
        return [self._texts["notes"][name] for name in applies if applies[name]]


def _quoted_in(seen: str, passage: str) -> bool:
    text = squeezed(passage)
    # A word or two can occur in a prompt by chance.
    return len(text.encode()) >= 8 and text in seen


def _sections(shown: Shown, side: str = "") -> list[Section]:
    return [(name + side, text) for name, texts in shown.items() for text in texts]


class RubricPrompt(_Prompt):
    """Asks for the scores of the named dimensions."""

    def __init__(self, rubric: Rubric, names: Sequence[str]) -> None:
        super().__init__(rubric)
        self._names = list(names)
        low, high = rubric.scale
        levels = {"enum": list(range(low, high + 1))}
        score = {"type": "integer"} | (
            levels if high - low <= 20 else {"minimum": low, "maximum": high}
        )
        step = {"step": {"type": "integer"}} if rubric.judges_steps else {}
        mark = _strict_object({"reason": {"type": "string"}, **step, "score": score})
        self._schema = _strict_object(dict.fromkeys(names, mark))
        self._instructions = self._write_instructions()

    def question(self, case: Case, sample: int = 0) -> Question:
        fenced, suffix = fence(_sections(self._shown(case)))
        texts, notes = self._texts["rubric"], self._notes([case])
        if self._rubric.judges_steps and not case.is_conversation:
            notes.append(_fill(texts["answer"], n=len(case.steps or ()) + 1))
        closing = " ".join([*notes, _fill(texts["closing"], tag=f"output{suffix}")])
        material = f"{fenced}\n\n{closing}"
        return Question(
            self._instructions, material, self._schema, _read, self._ask_again, sample, case.images
        )

    def _write_instructions(self) -> str:
        rubric, texts = self._rubric, self._texts["rubric"]
        low, high = rubric.scale
        scale = _fill(texts["yes_no" if rubric.scale == (0, 1) else "scale"], low=low, high=high)
        examples = [text for example in rubric.examples if (text := self._example(example))]
        entry = _fill(
            texts["entry_with_step" if rubric.judges_steps else "entry"], low=low, high=high
        )
        entries = (f"{json.dumps(name, ensure_ascii=False)}: {entry}" for name in self._names)
        values = {
            "scale": scale,
            "dimensions": self._dimensions(),
            "examples": "\n\n".join([texts["examples"], *examples]) if examples else "",
            "shape": "{" + ", ".join(entries) + "}",
        }
        return "\n\n".join(
            _fill(getattr(rubric.prompt, layer) or texts[layer], **values)
            for layer in ("role", "criteria", "format")
        )

    def _dimensions(self) -> str:
        """Anchors that several dimensions share are given once."""
        sharing: dict[str, list[str]] = {}
        for name in self._names:
            sharing.setdefault(_anchors(self._rubric.dimensions[name]), []).append(name)
        shared = {text: names for text, names in sharing.items() if text and len(names) > 1}
        lines = []
        for name in self._names:
            own = _anchors(dimension := self._rubric.dimensions[name])
            lines.append(f"{name}: {dimension.description}{'' if own in shared else own}")
        for text, names in shared.items():
            heading = _fill(self._texts["rubric"]["shared_anchors"], names=", ".join(names))
            lines.append(f"\n{heading}{text}")
        return "\n".join(lines)

    def _example(self, example: Example) -> str | None:
        scores = [
            f"{name} {example.scores[name]}" for name in self._names if name in example.scores
        ]
        if not scores:
            return None
        fenced, _ = fence(_sections(self._shown(example.case)))
        template = self._texts["rubric"]["example"]
        return _fill(template, case=fenced, scores=", ".join(scores), reason=example.reason)


def _anchors(dimension: Dimension) -> str:
    return "".join(f"\n  {level}: {text}" for level, text in sorted(dimension.anchors.items()))


class PairwisePrompt(_Prompt):
    """Asks which of two nameless answers is better, by the rubric's criteria."""

    _SCHEMA = _strict_object(
        {"reason": {"type": "string"}, "winner": {"type": "string", "enum": ["A", "B", "TIE"]}}
    )

    def __init__(self, rubric: Rubric) -> None:
        super().__init__(rubric)
        texts = self._texts["pairwise"]
        criteria = "\n".join(
            f"{name}: {each.description}"
            + (_fill(texts["weight"], weight=f"{each.weight:g}") if each.weight != 1 else "")
            for name, each in rubric.dimensions.items()
        )
        gates = [name for name, dimension in rubric.dimensions.items() if dimension.min is not None]
        if len(gates) == len(rubric.dimensions):
            # Where everything is a gate, only the critical ones outweigh the rest.
            gates = [name for name in gates if rubric.dimensions[name].critical]
        decisive = _fill(texts["gates"], names=", ".join(gates)) if gates else ""
        self._instructions = "\n\n".join(
            _fill(layer, dimensions=criteria, gates=decisive)
            for layer in (rubric.prompt.role or texts["role"], texts["criteria"], texts["format"])
        )

    def question(self, first: Case, second: Case, wording: str, sample: int = 0) -> Question:
        """`wording` is a built-in's name, or the question itself."""
        a, b = self._shown(first), self._shown(second)
        sections = []
        for name in (name for name in a | b if name not in ("steps", "output")):
            ours, theirs = a.get(name, ()), b.get(name, ())
            if ours and theirs and ours != theirs:
                sections += _sections({name: ours}, "_a") + _sections({name: theirs}, "_b")
            else:
                sections += _sections({name: ours or theirs})
        answers = []
        for side, shown in [("_a", a), ("_b", b)]:
            answers += _sections({"steps": shown.get("steps", ())}, side)
            answers.append((f"answer{side}", "".join(shown.get("output", ()))))
        fenced, suffix = fence(sections + answers)
        closing = _fill(
            self._texts["pairwise"]["closing"],
            first=f"answer_a{suffix}",
            second=f"answer_b{suffix}",
            question=built_in_wordings(self._rubric).get(wording, wording),
        )
        material = f"{fenced}\n\n{' '.join([*self._notes([first, second]), closing])}"
        images = first.images | second.images
        return Question(
            self._instructions, material, self._SCHEMA, _read, self._ask_again, sample, images
        )
