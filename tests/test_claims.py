"""Every claim of the library holds, or is refuted if it is marked false."""

import math
import runpy
from pathlib import Path

import pytest

from bowsim.core.marks import mark_of
from bowsim.floats import rounding, theorems
from bowsim.library import library_modules
from bowsim.testing import claim_tests

test_the_library = claim_tests(*library_modules(), budget=math.inf)


@pytest.mark.parametrize(
    "claim",
    [
        rounding.addition_associates,
        theorems.float_permutation_equivariant,
        theorems.preserves_similarity_sooner,
    ],
    ids=lambda claim: claim.__name__,
)
def test_a_false_claim_is_given_no_counterexample_and_so_is_refuted_by_search(claim):
    assert mark_of(claim).false and mark_of(claim).examples is None


def test_each_fault_of_the_script_still_has_its_one_place():
    root = Path(__file__).parents[1]
    for fault in runpy.run_path(str(root / "scripts" / "plant_faults.py"))["FAULTS"]:
        assert (root / "src/bowsim" / fault.file).read_text("utf-8").count(fault.old) == 1, fault
