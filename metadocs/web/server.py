"""Listening on loopback, and opening the browser."""

import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from metadocs.base.errors import Failure
from metadocs.base.paths import Paths
from metadocs.web.app import build_app
from metadocs.web.guard import LOOPBACK, Keys

# A pasted log is in the address, which a browser lets grow to 2 MiB.
_LONGEST_REQUEST = 4 * 2**20


def serve(paths: Paths, port: int, announce: Callable[[str], None], open_browser: bool) -> None:
    """Until Ctrl-C."""
    with listen(port) as listener, suppress(KeyboardInterrupt):
        keys = Keys(listener.getsockname()[1])
        server = build_server(paths, keys)
        announce(keys.address)
        if open_browser:
            # In a thread, because some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[keys.new_ticket()], daemon=True).start()
        server.run([listener])


def listen(port: int) -> socket.socket:
    listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((LOOPBACK, port))
        listener.listen()
    except OSError as error:
        listener.close()
        raise Failure(
            "port_unavailable",
            f"Cannot listen on port {port}: {error.strerror}.",
            "Choose another with --port, or leave it out to take a free one.",
        ) from None
    return listener


def build_server(paths: Paths, keys: Keys) -> uvicorn.Server:
    settings = uvicorn.Config(
        build_app(paths, keys),
        # An access log would hold the token, and whatever was searched for.
        access_log=False,
        log_config=None,
        log_level="error",
        lifespan="off",
        ws="none",
        http="h11",
        h11_max_incomplete_event_size=_LONGEST_REQUEST,
        proxy_headers=False,
        server_header=False,
    )
    return uvicorn.Server(settings)
