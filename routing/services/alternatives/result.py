"""The result of `Router.alternatives`."""

from typing import TYPE_CHECKING, Any

from routing.services.route.result import Route, routes_frame, save_routes
from routing.storage.files import FilePath

if TYPE_CHECKING:
    import folium
    import geopandas


class Alternatives(list[Route]):
    """A list of routes between the same two locations, the best first."""

    @property
    def notices(self) -> list[str]:
        """Those of all the routes, each once."""
        return list(dict.fromkeys(notice for route in self for notice in route.notices))

    @property
    def by_title(self) -> dict[str, Route]:
        """The routes under the titles "Best", "Alternative 1" and so on."""
        others = {f"Alternative {number}": route for number, route in enumerate(self[1:], 1)}
        return {"Best": self[0], **others}

    def to_frame(self) -> "geopandas.GeoDataFrame":
        """A row for each route, as `Route.to_geodataframe` gives it."""
        return routes_frame(self)

    def to_dict(self) -> dict[str, Any]:
        """The `routes` as `Route.to_dict` gives them, and the `notices`."""
        return {"routes": [route.to_dict() for route in self], "notices": self.notices}

    def save(self, path: FilePath) -> None:
        """As `Route.save`, with all the routes in the one file at `path`."""
        save_routes(self, path)

    def map(self, *, tiles: bool = False) -> "folium.Map":
        """The routes side by side. `tiles` shows OSM's map beneath."""
        from routing.maps import comparison_map

        if len(self) == 1:
            return self[0].map(tiles=tiles)
        return comparison_map(self.by_title, tiles=tiles)
