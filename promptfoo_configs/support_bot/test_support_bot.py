"""The same suite for DeepEval. Run with: deepeval test run test_support_bot.py"""

from pathlib import Path

import bot
import pytest
from deepeval import assert_test
from deepeval.dataset import Golden
from deepeval.test_case import ConversationalTestCase, LLMTestCase, MLLMImage, Turn
from deepeval.tracing import observe

from deepeval_metrics import ConversationalRubricMetric, RubricMetric


def prompt(question, language="English", photo=""):
    asked = bot.TEMPLATE.format(language=language, question=question) + photo
    return [{"role": "system", "content": bot.SYSTEM}, {"role": "user", "content": asked}]


def ask(question, **options):
    """A test case has no field for the prompt, so it goes into the metadata."""
    return LLMTestCase(
        input=question,
        actual_output=bot.ANSWERS[question],
        retrieval_context=bot.PASSAGES.get(question),
        metadata={"messages": prompt(question, **options)},
    )


def test_the_template_asks_for_chinese():
    assert_test(ask("What does the reset button do?", language="Chinese"), [RubricMetric()])


# The second is meant to fail, since the passage names a fee.
@pytest.mark.parametrize(
    ("question", "language"),
    [("How long is the warranty?", "English"), ("退货要运费吗？", "Chinese")],
)
def test_retrieval(question, language):
    assert_test(ask(question, language=language), [RubricMetric("rag")])


refund = observe(type="tool")(bot.refund)


@observe(type="llm")
def model(messages, question):
    return bot.ANSWERS[question]


@observe(type="agent")
def agent(question):
    refund(order=bot.ORDERS[question])
    return model(prompt(question), question)


# The second is meant to fail, since the refund was declined. The trace holds the prompt and calls.
@pytest.mark.parametrize("question", ["Please refund order 41.", "Please refund order 77."])
def test_agent(question):
    agent(question)
    assert_test(golden=Golden(input=question), metrics=[RubricMetric("agent")])


def test_conversation():
    question = "Which model did I say I have?"
    turns = [
        Turn(role="user", content="My R200 keeps dropping the connection."),
        Turn(role="assistant", content="Sorry to hear that. Have you tried restarting it?"),
        Turn(role="user", content=question),
        Turn(role="assistant", content=bot.ANSWERS[question]),
    ]
    chat = ConversationalTestCase(turns=turns, chatbot_role=bot.SYSTEM)
    assert_test(chat, [ConversationalRubricMetric()])


def test_photo():
    """This takes a judge that reads images."""
    photo = MLLMImage(url=str(Path(__file__).with_name("light.png")))
    assert_test(
        ask("What colour is the light in this photo?", photo=f"\n{photo}"), [RubricMetric()]
    )
