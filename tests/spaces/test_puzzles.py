import itertools
import random

import pytest

from routing import InputError, NoRouteError, SearchAbandonedError
from routing.spaces import SlidingPuzzle

HARDEST = (8, 6, 7, 2, 5, 4, 3, 0, 1)


def moves(board, side):
    """The boards that one move leads to."""
    blank = board.index(0)
    for place, tile in enumerate(board):
        if abs(place // side - blank // side) + abs(place % side - blank % side) == 1:
            moved = list(board)
            moved[blank], moved[place] = tile, 0
            yield tuple(moved)


def depths(side, max_depth):
    """By brute force, how far from the goal each board is."""
    layer = {(*range(1, side * side), 0)}
    depth_of = dict.fromkeys(layer, 0)
    for depth in range(1, max_depth + 1):
        layer = {after for board in layer for after in moves(board, side)} - depth_of.keys()
        depth_of |= dict.fromkeys(layer, depth)
    return depth_of


@pytest.mark.parametrize("algorithm", ["astar", "bfs", "dijkstra", "ida"])
def test_the_hardest_board_takes_31_legal_moves(algorithm):
    solution = SlidingPuzzle(HARDEST).solve(algorithm)
    assert (solution.cost, len(solution.path), solution.optimal) == (31, 32, True)
    assert (solution.path[0], solution.path[-1]) == (HARDEST, (1, 2, 3, 4, 5, 6, 7, 8, 0))
    assert all(after in moves(board, 3) for board, after in itertools.pairwise(solution.path))


def test_181440_boards_are_reachable():
    puzzle = SlidingPuzzle(HARDEST)
    solution = puzzle.solve("bfs")  # the goal is as far from this board as any can be
    assert len({*solution.closed, *solution.open}) == puzzle.state_count == 181_440


@pytest.mark.parametrize(("side", "algorithms"), [(3, ["astar", "ida"]), (4, ["ida"])])
def test_costs_agree_with_brute_force(side, algorithms):
    for board, depth in random.Random(0).sample(sorted(depths(side, 11).items()), 15):
        for algorithm, bound in itertools.product(algorithms, ["misplaced", "manhattan"]):
            assert SlidingPuzzle(board).solve(algorithm, bound=bound).cost == depth


def test_every_2_by_2_board_is_solved_or_told_unsolvable():
    solvable = depths(2, 6)
    for board in itertools.permutations(range(4)):
        assert SlidingPuzzle(board).is_solvable == (board in solvable)
        if board in solvable:
            assert SlidingPuzzle(board).solve().cost == solvable[board]


@pytest.mark.parametrize("board", [(2, 1, *range(3, 9), 0), (*range(1, 14), 15, 14, 0)])
@pytest.mark.parametrize("algorithm", ["astar", "ida"])
def test_an_unsolvable_board_is_told_without_a_search(board, algorithm):
    with pytest.raises(NoRouteError, match="unsolvable"):
        SlidingPuzzle(board).solve(algorithm, max_moves=1)


def test_both_bounds_are_consistent_and_manhattan_is_stronger():
    puzzle = SlidingPuzzle(HARDEST)
    settled = []
    for bound in ("manhattan", "misplaced"):
        assert puzzle.check_heuristic(bound).consistent
        settled.append(puzzle.solve(bound=bound).stats.settled)
    assert 10 * settled[0] < settled[1]


def test_counting_the_blank_as_a_tile_is_inadmissible():
    puzzle = SlidingPuzzle([[1, 2], [0, 3]])

    def misplaced_with_blank(board):
        return sum(tile != wanted for tile, wanted in zip(board, puzzle.goal, strict=True))

    assert not puzzle.check_heuristic(misplaced_with_blank).admissible
    assert not puzzle.solve(bound=misplaced_with_blank).optimal
    assert not puzzle.solve("ida", bound=misplaced_with_blank).optimal


def test_a_large_board_is_refused_or_abandoned_at_a_stated_limit():
    puzzle = SlidingPuzzle([0, *range(15, 0, -1)])
    with pytest.raises(InputError, match="up to 3 by 3"):
        puzzle.solve()
    with pytest.raises(SearchAbandonedError, match="1,000 moves"):
        puzzle.solve("ida", max_moves=1000)


@pytest.mark.parametrize(
    ("tiles", "message"),
    [
        (range(8), "no square"),
        (range(1, 10), "lacks 0"),
        ("867254301", "not a board"),
        ([[1, 2], [0]], "not a board"),
        (None, "not a board"),
    ],
)
def test_a_bad_board_names_its_fault(tiles, message):
    with pytest.raises(InputError, match=message):
        SlidingPuzzle(tiles)
