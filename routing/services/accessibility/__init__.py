"""`Router.accessibility`: how many opportunities each origin has within some times."""
