import json

import pytest

from judgepack.core.case import Case
from judgepack.core.errors import InputError
from judgepack.files.cases import read_cases
from judgepack.files.source import Source
from judgepack.files.writing import write_rows

CHAT = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]


def cases(source, **options):
    return list(read_cases(source, **options))


@pytest.mark.parametrize("suffix", ["json", "yaml", "csv", "tsv", "xlsx"])
def test_every_format_gives_the_same_cases(tmp_path, suffix):
    rows = [
        {
            "input": "怎么退款？",
            "output": "007",
            "context": ["甲", "乙"],
            "system": "a",
            "human": {"Q0": [4, 5], "tone": 2.5},
            "judge": {"gpt-3.5/cot": {"Q0": 3}},
            "metadata": {"intent": "refund", "latency_ms": 12},
        },
        {"input": CHAT, "output": ""},
        {"input": CHAT, "output": "NA"},
    ]
    write_rows(tmp_path / "a.jsonl", rows)
    write_rows(tmp_path / f"a.{suffix}", rows)
    read = cases(tmp_path / f"a.{suffix}")
    assert read == cases(tmp_path / "a.jsonl")
    assert [case.model_copy(update={"id": None}) for case in read] == [Case(**r) for r in rows]
    assert len({case.id for case in read}) == 3


def test_a_made_id_survives_new_answers_titles_and_moves(save):
    before = cases(save("a.csv", "input,output,context\nq1,a,x\nq2,b,y\n"))
    after = cases(save("b.csv", "Title\n\n问题,回答\nnew,c\nq2,d\n,\nq1,e\n"))
    assert [case.id for case in before] == [after[2].id, after[1].id]


@pytest.mark.parametrize(
    "header",
    [
        "Input,Actual Output,Retrieval Context,expected_output",
        "user_input,response,retrieved_contexts,ground-truth",
        "问题,模型回答,上下文,参考答案",
    ],
)
def test_the_usual_column_names(save, header):
    (case,) = cases(save("a.csv", f"{header},Intent\nq,a,c,r,i"))
    assert (case.input, case.output, case.context, case.reference) == ("q", "a", ("c",), ("r",))
    assert case.metadata == {"Intent": "i"}


def test_a_second_name_for_a_field_is_kept_as_metadata(save):
    (case,) = cases(save("a.csv", "answer,output,__expected\nright,given,contains: x"))
    assert (case.output, case.reference) == ("given", ())
    assert case.metadata == {"answer": "right", "__expected": "contains: x"}


def test_mapped_columns_beat_the_usual_ones(save):
    row = {"id": 1, "output": "no", "messages": CHAT, "reply": {"text": ["yes"]}, "Stars": 4}
    columns = {"item": "id", "input": "messages.0.content", "output": "reply.text.0"}
    path = save("a.jsonl", [row, row])
    first, second = cases(Source(path, columns=columns | {"human.tone": "stars"}))
    assert (first.item, first.input, first.output, first.human) == ("1", "Hi", "yes", {"tone": 4})
    assert first.id != second.id


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"inptu": "q"}, "Did you mean 'input'"), ({"context": "docs"}, "no 'docs' column. Found")],
)
def test_a_mistyped_mapping_is_refused(save, columns, message):
    with pytest.raises(InputError, match=message):
        cases(Source(save("a.csv", "q,output\na,b"), columns=columns))


def test_chat_logs_and_instructions(save):
    rows = [{"messages": CHAT}, {"instruction": "Translate.", "input": "你好", "output": "Hello"}]
    read = [(case.input, case.output) for case in cases(save("a.jsonl", rows))]
    assert read == [("Hi", "Hello"), ("Translate.\n\n你好", "Hello")]


@pytest.mark.parametrize(
    ("header", "cells", "human", "judge"),
    [
        ("human", "4,5", {"overall": 4.5}, {}),
        ("Human Score;人工评分2", "2,667;n/a", {"overall": 2.667}, {}),
        (
            "Human.Tone;human_fluency;Safety (human)",
            "1;２;yes",
            {"tone": 1, "fluency": 2, "safety": 1},
            {},
        ),
        ("人工_相关性;human.tone", '3;"4;5"', {"相关性": 3, "tone": [4, 5]}, {}),
        ("human1_tone;human2_tone;human.Q0.1", "3;4;2", {"tone": [3, 4], "Q0": [2]}, {}),
        ("judge.v1.5.tone;judge_tone", "3;4", {}, {"v1.5": {"tone": 3}, "judge": {"tone": 4}}),
        ("human_id;human_notes;judge;humanity;human_readable", "7;2 typos;gpt-4;3;ok", {}, {}),
    ],
)
def test_score_columns(save, header, cells, human, judge):
    (case,) = cases(save("a.csv", f"input;output;{header}\nq;a;{cells}"))
    assert (case.human, case.judge) == (human, judge)
    assert len(case.metadata) == (0 if human or judge else 5)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("input,output\n", "no cases"),
        ("input,reply\nq,a", "line 2: .*Found: 'input', 'reply'.*columns={'output': 'NAME'}"),
        ("id,output\n7,a\n\n 7 ,b", "line 4: the id '7' is also on line 2"),
        ("input,output,human.tone\nq,a,3\nq,a,good", "line 3: human.tone: 'good' is not a number"),
        ("input,output,human_tone\nq,a,4/5", "line 2: human_tone: '4/5' is not a number"),
        ("input,output,human\nq,a,3\n合计,,3", "line 3: .*totals"),
        ("output,system\na,GPT\nb,gpt", "line 3: 'gpt' is 'GPT' above"),
        ("output_a,output_b,human\na,b,maybe", "line 2: the winner 'maybe'"),
    ],
)
def test_a_bad_file_is_refused_by_line(save, text, message):
    with pytest.raises(InputError, match=message):
        cases(save("a.csv", text))


def test_a_set_without_answers_is_read_only_on_request(save):
    path = save("a.jsonl", [{"input": "q", "actual_output": None}])
    with pytest.raises(InputError, match="no case has an output"):
        cases(path)
    assert cases(path, need_output=False)[0].input == "q"


def test_cases_come_before_the_rest_is_read(save):
    read = read_cases(save("a.jsonl", '{"output": "a"}\n{broken'))
    assert next(read).output == "a"
    with pytest.raises(InputError, match="line 2"):
        next(read)


def test_a_pair_is_two_cases_of_one_item(save):
    path = save("a.csv", "id,input,Output A,Output B,Human\np,q,x,y,B\nr,q,x,y,")
    a, b, unlabelled, _ = cases(path)
    assert [(c.id, c.item, c.system, c.output) for c in (a, b)] == [
        ("p-a", "p", "a", "x"),
        ("p-b", "p", "b", "y"),
    ]
    assert (a.metadata, a.human, unlabelled.metadata) == ({"preferred": "b"}, {}, {})


def test_the_public_data_reads_unchanged(shared_data):
    paths = [*shared_data.glob("*/*cases.jsonl"), *shared_data.glob("*/*pairs.jsonl")]
    assert paths
    for path in paths:
        rows = [json.loads(line) for line in path.read_bytes().splitlines()]
        if "pairs" in path.name:
            expected = [(r["id"], r[f"output_{side}"], r["human"]) for r in rows for side in "ab"]
            assert [(c.item, c.output, c.metadata["preferred"]) for c in cases(path)] == expected
        else:
            expected = [(r["id"], r["output"], r["human"], r.get("judge", {})) for r in rows]
            assert [(c.id, c.output, c.human, c.judge) for c in cases(path)] == expected
