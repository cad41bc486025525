"""Who may ask: the checks that keep other web sites away from a server on the user's machine."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from routing.errors import InputError, quoted
from routing.server.limits import MAX_URL_BYTES
from routing.server.replies import RefusalError, send_json

_PREFLIGHT_HEADERS = [
    (b"access-control-allow-methods", b"GET, HEAD, POST"),
    (b"access-control-allow-headers", b"Content-Type, X-Requested-With"),
    (b"access-control-max-age", b"600"),
]


class Guard:
    """Middleware that checks Host and Origin, and speaks CORS to the origins that are allowed."""

    def __init__(self, app: ASGIApp, is_local: bool, origins: Collection[str]) -> None:
        self._app, self._is_local = app, is_local
        self._origins = {checked_origin(origin).encode() for origin in origins}
        self._known_host: bytes | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        origin = headers.get(b"origin", b"")
        is_allowed = origin and (origin in self._origins or b"*" in self._origins)
        if is_allowed:
            send = _shared_with(origin, send)
        try:
            self._check_host(headers.get(b"host", b""))
            if not is_allowed:
                _check_same_site(scope, headers)
            if len(scope["raw_path"]) + len(scope["query_string"]) > MAX_URL_BYTES:
                raise RefusalError("TooBig", f"A URL may have {MAX_URL_BYTES:,} bytes.", 414)
        except RefusalError as refusal:
            return await send_json(send, refusal.status, refusal.body)
        if scope["method"] != "OPTIONS":
            return await self._app(scope, receive, send)
        await send({"type": "http.response.start", "status": 204, "headers": _PREFLIGHT_HEADERS})
        return await send({"type": "http.response.body"})

    def is_plain(self, headers: dict[bytes, bytes]) -> bool:
        """Whether a request needs no check: it is from no web page, and to a host that passed."""
        is_host_known = not self._is_local or headers.get(b"host", b"") == self._known_host
        return is_host_known and b"origin" not in headers and b"sec-fetch-site" not in headers

    def _check_host(self, host: bytes) -> None:
        """A site that points its own name at 127.0.0.1 would pass for the same origin."""
        if not self._is_local or host == self._known_host:
            return
        try:
            name = urlsplit(f"//{host.decode()}").hostname or ""
        except ValueError:
            name = ""
        if b"@" in host or not is_loopback(name):
            raise RefusalError(
                "foreign_host", "This server answers only to localhost and its addresses.", 403
            )
        self._known_host = host


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def checked_origin(text: str) -> str:
    """An origin as browsers write it."""
    origin = text.lower().removesuffix("/")
    scheme, _, host = origin.partition("://")
    if origin != "*" and not (scheme and host and set(host).isdisjoint("/*?#@ ")):
        raise InputError(
            f"{quoted(text)} is not an origin. Give a scheme, a host and any port, like "
            "http://localhost:3000, or * for every site."
        )
    return origin.removesuffix({"http": ":80", "https": ":443"}.get(scheme, ""))


def _check_same_site(scope: Scope, headers: dict[bytes, bytes]) -> None:
    """Browsers would hide the answer from another site, but it could still cause and time work."""
    site, origin = headers.get(b"sec-fetch-site"), headers.get(b"origin")
    if site is not None:
        is_link_to_page = scope["path"] == "/" and headers.get(b"sec-fetch-dest") == b"document"
        is_own = site in (b"same-origin", b"none") or is_link_to_page
    else:
        is_own = origin is None or origin.partition(b"://")[2] == headers.get(b"host")
    if not is_own:
        raise RefusalError(
            "foreign_origin",
            "Other web sites may not use this server, unless --allow-origin names them.",
            403,
        )


def _shared_with(origin: bytes, send: Send) -> Send:
    async def send_shared(message: Message) -> None:
        if message["type"] == "http.response.start":
            sharing = [(b"access-control-allow-origin", origin), (b"vary", b"Origin")]
            message["headers"] = [*message["headers"], *sharing]
        await send(message)

    return send_shared
