"""`Router.matrix`: the trips from every origin to every target."""
