"""The stops and conditions of a request for a trip, as `Router` takes them."""

from typing import Any

from routing.place import Place
from routing.router import Router
from routing.server.api.parameters import SearchQuery, TripQuery
from routing.server.api.problems import about_stop
from routing.server.routers import Routers
from routing.services.route.result import Route


class RequestedTrip:
    """A trip whose stops and closures have been looked up. Make it in a thread.

    Attributes:
        keywords: The conditions, as keyword arguments for a method of `router`.
        notices: What the server has to say of them, beside a result's own notices.
    """

    def __init__(self, routers: Routers, router: Router, query: TripQuery) -> None:
        self.router = router
        self.keywords, self.notices = query.conditions(routers, router)
        self.places: list[Place] = []
        for position, text in enumerate(query.stops):
            with about_stop(position):
                # The default router's address index serves every profile.
                self.places.append(routers.default.geocode(text))

    def route(self, **keywords: Any) -> Route:
        """The route through the stops. `keywords` are added to the conditions, or replace some."""
        origin, *via, target = self.places
        return self.router.route(origin, target, via=via, **self.keywords | keywords)

    def route_of(self, query: SearchQuery, **keywords: Any) -> Route:
        """The route that the algorithm of this query finds."""
        return self.route(turn_at_via=query.turn_at_via, **query.search_keywords(), **keywords)

    def alternatives(self, count: int) -> list[Route]:
        return self.router.alternatives(self.places[0], self.places[-1], count, **self.keywords)
