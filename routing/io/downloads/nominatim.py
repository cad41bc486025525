"""The opt-in online geocoder. It sends the user's text to a Nominatim server."""

import functools

from routing.errors import AddressNotFoundError, InputError, quoted
from routing.io.downloads.names import tidy
from routing.io.downloads.nominatim_search import ATTRIBUTION, NOMINATIM, Hit, search
from routing.place import Place, Precision
from routing.support.progress import notice

Bounds = tuple[float, float, float, float]
"""South, west, north and east, in degrees. West exceeds east across the 180th meridian."""

_POLICY_URL = "https://operations.osmfoundation.org/policies/nominatim/"

MAX_PUBLIC_LOOKUPS = 100
"""Distinct addresses that one job may send to the public server, which is not for bulk use."""


def refuse_bulk(texts: set[str]) -> None:
    """Raise an `InputError` if a job would send too many addresses to the public server."""
    if NOMINATIM.url == NOMINATIM.default_url and len(texts) > MAX_PUBLIC_LOOKUPS:
        raise InputError(
            f"The job has more than {MAX_PUBLIC_LOOKUPS} different addresses, and Nominatim's "
            "public server is not for bulk use.",
            "Leave out --geocoder to use the addresses in the map data, or set "
            f"{NOMINATIM.url_variable} to a server of your own.",
        )


def geocode(text: str, bounds: Bounds | None = None) -> Place:
    """Nominatim's best match for a text within the bounds, or else its best match anywhere.

    Raises:
        InputError: The text has no letters or digits.
        AddressNotFoundError: Nominatim has no match.
        ServiceError: The server cannot be reached, or its reply cannot be used.
    """
    text = tidy("address", text)
    credit_once()
    query = {"q": text, "addressdetails": "1"}
    if bounds is not None:
        south, west, north, east = bounds
        if south < north and west < east:  # Nominatim takes no empty or wrapping box
            query["viewbox"] = f"{west:.7f},{south:.7f},{east:.7f},{north:.7f}"
    place = search(f"look up {quoted(text)}", query, lambda hits: _best(hits, bounds))
    if place is None:
        raise AddressNotFoundError(
            f"Nominatim found nothing for {quoted(text)}.",
            "Check the spelling, add the town, or give coordinates.",
        )
    return place


@functools.cache
def credit_once() -> None:
    """Say, once in each process, where addresses are sent and whose data answers them."""
    notice(f"Addresses are sent to {ATTRIBUTION}. Usage policy: {_POLICY_URL}")


def _best(hits: list[Hit], bounds: Bounds | None) -> Place | None:
    """The first hit within the bounds, or else the first of all, since Nominatim ranks them."""
    places = [_place(hit) for hit in hits]
    inside = [place for place in places if bounds is not None and _contains(bounds, place)]
    return next(iter(inside or places), None)


def _contains(bounds: Bounds, place: Place) -> bool:
    south, west, north, east = bounds
    if not south <= place.lat <= north:
        return False
    if west <= east:
        return west <= place.lon <= east
    return place.lon >= west or place.lon <= east  # the box spans the 180th meridian


def _place(hit: Hit) -> Place:
    lat, lon = float(hit["lat"]), float(hit["lon"])
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise ValueError("not a point on the Earth")
    street = hit.get("address", {}).get("road", "")
    return Place(lat, lon, str(hit["display_name"]), _precision(hit), str(street))


def _precision(hit: Hit) -> Precision:
    category, is_way = hit.get("category"), hit.get("osm_type") == "way"
    if "house_number" in hit.get("address", {}):
        # A number on an interpolation line is reported as a house that is that line.
        is_on_line = is_way and (category, hit.get("type")) == ("place", "house")
        return "interpolated" if is_on_line else "house"
    return "street" if category == "highway" and hit.get("osm_type") != "node" else "place"
