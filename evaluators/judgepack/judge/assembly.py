"""Assemble the judges that a config names."""

from typing import TYPE_CHECKING

from judgepack.core.config import Config
from judgepack.core.endpoint import JudgeSettings
from judgepack.judge.rater import ModelRater, Rater
from judgepack.llm.asker import Asker
from judgepack.llm.gateway import Gateway
from judgepack.llm.models import ChatEndpoint, ChatModel

if TYPE_CHECKING:
    from judgepack.judge.cascade import Cascade


def assemble(
    config: Config, gateway: Gateway, model: ChatModel | None
) -> tuple[Rater | None, "Cascade | None"]:
    """The rater, which is None for a rubric of checks alone, and the cascade if it is one."""
    redactor = None
    if config.redact:
        from judgepack.redaction import Redactor

        redactor = Redactor(config.redact)

    def rater(settings: JudgeSettings, shares_key: bool, own: ChatModel | None = None) -> Rater:
        chosen = own or ChatEndpoint(settings, shares_key=shares_key)
        return ModelRater(Asker(chosen, settings, gateway), config.rubric, redactor)

    if not config.rubric.dimensions:
        return None, None
    strong: Rater
    if config.panel and model is None:
        from judgepack.judge.panel import Panel

        members = [rater(*member.inheriting(config.judge)) for member in config.panel.judges]
        strong = Panel(members, config.panel)
    else:
        strong = rater(config.judge, True, model)
    if config.cascade is None:
        return strong, None

    from judgepack.judge.cascade import Cascade

    settings, shares_key = config.cascade.cheap.inheriting(config.judge)
    asking = settings.model_copy(update={"body": {"logprobs": True} | settings.body})
    cascade = Cascade(rater(asking, shares_key), strong, config.cascade, config)
    return cascade, cascade
