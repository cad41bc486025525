"""Grids, sliding puzzles and your own state spaces, for the same search that finds routes.

Start at `space.py`, which turns any space into a graph and searches it. `grid.py`, `puzzle.py` and
`custom.py` are the three kinds of space, and `ida.py` is the one search that builds no graph.
"""

from routing.search.admissibility import HeuristicCheck
from routing.spaces.custom import StateSpace
from routing.spaces.grid import Grid
from routing.spaces.puzzle import SlidingPuzzle
from routing.spaces.solution import Solution

__all__ = ["Grid", "HeuristicCheck", "SlidingPuzzle", "Solution", "StateSpace"]
