"""`Router.nearest_of`: the few places that are nearest to each origin."""
