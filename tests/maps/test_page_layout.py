"""Whether a saved page leaves its maps enough room on each screen, and its markers in sight."""

import itertools

import pytest

from routing.maps import comparison_map

MAP_SIZES = "viewer.panels.map(({ map }) => [map.getSize().x, map.getSize().y])"
# The share of the window that the first map fills once it is scrolled to, and that nothing covers.
VISIBLE_SHARE = """() => {
  const container = viewer.map.getContainer();
  container.scrollIntoView({ block: "nearest" });
  const shares = Array.from({ length: 20 }, (_, index) => (index + 0.5) / 20);
  const isMap = (x, y) =>
    container.contains(document.elementFromPoint(x * innerWidth, y * innerHeight));
  return shares.flatMap((x) => shares.filter((y) => isMap(x, y))).length / 400;
}"""
NAME_IS_OVER = """(places) => places.some((place) => {
  const { map, baseMap } = viewer.panels[0];
  const point = map.latLngToContainerPoint(place);
  return baseMap.names.some(({ centre, width, height, angle }) => {
    const { x, y } = point.subtract(centre);
    const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
    const [along, across] = [x * cos + y * sin, y * cos - x * sin];
    return Math.abs(along) < width / 2 + 3 && Math.abs(across) < height / 2 + 3;
  });
})"""


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})


@pytest.mark.parametrize("size", [(320, 568), (568, 320), (844, 390)], ids=str)
def test_a_small_or_sideways_phone_is_mostly_map(town, screen, page, size):
    resize(page, *size)
    truck = town.router.with_profile("truck").with_changes(close=[3, 999], slow={"Row 4 Street": 2})
    when = {"depart_at": "2027-03-01 08:00"}
    route = truck.route(town.at(0, 0.5), town.at(6, 5.5), "alt", trace=True, **when)
    for result in route, truck.isochrone(town.at(3, 3), [0.3, 0.6, 1], **when):
        screen.open(result.map())
        assert page.evaluate(VISIBLE_SHARE) > 0.45
        assert not screen.overflows_sideways()
        for part in ".circumstances", ".notices", ".legend", ".play":
            page.locator(part).first.click(trial=True)  # It fails if the part is out of reach.


@pytest.mark.parametrize(("count", "is_flat"), [(3, True), (4, False), (5, False)])
def test_maps_side_by_side_are_as_large_as_any_grid_allows(town, screen, page, count, is_flat):
    resize(page, 1366, 768)
    ends = (town.at(3, 0), town.at(4, 6)) if is_flat else (town.at(0, 3), town.at(6, 4))
    screen.open(comparison_map({f"Way {n}": town.router.route(*ends) for n in range(count)}))
    width, height, heading = page.evaluate(
        "[viewer.grid.clientWidth, viewer.grid.clientHeight, viewer.panels[0].top.offsetHeight]"
    )
    aspect = 4 if is_flat else 1 / 4

    def scale(columns):
        map_height = height / -(-count // columns) - heading
        return min(width / columns, map_height * aspect) if map_height >= 175 else 0

    map_width, map_height = page.evaluate(MAP_SIZES)[0]
    assert min(map_width, map_height * aspect) > 0.95 * max(map(scale, range(1, count + 1)))


def test_names_keep_clear_of_places(town, screen, page):
    places = [town.at(row + 0.1, column + 0.5) for row in range(6) for column in (2, 3)]
    screen.open(town.router.nearest_of([town.at(0, 0), town.at(6, 6)], places).map())
    assert page.evaluate("viewer.panels[0].baseMap.names.length") > 0
    assert not page.evaluate(NAME_IS_OVER, places)


def test_no_control_hides_a_place_or_the_origin(town, screen, page):
    resize(page, 375, 560)
    corners = [town.at(*corner) for corner in itertools.product((0, 6), (0, 6))]
    catchments = town.router.nearest_of(corners, corners)
    for result, places in (
        (catchments, corners),
        (town.router.isochrone(corners[0], 9), corners[:1]),
    ):
        screen.open(result.map())
        controls = [control.bounding_box() for control in page.locator(".leaflet-control").all()]
        for (x, y), box in itertools.product(map(screen.position, places), controls):
            is_beside = not -6 < x - box["x"] < box["width"] + 6
            assert is_beside or not -6 < y - box["y"] < box["height"] + 6
