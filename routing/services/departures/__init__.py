"""A trip's duration through the day: `Router.departures`. Start with `service.py`."""
