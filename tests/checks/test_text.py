import pytest


@pytest.mark.parametrize(
    ("word", "text", "found"),
    [
        ("cat", "The CAT.", True),
        ("cat", "A category", False),
        ("cat", "A category for my cat", True),
        ("30 days", "in 30\n days", True),
        (30, "300, 30.5, 1.30 or 30,000", False),
        (30, "It is 30.", True),
        (30, "有 20，30，40 三种", True),
        ("C++", "I like C++.", True),
        ("a.c", "abc", False),
        ("don't", "Don’t", True),
        ("99 元", "满９９元免运费", True),
        ("99 元", "满199元免运费", False),
        ("gpt", "使用GPT模型", True),
        ("서울", "서울에서 왔어요", True),
        ("кот", "котлета", False),
    ],
)
def test_keywords(mark, word, text, found):
    assert mark("required_keywords", {"words": word}, text).passed == found
    assert mark("forbidden_keywords", {"words": [word]}, text).passed != found


def test_keyword_options(mark):
    assert mark("required_keywords", {"words": "cat", "whole_words": False}, "cats").score == 1
    assert mark("required_keywords", {"words": "US", "ignore_case": False}, "us").score == 0


@pytest.mark.parametrize(
    "cell",
    [["1,000", "退款", "x"], '["1,000", "退款", "x"]', "1,000, 退款,x", "1,000、退款；x\n"],
)
def test_keywords_from_a_column(mark, cell):
    found = mark("required_keywords", {"words": "ok", "column": "k"}, "ok 退款 1,000", k=cell)
    assert (found.score, found.passed, found.reason) == (0.75, False, "Missing 'x'.")


def test_a_missing_column_is_an_error_and_an_empty_list_is_none(run):
    assert run("forbidden_keywords", {"column": "k"}, "a").status == "error"
    assert run("forbidden_keywords", {"column": "k"}, "a", k=[]).status == "pass"


def test_regex(mark, run):
    phone = {"pattern": r"1\d{10}", "forbidden": True}
    assert mark("regex", phone, "请拨打13800138000").score == 0
    assert mark("regex", phone, "请联系客服").score == 1
    assert mark("regex", {"column": "p"}, "ab", p=["^a", "b$"]).score == 1
    assert mark("regex", {"column": "p"}, "ab", p=["^a", "^b"]).score == 0
    assert "not a regular expression" in run("regex", {"column": "p"}, "a", p="(").error


SLOW = "^(a|aa)+$"


@pytest.mark.parametrize(
    ("kind", "settings", "answer"),
    [
        ("regex", {"pattern": SLOW}, "%s"),
        ("json_schema", {"schema": {"pattern": SLOW}}, '"%s"'),
        ("json_schema", {"schema": {"patternProperties": {SLOW: {}}}}, '{"%s": 1}'),
    ],
)
def test_a_runaway_pattern_is_an_error(run, monkeypatch, kind, settings, answer):
    monkeypatch.setattr("judgepack.checks.text_matching.PATTERN_SECONDS", 0.05)
    assert "ran for over" in run(kind, settings, answer % ("a" * 80 + "!")).error


@pytest.mark.parametrize(
    ("answer", "reference", "strict", "loose"),
    [
        (" Paris\n", ["Rome", "Paris"], 1, 1),
        ("paris.", "Paris", 0, 1),
        ("４２ 元。", "42元", 0, 1),
        ("-5", "5", 0, 0),
        ("3.14", "314", 0, 0),
    ],
)
def test_exact_match(mark, answer, reference, strict, loose):
    assert mark("exact_match", {}, answer, reference=reference).score == strict
    assert mark("exact_match", {"loose": True, "value": reference}, answer).score == loose


def test_latency_and_cost_fall_off_past_the_limit(mark):
    assert mark("latency", {"max_ms": 1000}, "a", latency_ms=1000).score == 1
    assert not mark("latency", {"max_ms": 1000}, "a", latency_ms=1001).passed
    assert mark("latency", {"max_ms": 1000}, "a", latency_ms="4000").score == 0.25
    assert mark("cost", {"max_cost": 0.01}, "a", cost=0).score == 1
    assert mark("cost", {"max_cost": 0.01}, "a", cost=0.02).score == 0.5


@pytest.mark.parametrize("value", [None, "", "n/a", "slow", -1, True])
def test_a_value_that_was_not_recorded_is_an_error(run, value):
    assert run("latency", {"max_ms": 1}, "a", latency_ms=value).status == "error"
    assert run("cost", {"max_cost": 1}, "a", cost=value).status == "error"


@pytest.mark.parametrize(
    ("settings", "text", "score"),
    [
        ({"at_most": 3}, "Don't e-mail 1,000.50!", 1),
        ({"at_most": 3}, "今天天气很好。", 0.5),
        ({"at_least": 4}, "用 Python", 0.5),
        ({"at_most": 2, "unit": "characters"}, " 👍🏽e\u0301 ", 1),
    ],
)
def test_length(mark, settings, text, score):
    assert mark("length", settings, text).score == score
