"""The model of a road network: its topology, weights, shapes and spatial index."""
