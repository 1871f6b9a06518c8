"""What can be iterated, and arguments, which are read once it is known what is wanted of them."""

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field

from bowsim.core import types as ty
from bowsim.core.types import Listing, Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir.builtins import op, rows_for
from bowsim.ir.builtins.row import iterable
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Clause, Expr
from bowsim.ir.typerules import is_listed, is_mutable, vector_shape
from bowsim.translate.scope import Scope


@dataclass(frozen=True)
class Generated:
    """The clauses of a comprehension and its element, before it is known what consumes them."""

    clauses: tuple[Clause, ...]
    element: Expr
    eager: bool = False  # all of it is computed before any is consumed

    @property
    def listing(self) -> Listing:
        """What the list of the elements is."""
        if any(is_listed(clause.source.type, Listing.UNORDERED) for clause in self.clauses):
            return Listing.UNORDERED
        return Listing.LIST if self.eager else Listing.ITERABLE

    @property
    def dimension(self) -> Type | None:
        """The dimension, if this has exactly one element for each of its indices."""
        first = self.clauses[0]
        plain = len(self.clauses) == 1 and first.condition is None
        return first.source.type if plain and ty.is_dimension(first.source.type) else None

    def as_list(self, item: Type | None = None) -> Expr:
        """The list of the elements, each as an ``item`` if that is given."""
        element = co.coerce(self.element, item) if item else co.as_data(self.element)
        first = self.clauses[0]
        if self.clauses == (Clause(first.variable, first.source),) and element == first.variable:
            return as_list(first.source)
        return ir.Comprehension(ty.ListType(element.type, self.listing), self.clauses, element)

    def collected(self, listing: Listing) -> Expr:
        """The elements in a tuple of any length, or in a list."""
        listed = self.as_list()
        t = ty.ListType(item_type(listed), listing)
        if self.listing is Listing.UNORDERED:
            is_view = not isinstance(listed, ir.Comprehension) and listing is not Listing.ITERABLE
            return ir.Operation(listed.type, op.COPY, (listed,)) if is_view else listed
        if listed.type == t and is_mutable(t) and not isinstance(listed, ir.Comprehension):
            return ir.Operation(t, op.COPY, (listed,))
        return listed if listed.type == t else ir.Convert(t, listed)


class Argument:
    """An argument that is a tree already."""

    syntax: ast.expr | None = None
    is_starred = False
    is_function = False  # it is a lambda or a global function, which has no type of its own

    def __init__(self, scope: Scope, value: Expr | None) -> None:
        self.scope, self._value = scope, value

    def value(self) -> Expr:
        """The argument as a value."""
        assert self._value
        return self._value

    def items(self) -> Generated:
        """The argument as something to iterate over."""
        return generated_from(self.scope, self.value())

    def listed(self) -> Expr:
        """The argument's items, in order."""
        return co.ordered(self.items().as_list() if self.syntax else as_list(self.value()))

    def function(self, inputs: Sequence[Type]) -> tuple[tuple[ir.Local, ...], Expr] | None:
        """The parameters and the body of a lambda or a global function, at these types."""
        return None


@dataclass(frozen=True)
class Arguments:
    """All the arguments of a call of ``name``."""

    name: str
    positional: Sequence[Argument]
    keywords: dict[str, Argument] = field(default_factory=dict)
    syntax: ast.Call | None = None

    def taking(self, least: int, most: int, *keywords: str) -> list[Argument]:
        """The positional arguments, and then those of ``keywords`` that are given."""
        if other := [word for word in self.keywords if word not in keywords]:
            raise UnsupportedError(f"{self.name} is not exported with {other[0]}=")
        if any(argument.is_starred for argument in self.positional):
            raise UnsupportedError(f"{self.name} is not exported with *")
        if not least <= (count := len(self.positional)) <= most:
            raise UnsupportedError(f"{self.name} is not exported with {count} arguments")
        return [*self.positional, *self.keywords.values()]

    def values(self, least: int, most: int) -> list[Expr]:
        """The values of the arguments, which are positional."""
        return [argument.value() for argument in self.taking(least, most)]


def generated_from(scope: Scope, source: Expr) -> Generated:
    """The items of ``source``."""
    clause, element = clause_over(scope, source, None)
    return Generated((clause,), element)


def clause_over(scope: Scope, source: Expr, name: str | None) -> tuple[Clause, Expr]:
    """A clause over ``source``, and its element. A vector is walked by its indices."""
    if source.type == ty.REFUSED:
        return Clause(ir.Local(ty.REFUSED, "_"), source), source
    if shape := vector_shape(source.type):
        index = scope.fresh(ty.IndexType(shape[0]), "i")
        return Clause(index, ir.Static(shape[0])), ir.Apply(shape[1], source, (index,))
    t = item_type(listed := as_list(source))
    variable = scope.variable(t, name) if name else scope.fresh(t, "x")
    return Clause(variable, source if ty.is_dimension(source.type) else listed), variable


def as_list(source: Expr) -> Expr:
    """What iterating over ``source`` gives, as a list."""
    t = (source := co.present(source)).type
    if isinstance(t, ty.SetType | ty.DictType) or t == ty.TEXT:
        row = next(row for row in rows_for(iter) if type(row.parameters[0]) is type(t))
        return ir.Operation(
            ty.map_parts(row.result, lambda _: (*ty.parts(t), t)[0]), row, (source,)
        )
    if ty.is_dimension(t):
        return ir.Operation(iterable(ty.IndexType(t)), op.INDICES, (source,))
    if shape := vector_shape(t):
        return ir.Operation(iterable(shape[1]), op.ENTRIES, (source,))
    if isinstance(t, ty.TupleType):
        return co.coerce(source, ty.ListType(co.shared_type(t.items), Listing.TUPLE))
    if isinstance(t, ty.ListType):
        return source
    raise UnsupportedError(f"{ty.describe(t)} cannot be iterated over")


def item_type(listed: Expr) -> Type:
    """The type of the items of a list."""
    return ty.parts(listed.type)[0]
