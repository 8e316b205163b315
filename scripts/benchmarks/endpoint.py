"""A simulated judge in a process of its own. It measures speed, and says nothing about quality."""

import asyncio
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from time import perf_counter
from urllib.request import urlopen

CHARACTERS_A_TOKEN = 4
# Every side gets the same reason for every criterion.
REASON = "The answer addresses the question directly and is supported by the given context."


def verdict(body, prompt):
    if "<Rubric>" in prompt:
        return {"reason": REASON, "pass": True, "score": 1}
    if "You are an evaluator. Given the following" in prompt:
        return {"reason": REASON, "score": 10}
    if ids := re.findall(r'<rubric_criterion id="(c\d+)"', prompt):
        met = {"criterion_status": "MET", "selected_option": None, "explanation": REASON}
        return {"judgments": [{"criterion_id": each, **met} for each in ids]}
    names = body["response_format"]["json_schema"]["schema"]["properties"]
    if "winner" in names:
        return {"reason": REASON, "winner": "AB"[len(prompt) % 2]}
    return {name: {"reason": REASON, "score": 5 - len(prompt) % 2} for name in names}


def complete(body):
    prompt = "\n".join(
        content if isinstance(content := message["content"], str) else content[0]["text"]
        for message in body["messages"]
    )
    text = json.dumps(verdict(body, prompt))
    read, written = len(prompt) // CHARACTERS_A_TOKEN, len(text) // CHARACTERS_A_TOKEN
    message = {"role": "assistant", "content": text}
    return {
        "id": "simulated",
        "object": "chat.completion",
        "created": 0,
        "model": body["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {
            "prompt_tokens": read,
            "completion_tokens": written,
            "total_tokens": read + written,
        },
    }


async def serve(slots, fixed, per_prompt_token, per_completion_token):
    free = asyncio.Semaphore(slots)
    totals = dict.fromkeys(["requests", "prompt_tokens", "completion_tokens", "limit"], 0)

    async def answer(body):
        reply = complete(body)
        read, written = reply["usage"]["prompt_tokens"], reply["usage"]["completion_tokens"]
        seconds = fixed + per_prompt_token * read + per_completion_token * written
        async with free:
            await asyncio.sleep(seconds)
        for name, amount in zip(totals, [1, read, written, seconds / slots], strict=True):
            totals[name] += amount
        return reply

    async def connection(reader, writer):
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                if length := re.search(rb"(?i)content-length: (\d+)", head):
                    reply = await answer(json.loads(await reader.readexactly(int(length[1]))))
                else:
                    reply = dict(totals)
                    totals.update(dict.fromkeys(totals, 0))
                text = json.dumps(reply).encode()
                headers = f"Content-Type: application/json\r\nContent-Length: {len(text)}"
                writer.write(f"HTTP/1.1 200 OK\r\n{headers}\r\n\r\n".encode() + text)
        except (asyncio.IncompleteReadError, ConnectionError):
            pass
        finally:
            writer.close()

    server = await asyncio.start_server(connection, "127.0.0.1", 0, backlog=1024)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


@contextmanager
def simulated(slots, fixed=0, per_prompt_token=0, per_completion_token=0):
    """Sets the endpoint as the judge, and yields a function that times some work against it."""
    settings = json.dumps([slots, fixed, per_prompt_token, per_completion_token])
    with subprocess.Popen([sys.executable, __file__, settings], stdout=subprocess.PIPE) as process:
        url = f"http://127.0.0.1:{int(process.stdout.readline())}/v1"
        os.environ.update(JUDGE_BASE_URL=url, JUDGE_MODEL="simulated", JUDGE_API_KEY="none")

        def measure(work):
            """`limit` is the least time that the endpoint needs for those requests."""
            started = perf_counter()
            outcome = work()
            seconds = perf_counter() - started
            with urlopen(url) as totals:
                return json.load(totals) | {"seconds": seconds, "outcome": outcome}

        try:
            yield measure
        finally:
            process.kill()


if __name__ == "__main__":
    asyncio.run(serve(*json.loads(sys.argv[1])))
