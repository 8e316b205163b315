"""Asserts and a hook for promptfoo, which the shim judgepack_asserts.py hands on."""

import gc

from judgepack.promptfoo.asserts import consistency, pairwise, rubric
from judgepack.promptfoo.checking import check
from judgepack.promptfoo.hook import afterAll
from judgepack.promptfoo.paraphrases import stability

__all__ = ["afterAll", "check", "consistency", "pairwise", "rubric", "stability"]

# An assert's process is brief, and sweeping what it has imported would take a tenth of its time.
gc.freeze()
