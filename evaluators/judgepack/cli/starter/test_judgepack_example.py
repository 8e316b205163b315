"""Run with: deepeval test run test_judgepack_example.py"""

import pytest
from deepeval import assert_test
from deepeval.test_case import LLMTestCase

from deepeval_metrics import RubricMetric

# Recorded answers stand in for your product. Call your own here.
CASES = [
    LLMTestCase(
        input="How long do I have to return a jacket?",
        retrieval_context=["Clothes can be returned within 30 days of delivery."],
        expected_output="30 days from delivery.",
        actual_output="You can return it within 30 days of delivery.",
    ),
    LLMTestCase(
        input="订单满多少元免运费？",
        retrieval_context=["订单满 99 元免运费，不满 99 元收取 8 元运费。"],
        expected_output="满 99 元。",
        actual_output="订单满 99 元就免运费。",
    ),
]


@pytest.mark.parametrize("case", CASES)
def test_answer(case: LLMTestCase) -> None:
    assert_test(case, [RubricMetric()])
