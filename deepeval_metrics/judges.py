"""Build a metric's judge, from the config or from a team's own DeepEval model."""

import asyncio
import inspect
import json
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from traceback import walk_stack
from typing import Any

from deepeval.models import DeepEvalBaseLLM
from deepeval.test_case import MLLMImage
from pydantic import BaseModel, Field, create_model

from judgepack.assertions import configured
from judgepack.core.case import Case
from judgepack.core.config import Config
from judgepack.core.errors import InputError
from judgepack.core.text import as_text
from judgepack.core.threads import in_background
from judgepack.files.shapes.criteria import filled
from judgepack.judge.engine import Engine
from judgepack.judge.judge import Judge, engine_of
from judgepack.llm.models import ChatModel, FunctionModel

Model = DeepEvalBaseLLM | str | None
ReadyJudge = Judge | Engine | None
"""A user passes a Judge. DeepEval's copy of a metric is passed the original's Engine."""

host_loop: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("host_loop", default=None)
"""DeepEval's event loop, where its models expect to be called in async runs."""


def load_config(path: str | Path | None) -> Config:
    """Look for judgepack.yaml starting from the user's file that builds the metric."""
    for frame, _ in walk_stack(inspect.currentframe()):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in ("deepeval", "deepeval_metrics"):
            file = frame.f_globals.get("__file__")
            return Config.load(path, near=file and Path(file).parent)
    return Config.load(path)


def make_judge(
    owner: str, judge: ReadyJudge, config: str | Path | None, model: Model, **choice: Any
) -> Engine:
    """A given judge is reused where possible, since DeepEval copies a metric for each case."""
    if judge is not None:
        judge = engine_of(judge)
        if config or model:
            raise InputError(f"{owner}: give either 'judge', or 'config' and 'model'.")
        if choice.get("threshold") == judge.rubric.threshold:
            del choice["threshold"]
        chosen = judge.config.chosen(choice, owner)
        return judge if chosen is judge.config else judge.with_config(chosen)
    settings = load_config(config).chosen(choice, owner)
    named = {"config": config, "model": model if isinstance(model, str) else None}
    if any(named.values()):
        settings = replace(settings, choice={**settings.options, **named})
    if isinstance(model, str):
        return Engine(replace(settings, judge=settings.judge.model_copy(update={"model": model})))
    return Engine(settings, None if model is None else _adapt(model, settings.judge.deadline))


def for_case(judge: Engine, case: Case) -> Engine:
    """The judge, with any placeholder in its criteria filled from the case's metadata."""
    options = judge.config.options
    if "{{" not in as_text(criteria := options.get("criteria")):
        return judge
    own = filled(criteria, case.metadata, "criteria", "a key of the test case's metadata")
    return _with_criteria(judge, json.dumps(own))


@lru_cache(maxsize=256)
def _with_criteria(judge: Engine, criteria: str) -> Engine:
    options = {**judge.config.options, "criteria": json.loads(criteria)}
    start = replace(judge.config, rubric=judge.config.main_rubric, choice=None)
    return judge.with_config(replace(configured(start, options, "criteria"), choice=options))


def _adapt(model: DeepEvalBaseLLM, deadline: float) -> ChatModel:
    def generate(prompt: str, schema: Any) -> tuple[str, float | None]:
        loop = host_loop.get()
        method = model.a_generate if loop else model.generate
        # Given a schema, DeepEval's own models repair replies in ways that can change a score.
        wanted = inspect.signature(method).parameters.get("schema")
        required = wanted is not None and wanted.default is wanted.empty
        options = {"schema": _as_model(schema)} if required else {}
        if loop:
            pending = asyncio.run_coroutine_threadsafe(model.a_generate(prompt, **options), loop)
        else:
            pending = in_background(lambda: model.generate(prompt, **options))
        try:
            reply: Any = pending.result(deadline)
        finally:
            pending.cancel()
        text, cost = reply if isinstance(reply, tuple) else (reply, None)
        return text.model_dump_json(by_alias=True) if isinstance(text, BaseModel) else text, cost

    kind = type(model)
    temperature = getattr(model, "temperature", "")
    address = f"{kind.__module__}.{kind.__qualname__} {temperature}".strip()
    embed_image = _placeholder if model.supports_multimodal() else None
    return FunctionModel(str(model.get_model_name()), generate, address, embed_image)


def _placeholder(url: str) -> str:
    """What stands for an image in the prompt of one of DeepEval's models."""
    kind, is_data, data = url.removeprefix("data:").partition(";base64,")
    return str(MLLMImage(dataBase64=data, mimeType=kind) if is_data else MLLMImage(url=url))


def _as_model(schema: Mapping[str, Any]) -> Any:
    if schema["type"] != "object":
        return {"string": str, "integer": int}[schema["type"]]
    # A dimension's name need not be a valid field name.
    fields: dict[str, Any] = {
        name if name.isidentifier() and not hasattr(BaseModel, name) else f"field_{place}": (
            _as_model(part),
            Field(alias=name),
        )
        for place, (name, part) in enumerate(schema["properties"].items())
    }
    return create_model("Verdict", **fields)
