"""`Router.alternatives`: the best route, and others that a person might take."""
