import json
from functools import partial

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from judgepack.checks.overlap import bleu, rouge_l, rouge_n

ROUGES = {"rouge1": partial(rouge_n, n=1), "rouge2": partial(rouge_n, n=2), "rougeL": rouge_l}
every_measure = pytest.mark.parametrize("measure", [bleu, *ROUGES.values()])
WORDS = "The the cat, cat sat on mat. don't it’s “well-known” 3.5 $4 (a) snake_case U.S."
english = st.lists(st.sampled_from(WORDS.split()), min_size=2, max_size=25).map(" ".join)


@pytest.fixture(scope="module")
def peer():
    return pytest.importorskip("rouge_score.rouge_scorer").RougeScorer(list(ROUGES))


def assert_same_as_peers(peer, text, references):
    assert bleu(text, references) == pytest.approx(
        sacrebleu.sentence_bleu(text, references).score / 100
    )
    for name, score in peer.score_multi(references, text).items():
        assert ROUGES[name](text, references) == pytest.approx(score.fmeasure)


@given(text=english, references=st.lists(english, min_size=1, max_size=3))
def test_english_matches_sacrebleu_and_rouge_score(peer, text, references):
    assert_same_as_peers(peer, text, references)


def test_chinese_bleu_matches_sacrebleus_chinese_tokeniser():
    text, reference = "订单满 99 元，就免运费。GPT 也这么说！", "订单满99元免运费，GPT这么说。"
    expected = sacrebleu.sentence_bleu(text, [reference], tokenize="zh").score / 100
    assert 0 < bleu(text, reference) == pytest.approx(expected)


@every_measure
@pytest.mark.parametrize(
    ("text", "near"),
    [
        ("今天天气很好。", "今天天气不好。"),
        ("コーヒーを飲みます", "コーヒーを買います"),
        ("오늘 날씨가 좋아요", "오늘 날씨는 좋아요"),
        ("วันนี้อากาศดีมาก", "วันนี้อากาศร้อนมาก"),
        ("Кошка сидит на окне", "Кошка сидит на столе"),
        ("Él está en el café", "Él está en el cafe"),
        ("मुझे यह किताब पसंद है।", "मुझे यह कताब पसंद है।"),
        ("用Python写了3个API", "用Java写了3个API"),
        ("It opens at nine. It shuts at five.", "It opens at nine. Bring your own towel."),
    ],
)
def test_same_is_one_and_near_is_between(measure, text, near):
    assert measure(text, text) == 1
    assert 0.1 < measure(text, near) < 0.9
    assert measure(text, [near, text]) == 1


@every_measure
@pytest.mark.parametrize(("right", "wrong"), [("Paris", "Rome"), ("是", "否"), ("👍", "👎")])
def test_one_word_answers(measure, right, wrong):
    assert (measure(right, right), measure(wrong, right), measure("", right)) == (1, 0, 0)


@every_measure
def test_an_accent_is_the_same_however_it_is_encoded(measure):
    assert measure("cafe\u0301 noir", "café noir") == 1


def test_rouge_by_hand():
    assert rouge_n("猫坐在垫子上", "猫在垫子上", 2) == pytest.approx(2 * 3 / (5 + 4))
    assert rouge_l("猫坐在垫子上", "垫子上有猫") == pytest.approx(2 * 3 / (6 + 5))


@every_measure
@given(a=st.text(max_size=20), b=st.text(max_size=20))
def test_any_text_scores_from_zero_to_one(measure, a, b):
    assert 0 <= measure(a, b) <= 1


def test_references_come_from_any_column(mark, run):
    assert mark("rouge_l", {"column": "gold"}, "b c", gold=json.dumps(["a", "b c"])).score == 1
    assert "'reference' is missing" in run("bleu", {}, "a").error


def test_texts_past_the_limit_are_refused(run):
    assert "100,000 words" in run("rouge_l", {}, "a " * 100_001, reference="a " * 100_001).error
