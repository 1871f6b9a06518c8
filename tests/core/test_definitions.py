"""A user's own definitions, structures and claims, as they are checked at run time."""

import inspect
import pickle
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Generic, Literal

import numpy as np
import pytest

import bowsim as bs
from bowsim import (
    DOUBLES,
    ArgumentError,
    ContractError,
    Dim,
    Index,
    Mat,
    NumberSystemError,
    OutOfRangeError,
    ShapeError,
    Succ,
    Vec,
    contract,
    definition,
    matrix,
    vector,
)
from bowsim.core.statements import probe
from bowsim.variables import D, N, S

PAIR = vector([1, 2])


class Words(Dim): ...


class Topics(Dim): ...


@definition
def weighted(v: Vec[N, S], w: Vec[N, S] = PAIR, *, i: Index[N] = 0) -> S:
    """One term of an inner product."""
    return v[i] * w[i]


@definition
@dataclass(frozen=True)
class Interval:
    low: int
    high: int

    @contract("Ordered")
    def is_ordered(self) -> bool:
        return self.low <= self.high

    def holds(self, x: int) -> bool:
        return self.low <= x <= self.high


@definition
@dataclass(frozen=True, slots=True)
class Weights(Generic[N, S]):
    w: Vec[N, S]

    @contract("AlwaysPositive")
    def always_positive(self) -> bs.Statement:
        return bs.forall(bs.integers(), lambda k: self.w[0] * k > 0)

    def first_term(self, v: Vec[N, S]) -> S:
        return self.w[0] * v[0]


class Always:
    """A draw that gives one number."""

    def __init__(self, number):
        self.number = number

    def integer(self, low, high):
        return self.number


def test_a_definition_is_still_the_function():
    assert weighted(PAIR, i=1) == weighted(w=PAIR, v=PAIR, i=1) == 4
    assert list(inspect.signature(weighted).parameters) == ["v", "w", "i"]
    assert weighted.__doc__ == "One term of an inner product."
    assert pickle.loads(pickle.dumps(weighted)) is weighted


def test_a_variable_has_one_size_and_the_error_names_both_arguments():
    with pytest.raises(ShapeError) as caught:
        weighted(PAIR, vector([1, 2, 3]))
    assert str(caught.value) == (
        "MatchingShapes fails in weighted: w has dimension Dim(3) "
        "where N = Dim(2) (from v) is needed"
    )
    assert caught.value.witness == {"argument": "w", "found": Dim(3)}


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: weighted(PAIR, w=vector([1])), ShapeError, "w has dimension Dim"),
        (lambda: weighted(vector([1])), ShapeError, r"w has dimension Dim\(2\)"),
        (lambda: weighted(PAIR.to(DOUBLES)), NumberSystemError, "v is in doubles but w is in"),
        (lambda: weighted(PAIR, i=2), OutOfRangeError, "i is 2, which is no index of N = 2"),
        (lambda: weighted(PAIR, i=-1), OutOfRangeError, "i is -1"),
        (lambda: weighted(PAIR, i=True), ArgumentError, r"i must be Index\[N\]"),
        (lambda: weighted([1, 2]), ArgumentError, r"v must be Vec\[N, S\], but holds \[1, 2\]"),
        (lambda: weighted(Vec(Dim(2), [1, 2])), ArgumentError, "belongs to no number system"),
    ],
)
def test_arguments_are_checked_whether_positional_named_or_default(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_tag_fits_an_untagged_dimension_but_no_other_tag():
    words, topics = (vector([1, 2], dim=tag(2)) for tag in (Words, Topics))
    assert weighted(words, PAIR) == weighted(PAIR, topics) == 1
    with pytest.raises(ShapeError, match=r"Topics\(2\) where N = Words\(2\)"):
        weighted(words, topics)


def test_one_tag_at_two_sizes_is_refused_though_mypy_cannot_see_it():
    @definition
    def first(v: Vec[Words, Fraction], w: Vec[Words, Fraction]) -> Fraction:
        return v[0] + w[0]

    with pytest.raises(ShapeError, match=r"Words\(1\) where Words = Words\(2\)"):
        first(vector([1, 2], dim=Words(2)), vector([1], dim=Words(1)))
    with pytest.raises(ArgumentError, match="must be Fraction"):
        first(PAIR, PAIR.to(DOUBLES))


def test_untagged_sizes_are_held_to_compound_dimensions():
    @definition
    def fits(flat: Vec[bs.Prod[N, D], S], longer: Vec[Succ[N], S], E: Mat[N, D, S]) -> bool:
        return True

    E = matrix([[1, 2, 3], [4, 5, 6]])
    assert fits(vector([0] * 6), vector([0] * 3), E)
    for flat, longer in ((5, 3), (6, 2), (6, 1)):
        with pytest.raises(ShapeError):
            fits(vector([0] * flat), vector([0] * longer), E)


def test_the_result_is_checked_too():
    @definition
    def not_transposed(E: Mat[N, D, S]) -> Mat[D, N, S]:
        return E

    with pytest.raises(ShapeError, match="the result has dimension"):
        not_transposed(matrix([[1, 2]]))


def test_a_comparison_of_numpy_scalars_is_a_bool():
    @definition
    def positive(x: S) -> bool:
        return x > 0

    assert positive(np.float64(1)) is True


@pytest.mark.parametrize(
    ("annotation", "good", "bad", "message"),
    [
        (int, 1, True, "x must be int, but holds True"),
        (Fraction, Fraction(1), 1.0, "x must be Fraction"),
        (tuple[int, ...], (1, 2), (1, "x"), r"x\[1\] must be int, but holds 'x'"),
        (tuple[int, bool], (1, True), (1,), r"x must be tuple\[int, bool\]"),
        (Vec[N, str], Vec(Dim(2), ["a", "b"]), Vec(Dim(2), ["a", None]), r"x\[1\] must be str"),
        (list[int], [1, 2], [1, "x"], "item 1 of list is not an instance of int"),
        (
            dict[str, list[int]],
            {"a": [1]},
            {"a": [1], "b": [1, None]},
            "item 1 of value of key 'b'",
        ),
        (Literal["a"] | None, None, "b", "did not match any element"),
        (Interval, Interval(1, 2), (1, 2), "x must be Interval"),
    ],
)
def test_every_item_of_what_enters_is_checked(annotation, good, bad, message):
    @definition
    def accept(x: annotation) -> bool:
        return True

    assert accept(good)
    with pytest.raises(ArgumentError, match=message):
        accept(bad)


def test_starred_arguments_are_checked():
    @definition
    def count(*items: int, **named: str) -> int:
        return len(items) + len(named)

    assert count(1, 2, items="a") == 3
    for call in (lambda: count(1, "2"), lambda: count(a=1)):
        with pytest.raises(ArgumentError, match="must be"):
            call()


def test_only_functions_and_frozen_dataclasses_are_definitions():
    @dataclass
    class Open:
        x: int

    with pytest.raises(ArgumentError, match="frozen dataclass"):
        definition(Open)
    for decorator in (definition, bs.claim):
        with pytest.raises(ArgumentError, match="marks a function"):
            decorator("name")


def test_a_contract_is_enforced_however_an_instance_comes_to_be():
    @dataclass(frozen=True)
    class Unmarked(Interval):
        label: str = ""

    broken = Interval(1, 2)
    object.__setattr__(broken, "low", 3)
    for build in (
        lambda: Interval(3, 2),
        lambda: replace(Interval(1, 2), low=3),
        lambda: pickle.loads(pickle.dumps(broken)),
        lambda: Unmarked(3, 2),
    ):
        with pytest.raises(ContractError, match=r"Ordered fails for .*\(low=3, high=2") as caught:
            build()
        assert caught.value.witness.items() >= {"low": 3, "high": 2}.items()
    assert Unmarked(1, 2).is_ordered()


def test_a_contract_needs_no_annotation_and_may_explain_itself():
    @definition
    @dataclass(frozen=True)
    class Even:
        k: int

        @contract("Even", explain=lambda self: ContractError("Even", f"at {self.k}", {"odd": 1}))
        def is_even(self):
            return self.k % 2 == 0

    assert Even(2).is_even()
    with pytest.raises(ContractError, match=r"^Even fails at 3$"):
        Even(3)


def test_fields_and_methods_are_checked_with_slots_or_without():
    assert Interval(1, 3).holds(2)
    assert pickle.loads(pickle.dumps(Weights(PAIR))).first_term(PAIR) == 1
    with pytest.raises(ArgumentError, match="Interval: high must be int"):
        Interval(1, "2")
    with pytest.raises(ArgumentError, match=r"Interval\.holds: x must be int"):
        Interval(1, 3).holds(2.0)
    with pytest.raises(ShapeError, match=r"N = Dim\(2\) \(from self\)"):
        Weights(PAIR).first_term(vector([1]))


def test_an_undecidable_contract_lets_an_instance_be_built_and_can_be_refuted():
    contracts = bs.well_formed((Weights(PAIR), Interval(1, 2)))
    assert (probe(contracts, Always(1)), probe(contracts, Always(-1))) == (True, False)


def test_a_statement_has_no_truth_value_and_a_failed_search_refutes_nothing():
    some_seven = bs.exists(bs.integers(), lambda k: k == 7)
    assert (probe(some_seven, Always(7)), probe(some_seven, Always(8))) == (True, None)
    assert (probe(True & some_seven, Always(8)), probe(some_seven & False, Always(8))) == (
        None,
        False,
    )
    with pytest.raises(ArgumentError, match="no truth value"):
        bool(some_seven)
    with pytest.raises(ArgumentError, match=r"use all\(…\)"):
        bs.forall([1, 2], lambda k: k > 0)


def test_a_claim_called_outside_its_premises_says_so():
    @bs.claim
    def root_is_smaller(k: int) -> bool:
        bs.premise(k > 1)
        return k < k * k

    assert root_is_smaller(2)
    with pytest.raises(bs.PremiseError):
        root_is_smaller(1)
