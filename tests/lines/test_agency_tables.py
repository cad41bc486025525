"""Centre lines with the columns and the words that public agencies use."""

import pytest

from routing import InputError, Router
from tests.support.street_lines import block

BASE_NAMES = ["Main", "Main", "Mill", "Park"]
FULL_NAMES = ["N Main St", "S Main St", "Mill Rd", "Park Ave W"]
PARTS = {
    "St_PosTyp": ["St", "St", "Rd", "Ave"],
    "St_PreDir": ["N", "S", None, None],
    "St_PosDir": [None, None, None, "W"],
}


def by_feature(router, column):
    return router.edges().groupby("feature")[column].first().to_dict()


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        (BASE_NAMES, {}, FULL_NAMES),
        (FULL_NAMES, {}, FULL_NAMES),
        (BASE_NAMES, {"name": "St_Name"}, BASE_NAMES),
    ],
)
def test_the_parts_of_a_name_are_put_together_once(names, options, expected):
    router = Router.from_lines(block(St_Name=names, **PARTS), **options)
    assert list(by_feature(router, "name").values()) == expected


@pytest.mark.parametrize(
    ("road_class", "profiles"),
    [
        ("Walkway/Pedestrian Trail", ["foot"]),
        ("Trail", ["foot"]),
        ("Bridle Path", ["foot"]),
        ("Railroad", []),
        ("Service Drive", ["car", "foot"]),
    ],
)
def test_cars_keep_off_trails_and_everyone_off_railways(road_class, profiles):
    lines = block(RoadClass=[road_class, "Local", "Local", "Local"])
    for profile in ("car", "foot"):
        router = Router.from_lines(lines, profile=profile)
        assert (0 in by_feature(router, "name")) == (profile in profiles)


def test_the_last_words_of_names_are_not_taken_for_classes():
    router = Router.from_lines(block(ROAD_TYPE=["TRAIL", "AVE", "ST", "CREEK"]))
    assert len(router.edges()) == 8


def test_an_unknown_street_is_refused_with_those_like_it():
    router = Router.from_lines(block(FULLNAME=["PAXTON ST", "B", "C", "D"]))
    with pytest.raises(InputError, match="Near matches: 'PAXTON ST'"):
        router.with_changes(close="Paxton Street")


def test_an_edited_table_of_edges_is_read_by_its_own_speeds(caplog):
    router = Router.from_lines(block(SPEED=[10, 20, 30, 40]), speed_mph="SPEED")
    edges = router.edges()
    edges["speed_kph"] /= 2
    slower = router.with_changes(speed_kph=edges)
    assert slower.edges()["speed_kph"].tolist() == pytest.approx(edges["speed_kph"].tolist())
    assert "and not ['SPEED']" in caplog.text
