"""The TNTP files of the collection Transportation Networks for Research.

`reader.py` reads links, node coordinates and trips, and `road_network.py` makes a network.
"""
