"""Shortest paths: arrays in, arrays out. Nothing here knows of roads."""
