"""A row of the table of builtins: all that any stage knows of one operation of Python."""

import ast
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

from bowsim.core.types import Kind, Listing, ListType, Type, Var
from bowsim.ir.notation import Notation

T, U, V = (Var(name, Kind.ANY) for name in "TUV")
X = Var("X", Kind.SCALAR)
"""Any number. The operands have been converted to one type, and Lean takes it from its place."""


@dataclass(frozen=True, eq=False, repr=False)
class Builtin:
    """An operation on the operands a, b, c, d, which have the types ``parameters``.

    ``python`` writes it: ``"math.isqrt(a)"``, ``"a.bit_length()"``, ``"a // b"``. The front end
    finds the row by that form, the manual lists it, and a test runs it against Lean.

    ``lean`` is a function that takes the operands in that order, an operator, ``".method"``, or
    ``"↑.method"`` for one that gives a natural number. ``needs`` has the instances that it wants.

    ``tex`` is its notation, or the word that it is applied as if that is not its Python name.
    """

    python: str
    parameters: tuple[Type, ...]
    result: Type
    lean: str
    _: KW_ONLY
    tex: Notation | str | None = None
    needs: tuple[tuple[str, Var], ...] = ()

    @cached_property
    def call(self) -> ast.Call | None:
        """``python``, parsed, if it is a call."""
        syntax = getattr(ast.parse(self.python).body[0], "value", None)
        return syntax if isinstance(syntax, ast.Call) else None

    @cached_property
    def name(self) -> str:
        """The function with its module, ``a.method``, or else the whole form."""
        return ast.unparse(self.call.func) if self.call else self.python

    def __repr__(self) -> str:
        return f"Builtin({self.python!r})"


def iterable(item: Type) -> ListType:
    """As a parameter, whatever can be iterated in order; as a result, an iterator."""
    return ListType(item, Listing.ITERABLE)
