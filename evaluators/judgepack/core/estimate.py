"""A measured number that carries its own uncertainty."""

from dataclasses import asdict, dataclass


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its 95% interval and the count behind it. None means undefined."""

    value: float | None
    low: float | None
    high: float | None
    n: int

    @classmethod
    def undefined(cls, n: int = 0) -> "Estimate":
        return cls(None, None, None, n)

    def above(self, level: float) -> bool:
        """Whether the whole interval lies above the level."""
        return self.low is not None and self.low > level

    def below(self, level: float) -> bool:
        """Whether the whole interval lies below the level."""
        return self.high is not None and self.high < level

    def to_json(self) -> dict[str, float | None]:
        return asdict(self)
