"""What a new user does first, with whichever copy of judgepack is installed."""

from importlib.resources import files

from support.hosts import run_quietly


def test_init_writes_examples_that_run_in_both_hosts(server, promptfoo, deepeval, tmp_path):
    for command in ("init", "doctor"):
        done = run_quietly(["judgepack", command], tmp_path)
        assert done.returncode == 0, done.stdout
    server.requests.clear()
    first, second = promptfoo(), deepeval("test_judgepack_example.py")
    assert (first.code, second.code, len(server.requests)) == (0, 0, 2)
    reasons = {row["gradingResult"]["componentResults"][0]["reason"] for row in first.results}
    assert reasons == {case["metricsData"][0]["reason"] for case in second.results}


def test_the_packages_are_marked_as_typed():
    for package in ("judgepack", "deepeval_metrics"):
        assert (files(package) / "py.typed").is_file()
