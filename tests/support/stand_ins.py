"""Local stand-ins for a recruiting service and for a reverse proxy."""

import re
import threading
from collections import Counter
from contextlib import contextmanager
from html import escape
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.reply(b"")

    def do_POST(self):
        self.reply(self.rfile.read(int(self.headers["Content-Length"])))

    def send(self, status, headers, body):
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Recruiter(_Handler):
    """Frames a task at /task?src=..., and records what participants bring back."""

    def reply(self, body):
        address = urlsplit(self.path)
        if address.path == "/bonuses":
            return self.pay(body.decode().splitlines())
        values = dict(parse_qsl(body.decode() or address.query))
        if address.path == "/task":
            source = escape(values["src"])
            page = f'<iframe name="task" width="900" height="700" src="{source}"></iframe>'
        else:
            page = "Received"
            if address.path != "/favicon.ico":
                self.server.received.append((self.command, address.path, values))
                self.server.referrers.append(self.headers["Referer"])
        return self.send(200, [("Content-Type", "text/html")], page.encode())

    def pay(self, lines):
        """Prolific's bulk bonus: up to 200 lines of an ID and an amount, with no header."""
        entries = [re.fullmatch(r"([0-9a-f]{24}),(\d+)\.(\d\d)", line) for line in lines]
        if len(entries) > 200 or not all(entries):
            return self.send(400, [], b"")
        for entry in entries:
            self.server.paid[entry[1]] += int(entry[2] + entry[3])
        return self.send(200, [], b"")


class Proxy(_Handler):
    """Passes on what is under `prefix`, with or without it, and not the visitor's Host."""

    def reply(self, body):
        prefix = self.server.prefix
        if not self.path.startswith(f"{prefix}/"):
            self.server.received.append(self.path)
            return self.send(404, [], b"")
        behind = HTTPConnection("127.0.0.1", self.server.target)
        path = self.path.removeprefix(prefix) if self.server.strips else self.path
        behind.request(
            self.command, path, body, {k: v for k, v in self.headers.items() if k != "Host"}
        )
        reply = behind.getresponse()
        headers = [h for h in reply.getheaders() if h[0] not in ("Connection", "Transfer-Encoding")]
        content = reply.read()
        behind.close()
        return self.send(reply.status, headers, content)


@contextmanager
def standing_in(handler):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.received, server.referrers, server.paid = [], [], Counter()
        # Another host name than bidaku's, so that the browser takes it for another site.
        server.url = f"http://localhost:{server.server_port}"
        # A browser may drop a connection whenever it likes.
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
