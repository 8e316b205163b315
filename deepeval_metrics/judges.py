"""Build a metric's judge, from the config or from a team's own DeepEval model."""

import asyncio
import inspect
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import replace
from pathlib import Path
from traceback import walk_stack
from typing import Any

from deepeval.models import DeepEvalBaseLLM
from pydantic import BaseModel, Field, create_model

from judgepack.core.config import Config
from judgepack.core.errors import InputError
from judgepack.core.threads import in_background
from judgepack.judge.judge import Judge
from judgepack.llm.models import ChatModel, FunctionModel

Model = DeepEvalBaseLLM | str | None

host_loop: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("host_loop", default=None)
"""DeepEval's event loop, where its models expect to be called in async runs."""


def load_config(path: str | Path | None) -> Config:
    """DeepEval has no config file to look beside, so the file that builds the metric stands in."""
    for frame, _ in walk_stack(inspect.currentframe()):
        package = frame.f_globals.get("__name__", "").partition(".")[0]
        if package not in ("deepeval", "deepeval_metrics"):
            file = frame.f_globals.get("__file__")
            return Config.load(path, near=file and Path(file).parent)
    return Config.load(path)


def make_judge(
    owner: str, judge: Judge | None, config: str | Path | None, model: Model, **choice: Any
) -> Judge:
    """DeepEval rebuilds a metric for each case and passes its judge on, which is kept as it is."""
    if judge is not None:
        if config or model:
            raise InputError(f"{owner}: give either 'judge', or 'config' and 'model'.")
        if choice.get("threshold") == judge.rubric.threshold:
            del choice["threshold"]
        rubric = judge.config.choose(choice, owner)
        return judge if rubric is judge.rubric else judge.with_rubric(rubric)
    settings = load_config(config)
    settings = replace(settings, rubric=settings.choose(choice, owner))
    if isinstance(model, str):
        return Judge(replace(settings, judge=settings.judge.model_copy(update={"model": model})))
    return Judge(settings, None if model is None else _adapt(model, settings.judge.deadline))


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
    return FunctionModel(str(model.get_model_name()), generate, address)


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
