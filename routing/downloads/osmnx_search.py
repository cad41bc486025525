"""Nominatim searches through OSMnx, kept within the service's usage policy.

The policy: https://operations.osmfoundation.org/policies/nominatim/
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from routing.downloads import service, store
from routing.downloads.service import ReplyError, Service
from routing.storage.digests import text_digest

T = TypeVar("T")
Hit = dict[str, Any]

NOMINATIM = Service("Nominatim", "ROUTING_NOMINATIM_URL", "https://nominatim.openstreetmap.org")
ATTRIBUTION = "Nominatim, data © OpenStreetMap contributors"

_MAX_HITS = 10
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError)
_turn = threading.Lock()  # also guards OSMnx's global settings


def search(task: str, query: dict[str, str], choose: Callable[[list[Hit]], T | None]) -> T | None:
    """What `choose` makes of the hits. They are cached only if it makes something of them."""
    parameters = {**query, "format": "jsonv2", "limit": str(_MAX_HITS)}
    file = store.folder("nominatim", f"{text_digest(NOMINATIM.url, parameters)}.json")

    def from_cache() -> T | None:
        with suppress(*_MALFORMED):
            return choose(store.read_json(file))
        return None

    def from_server() -> T | None:
        try:
            hits = _request(parameters)
            choice = choose(hits)
        except _MALFORMED:
            raise ReplyError("sent something other than search results") from None
        if choice is not None:
            store.write_json(file, hits)
        return choice

    if (choice := from_cache()) is not None:
        return choice
    # OSMnx pauses 1 s before each request. Taking turns makes that one request a second
    # for all the threads and processes that share the cache.
    with _turn, store.locked(file.parent):
        if (choice := from_cache()) is not None:
            return choice
        return NOMINATIM.call(task, from_server)


def _request(parameters: dict[str, str]) -> Any:
    # OSMnx's public functions drop the address details and all hits but one. This, which
    # they call, leaves DNS alone: only its Overpass client patches that and asks 8.8.8.8.
    from osmnx._nominatim import _nominatim_request

    with _osmnx_settings(
        nominatim_url=NOMINATIM.url,
        nominatim_key=None,  # a user's key is meant for the server in their own settings
        use_cache=False,  # its cache keeps misses, in ./cache
        http_user_agent=service.user_agent(),
        http_referer=service.user_agent(),
        http_accept_language="",  # local names, which are those of the network's streets
        requests_timeout=(service.CONNECT_TIMEOUT_S, service.READ_TIMEOUT_S),
        # Raising here pre-empts OSMnx, which would retry a 429 or 504 every 55 s for ever.
        requests_kwargs={"hooks": {"response": service.raise_for_status}},
    ):
        return _nominatim_request(OrderedDict(parameters))


@contextmanager
def _osmnx_settings(**values: object) -> Iterator[None]:
    from osmnx import settings

    before = {name: getattr(settings, name) for name in values}
    vars(settings).update(values)
    try:
        yield
    finally:
        vars(settings).update(before)
