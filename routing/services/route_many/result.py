"""The result of `Router.route_many`."""

from routing.services.result_table import ResultFrame


class Trips(ResultFrame):
    """A DataFrame with a row for each trip. See `Router.route_many`."""
