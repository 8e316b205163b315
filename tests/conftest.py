import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

import pytest
import yaml
from hypothesis import HealthCheck, settings

from judgepack.cli import main
from support import hosts
from support.server import ScriptedServer

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"promptfoo", "saved_run"} & set(item.fixturenames):
            item.add_marker(pytest.mark.promptfoo)


@pytest.fixture(autouse=True)
def clean_slate(tmp_path, monkeypatch):
    """Each test runs in an empty folder, with no judge and no key, and backs off briefly."""
    for name in list(os.environ):
        if name.startswith(("JUDGE_", "JUDGEPACK_", "OPENAI_", "PYTEST_XDIST_TESTRUNUID")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("DEEPEVAL_TELEMETRY_OPT_OUT", "1")
    monkeypatch.setenv("PROMPTFOO_PYTHON", sys.executable)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setattr("judgepack.llm.service.FIRST_WAIT", 0.002)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def shared_data():
    folder = hosts.ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the public data sets are not in ../shared/data")
    return folder


@pytest.fixture
def server(monkeypatch):
    """A scripted endpoint, set as the judge."""
    with ScriptedServer() as scripted:
        monkeypatch.setenv("JUDGE_BASE_URL", scripted.url)
        monkeypatch.setenv("JUDGE_MODEL", "scripted")
        yield scripted


@pytest.fixture
def write(tmp_path):
    """Writes text as it is, rows as JSON Lines and anything else as YAML."""

    def write(name, content):
        if name.endswith(".jsonl") and not isinstance(content, str):
            content = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content)
        elif not isinstance(content, str):
            content = yaml.safe_dump(content, allow_unicode=True, sort_keys=False)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return path

    return write


class CommandRun(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def text(self):
        """The output on one line, whatever the terminal's wrapping."""
        return " ".join(self.out.split())


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main([str(each) for each in arguments])
        return CommandRun(ending.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def promptfoo(tmp_path, cli):
    """Runs `promptfoo eval` in the test's folder, beside the shims."""
    if not (hosts.PROMPTFOO / "promptfoo").exists():
        pytest.skip("promptfoo is not installed; scripts/test installs it")
    cli("init", tmp_path / "starter")
    for shim in (tmp_path / "starter").glob("judgepack_asserts.*"):
        (tmp_path / shim.name).write_bytes(shim.read_bytes())
    return lambda *arguments, **env: hosts.run_promptfoo(tmp_path, *arguments, **env)


@pytest.fixture
def deepeval(tmp_path):
    """Runs `deepeval test run` in the test's folder."""
    return lambda *arguments, **env: hosts.run_deepeval(tmp_path, *arguments, **env)


@pytest.fixture
def example(tmp_path):
    """Copies a folder of promptfoo_configs into the test's folder."""

    def copy(name):
        for path in Path(hosts.ROOT, "promptfoo_configs", name).glob("[!._]*"):
            (tmp_path / path.name).write_bytes(path.read_bytes())

    return copy
