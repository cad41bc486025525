"""Make the pictures in docs/images from the bundled sample. It needs Chromium on the PATH.

python docs/make_pictures.py
"""

import io
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import folium
from PIL import Image
from playwright.sync_api import Browser, Page, sync_playwright

import routing
from routing.maps import comparison_map
from tests.support.chromium import launch

IMAGES = Path(__file__).with_name("images")
# These are the trips of the tutorials.
DRIVE = "Unioninkatu 34", "Fredrikinkatu 32"
WALK = "Fredrikinkatu 32", "Snellmaninkatu 25"
# The pages do not say when they have finished drawing.
DRAWING_MS = 1500


def main() -> None:
    car, walker = routing.Router.sample(), routing.Router.sample("foot")
    names = "dijkstra", "astar", "alt", "ch"
    walks = {name: walker.route(*WALK, name, trace=True) for name in names}
    with sync_playwright() as playwright:
        browser = launch(playwright)
        with opened(browser, car.route(*DRIVE, trace=True).map(), 1100, 640) as page:
            save(page.screenshot(), "route.png")
        with opened(browser, walks["dijkstra"].map(), 1100, 700, share_played=0.4) as page:
            save(page.screenshot(), "dijkstra.png")
        with opened(browser, comparison_map(walks), 1400, 660) as page:
            save(page.screenshot(), "compare.png")
        with opened(browser, walker.isochrone(DRIVE[0], minutes=[3, 6]).map(), 1100, 640) as page:
            save(page.screenshot(), "isochrone.png")
    save(preprocessing_chart(walker), "preprocessing.png")


@contextmanager
def opened(
    browser: Browser, result_map: folium.Map, width: int, height: int, share_played: float = 1
) -> Iterator[Page]:
    """A tab that shows a map, with its replay stopped after some share of its steps."""
    with (
        tempfile.TemporaryDirectory() as folder,
        browser.new_page(viewport={"width": width, "height": height}) as page,
    ):
        file = Path(folder, "map.html")
        result_map.save(file)
        page.goto(file.as_uri())
        slider = page.get_by_role("slider").first
        slider.fill(str(round(float(slider.get_attribute("max")) * share_played)))
        slider.blur()
        page.wait_for_timeout(DRAWING_MS)
        yield page


def preprocessing_chart(router: routing.Router) -> bytes:
    table = router.compare(
        algorithms=["astar", "alt", "ch", "cch", "hub"], landmarks=[16], strategies=["avoid"]
    )
    png = io.BytesIO()
    table.chart("total").savefig(png, format="png", dpi=130)
    return png.getvalue()


def save(png: bytes, name: str) -> None:
    """Write a picture with a palette of 256 colours, which takes a third of the space."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    picture.quantize(method=Image.Quantize.FASTOCTREE).save(IMAGES / name, optimize=True)


if __name__ == "__main__":
    main()
