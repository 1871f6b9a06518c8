"""The library's site, as a reader uses it in a browser: from a folder, with no network."""

import html
import re
from urllib.parse import urldefrag

import pytest

pytestmark = pytest.mark.xdist_group("site")

PHONE = {"width": 390, "height": 800}


@pytest.fixture
def visit(page, site):
    return lambda address: page.goto(f"{site.as_uri()}/{address}")


def found(page):
    return page.locator(".index tbody tr:not([hidden]) td:first-child").all_text_contents()


def faded(page):
    return page.locator(".node.faded").count()


def focused(page):
    return page.evaluate("document.activeElement.getAttribute('href')")


SETTLED = """async () => {
    await document.fonts.ready;
    for (const _ of "ab") await new Promise(requestAnimationFrame);
}"""
UNSIGNED = """[...document.querySelectorAll("pre, .formula, .frame, nav")]
    .filter((each) => each.checkVisibility() && each.scrollWidth > each.clientWidth + 1)
    .filter((each) => !getComputedStyle(each.parentElement, "::after").content.includes("›"))
    .map((each) => each.textContent.slice(0, 60))"""


@pytest.mark.parametrize("width", [1400, 390])
def test_every_page_fits_the_window_or_says_that_it_scrolls(page, site, width):
    page.set_viewport_size({"width": width, "height": 800})
    for file in sorted(site.glob("*.html")):
        page.goto(file.as_uri(), wait_until="load")
        page.evaluate(SETTLED)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, file.name
        assert page.evaluate(UNSIGNED) == [], file.name
        assert [text for text in page.locator("math").all_text_contents() if "\\" in text] == []


@pytest.mark.parametrize(("width", "beside"), [(1400, True), (390, False)])
def test_python_and_lean_stand_side_by_side_where_there_is_room(page, site, width, beside):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((site / "attention.html").as_uri() + "#softmax")
    python, lean = (figure.bounding_box() for figure in page.locator("#softmax .code figure").all())
    assert (python["y"] == lean["y"]) == beside
    assert page.locator("#softmax mfrac").first.bounding_box()["height"] > 20


def test_all_floats_are_told_from_the_finite_ones_by_letters(page, visit):
    page.set_viewport_size(PHONE)
    visit("floats.html")
    assert "X,Y∈𝔽ext" in page.text_content("#preserves-similarity .formula")
    assert page.locator("mover").count() == 0


def test_every_link_leads_to_a_page_and_an_anchor(site):
    texts = {file: file.read_text("utf-8") for file in site.rglob("*.html")}
    anchors = {file: {"", *re.findall(r' id="(.*?)"', text)} for file, text in texts.items()}
    for file, text in texts.items():
        for link in set(re.findall(r'<a [^>]*?href="(.*?)"', text)):
            target, anchor = urldefrag(html.unescape(link))
            assert anchor in anchors[(file.parent / (target or file.name)).resolve()], (file, link)
        assert 'corrections.html#"' not in text, "a correction must name what is tagged corrected"


def test_a_theorem_leads_to_its_proof_and_on_to_its_lemmas(page, visit):
    visit("floats.html#preserves-similarity")
    proof = page.locator("#preserves-similarity .proof")
    assert proof.locator("pre .kn, pre .k").first.inner_text() == "theorem"
    assert re.fullmatch(r"Bowsim/Proofs/.*\.lean:\d+", proof.locator("figcaption a").inner_text())
    proof.get_by_role("link", name="preserves_similarity_sharply").click()
    page.wait_for_load_state()
    assert page.inner_text(":target").startswith("theorem preserves_similarity_sharply")
    page.get_by_role("link", name="similar_iff_tokensMatch").first.click()
    page.wait_for_load_state()
    assert "theorem similar_iff_tokensMatch" in page.inner_text(":target")


def test_a_false_claim_shows_its_counterexample(page, visit):
    visit("floats.html")
    assert "(8 ⊕ 1) ⊕ 1 is 8" in page.inner_text("#addition-associates .counterexample")


def test_the_tag_corrected_leads_to_its_correction(page, visit):
    visit("constructions.html")
    page.locator("#ladder-test-is-exact h3").get_by_role("link", name="corrected").click()
    page.wait_for_url("**/corrections.html#*")
    assert page.inner_text(":target").startswith("Lemma 19, omitted proof")
    page.locator(":target").get_by_role("link", name="ladder_test_is_exact").click()
    page.wait_for_url("**/constructions.html#ladder-test-is-exact")


def test_the_sign_of_scrolling_follows_the_reader(page, visit):
    page.set_viewport_size(PHONE)
    visit("graph.html")
    frame = page.locator(".scrolls.more-right:not(.more-left) > .frame").first.element_handle()
    frame.evaluate("frame => frame.scrollTo(frame.scrollWidth, 0)")
    page.wait_for_selector(".scrolls.more-left:not(.more-right) > .frame")


def test_a_phone_has_its_navigation_in_a_menu(page, visit):
    page.set_viewport_size(PHONE)
    visit("algebra.html")
    assert not page.is_visible("nav")
    page.get_by_role("button", name="Contents").click()
    boxes = [link.bounding_box() for link in page.locator("nav a").all()]
    assert all(0 <= box["x"] < box["x"] + box["width"] <= PHONE["width"] for box in boxes)
    page.click("nav ul ul a")
    page.wait_for_url("**/*#module-*")
    assert not page.is_visible("nav")


def test_a_box_lights_all_that_it_rests_on_until_the_focus_leaves(page, visit):
    visit("graph.html#floats--preserves-similarity")
    graph = page.locator("svg.graph:has(:focus)")
    lit = graph.locator(".node:not(.faded)").evaluate_all("all => all.map(a => a.href.baseVal)")
    assert "algebra.html#matmul" in lit and "floats.html#swap-equivariant" not in lit
    assert faded(page) > 0
    page.focus("input[name=q]")
    assert faded(page) == 0


def test_a_graph_says_status_without_colour_and_counts_what_it_leaves_out(page, visit):
    visit("graph.html")
    assert page.text_content("#floats--preserves-similarity text") == "○ preserves_similarity"
    assert "○ not checked" in page.inner_text(".counts")
    for chapter in ("algebra", "similarity"):
        visit(f"{chapter}.html")
        crowded = page.locator("article:has(.node.dashed)")
        if crowded.count():
            break
    drawn = crowded.first.locator(".node text").all_text_contents()
    more = [int(text.split()[1]) for text in drawn if re.fullmatch(r"and \d+ more", text)]
    assert len(drawn) - 1 - len(more) + sum(more) == crowded.first.locator("dd a").count()


def test_any_box_is_a_few_keys_away(page, visit):
    visit("graph.html")
    page.keyboard.press("Tab")
    assert page.inner_text(":focus") == "Skip to the content"
    for key in ("Enter", "Tab", *"valid_bow", "Enter"):
        page.keyboard.press(key)
    assert focused(page) == "similarity.html#valid-bow"
    page.keyboard.press("ArrowLeft")
    assert focused(page) == "similarity.html#bow"
    assert page.locator(".node:not([tabindex='-1'])").count() == page.locator(".graph").count()
    page.keyboard.press("Enter")
    page.wait_for_url("**/similarity.html#bow")


def test_the_search_puts_what_is_meant_first(page, visit):
    visit("index.html")
    firsts = {
        "lemma 26": "entry_is_bow_coordinate",
        "Condition 1": "FloatFormat.condition_one",
        "sqrt": "sqrt",
        "softmax": "softmax",
        "not_addition_associates": "addition_associates",
        "similar_iff_tokensMatch": "Bowsim.similar_iff_tokensMatch",
        "theorem 2": "preserves_similarity",
    }
    for query, first in firsts.items():
        page.fill("input[name=q]", query)
        assert found(page)[:1] == [first], query
    page.fill("input[name=q]", "lemma 2")
    assert "entry_is_bow_coordinate" not in found(page)


def test_back_and_reload_keep_the_query_and_the_filter(page, visit):
    visit("index.html")
    page.fill("input[name=q]", "softmax")
    everything = found(page)
    page.select_option("select", "defined")
    defined = found(page)
    assert defined and set(defined) < set(everything)
    page.click(".index tr:not([hidden]) a")
    page.wait_for_url("**/*.html#*")
    for move in (page.go_back, page.reload):
        move()
        assert found(page) == defined and page.input_value("input[name=q]") == "softmax"
