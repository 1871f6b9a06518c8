from typing import Annotated

import pytest
from annotated_types import Ge

from bowsim import claim, decreases, ensures, invariant
from bowsim.lean.package.status import LeanGoal
from bowsim.lean.print.names import Names
from bowsim.proving.attempts import scripts_for
from bowsim.translate.program import translate


def plain(xs: list[int]) -> int:
    ensures(lambda result: result != 7)
    total = 0
    for x in xs:
        invariant(total != 7)
        total += x
    return total


def bounded(n: Annotated[int, Ge(0)]) -> int:
    ensures(lambda result: result >= 0)
    return n


@claim
def passes_any_argument(n: int) -> bool:
    return bounded(n) == n


def same(n: int) -> int:
    ensures(lambda result: result != 7)
    return n


@claim
def drops_a_result(n: int) -> bool:
    same(n)
    return True


def measure_of_a_for(n: int) -> int:
    for _ in range(n):
        decreases(1)
    return n


def two_measures(n: int) -> int:
    while n > 0:
        decreases(1)
        decreases(n)
        n -= 1
    return n


def assigns_in_its_test(i: int) -> int:
    while (i := i + 1) < 2:
        invariant(i < 2)
    return i


def guard_comes_first(n: int) -> int:
    for i in range(n):
        if i < 0:
            raise ValueError
        invariant(i < n)
    return n


def stated(target):
    program = translate([target])
    return program.find(target), Names(program), program.goals


@pytest.mark.parametrize(
    "target",
    [
        passes_any_argument,
        drops_a_result,
        measure_of_a_for,
        two_measures,
        assigns_in_its_test,
        guard_comes_first,
    ],
)
def test_a_check_that_lean_does_not_show_keeps_a_goal_from_being_proved(target):
    assert LeanGoal.of(*stated(target)).unchecked


def test_an_invariant_at_the_head_is_shown_and_never_folded_away():
    goal, names, goals = stated(plain)
    assert not LeanGoal.of(goal, names, goals).unchecked
    assert not any("+induction" in tactic for tactic, _ in scripts_for(goal, names, {}, goals))
