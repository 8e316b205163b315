"""Runs an answer's tests. It is passed as text to the sandbox's Python, and imports no package.

Each test runs in a child of its own. It passes only by sending back a random token once its
last line has run, so that neither an exit code nor anything printed can fake a pass.
"""

import json
import os
import resource
import signal
import sys
import tempfile
import time
import types
from contextlib import suppress
from typing import Any, NoReturn


def run_test(job: Any, test: Any, folder: str, output: int, report: int, token: str) -> NoReturn:
    end, write = os._exit, os.write
    try:
        os.setsid()
        os.chdir(folder)
        os.environ.update(HOME=folder, TMPDIR=folder)
        tempfile.tempdir = folder
        os.dup2(output, 1)
        os.dup2(output, 2)
        # Not named __main__, so that the answer's demo code does not run.
        module = sys.modules["solution"] = types.ModuleType("solution")
        exec(compile(job["code"], "answer", "exec"), vars(module))
        exec(compile(test["source"], "test", "exec"), {**vars(module), "__name__": test["runs_as"]})
        sys.stdout.flush()
        write(report, token.encode())
    except BaseException as error:
        write(report, f"{type(error).__name__}: {error}"[:300].encode(errors="replace"))
    finally:
        end(0)


def fault_of(job: Any, test: Any, deadline: float) -> str:
    """Why the test failed, or nothing if it passed."""
    if time.monotonic() > deadline:
        return "not run, as the time was up"
    token = os.urandom(16).hex()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as output,
        tempfile.TemporaryFile() as report,
    ):
        if not (child := os.fork()):
            run_test(job, test, folder, output.fileno(), report.fileno(), token)
        while (running := not os.waitpid(child, os.WNOHANG)[0]) and time.monotonic() < deadline:
            time.sleep(0.002)
        # Kill the process group, to end any process that the answer started.
        with suppress(ProcessLookupError):
            os.killpg(child, signal.SIGKILL)
        if running:
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
            return f"ran past the limit of {job['timeout']:g} s"
        if os.fstat(output.fileno()).st_size >= job["output"]:
            return f"printed past the limit of {job['output']:,} bytes"
        said = os.pread(report.fileno(), 1000, 0).decode(errors="replace")
    return "" if said == token else said.rstrip(": ") or "exited before the test had ended"


def main() -> None:
    job = json.load(sys.stdin)
    os.environ.clear()
    # A thread for each core would use up the address space on a large machine.
    os.environ.update(PATH=os.defpath, OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    for limit, most in [
        (resource.RLIMIT_AS, job["memory"]),
        (resource.RLIMIT_FSIZE, job["output"]),
        (resource.RLIMIT_CORE, 0),
        # Ends a child that has outlived this process.
        (resource.RLIMIT_CPU, 2 * int(job["timeout"]) + 5),
    ]:
        resource.setrlimit(limit, (most, most))
    deadline = time.monotonic() + job["timeout"]
    print(json.dumps({"faults": [fault_of(job, test, deadline) for test in job["tests"]]}))


if __name__ == "__main__":
    main()
