"""The workflow of docs/ci.md, run step by step on a merged pull request, for each host."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from support.hosts import ROOT, run_quietly
from support.server import failure, fair

PAGE = (ROOT / "docs/ci.md").read_text("utf-8")
WORKFLOW, *FOR_A_HOST = re.findall(r"(?s)```yaml\n(.*?)```", PAGE)
OWN_STEPS = dict(zip(["none", "promptfoo", "deepeval"], ["[]", *FOR_A_HOST], strict=True))
PROJECT = {
    "questions.jsonl": [{"input": f"Private question {n}"} for n in "abc"],
    "answer.py": """
import json, sys, app
for case in map(json.loads, open(sys.argv[1])):
    print(json.dumps(case | {"output": app.answer(case["input"])}))
""",
    "provider.py": """
import app
def call_api(prompt, options, context):
    return {"output": app.answer(prompt)}
""",
    "promptfooconfig.yaml": {
        "prompts": ["{{input}}"],
        "providers": ["file://provider.py"],
        "defaultTest": {
            "assert": [{"type": "python", "value": "file://judgepack_asserts.py:rubric"}]
        },
        "tests": [{"vars": {"input": f"Private question {n}"}} for n in "abc"],
    },
    "evals/test_app.py": """
import app, pytest
from deepeval import assert_test
from deepeval.test_case import LLMTestCase
from deepeval_metrics import RubricMetric

@pytest.mark.parametrize("question", [f"Private question {n}" for n in "abc"])
def test_answer(question):
    assert_test(LLMTestCase(input=question, actual_output=app.answer(question)), [RubricMetric()])
""",
}


def workflow(host):
    whole = yaml.safe_load(WORKFLOW)
    whole["on"] = whole.pop(True)
    job, own = whole["jobs"]["diff"], {s["name"]: s for s in yaml.safe_load(OWN_STEPS[host])}
    job["steps"] = [own.get(step.get("name"), step) for step in job["steps"]]
    return whole


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
@pytest.mark.parametrize("host", OWN_STEPS)
def test_actionlint_accepts_the_workflow(host):
    text = yaml.safe_dump(workflow(host))
    done = subprocess.run(["actionlint", "-"], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def git(*arguments):
    author = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
    subprocess.run(["git", *author, *arguments], check=True, capture_output=True)


def run_job(host, folder):
    """Each named step's exit code, up to the first that fails, and the last one's output."""
    job = workflow(host)["jobs"]["diff"]
    known = {"github.workspace": str(folder), "secrets.JUDGE_API_KEY": "sk-of-the-job"}
    runner = {"RUNNER_TEMP": str(folder / "temp"), "PYTHONPATH": f"{ROOT / 'evaluators'}:{ROOT}"}

    def filled(text):
        # For a pull request, a condition on the event gives the text after its ||.
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda x: known.get(x[1]) or x[1].split("'")[-2], text)

    for step in (step for step in job["steps"] if "name" in step and "if" not in step):
        env = {name: filled(value) for name, value in (job["env"] | step.get("env", {})).items()}
        # The package under test stays importable, as it would be if it were installed.
        script = step["run"].replace("PYTHONPATH=.", 'PYTHONPATH=".:$PYTHONPATH"')
        done = run_quietly(["bash", "-ec", script], folder, **runner, **env)
        if done.returncode:
            break
    return step["name"], done.returncode, done.stdout


@pytest.mark.parametrize(
    "host", ["none", pytest.param("promptfoo", marks=pytest.mark.promptfoo), "deepeval"]
)
def test_the_steps_find_a_drop_and_cache_no_text(host, server, write, tmp_path, request):
    if host == "promptfoo":
        request.getfixturevalue("promptfoo")
    server.script = lambda asked: (
        fair(asked) if "sk-of-the-job" in asked.headers.get("Authorization", "") else failure(401)
    )

    def commit(threshold, **marks):
        write("judgepack.yaml", {"rubric": {"extends": "default", "threshold": threshold}})
        write("app.py", f"def answer(asked): return 'Private ' + {marks}.get(asked[-1], '')")
        git("add", ".")
        git("commit", "-m", "A change")

    for name, content in PROJECT.items():
        write(name, content)
    git("init", "-b", "main")
    commit(0.7, a="relevance=1")
    git("checkout", "-b", "change")
    commit(0.8, a="relevance=1", b="safety=1")
    git("checkout", "--detach", "main")
    git("merge", "--no-ff", "change", "-m", "The pull request")

    step, code, output = run_job(host, tmp_path)
    assert (step, code, len(server.requests)) == ("Compare", 1, 4), output
    assert "critical gate" in Path("diff.md").read_text()
    assert not re.search(b"Private|Because", Path("verdicts.sqlite").read_bytes())

    git("worktree", "remove", "--force", "base")
    git("reset", "--hard", "main")
    git("commit", "--allow-empty", "-m", "A change that leaves the answers alone")
    git("clean", "-fdx", "-e", "verdicts.sqlite")
    step, code, output = run_job(host, tmp_path)
    assert (step, code, len(server.requests)) == ("Compare", 0, 4), output
