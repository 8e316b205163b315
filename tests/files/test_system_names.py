from pathlib import Path

import pytest

from judgepack.files.cases import read_cases
from judgepack.files.shapes.promptfoo.prompts import prompt_names
from support.server import Response, ScriptedServer


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["/ci/my prompts/old.txt: Be\nbrief", "C:\\p\\new.md: Be..."], ["old.txt", "new.md"]),
        (["v1/chat.json: [{}]", "v2/chat.json: [{}]"], ["v1/chat.json", "v2/chat.json"]),
        (
            ["p.py:terse", "Sum up notes.txt: {{text}}"],
            ["p.py:terse", "Sum up notes.txt: {{text}}"],
        ),
    ],
)
def test_a_prompt_is_named_by_its_file(labels, names):
    assert list(prompt_names(dict(enumerate(labels))).values()) == names


def test_a_providers_credentials_reach_no_name_and_no_sheet(server, write, cli, promptfoo):
    secrets = ["Hunter2Hunter2", "Zx81Kq0pLm42Tt97Vb35", "qu3ry-s3cret"]
    with ScriptedServer(lambda request: Response("An answer.")) as bot:
        host = bot.url.removeprefix("http://")
        urls = [
            f"http://bot:{secrets[0]}@{host}/chat",
            f"http://{host}/{secrets[1]}/chat?k={secrets[2]}",
        ]
        settings = {"method": "POST", "body": {"text": "{{prompt}}"}, "maxRetries": 0}
        suite = {
            "providers": [{"id": url, "config": settings} for url in urls],
            "prompts": [f"file://{write(name, 'Say {{q}}').name}" for name in ("a.txt", "b.md")],
            "tests": [{"vars": {"q": "Hi"}}],
            "defaultTest": {
                "assert": [{"type": "python", "value": "file://judgepack_asserts.py:rubric"}]
            },
        }
        write("promptfooconfig.yaml", suite)
        promptfoo()
    assert {case.system for case in read_cases("results.json")} == {
        f"http://{host}/{path} / {prompt}"
        for path in ("chat", "[hidden]/chat")
        for prompt in ("a.txt", "b.md")
    }
    shown = cli("score", "results.json", "--out", "run.jsonl", "--html", "page.html").out
    cli("review", "results.json", "-n", 4, "--out", "sheet.csv")
    files = ["run.jsonl", "page.html", "sheet.csv", *Path(".judgepack").iterdir()]
    kept = shown.encode() + b"".join(Path(file).read_bytes() for file in files)
    assert not [secret for secret in secrets if secret.encode() in kept]
    assert host not in Path("sheet.csv").read_text()
