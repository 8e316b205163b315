"""promptfoo loads asserts from a path: file://judgepack_asserts.py:rubric"""

from judgepack.promptfoo import *  # noqa: F403
