"""`Router.isochrone`: the roads and the area within some time of a location."""
