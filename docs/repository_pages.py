"""A Sphinx extension that makes a site of pages that are written to be read in the repository.

The pages are plain Markdown, without Sphinx's directives. This adds what a site needs:

- The navigation is read from the tables of index.md, so that the pages are listed only once.
- A link to a source file leads to a highlighted copy of that file, and a link to a package leads
  to its `__init__.py`. So the site needs no code host.
- changelog.md shows the text of CHANGELOG.md.
"""

import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

import pygments
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_for_filename
from sphinx.application import Sphinx

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
CHANGELOG = ROOT / "CHANGELOG.md"

_LINK_UPWARD = re.compile(r"\]\((\.\./[^)#]+)(#[^)]*)?\)")
_PAGE_IN_FIRST_COLUMN = re.compile(r"^\| \[([^]]+)\]\(([\w/-]+)\.md\)", re.MULTILINE)
_PAGES_WITH_SUBPAGES = ("index", "api")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _adapt_page)
    app.connect("html-collect-pages", _source_pages)
    return {"parallel_read_safe": True}


def _adapt_page(app: Sphinx, name: str, source: list[str]) -> None:
    """Change a page's text as Sphinx reads it. `source` holds that text as its only item."""
    if name == "changelog":
        app.env.note_dependency(CHANGELOG)
        source[0] = CHANGELOG.read_text("utf-8").replace("](docs/", "](")
    page = DOCS / f"{name}.md"
    source[0] = _LINK_UPWARD.sub(lambda link: _link_on_site(page, link), source[0])
    if name in _PAGES_WITH_SUBPAGES:
        source[0] = _with_navigation(source[0], has_captions=name == "index")


def _with_navigation(text: str, has_captions: bool) -> str:
    """Put a hidden table of contents under the title for each section that has a table of pages."""
    directives = []
    for section in re.split(r"^#+ ", text, flags=re.MULTILINE):
        if entries := _PAGE_IN_FIRST_COLUMN.findall(section):
            caption = [f":caption: {section.splitlines()[0]}"] if has_captions else []
            lines = [f"{title} <{name}>" for title, name in entries]
            directives += ["```{toctree}", ":hidden:", *caption, "", *lines, "```", ""]
    title, body = text.split("\n", 1)
    return "\n".join([title, "", *directives, body])


def _link_on_site(page: Path, link: re.Match[str]) -> str:
    to_top = "../" * len(page.relative_to(DOCS).parent.parts)
    if (page.parent / link[1]).resolve() == CHANGELOG:
        return f"]({to_top}changelog.md{link[2] or ''})"
    if file := _source_file(page, link):
        # The class keeps Sphinx from looking for the target among the Markdown pages.
        return f"]({to_top}source/{file.relative_to(ROOT).as_posix()}.html){{.external}}"
    return link[0]


def _source_file(page: Path, link: re.Match[str]) -> Path | None:
    """The file outside the manual that a link stands for. Sphinx reports a link that has none."""
    target = (page.parent / link[1]).resolve()
    file = target / "__init__.py" if target.is_dir() else target
    return file if file.is_file() and not file.is_relative_to(DOCS) else None


def _source_pages(app: Sphinx) -> Iterator[tuple[str, dict[str, str], str]]:
    files = {
        file
        for page in DOCS.rglob("*.md")
        for link in _LINK_UPWARD.finditer(page.read_text("utf-8"))
        if (file := _source_file(page, link)) and file != CHANGELOG
    }
    for file in sorted(files):
        path = file.relative_to(ROOT).as_posix()
        lexer = get_lexer_for_filename(file.name)
        code = pygments.highlight(file.read_text("utf-8"), lexer, HtmlFormatter())
        body = f"<h1>{escape(file.name)}</h1><p><code>{escape(path)}</code></p>{code}"
        yield f"source/{path}", {"title": path, "body": body}, "page.html"
