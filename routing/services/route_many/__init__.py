"""`Router.route_many`: the trip from each origin to the target in the same row."""
