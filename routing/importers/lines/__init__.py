"""Lines from a GIS, such as a city's street centre lines, as a network.

Start at `network_from_lines` in road_network.py. Lines do not say where they meet, so most of the
work is finding that out:

1. plane.py puts coordinates on the Earth, and vertices.py lays the lines out as arrays.
2. joining.py finds the places that lines share, with the searches of segments.py. levels.py parts
   those that lie above one another.
3. road_network.py cuts the lines into edges at those places.
4. connectivity.py finds the parts of the network, and the near misses.

street_index.py makes the streets' names searchable. What a table's columns mean is decided in
`io/lines/`.
"""
