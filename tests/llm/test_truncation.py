import pytest

from judgepack.core.errors import JudgeError
from judgepack.llm.models import prompt_text
from judgepack.llm.reply import Reply, fewest_tokens
from judgepack.llm.truncation import with_truncation_tested
from support.server import completion


def tokens(body):
    """Two to a word, so that the lower bound alone notices only a deep cut."""
    return 2 * len(prompt_text(body).split())


def ask(words, count, **usage):
    """The number of requests that it took to accept the reply. `count` gives the tokens read."""
    requests = []

    def post(body):
        requests.append(body)
        payload = completion("{}", prompt_tokens=count(tokens(body), len(requests))).body
        payload["usage"] |= usage
        return payload

    body = {"messages": [{"role": "user", "content": "word " * words}]}
    text = prompt_text(body)
    with_truncation_tested(Reply.parse(post(body)), body, text, post).require_whole(text)
    return len(requests)


@pytest.mark.parametrize(
    ("words", "count"),
    [
        (2050, lambda n, _: min(n, 4096)),
        (2050, lambda n, _: min(n, 4095)),
        (2600, lambda n, _: min(n, 5000)),
        (2050, lambda n, _: 2050),
        (1025, lambda n, _: 1026),
        (9000, lambda n, _: 3333),
        (9000, lambda n, _: n - 15_000),
        (2050, lambda n, request: 1 if request == 1 else 4096),
    ],
    ids=["window", "less one", "decimal", "half", "small half", "odd", "blocks", "cached and cut"],
)
def test_a_cut_prompt_is_an_error(words, count):
    with pytest.raises(JudgeError, match="truncated the prompt"):
        ask(words, count)


@pytest.mark.parametrize(
    ("words", "count", "requests"),
    [
        (2100, lambda n, _: n, 1),
        (500, lambda n, _: n, 1),
        (2048, lambda n, _: n, 2),
        (1025, lambda n, _: n, 2),
        (4000, lambda n, _: int(0.4 * n), 2),
        (3000, lambda n, request: 40 if request == 1 else n, 3),
        (3000, lambda n, _: None, 1),
    ],
    ids=["plain", "short", "a window's size", "a half's size", "under the bound", "cached", "none"],
)
def test_a_whole_prompt_is_accepted(words, count, requests):
    assert ask(words, count) == requests


@pytest.mark.parametrize(
    "usage",
    [
        {"prompt_tokens_details": {"cached_tokens": 6100}},
        {"cache_read_input_tokens": 900, "cache_creation_input_tokens": 5200},
    ],
)
def test_cached_tokens_are_added_only_where_they_were_counted_apart(usage):
    assert ask(3070, lambda n, _: 40, **usage) == 1
    with pytest.raises(JudgeError, match="only 6,100 tokens"):
        ask(9000, lambda n, _: 6100, **usage)


@pytest.mark.parametrize(
    ("text", "xlm_roberta"),
    [("0" * 4000, 668), ("哈" * 4000, 1335), ("0," * 2000, 2001), ("0.0, " * 800, 1600)],
    ids=["zeros", "laughter", "bits", "decimals"],
)
def test_the_bound_holds_where_a_tokeniser_joins_repeats(text, xlm_roberta):
    assert fewest_tokens(text) <= xlm_roberta
