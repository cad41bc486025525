"""A small town to draw, and a `Screen` that drives a saved map in the browser."""

from xml.sax.saxutils import quoteattr

import pytest

import routing

SIDE, SPACING_DEG = 7, 0.001

_TIMEOUT_MS = 60_000  # the server may compile or prepare before it answers


class Town:
    """A square grid of streets. Rows run from south to north, and row 3 is a primary road."""

    def __init__(self, path, west_deg=10.0, row_names=()):
        self.path, self.west_deg = path, west_deg
        names = [*row_names, *(f"Row {row} Street" for row in range(len(row_names), SIDE))]
        lines = ['<osm version="0.6">']
        for node in range(SIDE * SIDE):
            lat, lon = self.at(*divmod(node, SIDE))
            lines.append(f'<node id="{node + 1}" lat="{lat}" lon="{lon}"/>')
        for index, name in enumerate(names):
            row, column = range(index * SIDE, (index + 1) * SIDE), range(index, SIDE * SIDE, SIDE)
            lines.append(_way(1 + index, row, "primary" if index == 3 else "residential", name))
            lines.append(_way(101 + index, column, "residential", f"Column {index} Lane"))
        path.write_text("\n".join([*lines, "</osm>"]), encoding="utf-8")
        self.router = routing.Router.from_file(path)

    def at(self, row, column):
        lon = (self.west_deg + column * SPACING_DEG + 180) % 360 - 180
        return round(SPACING_DEG * row, 7), round(lon, 7)

    def route(self, algorithm="dijkstra", **options):
        """From the southwest to the northeast, beginning and ending in mid-street."""
        ends = self.at(0, 0.5), self.at(6, 5.5)
        return self.router.route(*ends, algorithm, **{"trace": True} | options)


def _way(way_id, nodes, highway, name):
    refs = "".join(f'<nd ref="{node + 1}"/>' for node in nodes)
    tags = f'<tag k="highway" v="{highway}"/><tag k="name" v={quoteattr(name)}/>'
    return f'<way id="{way_id}">{refs}{tags}</way>'


@pytest.fixture(scope="session")
def build_town(tmp_path_factory):
    return lambda **options: Town(tmp_path_factory.mktemp("town") / "town.osm", **options)


@pytest.fixture(scope="session")
def town(build_town):
    return build_town()


class Screen:
    """What a user does to the viewer on a page, and sees there."""

    def __init__(self, page, folder):
        self.page, self._folder = page, folder

    def open(self, folium_map):
        """Open it from a file, and make its viewer `window.viewer`."""
        path = self._folder / "map.html"
        folium_map.save(path)
        self.page.goto(path.as_uri())
        self.page.evaluate(
            "() => { window.viewer = Object.values(window).find((v) => v instanceof Viewer) }"
        )

    def scrub(self, step):
        self.page.get_by_role("slider").fill(str(step))

    def position(self, place, panel=0):
        return self.page.evaluate(
            """([place, panel]) => {
              const { map } = viewer.panels[panel];
              const { left, top } = map.getContainer().getBoundingClientRect();
              const { x, y } = map.latLngToContainerPoint(place);
              return [left + x, top + y];
            }""",
            [place, panel],
        )

    def hover(self, place):
        """The rows of the tooltip there."""
        self.page.mouse.move(*self.position(place))
        return self.page.locator(".road-tip").last.locator("div").all_inner_texts()

    def colour(self, pane, place, panel=0):
        """The red, green and blue that a canvas has at a place, or None where it is clear."""
        return (
            self.page.locator(f".leaflet-{pane}-pane canvas")
            .nth(panel)
            .evaluate(
                """(canvas, [x, y]) => {
              const { left, top, width } = canvas.getBoundingClientRect();
              const corner = [x - left, y - top].map((px) => (px * canvas.width) / width - 2);
              const patch = canvas.getContext("2d").getImageData(...corner, 5, 5);
              const pixelAt = (_, at) => [...patch.data.slice(4 * at, 4 * at + 4)];
              const pixels = Array.from({ length: 25 }, pixelAt);
              const strongest = pixels.reduce((a, b) => (b[3] > a[3] ? b : a));
              return strongest[3] ? strongest.slice(0, 3) : null;
            }""",
                self.position(place, panel),
            )
        )

    def unfold_directions(self):
        if self.page.locator(".directions").first.is_hidden():
            self.page.locator(".itinerary summary").click()

    def pins_on_top(self):
        """The letters of the pins that nothing hides."""
        return self.page.locator(".panel .pin span").evaluate_all(
            """(heads) => heads.filter((head) => {
              const { left, right, top, bottom } = head.getBoundingClientRect();
              const [x, y] = [(left + right) / 2, (top + bottom) / 2];
              const points = [[left + 4, y], [right - 4, y], [x, top + 4], [x, bottom - 4]];
              return points.every((point) => document.elementFromPoint(...point) === head);
            }).map((head) => head.textContent)"""
        )

    def headings(self):
        return [" ".join(text.split()) for text in self.page.locator("header").all_inner_texts()]

    def overflows_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > innerWidth")


@pytest.fixture
def screen(page, tmp_path):
    from playwright.sync_api import expect

    page.set_default_timeout(_TIMEOUT_MS)
    expect.set_options(timeout=_TIMEOUT_MS)  # it does not heed the page's
    return Screen(page, tmp_path)


@pytest.fixture(params=[(1280, 800), (375, 667)], ids=["desktop", "phone"])
def any_screen(request, screen):
    screen.page.set_viewport_size(dict(zip(("width", "height"), request.param, strict=True)))
    return screen
