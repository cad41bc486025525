"""Trips do not start on a new link that passes over them, nor in a tunnel beneath them."""

import geopandas
import pytest
import shapely

from routing import Approach, Router
from tests.support.drawings import DEGREE_M, Drawing

# The link runs from 1 over the middle street to 2. The house 3 is nearer to it than to its street.
PICTURE = """
a-------1-------b

        43

c---------------d



e-------2-------f"""
TOWN = Drawing(PICTURE, {"ab": "", "cd": "name=Middle", "ef": "", "ace": ""})


def with_link(router, ends=(TOWN["1"], TOWN["2"]), **tags):
    line = shapely.LineString([end[::-1] for end in ends])
    columns = {key: [value] for key, value in ({"name": "Link"} | tags).items()}
    return router.with_changes(add=geopandas.GeoDataFrame(columns, geometry=[line], crs=4326))


def moved(point, north_m=0, east_m=0):
    return point[0] + north_m / DEGREE_M, point[1] + east_m / DEGREE_M / 0.682


@pytest.mark.parametrize("profile", ["foot", "car"])
def test_only_a_point_on_a_link_starts_on_it(profile, tmp_path):
    router = with_link(TOWN.router(tmp_path, profile))
    points = [moved(TOWN["3"], -20), moved(TOWN["4"], -20, 5), TOWN["4"]]
    assert router.nearest(points)["road"].tolist() == ["Middle", "Middle", "Link"]


@pytest.mark.parametrize("tags", [{"highway": "residential"}, {"bridge": "no"}])
def test_houses_start_on_a_new_street(tags, tmp_path):
    assert with_link(TOWN.router(tmp_path), **tags).nearest(TOWN["3"])[0].road == "Link"


def test_a_link_that_ends_beside_an_earlier_one_joins_it(tmp_path):
    first = with_link(TOWN.router(tmp_path))
    both = with_link(first, (moved(TOWN["4"], east_m=4), TOWN["d"]), name="Spur")
    assert both.route(TOWN["1"], TOWN["d"]).edges["name"].tolist() == ["Link", "Spur"]


def test_no_house_loses_by_a_footbridge(shared):
    router = Router.from_file(shared / "data" / "liechtenstein.osm.pbf", profile="foot")
    planned = with_link(router, ((47.14, 9.5105), (47.1382, 9.5195)), highway="footway")
    houses = router.places("building=*").cx[9.505:9.525, 47.135:47.143]
    before, after = (
        each.accessibility(houses, "amenity=*", minutes=15)[15] for each in (router, planned)
    )
    assert "way/345092322" in houses.index
    assert (after >= before).all()
    assert (after > before).any()


def test_a_walker_above_a_service_tunnel_is_on_the_street():
    router, above = Router.sample("foot"), (60.168714, 24.945714)
    assert router.route(above, (60.168914, 24.945714)).duration_s < 60


def test_who_is_in_a_roads_tunnel(tmp_path):
    ways = {"ab": "tunnel=yes name=Tunnel", "cd": "name=Street", "ac": ""}
    town = Drawing("a-1-2-b\nc-d", ways)
    router, beside = town.router(tmp_path), moved(town["1"], -8)

    def road(location):
        return router.nearest(location)[0].road

    assert road(beside) == "Tunnel"  # The street is 42 m away.
    near = Drawing("a-1-2-b\nc", {"ab": ways["ab"], "cb": "name=Street", "ac": ""})
    router, beside = near.router(tmp_path), moved(near["2"], -3)
    assert road(beside) == "Street"
    assert road(near["2"]) == road(Approach(beside, heading_deg=90, tolerance_deg=20)) == "Tunnel"
