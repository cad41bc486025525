"""The page of `routing serve`, in Chromium, against the real server."""

import time
from urllib.parse import parse_qs, urlencode

import pytest

import routing
from tests.support.detour_towns import LOW_TOWN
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
        """Wait until the page shows its answer, with any detours."""
        self.page.wait_for_selector(
            "body:has(#viewer[aria-busy=false]):has(#remarks[aria-busy=false])"
        )

    def go_to(self, **trip):
        """Put another trip in the URL of the open page, and wait for its answer."""
        self.page.evaluate(
            """(fragment) => new Promise((done) => {
              addEventListener("hashchange", () => done(), { once: true });
              location.hash = fragment;
            })""",
            urlencode(trip, doseq=True),
        )
        self.settle()

    @property
    def trip(self):
        fragment = parse_qs(self.page.evaluate("location.hash")[1:])  # `page.url` lags behind.
        return {key: values if key in _REPEATED else values[0] for key, values in fragment.items()}

    @property
    def stops(self):
        return [field.input_value() for field in self.page.locator("#stops input").all()]

    @property
    def instructions(self):
        return self.page.locator("#directions button").evaluate_all(
            "(buttons) => buttons.map((button) => button.firstChild.textContent)"
        )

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

    def drop(self, name, content):
        """Drop a file with these bytes on the page."""
        transfer = self.page.evaluate_handle(
            """([name, bytes]) => {
              const transfer = new DataTransfer();
              transfer.items.add(new File([new Uint8Array(bytes)], name));
              return transfer;
            }""",
            [name, list(content)],
        )
        self.page.dispatch_event("#viewer", "drop", {"dataTransfer": transfer})
        self.settle()

    def paste(self, name, text):
        self.field(name).evaluate(
            """(field, text) => {
              const clipboardData = new DataTransfer();
              clipboardData.setData("text/plain", text);
              field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, cancelable: true }));
            }""",
            text,
        )
        self.settle()

    def download(self, name):
        with self.page.expect_download() as saving:
            self.button(f"Download as {name}").click()
        return saving.value.suggested_filename, saving.value.path().read_text(encoding="utf-8")

    def assert_shows(self, origin, target, profile="car", **keywords):
        router = routing.Router.sample(profile)
        self.assert_shows_route(router.route(origin, target, "astar", turn_at_via=True, **keywords))

    def assert_shows_route(self, route):
        self.settle()
        assert self.instructions == [step.instruction for step in route.steps]
        metres = route.distance_m
        distance = f"{metres:.0f} m" if metres < 999.5 else f"{metres / 1000:.2f} km"
        assert self.status.inner_text().startswith(distance)

    def _touch(self, kind, *points, **details):
        event = {"type": kind, "touchPoints": [{"x": x, "y": y} for x, y in points]}
        self.devtools.send("Input.dispatchTouchEvent", event | details)


def _watched(serve, screen):
    page, refused = screen.page, []
    page.on("console", lambda note: "Security Policy" in note.text and refused.append(note.text))
    yield LivePage(page, serve)
    assert not screen.overflows_sideways()
    assert page.outside_requests == refused == []


@pytest.fixture
def live(serve, any_screen, page):
    """The page, once at the size of a desktop and once at that of a phone."""
    yield from _watched(serve, any_screen)


@pytest.fixture
def desktop(serve, screen, page):
    """The page, for what does not depend on the screen."""
    yield from _watched(serve, screen)


@pytest.fixture
def example(live):
    """The page, showing the sample's usual trip."""
    live.visit(**TRIP)
    return live


@pytest.fixture(scope="session")
def low_town(tmp_path_factory):
    """The options of a server on `LOW_TOWN`."""
    path = tmp_path_factory.mktemp("live") / "town.osm"
    path.write_text(LOW_TOWN)
    return "--osm", path


@pytest.fixture
def liechtenstein(shared):
    return "--osm", shared / "data/liechtenstein.osm.pbf"
