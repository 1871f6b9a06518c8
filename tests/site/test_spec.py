"""spec/ is what the code says now, and has every item of both sources."""

import re
from pathlib import Path

import pytest

from bowsim.lean.package.status import recorded_status
from bowsim.lean.sources import hand_written
from bowsim.library import library_modules
from bowsim.site.catalogue import all_entries, catalogue
from bowsim.site.listings import Listings
from bowsim.site.markdown import spec_files
from bowsim.site.sources import BLUEPRINT, FLOAT_PAPER, SOURCES
from bowsim.site.trusted import primitives
from bowsim.testing import claims_in
from bowsim.translate.program import translate

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def chapters():
    return catalogue(
        library_modules(), recorded_status(ROOT / "lean_export", translate(library_modules()))
    )


def numbered(**counts):
    return {f"{kind} {k}" for kind, numbers in counts.items() for k in numbers}


def test_the_pages_are_not_stale(chapters):
    present = {page.name: page.read_text("utf-8") for page in (ROOT / "spec").glob("*.md")}
    assert present == {str(n): t for n, t in spec_files(chapters).items()}, "run `make generate`"


def test_every_numbered_item_is_listed():
    paper = numbered(Definition=range(1, 5), Theorem=range(1, 6), Lemma=range(6, 24))
    assert paper | numbered(Condition=[1], Equation=range(1, 15)) <= FLOAT_PAPER.items.keys()
    blueprint = numbered(Definition=[6, 7, 14, 35, 38], Lemma=[26, 28, 29, 30, 31])
    assert blueprint <= BLUEPRINT.items.keys() and len(BLUEPRINT.items) == 45


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_an_item_is_implemented_or_says_why_not(chapters, source):
    index = source.index([*all_entries(chapters), *primitives()])
    assert {place for place, citing in index.items() if not citing} == source.absent.keys()


def test_every_claim_is_there_and_all_that_lean_states_has_a_formula(chapters):
    entries = all_entries(chapters)
    assert {e.origin.target for e in entries if e.is_goal} == set(claims_in(*library_modules()))
    assert [entry.name for entry in entries if entry.lean and not entry.formula] == []


def test_the_site_finds_every_theorem_and_each_refutation_tells_its_counterexample(chapters):
    entries = [entry for entry in all_entries(chapters) if entry.theorems]
    listings = Listings(entries, hand_written(), "User")
    proofs = [proof for entry in entries for proof in listings.proofs(entry)]
    assert proofs and [proof.name for proof in proofs if not proof.theorem] == []
    assert [proof.name for proof in proofs if proof.is_denial and not proof.theorem.doc] == []


def test_every_link_leads_to_a_page_and_an_anchor():
    for page in (ROOT / "spec").glob("*.md"):
        text = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
        for target, anchor in re.findall(r"(?<!\\)\]\(([\w./-]*)(?:#([\w-]+))?\)", text):
            found = (page.parent / (target or page.name)).read_text("utf-8")
            headings = re.findall(r"^#+ (.*)", found.lower().replace(",", ""), re.MULTILINE)
            anchors = [
                *re.findall(r'name="(.*?)"', found),
                *(h.replace(" ", "-") for h in headings),
            ]
            assert not anchor or anchor in anchors, (page.name, target, anchor)
