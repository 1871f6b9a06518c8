"""Every definition of the library that can be evaluated has the same values in Python and Lean."""

import sys

import pytest

import bowsim as bs
from bowsim.core.types import STATEMENT
from bowsim.lean.names import Names
from bowsim.library import library_modules
from bowsim.testing.cases import cases_of
from bowsim.testing.sources import NoCase, Seeded
from bowsim.translate.declarations import Function, Role
from bowsim.translate.program import translate
from bowsim.translate.typerules import is_static
from bowsim.translate.values import NoTermError
from support.agreement import Case, disagreements, proposition

pytestmark = pytest.mark.lean


@pytest.fixture(scope="module")
def program():
    return translate([*library_modules(), sys.modules[__name__]])


def can_be_evaluated(d):
    return (
        isinstance(d, Function)
        and d.role in (Role.DEFINITION, Role.METHOD, Role.SUBCLASS)
        and d.result != STATEMENT
        and not is_static(d.result)
    )


def some_cases(program, names, function, numbers, seeds, count):
    target = function.origin.target
    owner = function.owner and function.owner.type.head
    space = cases_of(target, numbers=numbers, max_size=3, owner=owner)
    found = []
    for seed in seeds:
        try:
            with bs.rational_exp():
                arguments = space.one(Seeded(seed))[0]
                case = Case(function, arguments, target(**arguments))
                if len(proposition(program, names, case)) < 6000 and case not in found:
                    found.append(case)
        except (NoCase, NoTermError, bs.BowsimError, ArithmeticError, ValueError):
            continue  # Lean is promised to agree only where Python returns
        if len(found) == count:
            break
    return found


@pytest.mark.parametrize(
    ("numbers", "count"),
    [
        (bs.RATIONALS, 2),
        pytest.param(bs.RATIONALS, 12, marks=pytest.mark.sweep),
        pytest.param(bs.FloatFormat(2, 4), 12, marks=pytest.mark.sweep),
    ],
    ids=str,
)
def test_every_definition_agrees(program, tabulated_library, numbers, count):
    names = Names(program)
    functions = list(filter(can_be_evaluated, program.declarations))
    cases = [
        c for f in functions for c in some_cases(program, names, f, numbers, range(200), count)
    ]
    compared = {case.function for case in cases}
    print([f.origin.name for f in functions if f not in compared], len(cases))
    assert disagreements(tabulated_library, program, cases) == []
