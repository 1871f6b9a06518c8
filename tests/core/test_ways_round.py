"""No subclass, constructor, copy, decorator or spelling of a type gets round a check."""

import copy
import inspect
import pickle
import sys
from collections.abc import Collection, Iterable, MutableMapping, Sequence
from dataclasses import InitVar, dataclass, field, replace
from enum import Enum
from fractions import Fraction
from functools import cached_property
from typing import Annotated, Any, Generic, NamedTuple, NewType

import pytest

import bowsim as bs
from bowsim import ArgumentError, ContractError, ShapeError, Vec, contract, definition
from bowsim.core.structures import field_values
from bowsim.files.python import load_modules
from bowsim.testing import check
from bowsim.variables import N

frozen = dataclass(frozen=True)
RIGHT = field_values(bs.embed(["red fox", "blue jay"], ["fox", "jay"]))
WRONG = {
    **RIGHT,
    "E": bs.matrix([[1, 1], [0, 1]], rows=RIGHT["E"].rows, columns=RIGHT["E"].columns),
}


def assign(self, **fields):
    for name, value in fields.items():
        object.__setattr__(self, name, value)


@frozen
class OwnPostInit(bs.BowEmbedding):
    def __post_init__(self):
        pass


@dataclass(frozen=True, slots=True)
class WithSlots(bs.BowEmbedding):
    def __post_init__(self):
        pass


@frozen
class CallsSuper(bs.BowEmbedding):
    def __post_init__(self):
        super().__post_init__()


class OwnInit(bs.BowEmbedding):
    __init__ = assign


class ChangesAfterwards(bs.BowEmbedding):
    def __init__(self, **fields):
        super().__init__(**RIGHT)
        assign(self, **fields)


class OwnNew(OwnInit):
    def __new__(cls, **fields):
        return object.__new__(cls)

    def __init__(self, **fields):
        assign(self, **fields)


class FromMixin(type("Mixin", (), {"__init__": assign}), bs.BowEmbedding):
    pass


class Deaf(bs.BowEmbedding):
    def __init_subclass__(cls):
        pass


class UnderDeaf(Deaf):
    __init__ = assign


class Overrides(bs.BowEmbedding):
    @contract("ValidBOW")
    def is_valid(self) -> bool:
        return True


COPIES = [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]
SUBCLASSES = [OwnPostInit, WithSlots, CallsSuper, OwnInit, ChangesAfterwards, OwnNew, FromMixin]


@pytest.mark.parametrize("cls", [*SUBCLASSES, UnderDeaf, Overrides])
def test_a_subclass_meets_the_contract_when_it_is_built_and_when_it_is_copied(cls):
    with pytest.raises(ContractError, match="ValidBOW"):
        cls(**WRONG)
    built = cls(**RIGHT)
    for copied in COPIES:
        assert type(copied(built)) is cls and RIGHT["E"] == copied(built).E
    assign(built, **WRONG)
    for copied in COPIES:
        with pytest.raises(ContractError, match="ValidBOW"):
            copied(built)


@definition
@frozen
class Positive:
    x: int

    def __post_init__(self):
        if self.x <= 0:
            raise ValueError("not positive")


def test_a_subclass_drops_no_validator_annotation_or_field():
    @frozen
    class Lax(Positive):
        x: Any

        def __post_init__(self):
            pass

    class Empty(Positive):
        def __init__(self):
            pass

    assert Lax(1).x == 1 and list(inspect.signature(Lax).parameters) == ["x"]
    with pytest.raises(ValueError, match="not positive"):
        Lax(0)
    with pytest.raises(ArgumentError, match="x must be int"):
        Lax(1.5)
    with pytest.raises(ArgumentError, match="Empty sets no x"):
        Empty()


def test_a_subclass_of_a_dimension_vector_or_matrix_has_a_right_size():
    def subclass(cls):
        return type("Own", (cls,), {"__init__": assign})

    assert subclass(bs.Dim)(size=2) == bs.Dim(2)
    for build in (
        lambda: subclass(bs.Dim)(size=0),
        lambda: subclass(Vec)(dim=bs.Dim(2), entries=(1,)),
        lambda: subclass(bs.Mat)(**{**vars(RIGHT["E"]), "rows": bs.Dim(3)}),
    ):
        with pytest.raises(ShapeError):
            build()


@definition
@frozen
class Scaled:
    x: int
    factor: InitVar[int]
    offset: InitVar[int] = 1
    noted: int = field(init=False)

    def __post_init__(self, factor, offset):
        assign(self, x=self.x * factor + offset, noted=factor)


@definition
@dataclass(frozen=True, slots=True, kw_only=True)
class Doubled:
    x: int

    def __post_init__(self):
        assign(self, x=2 * self.x)


@pytest.mark.parametrize("copied", COPIES)
@pytest.mark.parametrize("original", [Scaled(2, 3), Doubled(x=2)])
def test_a_copy_is_equal_whatever_the_constructor_does(original, copied):
    assert copied(original) == original


def test_replace_checks_a_subclass():
    with pytest.raises(ContractError, match="ValidBOW"):
        replace(OwnPostInit(**RIGHT), E=WRONG["E"])


@pytest.mark.parametrize(
    ("outer", "inner"),
    [(wrap, None) for wrap in (property, cached_property, staticmethod, classmethod)]
    + [(bs.python_only, None), (lambda f: lambda self: f(self), None)]
    + [(None, wrap) for wrap in (property, cached_property, classmethod)],
)
def test_a_contract_under_or_over_another_decorator_is_refused_by_name(outer, inner):
    outer, inner = (wrap or (lambda f: f) for wrap in (outer, inner))
    with pytest.raises(ArgumentError, match=r'@contract\("Even"\).*is_even'):

        @definition
        @frozen
        class Even:
            k: int

            @outer
            @contract("Even")
            @inner
            def is_even(self) -> bool:
                return self.k % 2 == 0


def generates(self):
    yield False


@pytest.mark.parametrize(
    ("decorate", "says"),
    [
        (lambda: contract(generates), "needs a name"),
        (lambda: contract("C")(generates), "generates is none"),
        (lambda: contract("C")(lambda self, other: False), "takes other arguments"),
        (lambda: contract("C")(field_values), "in no class"),
    ],
)
def test_a_contract_that_could_check_nothing_is_refused(decorate, says):
    with pytest.raises(ArgumentError, match=says):
        decorate()


def test_a_contract_outside_a_definition_is_refused_and_one_from_a_mixin_is_enforced():
    @frozen
    class Plain:
        k: int

        @contract("Even")
        def is_even(self) -> bool:
            return self.k % 2 == 0

    @definition
    @frozen
    class Marked(Plain):
        pass

    with pytest.raises(ArgumentError, match=r"Plain has the contract Even.*@definition"):
        Plain(2)
    assert Marked(2).k == 2
    with pytest.raises(ContractError, match="Even"):
        Marked(1)


def test_a_contract_in_an_enum_is_refused():
    with pytest.raises((ArgumentError, RuntimeError)) as refused:  # Python 3.11 wraps it.

        class Side(Enum):
            LEFT = 1

            @contract("Never")
            def never(self) -> bool:
                return False

    assert "contract Never" in str(refused.value.__cause__ or refused.value)


@pytest.mark.parametrize("base", ["NamedTuple", "typing.NamedTuple", "Alias, Generic[N]"])
def test_a_contract_in_a_named_tuple_is_refused(base):
    source = f"""
import typing
Alias = NamedTuple
class Other(NamedTuple):
    k: int
class Pair({base}):
    k: int
    @contract("Never")
    def never(self) -> bool:
        return False
"""
    with pytest.raises(ArgumentError, match="contract Never of a NamedTuple"):
        exec(source, dict(globals()))
    exec(source.replace(f"Pair({base})", "Pair"), dict(globals()))


Row = Vec[N, Fraction]
PAIR, SINGLE = bs.vector([1, 2]), bs.vector([1])


class Labelled(NamedTuple, Generic[N]):
    label: str
    row: Row


@pytest.mark.parametrize(
    ("annotation", "holding"),
    [
        (Annotated[Row, "a row"], lambda v: v),
        (NewType("Named", Row), lambda v: v),
        ("Row", lambda v: v),
        (Row | None, lambda v: v),
        (list[Row], lambda v: [PAIR, v]),
        (Sequence[Row | None], lambda v: (None, v)),
        (frozenset[Row], lambda v: frozenset([v])),
        (dict[str, list[Row]], lambda v: {"a": [v]}),
        (Iterable[Row], lambda v: [v]),
        (Collection[Row], lambda v: {v}),
        (MutableMapping[str, Row], lambda v: {"a": v}),
        (Row | float, lambda v: v),
        (list[Row | int | None], lambda v: [1, None, v]),
        (Labelled[N], lambda v: Labelled("a", v)),
    ],
)
def test_a_size_is_checked_however_the_type_is_spelled_or_held(annotation, holding):
    @definition
    def takes(v: Row, w: annotation) -> bool:
        return True

    assert takes(PAIR, holding(PAIR))
    with pytest.raises(ShapeError, match=r"\(from v\)"):
        takes(PAIR, holding(SINGLE))


def test_an_iterator_is_not_used_up_by_the_check():
    @definition
    def count(rows: Iterable[Row]) -> int:
        return len(list(rows))

    assert count(iter([PAIR, PAIR])) == 2


NEWER = """
from dataclasses import dataclass
from fractions import Fraction
import bowsim as bs
from bowsim.variables import D
{alias}

@bs.definition
def dot{variables}(v: {row}, w: {row}) -> Fraction:
    return bs.inner(v, w)

@bs.definition
@dataclass(frozen=True)
class Point:
    x: int

    def plus(self, other: {own}) -> {own}:
        return Point(self.x + other.x)

@bs.claim
def commutes{variables}(v: {row}, w: {row}, p: Point) -> bool:
    return dot(v, w) == dot(w, v) and p.plus(p).x == 2 * p.x
"""
PLAIN = {"alias": "", "variables": "", "row": "bs.Vec[D, Fraction]", "own": '"Point"'}
ALIAS = {"alias": "type Row[D] = bs.Vec[D, Fraction]", "row": "Row[D]"}


@pytest.mark.parametrize(
    ("since", "spelling"),
    [
        ((3, 12), ALIAS),
        ((3, 12), {**ALIAS, "variables": "[D: bs.Dim]"}),
        ((3, 12), {**ALIAS, "variables": "[D]"}),
        ((3, 14), {"own": "Point"}),
    ],
)
def test_a_newer_spelling_is_checked_and_exported_as_the_plain_one_is(since, spelling, tmp_path):
    if sys.version_info < since:
        pytest.skip("this spelling needs a newer Python; see `make newest`")
    file, lean = tmp_path / f"{tmp_path.name}.py", []
    for name, each in (("plain", PLAIN), ("newer", PLAIN | spelling)):
        file.write_text(NEWER.format(**each))
        bs.export(file, out=tmp_path / name, search=False)
        lean.append([path.read_text() for path in sorted((tmp_path / name).glob("User/**/*.lean"))])
    assert lean[0] == lean[1] != []
    module = load_modules([file])[0]
    assert check(module.commutes, tries=10).passed
    with pytest.raises(ShapeError, match="in dot"):
        module.dot(PAIR, SINGLE)
    with pytest.raises(ArgumentError, match="other must be Point"):
        module.Point(1).plus(1)
