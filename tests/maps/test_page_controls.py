"""The themes, pins and buttons of a saved map."""

import pytest

import routing

README_TRIP = "Unioninkatu 34", "Fredrikinkatu 32"
ARROWS = """() => {
  const { arrows } = viewer.panels[0].drawing;
  const { context, node } = arrows.canvas;
  return context.getImageData(0, 0, node.width, node.height).data.some(Boolean);
}"""


def test_the_theme_follows_the_system_and_keeps_the_step(town, screen, page):
    screen.open(town.route().map())
    screen.scrub(40)
    container, near = page.locator(".leaflet-container"), town.at(0.5, 1)
    light = screen.colour("spread", near)
    assert (
        container.evaluate("(map) => getComputedStyle(map).backgroundColor") == "rgb(243, 241, 236)"
    )

    page.emulate_media(color_scheme="dark")
    page.wait_for_function("document.querySelector('.ramp').style.background.includes('181, 48')")
    assert container.evaluate("(map) => getComputedStyle(map).backgroundColor") == "rgb(13, 17, 25)"
    assert screen.colour("spread", near) not in (light, None)
    assert not screen.colour("spread", town.at(5.5, 4))
    assert page.get_by_role("slider").input_value() == "40"


def test_arrows_show_once_the_route_is_found(town, any_screen, page):
    any_screen.open(town.route().map())
    assert page.evaluate(ARROWS)
    assert page.locator(".leaflet-arrows-pane canvas").is_visible()
    any_screen.scrub(3)
    assert page.locator(".leaflet-arrows-pane canvas").is_hidden()


def test_a_clicked_step_is_marked_and_a_button_shows_the_whole_trip(town, any_screen, page):
    route = town.route()
    any_screen.open(route.map())
    any_screen.unfold_directions()
    for index in (0, 1):
        page.locator(".directions button").nth(index).click()
    step = route.steps[1]
    assert page.locator("[aria-current]").inner_text().startswith(step.instruction)
    page.wait_for_function(f"viewer.map.getCenter().distanceTo([{step.lat}, {step.lon}]) < 2")
    ring = page.locator(".step-mark").bounding_box()
    middle = ring["x"] + ring["width"] / 2, ring["y"] + ring["height"] / 2
    assert middle == pytest.approx(any_screen.position((step.lat, step.lon)), abs=2)

    assert not page.evaluate("viewer.map.getBounds().contains(viewer.bounds)")
    page.get_by_role("button", name="Show the whole trip").click()
    assert page.evaluate("viewer.map.getBounds().contains(viewer.bounds)")


def test_no_button_hides_a_pin(any_screen):
    route = routing.Router.sample().route(*README_TRIP, "astar", trace=True)
    any_screen.open(route.map())
    assert any_screen.pins_on_top() == ["A", "B"]


def test_pins_at_one_point_all_show(town, any_screen):
    home, shop = town.at(1, 1.5), town.at(5, 4.5)
    any_screen.open(town.router.route(home, home, via=[shop, home, shop]).map())
    assert any_screen.pins_on_top() == ["A", "1", "2", "3", "B"]


def test_stops_are_numbered_and_named_in_the_directions(town, screen, page):
    via = [routing.Place(*town.at(5, 1.5), "Bakery", "place")]
    screen.open(town.route(via=via).map())
    stops = page.locator(".directions [data-stop]")
    assert [stop.get_attribute("data-stop") for stop in stops.all()] == ["A", "1", "B"]
    assert "Bakery" in stops.nth(1).inner_text()
