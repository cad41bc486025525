"""The scripts and style sheets that draw a map."""

import re
from pathlib import Path

from xstatic.pkg import leaflet

LEAFLET_DIR = Path(leaflet.BASE_DIR)
STATIC_DIR = Path(__file__).parent / "static"

_DRAWING_FILES = (
    "theme.css",
    "viewer.css",
    "map.css",
    "footer.css",
    "directions.css",
    "differences.css",
    "print.css",
    "text.js",
    "theme.js",
    "lines.js",
    "layers.js",
    "names.js",
    "basemap.js",
    "shapes.js",
    "pins.js",
    "arrows.js",
    "drawings.js",
    "search.js",
    "landmarks.js",
    "hierarchy.js",
    "hubs.js",
    "rank-chart.js",
    "route.js",
    "match.js",
    "grid.js",
    "bands.js",
    "isochrone.js",
    "choropleth.js",
    "flows.js",
    "differences.js",
    "changes.js",
    "clock.js",
    "explanation.js",
    "tiles.js",
    "controls.js",
    "panel.js",
    "viewer.js",
    "directions.js",
)


def assets() -> dict[str, Path]:
    """Leaflet and the drawing code by file name, in the order in which a page must load them."""
    paths = [LEAFLET_DIR / "leaflet.css", LEAFLET_DIR / "leaflet.js"]
    paths += [STATIC_DIR / name for name in _DRAWING_FILES]
    return {path.name: path for path in paths}


def read_asset(path: Path) -> str:
    """A file's text, without the link to a source map, which a browser's tools would request."""
    return re.sub(r"//# sourceMappingURL=.*", "", path.read_text(encoding="utf-8"))


def bundle(suffix: str) -> str:
    """All the assets of one kind, ".js" or ".css", as one text."""
    paths = [path for path in assets().values() if path.suffix == suffix]
    # The directive counts only at the very start of a script, and ours come after Leaflet.
    opening = '"use strict";\n' if suffix == ".js" else ""
    return opening + "\n".join(map(read_asset, paths))
