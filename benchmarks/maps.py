"""Size and speed of the map of a search over a whole file: python -m benchmarks.maps FILE"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import folium
import numpy as np
from playwright.sync_api import sync_playwright

import routing
from benchmarks.common import median_s
from routing.maps.searches import first_visits
from routing.services.export.frames import stretch_frame
from routing.support.sphere import E7
from tests.support.chromium import launch

RUNS = 3  # few, since folium.GeoJson takes seconds
CANDIDATE_TARGETS = 2000
WINDOW = {"width": 1280, "height": 800}

# This moves the slider, and times each frame until the next so that painting counts. No frame can
# be shorter than the display's refresh interval.
SCRUB = """async (shares) => {
  const slider = document.querySelector(".clock input");
  const nextFrame = () => new Promise(requestAnimationFrame);
  const framesMs = [];
  await nextFrame();
  for (const share of shares) {
    const startMs = performance.now();
    slider.value = share * slider.max;
    slider.dispatchEvent(new Event("input"));
    await nextFrame();
    framesMs.push(performance.now() - startMs);
  }
  return framesMs;
}"""


def widest_search(router: routing.Router) -> routing.Route:
    """Dijkstra from the middle of the network to the furthest of many junctions."""
    points = router.network.junctions.points_e7 / E7
    origin = tuple(points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()])
    targets = [tuple(point) for point in points[:: max(1, len(points) // CANDIDATE_TARGETS)]]
    furthest = np.nanargmax(router.matrix([origin], targets).cost[0])
    return router.route(origin, targets[furthest], "dijkstra", trace=True)


def report_writing(name: str, make_map: Callable[[], folium.Map], path: Path) -> float:
    """Print the size of a saved map and the time to make it, and return that time."""
    time_s = median_s(lambda: make_map().save(path), RUNS)
    print(f"{name:16}{path.stat().st_size / 1e6:7.2f} MB{time_s:8.2f} s (median of {RUNS})")
    return time_s


def report_scrubbing(path: Path) -> None:
    """Print how long a saved map takes to open, and to paint as its slider moves."""
    forward = np.linspace(0, 1, 120)
    movements = {
        "forward": forward,
        "backward": forward[::-1],
        "jumping": np.random.default_rng(0).random(len(forward)),
    }
    with sync_playwright() as playwright:
        browser = launch(playwright)
        if not browser:
            raise SystemExit("Frame times need Chromium on PATH.")
        page = browser.new_page(viewport=WINDOW)
        start_s = time.perf_counter()
        page.goto(path.as_uri())
        page.evaluate(SCRUB, [1])
        print(f"Opens in {time.perf_counter() - start_s:.2f} s, in Chromium without a GPU")
        for name, shares in movements.items():
            median, slow = np.percentile(page.evaluate(SCRUB, shares.tolist()), [50, 95])
            print(f"Scrubbing {name:9}{median:6.1f} ms a frame; 95th percentile {slow:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    router = routing.Router.from_file(parser.parse_args().file)
    route = widest_search(router)
    assert route.trace is not None

    # GeoJson gets only the edges that our page draws, ready made, and no base map.
    drawn = first_visits(route.trace)
    rows = route.trace.rows[drawn]
    edges = stretch_frame(
        route.network, route.trace.stretches[drawn], order=rows["settled"], g=rows["g"], h=rows["h"]
    )
    edge_count = len(route.network.edges.way)
    print(f"{route.stats.settled:,} states settled, on {len(edges):,} of {edge_count:,} edges")

    with tempfile.TemporaryDirectory() as folder:
        ours, theirs = Path(folder, "ours.html"), Path(folder, "theirs.html")
        ours_s = report_writing("Route.map", route.map, ours)
        theirs_s = report_writing(
            "folium.GeoJson", lambda: folium.Map().add_child(folium.GeoJson(edges)), theirs
        )
        print(f"Route.map is {theirs_s / ours_s:.1f} times as fast")
        report_scrubbing(ours)


if __name__ == "__main__":
    main()
