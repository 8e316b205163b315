import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from support.hosts import ROOT, run_quietly

WORKFLOW = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text("utf-8"), re.DOTALL)[1]


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_the_workflow():
    done = subprocess.run(["actionlint", "-"], input=WORKFLOW, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_steps_run_and_the_cache_holds_verdicts_but_no_text(server, write, cli, tmp_path):
    for folder, score in [("base", 5), (".", 1)]:
        line = f'{{"input": "Private question N", "output": "Private answer all={score}"}}'
        write(f"{folder}/answer.py", f"for n in 'abc': print('{line}'.replace('N', n))")
    steps = yaml.safe_load(WORKFLOW)["jobs"]["diff"]["steps"]
    script = "\n".join(step["run"] for step in steps if "name" in step and "if" not in step)
    done = run_quietly(["bash", "-ec", script], tmp_path)
    assert (done.returncode, "critical gate" in Path("diff.md").read_text()) == (1, True)

    (cached,) = {step["with"]["path"] for step in steps if "cache" in step.get("uses", "")}
    assert not re.search(b"Private|Because", Path(cached).read_bytes())
    shutil.rmtree(".judgepack")
    assert cli("store", "merge", cached).code == 0
    assert cli("score", "new-answers.jsonl", "--json").json["failed"] == 3
    assert len(server.requests) == 6
