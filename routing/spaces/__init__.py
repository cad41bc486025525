"""Grids, sliding puzzles and your own state spaces, for the same search that finds routes."""

from routing.search.admissibility import HeuristicCheck
from routing.spaces.custom import StateSpace
from routing.spaces.grid import Grid
from routing.spaces.puzzle import SlidingPuzzle
from routing.spaces.solution import Solution

__all__ = ["Grid", "HeuristicCheck", "SlidingPuzzle", "Solution", "StateSpace"]
