"""A mirror, proxy and registry on loopback, that misbehaves on request.

Usage: store-server.py FOLDER. It writes FOLDER/port and logs to FOLDER/requests.
It speaks HTTPS if FOLDER/tls.pem holds a key and its certificate.
Each request for FILE uses up one line of FILE.plan, and the last line stays:

    ok | status N | cut BYTES | stall | wait | whole | redirect URL | password USER:WORD
"""

import base64
import json
import ssl
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

FOLDER = Path(sys.argv[1])
TURN = threading.Lock()


def next_step(path):
    plan = Path(f"{path}.plan")
    lines = plan.read_text().splitlines() if plan.is_file() else ["ok"]
    if len(lines) > 1:
        plan.write_text("\n".join(lines[1:]))
    verb, _, argument = lines[0].partition(" ")
    return verb, argument


def content_type(path):
    if path.parent.name == "manifests":
        return json.loads(path.read_text())["mediaType"]
    return "text/html" if path.suffix == ".html" else "application/octet-stream"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, headers=(), body=b"", sent=None):
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(body))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[:sent])

    def do_HEAD(self):
        is_there = (FOLDER / unquote(urlsplit(self.path).path).lstrip("/")).is_file()
        self.answer(200 if is_there else 404)

    def send_file(self, path, sent, ranges):
        data, wanted = path.read_bytes(), self.headers["Range"]
        if not (wanted and ranges):
            self.answer(200, [("Content-Type", content_type(path))], data, sent)
            return
        start = int(wanted.removeprefix("bytes=").partition("-")[0])
        span = f"bytes {start}-{len(data) - 1}/{len(data)}"
        self.answer(
            206 if start < len(data) else 416, [("Content-Range", span)], data[start:], sent
        )

    def knows(self, secret):
        return (
            self.headers["Authorization"] == f"Basic {base64.b64encode(secret.encode()).decode()}"
        )

    def do_GET(self):
        path = FOLDER / unquote(urlsplit(self.path).path).lstrip("/")
        if path.is_dir():
            path /= "index.html"
        with TURN, (FOLDER / "requests").open("a") as log:
            print(self.path, self.headers["Range"] or "", file=log)
            verb, argument = next_step(path)
        while verb == "wait" and not (FOLDER / "go").exists():
            time.sleep(0.02)
        if verb == "stall":
            self.rfile.read()
        elif verb == "status":
            self.answer(int(argument))
        elif verb == "redirect":
            self.answer(302, [("Location", argument)])
        elif verb == "password" and not self.knows(argument):
            self.answer(401, [("WWW-Authenticate", 'Basic realm="test"')])
        elif not path.is_file():
            self.answer(404)
        else:
            self.send_file(path, int(argument) if verb == "cut" else None, verb != "whole")


server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
if (FOLDER / "tls.pem").exists():
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(FOLDER / "tls.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
(FOLDER / "requests").touch()
(FOLDER / "port").write_text(str(server.server_port))
server.serve_forever()
