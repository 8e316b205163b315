"""Settings for more than one judge: a panel, and a cheap judge before the strong one."""

from typing import Literal, Self

from pydantic import Field, model_validator

from judgepack.core.document import Sentence, Settings, Share, problem
from judgepack.core.endpoint import Connection, JudgeSettings


class Member(JudgeSettings):
    """A further judge. Without a `base_url` it shares the main judge's endpoint and key."""

    model: Sentence

    def inheriting(self, main: JudgeSettings) -> tuple[JudgeSettings, bool]:
        """Its settings with the main judge's filled in, and whether it may use that key."""
        if self.base_url:
            return self, self.base_url == main.base_url
        shared = main.model_dump(include={*Connection.model_fields, "base_url"})
        return JudgeSettings.model_validate(shared | self.model_dump(exclude_unset=True)), True


class PanelSettings(Settings):
    """Several judges that vote, in place of the main one."""

    judges: tuple[Member, ...] = Field(min_length=2)
    vote: Literal["median", "majority"] = "median"
    quorum: int | None = Field(default=None, ge=1)
    """How many must answer. By default, more than half."""

    @model_validator(mode="after")
    def _check_members(self) -> Self:
        if (self.quorum or 0) > len(self.judges):
            raise problem(f"The panel has only {len(self.judges)} judges. Lower it.", "quorum")
        for place, member in enumerate(self.judges):
            if member in self.judges[:place]:
                advice = "It would repeat its vote. To ask one model again, use 'samples'."
                raise problem(f"This judge is listed twice. {advice}", "judges", place)
        return self


class CascadeSettings(Settings):
    """A cheap judge that decides the clear cases, once `judgepack calibrate` has found it fit."""

    cheap: Member
    calibration: str = "judgepack.cascade.yaml"
    tolerance: Share = 0.1
    """The share of the cheap judge's decisions that may differ from the strong judge's."""
    spot_check: Share = 0.1
    """The share of the clear cases that still go to the strong judge."""
