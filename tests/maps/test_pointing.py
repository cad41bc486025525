"""What the pointer finds on a saved map, and whether its tooltip can be read."""

import itertools

import routing
from routing.maps import comparison_map

LONG_NAME = "The Very Long Avenue of the Twenty-Fifth of April and of the Heroes of the Republic"

# For each pixel near a place: the colour that a canvas has there, and the tooltip's first rows.
PAINT_AND_TOOLTIPS = """([pane, place]) => {
  const { map } = viewer;
  const canvas = map.getPane(pane).querySelector("canvas");
  const context = canvas.getContext("2d");
  const { left, top } = canvas.getBoundingClientRect();
  const frame = map.getContainer().getBoundingClientRect();
  const centre = map.latLngToContainerPoint(place).add([frame.left, frame.top]).round();
  const samples = [];
  for (let clientY = centre.y - 14; clientY <= centre.y + 14; clientY += 2) {
    for (let clientX = centre.x - 14; clientX <= centre.x + 14; clientX += 2) {
      const event = new MouseEvent("mousemove", { clientX, clientY, bubbles: true });
      map.getContainer().dispatchEvent(event);
      // Leaflet rounds the pointer and the canvas to whole pixels, so only solid patches count.
      const patch = context.getImageData(clientX - left - 1, clientY - top - 1, 3, 3);
      const isSolid = patch.data.every((value, at) => value === patch.data[at % 4]);
      const rows = [...document.querySelectorAll(".road-tip div")].map((row) => row.textContent);
      if (isSolid && patch.data[3]) samples.push(viewer.panels[0].tooltip.isOpen() ? rows : []);
    }
  }
  return samples;
}"""
TOOLTIP_IS_WHOLE = """(panel) => {
  const container = viewer.panels[panel].map.getContainer();
  const frame = container.getBoundingClientRect();
  const tooltip = [...container.querySelectorAll(".leaflet-tooltip")].at(-1);
  const { left, right, top, bottom } = tooltip.getBoundingClientRect();
  const isInside = left >= frame.left && right <= frame.right;
  return isInside && top >= frame.top && bottom <= frame.bottom;
}"""


def test_all_of_a_wide_band_gives_its_own_flow(town, screen, page):
    origins, targets = [town.at(3, 0), town.at(0, 3)], [town.at(3, 6), town.at(6, 3)]
    screen.open(town.router.flows(origins, targets, [9066, 171]).map())
    samples = page.evaluate(PAINT_AND_TOOLTIPS, ["spread", town.at(3, 3)])
    assert len(samples) > 30
    assert {tuple(rows) for rows in samples} == {("Row 3 Street", "9,066 heading east")}


def test_the_mark_of_a_change_speaks_only_where_it_is_painted(town, screen, page):
    router = town.router.with_changes(slow={"Row 2 Street": 2})
    screen.open(router.route(town.at(0, 0.5), town.at(6, 5.5)).map())
    samples = page.evaluate(PAINT_AND_TOOLTIPS, ["changes", town.at(2, 3)])
    assert len(samples) > 30
    assert {tuple(rows) for rows in samples} == {("Row 2 Street", "Slower")}
    x, y = screen.position(town.at(2, 3))
    page.mouse.move(x, y - 8)
    assert page.locator(".road-tip").last.inner_text() == "Column 3 Lane"


def test_the_topmost_road_is_named_where_two_are_painted(town, screen, page):
    screen.open(town.route(trace=False).map())
    page.evaluate("(place) => viewer.map.setView(place, 19, { animate: false })", town.at(3, 3))
    page.evaluate("viewer.refresh()")
    x, y = screen.position(town.at(3, 3))
    page.mouse.move(x, y - 2)  # This is on the lane's centre line, and on the main road's paint.
    assert page.locator(".road-tip").last.inner_text() == "Row 3 Street"


def test_no_edge_of_a_panel_cuts_a_tooltip(build_town, any_screen, page):
    town = build_town(row_names=[LONG_NAME])
    origin = routing.Place(*town.at(0, 0.5), LONG_NAME, "place")
    routes = {
        name: town.router.route(origin, town.at(6, 5.5), name, trace=True)
        for name in ("dijkstra", "astar", "alt")
    }
    any_screen.open(comparison_map(routes))
    width, height = page.evaluate("[viewer.map.getSize().x, viewer.map.getSize().y]")
    move_to = """([place, x, y]) => {
      const { map } = viewer;
      map.panBy(map.latLngToContainerPoint(place).subtract([x, y]), { animate: false });
    }"""
    for x, y in itertools.product((6, width / 2, width - 6), (6, height - 30)):
        for place in town.at(0, 2.5), town.at(0, 0.5):  # a road, and a pin
            page.evaluate(move_to, [place, x, y])
            page.mouse.move(0, 0)
            page.mouse.move(*any_screen.position(place, panel=1))
            assert (
                LONG_NAME
                in page.locator(".panel").nth(1).locator(".leaflet-tooltip").last.inner_text()
            )
            assert page.evaluate(TOOLTIP_IS_WHOLE, 1), (x, y)
