"""OSM tables or a NetworkX graph to a topology: edges, turns, restrictions and zones."""
