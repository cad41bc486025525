"""The map that replays the search of a maze."""

import numpy as np
import pytest

import routing
from routing.cli import main
from routing.maps import grids
from routing.spaces import Grid

MAZE = "S..#....\n.#.#.##.\n.#...#..\n.####.#.\n......#G"


def middle_of(grid, row, column):
    height, width = grid.walls.shape
    return (height / 2 - row - 0.5) * grids._CELL_DEG, (column + 0.5 - width / 2) * grids._CELL_DEG


def test_a_trace_has_the_order_and_the_costs_of_the_cells():
    solution = Grid.parse(MAZE).solve(trace=True)
    rows = dict(zip(solution.reached, solution.trace, strict=True))
    assert sorted(rows[cell]["settled"] for cell in solution.closed) == list(
        range(len(solution.closed))
    )
    assert all(rows[cell]["settled"] == -1 for cell in solution.open)
    for moves, (row, column) in enumerate(solution.path):
        assert rows[row, column][["g", "h"]].item() == (moves, 4 - row + 7 - column)


def test_the_search_is_replayed_cell_by_cell(any_screen, page):
    grid = Grid.parse(MAZE)
    solution = grid.solve(trace=True)
    any_screen.open(grid.map(solution))
    assert any_screen.headings()[0].startswith(f"A* {solution.stats.settled} settled Cost 15")
    assert any_screen.pins_on_top() == ["S", "G"]
    late = middle_of(grid, 0, 6)
    step = solution.trace["settled"][solution.reached.index((0, 6))] + 1
    facts = ["Row 0, column 6", "g 10 + h 5 = f 15", f"Settled at step {step}"]
    assert any_screen.hover(late) == facts
    for shown, is_coloured in ((step - 1, False), (step, True)):
        any_screen.scrub(shown)
        assert bool(any_screen.colour("spread", late)) == is_coloured
    assert page.get_by_text("OpenStreetMap").is_hidden()
    assert page.get_by_label("OSM tiles").is_hidden()
    assert page.outside_requests == []


def test_solutions_side_by_side_and_one_without_a_record(screen, page):
    grid = Grid.parse(MAZE)
    screen.open(grid.map({name: grid.solve(name, trace=True) for name in ("bfs", "ida")}))
    assert screen.headings()[1] == "Iterative-deepening A* (IDA*) Cost 15"
    assert page.get_by_text("no record of its search").is_visible()


def test_what_cannot_be_drawn_is_refused():
    other = Grid(np.zeros((9, 9)), (0, 0), (8, 8)).solve(trace=True)
    with pytest.raises(routing.InputError, match="not a solution of this maze"):
        Grid.parse(MAZE).map(other)
    with pytest.raises(routing.InputError, match="by their titles"):
        Grid.parse(MAZE).map([Grid.parse(MAZE).solve()])
    with pytest.raises(routing.InputError, match="at most 1,000,000 cells"):
        Grid(np.zeros((1001, 1000)), (0, 0), (0, 1)).map(other)


def test_the_command_writes_the_map(page, tmp_path):
    (tmp_path / "maze.txt").write_text(MAZE)
    with pytest.raises(SystemExit, match="0"):
        main(["maze", str(tmp_path / "maze.txt"), "--map", str(tmp_path / "maze.html")])
    page.goto((tmp_path / "maze.html").as_uri())
    assert page.title() == "A maze of 5 by 8 cells"
    assert page.get_by_role("slider").is_visible()
