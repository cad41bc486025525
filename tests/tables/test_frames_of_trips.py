"""A DataFrame with a trip in each row gives the same trips as a file of it."""

import geopandas
import pandas as pd
import pytest
import shapely

from routing import Router

ORIGIN, TARGET = (60.1693, 24.9511), (60.1654, 24.9356)
ORIGIN_COLUMNS = {"from_lat": ORIGIN[0], "from_lon": ORIGIN[1]}
TARGET_COLUMNS = {"to_lat": TARGET[0], "to_lon": TARGET[1]}


@pytest.fixture(scope="module")
def router():
    return Router.sample()


@pytest.mark.parametrize(
    ("row", "ends"),
    [
        (ORIGIN_COLUMNS | {"to": "Kaivokatu 1"}, (ORIGIN, "Kaivokatu 1")),
        ({"Pickup address": "Kaivokatu 1"} | TARGET_COLUMNS, ("Kaivokatu 1", TARGET)),
    ],
)
def test_coordinates_of_one_end_do_not_stand_for_the_other(router, row, ends):
    trips = pd.DataFrame([row])
    expected_m = pytest.approx(router.route(*ends).distance_m)

    assert router.route_many(trips)["distance_m"].item() == expected_m
    assert router.matrix(trips, trips).distance_m.item() == expected_m
    assert router.route_many("Annankatu 20", trips).equals(
        router.route_many("Annankatu 20", [ends[1]])
    )
    assert trips.attrs == {}


def test_a_shape_does_not_stand_for_both_ends(router):
    trips = geopandas.GeoDataFrame(
        [ORIGIN_COLUMNS | TARGET_COLUMNS], geometry=[shapely.Point(24.94, 60.17)], crs=4326
    )

    distance_m = router.route_many(trips)["distance_m"].item()

    assert distance_m == pytest.approx(router.route(ORIGIN, TARGET).distance_m)
