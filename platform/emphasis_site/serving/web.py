"""The web server: waitress, taught to note when an upload arrived and to refuse in JSON."""

import json
import socket
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.utils import timezone
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import BaseWSGIServer, create_server
from waitress.task import WSGITask
from waitress.utilities import RequestEntityTooLarge

from emphasis_scorer import MAX_BYTES, InputError
from emphasis_site.middleware import ARRIVAL
from emphasis_site.submissions.checking import TOO_LARGE

_LARGEST_REQUEST = 2 * MAX_BYTES  # an organizer sends several files at once
_THREADS = 8


class _TooLarge(RequestEntityTooLarge):
    def to_response(self, ident: str | None = None) -> Any:
        body = json.dumps({"detail": TOO_LARGE}).encode()
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], body


class _Parser(HTTPRequestParser):
    arrived_at: datetime

    def received(self, data: bytes) -> int:
        self.arrived_at = timezone.now()  # of the last byte, before any wait for a free thread
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error = _TooLarge("")
        return consumed


class _Task(WSGITask):
    def get_environment(self) -> dict[str, Any]:
        environment = super().get_environment()
        environment[ARRIVAL] = self.request.arrived_at  # type: ignore[attr-defined]
        return environment


class _Channel(HTTPChannel):
    parser_class = _Parser
    task_class = _Task


def listen(host: str, port: int) -> BaseWSGIServer:
    """Take the port, ready for `run()`."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0]
        raise InputError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --host or --port."
        ) from error
    proxy: dict[str, Any] = {
        "trusted_proxy": settings.TRUSTED_PROXY,
        "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
    }
    server = create_server(
        get_wsgi_application(),
        sockets=[listener],
        threads=_THREADS,
        connection_limit=500,
        asyncore_use_poll=True,
        max_request_body_size=_LARGEST_REQUEST,
        ident="Emphasis",
        **(proxy if settings.TRUSTED_PROXY else {}),
    )
    assert isinstance(server, BaseWSGIServer)
    server.channel_class = _Channel
    return server
