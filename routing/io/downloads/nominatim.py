"""The opt-in online geocoder. It sends the user's text to a Nominatim server."""

import functools

from routing.errors import AddressNotFoundError, AmbiguousAddressError, InputError, quoted
from routing.geocode.points import distance_m
from routing.io.downloads.names import tidy
from routing.io.downloads.nominatim_search import ATTRIBUTION, NOMINATIM, Hit, search
from routing.place import Place, Precision
from routing.support.progress import notice

Bounds = tuple[float, float, float, float]
"""South, west, north and east, in degrees. West exceeds east across the 180th meridian."""

_POLICY_URL = "https://operations.osmfoundation.org/policies/nominatim/"

MAX_PUBLIC_LOOKUPS = 100
"""Distinct addresses that one job may send to the public server, which is not for bulk use."""

_SAME_PLACE_M = 250
# A hit whose `importance` is lower by more than this is too obscure to be what was meant.
_IMPORTANCE_MARGIN = 0.1
_TOWN_KEYS = ("city", "town", "village", "municipality")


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
        AmbiguousAddressError: Several separate places match equally well.
        ServiceError: The server cannot be reached, or its reply cannot be used.
    """
    text = tidy("address", text)
    credit_once()
    query = {"q": text, "addressdetails": "1"}
    if bounds is not None:
        south, west, north, east = bounds
        if south < north and west < east:  # Nominatim takes no empty or wrapping box
            query["viewbox"] = f"{west:.7f},{south:.7f},{east:.7f},{north:.7f}"
    places = search(f"look up {quoted(text)}", query, lambda hits: _best(hits, bounds))
    if places is None:
        raise AddressNotFoundError(
            f"Nominatim found nothing for {quoted(text)}.",
            "Check the spelling, add the town, or give coordinates.",
        )
    if len(places) > 1:
        raise AmbiguousAddressError(
            f"Nominatim has {len(places)} places that fit {quoted(text)}.",
            "Add the town or postcode, or give the coordinates of one of these:"
            + "".join(f"\n  {quoted(place.label)} at {place.lat},{place.lon}" for place in places),
            candidates=places,
        )
    return places[0]


@functools.cache
def credit_once() -> None:
    """Say, once in each process, where addresses are sent and whose data answers them."""
    notice(f"Addresses are sent to {ATTRIBUTION}. Usage policy: {_POLICY_URL}")


def _best(hits: list[Hit], bounds: Bounds | None) -> list[Place] | None:
    """The best hit within the bounds, or else the best of all, followed by any that are as good."""
    inside = [hit for hit in hits if bounds is not None and _contains(bounds, _place(hit))]
    best: list[Hit] = []
    for hit in inside or hits:  # Nominatim lists the best first.
        if not best or (_is_as_good(hit, best[0]) and not any(_is_same(hit, b) for b in best)):
            best.append(hit)
    return [_place(hit) for hit in best] or None


def _is_as_good(hit: Hit, best: Hit) -> bool:
    """Whether a hit is of the same kind as the best, and about as well known."""
    importance, best_importance = (float(each.get("importance") or 0) for each in (hit, best))
    return (
        _precision(hit) == _precision(best)
        and (_precision(hit) != "place" or hit.get("place_rank") == best.get("place_rank"))
        and importance >= best_importance - _IMPORTANCE_MARGIN
    )


def _is_same(hit: Hit, other: Hit) -> bool:
    """Whether two hits are one place. Nominatim lists each part of a street, and a town twice."""
    a, b = _place(hit), _place(other)
    if a.label == b.label or distance_m((a.lat, a.lon), (b.lat, b.lon)) <= _SAME_PLACE_M:
        return True
    is_extensive = a.precision == "street" or (
        a.precision == "place" and hit.get("category") in ("place", "boundary")
    )
    return is_extensive and a.street == b.street and _town(hit) == _town(other) != ()


def _town(hit: Hit) -> tuple[str, ...]:
    """The name of a hit's town with its state and country, or nothing if it has no town."""
    address = hit.get("address", {})
    town = next((address[key] for key in _TOWN_KEYS if key in address), None)
    return (town, address.get("state", ""), address.get("country", "")) if town else ()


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
