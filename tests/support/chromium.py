"""Fixtures that drive a real Chromium, whose pages may reach only this machine."""

import shutil
from urllib.parse import urlsplit

import pytest

from tests.support.requirements import skip_outside_ci

_PROGRAM_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


def launch(playwright):
    """Start the Chromium on PATH. Returns None if there is none."""
    path = next(filter(None, map(shutil.which, _PROGRAM_NAMES)), None)
    return path and playwright.chromium.launch(executable_path=path, args=_FLAGS)


@pytest.fixture(scope="session")
def browser():
    """One Chromium for the whole run. Most tests want `page` instead."""
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        skip_outside_ci("needs playwright")
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        if not chromium:
            skip_outside_ci("needs Chromium on PATH")
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    """A tab that fails the test on any script error.

    Requests to other hosts are aborted, and their URLs are listed in `page.outside_requests`.
    """
    context = browser.new_context(viewport={"width": 1280, "height": 800})
    tab = context.new_page()
    tab.outside_requests, errors = [], []

    def is_outside(url):
        parts = urlsplit(url)
        return parts.scheme != "file" and parts.hostname not in _LOOPBACK

    def refuse(route):
        tab.outside_requests.append(route.request.url)
        route.abort()

    context.route(is_outside, refuse)
    tab.on("pageerror", lambda error: errors.append(error.stack or error.message))
    yield tab
    context.close()
    assert not errors
