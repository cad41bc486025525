"""The road network: built from OSM tables or a NetworkX graph, and read by kernels."""
