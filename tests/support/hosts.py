"""Run the real promptfoo and the real DeepEval, with no call home."""

import json
import os
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROMPTFOO = Path(os.environ.get("PROMPTFOO_HOME", ROOT / ".cache/promptfoo")) / "node_modules/.bin"


@dataclass
class HostRun:
    code: int
    output: str
    results: list
    """promptfoo's result rows, or DeepEval's test cases, in the order of the tests."""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def run_quietly(command, folder, **environment):
    programs = [PROMPTFOO, Path(sys.executable).parent, os.environ["PATH"]]
    quiet = {
        "PATH": os.pathsep.join(map(str, programs)),
        "PROMPTFOO_PYTHON": sys.executable,
        "PROMPTFOO_CONFIG_DIR": str(Path(folder) / ".promptfoo"),
        "PROMPTFOO_DISABLE_TELEMETRY": "1",
        "PROMPTFOO_DISABLE_UPDATE": "1",
        "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
        "COLUMNS": "200",
        # promptfoo reports once even with telemetry off. A closed port takes that call.
        "HTTPS_PROXY": "http://127.0.0.1:9",
        "NO_PROXY": "127.0.0.1",
    }
    inherited = {name: value for name, value in os.environ.items() if "PYTEST_" not in name}
    return subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=inherited | quiet | environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        timeout=3600,
    )


def run_promptfoo(folder, *arguments, **environment):
    """The results file is left at `folder / "results.json"`."""
    saved = Path(folder) / "results.json"
    saved.unlink(missing_ok=True)
    command = [PROMPTFOO / "promptfoo", "eval", "--no-progress-bar", "-o", saved, *arguments]
    done = run_quietly(command, folder, **environment)
    assert saved.exists(), done.stdout
    rows = json.loads(saved.read_text("utf-8"))["results"]["results"]
    rows.sort(key=lambda row: (row["testIdx"], row["promptIdx"]))
    return HostRun(done.returncode, done.stdout, rows)


def run_deepeval(folder, *arguments, **environment):
    """The test run file is left at `folder / ".deepeval/.latest_test_run.json"`."""
    saved = Path(folder) / ".deepeval/.latest_test_run.json"
    saved.unlink(missing_ok=True)
    done = run_quietly(["deepeval", "test", "run", *arguments], folder, **environment)
    assert saved.exists(), done.stdout
    run = json.loads(saved.read_text("utf-8"))["testRunData"]
    return HostRun(done.returncode, done.stdout, run["testCases"] + run["conversationalTestCases"])
