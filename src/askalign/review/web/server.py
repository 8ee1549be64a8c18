"""HTTP for one page and one user. Other machines, users and web sites get nothing.

Every address begins with a secret that is new for each run. The Host header must name this
machine, which defeats DNS rebinding, and a call must come from the page's own origin.
"""

import json
import os
import secrets
import threading
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from typing import Any, Protocol
from urllib.parse import urlsplit

from askalign.errors import AskalignError, InputError
from askalign.writers.pages.assembly import to_json

LOOPBACK = "127.0.0.1"
# Room for a decision on each of several hundred thousand pairs.
MAX_REQUEST_BYTES = 64_000_000
# How long the end of a review may go unnoticed.
_POLL_SECONDS = 0.05
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Application(Protocol):
    finished: bool

    def page(self) -> str:
        """The HTML."""

    def call(self, name: str, arguments: dict[str, Any]) -> object:
        """Data for the page, or the bytes of a file."""


class Server(ThreadingTCPServer):
    """Serves until the application has finished. Port 0 takes any that is free."""

    daemon_threads = True
    # Lets a port be used again at once. On Windows it would also take one that is still in use.
    allow_reuse_address = os.name != "nt"

    def __init__(self, application: Application, port: int = 0) -> None:
        self.application = application
        # Browsers keep idle connections, so each has a thread. The job takes one call at a time.
        self.lock = threading.Lock()
        self.token = secrets.token_urlsafe(24)
        self.ticket: str | None = None
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except OSError as error:
            raise InputError(f"cannot listen on port {port}: {error.strerror}") from error
        self.server_port = self.server_address[1]

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.server_port}/{self.token}/"

    def single_use_url(self) -> str:
        """For a browser's command line, which other users can read. It leads to `url`, once."""
        self.ticket = secrets.token_urlsafe(24)
        return f"http://{LOOPBACK}:{self.server_port}/{self.ticket}/"

    def serve(self) -> None:
        try:
            self.serve_forever(_POLL_SECONDS)
        finally:
            with self.lock:  # Let a call that is under way reach the log, and take no other.
                self.application.finished = True


class _Handler(BaseHTTPRequestHandler):
    server: Server

    def do_GET(self) -> None:
        if self._route(self.server.ticket) == "":
            self.server.ticket = None
            self._send(HTTPStatus.SEE_OTHER, b"", "text/plain", Location=f"/{self.server.token}/")
        elif self._route(self.server.token) == "":
            with self.server.lock:
                page = self.server.application.page()
            self._send(HTTPStatus.OK, page.encode(errors="replace"), "text/html")
        else:
            self._refuse()

    def do_POST(self) -> None:
        name, application = self._route(self.server.token), self.server.application
        if not name or self.headers["Origin"] != f"http://{self.headers['Host']}":
            self._refuse()
            return
        try:
            arguments = self._arguments()
            with self.server.lock:
                if application.finished:
                    raise InputError("this review has ended")
                reply = application.call(name, arguments)
        except AskalignError as error:
            self._send_json(HTTPStatus.BAD_REQUEST, {"error": str(error)})
        except Exception:
            fault = "askalign failed at that; the terminal says how"
            self._send_json(HTTPStatus.INTERNAL_SERVER_ERROR, {"error": fault})
            raise
        else:
            if isinstance(reply, bytes):
                self._send(HTTPStatus.OK, reply, "application/octet-stream")
            else:
                self._send_json(HTTPStatus.OK, reply)
        if application.finished:
            self.server.shutdown()

    def _route(self, secret: str | None) -> str | None:
        """What follows the secret in the address; None if the secret or the host is wrong."""
        given, slash, rest = urlsplit(self.path).path.removeprefix("/").partition("/")
        # Any port will do, since a tunnel may bring the page to another.
        host = self.headers.get("Host", "").partition(":")[0]
        knows = secret and secrets.compare_digest(given.encode(), secret.encode())
        return rest if knows and slash and host in (LOOPBACK, "localhost") else None

    def _arguments(self) -> dict[str, Any]:
        try:
            size = int(self.headers.get("Content-Length", ""))
            if not 0 <= size <= MAX_REQUEST_BYTES:
                raise InputError(f"a request may have at most {MAX_REQUEST_BYTES:,} bytes")
            return dict(json.loads(self.rfile.read(size)))
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"not a request that the page would make: {error}") from error

    def _refuse(self) -> None:
        message = b"Open the address that `askalign review --web` printed. It is new for each run."
        self._send(HTTPStatus.FORBIDDEN, message, "text/plain")

    def _send_json(self, status: HTTPStatus, data: object) -> None:
        self._send(status, to_json(data).encode(), "application/json")

    def _send(self, status: HTTPStatus, body: bytes, kind: str, **more: str) -> None:
        own = {"Content-Type": f"{kind}; charset=utf-8", "Content-Length": str(len(body))}
        self.send_response(status)
        for name, value in (_HEADERS | own | more).items():
            self.send_header(name, value)
        # A tab may be closed or reloaded while it waits.
        with suppress(ConnectionError):
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        """Addresses hold the secret, so none is logged."""
