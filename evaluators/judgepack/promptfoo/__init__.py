"""Asserts and a hook for promptfoo, which the shim judgepack_asserts.py hands on."""

import gc

from judgepack.promptfoo.asserts import check, consistency, pairwise, rubric, stability
from judgepack.promptfoo.hook import afterAll

__all__ = ["afterAll", "check", "consistency", "pairwise", "rubric", "stability"]

# An assert's process is brief, and sweeping what it has imported would take a tenth of its time.
gc.freeze()
