import shutil

import pytest
from playwright.sync_api import sync_playwright

import bowsim

NO_NETWORK = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=NO_NETWORK)


@pytest.fixture
def page(browser):
    """A page on which an error, a failed request or a request off the disk fails the test."""
    page, faults = browser.new_context(offline=True).new_page(), []
    page.set_default_timeout(180_000)  # A large page is slow to lay out beside a Lean build.
    page.on("pageerror", faults.append)
    page.on("requestfailed", faults.append)
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request))
    yield page
    page.close()
    assert faults == []


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    return bowsim.blueprint(out=tmp_path_factory.mktemp("site"), lean=False).index.parent
