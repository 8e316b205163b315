"""The cases of promptfooconfig.yaml, in DeepEval."""

from pathlib import Path

import pytest
import yaml
from deepeval import assert_test
from deepeval.test_case import LLMTestCase

from deepeval_metrics import RubricMetric

CASES = yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text("utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["description"])
def test_answer(case):
    given = case["vars"]
    test_case = LLMTestCase(
        name=case["description"],
        input=given["question"],
        retrieval_context=[given["context"]],
        actual_output=given["answer"],
    )
    assert_test(test_case, [RubricMetric()])
