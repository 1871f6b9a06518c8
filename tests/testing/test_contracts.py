"""`check` on functions that have contracts, on constraints, and on cases that do not end."""

import signal
import sys
from collections import Counter, defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from types import ModuleType, SimpleNamespace
from typing import Annotated

import pytest
from annotated_types import Ge, Gt, Interval, MinLen, MultipleOf, Predicate

import bowsim as bs
from bowsim import decreases, ensures, invariant, requires
from bowsim.testing import Suite, check, claims_in, goals_in, limits, occurrence_suite, trial


def search(xs: list[int], x: int) -> int | None:
    requires(xs == sorted(xs))
    ensures(lambda i: x not in xs if i is None else xs[i] == x)
    low, high = 0, len(xs)
    while low < high:
        invariant(x not in xs[:low] + xs[high:])
        decreases(high - low)
        middle = (low + high) // 2
        if xs[middle] == x:
            return middle
        low, high = (middle + 1, high) if xs[middle] < x else (low, middle)
    return None


def half(n: int) -> int:
    requires(n >= 0)
    ensures(lambda result: 2 * result == n)
    return n // 2


def total(xs: list[int]) -> int:
    result = 0
    for i in range(len(xs)):
        invariant(result == sum(xs[:i]))
        result += abs(xs[i])
    return result


@cache
def countdown(n: int) -> int:
    requires(n >= 0)
    return 0 if n == 0 else countdown(n - 2)


def stuck(n: int) -> int:
    while n > 0:
        decreases(n)
        n -= n % 2
    return n


def last(xs: deque[int]) -> int:
    requires(len(xs) > 0)
    xs.pop()
    return xs.pop()


def sign(n: int) -> int:  # noqa: RET503
    requires(n != 0)
    if n > 0:
        return 1


@dataclass(frozen=True)
class Account:
    balance: int

    def withdraw(self, amount: int) -> int:
        requires(0 <= amount <= self.balance + 1)
        ensures(lambda left: left >= 0)
        return self.balance - amount


def test_a_function_that_keeps_its_contract_holds_on_the_cases_that_it_requires():
    report = check(search, tries=60)
    assert report.passed and 60 <= report.met < report.tried


@pytest.mark.parametrize(
    ("function", "case", "failure", "line", "says"),
    [
        (half, {"n": 1}, "broke a postcondition", 2, "`2 * result == n` is false, with n = 1"),
        (total, {"xs": [-1]}, "broke an invariant", 3, "is false after the loop"),
        (countdown, {"n": 1}, "broke a precondition", 3, "`n >= 0` is false, with n = -1"),
        (stuck, {"n": 2}, "did not decrease its measure", 2, "and was 2 before"),
        (last, {"xs": deque([0])}, "raised", 3, "IndexError"),
        (sign, {"n": -1}, "returned None", None, "promises a value"),
        (Account.withdraw, {"self": Account(0), "amount": 1}, "broke a postcondition", 2, "= -1"),
    ],
)
def test_a_failure_has_its_least_input_what_it_did_and_its_line(
    function, case, failure, line, says
):
    report = check(function)
    first = getattr(function, "__wrapped__", function).__code__.co_firstlineno
    assert (report.counterexample, report.failure) == (case, failure) and says in report.error
    assert report.line == (line and first + line)


def test_a_claim_that_calls_a_function_outside_its_precondition_is_refuted():
    @bs.claim
    def halves(n: int) -> bool:
        return half(2 * n) == n

    report = check(halves)
    assert (report.counterexample, report.failure) == ({"n": -1}, "broke a precondition")


def test_a_modules_goals_are_its_own_claims_functions_and_methods():
    module = ModuleType(__name__)
    vars(module).update(a=half, b=countdown, c=Account, again=half, other=check, number=3)
    assert goals_in(module) == [half, countdown, Account.withdraw] and claims_in(module) == []
    assert [report.name for report in Suite((search, half)).check(tries=20).failures] == ["half"]


def test_a_suite_keeps_to_the_precondition_of_its_function_and_holds_it_to_the_rest():
    def occurs(document, keyword):
        requires(document != "")
        return document[0] == keyword

    def boasts(document, keyword):
        ensures(lambda found: found)
        return keyword in document

    assert occurrence_suite(occurs).check(tries=20)
    assert occurrence_suite(boasts).check(tries=20).failures[0].failure == "broke a postcondition"


@pytest.mark.parametrize("container", [Counter[str], defaultdict[int, int], tuple[list[int], int]])
def test_a_counterexample_is_as_it_was_before_the_call_changed_it(container):
    @bs.claim
    def empties(x: container) -> bool:
        inner = x[0] if isinstance(x, tuple) else x
        size = len(inner)
        inner.clear()
        return size == 0

    found = check(empties).counterexample["x"]
    assert len(found[0] if isinstance(found, tuple) else found) == 1


def test_a_positional_only_parameter_is_passed_by_position():
    @bs.claim
    def reflexive(x: int, /, *, y: int = 0) -> bool:
        return x + y == x + y

    assert check(reflexive, tries=20).passed


Natural = Annotated[int, Ge(0)]


@dataclass(frozen=True)
class Stock:
    count: Natural


@pytest.mark.parametrize(
    ("annotation", "holds"),
    [
        (Natural, lambda x: x >= 0),
        (Annotated[int, Gt(10**6), MultipleOf(7)], lambda x: x > 10**6 and x % 7 == 0),
        (Annotated[int, Interval(ge=500, lt=503)], lambda x: x in (500, 501, 502)),
        (Annotated[list[Natural], MinLen(20)], lambda x: len(x) >= 20 and min(x) >= 0),
        (dict[Natural, Natural | None], lambda x: all(k >= 0 <= (v or 0) for k, v in x.items())),
        (tuple[str, Stock], lambda x: x[1].count >= 0),
        (Annotated[str, Predicate(str.islower)], str.islower),
    ],
)
def test_a_constraint_in_an_annotation_is_a_premise(annotation, holds):
    @bs.claim
    def is_met(x: annotation) -> bool:
        return holds(x)

    assert check(is_met, tries=20).passed


def test_a_constraint_leaves_its_boundary_to_be_tried():
    @bs.claim
    def is_positive(x: Natural) -> bool:
        return x > 0

    assert check(is_positive).counterexample == {"x": 0}


def spins(n: int, m: int) -> int:
    ensures(lambda result: result == n)
    while n > 70:
        try:
            m += 1
        except Exception:
            continue
    return n


@pytest.mark.parametrize("where", ["main thread", "other thread", "no timer signal"])
def test_a_case_that_does_not_end_is_abandoned_and_shrunk(where, monkeypatch):
    if where == "no timer signal":
        monkeypatch.delattr(signal, "SIGVTALRM", raising=False)
    trace, options = sys.gettrace(), {"seconds": 0.1, "tries": 100}
    with ThreadPoolExecutor(1) as pool:
        is_apart = where == "other thread"
        report = (
            pool.submit(check, spins, **options).result() if is_apart else check(spins, **options)
        )
    assert (report.outcome, report.failure, report.counterexample) == (
        "gave-up",
        "did not end",
        None,
    )
    assert "m = 0\nspins(n, m)  # does not end" in report.code and sys.gettrace() is trace


def test_a_case_that_swallows_its_interruption_has_no_verdict():
    @bs.claim
    def stubborn() -> bool:
        try:
            while True:
                pass
        except BaseException:
            return True

    assert check(stubborn, seconds=0.05).failure == "did not end"


def test_a_recursion_with_no_end_does_not_hold_and_a_deep_one_does():
    def depth(n: int) -> int:
        return 0 if n == 0 else 1 + depth(n - 1)

    @bs.claim
    def of_any(n: int) -> bool:
        return depth(n) == n

    @bs.claim
    def of_naturals(n: Natural) -> bool:
        return depth(n) == n

    assert "n = -1\n" in check(of_any).code and check(of_naturals, tries=50).passed


@pytest.mark.parametrize("at_once", [True, False])
def test_a_case_that_runs_out_of_memory_is_named(at_once, monkeypatch):
    monkeypatch.setattr(limits, "_MOST_BYTES", 1 << 25)

    @bs.claim
    def hoards(n: int) -> bool:
        held = [0] * 2**60 if at_once and n == 2 else []
        while n == 2:
            held.append("x" * (n * 1000))
        return True

    report = check(hoards)
    assert (report.outcome, report.failure) == ("gave-up", "ran out of memory")
    assert "n = 2\n" in report.code


def test_sizes_grow_only_while_cases_are_cheap(monkeypatch):
    sizes = []
    clock = SimpleNamespace(thread_time=lambda: sum(n**3 for n in sizes) / 10**7)
    monkeypatch.setattr(trial, "time", clock)

    @bs.claim
    def is_symmetric(n: int, i: int, j: int) -> bool:
        bs.premise(0 <= i < j < n)
        sizes.append(n)
        table = [[sum(min(a, b, c) for c in range(n)) for b in range(n)] for a in range(n)]
        return table[i][j] == table[j][i]

    assert check(is_symmetric, tries=50).passed and max(sizes) <= 150


def test_a_large_size_is_still_tried_where_it_is_cheap():
    @bs.claim
    def is_short(n: int) -> bool:
        return len(range(n)) != 4096

    assert check(is_short).counterexample == {"n": 4096}


def test_a_search_that_is_cut_short_says_so_and_has_enumerated_nothing():
    @bs.claim
    def either(p: bool, q: bool) -> bool:
        return True

    report = check(either, budget=1e-9)
    assert (report.outcome, report.tried, report.enumerated) == ("gave-up", 1, False)
    assert "budget" in report.notes[-1]
