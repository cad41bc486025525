"""Speeds and delays, the tag values that they come from, and the settings of a profile."""

import dataclasses

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from routing import BIKE, CAR, FOOT, TRUCK, InputError, Profile
from routing.profiles import tag_values, way_rules
from tests.support.drawings import Drawing


@pytest.mark.parametrize(
    ("text", "kph"),
    {
        "50": 50, " 50 km/h": 50, "50KPH": 50, "7,5": 7.5, "30 mph": 48.28, "30mph": 48.28,
        "10 knots": 18.52, "DE:urban": 50, "DE:rural": 100, "FR:rural": 80, "XX:rural": 90,
        "DE:zone30": 30, "DE:zone:20": 20, "GB:zone20": 32.19, "GB:nsl_single": 96, "none": 140,
        "walk": 7, "50;30": 30, "60|80": 60, "50,30": 30, "signals;70": 70,
        "BE-VLG:rural": 70, "BE-WAL:rural": 90, "BE-BRU:urban": 30,
        "0": None, "-30": None, "999": None, "1e9": None, "nan": None, "signals": None, "": None,
    }.items(),
)  # fmt: skip
def test_speed_limits(text, kph):
    assert tag_values.speed_limit_kph(text) == pytest.approx(kph, abs=0.01)


@pytest.mark.parametrize(
    ("text", "seconds"),
    {
        "20": 1200, "00:20": 1200, "1:05:30": 3930, "PT1H30M": 5400, "P1DT2H": 93600,
        "15 min": 900, "1h30": 5400, "1 h": 3600, "0": None, "00:00": None, "soon": None, "P": None,
    }.items(),
)  # fmt: skip
def test_durations(text, seconds):
    assert tag_values.duration_s(text) == seconds


@pytest.mark.parametrize(
    ("text", "metres"),
    {
        "3.5": 3.5, "3,5 m": 3.5, "350 cm": 3.5, "11'6\"": 3.505, "11' 6''": 3.505, "12'": 3.658,
        "11 ft 6 in": 3.505, "11ft": 3.353, "4;3.2": 3.2,
        "default": None, "none": None, "0": None, "3 cubits": None,
    }.items(),
)  # fmt: skip
def test_lengths(text, metres):
    assert tag_values.length_m(text) == pytest.approx(metres, abs=0.001)


@pytest.mark.parametrize(
    ("text", "tonnes"),
    {
        "7.5": 7.5, "7,5t": 7.5, "3500 kg": 3.5, "10 st": 9.072, "10,000 lbs": 4.536,
        "unsigned": None,
    }.items(),
)  # fmt: skip
def test_weights(text, tonnes):
    assert tag_values.weight_t(text) == pytest.approx(tonnes, abs=0.001)


@given(
    st.sampled_from([CAR, TRUCK, BIKE, FOOT]),
    st.sampled_from([{"highway": "primary"}, {"highway": "path"}, {"route": "ferry"}]),
    st.dictionaries(
        st.sampled_from(
            [
                "maxspeed",
                "maxspeed:forward",
                "duration",
                "oneway",
                "access",
                "surface",
                "maxheight",
                "maxweight",
                "incline",
            ]
        ),
        st.text() | st.text("0123456789.,;:| mphPTHMzone"),
    ),
)
def test_any_tag_value_gives_a_sane_speed(profile, kind, tags):
    rule = way_rules.process_way(profile, kind | tags)
    assert all(kph == 0 or 2 <= kph <= 160 for kph in rule.speeds_kph)


@pytest.mark.sampled(every=5)
@pytest.mark.parametrize(
    ("tags", "profile", "forward_kph", "backward_kph"),
    [
        ("highway=primary", "car", 65, 65),
        ("highway=primary maxspeed=50", "car", 40, 40),
        ("highway=primary maxspeed=0", "car", 65, 65),
        ("highway=primary maxspeed=50 maxspeed:backward=100", "car", 40, 80),
        ("highway=service maxspeed=100", "car", 30, 30),
        ("highway=primary surface=gravel", "car", 40, 40),
        ("highway=primary maxspeed=100", "bike", 16, 16),
        ("highway=primary maxspeed=10", "bike", 10, 10),
        ("highway=footway bicycle=dismount", "bike", 4, 4),
        ("highway=steps", "foot", 2.5, 2.5),
        ("route=ferry duration=00:10", "foot", 3, 3),
        ("route=ferry duration=10:00", "foot", 3, 3),
        ("route=ferry duration=junk", "car", 12, 12),
    ],
)
def test_speed_driven(tags, profile, forward_kph, backward_kph, tmp_path):
    drawing = Drawing("a---------b", {"ab": tags})
    router = drawing.router(tmp_path, profile)
    for (start, end), kph in (("ab", forward_kph), ("ba", backward_kph)):
        route = router.route(drawing[start], drawing[end])
        moving_s = 500 * 3.6 / kph
        waiting_s = moving_s / 2 if "ferry" in tags else 0
        assert route.duration_s == pytest.approx(moving_s + waiting_s, rel=1e-3)
        assert route.cost == pytest.approx(route.duration_s) or profile == "bike"


def turn_delays_s(tmp_path, main_road="", nodes=(), **where):
    """The delays for going straight on, turning left and turning right at a crossroads."""
    ways = {"asbc": "", "lbr": main_road}
    drawing = Drawing("    l\n    |\na-s-b-c\n    |\n    r", ways, dict(nodes), **where)
    router = drawing.router(tmp_path, CAR.replace(turn_delay_s=10))
    routes = (router.route(drawing["a"], drawing[end]).edges for end in "clr")
    return [edges["turn_s"].sum() for edges in routes]


def test_a_turn_across_traffic_takes_longer_on_whichever_side_that_is(tmp_path):
    assert turn_delays_s(tmp_path) == [1, 8.5, 4.75]
    assert turn_delays_s(tmp_path, origin=(52.2, 0.1)) == [1, 4.75, 8.5]  # in England


def test_signals_and_giving_way_cost_time(tmp_path):
    assert turn_delays_s(tmp_path, "highway=primary")[0] == 1 + 5
    signals = {"b": "highway=traffic_signals"}
    assert turn_delays_s(tmp_path, "highway=primary", signals)[0] == 1 + CAR.signal_delay_s


@pytest.mark.parametrize(
    ("tags", "forward_s", "backward_s"),
    [
        ("highway=stop", 3, 0),  # it faces the nearer junction
        ("highway=give_way direction=backward", 0, 1),
        ("traffic_calming=hump", 2, 2),
        ("traffic_calming=no", 0, 0),
    ],
)
def test_signs_and_humps_delay_those_whom_they_face(tags, forward_s, backward_s, tmp_path):
    drawing = Drawing("a-------s-b", {"asb": ""}, {"s": tags})
    router = drawing.router(tmp_path)
    for (start, end), delay_s in (("ab", forward_s), ("ba", backward_s)):
        route = router.route(drawing[start], drawing[end])
        assert route.duration_s == pytest.approx(72 + delay_s, abs=0.01)


def test_bends_slow_a_car_and_an_open_motorway_does_not(tmp_path):
    drawing = Drawing(
        "ab ef\n cd g\n\nm---------n",
        {"abcdefg": "highway=primary", "mn": "highway=motorway maxspeed=120"},
    )
    router = drawing.router(tmp_path)
    speeds_kph = router.edges().groupby("road_class")["speed_kph"].mean()
    assert speeds_kph["motorway"] == pytest.approx(108, abs=0.1)
    assert 25 < speeds_kph["primary"] < 45


def test_a_top_speed_holds_whatever_the_limit(tmp_path):
    drawing = Drawing("a---------b", {"ab": "highway=motorway maxspeed=130"})
    for profile in (CAR.replace(max_speed_kph=80), TRUCK):
        speed_kph = drawing.router(tmp_path, profile).edges()["speed_kph"].item()
        assert speed_kph == pytest.approx(profile.max_speed_kph, abs=0.01)


def test_only_through_traffic_pays_a_penalty_and_only_in_the_cost(tmp_path):
    drawing = Drawing("a-1-b-2-c-3-d", {"ab": "", "bc": "access=destination", "cd": "oneway=yes"})
    router = drawing.router(tmp_path)
    for trip in ("12", "21", "23"):
        route = router.route(drawing[trip[0]], drawing[trip[1]])
        assert route.cost == pytest.approx(route.duration_s)

    ways = {"ab": "", "bc": "access=destination", "cd": "", "cb": "oneway=yes"}
    route = Drawing(drawing.picture, ways).router(tmp_path).route(drawing["1"], drawing["3"])
    assert route.duration_s < 100
    assert route.cost == pytest.approx(route.duration_s + 36_000)


def test_a_changed_profile_gets_its_own_network(tmp_path):
    drawing = Drawing("a---------b", {"ab": ""})
    slow = CAR.replace(speeds_kph={"residential": 10})
    durations = [
        drawing.router(tmp_path, p).route(drawing["a"], drawing["b"]).duration_s
        for p in (CAR, slow)
    ]
    assert durations == pytest.approx([72, 180], abs=0.01)
    assert slow.speeds_kph["primary"] == 65
    with pytest.raises(InputError, match="no roads"):
        drawing.router(tmp_path, CAR.replace(speeds_kph={"residential": None}))


@pytest.mark.parametrize(
    "change",
    [
        {"speeds_kph": {"primary": -1}},
        {"speeds_kph": 5},
        {"turn_delay_s": "x"},
        {"colour": 1},
        {"height_m": 380},
        {"calmness": 2},
        {"access_by_tag": {"ford=yes": "never"}},
    ],
)
def test_a_bad_profile_is_refused_by_name(change):
    with pytest.raises(InputError, match=next(iter(change))):
        CAR.replace(**change)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("name", 5),
        ("access_keys", "bicycle"),
        ("access_keys", 5),
        ("access_keys", {"bicycle", "vehicle"}),
        ("access_keys", ("bicycle", None)),
        ("speeds_kph", None),
        ("speeds_kph", [("primary", 50)]),
        ("speeds_kph", {"primary": "50"}),
        ("shunned", {("highway", "primary"): 2}),
        ("barriers_passed", {"gate": "no"}),
        ("access_by_tag", {"ford=yes": ["no"]}),
        ("is_vehicle", "no"),
        ("can_be_pushed", None),
        ("height_m", True),
        ("calmness", None),
        pytest.param("weight_t", 10**400, id="too large for a float"),
    ],
)
def test_a_profile_setting_of_the_wrong_type_is_refused_by_name(setting, value):
    with pytest.raises(InputError, match=setting) as refusal:
        Profile(**BIKE.settings() | {setting: value})
    assert refusal.value.hint


@pytest.mark.parametrize("setting", [field.name for field in dataclasses.fields(Profile)])
def test_the_type_of_every_profile_setting_is_checked(setting):
    with pytest.raises(InputError, match=setting):
        CAR.replace(**{setting: object()})


def test_a_profile_with_numpy_values_is_restored_from_its_settings():
    profile = CAR.replace(
        is_vehicle=np.True_, barriers_passed={"gate": np.False_}, height_m=np.float32(2)
    )
    assert Profile(**profile.settings()).settings() == profile.settings()
