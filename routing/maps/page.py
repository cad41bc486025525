"""A folium map that holds everything it needs: Leaflet, the drawing code and the data."""

import base64
import html
import json
import os
import re
from collections.abc import Iterator, Sequence
from functools import cache, partial
from importlib.resources import files
from typing import Any

import folium
import jinja2
from branca.element import Element, MacroElement
from folium.template import Template

from routing.languages import Wording
from routing.maps.content import PageContent
from routing.maps.static_files import LEAFLET_DIR, STATIC_DIR, assets, read_asset
from routing.storage.files import PAGE_SUFFIXES, replacing, require_suffix
from routing.support.arguments import checked_flag

_NOTEBOOK_HEIGHT = "640px"


class Page(folium.Map):  # type: ignore[misc]
    """A saved page. Its first panel is folium's own map, so layers that users add appear there."""

    glyphicons_css = ""  # folium's own would name fonts on another host

    def __init__(self, content: PageContent, tiles: bool) -> None:
        south, west, north, east = self._bounds = content.scenes[0]["bounds"]
        centre = (south + north) / 2, (west + east) / 2
        super().__init__(centre, tiles=None, zoom_control=False, font_size="13px")
        self.default_js: list[tuple[str, str]] = []
        self.default_css: list[tuple[str, str]] = []
        figure = self.get_root()
        figure.title, figure.height = html.escape(content.title), _NOTEBOOK_HEIGHT
        self._viewer = _Viewer(content, checked_flag("tiles", tiles))
        self.add_child(self._viewer)

    def add_notes(self, caption: str, notices: Sequence[str]) -> None:
        """Show those of the notices that the page lacks, and the caption if it has none."""
        content = self._viewer.content
        self._viewer.content = content._replace(
            caption=content.caption or caption,
            notices=list(dict.fromkeys([*content.notices, *notices])),
        )

    def render(self, **kwargs: Any) -> None:
        """Add Leaflet and the drawing code to the page's head, and render as folium does."""
        self.get_root().header.add_child(_Verbatim(_inlined_assets()), name="leaflet")
        if any(isinstance(element, folium.Icon) for element in _descendants(self)):
            self._link_icon_fonts()
        super().render(**kwargs)

    def save(self, outfile: Any, close_file: bool = True, **kwargs: Any) -> None:
        """Write the page to a binary file object, or to an .html path, whole or not at all."""
        if not isinstance(outfile, str | bytes | os.PathLike):
            super().save(outfile, close_file, **kwargs)
            return
        path = os.fsdecode(outfile)
        require_suffix(path, PAGE_SUFFIXES)
        with replacing(path) as draft, draft.open("wb") as stream:
            super().save(stream, **kwargs)

    def _get_self_bounds(self) -> list[list[float]]:
        """The box that folium's `get_bounds` reports for this map."""
        return [self._bounds[:2], self._bounds[2:]]

    def _link_icon_fonts(self) -> None:
        """A user's `folium.Icon` needs files that only folium's usual hosts have."""
        for name, url in folium.Map.default_js:
            if name.startswith("awesome"):
                self.add_js_link(name, url)
        for name, url in folium.Map.default_css:
            if name.startswith(("awesome", "glyphicons")):
                self.add_css_link(name, url)
        self.glyphicons_css = getattr(folium.Map, "glyphicons_css", "")


class _Verbatim(Element):  # type: ignore[misc]
    """Text that goes into the page as it is. Folium would run a macro's output through Jinja."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def render(self, **kwargs: Any) -> str:
        return self.text


class _Viewer(MacroElement):  # type: ignore[misc]
    """The content as JSON, its form without scripts, and the call that starts the viewer."""

    _template = Template(
        """{% macro script(this, kwargs) %}
        var {{ this.get_name() }} = showSavedPage({{ this._parent.get_name() }}, "{{ this.id }}");
        {% endmacro %}"""
    )

    def __init__(self, content: PageContent, tiles: bool) -> None:
        super().__init__()
        self._name = "Viewer"
        self.id = f"{self.get_name()}_content"
        self.content, self.tiles = content, tiles

    def render(self, **kwargs: Any) -> None:
        wording = self.content.wording
        fields = self.content._asdict() | {
            "tiles": self.tiles,
            "wording": {"language": wording.language, "units": wording.units},
            "directions_heading": wording.text("Directions"),
        }
        # Without "<", nothing in a name can end the script element.
        as_json = json.dumps(fields, allow_nan=False).replace("<", r"\u003c")
        plain_html = _plain_template().render(
            fields, text=wording.text, length=partial(_length_text, wording)
        )
        script = f'<script type="application/json" id="{self.id}">{as_json}</script>'
        self.get_root().html.add_child(_Verbatim(plain_html + script), name=self.id)
        super().render(**kwargs)


def _descendants(element: Element) -> Iterator[Element]:
    for child in element._children.values():
        yield child
        yield from _descendants(child)


@cache
def _plain_template() -> jinja2.Template:
    source = files(__package__).joinpath("plain.html").read_text(encoding="utf-8")
    template: jinja2.Template = jinja2.Template(source, autoescape=True)
    return template


def _length_text(wording: Wording, metres: float | None) -> str:
    return f"({wording.distance(metres)})" if metres else ""


@cache
def _inlined_assets() -> str:
    """All scripts and style sheets as HTML elements, with Leaflet's images inside them."""
    parts = []
    for path in [*assets().values(), STATIC_DIR / "saved.css", STATIC_DIR / "saved.js"]:
        text = re.sub(r"\bimages/[\w-]+\.png", _leaflet_image, read_asset(path))
        tag = "style" if path.suffix == ".css" else "script"
        parts.append(f"<{tag}>{text}</{tag}>")
    return "\n".join(parts)


def _leaflet_image(name: re.Match[str]) -> str:
    """The image whose path was matched, as a data URL."""
    return (
        "data:image/png;base64," + base64.b64encode((LEAFLET_DIR / name[0]).read_bytes()).decode()
    )
