"""`Router.route`: the best route between two locations, through any via points."""
