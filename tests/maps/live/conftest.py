"""The page of `routing serve`, in Chromium, against the real server."""

import time
from urllib.parse import parse_qs, urlencode

import pytest

import routing
from tests.support.sample_trip import TRIP

_REPEATED = ("via", "beside", "close")
_DOUBLE_TAP_S = 0.6  # Chromium counts two taps as one gesture only if they are closer than this.


class LivePage:
    """What a user does on the live page, and sees there. On a phone, by touch."""

    def __init__(self, page, serve):
        self.page, self._serve = page, serve
        self.is_phone = page.viewport_size["width"] < 760
        self.devtools = page.context.new_cdp_session(page)
        self.devtools.send("Emulation.setTouchEmulationEnabled", {"enabled": self.is_phone})
        page.emulate_media(reduced_motion="reduce")  # Searches then show their end at once.
        self.alert, self.status = page.get_by_role("alert"), page.locator("#status")
        self.remarks = page.locator("#remarks")
        self._tapped_s = 0.0

    def visit(self, *options, **trip):
        """Open the page with a trip in its URL. The server has the sample, or these `options`."""
        self.page.goto(f"{self._serve(*options).url}/#{urlencode(trip, doseq=True)}")
        self.settle()

    def settle(self):
        """Wait until the page shows its answer."""
        self.page.wait_for_selector("#viewer[aria-busy=false]")

    @property
    def trip(self):
        fragment = parse_qs(self.page.evaluate("location.hash")[1:])  # `page.url` lags behind.
        return {key: values if key in _REPEATED else values[0] for key, values in fragment.items()}

    @property
    def pins(self):
        return self.page.locator("#viewer .pin").all_inner_texts()

    def field(self, name):
        return self.page.get_by_role("combobox", name=name, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def enter(self, name, text):
        self.field(name).fill(text)
        self.page.keyboard.press("Enter")
        self.settle()

    def press(self, name):
        self.button(name).click()
        self.settle()

    def open_more(self):
        self.page.get_by_text("More:").click()

    def pixel(self, across, down):
        """The pixel at these shares of the first map's width and height."""
        frame = self.page.locator(".leaflet-container").first
        frame.evaluate("(frame) => frame.scrollIntoView({ block: 'nearest' })")
        box = frame.bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def pixel_on(self, line, share=0.5):
        """The pixel at a share of the length of the first line with this class."""
        self.pixel(0, 0)
        return self.page.locator(f"path.{line}").first.evaluate(
            """(path, share) => {
              const point = path.getPointAtLength(share * path.getTotalLength());
              const { x, y } = point.matrixTransform(path.getScreenCTM());
              return [x, y];
            }""",
            share,
        )

    def tap(self, x, y, count=1):
        """Tap or click `count` times as one gesture, however fast or slow the machine is."""
        if self.is_phone:
            time.sleep(max(0, self._tapped_s + _DOUBLE_TAP_S - time.time()))
            self._tapped_s = time.time()
            for _ in range(count):
                self._touch("touchStart", (x, y), timestamp=self._tapped_s)
                self._touch("touchEnd", timestamp=self._tapped_s)
        else:
            self.page.mouse.click(x, y, click_count=count, delay=30)
        self.settle()

    def drag(self, start, end):
        (x, y), (end_x, end_y) = start, end
        path = [(x + (end_x - x) * step / 4, y + (end_y - y) * step / 4) for step in range(1, 5)]
        if self.is_phone:
            self._touch("touchStart", start)
            for point in path:
                self._touch("touchMove", point)
            self._touch("touchEnd")
        else:
            self.page.mouse.move(x, y)
            self.page.mouse.down()
            for point in path:
                self.page.mouse.move(*point)
            self.page.mouse.up()

    def download(self, name):
        with self.page.expect_download() as saving:
            self.button(f"Download as {name}").click()
        return saving.value.suggested_filename, saving.value.path().read_text(encoding="utf-8")

    def assert_shows(self, origin, target, profile="car", **keywords):
        router = routing.Router.sample(profile)
        self.assert_shows_route(router.route(origin, target, "astar", turn_at_via=True, **keywords))

    def assert_shows_route(self, route):
        self.settle()
        shown = self.page.locator("#directions button").evaluate_all(
            "(buttons) => buttons.map((button) => button.firstChild.textContent)"
        )
        assert shown == [step.instruction for step in route.steps]
        metres = route.distance_m
        distance = f"{metres:.0f} m" if metres < 999.5 else f"{metres / 1000:.2f} km"
        assert self.status.inner_text().startswith(distance)

    def _touch(self, kind, *points, **details):
        event = {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]}
        self.devtools.send("Input.dispatchTouchEvent", event | details)


@pytest.fixture
def live(serve, any_screen, page):
    """The page, once at the size of a desktop and once at that of a phone."""
    refused = []
    page.on("console", lambda note: "Security Policy" in note.text and refused.append(note.text))
    yield LivePage(page, serve)
    assert not any_screen.overflows_sideways()
    assert page.outside_requests == refused == []


@pytest.fixture
def example(live):
    """The page, showing the sample's usual trip."""
    live.visit(**TRIP)
    return live


@pytest.fixture
def liechtenstein(shared):
    return "--osm", shared / "data/liechtenstein.osm.pbf"
