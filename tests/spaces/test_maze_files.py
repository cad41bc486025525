import contextlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from routing import InputError, RoutingError
from routing.cli import main
from routing.spaces import Grid

MAZE = "S..#.\n.#...\n.#.#.\n...#G\n"
SPACED = MAZE.replace(".", " ")


@pytest.mark.parametrize(
    "saved",
    [
        MAZE.replace("\n", "\r\n").encode(),
        MAZE.replace("\n", "\r").encode(),
        MAZE.replace("\n", " \t\n\n").encode(),
        MAZE.encode("utf-8-sig"),
        MAZE.encode("utf-16"),
        MAZE.lower().strip().encode(),
        MAZE.replace("...", "…").encode(),
        ("\n\n  " + MAZE.replace("\n", "\n  ")).encode(),
        SPACED.encode(),
        SPACED.replace(" \n", "\n").encode(),
        SPACED.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        (SPACED.replace("\n", "  \r\n") + "\r\n").encode(),
    ],
)
def test_a_maze_reads_the_same_however_it_was_saved(saved, tmp_path):
    (tmp_path / "maze.txt").write_bytes(saved)
    assert Grid.from_file(tmp_path / "maze.txt").draw() == MAZE.strip()


def test_blanks_that_may_be_floor_are_pointed_out(caplog):
    assert Grid.parse("S G \n  # ").draw() == "S.G\n..#"
    assert "read as margin" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "empty"),
        ("..G", "no start"),
        ("S.G\n..g", "2 goals"),
        ("\nS..\n.X.\n..G", "'X' in line 3, column 2"),
        ("S\t.G", r"'\\t' in line 1, column 2"),
        ("\nS...\n..G", "Line 3 of the maze has 3 cells, but line 2 has 4"),
        ("S . .\n. . G", "Line 1 of the maze has a space"),
        ("S #\n\n# #\n\n  G", "Every second line"),
        (b"S.G", "not text"),
        pytest.param("S" + "#" * 4000 + "\n#" * 4000 + "G", "The limit is", id="huge"),
    ],
)
def test_a_broken_maze_names_its_fault(text, message):
    with pytest.raises(InputError, match=message):
        Grid.parse(text)


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(
    st.text() | st.text("#.SG \t\r\n\ufeff…") | st.text("## \n").map(lambda body: f"S{body}G"),
    st.sampled_from([4, 8]),
)
def test_only_routing_errors_escape(text, neighbours):
    with contextlib.suppress(RoutingError):
        grid = Grid.parse(text, neighbours=neighbours)
        assert Grid.parse(grid.draw(), neighbours=neighbours).solve().cost == grid.solve().cost


def run_maze(text, tmp_path, *options):
    (tmp_path / "maze.txt").write_text(text)
    with pytest.raises(SystemExit) as stop:
        main(["maze", str(tmp_path / "maze.txt"), *options])
    return stop.value.code


def test_the_command_draws_the_search(tmp_path, capsys):
    assert run_maze("S.#G\n.##.\n....\n....", tmp_path) == 0
    assert capsys.readouterr().out.splitlines() == [
        "Sx#G",
        "*##*",
        "****",
        "oooo",
        "",
        "* path   x closed   o open",
        "astar: cost 7, 9 cells settled, 4 open",
    ]


def test_the_command_prints_json(tmp_path, capsys):
    assert run_maze("S.\n.G", tmp_path, "--json", "--neighbours", "8") == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["path"], result["open"]) == ([[0, 0], [1, 1]], [[0, 1], [1, 0]])
    assert (result["cost"], result["stats"]["settled"]) == (pytest.approx(2**0.5), 2)


def test_the_exit_status_tells_no_path_from_bad_input(tmp_path):
    assert [run_maze(text, tmp_path) for text in ("S#G", "S?G", "")] == [1, 2, 2]
