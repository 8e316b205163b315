"""Rank the contestants of DeepEval's arena test cases."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from deepeval.test_case import ArenaTestCase

from deepeval_metrics.cases import contestants
from deepeval_metrics.judges import Model, make_judge
from deepeval_metrics.scoring import Criteria, RubricSpec

if TYPE_CHECKING:
    from judgepack.consistency.leaderboard import Ranking


def rank_arena(
    test_cases: Iterable[ArenaTestCase],
    *,
    rubric: RubricSpec = None,
    criteria: Criteria = None,
    config: str | Path | None = None,
    model: Model = None,
    adaptive: bool = False,
    budget: int | None = None,
) -> "Ranking":
    """In place of DeepEval's `compare`: both orders, ties, intervals, and maybe no winner."""
    from judgepack.consistency.tournament import rank_cases

    judge = make_judge("rank_arena", None, config, model, rubric=rubric, criteria=criteria)
    return rank_cases(judge, contestants(test_cases), adaptive=adaptive, budget=budget)
