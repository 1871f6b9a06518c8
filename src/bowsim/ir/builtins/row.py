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
    """An operation on the operands a, b, c, …, which have the types ``parameters``.

    ``python`` writes it: ``"math.isqrt(a)"``, ``"a.bit_length()"``, ``"a // b"``. The front end
    finds the row by that form, the manual lists it, and a test runs it against Lean.

    ``lean`` is its total function in Lean: a name that takes the operands in that order, an
    operator, ``".method"``, ``"↑.method"`` for one that gives a natural number, or a template
    such as ``"#0 ++ [#1]"``. If it can raise, ``run`` is the same in ``Py``. A function among the
    operands is pure, and ``monadic`` is the run that takes one in ``Py``. ``needs`` has the
    instances that these want.

    If it ``updates`` a, Lean gives the new a: alone if the result is None, and else after it.

    ``tex`` is its notation, or the word that it is applied as if that is not its Python name.
    """

    python: str
    parameters: tuple[Type, ...]
    result: Type
    lean: str | None = None
    _: KW_ONLY
    run: str | None = None
    monadic: str | None = None
    updates: bool = False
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

    @property
    def is_store(self) -> bool:
        """Whether this assigns to an item or a slice. Python evaluates the value first."""
        return "] = " in self.python

    def __repr__(self) -> str:
        return f"Builtin({self.python!r})"


def iterable(item: Type) -> ListType:
    """As a parameter, whatever can be iterated in order; as a result, an iterator."""
    return ListType(item, Listing.ITERABLE)
