"""judgepack's metrics for DeepEval."""

from importlib.util import find_spec

if find_spec("deepeval") is None:
    raise ImportError("deepeval_metrics needs DeepEval. Install it with: pip install 'deepeval>=4'")

from deepeval_metrics.arena import rank_arena
from deepeval_metrics.checking import CheckMetric
from deepeval_metrics.comparing import ConsistencyMetric, PairwiseMetric
from deepeval_metrics.scoring import ConversationalRubricMetric, DimensionMetric, RubricMetric
from deepeval_metrics.stability import StabilityMetric

__all__ = [
    "CheckMetric",
    "ConsistencyMetric",
    "ConversationalRubricMetric",
    "DimensionMetric",
    "PairwiseMetric",
    "RubricMetric",
    "StabilityMetric",
    "rank_arena",
]
