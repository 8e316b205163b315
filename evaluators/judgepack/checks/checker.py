"""Run the checks of a rubric."""

from collections.abc import Callable
from importlib import import_module

from judgepack.core.case import Case
from judgepack.core.check import Check
from judgepack.core.config import Config
from judgepack.core.endpoint import Connection
from judgepack.core.errors import InputError, JudgeError
from judgepack.core.media import with_urls
from judgepack.core.text import as_text, digest
from judgepack.llm.gateway import Gateway, Trace

Scored = tuple[float, str]
Run = Callable[[Case, Trace], Scored]

# Named, not imported: promptfoo pays for every import on every assert.
# A function takes (check, case). A costly kind, or one that reads a file, has a class that is
# built from (check, config, gateway) and called with (case, trace).
_CODE = {
    "required_keywords": "matching.required_keywords",
    "forbidden_keywords": "matching.forbidden_keywords",
    "regex": "matching.patterns",
    "exact_match": "matching.exact_match",
    "json": "structure.valid_json",
    "json_schema": "schema.SchemaCheck",
    "field_f1": "structure.field_f1",
    "bleu": "overlap.overlap",
    "rouge_1": "overlap.overlap",
    "rouge_2": "overlap.overlap",
    "rouge_l": "overlap.overlap",
    "refusal": "refusal.refusal",
    "latency": "limits.latency",
    "cost": "limits.cost",
    "length": "limits.length",
    "semantic_similarity": "services.SimilarityCheck",
    "remote": "services.RemoteCheck",
    "python": "function.FunctionCheck",
    "code": "code.CodeCheck",
}


class Checker:
    """Raises InputError at once for a check whose file, function or command is missing."""

    def __init__(self, config: Config, gateway: Gateway) -> None:
        self._runs = {}
        for name, check in config.rubric.checks.items():
            try:
                self._runs[name] = _prepare(check, config, gateway)
            except InputError as error:
                where = f"{config.path}: " if config.path else ""
                raise InputError(f"{where}checks.{name}: {error}") from None
        paths = [config.folder / c.file for c in config.rubric.checks.values() if c.file]
        # By lines, so that a checkout with other line ends gives the same hash.
        texts = [path.read_bytes().splitlines() for path in paths]
        self.files_hash = digest(texts, 8) if texts else ""

    def run(self, name: str, case: Case, trace: Trace) -> Scored:
        """The score from 0 to 1 and its reason, or a JudgeError where there can be none."""
        if case.images and case.output:
            # A check reads the answer as the model wrote it, with any data URL in place.
            case = case.model_copy(update={"output": with_urls(case.output, case.images)})
        try:
            score, reason = self._runs[name](case, trace)
        except JudgeError as error:
            raise type(error)(as_text(f"The check '{name}' has no score. {error}")) from None
        return float(score), as_text(reason)


def _prepare(check: Check, config: Config, gateway: Gateway) -> Run:
    module, name = _CODE[check.type].split(".")
    code = getattr(import_module(f"judgepack.checks.{module}"), name)
    if not isinstance(code, type):
        return lambda case, trace: code(check, case)
    run: Run = code(check, config, gateway)
    if not (config.redact and isinstance(check, Connection)):
        return run
    from judgepack.redaction import Redactor

    # This check sends the case to a service. The others read it on this machine.
    redactor = Redactor(config.redact)
    return lambda case, trace: run(redactor.case(case), trace)
