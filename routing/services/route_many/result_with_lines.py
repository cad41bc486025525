"""The result of `Router.route_many(geometry=True)`, which alone needs GeoPandas."""

from routing.services.geo_result_table import GeoResultFrame


class TripLines(GeoResultFrame):
    """`Trips` as a GeoDataFrame, with the line of each route."""
