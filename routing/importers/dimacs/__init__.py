"""The shortest-path files of the 9th DIMACS Implementation Challenge.

`reader.py` reads a graph (.gr) and its coordinates (.co), and `road_network.py` makes a network.
"""
