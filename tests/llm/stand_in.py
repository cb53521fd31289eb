"""An OpenAI-compatible server on the loopback address, which answers as it is told to."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROGRAM = 'age = input("Age: ")\n\n# next year\nprint(age + 1)\n'
SILENCE = object()


def claim(label="TypeError", cause=1, effect=4, explanation="`age` holds text.", **more):
    return {"label": label, "cause_line": cause, "effect_line": effect, "explanation": explanation, **more}


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    return 200, {}, {"choices": [choice], "usage": {"prompt_tokens": 100, "completion_tokens": 10}}


def claiming(*claims):
    return completion(json.dumps({"errors": claims}))


def failure(status, message="no", **headers):
    return status, headers, {"error": {"message": message}}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.headers.append({name.lower(): value for name, value in self.headers.items()})
        server.requests.append(body)
        answer = server.answers.pop(0) if len(server.answers) > 1 else server.answers[0]
        answer = answer(body) if callable(answer) else answer
        if answer is SILENCE:
            with suppress(OSError):
                self.rfile.read(1)
            server.hung_up.set()
            return
        status, headers, content = answer
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {
            "Content-Length": len(data),
            "Content-Type": "application/json",
            **headers,
        }.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(tls=None):
    """`answers` are given in turn, and the last one again and again."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.answers, server.requests, server.headers = [claiming(claim())], [], []
        server.hung_up = threading.Event()
        server.host = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.url = f"{server.host}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
