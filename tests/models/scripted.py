"""A local server that plays a model, in OpenAI's and Anthropic's forms."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Http:
    """A response given as it is, where a script would otherwise give the model's answer."""

    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    headers: dict
    text: str

    @property
    def body(self):
        return json.loads(self.text)

    @property
    def data(self):
        """What the first user message holds."""
        return json.loads(next(m["content"] for m in self.body["messages"] if m["role"] == "user"))


SILENCE, TRICKLE = object(), object()


class ScriptedServer(ThreadingHTTPServer):
    """Plays its script in order and repeats the last entry, which may be a function."""

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests = script, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.lock, self.closing = threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        text = self.rfile.read(int(self.headers["content-length"])).decode()
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, text)
        with self.server.lock:
            entry = self.server.script[min(len(self.server.requests), len(self.server.script) - 1)]
            self.server.requests.append(request)
        with suppress(ConnectionError):
            self._play(entry(request) if callable(entry) else entry)

    def _play(self, entry):
        if entry is SILENCE:
            self.server.closing.wait()
        elif entry is TRICKLE:
            self._send(Http(200))
            while not self.server.closing.wait(0.02):
                self.wfile.write(b" ")
        else:
            self._send(entry if isinstance(entry, Http) else Http(200, self._reply(_text(entry))))

    def _reply(self, text):
        if self.path.endswith("/messages"):
            blocks = [{"type": "thinking", "thinking": "{}"}, {"type": "text", "text": text}]
            return {"content": blocks, "stop_reason": "end_turn"}
        return {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}

    def _send(self, response):
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(_text(response.body).encode())

    def log_message(self, *_):
        pass


def _text(value):
    return value if isinstance(value, str) else json.dumps(value)
