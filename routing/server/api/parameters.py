"""The parameters of our own endpoints, with their limits. FastAPI checks and describes them."""

from difflib import get_close_matches
from typing import Annotated, Any, Literal

from fastapi import Request
from pydantic import BaseModel, Field

from routing.engine.methods import ALGORITHMS
from routing.errors import InputError, quoted
from routing.languages import language_codes, wording_for
from routing.maps.algorithms import OTHER_DIRECTIONS, with_other_directions
from routing.router import Router
from routing.server import limits
from routing.server.api.closures import read_closure
from routing.server.routers import Routers

LocationText = Annotated[
    str,
    Field(
        max_length=limits.MAX_TEXT_CHARACTERS,
        description="An address, or lat,lon.",
        examples=["Unioninkatu 34", "60.1660,24.9400"],
    ),
]
ClosureText = Annotated[
    str,
    Field(
        max_length=30 * limits.MAX_AREA_CORNERS,
        description=(
            "A street's name; lat,lon for the road there, perhaps with @ and its way id; "
            "or an area's corners, with ;"
        ),
        examples=["Bulevardi", "60.1660,24.9400"],
    ),
]
# A map that is zoomed out, or panned round the world, shows more than there is.
Degrees = Annotated[float, Field(ge=-36_000, le=36_000)]
FileFormat = Literal["gpx", "geojson"]
FileName = Annotated[
    str,
    Field(max_length=255, description="What messages call the upload.", examples=["ride.gpx"]),
]
WithFiles = Annotated[bool, Field(description="Also give the text of its files, by their names.")]


async def refuse_unused_parameters(request: Request) -> None:
    """Refuse a parameter that the endpoint lacks, and a second value of one that takes only one.

    FastAPI would pass over both, and so answer another question than the one that was asked.
    """
    operation = request.app.openapi()["paths"][request.scope["route"].path][request.method.lower()]
    takes_list = {
        parameter["name"]: parameter["schema"].get("type") == "array"
        for parameter in operation.get("parameters", ())
        if parameter["in"] == "query"
    }
    for name in request.query_params:
        if name not in takes_list:
            nearest = get_close_matches(name.lower(), takes_list, 1, cutoff=0.5)
            guess = f"Did you mean {nearest[0]}? " if nearest else ""
            raise InputError(
                f"{request.scope['path']} has no parameter {quoted(name)}.",
                f"{guess}It takes {', '.join(takes_list) or 'none'}.",
            )
        if not takes_list[name] and len(set(request.query_params.getlist(name))) > 1:
            raise InputError(f"{name} is given more than once.", "Keep one of its values.")


class VehicleQuery(BaseModel):
    """The parameters that choose the network."""

    profile: str = Field(
        "", max_length=50, description="One of /api/info's. Default: the first.", examples=["foot"]
    )
    height_m: float | None = Field(
        None, ge=1, le=10, description="This and the other sizes are for a truck."
    )
    width_m: float | None = Field(None, ge=1, le=10)
    length_m: float | None = Field(None, ge=1, le=100)
    weight_t: float | None = Field(None, ge=1, le=500)

    async def router(self, routers: Routers) -> Router:
        sizes = self.model_dump(
            include={*VehicleQuery.model_fields} - {"profile"}, exclude_none=True
        )
        return await routers.get(self.profile or None, sizes=sizes)


class ConditionsQuery(VehicleQuery):
    """The vehicle, the time of the trip, and the roads that are closed."""

    depart_at: str = Field(
        "", max_length=50, description="The map's local time.", examples=["2027-03-01T08:00"]
    )
    arrive_by: str = Field(
        "", max_length=50, description="In place of depart_at: the latest arrival. Not for tours."
    )
    close: list[ClosureText] = Field([], max_length=limits.MAX_CLOSURES)

    def conditions(self, routers: Routers, router: Router) -> tuple[dict[str, Any], list[str]]:
        """The keyword arguments for a method of this router, and the server's notices on them."""
        closures = [read_closure(router, routers.default, text) for text in self.close]
        closed = [closure.roads for closure in closures if closure.roads is not None]
        notices = [text for closure in closures for text in closure.notices]
        arrival = {"arrive_by": self.arrive_by} if self.arrive_by else {}
        keywords = {"depart_at": self.depart_at or None, **arrival, "close": closed or None}
        return keywords, [*notices, *routers.notices_of(router)]


class WordingQuery(BaseModel):
    """The language and the units of directions."""

    language: str | None = Field(
        None,
        max_length=20,
        description=f"Of the instructions: {', '.join(language_codes())}. Default: en.",
        examples=["de"],
    )
    units: str | None = Field(
        None,
        max_length=20,
        description="In the instructions: metric, or imperial. Numbers stay in metres.",
        examples=["imperial"],
    )

    def wording_keywords(self) -> dict[str, Any]:
        """Both, as keywords for a route's `to_dict` and `save`. Wrong values are refused here."""
        keywords = {"language": self.language or None, "units": self.units or None}
        wording_for(**keywords)
        return keywords


class RoadsQuery(VehicleQuery):
    south: Degrees
    west: Degrees
    north: Degrees
    east: Degrees


class StopQuery(VehicleQuery):
    q: LocationText


class ClosureQuery(VehicleQuery):
    close: ClosureText
    within_m: float = Field(
        limits.MAX_CLOSURE_GAP_M, gt=0, le=1000, description="How far a point may be from its road."
    )


class TripQuery(ConditionsQuery):
    """A trip from one place to another."""

    origin: LocationText = Field(alias="from")
    to: LocationText

    @property
    def stops(self) -> list[str]:
        return [self.origin, self.to]


RouteCount = Annotated[
    int,
    Field(ge=1, le=limits.MAX_ALTERNATIVES + 1, description="How many routes, the best included."),
]
DEFAULT_ROUTE_COUNT = 3


class AlternativesQuery(WordingQuery, TripQuery):
    count: RouteCount = DEFAULT_ROUTE_COUNT
    files: WithFiles = False


class ViaQuery(TripQuery):
    """A trip that may have stops on the way."""

    via: list[LocationText] = Field([], max_length=limits.MAX_STOPS - 2)

    @property
    def stops(self) -> list[str]:
        return [self.origin, *self.via, self.to]


class TourQuery(ViaQuery):
    end: Literal["last", "start", "any"] = Field("last", description="As for Router.tour.")


class RouteQuery(ViaQuery):
    turn_at_via: bool = Field(False, description="Whether a vehicle may turn back at a stop.")


OFFERED_ALGORITHMS = with_other_directions(ALGORITHMS)
"""The page chooses an algorithm and its `both_ways` by one name."""


class SearchQuery(WordingQuery, RouteQuery):
    """A route by some algorithm."""

    algorithm: str = Field("auto", max_length=50, json_schema_extra={"enum": [*OFFERED_ALGORITHMS]})
    both_ways: bool | None = Field(None, description="As for Router.route.")

    def search_keywords(self) -> dict[str, Any]:
        """`algorithm` and `both_ways`, as `Router.route` takes them."""
        algorithm, both_ways = OTHER_DIRECTIONS.get(
            self.algorithm, (self.algorithm, self.both_ways)
        )
        if self.both_ways not in (None, both_ways):
            raise InputError(
                f"both_ways contradicts the algorithm {self.algorithm}.", "Leave it out."
            )
        return {"algorithm": algorithm, "both_ways": both_ways}


class TraceQuery(SearchQuery):
    files: WithFiles = False


class RouteFileQuery(SearchQuery):
    count: RouteCount = DEFAULT_ROUTE_COUNT
    alternative: int = Field(
        0, ge=0, le=limits.MAX_ALTERNATIVES, description="A position in /api/alternatives' routes."
    )


class IsochroneQuery(ConditionsQuery):
    origin: LocationText = Field(alias="from")
    minutes: str | None = Field(
        None, max_length=100, description="Time limits. Default: 5,10,15.", examples=["1,2.5"]
    )
    distance_m: str | None = Field(
        None, max_length=100, description="Limits of distance, in place of minutes."
    )
    direction: Literal["from", "to"] = Field(
        "from", description="Whether trips start at the place, or end."
    )
    scene: bool = Field(False, description="Also give it packed for the page.")
    files: WithFiles = False

    def limit_keywords(self) -> dict[str, Any]:
        """`minutes` and `distance_m` as `Router.isochrone` takes them."""
        return {
            "minutes": _bands("minutes", self.minutes, "5,10", limits.MAX_ISOCHRONE_MINUTES),
            "distance_m": _bands(
                "distance_m", self.distance_m, "500,1000", limits.MAX_ISOCHRONE_DISTANCE_M
            ),
        }


def _bands(name: str, text: str | None, example: str, most: int) -> list[float] | None:
    """The limits in a parameter as numbers, or None if it is missing."""
    if text is None:
        return None
    try:
        bands = [float(word) for word in text.split(",")]
    except ValueError:
        bands = []
    max_count = limits.MAX_ISOCHRONE_BANDS
    if not (0 < len(bands) <= max_count and all(0 < band <= most for band in bands)):
        raise InputError(
            f"{name} is {quoted(text)}.",
            f"Give up to {max_count} numbers, like {example}, each above 0 and at most {most}.",
        )
    return bands


class MatchQuery(VehicleQuery):
    accuracy_m: float = Field(10, ge=1, le=50, description="The standard error of a fix.")
    name: FileName = ""


class MatchDirectionsQuery(WordingQuery, MatchQuery):
    """A match whose reply has directions."""

    files: WithFiles = False
