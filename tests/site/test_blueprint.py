"""The site: its status, and how a browser shows it from a folder with no network."""

import json
import shutil

import pytest
from playwright.sync_api import sync_playwright

import bowsim

pytestmark = pytest.mark.xdist_group("site")

MARKUP = (
    '<script>window.ran = 1</script> <img src=x onerror="window.ran = 1"> $x$ \\\\alpha {{ 7*7 }}'
)
SOURCE = f"""
'''{MARKUP}'''
import bowsim as bs

@bs.definition(source='''{MARKUP}''')
def größe(_x_: int, text: str) -> int:
    '''{MARKUP}'''
    return _x_ if text == '''{MARKUP}''' else 0

@bs.claim(tries=10)
def is_itself(x: int) -> bool:
    return größe(x, "") == größe(x, "")

@bs.claim
def is_positive(x: int) -> bool:
    return größe(x, "") > 0
"""
NO_NETWORK = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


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
    page.on("pageerror", faults.append)
    page.on("requestfailed", faults.append)
    page.on("request", lambda request: request.url.startswith("file:") or faults.append(request))
    yield page
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return bowsim.blueprint(out=tmp_path_factory.mktemp("site"), lean=False).index.parent


@pytest.fixture
def blueprint(cli, tmp_path):
    (tmp_path / "sizes.py").write_text(SOURCE, "utf-8")
    command = "blueprint", "sizes.py", "--out", "site", "--json"
    return lambda *options, **more: cli(*command, *options, cwd=tmp_path, **more)


def statuses(done):
    assert done.returncode == 0, done.stderr
    return [claim["status"] for claim in json.loads(done.stdout)["claims"]]


@pytest.mark.parametrize("width", [1400, 380])
def test_every_page_fits_the_window_and_typesets_its_formulas(page, site, width):
    page.set_viewport_size({"width": width, "height": 800})
    for file in sorted(site.glob("*.html")):
        page.goto(file.as_uri(), wait_until="load")
        page.evaluate("document.fonts.ready")
        assert page.evaluate("document.documentElement.scrollWidth") <= width, file.name
        assert [text for text in page.locator("math").all_text_contents() if "\\" in text] == []


@pytest.mark.parametrize(("width", "beside"), [(1400, True), (380, False)])
def test_python_and_lean_stand_side_by_side_where_there_is_room(page, site, width, beside):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((site / "attention.html").as_uri() + "#softmax")
    python, lean = (figure.bounding_box() for figure in page.locator("#softmax figure").all())
    assert (python["y"] == lean["y"]) == beside
    assert page.locator("#softmax mfrac").first.bounding_box()["height"] > 20


def test_the_index_is_searched_and_the_graph_leads_to_an_entry(page, site):
    page.goto((site / "index.html").as_uri())
    page.fill("input[name=q]", "lemma 26")
    assert page.locator("tr[data-words]:visible a").all_text_contents() == [
        "entry_is_bow_coordinate"
    ]
    page.goto((site / "graph.html").as_uri())
    page.click("a.node[href='similarity.html#valid-bow']")
    page.wait_for_load_state("load")
    assert "bow" in page.locator("#valid-bow dd").first.inner_text().split()


def test_users_text_stays_text(page, blueprint, tmp_path):
    blueprint("--no-lean")
    for file in (tmp_path / "site").glob("*.html"):
        page.goto(file.as_uri())
        assert page.evaluate("window.ran") is None and page.locator("img").count() == 0
    page.goto((tmp_path / "site" / "sizes.html").as_uri())
    assert page.locator("article p").first.inner_text() == MARKUP.replace("\\\\", "\\")


def test_without_lean_a_claim_is_not_checked(blueprint, tmp_path):
    done = blueprint(env=dict.fromkeys(["PATH", "XDG_CACHE_HOME", "ELAN_HOME"], str(tmp_path)))
    assert statuses(done) == ["not-checked"] * 2 and "lean install" in done.stderr
    assert "2 not checked" in (tmp_path / "site" / "index.html").read_text("utf-8")


@pytest.mark.lean
def test_status_comes_from_the_users_package_and_a_stale_one_is_refused(cli, blueprint, tmp_path):
    cli("export", "sizes.py", "--out", "lean", cwd=tmp_path)
    stub = tmp_path / "lean" / "User" / "Proofs" / "IsItself.lean"
    stub.write_text(stub.read_text("utf-8").replace("sorry", "exact fun _ => rfl"), "utf-8")
    assert statuses(blueprint("--package", "lean")) == ["proved", "refuted"]
    assert 'class="node proved"' in (tmp_path / "site" / "graph.html").read_text("utf-8")

    (tmp_path / "sizes.py").write_text(SOURCE.replace("else 0", "else 1"), "utf-8")
    done = blueprint("--package", "lean")
    assert done.returncode == 2 and "Sizes.lean is out of date" in done.stderr
