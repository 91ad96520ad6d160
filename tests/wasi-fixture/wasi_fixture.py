"""A tool for the sandbox's tests. It tries one thing through WASI, or its twin through a grant."""

import json
import os
import socket
import time
from pathlib import Path

from wit_world import exports
from wit_world.imports import files, http


def send(kind, port):
    with socket.socket(socket.AF_INET, kind) as opened:
        opened.connect(("127.0.0.1", port))
        return opened.send(b"GET /wasi HTTP/1.0\r\n\r\n")


ACTS = {
    "environment": lambda _: dict(os.environ),
    "read": lambda path: Path(path).read_text(),
    "write": lambda path: Path(path).write_text("written"),
    "list": os.listdir,
    "tcp": lambda port: send(socket.SOCK_STREAM, port),
    "udp": lambda port: send(socket.SOCK_DGRAM, port),
    "print": lambda text: print(text, flush=True),
    "sleep": time.sleep,
    "granted-read": lambda path: files.granted("work").read(path).decode(),
    "granted-get": lambda url: http.get(url, None, files.granted("work"), "got.txt", 100).content.size,
}


class Tool(exports.Tool):
    def describe(self):
        return json.dumps({"name": "wasi_fixture", "description": "Tries WASI.", "inputSchema": {"type": "object"}})

    def call(self, arguments):
        given = json.loads(arguments)
        try:
            return json.dumps({"value": ACTS[given["act"]](given.get("with"))})
        except OSError as error:
            return json.dumps({"failed": type(error).__name__})
