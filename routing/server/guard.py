"""Who may ask: the checks that keep other web sites away from a server on the user's machine."""

import ipaddress
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from routing.errors import InputError, quoted
from routing.server.limits import MAX_URL_BYTES
from routing.server.replies import RefusalError, send_refusal

# A client that connects to one of these reaches its own machine. VROOM does so by default.
_WILDCARD_ADDRESSES = "0.0.0.0", "::"
_PREFLIGHT_HEADERS = [
    (b"access-control-allow-methods", b"GET, HEAD, POST"),
    (b"access-control-allow-headers", b"Content-Type, X-Requested-With"),
    (b"access-control-max-age", b"600"),
]


class Guard:
    """Middleware that checks Host and Origin, and speaks CORS to the origins that are allowed.

    Args:
        app: The application that gets the requests that pass.
        is_local: Whether the server listens on a loopback address. Only then is Host checked.
        origins: The web sites that may use the server, or "*" for all.
    """

    def __init__(self, app: ASGIApp, is_local: bool, origins: Collection[str]) -> None:
        self._app, self._is_local = app, is_local
        self._origins = {checked_origin(origin).encode() for origin in origins}
        self._last_good_host: bytes | None = None  # Clients repeat it, so it is checked once.

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        host, origin = headers.get(b"host", b""), headers.get(b"origin", b"")
        is_allowed = origin and (origin in self._origins or b"*" in self._origins)
        if is_allowed:
            send = _with_cors_headers(origin, send)
        try:
            if self._is_local and host != self._last_good_host:
                name = _host_name(host)
                if is_loopback(name):
                    self._last_good_host = host
                elif name not in _WILDCARD_ADDRESSES or (_is_browser(headers) and not is_allowed):
                    raise _foreign_host()
            if not is_allowed:
                _check_same_site(scope, headers)
            if len(scope["raw_path"]) + len(scope["query_string"]) > MAX_URL_BYTES:
                raise RefusalError("TooBig", f"A URL may have {MAX_URL_BYTES:,} bytes.", status=414)
        except RefusalError as refusal:
            return await send_refusal(send, refusal)
        if scope["method"] != "OPTIONS":
            return await self._app(scope, receive, send)
        await send({"type": "http.response.start", "status": 204, "headers": _PREFLIGHT_HEADERS})
        return await send({"type": "http.response.body"})


def _host_name(host: bytes) -> str:
    """The name or address in a Host header, or "" if that is malformed."""
    try:
        return "" if b"@" in host else urlsplit(f"//{host.decode()}").hostname or ""
    except ValueError:
        return ""


def _is_browser(headers: dict[bytes, bytes]) -> bool:
    """Whether a browser made a request.

    A page can reach 0.0.0.0 too. Browsers do not trust that address, so they send it no Sec-Fetch
    headers, and with an image no Origin. But a page that changes User-Agent does cause an Origin.
    """
    return headers.get(b"user-agent", b"").startswith(b"Mozilla/") or any(
        name in headers for name in (b"origin", b"referer", b"sec-fetch-site")
    )


def _foreign_host() -> RefusalError:
    """This stops DNS rebinding: a site that points its name at 127.0.0.1 to pass for the server."""
    return RefusalError(
        "foreign_host", "This server answers only to localhost and its addresses.", status=403
    )


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def checked_origin(text: str) -> str:
    """The origin that a user typed, as browsers write it: in lower case, with no default port."""
    origin = text.lower().removesuffix("/")
    scheme, _, host = origin.partition("://")
    if origin != "*" and not (scheme and host and set(host).isdisjoint("/*?#@ ")):
        raise InputError(
            f"{quoted(text)} is not an origin.",
            "Give a scheme, a host and any port, like http://localhost:3000, or * for every site.",
        )
    return origin.removesuffix({"http": ":80", "https": ":443"}.get(scheme, ""))


def _check_same_site(scope: Scope, headers: dict[bytes, bytes]) -> None:
    """Refuse a request that a browser makes for another site.

    The browser would hide the answer from that site, which could still cause work and time it.
    """
    site, origin = headers.get(b"sec-fetch-site"), headers.get(b"origin")
    if site is not None:
        is_link_to_page = scope["path"] == "/" and headers.get(b"sec-fetch-dest") == b"document"
        is_same_site = site in (b"same-origin", b"none") or is_link_to_page
    else:
        is_same_site = origin is None or origin.partition(b"://")[2] == headers.get(b"host")
    if not is_same_site:
        raise RefusalError(
            "foreign_origin",
            "Other web sites may not use this server, unless --allow-origin names them.",
            status=403,
        )


def _with_cors_headers(origin: bytes, send: Send) -> Send:
    """A `send` that adds the headers which let pages of this origin read the reply."""

    async def send_with_headers(message: Message) -> None:
        if message["type"] == "http.response.start":
            cors_headers = [(b"access-control-allow-origin", origin), (b"vary", b"Origin")]
            message["headers"] = [*message["headers"], *cors_headers]
        await send(message)

    return send_with_headers
