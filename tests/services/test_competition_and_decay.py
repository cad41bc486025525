"""Accessibility with population, competition, a direction and decays, against brute force."""

import math
import pickle

import numpy as np
import pandas as pd
import pytest

from routing import InputError, Router
from routing.services.accessibility import service
from routing.services.row_nouns import noun_of_rows
from tests.support.points import awkward_points
from tests.support.searchers import force_searchers

LIMITS = [1.51, 3.01]

# Each has the keywords of the call, and the share of one place at t minutes within a limit.
DECAYS = {
    "step": ({}, lambda t, limit: 1),
    "linear": ({"decay": "linear"}, lambda t, limit: 1 - t / limit),
    "gaussian": (
        {"decay": "gaussian"},
        lambda t, limit: (math.exp(-((t / limit) ** 2) / 2) - math.exp(-0.5)) / -math.expm1(-0.5),
    ),
    "sigma": ({"decay": "gaussian", "sigma_minutes": 2}, lambda t, limit: math.exp(-t * t / 8)),
    "half": ({"decay": "Gaussian", "half_life_minutes": 2}, lambda t, limit: 0.5 ** (t * t / 4)),
    "power": ({"decay": "power", "exponent": 1.5}, lambda t, limit: max(t, 1) ** -1.5),
    "arrays": ({"decay": lambda t: 1 / (1 + t)}, lambda t, limit: 1 / (1 + t)),
    "numbers": ({"decay": lambda t: 1 if t < 1 else 0.3}, lambda t, limit: 1 if t < 1 else 0.3),
    "bands": ({"decay": {2: 0.4, 0.5: 1}}, lambda t, limit: (t <= 2) * (1 if t <= 0.5 else 0.4)),
}


@pytest.fixture(scope="module")
def router():
    return Router.sample()


@pytest.fixture(scope="module")
def study(router):
    """Homes and clinics, some on fragments or off the network, and the minutes both ways."""
    rng, points = np.random.default_rng(0), awkward_points(router)
    homes = pd.DataFrame(points, columns=["lat", "lon"])
    homes["people"] = rng.integers(0, 90, len(homes))
    clinics = pd.DataFrame(np.vstack([points[::3], points[:5] + 1e-4]), columns=["lat", "lon"])
    clinics[["doctors", "beds"]] = rng.integers(1, 9, (len(clinics), 2))
    by_time = Router(router._context._replace(scenario=router._scenario.by_time))
    minutes = {
        "from": by_time.matrix(homes, clinics).duration_s / 60,
        "to": by_time.matrix(clinics, homes).duration_s.T / 60,
    }
    return homes, clinics, minutes


def two_step_sums(shares, people, supply):
    """2SFCA as Luo and Wang define it, one place at a time."""
    sums = np.zeros(len(people))
    for place_shares, amount in zip(shares.T, supply, strict=True):
        if demand := place_shares @ people:
            sums += place_shares * amount / demand
    return sums


@pytest.mark.sampled(every=11)
@pytest.mark.parametrize("searcher", ["special", "hierarchy"])
@pytest.mark.parametrize("direction", ["to", "from"])
@pytest.mark.parametrize("decay", DECAYS)
def test_sums_are_those_of_the_matrix(router, study, decay, direction, searcher, monkeypatch):
    homes, clinics, minutes = study
    keywords, share_at = DECAYS[decay]
    keywords = keywords | {"direction": direction, "population": "people"}
    force_searchers(monkeypatch, searcher)
    arguments = homes, clinics, ["doctors", "beds"], LIMITS
    plain = router.accessibility(*arguments, **keywords)
    shared = router.accessibility(*arguments, competition=True, **keywords)
    for limit in LIMITS:
        shares = np.array(
            [[share_at(t, limit) if t <= limit else 0 for t in row] for row in minutes[direction]]
        )
        for name in ("doctors", "beds"):
            expected = two_step_sums(shares, homes["people"], clinics[name])
            assert expected.any()
            assert shared[f"{name}_{limit}"].fillna(0).to_numpy() == pytest.approx(expected)
            assert plain[f"{name}_{limit}"].fillna(0).to_numpy() == pytest.approx(
                shares @ clinics[name]
            )


def test_one_way_streets_make_the_directions_differ(study):
    minutes = study[2]
    assert ((minutes["from"] <= LIMITS[0]) != (minutes["to"] <= LIMITS[0])).any()


def test_competition_shares_out_the_supply_that_anybody_reaches(router, study):
    homes, clinics, minutes = study
    homes, minutes = homes[:6], minutes["from"][:6]
    result = router.accessibility(
        homes, clinics, "doctors", 1, population="people", competition=True
    )
    is_reached = homes["people"].to_numpy() @ (minutes <= 1) > 0
    assert (result[1] * homes["people"]).sum() == pytest.approx(
        clinics["doctors"][is_reached].sum()
    )
    assert any("Places that nobody reaches" in text for text in result.notices)


def test_the_summary_counts_people_and_not_origins(router, study):
    homes, clinics, _ = study
    result = router.accessibility(homes, clinics, "doctors", 0.5, population="people")
    for table in (result, result[::2], pickle.loads(pickle.dumps(result))):
        each = table[0.5].repeat(table["population"].astype(int)).dropna().sort_values().to_numpy()
        assert table.summary.loc[0.5].to_dict() == pytest.approx(
            {
                "population": len(each),
                "mean": each.mean(),
                "p10": each[math.ceil(0.1 * len(each)) - 1],
                "median": each[math.ceil(0.5 * len(each)) - 1],
                "p90": each[math.ceil(0.9 * len(each)) - 1],
                "share_with_none": np.mean(each == 0),
                "gini": np.abs(each[:, None] - each).mean() / (2 * each.mean()),
            }
        )
    assert result[:0].summary.loc[0.5, "population"] == 0


def test_people_off_the_network_are_said_not_to_compete(router, study):
    homes, clinics, _ = study
    result = router.accessibility(homes, clinics, population="people", competition=True)
    absent = homes["people"][result["status"] == "off_network"].sum()
    assert f"Population that is not on the network: {absent} of" in " ".join(result.notices)


def test_each_origin_has_the_reason_that_its_waypoint_gives(router, study):
    homes, clinics, _ = study
    matrix, result = router.matrix(homes, clinics), router.accessibility(homes, clinics)
    moved = np.flatnonzero(result["reason"].str.contains("is cut off"))
    assert len(moved)
    assert result["reason"][moved].tolist() == [matrix.origin(row).notice for row in moved]


def test_a_population_that_is_not_named_is_said_to_be_unused(router, study):
    homes, clinics, _ = study
    result = router.accessibility(homes, clinics, "doctors", competition=True)
    assert any("not used: 'people'" in text for text in result.notices)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"direction": "both"}, "Unknown direction"),
        ({"competition": "no"}, "competition"),
        ({"population": "residents"}, "origins need one column"),
        ({"population": [1, -1]}, "negative population"),
        ({"population": [1, None]}, "population that is missing"),
        ({"population": [0, 0]}, "nobody at any origin"),
        ({"exponent": 2}, "goes with decay='power'"),
        ({"decay": "power", "exponent": -2}, "above 0"),
        ({"decay": "gaussian", "sigma_minutes": 5, "half_life_minutes": 5}, "Give one"),
        ({"decay": lambda t: 1 - t}, "decay gives -"),
        ({"decay": lambda t: 1 / t}, "decay gives inf for a trip of 0 minutes"),
        ({"decay": lambda t: "half"}, "decay gives 'half'"),
        ({"decay": lambda t: None}, "decay gives"),
        ({"decay": {10: 1, 30: 0.5}}, "Set minutes to 30"),
        ({"decay": {"10": 1}}, "each band"),
    ],
)
def test_bad_arguments_are_refused(router, study, keywords, message):
    points = study[0][:2]
    with pytest.raises(InputError, match=message):
        router.accessibility(points, points, **keywords)


def test_too_many_figures_are_refused(router, study, monkeypatch):
    monkeypatch.setattr(service, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="2 origins times 3 sums"):
        router.accessibility(study[0][:2], study[1], minutes=[1, 2, 3])


@pytest.mark.parametrize(
    ("table", "noun"),
    [
        (pd.DataFrame({"ClinicID": [4, 7]}), "clinics"),
        (pd.DataFrame({"amenity": ["pharmacy"] * 2}), "pharmacies"),
        (pd.DataFrame({"amenity": ["clinic", "hospital"]}), None),
        (pd.DataFrame({"shop": ["bakery", "books"]}), "shops"),
        (pd.DataFrame({"doctors": [4, 7]}), None),
        (pd.DataFrame({"doctors": ["4", "7,5"]}), None),
        (pd.DataFrame({"school": ["North", "North"]}), None),
        (pd.Series([1, 2]).rename_axis("homes_by_school"), None),
        ([(60, 24)], None),
    ],
)
def test_rows_are_named_only_by_what_says_what_they_are(table, noun):
    assert getattr(noun_of_rows(table), "many", None) == noun
