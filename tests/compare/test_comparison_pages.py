"""A comparison's report and map, opened in a browser."""

import re

import networkx as nx
import pytest

from routing import InputError, Node, Router
from routing.cli import main


def test_the_report_has_four_charts_and_makes_no_request(page, tmp_path):
    Router.sample().compare(trips=5, landmarks=[2, 4]).save(tmp_path / "report.html")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / "report.html").as_uri())
    by_preprocessing, by_rank, by_landmarks, by_queries = page.locator("svg").all_text_contents()
    assert "Preprocessing, in seconds" in by_preprocessing
    assert "Trip length" in by_rank
    assert "farthest" in by_landmarks
    assert "Queries" in by_queries
    assert "Contraction hierarchy ch" in page.locator("dt").all_inner_texts()
    assert page.locator("tbody tr").count() == 16
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.outside_requests == []


def test_the_report_opens_with_its_answer_and_charts_every_cheapest_row(page, tmp_path):
    table = Router.sample().compare(trips=2, algorithms="alt", landmarks=[2, 4], strategies="avoid")
    # The slower variant is the cheapest for a while, since it is prepared sooner.
    table["preprocessing_s"] = table["update_s"] = 0, 1, 100
    table["mean_ms"], table["speedup"] = (11, 3, 1), (1, 4, 11)
    table.save(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    network, answer = page.locator("p").all_inner_texts()[:2]
    assert network.startswith("Helsinki.osm.pbf, car by time")
    assert answer.endswith(
        "use dijkstra for fewer than 126 queries, then alt-2-avoid from 126, "
        "alt-4-avoid from 49,501."
    )
    assert all(name in page.locator("svg").last.text_content() for name in table.index)


def test_the_printed_report_keeps_its_table_and_charts_within_the_page(page, tmp_path):
    Router.sample().compare(trips=2, landmarks=128).save(tmp_path / "report.html")
    page.set_viewport_size({"width": 672, "height": 1000})  # This is A4, less the margins.
    page.emulate_media(media="print")
    page.goto((tmp_path / "report.html").as_uri())
    for part in page.locator("table, section").all():
        box = part.bounding_box()
        assert box["x"] + box["width"] <= 672
        assert box["height"] < 1000


def test_names_in_a_report_stay_text(page, tmp_path):
    name = "<script>{{7*7}}</script>"
    router = Router.from_networkx(nx.path_graph([name, "b"]))
    router.compare(Node(name), Node("b"), algorithms="astar").save(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert name in page.inner_text("body")
    assert "ALT was not among the algorithms" in page.inner_text("body")


def test_the_map_has_a_panel_for_each_algorithm_that_found_a_route(page, tmp_path):
    words = ["--algorithm", "alt,ch,beam", "--beam-width", "1", "--map", str(tmp_path / "map.html")]
    with pytest.raises(SystemExit, match="0"):
        main(["compare", "Unioninkatu 34", "Fredrikinkatu 32", *words])
    page.goto((tmp_path / "map.html").as_uri())
    _, alt, hierarchy = page.locator("h2").all_inner_texts()
    assert re.fullmatch(r"A\* with \d+ landmarks \(ALT, \w+\)", alt)
    assert hierarchy == "Contraction hierarchy"
    costs = page.locator(".panel .preparation").all_inner_texts()
    assert [text.startswith("Preprocessing: ") for text in costs] == [False, True, True]
    assert page.outside_requests == []


def test_random_trips_have_no_map():
    with pytest.raises(InputError, match="one trip"):
        Router.sample().compare(trips=1, algorithms="astar").search_map()
