"""What each declaration uses, the order that follows, and the instances that Lean must be given."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import TypeVar

from bowsim.core import types as ty
from bowsim.core.types import Kind, Type, Var
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op
from bowsim.ir.refusals import UnsupportedError
from bowsim.passes import effects

Types = Mapping[object, ir.Structure | ir.Variant]
"""The declaration of each dataclass, by its class, and of each enum and union, by its type."""

_Item = TypeVar("_Item")
_ORDERS = (op.LESS, op.AT_MOST, op.GREATER, op.AT_LEAST)


def call_groups(functions: Iterable[ir.Function]) -> list[list[ir.Function]]:
    """Functions, each after those that it calls. Those that call each other are one group."""

    @cache
    def callees(function: ir.Function) -> list[ir.Function]:
        nodes = effects.executed((*function.statements, *function.discarded))
        return [x for x in map(_callee, nodes) if x]

    @cache
    def mentioned(function: ir.Function) -> list[ir.Function]:
        return [x for x in map(_callee, ir.walk(function.statements)) if x]

    groups = _groups([f for group in _groups(functions, mentioned) for f in group], callees)
    for group in groups:
        for function in group:
            function.cycle = tuple(group) * (function in callees(function) or len(group) > 1)
    return groups


def link(roots: Iterable[ir.Declaration], types: Types) -> list[ir.Declaration]:
    """The roots and all that they use, each after its uses. A structure brings its contracts."""

    @cache
    def uses(declaration: ir.Declaration) -> list[ir.Declaration]:
        declaration.uses = list(dict.fromkeys(_uses(declaration, types)))
        return declaration.uses

    roots = list(roots)
    while True:
        groups = _groups(roots, uses)
        ordered = [declaration for group in groups for declaration in group]
        held = [d.contracts for d in ordered if isinstance(d, ir.Structure) and d.contracts]
        if not (missing := [contracts for contracts in held if contracts not in ordered]):
            break
        roots += missing
    for group in groups:
        for declaration in group:
            is_cyclic = declaration in declaration.uses or len(group) > 1
            if not isinstance(declaration, ir.Function):
                declaration.cycle = tuple(group) * is_cyclic
            elif len(group) > max(len(declaration.cycle), 1):
                declaration.refuse("its contract calls a function that calls it")
            elif declaration.cycle and declaration.result == ty.STATEMENT:
                declaration.refuse("a statement cannot be recursive")
            if len({d.origin.module for d in group}) > 1:
                declaration.refuse("what refers to each other is defined in one module")
    return ordered


def find_needs(functions: Iterable[ir.Function], types: Types) -> None:
    """Work out the instances of functions, which stand after those that they call."""
    for function in (
        f for own in functions for f in own.cycle or [own] if isinstance(f, ir.Function)
    ):
        needs: list[ir.Need] = []
        if function.role is ir.Role.CLAIM:  # it says nothing of an empty dimension
            needs += (("NeZero", v) for v in function.variables if v.kind is Kind.DIMENSION)
        if function.body:
            needs += _needs((function.body, *function.discarded, *function.unused), function, types)
        function.needs = list(dict.fromkeys(needs))
        trees = tuple(filter(None, (function.run, function.specification)))
        function.run_needs = list(dict.fromkeys([*needs, *_needs(trees, function, types)]))


def _needs(trees: tuple[ir.Node, ...], function: ir.Function, types: Types) -> Iterator[ir.Need]:
    for node in ir.walk(trees):
        try:
            for lean_class, t in _wanted(node):
                yield from _reduced(lean_class, t, types)
        except UnsupportedError as error:
            function.refuse(str(error), node.span.line)


def _groups(roots: Iterable[_Item], edges: Callable[[_Item], list[_Item]]) -> list[list[_Item]]:
    """The strongly connected parts of a graph, each after those that it leads to (Tarjan)."""
    groups, stack, low = list[list[_Item]](), list[_Item](), dict[_Item, float]()
    path: list[tuple[_Item | None, Iterator[_Item], int]] = [(None, iter(roots), 0)]
    while path:
        item, rest, place = path[-1]
        for other in rest:
            if other not in low:
                path.append((other, iter([*edges(other)]), len(stack)))
                low[other] = len(stack)
                stack.append(other)
                break
        else:
            path.pop()
            if item is not None:
                low[item] = min([low[item], *(low[other] for other in edges(item))])
                if low[item] == place:
                    groups.append(stack[place:])
                    low |= dict.fromkeys(groups[-1], math.inf)
                    del stack[place:]
    return groups


def _callee(node: ir.Node) -> ir.Function | None:
    if isinstance(node, ir.Build) and effects.raises(node):
        return node.structure.checker
    return (
        node.callee if isinstance(node, ir.Call) and isinstance(node.callee, ir.Function) else None
    )


def _uses(declaration: ir.Declaration, types: Types) -> Iterator[ir.Declaration]:
    def named(found: Iterable[Type | None]) -> Iterator[ir.Declaration]:
        parts = (part for t in found if t for part in ty.within(t))
        keys = (t.cls if isinstance(t, ty.StructureType) else t for t in parts)
        return (types[key] for key in keys if key in types)

    def visit(node: object) -> Iterator[ir.Declaration]:
        for part in sorted(ir.children(node), key=lambda x: isinstance(x, ir.Lambda)):
            yield from visit(part)
        if isinstance(node, ir.Call) and isinstance(node.callee, ir.Function):
            yield node.callee
        elif isinstance(node, ir.Build | ir.Project):
            yield node.structure
        elif isinstance(node, ir.Display | ir.Literal | ir.Convert | ir.Lambda | ir.Operation):
            yield from named([node.type])

    if isinstance(declaration, ir.Function):
        yield from named([*declaration.parameters.values(), declaration.result])
        trees = tuple(filter(None, (declaration.body, declaration.run, declaration.specification)))
        found = visit(declaration.statements if declaration.refusals else trees)
        yield from (d for d in found if d is not declaration)
    else:
        members = declaration.fields if isinstance(declaration, ir.Structure) else declaration.cases
        yield from named(members.values())


def _wanted(node: ir.Node) -> list[tuple[str, Type]]:
    match node:
        case ir.Call(t, callee, bindings):
            is_run = isinstance(callee, ir.Function) and isinstance(t, ty.ActionType)
            needs = callee.run_needs if isinstance(callee, ir.Function) and is_run else callee.needs
            return [
                (lean_class, bindings.get(variable, variable)) for lean_class, variable in needs
            ]
        case ir.Operation(t, op.DEFAULT):
            return [("Inhabited", t)]
        case ir.Operation(_, row, (first, _)) if row in _ORDERS and not rules.is_number(first.type):
            return [("Py.Ord", first.type)]
        case ir.Operation(_, row, operands) if row.needs:
            found: dict[Var, Type] = {}
            for t, operand in zip(row.parameters, operands, strict=True):
                _match(t, operand.type, found)
            return [
                (lean_class, found[variable])
                for lean_class, variable in row.needs
                if variable in found
            ]
        case ir.Convert(ty.IndexType(dimension), ir.Typed(ty.Basic.INT)) | ir.Literal(
            ty.IndexType(dimension)
        ):
            return [("NeZero", dimension)]
        case ir.Convert(t, ir.Typed(ty.OptionType(held))) if t == held:
            return [("Inhabited", t)]
    return []


def _match(pattern: Type, t: Type, found: dict[Var, Type]) -> None:
    t = t.result if isinstance(t, ty.ActionType) else t
    if isinstance(pattern, Var):
        found.setdefault(pattern, t)
    for pair in zip(ty.parts(pattern), ty.parts(t), strict=False):
        _match(*pair, found)


def _reduced(lean_class: str, t: Type, types: Types) -> list[ir.Need]:
    """The instances of type variables from which Lean makes one for t."""
    variables = [variable for variable in ty.variables_in(t) if variable.kind is Kind.ANY]
    if lean_class == "NeZero":
        return [(lean_class, variable) for variable in rules.possibly_zero(t)]
    if lean_class == "Inhabited":
        return _defaults(t, types)
    if lean_class in ("Py.Ord", "Py.Equality"):
        return [(lean_class if lean_class == "Py.Ord" else "DecidableEq", v) for v in variables]
    if lean_class != "DecidableEq":
        return [(lean_class, t)] if isinstance(t, Var) else []
    if not rules.has_value_equality(_as_lists(t)):
        raise UnsupportedError(f"== on {ty.describe(t)} is not equality of values")
    return [(lean_class, variable) for variable in variables]


def _as_lists(t: Type) -> Type:
    """The passes have erased which class a list is of."""
    t = ty.map_parts(t, _as_lists)
    return ty.ListType(t.item, ty.Listing.LIST) if isinstance(t, ty.ListType) else t


def _defaults(t: Type, types: Types) -> list[ir.Need]:
    """Lean needs some value of t, which it gives where Python's lookup would raise."""
    inner = [part for part in ty.parts(t) if not rules.is_static(part)]
    match t:
        case Var():
            return [("Inhabited", t)] * (t.kind is not Kind.FORMAT)
        case ty.IndexType(dimension):
            return _reduced("NeZero", dimension, types)
        case ty.ListType() | ty.SetType() | ty.DictType() | ty.OptionType() | ty.UnionType():
            return []
        case ty.FunctionType(_, output):
            inner = [output]
        case ty.StructureType():
            stored = list(rules.stored_within(t))
            has_index = any(isinstance(part, ty.IndexType) for part in stored)
            if has_index or rules.holds_functions(t) or rules.held_types(t):
                raise UnsupportedError(
                    f"Lean has no {ty.describe(t)} to give for an index out of range; "
                    "iterate over the tuple, or use a Vec"
                )
            for part in stored:
                if isinstance(part, ty.StructureType):
                    types[part.cls].has_default = True
    return [need for part in inner for need in _defaults(part, types)]
