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

from judgepack import assertions
from judgepack.core.config import Config
from judgepack.core.errors import JudgeError
from judgepack.core.result import Result
from judgepack.files.shapes.kept import kept_case
from judgepack.files.shapes.promptfoo.call import all_asserts, case_from_call, choose_vars
from judgepack.files.shapes.promptfoo.options import SOURCE, read_options
from judgepack.judge.engine import Engine

kept_judges: dict[str, Engine] | None = None
"""The resident Python sets this, to keep its connections from one assert to the next."""
_preparing = RLock()
"""Its threads take turns at reading settings, since pydantic builds validators on first use."""


class Call:
    def __init__(self, kind: str, output: Any, context: Mapping[str, Any]) -> None:
        self._kind = kind
        self._output = "" if output is None else output
        self._context = context
        self._vars: Mapping[str, Any] = context.get("vars") or {}
        self._config: Mapping[str, Any] = context.get("config") or {}
        self._test: Mapping[str, Any] = context.get("test") or {}
        self._judge: Engine | None = None

    def run(self) -> tuple[Result, dict[str, Any]]:
        """The result, and what to keep beside it: the case and the options."""
        with _preparing:
            options = read_options(self._kind, self._config, self._vars)
        sources = options.pop("sources")
        case = case_from_call(self._output, self._context, sources, self._entry())
        result = assertions.run(options, case, lambda: self._judge_for(options))
        config = self._judge.config if self._judge else None
        return result, {
            "case": kept_case(case, config.rubric if config else None),
            "options": assertions.to_keep(options, config),
            "vars": list(choose_vars(self._vars, sources).values()),
        }

    def could_be(self, entry: Mapping[str, Any]) -> bool:
        """promptfoo does not say which of the test's asserts is running."""
        is_named = str(entry.get("value")).endswith(f":{self._kind}")
        return is_named and (entry.get("config") or {}) == self._config

    def _entry(self) -> Mapping[str, Any]:
        """This assert as the test has it."""
        alike = list(filter(self.could_be, all_asserts(self._test.get("assert"))))
        if len({str(entry.get("contextTransform")) for entry in alike}) > 1:
            raise JudgeError(
                "Two asserts of this test differ only in their contextTransform, and promptfoo "
                "does not say which is running. Give each a 'context_path' in its config instead."
            )
        return alike[0] if alike else {}

    def _judge_for(self, options: Mapping[str, Any]) -> Engine:
        folder = ((self._context.get("provider") or {}).get("config") or {}).get("basePath")
        repeated = ((self._test.get("options") or {}).get("repeat") or 1) > 1
        judges = {} if kept_judges is None else kept_judges
        key = json.dumps([folder, repeated, assertions.without_texts(options)])
        with _preparing:
            if key not in judges:
                config = load_config(folder, options.get("config"))
                config = assertions.configured(config, options, SOURCE)
                judges[key] = Engine(replace(config, refresh=config.refresh or repeated))
        self._judge = judges[key]
        return self._judge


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
