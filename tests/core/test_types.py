"""Python's everyday types are read, matched, drawn and spelled."""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from enum import Enum
from fractions import Fraction
from typing import Annotated, Final, Literal, NewType, Optional

import pytest
from hypothesis import given, settings
from typing_extensions import TypeAliasType

import bowsim as bs
from bowsim.core.types import describe, type_of
from bowsim.testing import check, instances
from bowsim.testing.spelling import Speller
from bowsim.variables import D, T


class Colour(Enum):
    RED = 1
    BLUE = 2


@dataclass(frozen=True)
class Leaf:
    on: bool


@dataclass(frozen=True)
class Fork:
    left: "Fork | Leaf"
    right: "Fork | Leaf"


@dataclass(frozen=True)
class Chain:
    rest: "Chain | None"


SPELLINGS = {
    "list[int]": list[int],
    "list": list,
    "range": range,
    "bytes": bytes,
    "deque[str]": deque[str],
    "Sequence[Fraction]": Sequence[Fraction],
    "set[str]": Set[str],
    "frozenset[Colour]": frozenset[Colour],
    "dict[str, list[int]]": Mapping[str, list[int]],
    "Counter[str]": Counter[str],
    "defaultdict[int, list[bool]]": defaultdict[int, list[bool]],
    "None": None,
    "Chain | None": Optional[Chain],  # noqa: UP045
    "Fork | Leaf": Leaf | Fork,
    "int | str | None": None | str | int,
    "list[int] | str | None": list[int] | str | None,
    "tuple[Literal[1, 2], float]": tuple[Literal[1, 2], float],
}


def identity_on(annotation):
    def identity(x):
        return x

    identity.__annotations__ = {"x": annotation}
    return bs.definition(identity)


@pytest.mark.parametrize("text", SPELLINGS)
def test_a_drawn_value_has_its_type_and_can_be_pasted(text):
    assert describe(type_of(SPELLINGS[text])) == text

    @settings(max_examples=10)
    @given(instances(SPELLINGS[text]))
    def run(value):
        again = eval(Speller().spell(identity_on(SPELLINGS[text])(value)), globals())
        assert type(again) is type(value) and (again == value or "nan" in repr(value))

    run()


@pytest.mark.parametrize(
    ("annotation", "value"),
    [
        (list[int], [True]),
        (list[float], [1]),
        (int | None, False),
        (list[bs.Float], [bs.FloatFormat(2, 4)(1)]),
        (set[int], frozenset([1])),
        (bytes, bytearray(b"a")),
        (Sequence[str], "ab"),
        (list[bs.Vec[bs.Dim, Fraction]], [bs.vector([1]), bs.vector([1, 2])]),
        (list[Annotated[Literal[1], []]], [1]),
    ],
)
def test_a_collection_takes_what_pythons_typing_does(annotation, value):
    assert identity_on(annotation)(value) is value


@pytest.mark.parametrize(
    ("annotation", "value", "says"),
    [
        (list[int], (1,), r"x must be list\[int\]"),
        (list[list[int]], [[1], [2, "3"]], "item 1 of item 1"),
        (dict[str, int], {"a": "b"}, "value of key 'a'"),
        (list[tuple[int, int]], [(1,)], "wrong number"),
        (frozenset[int], {1}, "must be frozenset"),
        (Leaf | Fork | None, 1, "must be Fork | Leaf | None"),
        (list[float] | None, ["a"], "neither float"),
        (list[bs.Float], [1.0], "not an instance"),
        (bs.FloatFormat, bs.RATIONALS, "must be FloatFormat"),
        (Colour, 1, "must be Colour"),
        (None, 0, "must be None"),
    ],
)
def test_a_wrong_value_is_refused_with_its_place(annotation, value, says):
    with pytest.raises(bs.ArgumentError, match=says):
        identity_on(annotation)(value)


def test_another_spelling_is_the_same_type():
    Row = TypeAliasType("Row", bs.Vec[T, Fraction], type_params=(T,))
    Many = TypeAliasType("Many", list[T], type_params=(T,))
    plain = bs.Vec[D, Fraction]
    for spelling in (Row[D], Final[plain], NewType("Own", plain), Annotated[Row[D], 1]):
        assert type_of(spelling) == type_of(plain)
    assert type_of(Many[Many[int]]) == type_of(list[list[int]])


def depth(t):
    return 0 if isinstance(t, Leaf) else 1 + max(depth(t.left), depth(t.right))


def test_a_recursive_type_is_shrunk_and_never_said_to_be_enumerated():
    @bs.claim
    def is_shallow(t: Fork | Leaf) -> bool:
        return depth(t) < 2

    @bs.claim
    def equals_itself(c: Chain) -> bool:
        return c == c

    assert repr(check(is_shallow).counterexample).count("Leaf(on=False)") == 3
    report = check(equals_itself, tries=20)
    assert report.passed and not report.enumerated


def test_each_format_of_a_signature_is_drawn_apart():
    @bs.claim
    def share_a_format(x: bs.Float, y: Annotated[bs.Float, "G"]) -> bool:
        return x.numbers == y.numbers

    @bs.claim
    def is_in_its_format(G: Annotated[bs.FloatFormat, "G"], y: Annotated[bs.Float, "G"]) -> bool:
        return y.numbers == G

    assert check(share_a_format).outcome == "refuted" and check(is_in_its_format, tries=20)
    assert is_in_its_format(bs.FloatFormat(2, 4), bs.FloatFormat(3, 4)(1)) is False
