"""`Router.edges` and its relatives: the network as tables, or as a NetworkX graph."""
