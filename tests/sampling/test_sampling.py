import json
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgepack.files.cases import read_cases
from judgepack.files.runs import read_run
from judgepack.sampling.draw import Pool, draw
from support.logs import SHAPES, trials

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


def test_strata_are_not_named_after_the_people_in_a_redacted_field(sample):
    logs = [
        {"question": f"Question {n}?", "answer": "Yes.", "customer_name": name, "plan": "free"}
        for n, name in enumerate(["Mei Tanaka", "王小明"] * 5)
    ]
    cases, summary = sample(logs, "--by", "plan,customer_name")
    assert {each["name"] for each in summary["strata"]} == {"free / [NAME_1]", "free / [NAME_2]"}
    for case in cases:
        assert case.metadata["stratum"] == f"free / {case.metadata['customer_name']}"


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
    odd += [{"question": "???"}, {"question": "Hm", "answer": ""}, {"question": "Hello?"}]
    cases, _ = sample(lines() + odd, "-n", 100, "--edge", "vote=down")
    edges = [case for case in cases if "edge" in case.metadata]
    assert (len(edges), sum(weights(edges).values())) == (10, pytest.approx(23, abs=0.01))
    _, summary = sample(lines() + odd, "-n", 100)
    assert summary["edge_cases"] == {"no answer": 8, "no words": 1, "empty answer": 1}
    _, summary = sample([*lines(), {"question": "long " * 50, "answer": "Yes."}], "-n", 100)
    assert summary["edge_cases"] == {"very long": 1}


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
    assert "A name or an address with no field or label is not found" in done.text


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
    chosen = draw(pool, size, 3, edge_share, 0)
    assert len(chosen) == max(pool.kept.sum(), min(size, len(entries)))
    assert set(np.flatnonzero(pool.kept)) <= chosen.keys()
    if size > pool.kept.sum():
        totals = np.sum(list(chosen.values()), axis=0)
        assert totals == pytest.approx([pool.counts.sum()] * 2)
    if size - pool.kept.sum() >= 4:
        weights = [each.request for each in chosen.values()]
        traffic = np.bincount(pool.strata, pool.counts)
        assert np.bincount(pool.strata[list(chosen)], weights) == pytest.approx(traffic)


def test_weighted_means_estimate_the_traffic_where_a_few_questions_are_most_of_it():
    counts = np.maximum(1, 3000 // np.arange(1, 2001))
    edge = (np.arange(2000) > 1950).astype(int)
    values = np.where(edge, 0, np.where(counts > 5, 1, 0.4))
    pool = Pool(counts, np.zeros(2000, int), edge, np.zeros(2000, int))
    draws = (draw(pool, 100, 20, 0.1, seed) for seed in range(100))
    means = [
        np.average(values[list(each)], weights=[w for w, _ in each.values()]) for each in draws
    ]
    assert np.mean(means) == pytest.approx(np.average(values, weights=counts), abs=0.01)


@pytest.fixture
def weighted(cli, write):
    """The weighted results of a set, where an answer passes if it says "Good"."""
    write("judgepack.yaml", {"rubric": {"checks": {"required_keywords": {"words": ["Good"]}}}})
    return lambda path="set.jsonl": cli("score", path, "--json").json["weighted"]


def repeated(answer, count=1000):
    return [{"input": f"Question {n % 50}", "output": answer(n)} for n in range(count)]


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(("bad", "edge"), [("", "empty answer"), (None, "no answer"), ("No", None)])
@pytest.mark.parametrize(("shape", "out"), [("cases", "set.jsonl"), ("deepeval", "set.json")])
def test_every_answer_to_a_question_counts(sample, weighted, step, bad, edge, shape, out):
    logs = repeated(lambda n: "Good" if n < 600 else bad)[::step]
    cases, summary = sample(logs, "--format", shape, out=out)
    assert (len(cases), summary["edge_cases"]) == (100, {edge: 50} if edge else {})
    # Every line is known, so the interval is that of 600 passes in 1,000.
    rate = weighted(out)["pass_rate"]
    assert (rate["value"], rate["low"], rate["high"]) == pytest.approx((0.6, 0.569, 0.63), abs=1e-3)


def test_new_answers_are_not_known_from_the_log(sample, weighted, write):
    sample(repeated(lambda n: "Good" if n < 600 else "No"), out="set.xlsx")
    assert weighted("set.xlsx")["pass_rate"]["low"] > 0.56
    cases = read_cases("set.xlsx")
    write("set.jsonl", [case.to_json() | {"output": f"{case.output}!"} for case in cases])
    rate = weighted()["pass_rate"]
    assert (rate["value"], rate["low"]) == pytest.approx((0.6, 0.5), abs=0.01)


def test_duplicates_need_not_share_a_latency(sample, weighted, write):
    sample([line | {"latency_ms": n} for n, line in enumerate(repeated(lambda n: "Good"))])
    write("judgepack.yaml", {"rubric": {"checks": {"latency": {"max_ms": 600}}}})
    rate = weighted()["pass_rate"]
    assert rate["high"] - rate["low"] > 0.2


def test_kept_answers_do_not_speak_for_new_ones(sample, weighted):
    old, _ = sample(repeated(lambda n: f"Good {n}"), "-n", 100, out="old.jsonl")
    logs = [{"input": case.input, "output": case.output} for case in old]
    cases, _ = sample(
        logs + repeated(lambda n: f"No {n}", 900), "--refresh", "old.jsonl", "-n", 120
    )
    assert weighted()["pass_rate"]["value"] == pytest.approx(0.1)
    assert {round(case.metadata["sample_weight"], 1) for case in cases} == {8.3}


def test_a_log_without_answers_repeats_no_kept_question(sample):
    sample(repeated(lambda n: "Good"), out="old.jsonl")
    cases, _ = sample([{"input": f"Question {n}"} for n in range(60)], "--refresh", "old.jsonl")
    assert len(cases) == 60
    assert not any(case.metadata.get("logged_count") for case in cases)


def test_strata_that_get_no_case_of_their_own_still_count(sample, weighted):
    logs = [{"input": f"Q{n}", "output": "Good", "shop": f"big {n % 20}"} for n in range(600)]
    logs += [{"input": f"Q{n}", "output": "No", "shop": n} for n in range(400)]
    sample(logs, "-n", 20, "--by", "shop", "--seed", 1)
    assert weighted()["pass_rate"]["value"] == pytest.approx(0.6, abs=0.25)


def test_the_traffic_that_was_not_judged_is_named(server, cli, write):
    rows = [{"output": "A", "sample_weight": 1}, {"output": "B", "sample_weight": 3}]
    rows[1]["cannot_judge"] = "Its trace is lost."
    done = cli("score", write("set.jsonl", [{"input": "Q"} | row for row in rows]))
    assert "leaves out 75.0% of the traffic" in done.text


@pytest.mark.parametrize("name", ["outage", "cached answers", "40 strata", "refreshed"])
def test_the_interval_holds_the_traffics_pass_rate(name):
    outcomes = trials(SHAPES[name], 0.8, 100, 600, seed=0)
    assert 0.93 <= np.mean([got.low <= log.truth <= got.high for got, log in outcomes]) <= 0.97


def test_promptfoo_gets_each_question_once_with_its_edge_cases(sample):
    logs = repeated(lambda n: "" if n == 999 else f"Answer {n}")
    cases, summary = sample(logs, "--format", "promptfoo", out="set.yaml")
    assert (len(cases), summary["edge_cases"]) == (50, {"empty answer": 1})
    assert [case.input for case in cases if "edge" in case.metadata] == ["Question 49"]
    late = [int(case.metadata["logged_output"][7:] or 999) >= 500 for case in cases]
    assert 15 <= sum(late) <= 35


def chat(*turns):
    return [dict(zip(("role", "content"), turn.split(": "), strict=True)) for turn in turns]


CHATS = [
    chat("system: Be brief.", "user: Where is it?", "assistant: Here."),
    chat("user: Hello", "assistant: Hi.", "user: Call 13800138000?", "assistant: No."),
    chat("system: Be kind.", "user: Hello", "assistant: Hi.", "user: file://Where is it?"),
    chat("assistant: Welcome.", "user: Hey", "assistant: Yes?", "user: Is it late?"),
]


@pytest.mark.parametrize(("shape", "suffix"), [("promptfoo", "yaml"), ("deepeval", "json")])
def test_a_host_gets_the_last_question_and_the_turns_up_to_it(sample, shape, suffix):
    logs = [{"messages": turns} for turns in CHATS]
    cases, first = sample(logs, "--format", shape, out=f"set.{suffix}")
    questions = ["Where is it?", "Call [PHONE_1]?", "file://Where is it?", "Is it late?"]
    assert [case.input for case in cases] == questions
    roles = ["".join(turn.role[0] for turn in case.messages) for case in cases]
    assert roles == ["su", "uau", "suau", "auau"]
    _, again = sample(logs, "--refresh", f"set.{suffix}", out=f"new.{suffix}")
    assert (again["cases"], again["strata"]) == (4, first["strata"])


def test_promptfoos_results_are_logs(sample, cli):
    path = Path(__file__).parents[1] / "files" / "version_1" / "promptfoo.jsonl"
    assert "No answer column" not in cli("sample", path, "--out", "set.jsonl").text
    (logged,), (drawn,) = read_cases(path), read_cases("set.jsonl")
    assert (drawn.shown(), drawn.asserts) == (logged.shown(), logged.asserts)
    cli("sample", path, "--out", "set.jsonl", "--pattern", r"word=\b[a-z]+ [a-z]+\b")
    (drawn,) = read_cases("set.jsonl")
    assert "[WORD_" in str(drawn.asserts)
    assert logged.id not in (drawn.id, drawn.item)


def test_both_answers_of_a_pair_are_drawn(sample):
    cases, _ = sample(
        [{"id": n, "input": f"Q{n}", "output_a": "A", "output_b": "B"} for n in (1, 2)]
    )
    assert [(case.id, case.output) for case in cases] == [
        ("1-a", "A"),
        ("1-b", "B"),
        ("2-a", "A"),
        ("2-b", "B"),
    ]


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
