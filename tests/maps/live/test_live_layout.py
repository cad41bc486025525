"""The answer, the buttons and enough of the map stay in view on every screen."""

import pytest

from tests.support.sample_trip import TRIP

expect = pytest.importorskip("playwright.sync_api").expect

SIX_STOPS = ["Annankatu 20", "Fabianinkatu 15", "Bulevardi 12"] * 2
LONG_TRIP = TRIP | {"via": SIX_STOPS, "close": "Pohjoisesplanadi"}


def is_uncovered(locator):
    """Whether the middle of an element is on the screen, with nothing else above it."""
    return locator.evaluate(
        """(node) => {
          const { x, y, width, height } = node.getBoundingClientRect();
          return node.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        }"""
    )


@pytest.mark.parametrize("width", [1366, 1024])
def test_a_laptop_shows_the_buttons_and_closures_under_eight_stops(desktop, page, width):
    page.set_viewport_size({"width": width, "height": 650})
    desktop.visit(**LONG_TRIP)
    for name in ("Route", "Put in the best order", "Reopen Pohjoisesplanadi", "Download as GPX"):
        assert is_uncovered(desktop.button(name)), name
    assert is_uncovered(page.get_by_text("More:"))
    assert is_uncovered(desktop.field("To")) == (width == 1366)


@pytest.mark.parametrize(
    ("width", "height", "least_map_px"), [(375, 667, 210), (320, 568, 160), (568, 320, 200)]
)
def test_a_phone_shows_the_answer_or_the_error_and_the_map(
    desktop, page, width, height, least_map_px
):
    page.set_viewport_size({"width": width, "height": height})
    desktop.visit(**LONG_TRIP)
    for element in (desktop.field("From"), page.locator("#directions li").last):
        element.scroll_into_view_if_needed()
        assert is_uncovered(desktop.status)
    frame = page.locator(".panel-map")
    expect(frame).to_be_in_viewport(ratio=0.99)
    assert frame.bounding_box()["height"] >= least_map_px

    desktop.enter("Stop 1", "Qqqzzz")
    assert is_uncovered(desktop.alert)
    if height > width:
        desktop.press("Larger map")
        assert frame.bounding_box()["height"] >= least_map_px + 100
        assert is_uncovered(desktop.alert)
