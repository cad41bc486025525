"""The result of `Router.alternatives`."""

from typing import TYPE_CHECKING, Any

from routing.languages import ENGLISH, Wording, wording_for
from routing.network.circumstances import Circumstances
from routing.services.route.files import routes_frame, save_routes
from routing.services.route.result import Route
from routing.storage.files import FilePath

if TYPE_CHECKING:
    import folium
    import geopandas


class Alternatives(list[Route]):
    """A list of routes between the same two locations, the best first."""

    @property
    def circumstances(self) -> Circumstances:
        """The vehicle, the time and the changed roads that the best is for."""
        return self[0].circumstances

    @property
    def notices(self) -> list[str]:
        """Those of all the routes, each once."""
        return list(dict.fromkeys(notice for route in self for notice in route.notices))

    @property
    def by_title(self) -> dict[str, Route]:
        """The routes under the titles "Best", "Alternative 1" and so on."""
        return titled_routes(self, ENGLISH)

    def to_frame(self) -> "geopandas.GeoDataFrame":
        """A row for each route, as `Route.to_geodataframe` gives it."""
        return routes_frame(self)

    def to_dict(self, *, language: str | None = None, units: str | None = None) -> dict[str, Any]:
        """The `routes` as `Route.to_dict` gives them for `language` and `units`, and `notices`."""
        routes = [route.to_dict(language=language, units=units) for route in self]
        return {"routes": routes, "notices": self.notices}

    def save(
        self, path: FilePath, *, language: str | None = None, units: str | None = None
    ) -> None:
        """As `Route.save`, also for `language` and `units`, with all the routes in one `path`."""
        save_routes(self, path, language=language, units=units)

    def map(
        self, *, tiles: bool = False, language: str | None = None, units: str | None = None
    ) -> "folium.Map":
        """The routes side by side. `tiles`, `language` and `units` are as for `Route.map`."""
        from routing.maps import comparison_map

        if len(self) == 1:
            return self[0].map(tiles=tiles, language=language, units=units)
        routes = titled_routes(self, wording_for(language, units))
        return comparison_map(routes, tiles=tiles, language=language, units=units)


def titled_routes(routes: Alternatives, wording: Wording) -> dict[str, Route]:
    """As `Alternatives.by_title`, in any language."""
    others = {
        wording.text("Alternative {number}", number=number): route
        for number, route in enumerate(routes[1:], 1)
    }
    # Translators: This is the title of the best of several routes.
    return {wording.text("Best"): routes[0], **others}
