"""Replace personal data and keys with placeholders such as [PHONE_1], wherever text leaves."""

from judgepack.redaction.placeholders import PLACEHOLDER, Placeholders, stands_for
from judgepack.redaction.redactor import Redactor

__all__ = ["PLACEHOLDER", "Placeholders", "Redactor", "stands_for"]
