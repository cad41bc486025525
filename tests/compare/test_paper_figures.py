"""A comparison as figures and as a LaTeX table."""

import re
import shutil
import subprocess
from xml.etree import ElementTree

import networkx as nx
import pytest
from matplotlib.figure import Figure
from PIL import Image

from routing import InputError, Node, Router
from routing.compare.result import CHART_NEEDS
from routing.engine.methods import ALGORITHMS
from routing.maps.algorithms import with_other_directions


@pytest.fixture(scope="module")
def table():
    """It has every algorithm."""
    names = [name for name in with_other_directions(ALGORITHMS) if name != "auto"]
    return Router.sample().compare(trips=3, algorithms=names, landmarks=[2, 4])


def labelled_lines(axes):
    return {line.get_label(): line for line in axes.lines if not line.get_label().startswith("_")}


@pytest.mark.parametrize("name", CHART_NEEDS)
def test_no_two_lines_differ_by_colour_alone(table, name):
    lines = labelled_lines(table.chart(name).axes[0]).values()
    assert len({(line.get_marker(), line.get_fillstyle()) for line in lines}) == len(lines) > 3


def test_the_classic_chart_has_a_point_for_each_row(table):
    axes = Figure().subplots()
    assert table.chart("preprocessing", axes) is axes.figure
    lines = labelled_lines(axes)
    staircase = lines.pop("best trade-off")
    assert list(staircase.get_ydata()) == sorted(staircase.get_ydata(), reverse=True)
    assert sum(len(line.get_xdata()) for line in lines.values()) == len(table)
    for name in ("ch", "hub", "astar-ch"):
        point = table.loc[name, ["preprocessing_s", "median_ms"]]
        assert lines[name].get_xydata().tolist() == [list(point)]
    assert axes.get_xticklabels()[0].get_text() == "none"
    assert lines["greedy (not exact)"].get_xdata() == axes.get_xticks()[0]


@pytest.mark.slow
def test_figures_are_written_in_each_format(table, tmp_path):
    table.save(tmp_path / "all.pdf")
    table.save(tmp_path / "one.png", chart="total")
    table.save(tmp_path / "one.SVG", chart="rank")
    pdf = (tmp_path / "all.pdf").read_bytes()
    assert pdf.startswith(b"%PDF")
    assert b"/Type3" not in pdf
    with Image.open(tmp_path / "one.png") as image:
        assert image.width > 1500
    words = " ".join(ElementTree.parse(tmp_path / "one.SVG").getroot().itertext())
    assert "Trip length" in words
    assert "Helsinki.osm.pbf, car by time" in words
    assert "Landmarks" not in words


def test_a_chart_without_its_rows_is_refused_and_nothing_is_written(table, tmp_path):
    plain = table.loc[["dijkstra", "astar"]]
    assert len(plain.chart().axes) == 3
    with pytest.raises(InputError, match="needs the algorithm alt"):
        plain.save(tmp_path / "chart.pdf", chart="landmarks")
    with pytest.raises(InputError, match="applies to a figure"):
        table.save(tmp_path / "table.csv", chart="rank")
    with pytest.raises(InputError, match="Unknown chart"):
        table.chart("pie")
    with pytest.raises(InputError, match="one chart"):
        table.chart(axes=Figure().subplots())
    assert not list(tmp_path.iterdir())


def test_the_latex_table_has_the_rows_and_their_figures(table, tmp_path):
    table.save(tmp_path / "table.tex")
    text = (tmp_path / "table.tex").read_text()
    assert "By car" not in text  # The description of the network says that already.
    body = text.split("\\midrule\n")[1].split("\\bottomrule")[0]
    rows = {name: cells for name, *cells in (line.split(" & ") for line in body.splitlines())}
    assert list(rows) == list(table.index)
    assert float(rows["hub"][3]) == pytest.approx(table.loc["hub", "median_ms"], rel=0.01, abs=1e-3)
    assert (rows["dijkstra"][0], rows["dijkstra"][6]) == ("--", r"1.0$\times$")
    assert re.fullmatch(r"[\d,.]+\\%", rows["dfs"][7])


@pytest.mark.slow
def test_names_stay_text_in_latex_and_in_a_figure(tmp_path):
    name = r"$\oops{50% & a_b^#~$"
    router = Router.from_networkx(nx.path_graph([name, "b"]))
    table = router.compare(Node(name), Node("b"), algorithms="astar")
    table.save(tmp_path / "figure.svg")
    assert "oops{50% &amp; a_b^#~$" in (tmp_path / "figure.svg").read_text()
    table.save(tmp_path / "table.tex")
    assert r"oops\{50\% \& a\_b" in (tmp_path / "table.tex").read_text()
    if not shutil.which("pdflatex"):
        pytest.skip("needs pdflatex to set the table")
    paper = (
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{table}\end{document}"
    )
    (tmp_path / "paper.tex").write_text(paper)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"Overfull" not in log


@pytest.mark.slow
def test_the_command_writes_figures_and_latex(run, tmp_path):
    outputs = ["--output", "chart.svg", "--output", "table.tex", "--chart", "preprocessing"]
    assert run("compare", "--trips", 2, "--algorithm", "ch", *outputs).code == 0
    assert "Median query" in (tmp_path / "chart.svg").read_text()
    assert "Queries" not in (tmp_path / "chart.svg").read_text()
    assert "\nch & " in (tmp_path / "table.tex").read_text()
