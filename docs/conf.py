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
html_css_files = ["manual.css"]
html_static_path = ["manual.css"]
