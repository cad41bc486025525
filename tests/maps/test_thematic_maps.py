"""Choropleths, catchments and flows, in a real browser."""

import pickle

import geopandas
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely

from routing import InputError, Node, Router
from routing.maps import legends, scenes, thematic

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def cells(town):
    """A point on each junction."""
    points = {f"{row}/{column}": town.at(row, column) for row, column in np.ndindex(7, 7)}
    return pd.DataFrame(points.values(), list(points), ["lat", "lon"])


def legend(page):
    return page.locator(".legend li").all_inner_texts()


def test_a_grid_of_points_is_drawn_as_its_cells(town, cells, screen, page):
    cells.loc["lost"] = 40, 40
    result = town.router.accessibility(cells, cells.assign(jobs=10), "jobs", [0.3, 0.6])
    screen.open(result.map(0.6))
    assert page.locator("h1").inner_text() == "By car: Jobs within 0.6 min"
    assert screen.hover(town.at(3.4, 2.6)) == ["3/3", f"{result.loc['3/3', 0.6]:.0f} jobs"]
    assert screen.colour("cells", town.at(3.4, 2.6)) != screen.colour("cells", town.at(0.4, 0.4))
    assert (legend(page)[0], legend(page)[-1]) == ("Jobs:", "No value")
    assert "not on the network: 1 of 50. The first is 'lost'" in page.inner_text(".notices")
    assert not page.outside_requests


def test_the_users_areas_are_drawn_with_their_holes(town, screen, page):
    middle = shapely.Point(town.at(3, 3)[::-1])
    ring = middle.buffer(0.002) - middle.buffer(0.001)
    zones = geopandas.GeoDataFrame({"name": [MARKUP]}, ["z"], geometry=[ring], crs=4326)
    result = town.router.accessibility(zones.to_crs(32632), [town.at(3, 3)])
    result["share"] = 0.25
    screen.open(result.map("share", title=MARKUP))
    assert page.locator("h1").inner_text() == MARKUP
    assert screen.hover(town.at(3, 4.5)) == [f"{MARKUP} (z)", "0.25 share"]
    assert screen.colour("cells", town.at(3, 4.5))
    assert not screen.colour("cells", town.at(3.3, 3.3))


def test_catchments(town, cells, screen, page):
    places = cells.loc[["3/0", "3/6"]].assign(name=["West", "East"])
    result = town.router.nearest_of(cells, places)
    screen.open(result.map())
    assert legend(page) == ["Nearest place:", "West (3/0)", "East (3/6)", "Place"]
    west, also_west, east = (
        screen.colour("cells", town.at(*at)) for at in ((1, 1), (5, 1), (1, 5))
    )
    assert west == also_west != east
    assert screen.hover(town.at(3, 5))[:2] == ["3/5", "Nearest: East (3/6)"]
    screen.open(result.map("distance_m"))
    assert screen.hover(town.at(3, 5))[1] == "111 metres"


def test_flows_lie_on_the_side_where_they_drive(town, screen, page):
    ends = [town.at(3, 1), town.at(3, 5), (40, 40)]
    flows = town.router.flows(ends, demand=[[0, 100, 7], [30, 0, 0], [0, 0, 0]])
    for result in (flows, pickle.loads(pickle.dumps(flows))):
        screen.open(result.map())
        assert screen.hover(town.at(3, 2.5)) == [
            "Row 3 Street",
            "100 heading east",
            "30 heading west",
        ]
        assert "no route, and is not drawn: 7" in page.inner_text(".notices")
    pixel = 1 / (screen.position(town.at(3, 3))[0] - screen.position(town.at(3, 2))[0])
    south, north = (screen.colour("spread", town.at(3 + side * pixel, 2.5)) for side in (-9, 9))
    assert (bool(south), bool(north)) == (True, False)
    assert screen.colour("spread", town.at(3 + 3 * pixel, 2.5)) not in (None, south)


def test_isochrones_towards_each_of_many(town, cells, screen, page):
    places = cells.loc[["1/1", "5/5"]]
    screen.open(town.router.isochrone(places, [0.2, 0.4], direction="to", each=True).map())
    assert page.locator("h1").inner_text() == "To 2 places"
    assert legend(page)[1:] == ["12 s", "24 s", "Place"]
    assert page.locator(".leaflet-areas-pane path").count() == 4
    assert screen.hover(town.at(1, 1.5))[1].endswith("to go")
    assert screen.hover(town.at(5, 5))[0].startswith("5/5")
    assert page.locator(".singled-out").count() == 2


def test_a_map_says_what_its_caps_leave_out(town, cells, monkeypatch):
    monkeypatch.setattr(thematic, "MAX_LOCATIONS", 10)
    monkeypatch.setattr(thematic, "MAX_EXPLORED_EDGES", 5)
    monkeypatch.setattr(scenes, "MAX_AREAS", 6)
    for result, note in (
        (town.router.accessibility(cells, cells), "10 of the 49 origins"),
        (town.router.flows(cells), "5 busiest of 168 edges"),
        (town.router.isochrone(cells, [0.1, 0.2], each=True), "3 of the 49 places"),
    ):
        assert note in result.map().get_root().render()


def test_results_are_tables_all_the_same(town, cells):
    router = town.router
    for result in (
        router.nearest_of(cells, cells),
        router.accessibility(cells, cells),
        router.flows(cells),
    ):
        plain = geopandas.GeoDataFrame if "flow" in result else pd.DataFrame
        assert result.map(str, "ignore").equals(pd.DataFrame(result).map(str, na_action="ignore"))
        derived = result.copy(), result.head(), result[result.index.notna()], result.assign(n=1)
        assert {type(table) for table in (*derived, result[list(result.columns)])} == {type(result)}
        assert len(pickle.dumps(result)) < 2 * len(pickle.dumps(plain(result)))
        with pytest.raises(InputError, match="'status'"):
            result.map("status")
        if "flow" not in result:
            with pytest.raises(InputError, match="pickled"):
                pickle.loads(pickle.dumps(result)).map()


def test_what_cannot_be_drawn_is_refused(town, cells):
    result = town.router.accessibility(cells, cells)
    result.index = result.index[::-1]
    with pytest.raises(InputError, match="no longer be matched"):
        result.map()
    with pytest.raises(InputError, match="nothing to draw"):
        town.router.accessibility(cells[:0], cells).map()
    with pytest.raises(InputError, match="no coordinates"):
        Router.from_networkx(nx.path_graph(3)).flows([Node(0), Node(2)]).map()


@pytest.mark.parametrize("seed", range(40))
def test_each_value_lies_in_the_range_of_its_caption(seed):
    rng = np.random.default_rng(seed)
    values = rng.lognormal(seed % 9, rng.uniform(0.01, 2), 200) * (
        rng.random(200) > 0.1 * (seed % 4)
    )
    values = values.round() if seed % 2 else values - seed % 3
    classes = legends.quantile_classes(np.append(values, np.nan))
    assert classes.class_by_row[-1] == legends.NO_CLASS
    assert len(set(classes.captions)) == len(classes.captions) <= 7
    for value, value_class in zip(values, classes.class_by_row, strict=False):
        bounds = [
            float(text.replace(",", "")) for text in classes.captions[value_class].split(" – ")
        ]
        assert bounds[0] <= float(legends.format_figure(value).replace(",", "")) <= bounds[-1]


def test_neighbouring_catchments_differ():
    rows, columns = np.indices((30, 30))
    groups = rows // 3 * 10 + columns // 3
    points_deg = np.column_stack([rows.ravel(), columns.ravel()]) / 1000
    hues = legends.distinct_hues(points_deg, groups.ravel(), 100).reshape(10, 10)
    assert np.diff(hues, axis=0).all()
    assert np.diff(hues, axis=1).all()
