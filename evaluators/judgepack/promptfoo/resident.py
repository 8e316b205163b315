"""Serves judgepack_asserts.cjs: one JSON call a line on stdin, one JSON outcome on stdout."""

import json
import sys
from functools import partial
from threading import Lock

from judgepack import promptfoo
from judgepack.core.errors import JudgeError
from judgepack.core.threads import in_background
from judgepack.files.shapes.promptfoo.call import ERROR_MARK
from judgepack.promptfoo import call

SHIM = 2
"""The version of judgepack_asserts.cjs that this serves."""
_RENEW = (
    "judgepack_asserts.cjs is from another release, and would hide passages and tool calls from "
    "the judge. Delete it, and run `judgepack init` in its folder."
)


def main(shim_folder: str) -> None:
    sys.path.insert(0, shim_folder)
    call.kept_judges = {}
    channel, lock = sys.stdout, Lock()
    # What a team's own check prints must not land between the outcomes.
    sys.stdout = sys.stderr

    def serve(line: bytes) -> None:
        request = json.loads(line)
        try:
            if request.get("shim") != SHIM:
                raise JudgeError(ERROR_MARK + _RENEW)
            run = getattr(promptfoo, request["name"])
            outcome = {"result": run(request.get("output"), request["context"])}
        except BaseException as error:
            outcome = {"error": f"{type(error).__name__}: {error}"}
        with lock:
            print(json.dumps({"id": request["id"], **outcome}), file=channel, flush=True)

    for line in sys.stdin.buffer:
        in_background(partial(serve, line))


if __name__ == "__main__":
    main(sys.argv[1])
