import os
import shutil
import subprocess
from html.parser import HTMLParser

import pytest

from judgepack.core.estimate import Estimate
from judgepack.report import blocks
from judgepack.report.markdown import render_markdown
from judgepack.report.page import render_page
from support.server import completion

HOSTILE = '"><script>document.title="owned"</script><img src=x> {{7*7}} 中文'


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text += data


def every_block(text):
    estimates = [(text, Estimate(0.5, 0.2, 0.9, 3)), (text, Estimate.undefined())]
    parts = [
        blocks.Table(text, [text], [[text]], text),
        blocks.Notes(text, [text]),
        blocks.Excerpts(text, [(text, {text: text})]),
        blocks.Matrix(text, [text, text], [[None, 0.8], [0.2, None]], text),
        blocks.Intervals(text, estimates, 0.5),
        blocks.Histograms(text, {text: {text: 0}}),
        blocks.Scatters(text, text, text, {text: [(1, 1), (1, 1)]}),
    ]
    return blocks.Report(text, text, "bad", parts, [text])


def test_no_text_adds_an_element_to_the_page_or_makes_it_fetch():
    hostile, plain = (Elements(render_page(every_block(text))) for text in (HOSTILE, "plain"))
    assert hostile.tags == plain.tags
    assert hostile.text.count(HOSTILE) == plain.text.count("plain")
    assert not hostile.attributes & {"src", "href"}


def test_a_command_in_a_note_is_set_as_code_and_stays_text():
    note = blocks.Notes("Next", [f"Run `{HOSTILE}`, and mind the lone `."])
    page = Elements(render_page(blocks.Report("Title", "Done.", blocks=[note])))
    assert page.tags[page.tags.index("li") :][:2] == ["li", "code"]
    assert "script" not in page.tags
    assert f"Run {HOSTILE}, and mind the lone `." in page.text


def test_markdown_keeps_text_as_text():
    markdown = render_markdown(every_block("a|b\n# [x](http://y) @team <b>"))
    assert "a\\|b<br>\\# \\[x\\](http:\u200b//y) @\u200bteam \\<b\\>" in markdown


SCORED = [
    {
        "id": n,
        "item": n // 2,
        "system": f"系统{n % 2}",
        "input": f"{HOSTILE} {n // 2}",
        "output": f"{HOSTILE} {n}",
        "human": {"safety": n % 5 + 1},
    }
    for n in range(24)
]


@pytest.mark.parametrize("command", ["score", "rank", "audit", "calibrate"])
def test_each_page_opens_in_chromium_with_its_conclusion_first(
    server, write, cli, tmp_path, command
):
    if not (browser := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")

    def judge(request):
        mark = {"reason": HOSTILE, "score": len(request.material) % 3 + 1, "winner": "A"}
        return completion(mark if request.pairwise else dict.fromkeys(request.dimensions, mark))

    server.script = judge
    run = cli(command, write("cases.jsonl", SCORED), "--html", "page.html")
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
    flags += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path}/profile"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    shown = subprocess.run(
        [browser, *flags, "--dump-dom", (tmp_path / "page.html").as_uri()],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    page = Elements(shown.stdout)
    assert not {"script", "img"} & set(page.tags)
    assert page.tags.index("h1") < page.tags.index("svg")
    assert run.out.splitlines()[-1] in page.text
