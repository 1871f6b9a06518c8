"""requires, ensures, invariant and decreases, at run time and with no decorator."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import bowsim as bs
from bowsim import ContractError, decreases, ensures, invariant, requires
from bowsim.core.conditions import has_contract


@pytest.fixture(autouse=True)
def _tracing_is_left_as_it_was():
    before = sys.gettrace()
    yield
    assert sys.gettrace() is before


def broken(function, *arguments):
    with pytest.raises(ContractError) as caught:
        function(*arguments)
    return caught.value


def root(n, slip=0):
    bs.requires(n >= 0)
    bs.ensures(lambda result: result * result <= n)
    return int(n**0.5) + slip


def test_a_failure_names_its_kind_its_place_and_the_values():
    first = root.__code__.co_firstlineno
    assert root(10) == 3
    error = broken(root, -1)
    assert error.witness == {"file": __file__, "line": first + 1, "n": -1}
    assert str(error) == (
        f"requires fails in root at {__file__}:{first + 1}: `n >= 0` is false, with n = -1"
    )
    error = pickle.loads(pickle.dumps(broken(root, 10, 1)))
    assert (error.contract, error.line, error.witness["result"]) == ("ensures", first + 2, 4)


@pytest.mark.parametrize("decorate", [lambda f: f, bs.definition])
def test_a_postcondition_sees_the_parameters_as_they_were_on_entry(decorate):
    @decorate
    def drain(rows: list[list[int]], n: int) -> int:
        ensures(lambda result: result == n + sum(sum(row) for row in rows))
        for row in rows:
            while row:
                n += row.pop()
        rows = []
        return n

    rows = [[1, 2], [3]]
    assert drain(rows, 4) == 10 and rows == [[], []]


def test_a_failure_quotes_a_generator_with_the_brackets_that_it_was_written_with():
    def signs(xs):
        requires(all(any(x > y for y in xs) for x in (*xs,)))

    assert "`all(any(x > y for y in xs) for x in (*xs,))`" in str(broken(signs, [1]))


def test_a_postcondition_is_checked_on_none_and_not_on_an_exception():
    def nothing(divisor):
        ensures(lambda result: result is not None)
        try:
            1 / divisor
        finally:
            divisor = 0

    assert broken(nothing, 1).contract == "ensures"
    with pytest.raises(ZeroDivisionError):
        nothing(0)


def test_a_caller_that_catches_a_failure_is_still_checked():
    def careless():
        ensures(lambda result: result == 2)
        caught = 0
        for _ in range(3):
            try:
                root(10, 1)
            except ValueError:
                caught += 1
        return caught

    assert broken(careless).witness["result"] == 3


def test_a_postcondition_may_call_its_own_function():
    def gcd(a, b):
        ensures(lambda result: result == gcd(b + a, a))
        decreases(b)
        return gcd(b, a % b) if b else a

    assert gcd(12, 18) == 6


def summed(xs, start, step, slip=None, stop=None):
    requires(step != 0)
    total = 0
    for i in range(start, len(xs) if step > 0 else -1, step):
        invariant(total == sum(xs[k] for k in range(start, i, step)))
        total += xs[i] + (i == slip)
        if i == stop:
            break
    return total


def test_an_invariant_holds_before_each_round_and_one_step_past_the_last():
    xs = [1, 2, 4, 8]
    assert [summed(xs, 0, 1), summed(xs, 1, 2), summed(xs, 3, -2), summed(xs, 9, 1)] == [
        15,
        10,
        10,
        0,
    ]
    assert broken(summed, xs, 0, 1, 1).witness["i"] == 2
    error = broken(summed, xs, 1, 2, 3)
    assert error.contract == "invariant" and error.witness["i"] == 5
    assert "after the loop" in str(error)
    assert summed(xs, 0, 1, 3, 3) == 16  # a break is no running out


def test_only_the_conjuncts_that_name_no_item_are_checked_after_the_loop():
    def count(xs, slip):
        n = 1
        for i, x in enumerate((x for x in xs), start=1):
            invariant(x == xs[i - 1] and n == i and all(x > 0 for x in xs))
            n += 1 + (x == slip)

    count([5, 6], 0)
    assert broken(count, [5, 6], 6).witness["n"] == 4


def test_a_while_loop_is_checked_when_its_test_fails_and_not_when_it_raises():
    def halve(n, floor):
        try:
            while 10 // floor and n > 0:
                invariant(n >= 0 and floor != 0)
                n, floor = n - 2, floor - 1
            else:
                n = 0
        except ZeroDivisionError:
            return None
        return n

    assert (halve(4, 9), halve(9, 1)) == (0, None)
    assert broken(halve, 3, 9).witness["n"] == -1


def test_a_loop_with_no_round_is_checked():
    @bs.definition
    def marked(n: int) -> None:
        while n > 0:
            invariant(n >= 0)
            n -= 1

    def plain(n):
        requires(n < 10)
        for i in range(n):
            invariant(i <= n)

    assert broken(marked, -1).contract == broken(plain, -1).contract == "invariant"


def test_a_measure_starts_afresh_with_each_run_of_its_loop():
    def nested(n, step):
        while True:
            j = n
            while j > 0:
                decreases(j)
                j -= step
            if not (n := n - 1):
                return True

    assert nested(3, 1)
    assert "`j` is 3, and was 3 before" in str(broken(nested, 3, 0))


def test_a_recursive_call_is_measured_against_the_call_that_made_it():
    def fib(n):
        decreases(n)
        return n if n in (0, 1) else fib(n - 2) + fib(n - 1)

    def even(n):
        decreases(n)
        return n == 0 or odd(n - 1)

    def odd(n):
        return even(n + 1)

    assert fib(7) == 13 and "negative" in str(broken(fib, -1))
    assert broken(even, 2).contract == "decreases"


def late_ensures(xs):
    xs.sort()
    ensures(lambda result: result == xs)


def loose_invariant(xs):
    invariant(True)


def late_invariant(xs):
    for x in xs:
        y = x
        invariant(y == x)


def in_generator(xs):
    ensures(lambda result: True)
    yield xs


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (late_ensures, "head of a function"),
        (loose_invariant, "head of a loop's body"),
        (late_invariant, "head of a loop's body"),
        (lambda xs: list(in_generator(xs)), "generator"),
        (lambda xs: ensures(True), "function of the result"),
        (lambda xs: requires(lambda: False), "True or False"),
        (lambda xs: requires(x < 0 for x in xs), "True or False"),
        (lambda xs: decreases(0.5), "an integer"),
    ],
)
def test_a_condition_that_would_check_nothing_is_refused(call, says):
    with pytest.raises(bs.ArgumentError, match=says):
        call([1])


def test_another_tracer_sees_all_that_it_would_have():
    def events(function):
        seen, before = [], sys.gettrace()

        def trace(frame, event, value):
            if frame.f_code is function.__code__:
                seen.append(event)
            return trace

        sys.settrace(trace)
        try:
            broken(function, 10, 1)
            assert sys.gettrace() is trace
        finally:
            sys.settrace(before)
        return seen

    assert events(root)[:5] == ["call", "line", "line", "line", "return"]


def test_threads_are_watched_apart():
    with ThreadPoolExecutor(4) as pool:
        errors = list(pool.map(lambda n: broken(root, n, 1), range(200)))
    assert [error.witness["n"] for error in errors] == list(range(200))


def test_without_its_source_a_function_is_checked_as_far_as_can_be_and_says_so():
    names = {"bs": bs}
    exec("def f(n):\n bs.ensures(lambda r: r)\n while n:\n  bs.invariant(n)\n  n -= 1", names)
    with pytest.warns(UserWarning, match="no source file"):
        assert broken(names["f"], 1).contract == "ensures"


def test_a_contract_is_found_under_any_name():
    def imports_it(n):
        from bowsim import requires as needs

        needs(n > 0)

    def has_its_own(requires):
        def inner():
            bs.ensures(bool)

        return requires.invariant(inner)

    assert has_contract(root) and has_contract(imports_it) and not has_contract(has_its_own)
