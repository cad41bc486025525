"""uvicorn's HTTP, less two costs that together exceed that of finding a route."""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from routing.server.replies import JSON_TYPE

_HEAD = b"HTTP/1.1 200 OK\r\n%b: %b\r\ncontent-length: %%d\r\n" % JSON_TYPE
_OF_A_BODY = {b"content-length", b"transfer-encoding", b"expect", b"upgrade"}
_MOST_PARSED_BYTES = 65_535  # of a URL, by httptools


class Protocol(HttpToolsProtocol):
    """Sends each reply with one write, and spares the simplest requests the machinery of ASGI."""

    app: Any
    """An `app.Application`."""

    def connection_made(self, transport: Any) -> None:
        self._gathering = _Gathering(transport)
        super().connection_made(cast(asyncio.Transport, self._gathering))

    def on_headers_complete(self) -> None:
        headers = dict(self.headers)
        body = self.app.answer_at_once(self.url, headers) if self._is_simple(headers) else None
        self._is_answered = body is not None
        if body is None:
            self._unset_keepalive_if_required()  # a reply just before may have set it
            self.url: bytes = self.url[:_MOST_PARSED_BYTES]  # so that the guard can refuse it
            super().on_headers_complete()
            return
        usual = [b"%b: %b\r\n" % header for header in self.server_state.default_headers]
        self._gathering.write(b"".join([_HEAD % len(body), *usual, b"\r\n", body]))
        self.on_response_complete()

    def on_message_complete(self) -> None:
        if not self._is_answered:
            super().on_message_complete()

    def _is_simple(self, headers: dict[bytes, bytes]) -> bool:
        """Whether it is a bare GET, on a connection that stays open and has nothing else to do."""
        parser = self.parser
        return (
            parser.get_method() == b"GET"
            and parser.get_http_version() == "1.1"
            and parser.should_keep_alive()
            and _OF_A_BODY.isdisjoint(headers)
            and (self.cycle is None or self.cycle.response_complete)
            and not (self._gathering.pieces or self.flow.write_paused)
        )


class _Gathering:
    """A transport that keeps what is written until the event loop's next turn.

    uvicorn writes a head and its body apart. Each write is a packet, and wakes the client.
    """

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport, self.is_closing = transport, transport.is_closing
        self._call_soon = asyncio.get_running_loop().call_soon
        self.pieces: list[bytes] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self.pieces:
            self._call_soon(self._flush)
        self.pieces.append(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        pieces, self.pieces = self.pieces, []
        if pieces and not self.is_closing():
            self._transport.write(b"".join(pieces))
