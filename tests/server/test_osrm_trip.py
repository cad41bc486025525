"""OSRM's trip service, against brute force on the matrix."""

from itertools import pairwise, permutations, product

import pytest

from routing.server.limits import MAX_TRIP_POINTS

ADDRESSES = "Unioninkatu 34", "Bulevardi 12", "Liisankatu 17", "Annankatu 20", "Fabianinkatu 15"


@pytest.fixture(scope="module")
def stops(sample_router):
    return [(place.lat, place.lon) for place in map(sample_router.geocode, ADDRESSES)]


def url(stops, options=""):
    return f"/trip/v1/driving/{';'.join(f'{lon},{lat}' for lat, lon in stops)}?{options}"


@pytest.mark.parametrize(
    ("roundtrip", "source", "destination"),
    list(product(("true", "false"), ("any", "first"), ("any", "last"))),
)
def test_each_kind_of_trip_is_the_best(http, sample_router, stops, roundtrip, source, destination):
    options = f"roundtrip={roundtrip}&source={source}&destination={destination}&steps=true"
    reply, cost = http.get(url(stops, options)).json(), sample_router.matrix(stops).cost
    costs = {
        order: sum(cost[leg] for leg in pairwise(order + order[:1] * (roundtrip == "true")))
        for order in permutations(range(5))
        if (source == "any" or order[0] == 0) and (destination == "any" or order[-1] == 4)
    }
    order = tuple(sorted(range(5), key=lambda index: reply["waypoints"][index]["waypoint_index"]))
    (trip,) = reply["trips"]
    assert costs[order] == pytest.approx(min(costs.values()))
    assert trip["weight"] == pytest.approx(costs[order], abs=0.1)
    assert len(trip["legs"]) == 4 + (roundtrip == "true")
    for index, leg in zip(order, trip["legs"], strict=False):
        start = reply["waypoints"][index]
        assert leg["steps"][0]["maneuver"]["location"] == pytest.approx(start["location"])
        assert start["trips_index"] == 0


def test_what_r_takes_by_position_and_by_equal_coordinates(http, stops):
    reply = http.get(url(stops, "geometries=geojson&generate_hints=false")).json()
    for waypoint in reply["waypoints"]:
        assert list(waypoint)[:2] == ["waypoint_index", "trips_index"]
        assert len(waypoint) >= 5
        assert waypoint["location"] in reply["trips"][0]["geometry"]["coordinates"]


def test_waypoints_are_accepted_and_named_as_unused(http, stops):
    reply = http.get(url(stops, "waypoints=0;4")).json()
    assert "waypoints" in reply.pop("notices")[0]
    assert reply == http.get(url(stops)).json()


@pytest.mark.parametrize("ends", ["", "&destination=last", "&roundtrip=false&source=first"])
@pytest.mark.parametrize(
    ("option", "heading_deg"),
    [("bearings=;270,10", 270), ("approaches=;curb", 270), ("approaches=;opposite", 90)],
)
def test_a_stop_is_reached_with_its_bearing_or_on_its_side(town, option, heading_deg, ends):
    reply = town.get(url([(0, 0.002), (0.0001, 0.004)], f"steps=true&{option}{ends}")).json()
    arrivals = [leg["steps"][-1]["maneuver"] for leg in reply["trips"][0]["legs"]]
    (arrival,) = (maneuver for maneuver in arrivals if maneuver["location"] == [0.004, 0])
    assert arrival["bearing_before"] == heading_deg


def test_there_and_back_has_two_legs_by_get_and_by_post(http, stops):
    reply = http.get(url(stops[:2], "skip_waypoints=true")).json()
    assert (len(reply["trips"][0]["legs"]), "waypoints" in reply) == (2, False)
    body = {"coordinates": [stop[::-1] for stop in stops[:2]], "skip_waypoints": True}
    assert http.post("/trip/v1/driving", json=body).json() == reply


@pytest.mark.parametrize(
    ("stops", "options", "code"),
    [
        ([(0, 0)], "", "InvalidOptions"),
        ([(0, 0)] * (MAX_TRIP_POINTS + 1), "", "TooBig"),
        ([(0, 0), (0, 0.01)], "source=last", "InvalidQuery"),
        ([(0, 0), (0, 0.01)], "alternatives=true", "InvalidQuery"),
        ([(0, 0), (0, 0.01)], "bearings=0,10;&radiuses=5;5", "NoSegment"),
        ([(0, 0), (0, 0.01), (5, 5)], "", "NoSegment"),
        ([(0, 0), (-0.001, 0.005)], "radiuses=500;5", "NoSegment"),
        ([(0, 0), (0, 0.01), (0, 0.1)], "", "NoTrips"),
        ([(0, 0), (0, 0.1)], "roundtrip=false", "NoTrips"),
    ],
)
def test_refusals(town, stops, options, code):
    reply = town.get(url(stops, options))
    assert (reply.status_code, reply.json()["code"]) == (400, code)
