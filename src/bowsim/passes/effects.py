"""What evaluating a node may do besides giving a value: raise, not end, or change a variable."""

from collections.abc import Iterator

from bowsim.core import types as ty
from bowsim.core.errors import ContractError
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.tree import Function, Role

MODELLED = (
    AssertionError,
    AttributeError,
    ContractError,
    IndexError,
    KeyError,
    OverflowError,
    StopIteration,
    TypeError,
    UnboundLocalError,
    ValueError,
    ZeroDivisionError,
)
"""The classes of exceptions that ``PyError`` has a case for. It has any other by its name."""

PASSED_ON = "a function that is passed on"

STOPS = "Python does not pass on a StopIteration from a generator; give next a default"

_BY_ZERO = (op.DIVIDE, op.FLOOR_DIVIDE, op.MODULO, op.RANGE_BY)
_PARTIAL = frozenset("digit fraction fraction_of largestOf productOf sqrt exp totalOf".split())
"""The primitives that raise on some arguments, or in some number system."""


def raises(node: ir.Node) -> bool:
    """Whether this node itself may raise or not end, in a way that a run says."""
    match node:
        case ir.Operation(t, row):
            return (
                bool(row.run) and _may_fail(node) and not (row is op.DIVIDE and rules.is_scalar(t))
            )
        case ir.Convert(ty.IndexType(), value):
            return value.type == ty.INT
        case ir.Literal(ty.IndexType(), place):
            return bool(place)
        case ir.Call(_, Function() as callee):
            return callee.run is not None
        case ir.Build(_, structure):
            return bool(structure.checker) and not structure.origin.in_library
        case ir.Apply(_, function):
            return isinstance(ty.parts(function.type)[-1], ty.ActionType)
        case ir.Assign(target, value):
            return _unpacks_list(target, value.type)
        case ir.Contract(promise):
            return promise is ir.Promise.REQUIRES
    return isinstance(node, ir.Raise | ir.Assert | ir.Bind)


def changes(node: ir.Node) -> bool:
    """Whether this expression itself changes a variable or a container."""
    if isinstance(node, ir.Call):
        return isinstance(node.callee, Function) and bool(node.callee.outputs)
    return isinstance(node, ir.Walrus) or (isinstance(node, ir.Operation) and node.builtin.updates)


def may_raise(tree: object) -> bool:
    """Whether any node that is run ``raises``."""
    return any(map(raises, executed(tree)))


def may_change(tree: object) -> bool:
    """Whether any node ``changes`` something."""
    return any(map(changes, ir.walk(tree)))


def may_stop(tree: object) -> bool:
    """Whether a tree may raise StopIteration, which no generator passes on as it is."""
    return any(
        getattr(node, "builtin", None) is op.FIRST or getattr(node, "error", None) is StopIteration
        for node in reached(tree)
    )


def is_inert(tree: object) -> bool:
    """Whether a tree only gives a value."""
    return not any(raises(node) or changes(node) for node in executed(tree))


def executed(tree: object) -> Iterator[ir.Node]:
    """The nodes that a run evaluates. It leaves out what is there for proofs alone."""
    pending = [tree] if isinstance(tree, ir.Node) else [*ir.children(tree)]
    while pending:
        node = pending.pop()
        if not isinstance(node, ir.Contract) or node.promise is ir.Promise.REQUIRES:
            yield node
            is_stated = isinstance(node, ir.Call) and node.type == ty.STATEMENT
            pending += (
                node.arguments if isinstance(node, ir.Call) and is_stated else ir.children(node)
            )


def evaluation_order(node: ir.Node, operands: tuple[ir.Expr, ...]) -> list[int]:
    """The places of a node's operands, in the order in which Python evaluates them."""
    order = list(range(len(operands)))
    if isinstance(node, ir.Operation) and node.builtin.is_store:
        return [order[-1], *order[:-1]]
    if isinstance(node, ir.Call | ir.Build) or getattr(node, "builtin", None) not in op.IN_ORDER:
        starts = {
            k: min((x.span for x in ir.walk(operands[k]) if x.span.line), default=None)
            for k in order
        }
        placed = [k for k in order if starts[k]]
        for slot, k in zip(placed, sorted(placed, key=lambda k: starts[k] or ()), strict=True):
            order[slot] = k
    return order


def unchecked_in(tree: object) -> Iterator[str]:
    """Why Python may raise in a tree where its run does not."""
    for node in ir.walk(tree):
        match node:
            case ir.Operation(ty.Var(), op.DIVIDE) if _may_fail(node):
                yield f"`{node.span.text or '/'}` may divide by zero"
            case ir.Call(_, ir.Primitive(name, lean), bindings) if {name, lean} & _PARTIAL:
                is_rounded = all(isinstance(t, ty.FloatType) for t in bindings.values())
                yield from [f"{name} may raise"] * (name not in ("exp", "sqrt") or not is_rounded)
            case ir.Call(_, Function(role=Role.OPAQUE) as callee):
                yield f"{callee.origin.name} is opaque"
            case ir.Call(_, Function() as callee) if callee.role is not Role.CONTRACTS:
                yield from callee.unchecked
            case ir.Build(_, structure) if structure.checker:
                is_own = not structure.origin.in_library
                yield from (
                    structure.checker.unchecked
                    if is_own
                    else [f"{structure.origin.name}(…) may break its contracts"]
                )


def errors_in(tree: object) -> list[type[BaseException]]:
    """Every class of exception that a run of this tree may raise, and some more."""
    found: dict[type[BaseException], None] = dict.fromkeys((*MODELLED, UnicodeDecodeError))
    for node in reached(tree):
        if isinstance(node, ir.Raise) and node.error and node.error is not ir.Unmodelled:
            found[node.error] = None
    return list(found)


def reached(tree: object) -> Iterator[ir.Node]:
    """The nodes of a tree, and of every function that it may come to call."""
    trees, seen = [tree], set[object]()
    for node in (node for each in trees for node in ir.walk(each)):
        yield node
        is_built = isinstance(node, ir.Build)
        callee = vars(node)["structure"].checker if is_built else getattr(node, "callee", None)
        if isinstance(callee, Function) and callee not in seen:
            seen.add(callee)
            trees.append(callee.statements)


def _unpacks_list(target: ir.Expr, t: ty.Type) -> bool:
    if not isinstance(target, ir.Display):
        return False
    return isinstance(t, ty.ListType) or any(map(_unpacks_list, target.items, ty.parts(t)))


def _may_fail(node: ir.Operation) -> bool:
    last = node.operands[-1] if node.builtin in _BY_ZERO else None
    return not (isinstance(last, ir.Literal) and last.value)
