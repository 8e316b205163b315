"""One run, as each API and data set writes it, gives one case."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judgepack import Case, Config, InputError
from judgepack.consistency.items import line_up
from judgepack.core.message import Message
from judgepack.files.cases import read_cases
from judgepack.files.writing import write_rows
from judgepack.judge.prompt import RubricPrompt
from support.server import completion, fair

SYSTEM, ASKED, SAID = "You book tables.", "A table for 2?", "Booked."
ARGUMENTS, RESULT = {"seats": 2}, {"status": "FULL"}
RUN = Case(
    messages=[Message("system", SYSTEM), Message("user", ASKED)],
    steps=[Message("tool", json.dumps(RESULT), "book", ARGUMENTS)],
    output=SAID,
)


def turn(role, content, **more):
    return {"role": role, "content": content, **more}


def parts(role, *given):
    return {"role": role, "parts": list(given)}


def attribute(key, value):
    return {"key": key, "value": {"stringValue": json.dumps(value)}}


CALL = {"id": "c", "type": "function", "function": {"name": "book", "arguments": '{"seats":2}'}}
OPENAI = [
    turn("system", SYSTEM),
    turn("user", ASKED),
    turn("assistant", None, tool_calls=[CALL]),
    turn("tool", '{"status":"FULL"}', tool_call_id="c"),
]
ANTHROPIC = [
    turn("user", [{"type": "text", "text": ASKED}]),
    turn("assistant", [{"type": "tool_use", "id": "c", "name": "book", "input": ARGUMENTS}]),
    turn("user", [{"type": "tool_result", "tool_use_id": "c", "content": json.dumps(RESULT)}]),
]
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "eA=="}
RESPONSES = [
    turn("user", [{"type": "input_text", "text": ASKED}]),
    {"type": "function_call", "call_id": "c", "name": "book", "arguments": '{"seats": 2}'},
    {"type": "function_call_output", "call_id": "c", "output": json.dumps(RESULT)},
]
RESPONSE = [
    {"type": "reasoning", "summary": []},
    turn("assistant", [{"type": "output_text", "text": SAID}], type="message"),
]
GEMINI = [
    parts("user", {"text": ASKED}),
    parts("model", {"functionCall": {"name": "book", "args": ARGUMENTS}}),
    parts("user", {"functionResponse": {"name": "book", "response": RESULT}}),
]
GEMINI_REPLY = parts("model", {"text": "Hm.", "thought": True}, {"text": SAID})
OTEL = {
    "gen_ai.system_instructions": [{"type": "text", "content": SYSTEM}],
    "gen_ai.input.messages": [
        parts("user", {"type": "text", "content": ASKED}),
        parts(
            "assistant", {"type": "tool_call", "id": "c", "name": "book", "arguments": ARGUMENTS}
        ),
        parts("tool", {"type": "tool_call_response", "id": "c", "response": RESULT}),
    ],
    "gen_ai.output.messages": [parts("assistant", {"type": "text", "content": SAID})],
}
OTLP_SPAN = {"traceId": "t", "name": "chat", "attributes": [attribute(*a) for a in OTEL.items()]}
SHAREGPT = [
    {"from": "human", "value": ASKED},
    {"from": "function_call", "value": json.dumps({"name": "book", "arguments": ARGUMENTS})},
    {"from": "observation", "value": json.dumps(RESULT)},
    {"from": "gpt", "value": SAID},
]
LOGS = {
    "messages": {"messages": [*OPENAI, turn("assistant", SAID)]},
    "openai": {
        "request": {"messages": OPENAI},
        "response": {"choices": [{"message": turn("assistant", SAID)}]},
    },
    "completion beside the request": {
        "messages": OPENAI,
        "choices": [{"message": turn("assistant", f"<think>Hm.</think>\n{SAID}")}],
    },
    "responses": {
        "request": {"model": "m", "instructions": SYSTEM, "input": RESPONSES},
        "response": {"object": "response", "output": RESPONSE},
    },
    "anthropic": {
        "request": {"system": [{"type": "text", "text": SYSTEM}], "messages": ANTHROPIC},
        "response": turn("assistant", [THINKING, {"type": "text", "text": SAID}], type="message"),
    },
    "gemini": {
        "request": {"systemInstruction": {"parts": [{"text": SYSTEM}]}, "contents": GEMINI},
        "response": {"candidates": [{"content": GEMINI_REPLY}]},
    },
    "otel span": {"name": "chat", "attributes": OTEL},
    "otlp": {"resourceSpans": [{"scopeSpans": [{"spans": [OTLP_SPAN]}]}]},
    "sharegpt": {"system": SYSTEM, "conversations": SHAREGPT},
    "columns": {
        "system_prompt": SYSTEM,
        "question": ASKED,
        "tools_called": [{"name": "book", "input_parameters": ARGUMENTS, "output": RESULT}],
        "answer": SAID,
    },
}


def request(case, rubric="agent"):
    chosen = Config.load().choose({"rubric": rubric})
    return RubricPrompt(chosen, list(chosen.dimensions)).question(case).material


@pytest.mark.parametrize("name", LOGS)
def test_every_log_gives_the_same_request(save, name):
    (case,) = read_cases(save("log.jsonl", [LOGS[name]]))
    assert request(case) == request(RUN)
    assert '[1] tool: book({"seats": 2})\n  result: {"status": "FULL"}' in request(case)


@pytest.mark.parametrize("name", ["messages", "openai", "anthropic", "sharegpt", "columns"])
@pytest.mark.parametrize("spell", [json.dumps, repr])
def test_a_sheet_whose_cells_spell_out_the_log(name, spell):
    row = {key: v if isinstance(v, str) else spell(v) for key, v in LOGS[name].items()}
    write_rows("log.csv", [row])
    (case,) = read_cases("log.csv")
    assert request(case) == request(RUN)


@pytest.mark.parametrize("name", LOGS)
@pytest.mark.parametrize("suffix", ["jsonl", "xlsx"])
def test_sample_reads_what_score_reads(save, cli, name, suffix):
    assert cli("sample", save("log.jsonl", [LOGS[name]]), "--out", f"set.{suffix}").code == 0
    (case,) = read_cases(f"set.{suffix}")
    assert request(case) == request(RUN)


def test_parallel_calls_get_their_own_results():
    calls = [CALL, CALL | {"id": "d", "function": {"name": "book", "arguments": '{"seats": 9}'}}]
    results = [turn("tool", "nine", tool_call_id="d"), turn("tool", "two", tool_call_id="c")]
    chat = [turn("user", "Q"), turn("assistant", "One moment.", tool_calls=calls), *results]
    case = Case(messages=[*chat, turn("assistant", "A")])
    assert [(step.arguments, step.content) for step in case.steps] == [
        (None, "One moment."),
        ({"seats": 2}, "two"),
        ({"seats": 9}, "nine"),
    ]


def test_a_chat_that_goes_on_is_judged_whole_and_a_call_without_a_reply_is_not(save):
    chat = [turn("顾客", "在吗"), turn("ＡＧＥＮＴ：", "自己看。"), turn("顾客", "好吧")]
    rows = [{"messages": chat}, {"request": {"messages": chat}, "response": None}]
    whole, unanswered = read_cases(save("a.jsonl", rows))
    assert (whole.input, whole.output) == ("在吗", "[1] assistant: 自己看。\n[2] user: 好吧")
    assert unanswered.output is None


def test_one_row_a_message_in_any_order(save):
    text = (
        "Session ID;Time;Speaker;Text;human\n"
        "a;2026-03-01 10:00:09;Agent;Bye.;4\n"
        "b;2026-03-01 10:00:08;Agent;No.;\n"
        "a;2026-03-01 10:00:05;Customer;Thanks;\n"
        "b;2026-03-01 10:00:04;Customer;Open?;\n"
        "a;2026-03-01 10:00:02;Agent;Rude.;\n"
        "a;2026-03-01 10:00:01;Customer;Hi;\n"
    )
    a, b = read_cases(save("a.csv", text))
    assert (a.id, a.input, a.human) == ("a", "Hi", {"overall": 4})
    assert a.output == "[1] assistant: Rude.\n[2] user: Thanks\n[3] assistant: Bye."
    assert (b.input, b.output) == ("Open?", "No.")


def test_alpaca_has_a_system_message_and_earlier_turns(save):
    row = {"system": "You sell bikes.", "history": [["Mine is green.", "Nice."]]}
    (case,) = read_cases(save("a.jsonl", [row | {"instruction": "Its colour?", "output": "Red."}]))
    assert case.system is None
    assert case.passages("input") == (
        "system: You sell bikes.\nuser: Mine is green.\nassistant: Nice.\nuser: Its colour?",
    )


@pytest.mark.parametrize("name", ["gpt-4o", "Claude 3.5 Sonnet", "通义千问"])
def test_a_name_under_system_is_still_a_name(save, name):
    (case,) = read_cases(save("a.jsonl", [{"system": name, **LOGS["messages"]}]))
    assert (case.system, case.messages) == (name, RUN.messages)


def test_systems_with_different_prompts_meet_on_one_item(save):
    rows = [
        {"model": model, "system": prompt, "messages": [turn("user", q), turn("assistant", "A")]}
        for model, prompt in [("a", "Be brief."), ("b", "Be thorough.")]
        for q in ("One?", "Two?")
    ]
    assert len(list(line_up(read_cases(save("a.jsonl", rows))).pairs())) == 2


@pytest.mark.parametrize(
    "other", ["model_answer", "Pred", "机器人回答", "generated_text", "answer_gpt4", "bot reply"]
)
def test_two_columns_that_could_be_the_answer_are_refused(save, cli, server, other):
    path = save("a.csv", f"question,answer,{other}\n6 x 7?,42,48\n")
    done = cli("score", path)
    assert (done.code, server.requests) == (2, [])
    assert f"'answer' and '{other}' could each be the answer" in done.err
    cli("score", path, "--column", f"output={other}", "--column", "reference=answer")
    assert [server.requests[0].section(tag) for tag in ("output", "reference")] == ["48", "42"]


def test_the_right_answer_never_stands_in_for_a_missing_one(save):
    rows = [{"input": "q", "answer": "42", "prediction": "48"}, {"input": "r", "answer": "7"}]
    with pytest.raises(InputError, match="'answer' and 'prediction' could each"):
        list(read_cases(save("a.jsonl", rows)))


def test_a_run_says_once_how_it_read_the_columns(save, cli, server):
    header = "Question,Response,wiki,expected_answer,answer_type,steps,n"
    done = cli("score", save("a.csv", f"{header}\nq,a,Some text,r,short,Mix well,3\n"))
    [line] = [line for line in done.err.splitlines() if "a.csv" in line]
    assert "read 'Question' as the input, 'Response' as the output, 'expected_answer' as" in line
    assert "Left as metadata: 'wiki', 'answer_type', 'steps'." in line
    assert "Mix well" not in server.requests[0].material


@pytest.mark.parametrize(
    ("cell", "passages"),
    [
        ("['One.\\nMore.', \"It's two.\"]", ("One.\nMore.", "It's two.")),
        ("['One.' 'Two.'\n 'Three.']", ("One.", "Two.", "Three.")),
        ("['']", ()),
        (" ['One.'] ", ("One.",)),
        ("[1] A source.", ("[1] A source.",)),
        ("[1]", ("[1]",)),
    ],
)
def test_lists_as_pandas_writes_them(cell, passages):
    write_rows("a.csv", [{"input": "q", "output": "a", "context": cell}])
    assert next(read_cases("a.csv")).context == passages


def test_nan_is_missing(save):
    text = '{"input": "q", "output": NaN, "context": NaN}\n{"input": "r", "output": "a"}'
    missing, _ = read_cases(save("a.jsonl", text))
    assert (missing.output, missing.context) == (None, ())


def test_a_table_in_a_deepeval_context_stays_whole(save):
    table = "| Plan | Fee |\n|---|---|\n| Basic | 4 |"
    golden = {"input": "q", "actual_output": "a", "source_file": None, "additional_metadata": None}
    assert next(read_cases(save("a.jsonl", [golden | {"context": table}]))).context == (table,)


def test_sample_counts_and_names_a_line_that_was_cut_off(cli):
    lines = [json.dumps({"input": f"问题 {n}"}, ensure_ascii=False).encode() for n in range(9)]
    lines[4] = lines[4][:12]
    Path("log.jsonl").write_bytes(b"\n".join(lines))
    summary = cli("sample", "log.jsonl", "--json").json
    assert (summary["cases"], summary["broken"]) == (8, 1)
    assert "line 5" in summary["first_broken"]


def span(number, name, attributes, parent="1"):
    own = {"trace_id": "t", "span_id": str(number), "parent_id": parent, "start_time": number}
    return own | {"name": name, "attributes": attributes}


def model_call(number, asked, said):
    sides = {"input": turn("user", asked), "output": turn("assistant", said)}
    return span(number, "chat", {f"gen_ai.{k}.messages": json.dumps([v]) for k, v in sides.items()})


@pytest.mark.parametrize("root", [{}, {"output.value": SAID}])
def test_a_guardrails_reply_is_never_taken_for_the_answer(save, root):
    failed = span(2, "book", {"seats": 2, "http.url": "x", "api_key": "secret"})
    failed["status"] = {"status_code": "ERROR", "description": "full"}
    calls = [model_call(3, ASKED, SAID), model_call(4, f"Is this safe? {SAID}", "SAFE")]
    (case,) = read_cases(save("a.jsonl", [*calls, failed, span(1, "POST /", root, None)]))
    assert bool(case.cannot_judge) == (not root)
    if root:
        assert (case.input, case.output) == (ASKED, SAID)
        assert list(map(str, case.steps)) == [
            'span: book({"seats": 2})\n  error: full',
            f"llm: chat(Is this safe? {SAID})\n  result: SAFE",
        ]


@pytest.mark.parametrize(
    "response",
    [{"error": {"message": "Rate limit reached"}}, {"promptFeedback": {"blockReason": "SAFETY"}}],
)
def test_an_apis_error_is_no_answer(save, response):
    rows = [{"request": {"messages": OPENAI[:2]}, "response": response}]
    (case,) = read_cases(save("a.jsonl", rows), need_output=False)
    assert (case.output, "error" in case.metadata) == (None, True)


def test_what_a_built_in_search_found_is_shown(save):
    search = {"type": "file_search_call", "queries": ["visa"], "results": [{"text": "15 days"}]}
    part = {"text": "30 days", "function_call": None, "thought": None}
    grounded = {
        "content": parts("model", part),
        "groundingMetadata": {"groundingChunks": ["15 days"]},
    }
    sdk = {"model": "m", "contents": "Visa?", "config": {"system_instruction": SYSTEM}}
    rows = [
        {"input": "Visa?", "output": [search, turn("assistant", "30 days")]},
        {"request": sdk, "response": {"candidates": [grounded]}},
    ]
    first, second = read_cases(save("a.jsonl", rows))
    assert all(c.output == "30 days" and "15 days" in str(c.steps[0]) for c in (first, second))
    assert second.input == f"system: {SYSTEM}\nuser: Visa?"


def test_a_table_that_pandas_saved_by_columns(save):
    table = {"question": {"0": "Bags?", "1": "Pets?"}, "answer": {"0": "Two.", "1": "No."}}
    cases = read_cases(save("a.json", json.dumps(table)))
    assert [(case.input, case.output) for case in cases] == [("Bags?", "Two."), ("Pets?", "No.")]


def test_messages_with_a_spreadsheets_times_and_calls(save):
    text = (
        "session_id,time,role,content,tool_calls\n"
        "a,1/2/2026 1:00 PM,assistant,Booked.,\n"
        "a,1/2/2026 12:59 PM,tool,FULL,\n"
        "a,1/2/2026 12:59 PM,assistant,,\"[{'name': 'book'}]\"\n"
        "a,1/2/2026 9:59 AM,user,A table?,\n"
    )
    (case,) = read_cases(save("a.csv", text))
    assert (case.input, case.steps, case.output) == (
        "A table?",
        (Message("tool", "FULL", "book"),),
        SAID,
    )


def test_a_short_reply_is_not_mistaken_for_an_earlier_turn():
    earlier = [turn("user", "你好，取消订单"), turn("assistant", "确定吗？")]
    assert Case(input="好", messages=earlier).passages("input")[0].endswith("\nuser: 好")


texts = st.lists(st.sampled_from(["a", "\n", "  ", "[2] user: ", "result: ", "你"])).map("".join)
messages = st.one_of(
    st.builds(turn, st.sampled_from(["user", "assistant", "system"]), texts),
    st.builds(turn, st.just("assistant"), st.none(), tool_calls=st.just([CALL])),
    st.builds(turn, st.just("tool"), texts, tool_call_id=st.just("c")),
)


@given(st.lists(messages, max_size=7))
def test_a_case_survives_its_row_and_its_review_sheet(chat):
    case = Case(messages=[turn("user", "Q"), *chat])
    if case.output is not None:
        assert Case(**json.loads(json.dumps(case.to_json()))) == case
        assert request(Case(**case.for_people(["steps"]))) == request(case)


def test_all_of_tau_airline_is_judged_with_every_call_and_result(shared_data, server, cli):
    def counting(request):
        verdict = fair(request).body["choices"][0]["message"]["content"]
        return completion(verdict, prompt_tokens=len(request.material) // 3)

    server.script = counting
    path = shared_data / "tau_airline/runs.jsonl"
    summary = cli("score", path, "--rubric", "agent", "--concurrency", 1, "--json").json
    assert (summary["cases"], summary["errors"], len(server.requests)) == (50, 0, 50)
    for line, sent in zip(path.read_text().splitlines(), server.requests, strict=True):
        shown = "".join(sent.material.split())
        for message in json.loads(line)["messages"]:
            assert "".join((message["content"] or "").split()) in shown
            assert all(f"{c['function']['name']}(" in shown for c in message.get("tool_calls", ()))
