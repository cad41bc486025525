"""Sphinx's settings for the manual. Build it with `sphinx-build -W docs build/manual`."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

project = "routing"
extensions = ["myst_parser", "sphinx_copybutton", "repository_pages"]

# Headings get the anchors that code hosts give them, so that one link serves in both places.
myst_heading_anchors = 4
myst_enable_extensions = ["attrs_inline"]
# Typographic dashes would turn an option such as --map into something that cannot be typed.
smartquotes = False
highlight_language = "text"

html_theme = "furo"
html_title = "routing"
html_copy_source = False
html_show_copyright = False
html_use_index = False
html_search_scorer = str(Path(__file__).with_name("search_ranking.js"))
# Excerpts in search results have to be fetched, which a page that is opened from disk may not do.
html_show_search_summary = False
html_css_files = ["manual.css"]
html_static_path = ["manual.css"]
