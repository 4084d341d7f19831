"""HTTP to the one configured server: against the clock, and never by way of anywhere else."""

import ipaddress
import json
import queue
import threading
import time
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from metadocs import __version__
from metadocs.base.loose_json import at
from metadocs.base.text import one_line, shorten, visible
from metadocs.engines.base import LATER, EngineDown
from metadocs.engines.keys import without_keys
from metadocs.engines.launch import MAX_REPLY_BYTES, timed_out, too_much_output

if TYPE_CHECKING:
    import httpx

RETRIES = 3
LONGEST_WAIT_SECONDS = 60
_CONNECT_SECONDS = 20
# 503 is also what llama-server says while it loads the model.
_BUSY = (429, 502, 503, 529)


@dataclass(frozen=True)
class Response:
    status: int
    headers: Mapping[str, str]
    text: str
    # The server's own words for an error, fit to be shown.
    said: str
    # None if the text is not JSON.
    body: object


class Deadline:
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self._end - time.monotonic()


class Transport:
    def __init__(self, base_url: str, key: str) -> None:
        self._base_url = base_url
        self._key = key
        self._call = f"The call to {base_url}"

    def send(self, url: str, deadline: Deadline, request: object = None) -> Response:
        """POST the request, or GET without one. A busy server is asked again, if time allows."""
        for attempt in range(RETRIES):
            response = self._in_time(url, deadline, request)
            if response.status not in _BUSY or "insufficient_quota" in response.text:
                return response
            wait = seconds_to_wait(response.headers.get("retry-after", ""), attempt, time.time())
            if wait > min(LONGEST_WAIT_SECONDS, deadline.left):
                return response
            time.sleep(wait)
        return self._in_time(url, deadline, request)

    def _in_time(self, url: str, deadline: Deadline, request: object) -> Response:
        # httpx times each read, not the whole, and a name lookup not at all. A thread can be left.
        client = self._client
        outcomes: queue.SimpleQueue[Response | Exception] = queue.SimpleQueue()

        def exchange() -> None:
            try:
                outcomes.put(self._exchange(client, url, deadline, request))
            except Exception as error:
                outcomes.put(error)

        threading.Thread(target=exchange, daemon=True).start()
        try:
            outcome = outcomes.get(timeout=max(deadline.left, 0))
        except queue.Empty:
            raise timed_out(self._call, deadline.seconds) from None
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def _exchange(
        self, client: "httpx.Client", url: str, deadline: Deadline, request: object
    ) -> Response:
        import httpx

        left = max(deadline.left, 0.001)
        timeout = httpx.Timeout(left, connect=min(left, _CONNECT_SECONDS))
        received = bytearray()
        try:
            method = "GET" if request is None else "POST"
            with client.stream(method, url, json=request, timeout=timeout) as response:
                for chunk in response.iter_bytes():
                    received += chunk
                    if len(received) > MAX_REPLY_BYTES:
                        raise too_much_output()
                    if deadline.left < 0:
                        raise timed_out(self._call, deadline.seconds)
        except (httpx.ReadTimeout, httpx.WriteTimeout):
            raise timed_out(self._call, deadline.seconds) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise EngineDown(
                "engine_offline",
                f"No answer from {self._base_url}: {self._quoted(str(error) or repr(error))}.",
                f"Check that the server is running, and that `base_url` is right. {LATER}",
                # A server that dies on the way may be dying of this one prompt.
                unexplained=isinstance(error, httpx.ReadError | httpx.RemoteProtocolError),
            ) from None
        text = received.decode(errors="replace")
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            body = None
        said = self._quoted(str(at(body, "error", "message") or text))
        return Response(response.status_code, response.headers, text, said, body)

    @cached_property
    def _client(self) -> "httpx.Client":
        import httpx

        headers = {"User-Agent": f"metadocs/{__version__}", "Connection": "close"}
        if self._key:
            headers["Authorization"] = f"Bearer {self._key}"
        try:
            # A client with a transport of its own takes no proxy from the environment.
            direct = httpx.HTTPTransport() if is_this_machine(self._base_url) else None
            return httpx.Client(headers=headers, transport=direct, follow_redirects=False)
        except (ImportError, ValueError, OSError, httpx.InvalidURL) as error:
            # Not in its own words, which can hold a proxy's password.
            raise EngineDown(
                "engine_bad_config",
                f"The proxy or certificate settings cannot be used ({type(error).__name__}).",
                "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE. SOCKS needs the socksio package.",
            ) from None

    def _quoted(self, said: str) -> str:
        said = one_line(visible(without_keys(said, self._key)))
        return shorten(said, 400).rstrip(".") or "no reason given"


def is_this_machine(url: str) -> bool:
    host = (urlsplit(url).hostname or "").rstrip(".")
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified


def seconds_to_wait(retry_after: str, attempt: int, now: float) -> float:
    """Retry-After is seconds or a date. Without it, the wait doubles."""
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            date = parsedate_to_datetime(retry_after)
            seconds = max(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - now, 0)
        except (ValueError, OverflowError):
            seconds = -1
    return seconds if seconds >= 0 else float(2**attempt)
