import pytest

from judgepack.consistency.items import line_up
from judgepack.core.case import Case
from judgepack.core.errors import InputError
from judgepack.core.verdict import Verdict
from judgepack.files.cases import read_cases


def outputs(lineup):
    return sorted((pair.first.output, pair.second.output) for pair in lineup.pairs())


def test_answers_meet_on_their_item():
    rows = [("1", "b", "b1"), ("1", "a", "a1"), ("1", "c", None), ("2", "a", "a2"), ("2", "c", "")]
    lineup = line_up(Case(item=item, system=system, output=text) for item, system, text in rows)
    assert outputs(lineup) == [("a1", "b1"), ("a2", "")]
    assert next(lineup.pairs()).swapped().verdict("tie", "j") == Verdict(
        "1", "b", "a", "tie", "j", "", 2, 2
    )


def test_without_an_item_the_question_groups_answers_whatever_each_retrieved():
    cases = [Case(input="为什么？", context=s, system=s, output=s) for s in "ab"]
    assert outputs(line_up(cases)) == [("a", "b")]


def test_one_instruction_over_many_contexts_is_many_items():
    rows = [("a", "x"), ("a", "y"), ("b", "y"), ("b", "x")]
    lineup = line_up(Case(input="Summarise.", context=c, system=s, output=s + c) for s, c in rows)
    assert outputs(lineup) == [("ax", "bx"), ("ay", "by")]


def chat(*turns):
    roles = ["user", "assistant"] * len(turns)
    return [{"role": role, "content": text} for role, text in zip(roles, turns, strict=False)]


HISTORIES = {
    "messages": chat,
    "pairs": lambda asked, reply: [[asked, reply]],
    "transcript": lambda asked, reply: f"User: {asked}\nAssistant: {reply}\nAnything else?",
    "chinese": lambda asked, reply: f"用户：{asked}\n客服：{reply}",
}


@pytest.mark.parametrize("history", HISTORIES.values(), ids=HISTORIES)
def test_the_users_earlier_turns_tell_one_short_reply_from_another(write, history):
    rows = [
        {
            "model": system,
            "system_prompt": f"You are {system}.",
            "chat_history": history(asked, f"Are you sure? asks {system}"),
            "question": "Yes",
            "answer": f"{system}: {asked}",
        }
        for system, asked in [("a", "Cancel it"), ("b", "Upgrade it"), ("c", "Cancel it")]
    ]
    lineup = line_up(read_cases(write("rows.jsonl", rows)))
    assert outputs(lineup) == [("a: Cancel it", "c: Cancel it")]


def test_systems_that_differ_only_in_their_template_meet():
    templates = {
        "bare": lambda asked: chat(asked),
        "wrapped": lambda asked: [*chat("Be brief."), *chat(f"Customer: {asked}")],
        "examples": lambda asked: chat("What is 2 + 2?", "4", f"Q: {asked}"),
        "prefill": lambda asked: chat(f"In JSON: {asked}", "{"),
    }
    cases = [
        Case(input=asked, messages=template(asked), system=name, output="x")
        for asked in ("Why?", "When?")
        for name, template in templates.items()
    ]
    assert [len(given) for given in line_up(cases).answers.values()] == [4, 4]


def test_repeated_answers_all_play_and_stay_one_item():
    lineup = line_up(Case(item="1", system=text[0], output=text) for text in ["a1", "a2", "b1"])
    assert outputs(lineup) == [("a1", "b1"), ("a2", "b1")]
    assert len(lineup.answers) == 1


@pytest.mark.parametrize(
    ("cases", "message"),
    [
        ([], "there is none"),
        ([Case(item="1", system="a", output="x")], "only 'a'"),
        ([Case(id="x7", item="1")], "Case x7 has no 'system'"),
        ([Case(system="a")], "Case 1 has no 'item' and no 'input'"),
    ],
)
def test_cases_that_cannot_be_paired_are_refused(cases, message):
    with pytest.raises(InputError, match=message):
        line_up(cases)
