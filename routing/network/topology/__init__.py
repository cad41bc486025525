"""From an importer's table of roads to a network of junctions, edges and permitted turns."""
