"""Names in Lean text lead to the declarations that Lean takes them for."""

import json
import re

import pytest

from bowsim.lean.print.names import LIBRARY
from bowsim.lean.sources import PROOFS, Module, hand_written, module_path, reached
from bowsim.library import library_modules
from bowsim.site.catalogue import all_entries, catalogue
from bowsim.site.lean_names import LeanNames, LeanText

FIRST = """
namespace A.B
end B
def Even (n : Nat) : Prop := n % 2 = 0
/-- Twice `n`. -/
theorem Even.double (n : Nat) : Even (2 * n) := by simp [Even]
private theorem hidden : True := trivial
theorem bound : True := hidden
end A
"""
SECOND = """
open A
/- theorem bound : False := "Even" -/
theorem user (bound : Even 2) : Even 4 := by
  have := bound.double -- Even
  exact hidden A.bound Nat.double later
theorem later : True := trivial
"""


def test_comments_local_names_and_private_ones_are_not_links():
    names = LeanNames({"One": Module((), "", FIRST), "Two": Module(("One",), "", SECOND)}, [])
    found = [(SECOND[a:b], target.name) for a, b, target in names.uses(names.declared("user"))]
    even = ("Even", "A.Even")
    assert found == [even, even, ("double", "A.Even.double"), ("A.bound", "A.bound")]
    assert names.declared("A.Even.double").doc == "Twice ``n``."
    assert names.declared("A.bound").doc == "" and names.declared("bound") is None


def agreement(names, module, references):
    """For each link in a module, whether Lean has the same name there; and how many it has."""
    file, lean = names.files[module], {}
    for key, found in references.items():
        name = re.sub(r"^_private\..*?\.0\.", "", json.loads(key).get("c", {}).get("n", ""))
        if names.declared(name):
            lean |= {(line + 1, end): name for _, _, line, end, *_ in found["usages"]}
    links = []
    for command in file.commands:
        for _, end, target in names.uses(command):
            before = file.text[file.text.rfind("\n", 0, end) + 1 : end]
            place = file.line_at(end), len(before.encode("utf-16-le")) // 2
            links.append(lean.get(place) == target.name)
    return links, len(lean)


@pytest.mark.sweep
@pytest.mark.lean
def test_the_librarys_links_are_those_of_leans_own_index(toolchain, lean_library):
    toolchain.lake(lean_library, "build", "Proofs")
    entries = all_entries(catalogue(library_modules(), {}))
    names = LeanNames(hand_written(), [LeanText("", e.lean_text, LIBRARY) for e in entries])
    links, uses = [], 0
    for module in reached([PROOFS], hand_written()):
        index = lean_library / ".lake/build/lib/lean" / module_path(module).with_suffix(".ilean")
        found, count = agreement(names, module, json.loads(index.read_bytes())["references"])
        links, uses = links + found, uses + count
    assert sum(links) > 0.98 * len(links) and sum(links) > 0.8 * uses
