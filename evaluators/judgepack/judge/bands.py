"""A cascade's saved calibration: for each kind of work, which cases go to the strong judge."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from judgepack.core.document import Document, Settings
from judgepack.core.text import digest

Work = Literal["scoring", "comparing"]


class Band(Settings):
    work: Work
    cheap: str
    strong: str
    """The two judges' signatures, which hold the rubric and the prompt."""
    escalate_up_to: float = Field(ge=0, le=1)
    """Confidence runs from 0 to 1, so a band up to 1 is everything."""
    cases: int

    @property
    def band_key(self) -> tuple[str, ...]:
        return band_key(self.work, self.cheap, self.strong)


class Bands(Settings):
    format: Literal[1] = 1
    bands: tuple[Band, ...] = ()

    @classmethod
    def read(cls, path: Path) -> "Bands":
        if not path.exists():
            return cls()
        document = Document.read(path)
        return document.validate(cls, document.data)

    def find(self, wanted: tuple[str, ...]) -> Band | None:
        return next((band for band in self.bands if band.band_key == wanted), None)

    def including(self, new: Band) -> "Bands":
        return Bands(bands=(*(band for band in self.bands if band.band_key != new.band_key), new))


def band_key(work: Work, cheap: str, strong: str) -> tuple[str, ...]:
    """What a band was calibrated for. It leaves out judgepack's version, so upgrades keep it."""
    return (work, *(signature.rpartition("|")[0] for signature in (cheap, strong)))


def is_drawn(content: object, share: float) -> bool:
    """Draw a share of all cases by a hash of their content, so that their order is irrelevant."""
    return int(digest(content, 8), 16) < share * 16**8
