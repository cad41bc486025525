"""Nominatim searches, kept within the service's usage policy.

The policy: https://operations.osmfoundation.org/policies/nominatim/
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from time import sleep
from typing import Any, TypeVar
from urllib.parse import urlencode

from routing.io.downloads import store
from routing.io.downloads.web_service import ReplyError, WebService, request
from routing.support.digests import text_digest

T = TypeVar("T")
Hit = dict[str, Any]
"""One result of a search, in Nominatim's format `jsonv2`."""

NOMINATIM = WebService("Nominatim", "ROUTING_NOMINATIM_URL", "https://nominatim.openstreetmap.org")
ATTRIBUTION = "Nominatim, data © OpenStreetMap contributors"

_MAX_HITS = 10
_PAUSE_S = 1
# What reading a reply of the wrong shape may raise.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError)
# Threads queue here first, since a long wait at the folder's lock would give a notice.
_request_lock = threading.Lock()


def search(task: str, query: dict[str, str], choose: Callable[[list[Hit]], T | None]) -> T | None:
    """Search, or read the hits from the cache, and return what `choose` makes of them.

    Args:
        task: What the search is for, to complete "Cannot ..." in an error.
        query: The parameters of the request.
        choose: Picks the result from the hits. If it returns None, they are not cached.
    """
    parameters = {**query, "format": "jsonv2", "limit": str(_MAX_HITS)}
    file = store.folder("nominatim", f"{text_digest(NOMINATIM.url, parameters)}.json")

    def from_cache() -> T | None:
        with suppress(*_MALFORMED):
            return choose(store.read_json(file))
        return None

    def from_server() -> T | None:
        sleep(_PAUSE_S)
        response = request(f"{NOMINATIM.url}/search?{urlencode(parameters)}")
        try:
            hits = response.json()
            choice = choose(hits)
        except _MALFORMED:
            raise ReplyError("sent something other than search results") from None
        if choice is not None:
            store.write_json(file, hits)
        return choice

    if (choice := from_cache()) is not None:
        return choice
    # Taking turns, with a pause before each request, makes one request a second for all the
    # threads and processes that share the cache.
    with _request_lock, store.locked(file.parent):
        if (choice := from_cache()) is not None:  # another thread or process has just asked
            return choice
        return NOMINATIM.call(task, from_server)
