"""What promptfoo hands to an assert. It holds the provider's key, so it is never kept."""

import json
import os
import sys
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Any

from judgepack.core.case import Case
from judgepack.core.config import Config, RubricChoice
from judgepack.core.document import Document, Model
from judgepack.files.promptfoo import FIELDS, case_from_vars, measurements
from judgepack.judge.judge import Judge
from judgepack.promptfoo.options import SOURCE, Options, merged_options

kept_judges: dict[str, Judge] | None = None
"""The resident Python sets this, to keep its connections from one assert to the next."""
preparing = RLock()
"""Its threads take turns at reading settings, since pydantic builds validators on first use."""


class Call:
    def __init__(self, output: Any, context: Mapping[str, Any]) -> None:
        self._output = output
        self._context = context
        self.vars: Mapping[str, Any] = context.get("vars") or {}
        self.config: Mapping[str, Any] = context.get("config") or {}

    @property
    def folder(self) -> str | None:
        """That of promptfoo's config."""
        settings = (self._context.get("provider") or {}).get("config") or {}
        return settings.get("basePath")

    def options(self, kind: type[Model]) -> Model:
        given = merged_options(self.config, self.vars)
        with preparing:
            # Building a validator takes milliseconds, and most asserts have nothing to validate.
            return Document(SOURCE).validate(kind, given) if given else kind.model_construct()

    def case(self, options: Options) -> Case:
        prompt = self._context.get("prompt")
        names = {field: getattr(options, f"{field}_var") for field in FIELDS}
        text = prompt.get("label") if isinstance(prompt, Mapping) else prompt
        case = case_from_vars("" if self._output is None else self._output, text, self.vars, names)
        metadata = {**(self._test.get("metadata") or {}), **case.metadata}
        metadata |= measurements(self._context.get("providerResponse") or {})
        return case.model_copy(update={"metadata": metadata})

    def judge(self, options: Options, **overrides: Any) -> Judge:
        choice = {name: getattr(options, name) for name in RubricChoice.model_fields} | overrides
        repeated = ((self._test.get("options") or {}).get("repeat") or 1) > 1
        judges = {} if kept_judges is None else kept_judges
        key = json.dumps([self.folder, options.config, repeated, choice])
        with preparing:
            if key not in judges:
                config = load_config(self.folder, options.config)
                rubric = config.choose(choice, SOURCE)
                judges[key] = Judge(
                    replace(config, rubric=rubric, refresh=config.refresh or repeated)
                )
        return judges[key]

    @property
    def _test(self) -> Mapping[str, Any]:
        return self._context.get("test") or {}


def load_config(base_path: str | None, path: str | None = None) -> Config:
    # promptfoo puts the shim's folder first on the import path.
    shim_folder = Path(sys.path[0])
    beside_shim = (shim_folder / "judgepack_asserts.py").is_file()
    near = Path(base_path) if base_path else shim_folder if beside_shim else Path()
    config = Config.load(path and near / path, near=near, home=near)
    no_cache = os.environ.get("PROMPTFOO_CACHE_ENABLED", "").lower() in ("false", "0")
    return replace(config, refresh=config.refresh or no_cache, run=_promptfoo_run)


@cache
def _promptfoo_run() -> str:
    """Asserts are told no run id, but all descend from one promptfoo process."""
    import psutil

    me = psutil.Process()
    host = next((each for each in me.parents() if "python" not in each.name().lower()), me)
    return f"{host.pid}@{host.create_time():.0f}"
