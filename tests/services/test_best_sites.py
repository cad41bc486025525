"""The choice of sites, against trying every choice."""

import json
import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from routing import InputError, Node, NoRouteError, Router
from routing.services.best_sites.p_median import p_median
from tests.support.graph_files import write_tntp
from tests.support.points import awkward_points


@pytest.fixture(scope="module")
def city():
    return Router.sample()


@pytest.fixture(scope="module")
def homes(city):
    table = pd.DataFrame(awkward_points(city), columns=["lat", "lon"]).rename(index="h{}".format)
    return table.assign(people=np.random.default_rng(0).integers(0, 90, len(table)))


def least_total(costs, weights, k):
    choices = combinations(range(costs.shape[1]), k)
    return min(weights @ costs[:, choice].min(axis=1) for choice in choices)


@pytest.mark.sampled(every=9)
@pytest.mark.parametrize("seed", range(24))
def test_random_costs_get_the_least_total(seed):
    """Unlike times on roads, these mislead the greedy start, and have fractional optima."""
    rng, k = np.random.default_rng(seed), 2 + seed % 4
    costs, weights = rng.random((50, 13)), rng.integers(0, 1000, 50).astype(float)
    costs = (costs > 0.2).astype(float) if seed % 3 else costs
    choice = p_median(costs, weights, k, 60, lambda _: None)
    assert (len(set(choice.columns)), choice.max_saving) == (k, 0)
    total = weights @ costs[:, choice.columns].min(axis=1)
    assert total == pytest.approx(least_total(costs, weights, k))


@pytest.mark.parametrize("minutes", [None, 1.2])
@pytest.mark.parametrize("has_existing", [False, True])
def test_no_other_candidates_are_better(city, homes, minutes, has_existing):
    candidates = homes.iloc[5:17, :2].assign(rent=7)
    existing = homes.iloc[:2, :2] if has_existing else None
    sites = city.best_sites(
        homes, candidates, 3, population="people", minutes=minutes, existing=existing
    )
    times_s = city.matrix(homes[:-1], candidates).duration_s  # The last home is off the map.
    if has_existing:
        before_s = np.nanmin(city.matrix(homes[:-1], existing).duration_s, axis=1)
        times_s = np.fmin(times_s, before_s[:, None])
    times_s = np.nan_to_num(times_s, nan=np.inf)
    people, totals = homes["people"].to_numpy()[:-1], sites.totals
    if minutes:
        uncovered = least_total(times_s > 60 * minutes, people, 3)
        assert totals["covered"] == people.sum() - uncovered
        assert sites["served"].sum() == totals["covered"] - totals["covered_before"]
    else:
        assert totals["mean_s"] == pytest.approx(
            least_total(times_s, people, 3) / people.sum(), 1e-3
        )
    assert sites.proven
    assert (
        sites[["lat", "lon", "rent"]].to_numpy().tolist()
        == candidates.loc[sites.index].values.tolist()
    )
    assert (
        sites.allocation.groupby("site")["population"].sum().to_dict() == sites["served"].to_dict()
    )
    assert any("reaches no site" in notice for notice in sites.notices)
    assert pickle.loads(pickle.dumps(sites)).totals == pytest.approx(totals, nan_ok=True)


def test_an_answer_without_proof_says_so(city, homes):
    sites = city.best_sites(homes, homes[:20], 4, population="people", time_limit_s=1e-9)
    assert (len(sites), sites.proven) == (4, False)
    assert any("not proven best" in notice for notice in sites.notices)


def test_separate_parts_each_get_a_site_on_a_graph_without_coordinates(tmp_path):
    links = [(1, 2, 5), (2, 1, 5), (3, 4, 1), (4, 3, 1)]
    router = Router.from_file(write_tntp(tmp_path / "Two_net.tntp", 4, links), time_unit="min")
    nodes = list(map(Node, range(1, 5)))
    sites = router.best_sites(nodes, nodes, 2, population=[9, 8, 1, 2])
    assert sites["served"].to_dict() == {0: 17, 3: 3}
    assert "add nothing" in " ".join(router.best_sites(nodes, nodes, 3, minutes=9).notices)
    with pytest.raises(NoRouteError, match="only 2 of the candidates"):
        router.best_sites(nodes[:1], nodes, 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "k is 0"),
        ({"k": 9}, "only 4 candidates"),
        ({"population": "residents"}, "origins need one column"),
        ({"population": [1, -1, 1, 1]}, "negative population"),
        ({"population": [0, 0, 0, 0]}, "nobody"),
        ({"minutes": [5, 10]}, "one number"),
        ({"time_limit_s": 0}, "time_limit_s"),
    ],
)
def test_bad_options_are_refused(city, homes, options, message):
    with pytest.raises(InputError, match=message):
        city.best_sites(homes[:4], homes[:4], **{"k": 1} | options)


@pytest.mark.slow
def test_the_command_chooses_the_same_sites(city, homes, run, tmp_path):
    homes.to_csv("homes.csv", index_label="id")
    homes.iloc[5:17, :2].to_csv("plots.csv", index_label="id")
    options = "--k", 2, "--population", "people", "--existing", "amenity=pharmacy"
    outcome = run("best-sites", "homes.csv", "plots.csv", *options, "--json", "--map", "sites.html")
    answer = json.loads(outcome.out)
    sites = city.best_sites(homes, homes[5:17], 2, population="people", existing="amenity=pharmacy")
    assert [row["id"] for row in answer["rows"]] == list(sites.index)
    assert (answer["proven"], answer["totals"]) == (True, pytest.approx(sites.totals))
    assert "Existing pharmacies" in (tmp_path / "sites.html").read_text()
