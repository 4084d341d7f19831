"""Who may see the page: this machine, with the token, and no other site on its behalf."""

import secrets
import time
from collections.abc import Awaitable, Callable

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
STATIC = "/static"
COOKIE = "metadocs"
TICKET_SECONDS = 120

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'",
    # Not `no-referrer`, under which a browser sends a form with the Origin `null`.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_NO_TOKEN = "Open the address that `metadocs ui` printed. Each launch makes a new one."


class Keys:
    """The secrets of one launch. None is ever written to a file."""

    def __init__(self, port: int) -> None:
        self.port = port
        self.session = secrets.token_urlsafe(32)
        # A browser sends a host's cookies to all of its ports. This one is for a path that no
        # other server on the machine can guess, so none of them is sent it.
        self.base = f"/{secrets.token_hex(8)}"
        self._token = secrets.token_hex(24)
        self._tickets: dict[str, float] = {}

    @property
    def address(self) -> str:
        return self._address_with(self._token)

    def new_ticket(self) -> str:
        """An address that works once and briefly, since a process list shows a browser's."""
        ticket = secrets.token_hex(24)
        self._tickets[ticket] = time.monotonic() + TICKET_SECONDS
        return self._address_with(ticket)

    def admits(self, token: str) -> bool:
        return _same(token, self._token) or time.monotonic() < self._tickets.pop(token, 0)

    @property
    def hosts(self) -> set[str]:
        names = {LOOPBACK, "localhost"}
        return {f"{name}:{self.port}" for name in names} | (names if self.port == 80 else set())

    def _address_with(self, token: str) -> str:
        return f"http://{LOOPBACK}:{self.port}/?token={token}"


# It gets the reason and, if that is a form from an earlier launch of the page, the request.
Refuse = Callable[[str, Request | None], Awaitable[Response]]


class Guard:
    def __init__(self, app: ASGIApp, keys: Keys, refuse: Refuse) -> None:
        self._app = app
        self._keys = keys
        self._refuse = refuse

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = await self._instead_of(Request(scope, receive)) or self._app
        await answer(scope, receive, send_with_policy)

    async def _instead_of(self, request: Request) -> Response | None:
        """What a request gets in place of the page, if it may not have that."""
        host, path = request.headers.get("host", "").lower(), request.scope["path"]
        reads = request.method in ("GET", "HEAD")
        if host not in self._keys.hosts:
            return await self._refuse(
                f"The page answers only at {LOOPBACK}:{self._keys.port}.", None
            )
        if _is_from_elsewhere(request, f"http://{host}", reads):
            return await self._refuse(
                "The request did not come from this page, so nothing was done.", None
            )
        if reads and path.startswith(f"{STATIC}/"):
            return None
        if reads and path == "/" and self._keys.admits(request.query_params.get("token", "")):
            return self._let_in()
        is_ours = _same(path[: len(self._keys.base)], self._keys.base)
        if is_ours and _same(request.cookies.get(COOKIE, ""), self._keys.session):
            return None
        return await self._refuse(_NO_TOKEN, None if reads else request)

    def _let_in(self) -> Response:
        # The redirect takes the token out of the address bar.
        start = f"{self._keys.base}/"
        response = RedirectResponse(start, 303)
        response.set_cookie(
            COOKIE, self._keys.session, path=start, httponly=True, samesite="strict"
        )
        return response


def _is_from_elsewhere(request: Request, own: str, reads: bool) -> bool:
    origin = request.headers.get("origin")
    if origin or not reads:
        return origin != own
    # Another port of this host counts as the same site, and its pages may not embed ours either.
    by_another = request.headers.get("sec-fetch-site") in ("same-site", "cross-site")
    return by_another and request.headers.get("sec-fetch-dest") != "document"


def _same(given: str, wanted: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), wanted.encode())
