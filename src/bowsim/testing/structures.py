"""Values of dataclasses. Those whose contracts chance would seldom meet are built to meet them."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from bowsim.attention.layers import Affine, Concatenate, Kronecker, Maximum, ReLU, Select
from bowsim.attention.mlp import MLP, AssumedContinuous, Compose
from bowsim.core.dims import Dim, One, Prod, Sum
from bowsim.core.errors import ArgumentError, ContractError, ShapeError
from bowsim.core.matrices import mat
from bowsim.core.scalars import Numbers
from bowsim.core.signatures import fields_of, own_type, signature_of
from bowsim.core.statements import probe
from bowsim.core.structures import contracts_of
from bowsim.core.types import (
    ANYTHING,
    BOOL,
    STATEMENT,
    FunctionType,
    MatType,
    StructureType,
    Type,
    VecType,
    as_ancestor,
    bindings_of,
    parameters_of,
    substitute,
)
from bowsim.core.vectors import vec
from bowsim.floats.symmetry import Permutation
from bowsim.similarity.decision import DecisionProblem
from bowsim.similarity.embedding import BowEmbedding, bow_embedding
from bowsim.similarity.occurrence import Occurrence
from bowsim.testing.functions import Complement
from bowsim.testing.scalars import Scalars
from bowsim.testing.sources import NoCase, Seeded

if TYPE_CHECKING:
    from bowsim.testing.values import Values

_ATTEMPTS = 8
_PROBES = 10


def value(values: Values, t: StructureType) -> Any:
    """An instance of the structure t that meets its contracts."""
    if t.cls in _BUILDERS:
        return _BUILDERS[t.cls](values, *t.arguments)
    if inspect.isabstract(t.cls):
        return values.of(_concrete(values, t))
    for _ in range(1 if values.draw.source.systematic else _ATTEMPTS):
        arguments = fields(values, t)
        try:
            instance = t.cls(**arguments)
        except ShapeError:
            raise
        except (ContractError, ValueError, AssertionError, ZeroDivisionError):
            continue
        if _survives_probes(instance, values.draw):
            return instance
    raise NoCase


def fields(values: Values, t: StructureType) -> dict[str, Any]:
    """A value for each field of the structure t, with no regard to its contracts."""
    bindings = bindings_of(t)
    return {name: values.of(substitute(own, bindings)) for name, own in fields_of(t.cls).items()}


def _survives_probes(instance: object, draw: Scalars) -> bool:
    """No contract that construction cannot decide is refuted. The library's layers have none."""
    cls = type(instance)
    if isinstance(instance, MLP) and cls.__module__.startswith("bowsim."):
        return True
    undecidable = [
        m for _, m in contracts_of(cls).values() if signature_of(m, cls).result == STATEMENT
    ]
    return all(
        probe(method(instance), Scalars(Seeded(seed), draw.hints)) is not False
        for method in undecidable
        for seed in range(_PROBES)
    )


def _concrete(values: Values, t: StructureType) -> StructureType:
    """A subclass of the abstract t, with the type arguments that make it one."""
    found, waiting = list[Any](), t.cls.__subclasses__()
    while waiting:
        cls = waiting.pop(0)
        waiting += cls.__subclasses__()
        if dataclasses.is_dataclass(cls) and not inspect.isabstract(cls):
            found.append(cls)
    if not found:
        raise ArgumentError(f"{t.cls.__name__} is abstract, and no dataclass completes it")
    cls = values.draw.choice(found)
    seen_as = as_ancestor(own_type(cls), t.cls)
    given = dict(zip(seen_as.arguments if seen_as else (), t.arguments, strict=False))
    return StructureType(cls, tuple(given.get(own, ANYTHING) for own in parameters_of(cls)))


def some_mlp(draw: Scalars, a: Any, b: Any, numbers: Numbers[Any], depth: int = 2) -> Any:
    """An MLP from dimension a to dimension b, of any of the library's layers that fit."""

    def affine() -> Any:
        W = mat(a, b, lambda i, j: draw.entry(numbers))
        return Affine(W, vec(b, lambda j: draw.entry(numbers)))

    def inner(a: Dim, b: Dim) -> Any:
        return some_mlp(draw, a, b, numbers, depth - 1)

    def two_layers() -> Any:
        hidden = Dim(draw.integer(1, 3))
        first = Compose(some_mlp(draw, a, hidden, numbers, 0), ReLU(hidden, numbers))
        return Compose(first, inner(hidden, b))

    ways: list[Callable[[], Any]] = [affine, affine]
    ways.append(lambda: Select(a, numbers, vec(b, lambda j: draw.integer(0, a.size - 1))))
    if isinstance(b, One):
        ways.append(lambda: Maximum(a, numbers))
    if depth:
        ways += [two_layers, two_layers]
    if depth and isinstance(b, Sum | Prod):
        combine = Concatenate if isinstance(b, Sum) else Kronecker
        ways += [lambda: combine(inner(a, b.a), inner(a, b.b))] * 2
    return draw.choice(ways)()


def _mlp(values: Values, a: Type, b: Type, s: Type) -> Any:
    values.draw.source.natural(0)  # there are infinitely many
    return some_mlp(values.draw, values.dimension(a), values.dimension(b), values.numbers(s))


def _assumed_continuous(values: Values, a: Type, b: Type, s: Type) -> Any:
    f = _mlp(values, a, b, s)
    return AssumedContinuous(values.dimension(a), values.dimension(b), f.system, f.apply)


def _decision_problem(values: Values, n: Type, d: Type, s: Type) -> Any:
    predicate = FunctionType((MatType(n, d, s),), BOOL)
    valid, yes = values.of(predicate), values.of(predicate)
    rows, columns = values.dimension(n), values.dimension(d)
    return DecisionProblem(rows, columns, values.numbers(s), valid, yes, Complement(yes))


def _embedding(values: Values, document: Type, keyword: Type, n: Type, l: Type, s: Type) -> Any:
    doc = values.of(StructureType(Occurrence, (document, keyword)))
    D, K = values.of(VecType(n, document)), values.of(VecType(l, keyword))
    return bow_embedding(doc, D, K, values.numbers(s))


def _permutation(values: Values, n: Type) -> Any:
    dim = values.dimension(n)
    left = list(dim)
    return Permutation(vec(dim, lambda _: left.pop(values.draw.integer(0, len(left) - 1))))


_BUILDERS: dict[type, Callable[..., Any]] = {
    MLP: _mlp,
    AssumedContinuous: _assumed_continuous,
    DecisionProblem: _decision_problem,
    BowEmbedding: _embedding,
    Permutation: _permutation,
}
