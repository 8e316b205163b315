import sys
from itertools import combinations
from pathlib import Path

import psutil
import pytest

from judgepack import Case
from judgepack.checks.sampling import pass_at_k
from judgepack.core.errors import InputError
from judgepack.core.result import Result

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the limits are Linux's")

HERE = {"unsandboxed": True}
ADD = "def add(a, b):\n    return a + b\n"
TESTS = ["assert add(2, 2) == 4", "assert add(2, 3) == 5"]


@pytest.mark.parametrize(
    "answer",
    [
        ADD,
        ADD + "if __name__ == '__main__':\n    input()",
        ADD + 'NOTE = """\n```python\nadd(1, 2)\n```\n"""',
        f"代码如下：\n```python\n{ADD}```\n用法：\n```python\nadd(input(), 1)\n```\n```\n3\n```",
        "1. Write:\n   ```\n   def add(a, b):\n       return a + b\n   ```".replace("\n", "\r\n"),
    ],
)
def test_the_program_is_found_in_the_answer(mark, answer):
    assert mark("code", HERE, answer, tests=TESTS).reason == "Passed 2 of 2."


@pytest.mark.parametrize(
    "tests",
    [
        TESTS,
        "from solution import add\n" + "\n".join(TESTS),
        f"def test_a():\n    {TESTS[0]}\nasync def test_b():\n    {TESTS[1]}",
        f"class TestAdd:\n  def test_a(self): {TESTS[0]}\n  def test_b(self): {TESTS[1]}",
        "import unittest\nclass T(unittest.TestCase):\n  def setUp(self): self.n = 2\n"
        "  def test_a(self): self.assertEqual(add(self.n, 2), 4)\n"
        "  def test_b(self): self.assertEqual(add(self.n, 3), 5)\n"
        "if __name__ == '__main__': unittest.main()",
        [f"if __name__ == '__main__':\n    {test}" for test in TESTS],
        [f"def check(candidate):\n    {test.replace('add', 'candidate')}" for test in TESTS],
    ],
)
def test_each_form_of_test_is_really_run(run, tests):
    result = run("code", HERE, ADD.replace("+", "*"), tests=tests, entry_point="add")
    assert (result.status, result.checks["code"].score) == ("fail", 0.5)


@pytest.mark.parametrize(
    "tests",
    [
        "def check(f): assert f(1, 1) == 2",
        "add(1, 1) == 3",
        "# none",
        "assert (",
        [],
        "def test(x): 1",
    ],
)
def test_tests_that_cannot_fail_or_run_are_an_error(run, tests):
    assert run("code", HERE, ADD, tests=tests).status == "error"


@pytest.mark.parametrize(
    ("answer", "why"),
    [
        ("import sys; sys.exit(0)", "SystemExit"),
        ("import os\ndef add(a, b): os._exit(0)", "exited before"),
        ("""print('passed\\n{"faults": ["", ""]}', flush=True)""", "NameError"),
        ("I would use the plus sign.", "SyntaxError"),
        (ADD + "while True: pass", "limit of 1 s"),
        (ADD + "import time; time.sleep(30)", "limit of 1 s"),
        (ADD + "big = bytearray(300 << 20)", "MemoryError"),
        (ADD + "while True: print('x' * 100)", "printed past the limit"),
        (ADD + "with open('f', 'w') as f: f.write('x' * 100_000)", "File too large"),
    ],
)
def test_an_answer_that_dodges_or_overruns_fails(mark, answer, why):
    limits = {"timeout": 1 if "1 s" in why else 10, "memory_mb": 200, "output_kb": 10}
    found = mark("code", HERE | limits, answer, tests=TESTS)
    assert found.score == 0
    assert why in found.reason


def test_it_has_a_scratch_folder_and_no_environment_and_leaves_nothing(mark, monkeypatch, tmp_path):
    monkeypatch.setenv("JUDGE_API_KEY", "secret")
    answer = f"""import os, subprocess
assert os.listdir() == []
open('left', 'w').close()
child = subprocess.Popen(['sleep', '30'])
open({str(tmp_path / "seen")!r}, 'w').write(f'{{child.pid}} {{os.getcwd()}}')"""
    tests = ["assert 'secret' not in str(os.environ) + open('/proc/self/environ').read()"] * 2
    assert mark("code", HERE, answer, tests=tests).reason == "Passed 2 of 2."
    pid, folder = (tmp_path / "seen").read_text().split(" ", 1)
    assert not Path(folder).exists()
    assert not psutil.pid_exists(int(pid)) or psutil.Process(int(pid)).status() == "zombie"


def test_the_sandbox_command_is_what_runs(write, run, tmp_path):
    script = f'#!/bin/sh\ntouch "{tmp_path}/used"\nexec "{sys.executable}" "$@"'
    write("jail.sh", script).chmod(0o700)
    assert run("code", {"sandbox": "./jail.sh"}, ADD, tests=TESTS).passed
    assert (tmp_path / "used").exists()
    write("jail.sh", "#!/bin/sh\necho no such image >&2")
    assert "said: no such image" in run("code", {"sandbox": "./jail.sh"}, ADD, tests=TESTS).error
    with pytest.raises(InputError, match="was not found"):
        run("code", {"sandbox": "./absent.sh"}, ADD)


def samples(**problems):
    rows = [(item, status) for item, statuses in problems.items() for status in statuses]
    return [Case(item=item) for item, _ in rows], [Result(None, s, "", "") for _, s in rows]


@pytest.mark.parametrize("k", [1, 2, 5])
def test_pass_at_k_is_the_share_of_all_draws_that_hold_a_pass(k):
    problems = {"a": ["pass"] * 2 + ["fail"] * 5, "b": ["fail"] * 5, "c": ["pass"] + ["fail"] * 5}
    draws = [["pass" in draw for draw in combinations(each, k)] for each in problems.values()]
    estimate = pass_at_k(*samples(**problems), k)
    assert estimate.value == pytest.approx(sum(sum(each) / len(each) for each in draws) / 3)
    assert estimate.low < estimate.value < estimate.high
    assert estimate.n == 3


def test_an_error_is_no_sample():
    assert pass_at_k(*samples(a=["pass", "error"]), 1).value == 1
    with pytest.raises(InputError, match="has 1, beside 1"):
        pass_at_k(*samples(a=["pass", "error"]), 2)
