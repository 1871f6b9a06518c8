"""Which of the checks that Python makes of a contract a proof in Lean accounts for.

Lean's run checks only ``requires``. The rest is shown by ``py_verify``, which reads it at the head
of a function or a loop. A check that is not shown leaves a goal proved only where it returns.
"""

from collections.abc import Iterator
from itertools import takewhile

from bowsim.ir import tree as ir
from bowsim.ir.tree import Contract, Function, Promise, Role, Statements
from bowsim.passes import effects


def promises(function: Function) -> set[Promise]:
    """The kinds of contract that a function states."""
    return {contract.promise for contract in _contracts(function.statements)}


def unshown(goal: Function, used: list[Function]) -> Iterator[str]:
    """Why a contract may fail in Python, though the goal and all that it ``used`` are proved."""
    reached = [goal]
    for function in reached:
        nodes = ir.walk((*function.statements, *function.discarded))
        callees = dict.fromkeys(node.callee for node in nodes if isinstance(node, ir.Call))
        own = (f for f in callees if isinstance(f, Function) and not f.origin.in_library)
        reached += [callee for callee in own if callee not in reached]
    for function in reached:
        name = function.origin.name
        if not _is_at_heads(function.statements):
            yield f"a contract of {name} does not stand where Lean reads it"
        if function is goal:
            continue
        if any(map(_is_bound, function.premises)):
            yield f"an argument of {name} may break its bounds"
        if function not in used and promises(function):
            yield f"{name} may break its contract in a call whose result is not used"


def _contracts(tree: object) -> list[Contract]:
    return [node for node in ir.walk(tree) if isinstance(node, Contract)]


def _is_bound(premise: ir.Expr) -> bool:
    """Whether a premise is other than that an instance meets its contracts, as every one does."""
    callee = premise.callee if isinstance(premise, ir.Call) else None
    return not (isinstance(callee, Function) and callee.role is Role.CONTRACTS)


def _head(statements: Statements) -> list[Contract]:
    return _contracts(tuple(takewhile(lambda x: isinstance(x, Contract | ir.Assume), statements)))


def _is_at_heads(statements: Statements) -> bool:
    """Whether each contract is at a head, with at most one measure, and no loop is a closure's."""
    heads = [(_head(statements), 1)]
    for node in ir.walk(statements):
        if isinstance(node, ir.Lambda) and _contracts(node):
            return False
        if isinstance(node, ir.For):
            heads.append((_head(node.body), 0))
        elif isinstance(node, ir.While):
            assigns = any(isinstance(x, ir.Walrus) for x in ir.walk(node.condition))
            if not (assigns or effects.may_change(node.condition)):
                heads.append((_head(node.body), 1))
    return sum(len(head) for head, _ in heads) == len(_contracts(statements)) and all(
        sum(x.promise is Promise.DECREASES for x in head) <= most for head, most in heads
    )
