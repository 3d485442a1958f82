"""Servers on loopback that stand in for a model's and for Loki."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Stub(ThreadingHTTPServer):
    """Answers each POST with the next of `script`, each a function of the handler. `requests` keeps what came."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests, self.headers = [], [], []
        self.otherwise = status(500)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def will(self, *replies):
        self.script += replies


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self.body)
        self.server.headers.append(self.headers)
        with suppress(ConnectionError):  # the client may have given up
            (self.server.script.pop(0) if self.server.script else self.server.otherwise)(self)

    def begin(self, code, media_type):
        self.send_response(code)
        self.send_header("Content-Type", media_type)
        self.end_headers()

    def chunk(self, choices, **more):
        data = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "stub", "choices": choices, **more}
        self.wfile.write(f"data: {json.dumps(data)}\n\n".encode())

    def log_message(self, *_):
        pass


def status(code, body="{}", media_type="application/json"):
    def reply(handler):
        handler.begin(code, media_type)
        handler.wfile.write(body.encode())

    return reply


def stalls(seconds):
    return lambda handler: time.sleep(seconds)


def says(*pieces, finish="stop"):
    """Stream each piece: text, a delta, or a function to call on the way. With no `finish` the stream is cut."""

    def reply(handler):
        handler.begin(200, "text/event-stream")
        for piece in pieces:
            if callable(piece):
                piece()
            else:
                handler.chunk([{"index": 0, "delta": {"content": piece} if isinstance(piece, str) else piece}])
        if finish:
            handler.chunk([{"index": 0, "delta": {}, "finish_reason": finish}])
            handler.chunk([], usage={"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107})
            handler.wfile.write(b"data: [DONE]\n\n")

    return reply


def plans(*routes, words=(("black stuff", "oil"), ("cough up", "produce"))):
    return says(json.dumps({"routes": list(routes), "words": dict(words)}))


def calls(tool, **arguments):
    """A tool call, with its arguments in two fragments as real servers send them."""
    text = json.dumps(arguments)
    first = {"index": 0, "id": "call-1", "type": "function", "function": {"name": tool, "arguments": text[:1]}}
    rest = {"index": 0, "function": {"arguments": text[1:]}}
    return says({"tool_calls": [first]}, {"tool_calls": [rest]}, finish="tool_calls")


def quotes(text):
    """The two replies that a search of the documents takes: no other wording, and this text of the first passage."""
    return says('{"queries": []}'), says(json.dumps({"quotes": [{"passage": 1, "text": text}]}))
