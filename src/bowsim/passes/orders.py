"""Loops over a set. Python's order is not a function of the items, so it must not matter."""

from collections import Counter
from collections.abc import Iterator

from bowsim.core import types as ty
from bowsim.core.types import Listing
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.tree import Function, Local, Operation
from bowsim.passes import effects

_COMMUTING = {op.ADD: "+", op.SUBTRACT: "+", op.MULTIPLY: "*", op.MAX: "max", op.MIN: "min"}


def check_orders(function: Function) -> None:
    """Refuse each loop over a set whose rounds might not commute."""
    for loop in (x for x in ir.walk(function.statements) if isinstance(x, ir.For)):
        if rules.is_listed(loop.source.type, Listing.UNORDERED) and not _commutes(loop, function):
            function.refuse(co.UNORDERED, loop.span.line)


def _commutes(loop: ir.For, function: Function) -> bool:
    """Whether a loop only gathers totals that it does not read, or only looks for one answer."""
    inside, whole = _uses(loop), _uses((*function.entries, *function.statements))
    own = {x for x in inside if inside[x] == whole[x] and x not in ir.variables_of(loop.source)}
    own -= {x for x in own if isinstance(x.type, ty.OptionType)}  # It may be an earlier round's.
    totals, answers, read = dict[Local, set[str]](), set[ir.Node](), list[ir.Node]()
    for statement in _steps(loop.body):
        match statement:
            case ir.If(value):
                read.append(value)
            case ir.Assign(target, value) if own.issuperset(ir.variables_of(target)):
                read.append(value)
            case ir.Assign(Local(t) as x, Operation(_, row, (old, value))) if (
                old == x and row in _COMMUTING and rules.is_exact(t)
            ):
                totals.setdefault(x, set()).add(_COMMUTING[row])
                read.append(value)
            case ir.Evaluate(Operation(_, row, (Local(ty.SetType()) as x, value))) if row.name in (
                "a.add",
                "a.discard",
            ):
                totals.setdefault(x, set()).add(row.name)
                read.append(value)
            case ir.Return(ir.Literal()) | ir.Raise():
                answers.add(statement)
            case ir.Jump(leaves=False):
                pass
            case _:
                return False
    return (
        own.issuperset(ir.variables_of(loop.target))
        and effects.is_inert(tuple(read))
        and totals.keys().isdisjoint(ir.variables_of(tuple(read)))
        and all(len(ways) == 1 for ways in totals.values())
        and len(answers) + bool(totals) <= 1
    )


def _uses(tree: object) -> Counter[Local]:
    return Counter(x for x in ir.walk(tree) if isinstance(x, Local))


def _steps(statements: ir.Statements) -> Iterator[ir.Statement]:
    for statement in statements:
        yield statement
        if isinstance(statement, ir.If):
            yield from _steps(statement.then + statement.otherwise)
