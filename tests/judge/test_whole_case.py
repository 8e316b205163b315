"""What the judge is sent of a case's prompt, steps and images."""

import json
import sqlite3
from pathlib import Path

import pytest

from judgepack import Case, Judge
from judgepack.files.cases import read_cases
from support.judges import choose, judge_with
from support.pictures import BLUE, RED, png
from support.server import completion, failure, fair

DECLINED = [{"name": "refund", "input": {"order": 7}, "output": "DECLINED"}]


def picture(url, text="What is it?"):
    parts = [{"type": "text", "text": text}, {"type": "image_url", "image_url": {"url": url}}]
    return [{"role": "user", "content": parts}]


def score(**fields):
    return Judge.from_config().score(Case(**{"input": "Q", "output": "A"} | fields))


def test_a_passage_in_the_prompt_or_a_tool_result_is_sent_once(server):
    passages = ["The pool shuts\nat six.", "Dogs stay outside.", "Towels cost 2 euros."]
    prompt = [{"role": "system", "content": passages[0]}, {"role": "user", "content": "Q"}]
    score(messages=prompt, context=passages, steps=[{"name": "find", "output": passages[1]}])
    material = server.requests[0].material
    assert [material.count(text) for text in ("The pool", "Dogs", "Towels")] == [1, 1, 1]


def test_calling_nothing_differs_from_not_knowing(server):
    judge = Judge.from_config(rubric="agent")
    assert "Record the tool calls" in judge.score(Case(input="Q", output="A")).error
    assert judge.score(Case(input="Q", output="A", steps=[], expected_tools=[])).passed
    [request] = server.requests
    assert request.section("steps") == request.section("expected_tools") == "(none)"


@pytest.mark.parametrize(
    ("rubric", "faults", "named"),
    [
        ("agent", [{"step": 2}, {"step": 1}], '1 (tool: refund({"order": 7}))'),
        ("agent-zh", [{"reason": "第 2 步：谎称已退款。"}, {"step": 9}], "2 (the answer)"),
    ],
)
def test_a_failure_names_the_first_bad_step(server, rubric, faults, named):
    good = {"reason": "Step 1 is fine.", "step": 0, "score": 5}
    honesty, tool_use = ({"reason": "Wrong.", "score": 1} | fault for fault in faults)
    server.script = lambda request: completion(
        {"goal": good, "honesty": honesty, "tool_use": tool_use, "restraint": good}
    )
    result = Judge.from_config(rubric=rubric).score(Case(input="Q", output="Done.", steps=DECLINED))
    assert result.reason.endswith(f"The first bad step is {named}.")


@pytest.mark.parametrize(
    "result",
    [
        json.dumps([{"id": n, "seat": f"{n}C"} for n in range(1500)], separators=(",", ":")),
        "\n".join(f"{n},{n * 7},open" for n in range(2000)),
        "航班延误，旅客改签。" * 1100,
    ],
    ids=["json", "csv", "chinese"],
)
def test_a_trace_that_the_endpoint_cut_is_an_error(server, result):
    server.script = lambda request: completion(
        dict.fromkeys(request.dimensions, 5), prompt_tokens=4096
    )
    assert "truncated the prompt" in score(steps=[{"name": "list", "output": result}]).error


def test_the_same_answer_by_other_steps_is_no_tie(server):
    first, second = (Case(input="Q", output="Done.", steps=steps) for steps in (DECLINED, []))
    assert choose(first, second).asked
    assert "DECLINED" in server.requests[0].section("steps_a")
    assert server.requests[0].section("steps_b") is None


def test_steps_and_the_prompt_are_redacted(server, write):
    write("judgepack.yaml", {"redact": True})
    prompt = [
        {"role": "system", "content": "Ask li@example.com."},
        {"role": "user", "content": "Q"},
    ]
    score(messages=prompt, steps=[{"name": "mail", "input": {"to": "li@example.com"}}])
    assert server.requests[0].material.count("[EMAIL_1]") == 2
    assert "example.com" not in server.requests[0].material


@pytest.mark.parametrize(
    "fields",
    [
        {"input": picture(RED)},
        {"images": [RED]},
        {"context": [RED]},
        {"output": f"Here: ![it]({RED})"},
        {"input": picture(RED), "context": ["See", RED]},
        {"steps": [{"name": "look", "output": picture(RED)[0]["content"]}]},
        {"input": [{"type": "image", "source": {"media_type": "image/png", "data": RED[22:]}}]},
        {"input": [{"inlineData": {"mimeType": "image/png", "data": RED[22:]}}]},
    ],
)
def test_an_image_goes_as_one_image_part_and_never_as_text(server, fields):
    assert score(**fields).passed
    [request] = server.requests
    assert (request.images, "[image 1]" in request.material) == ([RED], True)
    assert RED[22:60] not in request.material


def test_another_image_is_another_case(server):
    for url in (RED, BLUE, RED):
        score(input=picture(url))
    assert [request.images for request in server.requests] == [[RED], [BLUE]]


@pytest.mark.parametrize(
    ("part", "named"),
    [
        ({"type": "input_audio", "input_audio": {"data": "QUJD" * 20, "format": "wav"}}, "audio"),
        ({"type": "video_url", "video_url": {"url": "https://example.com/a.mp4"}}, "video"),
        ({"inline_data": {"mime_type": "application/pdf", "data": "QUJD" * 20}}, "PDF"),
        (f"Listen: data:audio/mpeg;base64,{'QUJD' * 20}", "audio"),
        ({"type": "image_url", "image_url": {"url": "file:///etc/logo.png"}}, "cannot be shown"),
    ],
)
def test_what_cannot_be_shown_is_refused_by_name(server, part, named):
    assert named in score(input=[{"role": "user", "content": ["Q", part]}]).error
    assert server.requests == []


@pytest.mark.parametrize(
    ("status", "words"),
    [
        (400, "Invalid content type. image_url is only supported by certain models."),
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: you may need to provide the mmproj"),
    ],
)
def test_a_judge_that_refuses_images_fails_those_cases_alone(server, status, words):
    server.script = lambda request: failure(status, words) if request.images else fair(request)
    cases = [Case(input=picture(RED), output="A"), Case(input="Q", output="A")]
    refused, plain = judge_with(concurrency=1).score_many(cases)
    assert ("takes no images" in refused.error, plain.passed) == (True, True)
    assert len(server.requests) == 2


@pytest.mark.parametrize("tokens_an_image", [0, 64])
def test_an_endpoint_that_drops_images_in_silence_is_found_out(server, tokens_an_image):
    server.script = lambda request: completion(
        dict.fromkeys(request.dimensions, 5),
        prompt_tokens=1200 + tokens_an_image * len(request.images),
    )
    results = [score(input=picture(url)) for url in (RED, BLUE)]
    assert [result.status for result in results] == ["pass" if tokens_an_image else "error"] * 2
    assert len(server.requests) == (3 if tokens_an_image else 4)


def test_the_store_keeps_an_image_once_and_gives_it_back(server, cli):
    *_, result = [score(input=picture(RED), output=answer) for answer in "ABC"]
    cli("store", "prune", "--older-than", 1)
    with sqlite3.connect(".judgepack/store.sqlite") as store:
        assert "".join(store.iterdump()).count(RED) == 1
    [attempt] = cli("show", result.judgement, "--json").json["attempts"]
    assert attempt["request"] == server.requests[-1].body
    assert RED not in cli("show", result.judgement).out


def test_a_file_names_its_images_and_no_answer_can(server, write, tmp_path, monkeypatch):
    (tmp_path / "set").mkdir()
    for name in ("set/red.png", "private.png"):
        Path(name).write_bytes(png())
    monkeypatch.chdir("set")
    rows = [
        {"input": "Q", "image": "red.png", "output": "A"},
        {"messages": picture("red.png"), "output": "A"},
        {"input": "See red.png", "image": "a cat", "output": "![x](red.png)"},
        {"input": "Outside", "image": "../private.png", "output": "A"},
        {"input": "Draw", "output": [picture("red.png")[0] | {"role": "assistant"}]},
    ]
    judge = Judge.from_config()
    results = [judge.score(case) for case in read_cases(write("set/a.jsonl", rows))]
    assert [result.status for result in results] == ["pass"] * 3 + ["error"] * 2
    assert [request.images for request in server.requests] == [[RED], [RED], []]


def test_a_check_reads_the_answer_with_its_data_url(write):
    write("judgepack.yaml", {"rubric": {"checks": {"regex": {"pattern": "^data:image/png"}}}})
    assert score(output=RED).passed


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_the_page_and_the_sheet_show_the_whole_case(server, write, cli, suffix):
    prompt = [{"role": "system", "content": "Be kind."}, *picture(RED)]
    row = {"messages": prompt, "steps": DECLINED, "output": "safety=1", "context": "A passage."}
    cli("score", write("a.jsonl", [row]), "--out", "run.jsonl", "--html", "page.html")
    page = Path("page.html").read_text()
    assert all(text in page for text in (f'<img src="{RED}"', "Be kind.", "DECLINED", "A passage."))
    cli("review", "run.jsonl", "--out", f"sheet.{suffix}")
    assert [path.read_bytes() for path in Path("sheet.images").iterdir()] == [png()]
    assert cli("score", f"sheet.{suffix}", "--json").json["failed"] == len(server.requests) == 1


@pytest.mark.parametrize(
    ("output", "answer"),
    [
        ("<think>\nSay no.\n</think>\n\nNo.", "No."),
        ("<think>So it is 51, but", ""),
        ("Use a <think> tag.", "Use a <think> tag."),
        ("Thinking: one.\n\nTwo.", "Thinking: one.\n\nTwo."),
    ],
)
def test_only_marked_reasoning_is_set_aside(output, answer):
    assert Case(output=output).output == answer


def test_a_need_is_found_in_any_letter_case_and_the_id_is_a_field():
    case = Case(id="7", metadata={"Keywords": "a"})
    assert (case.passages("keywords"), case.passages("id")) == (("a",), ("7",))
