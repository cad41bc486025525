"""The names of roads that half-typed or misspelt text stands for, when a road is to be closed.

`Router` takes only names as the map spells them. The geocoder knows abbreviations, accents and
typos, so it is asked for the spelling. It is always the extract's own, never an online one.
"""

import re

from routing.errors import AddressNotFoundError, AmbiguousAddressError, InputError, quoted
from routing.place import Place
from routing.router import Router
from routing.server.limits import MAX_SUGGESTIONS

_BETWEEN_LETTER_AND_DIGIT = re.compile(r"(?<=[^\W\d])[ -]?(?=\d)")


def suggested_streets(router: Router, geocoding_router: Router, text: str) -> list[str]:
    """The names and numbers of roads of `router` that fit some text, the likeliest first."""
    places = geocoding_router.suggest(text, MAX_SUGGESTIONS)
    streets = [place.street for place in places if place.precision in ("street", "house")]
    names = dict.fromkeys([*streets, *_spellings_of_number(text)])
    return [name for name in names if _has_road(router, name)]


def street_as_mapped(router: Router, geocoding_router: Router, text: str) -> str:
    """The one name that some text stands for. If there is none, the text is returned as it is.

    Raises:
        InputError: It names only a part of the roads with that name, as a town beside it does.
    """
    for spelling in (text, *_spellings_of_number(text)):
        if _has_road(router, spelling):
            return spelling
    places = _places_named(geocoding_router, text)
    names = {place.street for place in places}
    if len(names) != 1 or not _has_road(router, name := names.pop()):
        return text
    is_whole = all(place.precision == "street" for place in places)
    if not is_whole or len(places) < len(_places_named(geocoding_router, name)):
        raise InputError(
            f"{quoted(text)} is only a part of what is called {quoted(name)}.",
            "Close all of that by its name, or a part by a point or an area.",
        )
    return name


def _spellings_of_number(text: str) -> list[str]:
    """A road's number is mapped as A1, A 1 or A-1, depending on the country."""
    if not _BETWEEN_LETTER_AND_DIGIT.search(text):
        return []
    return [_BETWEEN_LETTER_AND_DIGIT.sub(gap, text.strip().upper()) for gap in ("", " ", "-")]


def _has_road(router: Router, name: str) -> bool:
    return len(router._engine.edge_index.named(name)) > 0


def _places_named(router: Router, text: str) -> list[Place]:
    geocoder = router._engine.geocoder
    try:
        return [geocoder.geocode(text)] if geocoder else []
    except AmbiguousAddressError as error:
        return list(error.candidates)
    except (AddressNotFoundError, InputError):
        return []
