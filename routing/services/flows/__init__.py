"""`Router.flows`: the demand between origins and targets, summed on the edges of its routes."""
