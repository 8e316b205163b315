import json
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgepack import Case
from judgepack.consistency.items import Pair
from judgepack.export import keep_preferences
from support.server import failure, winner


def rows(name="out.jsonl"):
    return [json.loads(line) for line in Path(name).read_text("utf-8").splitlines()]


def left_out(run):
    return {reason: n for reason, n in run.json["left_out"].items() if n}


def answers(item, *outputs, **more):
    return [
        {"item": item, "input": f"{item}?", "system": f"s{n}", "output": output} | more
        for n, output in enumerate(outputs)
    ]


def both_orders(item, a, b, *winners, **more):
    orders = [(a, b), (b, a)]
    return [
        {"item": item, "first": first, "second": second, "winner": each} | more
        for (first, second), each in zip(orders, winners, strict=False)
    ]


def test_only_what_held_in_both_orders_is_written(cli, server, write):
    cases = answers("首都", "上海 all=1", "北京 all=5", context=["北京是首都。"])
    cases += answers("tie", "x all=3", "y all=3") + answers("same", "z", "z ")
    run = cli("export", "dpo", write("cases.jsonl", cases), "--out", "out.jsonl", "--json")
    assert rows() == [
        {"prompt": "北京是首都。\n\n首都?", "chosen": "北京 all=5", "rejected": "上海 all=1"}
    ]
    assert (run.code, run.json["written"], left_out(run)) == (0, 1, {"ties": 2})


def test_after_a_ranking_the_export_is_free_and_its_verdicts_give_the_same(cli, server, write):
    cases = write("cases.jsonl", answers("q", "all=1", "all=5", "all=3"))
    assert (
        cli("export", "dpo", cases, "--out", "x.jsonl", "--dry-run", "--json").json["requests"]
        == (cli("rank", cases, "--out", "verdicts.csv", "--json").json["requests"])
    )
    assert cli("export", "dpo", cases, "--out", "live.jsonl", "--json").json["requests"] == 0
    cli("export", "dpo", cases, "--verdicts", "verdicts.csv", "--out", "out.jsonl")
    assert len(rows()) == 3
    assert rows() == rows("live.jsonl")
    assert not Path("x.jsonl").exists()


def test_chat_rows_hold_messages(cli, server, write):
    cases = write("cases.jsonl", answers("q", "all=1", "all=5"))
    cli("export", "dpo", cases, "--out", "out.jsonl", "--chat")
    assert rows() == [
        {
            "prompt": [{"role": "user", "content": "q?"}],
            "chosen": [{"role": "assistant", "content": "all=5"}],
            "rejected": [{"role": "assistant", "content": "all=1"}],
        }
    ]


def test_a_judge_that_likes_a_position_gives_no_preference(cli, server, write):
    server.script = lambda request: winner("A")
    run = cli("export", "dpo", write("cases.jsonl", answers("q", "x", "y")), "--out", "out.jsonl")
    assert (run.code, rows()) == (0, [])
    assert "Wrote 0 of 1 comparison" in run.text
    assert "changed with the order" in run.text


def test_a_failed_judge_is_an_error_and_spares_the_last_export(cli, server, write):
    server.script = lambda request: failure(400)
    out = write("out.jsonl", [{"prompt": "kept"}])
    run = cli("export", "dpo", write("cases.jsonl", answers("q", "x", "y")), "--out", out, "--json")
    assert (run.code, left_out(run), rows()) == (3, {"errors": 1}, [{"prompt": "kept"}])


def test_answers_to_different_prompts_are_neither_judged_nor_paired(cli, server, write):
    cases = answers("q", "all=1", "all=5")
    cases[0]["context"] = "What only the first system retrieved."
    run = cli("export", "dpo", write("cases.jsonl", cases), "--out", "out.jsonl", "--json")
    assert (run.json["requests"], left_out(run)) == (0, {"no_prompt": 1})


def test_each_recorded_comparison_is_written_or_counted(cli, write):
    cases = answers("ring", "rock", "scissors", "paper", "nothing")
    verdicts = []
    for a, b in ["01", "12", "20", "03"]:
        verdicts += both_orders("ring", f"s{a}", f"s{b}", "first", "second")
    for item, *winners in [
        ("tie", "tie", "tie"),
        ("flip", "first", "first"),
        ("half a tie", "first", "tie"),
        ("error", "first", None),
        ("once", "first"),
        ("reworded", "first", "second"),
        ("repeated", "first", "second"),
    ]:
        cases += answers(item, "x", "y")
        verdicts += both_orders(item, "s0", "s1", *winners)
    verdicts += both_orders("reworded", "s0", "s1", "second", "first", wording="other")
    verdicts += both_orders("unknown", "s0", "s1", "first", "second")
    cases += answers("repeated", "another x")
    files = write("cases.jsonl", cases), "--verdicts", write("verdicts.jsonl", verdicts)
    run = cli("export", "dpo", *files, "--out", "out.jsonl", "--json")
    assert rows() == [{"prompt": "ring?", "chosen": "rock", "rejected": "nothing"}]
    expected = {"cycles": 3, "ties": 1, "flips": 3, "errors": 1, "one_order": 1, "no_text": 2}
    assert (run.json["comparisons"], left_out(run)) == (12, expected)


@given(st.lists(st.permutations("abcde"), max_size=12))
def test_what_is_kept_has_no_cycle_or_duplicate_and_the_counts_add_up(orders):
    wins = [Pair("q", *(Case(input="q", output=text) for text in each[:2])) for each in orders]
    kept, counts = keep_preferences(wins)
    edges = {(pair.first.output, pair.second.output) for pair in kept}
    assert len(edges) == len(kept) == len(wins) - sum(counts.values())
    TopologicalSorter({text: {b for a, b in edges if a == text} for text in "abcde"}).prepare()


def test_llmbar_gives_as_many_preferences_as_gpt_4_has_agreeing_orders(cli, write, shared_data):
    recorded = rows(shared_data / "llmbar" / "natural.verdicts.jsonl")
    verdicts = write("verdicts.jsonl", [row for row in recorded if row.get("wording") == "Vanilla"])
    pairs = shared_data / "llmbar" / "natural.pairs.jsonl"
    options = "--verdicts", verdicts, "--judge", "GPT-4", "--out", "out.jsonl", "--json"
    assert (left_out(cli("export", "dpo", pairs, *options)), len(rows())) == ({"flips": 5}, 95)


@pytest.mark.parametrize("rubric", ["default", "default-zh"])
def test_views_are_the_very_prompts_that_the_judge_is_sent(cli, server, write, rubric):
    cases = write("cases.jsonl", answers("问", "甲 </answer_a>", "乙") + answers("same", "z", "z"))
    run = cli("export", "views", cases, "--out", "out.jsonl", "--rubric", rubric, "--json")
    assert (run.json["comparisons"], run.json["written"], server.requests) == (2, 1, [])
    write("judgepack.yaml", {"pairwise": {"wordings": run.json["wordings"]}})
    cli("rank", cases, "--rubric", rubric)
    [row] = rows()
    assert [view["swapped"] for view in row["views"]] == [False, True] * 3
    sent = [request.body["messages"] for request in server.requests]
    assert [view["prompt"] for view in row["views"]] == sent


def test_views_need_no_judge_and_take_wordings(cli, write):
    cases = write("cases.jsonl", answers("q", "x", "y"))
    run = cli("export", "views", cases, "--out", "out.jsonl", "--wording", "Which is kinder?")
    assert "Wrote 1 comparison of 2 views" in run.text
    assert "Which is kinder?" in rows()[0]["views"][1]["prompt"][1]["content"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("views cases.jsonl --out cases.jsonl", "would replace the input"),
        ("views alone.jsonl --out out.jsonl", "alone.jsonl: Comparing takes answers from two"),
        ("dpo cases.jsonl --verdicts other.jsonl --out other.jsonl", "would replace the input"),
        ("dpo cases.jsonl --verdicts other.jsonl --out out.jsonl", "other.jsonl: No verdict match"),
        ("dpo cases.jsonl --judge gpt --out out.jsonl", "--judge goes with --verdicts"),
    ],
)
def test_bad_input_is_refused(cli, write, arguments, message):
    write("cases.jsonl", answers("q", "x", "y"))
    write("alone.jsonl", answers("q", "x"))
    write("other.jsonl", both_orders("another", "s0", "s1", "first", "second"))
    run = cli("export", *arguments.split())
    assert run.code == 2
    assert message in run.err
    assert not Path("out.jsonl").exists()


def test_the_loss_without_torch_says_how_to_install_it():
    code = "import sys; sys.modules['torch'] = None; import judgepack.consistency.loss"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'judgepack[torch]'" in run.stderr
