"""The manual's examples run as they are written."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import routing
from docs import generate_api
from routing.cli import main
from routing.support.progress import logger

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES_WITH_LINKS = [*PAGES, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/api/*.md"))]
ONLINE_OR_ENDLESS = re.compile(
    r"--region|--place|--scheduler|nominatim|from_region|from_place|^ serve\b"
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def without_timings(text):
    return re.sub(r"[\d.]+ ms", "", text)


@pytest.mark.sampled(every=10)
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logger, "handlers", [])
    names = {}
    for code in blocks(page, "python"):
        # A kernel must stand in a file, so the architecture's example has a test of its own.
        if not ONLINE_OR_ENDLESS.search(code) and "@add_trip" not in code:
            exec(code, names)
    script = "".join(blocks(page, "sh")).replace("\\\n", " ")
    for line in re.findall(r"(?:^|\.venv/bin/)routing (.*)", script, re.MULTILINE):
        if not ONLINE_OR_ENDLESS.search(f" {line}"):
            with pytest.raises(SystemExit) as ending:
                main(shlex.split(line, comments=True))
            assert ending.value.code == 0, line
    if page.name.startswith("tutorial-"):
        printed = without_timings(capsys.readouterr().out)
        for shown in blocks(page, "text"):
            assert without_timings(shown) in printed


@pytest.mark.parametrize("page", PAGES_WITH_LINKS, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings
            ]


def test_the_front_page_lists_every_page():
    """Its tables are also the navigation of the site."""
    index = (ROOT / "docs/index.md").read_text()
    listed = re.findall(r"^\| \[[^]]+\]\(([^)]+)\)", index, re.MULTILINE)
    assert sorted(["index.md", *listed]) == sorted(page.name for page in ROOT.glob("docs/*.md"))


def test_the_reference_is_current_and_has_every_public_class():
    for file, text in generate_api.pages().items():
        assert file.read_text("utf-8") == text, "Run docs/generate_api.py"
    public = {*routing.__all__, *routing.spaces.__all__} - {"CAR", "TRUCK", "BIKE", "FOOT"}
    assert public <= {kind.name for _, kind in generate_api.classes()}


def test_every_public_method_documents_its_parameters():
    lacking = []
    for _, kind in generate_api.classes():
        shared = re.findall(r"`(\w+)`", kind.docstring.value)
        for method in (member for member in generate_api.members(kind) if member.is_function):
            text = method.docstring.value if method.docstring else ""
            listed = re.findall(r"^ {4}([\w, ]+):", text, re.MULTILINE)
            named = {
                "self",
                "cls",
                *shared,
                *re.findall(r"[`(](\w+)", text),
                *" ".join(listed).replace(",", "").split(),
            }
            others = [each.name for each in method.parameters if each.name not in named]
            if others or not text:
                lacking.append(f"{kind.name}.{method.name}: {others}")
    assert lacking == []
