import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgepack.core.case import Case
from judgepack.core.redaction import RedactionSettings
from judgepack.redaction import Placeholders, Redactor

REDACTOR = Redactor(RedactionSettings())
# Keys are joined here, so that scanners do not take this file for a leak.
FOUND = {
    "EMAIL": [
        "Li.Na+shop@mail.example.com.cn",
        "o'neil@example.org",
        "ｌｉ＠ｅｘａｍｐｌｅ．ｃｏｍ",
    ],
    "PHONE": [
        *("13800138000", "138 0013 8000", "+86 138-0013-8000", "１３８００１３８０００"),
        *("010-62345678", "(0571)88123456", "+44 20 7946 0958", "+4915123456789"),
        *("(415) 555-0132", "415.555.0132", "+1 415 555 2671", "4155552671", "555-123-4567"),
    ],
    "CARD": ["4111111111111111", "4111 1111 1111 1111", "3782-822463-10005", "6205500000000000004"],
    "NATIONAL_ID": ["11010519491231002X", "110105 19491231 002x", "110105491231002"],
    "IP": ["203.0.113.7", "2001:db8::8a2e:370:7334", "2001:0db8:0:0:0:0:0:1"],
    "KEY": [
        "sk-" + "proj-Ab3dEf6hIj9kLm2nOp5q",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "a1B2" * 9,
        "eyJ" + "hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJl",
        "-----BEGIN RSA PRIVATE" + " KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----",
    ],
}
SAMPLES = [(kind, value) for kind, values in FOUND.items() for value in values]


def redact(value, redactor=REDACTOR):
    return redactor.value(value, Placeholders())


@pytest.mark.parametrize(("kind", "value"), SAMPLES)
@pytest.mark.parametrize("around", ["It is {}.", "我的是{}谢谢", "{}", r'"\u7801{}\n"'])
def test_what_is_found(kind, value, around):
    assert redact(around.format(value)) == around.format(f"[{kind}_1]")


@pytest.mark.parametrize(
    ("text", "redacted"),
    [
        ("密码是Abc12345，别说", "密码是[KEY_1]，别说"),
        ('{"api_key": "a1b2c3d4e5"}', '{"api_key": "[KEY_1]"}'),
        ("Authorization: Bearer abc.DEF.123", "Authorization: Bearer [KEY_1]"),
        ("postgres://app:hunter@db/x", "postgres://app:[KEY_1]@db/x"),
        ("2.010-62345678 3.13800138000 4.+4915123456789", "2.[PHONE_1] 3.[PHONE_2] 4.[PHONE_3]"),
        ("4111 1111 1111 1111 12 26", "[CARD_1] 12 26"),
        ("13800138000 13900139000 +8613800138000", "[PHONE_1] [PHONE_2] [PHONE_1]"),
        ("[EMAIL_1] a@example.com A@Example.com", "[EMAIL_1] [EMAIL_2] [EMAIL_2]"),
    ],
)
def test_in_context(text, redacted):
    assert REDACTOR.case(Case(input=text)).input == redacted


@pytest.mark.parametrize(
    "text",
    [
        "2024-01-15 10:30:45 and 2024-01-15T10:30:45.123456Z, from 2019-2023",
        "pi is 3.14159265358979 and p is 0.13800138000, ¥1,299.00, v1.2.3.4",
        "at 1700000000 or 1700000000123; order 4111111111111112; 订单20240115123456",
        "a[1::2], std::vector, 12:30:45, lodash@4.17.21, sk-learn-is-a-short-name",
        "11111111-2222-3333-4444-555555555555, 41 55 55 26 71, d41d8cd913800138000f00b204e9800998",
        "Password: required. The token is invalid. 密码是多少？",
    ],
)
def test_what_is_left_alone(text):
    assert redact(text) == text


def test_nested_values_keys_and_telling_names():
    logged = {"a@example.com": [{"to": 13800138000}], "user_phone": "6234 5678", "Token": "abcdef"}
    assert redact(logged | {"tokens": 12345, "ok": True}) == {
        "[EMAIL_1]": [{"to": "[PHONE_1]"}],
        "user_phone": "[PHONE_2]",
        "Token": "[KEY_1]",
        "tokens": 12345,
        "ok": True,
    }


def test_own_patterns_kinds_and_regions():
    settings = RedactionSettings(kinds=["phone"], patterns={"order": r"ORD-\d+"}, regions=["GB"])
    text = "ORD-7 a@example.com 020 7946 0958"
    assert redact(text, Redactor(settings)) == "[ORDER_1] a@example.com [PHONE_1]"


def test_a_placeholder_says_nothing_of_its_value_but_tells_a_pair_apart():
    one, other = (Case(id="1", input="Call?", output=n) for n in ("13800138000", "13900139000"))
    assert REDACTOR.case(one) == REDACTOR.case(other)
    assert [case.output for case in REDACTOR.cases(one, other)] == ["[PHONE_1]", "[PHONE_2]"]


@given(st.lists(st.tuples(st.sampled_from(SAMPLES), st.sampled_from(["和", ", ", "\n", "；"]))))
def test_nothing_is_left_and_a_second_pass_changes_nothing(parts):
    text = "".join(value + gap for (_, value), gap in parts)
    once = REDACTOR.case(Case(input=text, context=[text], metadata={"raw": json.dumps(text)}))
    assert once.input.count("[") == len(parts)
    assert not any(value in once.model_dump_json() for (_, value), _ in parts)
    assert REDACTOR.case(once) == once
