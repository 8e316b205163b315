"""What to redact. The work is done in `judgepack.redaction`."""

import re
from typing import Literal, get_args

from pydantic import Field, field_validator

from judgepack.core.document import Names, Settings, problem

Kind = Literal[
    "key", "email", "national_id", "card", "ip", "phone", "name", "address", "birth_date", "account"
]


class RedactionSettings(Settings):
    kinds: tuple[Kind, ...] = get_args(Kind)
    fields: Names = ()
    """Further fields whose values are replaced, there and in the texts of the same case."""
    patterns: dict[str, str] = Field(default_factory=dict)
    """A placeholder's name, to the regular expression that it replaces."""
    regions: tuple[str, ...] = ("CN", "US")
    """The countries whose phone numbers are found without a country code."""

    @field_validator("fields")
    @classmethod
    def _check_fields(cls, fields: tuple[str, ...]) -> tuple[str, ...]:
        for at, name in enumerate(fields):
            if len(name) > 40 or not any(map(str.isalnum, name)):
                raise problem("Give a field's name, of at most 40 characters.", at)
        return fields

    @field_validator("patterns")
    @classmethod
    def _check_patterns(cls, patterns: dict[str, str]) -> dict[str, str]:
        for name, pattern in patterns.items():
            if not re.fullmatch(r"\w{1,40}", name):
                raise problem("Name a pattern with letters, digits and underscores.", name)
            try:
                re.compile(pattern)
            except re.error as error:
                raise problem(f"Not a regular expression: {error}.", name) from None
        return patterns

    @field_validator("regions")
    @classmethod
    def _check_regions(cls, regions: tuple[str, ...]) -> tuple[str, ...]:
        from phonenumbers import SUPPORTED_REGIONS

        for at, region in enumerate(regions):
            if region not in SUPPORTED_REGIONS:
                raise problem("Write a country's two-letter code in capitals, such as GB.", at)
        return regions
