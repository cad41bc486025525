"""A place counts once, however it is mapped."""

import pytest

from tests.support.drawings import Drawing


@pytest.mark.parametrize(
    ("node", "area", "expected"),
    [
        ("shop=bakery", "shop=bakery", ["way/2"]),
        ("shop=bakery name=Crust", "shop=bakery name=Crust", ["way/2"]),
        ("shop=bakery", "shop=bakery name=Crust", ["way/2"]),
        ("shop=bakery name=Crust", "shop=bakery", ["node/110"]),
        ("shop=bakery name=Crust", "shop=bakery name=Crumb", ["node/110", "way/2"]),
        ("shop=bakery", "shop=mall", ["node/110", "way/2"]),
    ],
)
def test_a_node_in_an_area_of_its_kind_is_the_same_place(node, area, expected, tmp_path):
    town = Drawing(
        "a-----b\nc---d\n  n   o\nf---e",
        {"ab": "", "cdefc": f"highway=no {area}"},
        {"n": node, "o": "shop=bakery"},
    )
    places = town.router(tmp_path).places("shop=*")
    assert sorted(places.index) == sorted([*expected, "node/111"])
