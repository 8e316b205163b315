import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgepack.files.cases import read_cases
from judgepack.files.runs import read_run
from judgepack.workflows.draw import Pool, draw

TRAFFIC = {"退款": 900, "shipping": 85, "legal": 15}
AWKWARD = [
    "Is {{x}} or {{ 7*7 }} or {{context}} a template? {% if %} {# no",
    "{% endraw %}{{ env.SAMPLE_PROBE }} {{env['SAMPLE_PROBE'] | upper}}",
    "file://private.txt",
    "package:nothing:here",
    "Ends in a line break\n",
    "怎么退款？",
]


def lines(traffic=TRAFFIC, start=0):
    return [
        {"question": f"About {intent}, no. {start + n}", "answer": "Yes.", "intent": intent}
        for intent, count in traffic.items()
        for n in range(count)
    ]


@pytest.fixture
def sample(cli, write):
    def run(logs, *arguments, out="set.jsonl"):
        done = cli("sample", write("logs.jsonl", logs), "--out", out, "--json", *arguments)
        assert done.code == 0, done.err
        return list(read_cases(out, need_output=False)), done.json

    return run


def weights(cases):
    totals = Counter()
    for case in cases:
        totals[case.metadata["stratum"]] += float(case.metadata["sample_weight"])
    return dict(totals)


def test_small_strata_are_filled_and_weights_give_back_the_traffic(sample):
    cases, summary = sample(lines(), "-n", 100, "--by", "Intent")
    assert Counter(c.metadata["intent"] for c in cases) == {"退款": 65, "shipping": 20, "legal": 15}
    assert weights(cases) == pytest.approx(TRAFFIC, abs=0.01)
    assert (summary["cases"], summary["lines"], summary["coverage"]) == (100, 1000, 1)


def test_the_seed_decides_and_the_order_of_lines_does_not(sample):
    def drawn(logs, seed):
        return {case.id for case in sample(logs, "-n", 30, "--seed", seed)[0]}

    assert drawn(lines(), 1) == drawn(lines()[::-1], 1) != drawn(lines(), 2)


def test_duplicates_are_one_case_with_all_their_weight(sample):
    repeated = [{"id": 7, "question": text, "answer": "Hi."} for text in ["Hello", " HELLO"] * 500]
    other = [{"id": 7, "question": "Bye"}, {"event": "heartbeat"}]
    cases, summary = sample([*repeated, *other], "-n", 10)
    assert [(c.id, c.metadata["sample_weight"]) for c in cases] == [("7", 1000), ("7#2", 1)]
    assert (summary["duplicates"], summary["skipped"]) == (999, 1)


def test_edge_cases_get_their_share_without_bending_the_totals(sample):
    odd = [{"question": f"Bad {n}", "vote": "down"} for n in range(20)]
    odd += [{"question": "???"}, {"question": "Hm", "answer": ""}, {"question": "long " * 50}]
    cases, _ = sample(lines() + odd, "-n", 100, "--edge", "vote=down")
    edges = [case for case in cases if "edge" in case.metadata]
    assert (len(edges), sum(weights(edges).values())) == (10, pytest.approx(23))
    _, summary = sample(lines() + odd, "-n", 100)
    assert summary["edge_cases"] == {"no words": 1, "empty answer": 1, "very long": 1}


def test_chat_logs_by_form(sample):
    def said(*texts):
        return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]

    reply = {"choices": [{"message": {"role": "assistant", "content": "Yes."}}]}
    logs = [
        {"messages": said("Short?", "Yes.")},
        {"request": {"model": "m", "messages": said("长" * 120)}, "response": reply},
        {"messages": said("One?", "No.", "Two?"), **reply},
    ]
    cases, _ = sample(logs)
    assert [(case.metadata["stratum"], case.input[:22], case.output) for case in cases] == [
        ("short", "Short?", "Yes."),
        ("long", "长" * 22, "Yes."),
        ("multi-turn", "user: One?\nassistant: ", "Yes."),
    ]
    assert cases[2].metadata["messages"] == said("One?", "No.", "Two?")


def test_nested_fields(sample):
    logs = [{"in": {"text": f"Q{n}"}, "tags": {"module": n % 2}} for n in range(4)]
    cases, _ = sample(logs, "--column", "input=in.text", "--by", "tags.module", "--by", "form")
    assert weights(cases) == {"0 / short": 2, "1 / short": 2}


def test_everything_written_is_redacted_with_one_numbering(cli, write):
    logs = [
        {
            "id": "li@example.com",
            "input": "电话13800138000",
            "output": "ORD-1",
            "who": "203.0.113.7",
        },
        {"input": "Call 13900139000, not 138-0013-8000", "who": "203.0.113.7"},
    ]
    options = ["--by", "who", "--pattern", r"order=ORD-\d+", "--html", "page.html"]
    done = cli("sample", write("logs.jsonl", logs), "--out", "set.csv", *options)
    first, second = read_cases("set.csv")
    assert (first.id, first.input, first.output) == ("[EMAIL_1]", "电话[PHONE_1]", "[ORDER_1]")
    assert second.input == "Call [PHONE_2], not [PHONE_1]"
    assert "203.0" not in done.out + Path("page.html").read_text() + Path("set.csv").read_text()
    assert "Names and street addresses are not found" in done.text


def test_an_id_does_not_depend_on_what_was_redacted(sample):
    (one,), (other,) = (sample([{"input": f"Call {n}"}])[0] for n in (13800138000, 13900139000))
    assert one.id == other.id
    assert sample([{"input": "Call 13800138000"}], "--no-redact")[0][0].input == "Call 13800138000"


@pytest.mark.parametrize(
    ("shape", "suffix"),
    [("cases", "jsonl"), ("cases", "xlsx"), ("promptfoo", "yaml"), ("deepeval", "json")],
)
def test_a_refresh_keeps_cases_and_labels_and_repeats_none(sample, shape, suffix):
    old_logs = [*lines({"a": 4}), {"question": "{{x}} Call 13800138000", "intent": "b", "human": 2}]
    old, _ = sample(old_logs, "--by", "intent", "--format", shape, out=f"old.{suffix}")
    logs = [*old_logs[2:], *lines({"a": 50}, 100), {"question": "Or 13900139000", "intent": "b"}]
    arguments = ("--by", "intent", "-n", 12, "--refresh", f"old.{suffix}")
    new, summary = sample(logs, *arguments, out=f"new.{suffix}")

    def labelled(case):
        return case.id, case.input, case.human or case.metadata.get("human")

    assert list(map(labelled, new[:5])) == list(map(labelled, old))
    assert labelled(new[4])[1:] == ("{{x}} Call [PHONE_1]", {"overall": 2})
    assert (len({case.input for case in new}), new[-1].input) == (12, "Or [PHONE_2]")
    assert (weights(new), summary["kept"]) == (pytest.approx({"a": 52, "b": 2}, abs=0.01), 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--by", "intnet"], "Did you mean 'intent'?"),
        (["--by", "n"], "over 1,000 strata"),
        (["--pattern", "x=("], "Not a regular expression"),
        (["--region", "UK"], "two-letter code"),
        (["--edge", "vote"], "feedback=down"),
        (["--column", "input=nothing"], "no 'nothing' column"),
        (["--format", "deepeval", "--out", "set.csv"], "end the name in .json"),
        (["--out", "logs.jsonl"], "would replace the input"),
    ],
)
def test_bad_input(cli, write, arguments, message):
    logs = [line | {"n": n} for n, line in enumerate(lines({"a": 1001}))]
    done = cli("sample", write("logs.jsonl", logs), *arguments)
    assert (done.code, message in done.err) == (2, True), done.err


@given(
    st.lists(
        st.tuples(st.integers(1, 50), st.integers(0, 3), st.booleans(), st.booleans()), min_size=1
    ),
    st.integers(1, 40),
    st.floats(0, 1),
)
def test_a_draw_has_its_size_its_kept_cases_and_its_traffic(entries, size, edge_share):
    pool = Pool(*np.array(entries, np.int64).T)
    traffic = np.bincount(pool.strata, pool.counts).astype(int).tolist()
    chosen = draw(pool, traffic, size, 3, edge_share, 0)
    assert len(chosen) == max(pool.kept.sum(), min(size, len(entries)))
    assert set(np.flatnonzero(pool.kept)) <= chosen.keys()
    for stratum in set(pool.strata[list(chosen)]):
        total = sum(weight for at, weight in chosen.items() if pool.strata[at] == stratum)
        assert total == pytest.approx(traffic[stratum])


def test_weighted_means_estimate_the_traffic_where_a_few_questions_are_most_of_it():
    counts = np.maximum(1, 3000 // np.arange(1, 2001))
    edge = (np.arange(2000) > 1950).astype(int)
    values = np.where(edge, 0, np.where(counts > 5, 1, 0.4))
    pool = Pool(counts, np.zeros(2000, int), edge, np.zeros(2000, int))
    draws = (draw(pool, [counts.sum()], 100, 20, 0.1, seed) for seed in range(100))
    means = [np.average(values[list(each)], weights=list(each.values())) for each in draws]
    assert np.mean(means) == pytest.approx(np.average(values, weights=counts), abs=0.01)


def test_promptfoo_runs_the_set_and_logged_text_stays_text(sample, server, write, promptfoo):
    write("private.txt", "PRIVATE")
    logs = [
        {"input": text, "context": [text, "b"], "output": text, "note": {"$ref": text}}
        for text in AWKWARD
    ]
    cases, _ = sample(logs, "--format", "promptfoo", out="tests.yaml")
    assert [case.input for case in cases] == AWKWARD
    config = {
        "providers": ["echo"],
        "prompts": [
            "<{{input}}>",
            '[{"role": "user", "content": "{{input}}"}]',
            "{{messages|dump}}",
        ],
        "defaultTest": {
            "assert": [{"type": "javascript", "value": "file://judgepack_asserts.cjs:rubric"}]
        },
        "tests": ["file://tests.yaml"],
    }
    write("promptfooconfig.yaml", config)
    run = promptfoo(SAMPLE_PROBE="PRIVATE")
    assert (run.code, "PRIVATE" in json.dumps(run.results)) == (0, False), run.output
    outputs = [row["response"]["output"].replace("\u2060", "") for row in run.results]
    assert outputs[0::3] == [f"<{text}>" for text in AWKWARD]
    for chats in (outputs[1::3], outputs[2::3]):
        assert [json.loads(chat)[0]["content"] for chat in chats] == AWKWARD
    assert run.results[0]["response"]["output"] == f"<{AWKWARD[0]}>"
    judged = {(c.item, c.input, c.metadata["sample_weight"]) for c, _ in read_run("results.json")}
    assert judged == {(case.id, case.input, 1) for case in cases}


def test_deepeval_runs_the_set(sample, server, write, deepeval):
    logs = [{"input": text, "output": "Yes.", "context": ["a|b"]} for text in AWKWARD]
    cases, _ = sample(logs, "--format", "deepeval", out="goldens.json")
    test = """
import pytest
from deepeval import assert_test
from deepeval.dataset import EvaluationDataset
from deepeval.test_case import LLMTestCase
from deepeval_metrics import RubricMetric

dataset = EvaluationDataset()
dataset.add_goldens_from_json_file("goldens.json")

@pytest.mark.parametrize("golden", dataset.goldens)
def test_answer(golden):
    case = LLMTestCase(
        input=golden.input,
        actual_output=golden.actual_output,
        retrieval_context=golden.retrieval_context,
        metadata=golden.additional_metadata,
    )
    assert_test(case, [RubricMetric()])
"""
    assert deepeval(write("test_set.py", test)).code == 0
    run = read_run(".deepeval/.latest_test_run.json")
    assert [(c.item, c.input, c.context, c.metadata["sample_weight"]) for c, _ in run] == [
        (case.metadata["id"], text, ("a|b",), 1) for case, text in zip(cases, AWKWARD, strict=True)
    ]


def test_logs_without_a_known_answer_column_say_so(cli, write):
    logs = write(
        "logs.jsonl", [{"question": f"Why {n}?", "bot_reply": "So." * n} for n in range(3)]
    )
    assert "--column output=NAME. Other text columns: bot_reply." in cli("sample", logs).text
    named = cli("sample", logs, "--column", "output=bot_reply").text
    assert "No answer column" not in named
    assert "empty answer 1" in named
