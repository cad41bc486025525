"""A trip with a time takes a ferry only while it runs. One without a time always may."""

from xml.etree import ElementTree

import pytest

from routing import Router
from tests.support.drawings import Drawing, write_osm

HOURS = "06:00-20:00"
ROUTE = (
    '<relation id="1"><member type="way" ref="2" role=""/><tag k="type" v="route"/>'
    f'<tag k="route" v="ferry"/><tag k="opening_hours" v="{HOURS}"/></relation>'
)
# The ferry from b to c takes a minute or two, and the track round the lake a quarter of an hour.
PICTURE = "a-b---c-d" + "\n" * 20 + "  e---f"


@pytest.mark.parametrize("is_on_relation", [False, True])
def test_a_ferry_runs_only_in_its_hours(is_on_relation, tmp_path):
    ferry = "route=ferry duration=00:02 interval=00:01"
    ferry += "" if is_on_relation else f" opening_hours={HOURS}"
    lake = Drawing(PICTURE, {"ab": "", "bc": ferry, "cd": "", "befc": "maxspeed=10"})
    nodes, ways, _ = lake.elements()
    relations = [ElementTree.fromstring(ROUTE)] if is_on_relation else []
    router = Router.from_file(write_osm(tmp_path / "lake.osm", nodes + ways + relations))

    def takes_ferry(clock):
        route = router.route(lake["a"], lake["d"], depart_at=clock and f"2027-03-01 {clock}")
        assert not route.restricted
        return lake.way_id("bc") in route.way_ids

    assert all(map(takes_ferry, [None, "12:00", "19:59"]))
    assert not any(map(takes_ferry, ["03:00", "20:00", "19:59:59"]))
