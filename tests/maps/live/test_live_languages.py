"""Directions on the live page, in another language and in miles."""

import routing
from tests.support.sample_trip import ORIGIN, TARGET


def test_the_language_and_units_are_chosen_and_kept_in_the_url(example, page):
    example.open_more()
    example.field("Language").select_option(label="Deutsch")
    example.field("Units").select_option(label="Miles")
    page.wait_for_selector("#directions:lang(de)", state="attached")
    assert (example.trip["language"], example.trip["units"]) == ("de", "imperial")
    example.settle()
    assert page.locator(".leaflet-control-scale").inner_text().endswith(("ft", "mi"))
    page.reload()
    example.settle()

    directions = routing.Router.sample().route(ORIGIN, TARGET).directions("de", "imperial")
    shown = page.locator("#directions button").all_text_contents()
    expected = map(str.__add__, directions, directions.distances)
    # The browser and Babel may differ in the kind of space before a unit.
    assert [text.split() for text in shown] == [text.split() for text in expected]
    assert directions[1] in example.download("GPX")[1]
    page.get_by_label("Reachable area").check()
    example.settle()
    assert "mi²" in example.status.inner_text()
