"""Sending the head and the body of a reply in one packet.

uvicorn writes the two separately, and each write is a system call that also wakes the client. With
that second write the server would lose more than a fifth of its requests a second.

Nothing here knows HTTP. It uses uvicorn's `http` setting, which takes a protocol class, and
asyncio's interface between a protocol and its transport.
"""

import asyncio
from typing import Any, cast

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol


class BatchingProtocol(HttpToolsProtocol):
    """uvicorn's usual protocol, writing to a `_BatchingTransport`."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(cast(asyncio.Transport, _BatchingTransport(transport)))


class _BatchingTransport:
    """Wraps a transport, and holds back what is written until the event loop's next turn."""

    def __init__(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._call_soon = asyncio.get_running_loop().call_soon
        self._unsent: list[bytes] = []
        self.is_closing = transport.is_closing  # It is called too often for `__getattr__`.

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)

    def write(self, data: bytes) -> None:
        if not self._unsent:
            self._call_soon(self._flush)
        self._unsent.append(data)

    def close(self) -> None:
        self._flush()
        self._transport.close()

    def _flush(self) -> None:
        pieces, self._unsent = self._unsent, []
        if pieces and not self.is_closing():
            self._transport.write(b"".join(pieces))
