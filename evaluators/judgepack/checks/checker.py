"""Run the checks of a rubric."""

from judgepack.checks.base import RunnableCheck, Scored, Scorer
from judgepack.core.case import Case
from judgepack.core.check import Check
from judgepack.core.config import Config
from judgepack.core.endpoint import Connection
from judgepack.core.errors import InputError, JudgeError
from judgepack.core.media import with_urls
from judgepack.core.text import as_text, digest
from judgepack.llm.gateway import Gateway, Receipt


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
        # Hashed line by line, so that Windows line ends give the same hash.
        texts = [path.read_bytes().splitlines() for path in paths]
        self.files_hash = digest(texts, 8) if texts else ""

    def run(self, name: str, case: Case, receipt: Receipt) -> Scored:
        """Raises JudgeError if the case cannot be scored."""
        if case.images and case.output:
            # A check reads the answer as the model wrote it, with any data URL in place.
            case = case.model_copy(update={"output": with_urls(case.output, case.images)})
        try:
            score, reason = self._runs[name](case, receipt)
        except JudgeError as error:
            raise type(error)(as_text(f"The check '{name}' has no score. {error}")) from None
        return float(score), as_text(reason)


def _prepare(check: Check, config: Config, gateway: Gateway) -> Scorer:
    assert isinstance(check, RunnableCheck)
    run = check.prepare(config, gateway)
    if not (config.redact and isinstance(check, Connection)):
        return run
    from judgepack.redaction import Redactor

    # This check sends the case to a service. The others read it on this machine.
    redactor = Redactor(config.redact)
    return lambda case, receipt: run(redactor.case(case), receipt)
