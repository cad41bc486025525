"""The map of an assignment, in a real browser."""


def test_width_shows_flow_and_colour_shows_saturation(town, screen, page):
    ends = [town.at(3, 2), town.at(3, 3)]
    result = town.router.assign(ends, demand=[[0, 120], [30, 0]], capacity=100)
    screen.open(result.map())
    assert screen.hover(town.at(3, 2.5)) == [
        "Row 3 Street",
        "120 heading east, 120% of capacity",
        "30 heading west, 30% of capacity",
    ]
    assert "100 – 149%" in page.inner_text(".legend")
    assert "Capacities are given." in page.inner_text(".notices")
    pixel = 1 / (screen.position(town.at(3, 3))[0] - screen.position(town.at(3, 2))[0])
    full, free = (screen.colour("spread", town.at(3 + offset * pixel, 2.5)) for offset in (-6, 2))
    assert None not in (full, free)
    assert full != free
