"""What a saved map shows of why a search won: ideas, clocks, hierarchies, landmarks and legs."""

import re

import pytest

import routing
from routing.engine import methods
from routing.maps import comparison_map
from routing.maps.algorithms import ALGORITHMS

TRIP = "Unioninkatu 34", "Fredrikinkatu 32"
MIDDLE_OF_JUMP = """() => {
  const { states, points } = viewer.panels[0].drawing.hierarchy;
  const [start, end] = states.jumps[0].map((row) => points[row]);
  const middle = start.add(end).divideBy(2).add(arcControl(start, end)).divideBy(2);
  const { lat, lng } = viewer.map.unproject(middle, 0);
  return [lat, lng];
}"""


@pytest.fixture(scope="module")
def helsinki():
    return routing.Router.sample()


def test_every_algorithm_has_a_name_and_an_idea():
    assert set(methods.ALGORITHMS) - {"auto"} <= set(ALGORITHMS)


def test_the_page_explains_each_search_and_its_words(town, any_screen, page):
    routes = {"astar": town.route("astar"), "alt-16-avoid": town.route("alt")}
    any_screen.open(comparison_map(routes))
    assert page.locator("h2").all_inner_texts() == ["A*", "A* with 16 landmarks (ALT, avoid)"]
    assert page.locator(".explanation").is_hidden()
    page.get_by_role("button", name="What this shows").click()
    meanings = dict(
        zip(*(page.locator(tag).all_inner_texts() for tag in ("dt", "dd")), strict=True)
    )
    assert meanings["A*"] == f"{ALGORITHMS['astar'].idea} No preprocessing."
    size_kb = routes["alt-16-avoid"].trace.preparation_bytes / 1000
    cost = rf"Preprocessing: [\d.,]+ m?s, {size_kb:.3g} kB\.$"
    assert re.search(cost, meanings["A* with 16 landmarks (ALT, avoid)"])
    assert {"Settled", "g", "h", "f", "Landmark"} <= set(meanings)
    assert "Shortcut" not in meanings
    assert page.evaluate("viewer.map.getBounds().contains(viewer.bounds)")
    assert not any_screen.overflows_sideways()


def test_each_panel_has_a_clock_of_its_own_on_request(town, any_screen, page):
    page.clock.install(time=0)
    any_screen.open(comparison_map({name: town.route(name) for name in ("dijkstra", "ch")}))
    page.clock.pause_at(3600)
    assert page.get_by_role("slider").count() == 1
    any_screen.scrub(5)
    assert all("5 settled Still searching…" in text for text in any_screen.headings())

    page.get_by_label("A clock for each").check()
    slider = page.get_by_role("slider", name="Step of Contraction hierarchy")
    slider.fill("0")
    page.locator(".panel").last.get_by_role("button", name="Play").click()
    page.clock.run_for(2500)
    assert 0 < int(slider.input_value()) < int(slider.get_attribute("max"))
    page.clock.run_for(2000)
    dijkstra, hierarchy = any_screen.headings()
    assert "5 settled Still searching…" in dijkstra
    assert "1.22 km" in hierarchy


def test_a_hierarchy_shows_its_shortcuts_ranks_and_jump(helsinki, any_screen, page):
    route = helsinki.route(*TRIP, "ch", trace=True)
    states = route.trace.hierarchy.states
    path = states[states["on_path"]]
    summits = [max(path[path["side"] == side], key=lambda row: row["rank"]) for side in (0, 1)]
    any_screen.open(route.map())
    middle = page.evaluate(MIDDLE_OF_JUMP)
    title, cost, _ = any_screen.hover(middle)
    assert title == "Jump across the core"
    left_s = route.cost - sum(summit["g"] for summit in summits)
    assert float(cost.split()[0]) == pytest.approx(left_s, abs=0.2)
    assert page.locator(".rank-chart .jump").is_visible()
    assert any_screen.colour("marks", middle)

    any_screen.scrub(0)
    assert not any_screen.colour("marks", middle)
    assert page.locator(".rank-chart :is(circle, path):not([hidden])").count() == 0


def test_a_state_of_a_hierarchy_tells_its_rank_and_shortcut(helsinki, screen, page):
    route = helsinki.route(*TRIP, "cch", trace=True)
    states = route.trace.hierarchy.states
    far = max(states[states["on_path"]], key=lambda row: row["edge_count"])
    screen.open(route.map())
    page.evaluate("(place) => void viewer.map.setView(place, 19)", far["point"].tolist())
    page.wait_for_function("viewer.map.getZoom() === 19 && !viewer.map._animatingZoom")
    rank, link, _ = screen.hover(far["point"].tolist())
    assert rank == f"Rank {far['rank'] + 1:,} of {route.trace.hierarchy.state_count:,}"
    assert "by a shortcut for" in link


def test_a_road_names_the_landmark_of_its_bound_and_a_ray_points_there(town, screen, page):
    route = town.route("alt")
    screen.open(route.map())
    facts = screen.hover(town.at(0, 1.5))
    number = int(re.fullmatch(r"h comes from landmark (\d+)", facts[-1])[1])
    halfway = (route.trace.landmarks[number - 1] + town.at(0, 2)) / 2
    assert screen.colour("marks", halfway.tolist())
    assert str(number) in page.locator(".panel .landmark-icon").all_inner_texts()


def test_every_leg_is_coloured_in_its_turn(town, any_screen):
    route = town.router.route(
        town.at(0, 0.5), town.at(6, 5.5), "astar", via=[town.at(0, 2.5)], trace=True
    )
    any_screen.open(route.map())
    late = town.at(6, 5.25)
    assert any_screen.colour("spread", town.at(0, 1.5))
    assert any_screen.colour("spread", town.at(3, 3.5))
    assert any_screen.hover(town.at(3, 3.5))[2].endswith("forward from 1")
    any_screen.scrub(route.trace.leg_ends[0])
    assert not any_screen.colour("spread", late)
    assert not any_screen.colour("spread", town.at(3, 3.5))


def test_a_tooltip_follows_the_clock(town, screen, page):
    screen.open(town.route().map())
    assert screen.hover(town.at(5.5, 4))[2].startswith("Settled at step")
    page.get_by_role("slider").press("Home")
    assert page.locator(".road-tip").inner_text() == "Column 4 Lane"
    page.locator(".pin").first.hover()
    page.locator(".road-tip").wait_for(state="detached")
