"""Ways to reach what the public judge does not offer."""

from judgepack import Judge
from judgepack.judge.judge import engine_of


def judge_with(**settings):
    """The configured judge, with other `judge` settings."""
    return Judge(engine_of(Judge.from_config()).varied(**settings).config)


def choose(first, second):
    """The configured judge's choice in this one order."""
    return engine_of(Judge.from_config()).pairwise.choose(first, second, "better")


def store_of(judge):
    return engine_of(judge).gateway.store
