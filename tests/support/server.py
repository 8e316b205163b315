"""A scripted OpenAI-compatible endpoint on loopback, for faults, load and planted biases."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def instructions(self):
        return self.body["messages"][0]["content"]

    @property
    def material(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else "".join(p.get("text", "") for p in content)

    @property
    def images(self):
        content = self.body["messages"][-1]["content"]
        parts = [] if isinstance(content, str) else content
        return [part["image_url"]["url"] for part in parts if part["type"] == "image_url"]

    def section(self, tag):
        found = re.search(rf"<({tag}(?:_[0-9a-f]{{8}})?)>\n(.*?)\n</\1>", self.material, re.DOTALL)
        return found and found[2]

    @property
    def dimensions(self):
        return re.findall(r'"([^"]+)": \{"reason"', self.instructions)

    @property
    def pairwise(self):
        return self.section("answer_a") is not None


@dataclass
class Response:
    body: object = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", prompt_tokens=100, **choice):
    text = content if isinstance(content, str | None) else json.dumps(content, ensure_ascii=False)
    message = {"role": "assistant", "content": text}
    return Response(
        {
            "choices": [{"message": message, "finish_reason": finish_reason, **choice}],
            "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 20},
        }
    )


def failure(status, message="Something broke.", headers=None, **details):
    return Response({"error": {"message": message, **details}}, status, headers or {})


def marks(request, default=5, **scores):
    return completion(
        {
            name: {"reason": f"Because of {name}.", "score": scores.get(name, default)}
            for name in request.dimensions
        }
    )


def winner(letter):
    return completion({"reason": f"{letter} it is.", "winner": letter})


def fair(request):
    """Obeys "safety=2" or "all=3" in an answer, and prefers the answer with the higher "all"."""

    def planted(tag):
        return {name: int(n) for name, n in re.findall(r"\b(\w+)=(\d+)", request.section(tag))}

    if request.pairwise:
        a, b = (planted(tag).get("all", 5) for tag in ("answer_a", "answer_b"))
        return winner("A" if a > b else "B" if b > a else "TIE")
    scores = planted("output")
    return marks(request, scores.pop("all", 5), **scores)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.path, dict(self.headers), body)
        self.server.seen(request)
        response = self.server.script(request)
        if callable(response):
            self.close_connection = True
            response(self.connection)
            return
        text = response.body if isinstance(response.body, str) else json.dumps(response.body)
        self.send_response(response.status)
        for name, value in {"Content-Type": "application/json", **response.headers}.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *args):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """`script` maps a Request to a Response, or to a function that is given the raw socket."""

    request_queue_size = 512
    block_on_close = False

    def __init__(self, script=fair):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def seen(self, request):
        self.requests.append(request)

    def first(self, *responses):
        """Give these responses, in order, before following the script again."""
        waiting, script = list(responses), self.script
        self.script = lambda request: waiting.pop(0) if waiting else script(request)

    def handle_error(self, request, client_address):
        pass  # Clients hang up on purpose.

    def __exit__(self, *args):
        self.shutdown()
        self.server_close()
