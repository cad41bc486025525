"""The scripts and style sheets that draw a map."""

from pathlib import Path

from xstatic.pkg import leaflet

LEAFLET_DIR = Path(leaflet.BASE_DIR)
STATIC_DIR = Path(__file__).parent / "static"

_DRAWING_FILES = (
    "viewer.css",
    "text.js",
    "lines.js",
    "layers.js",
    "shapes.js",
    "subjects.js",
    "studies.js",
    "clock.js",
    "panel.js",
    "viewer.js",
    "directions.js",
)


def assets() -> dict[str, Path]:
    """Leaflet and the drawing code by file name, in the order in which a page must load them."""
    paths = [LEAFLET_DIR / "leaflet.css", LEAFLET_DIR / "leaflet.js"]
    paths += [STATIC_DIR / name for name in _DRAWING_FILES]
    return {path.name: path for path in paths}
