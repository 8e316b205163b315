import json

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgepack import Case
from judgepack.checks.field_f1 import FieldF1
from judgepack.core.errors import InputError

FENCED = 'Here:\n```json\n{"a": 1}\n```'


@pytest.mark.parametrize(
    ("answer", "score"),
    [(' {"名": [1]}\n', 1), ({"a": 1}, 1), ('{"a": NaN}', 0), ('{"a": 1,}', 0), ("{} and", 0)],
)
def test_json(mark, answer, score):
    assert mark("json", {}, answer).score == score


def test_a_fence_is_not_json_unless_allowed(mark):
    assert "allow_fence" in mark("json", {}, FENCED).reason
    assert mark("json", {"allow_fence": True}, FENCED).score == 1


SCHEMA = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "properties": {"day": {"format": "date"}, "id": {"pattern": "^A"}, "next": {"$ref": "#"}},
    "patternProperties": {"^n_": {"type": "integer"}},
}


@pytest.mark.parametrize("others", [False, {"type": "string"}])
@pytest.mark.parametrize(
    "value",
    [
        {"day": "2024-02-29", "id": "A1", "n_a": 1, "next": {"id": 7}},
        {"day": "2023-02-29"},
        {"next": {"id": "B1"}},
        {"n_a": "1"},
        {"other": "text"},
        {"other": 1},
    ],
)
def test_the_timed_keywords_agree_with_jsonschemas_own(mark, value, others):
    schema = SCHEMA | {"additionalProperties": others}
    plain = jsonschema.Draft202012Validator(schema, format_checker=jsonschema.FormatChecker())
    assert mark("json_schema", {"schema": schema}, value).score == plain.is_valid(value)


def test_a_schema_file_and_its_mistakes(mark, write, judge_of):
    write("s.json", json.dumps({"items": {"required": ["名"]}}, indent="\t"))
    assert "$[0]: '名' is a required" in mark("json_schema", {"schema": "s.json"}, "[{}]").reason
    write("s.json", '{\n"type": "objekt"}')
    with pytest.raises(InputError, match=r"s\.json, line 2: type.*Did you mean 'object'"):
        judge_of("json_schema", schema="s.json")
    with pytest.raises(InputError, match=r"checks\.json_schema.*Check the path"):
        judge_of("json_schema", schema="absent.json")


def test_a_ref_is_never_fetched(server, run):
    connections = []
    server.verify_request = lambda request, address: connections.append(address)
    with pytest.raises(InputError, match="nothing is fetched"):
        run("json_schema", {"schema": {"items": {"$ref": server.url}}}, "[1]")
    assert run("json_schema", {"schema": {"$dynamicRef": server.url}}, "1").status == "error"
    assert connections == []


ORDER = {"who": "星河", "items": [{"name": "desk", "n": 2}, {"name": "chair", "n": 6}]}


@pytest.mark.parametrize(
    ("answer", "reference", "score"),
    [
        (ORDER | {"items": ORDER["items"][::-1], "note": None}, ORDER, 1),
        (ORDER | {"items": [{"name": "desk", "n": 6}, {"name": "chair", "n": 2}]}, ORDER, 0.6),
        ({"who": "星河", "extra": 1}, ORDER, 2 * 1 / (2 + 5)),
        ({"a": "ACME ", "b": 2.0}, '{"a": "Acme", "b": 2}', 1),
        ({"a": True}, {"a": 1}, 0),
        ({"a": ["x", "x", "x"]}, {"a": ["x"]}, 0.5),
        (FENCED, {"a": 1}, 1),
        ({"a": 1}, [{"a": 2}, {"a": 1}], 0),
        ([{"a": 1}], [{"a": 2}, {"a": 1}], 2 / 3),
        (["张三", "李四"], ["李四", "王五"], 0.5),
        (["张三"], ["张三"], 1),
        ([1, 2], [2, 1], 1),
        ("[]", "[]", 1),
        ("No idea.", ORDER, 0),
    ],
)
def test_field_f1(mark, answer, reference, score):
    assert mark("field_f1", {}, answer, reference=reference).score == pytest.approx(score)


def test_field_f1_names_the_fields(mark, run):
    answer, gold = {"a": 1, "b": {"c": 2}, "x": 1}, {"a": 1, "b": {"c": 3}, "d": 4}
    assert mark("field_f1", {"column": "gold"}, answer, gold=gold).reason == (
        "Has 1 of the 3 expected values. Wrong: 'b.c'. Missing: 'd'. Not expected: 'x'."
    )
    assert mark("field_f1", {"fields": "a"}, answer, reference=gold).score == 1
    assert "must be a JSON object" in run("field_f1", {}, answer, reference="{'a': 1}").error


def test_field_f1_of_fields_that_neither_side_has_is_an_error(run):
    result = run("field_f1", {"fields": "nmae"}, {"name": "a"}, reference={"name": "b"})
    assert "Did you mean 'name'?" in result.error


def test_json_past_the_limits_is_an_error(run):
    assert run("json", {}, "[" * 100_000).status == "error"
    answer, gold = ({"a": list(range(start, start + 501))} for start in (0, 1000))
    assert "limit of 500" in run("field_f1", {}, answer, reference=gold).error


values = st.recursive(
    st.none() | st.integers(0, 2) | st.sampled_from("xy"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=8,
).map(lambda value: {"root": value})


@given(values, values)
def test_field_f1_is_bounded_and_one_for_the_same(a, b):
    def f1(answer, reference):
        return FieldF1(type="field_f1").score(Case(output=answer, reference=reference))[0]

    assert 0 <= f1(a, b) <= f1(a, a) == 1
