import json
import sys

import pytest

from support.hosts import run_quietly
from support.server import marks


@pytest.mark.parametrize("discerning", [True, False])
def test_the_demo_succeeds_only_if_its_judge_tells_good_from_bad(
    server, example, promptfoo, deepeval, cli, write, tmp_path, discerning
):
    def judge(request):
        bad = any(word in request.section("output") for word in ("voucher", "熊猫"))
        return marks(request, 1 if bad and discerning else 5)

    server.script = judge
    example("demo")
    promptfoo()
    (tmp_path / "results.json").rename("promptfoo.json")
    write("after-promptfoo.json", json.dumps(cli("store", "info", "--json").json))
    deepeval("test_demo.py")
    done = run_quietly([sys.executable, "compare.py"], tmp_path)
    assert "4 from promptfoo, 0 from DeepEval" in done.stdout
    assert done.returncode == (0 if discerning else 1)
