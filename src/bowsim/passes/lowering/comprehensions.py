"""Comprehensions, ``all`` and ``any`` whose parts may raise or change something."""

from dataclasses import replace
from typing import Any, TypeAlias

from bowsim.core import types as ty
from bowsim.core.types import BOOL, PROPOSITION, ActionType, Listing
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir import typerules as rules
from bowsim.ir.builtins import op, rows_for
from bowsim.ir.builtins.row import iterable
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Expr, Local, Operation, Statements
from bowsim.passes import effects
from bowsim.passes.lowering.actions import has_bind, stored
from bowsim.passes.lowering.emitter import Emitter

_Iteration: TypeAlias = ir.Comprehension | ir.Quantifier
_BREAK = ir.Jump(leaves=True)


def iterated(emitter: Emitter, e: _Iteration, lazily: bool) -> Expr:
    """The value of e. ``lazily`` says that whatever reads it may stop before its end."""
    e = _hoisted(emitter, e)
    first, *rest = e.clauses
    last = e.element if isinstance(e, ir.Comprehension) else e.body
    inner = (*filter(None, [first.condition]), *rest, last)
    if effects.may_change(inner) and lazily:
        raise UnsupportedError("this generator changes something as it is read; put it in list(…)")
    if effects.may_change(inner):
        if effects.may_stop(inner):
            raise UnsupportedError(effects.STOPS)
        return _looped(emitter, e, last)
    is_whole = effects.is_inert(inner) and not lazily and getattr(e, "eager", True)
    source = emitter.value(first.source, lazily=not is_whole)
    if effects.is_inert(inner):
        if isinstance(e, ir.Quantifier) and has_bind(source):
            source = emitter.named(source, "items")
        whole = emitter.plain(replace(e, clauses=(replace(first, source=co.NONE), *rest)))
        head, *others = whole.clauses
        return replace(whole, clauses=(replace(head, source=source), *others))
    if isinstance(e, ir.Quantifier) and e.eager:
        x, listed = Local(BOOL, "holds"), ty.ListType(BOOL, Listing.LIST)
        truths = _mapped(emitter, ir.Comprehension(listed, e.clauses, co.as_data(last)), source)
        clause = ir.Clause(x, emitter.named(ir.Bind(listed, truths, span=e.span), "truths"))
        return ir.Quantifier(e.type, e.universal, (clause,), co.coerce(x, PROPOSITION))
    if lazily and has_bind(source):
        source = emitter.named(source, "items")
    run = _mapped(emitter, e, source)
    lazily |= effects.may_stop(inner)
    if lazily or any(rules.is_listed(x.source.type, Listing.UNORDERED) for x in e.clauses):
        run = Operation(run.type, op.LAZILY, (run,))  # Which error it is, if any, is not known.
    return co.coerce(ir.Bind(stored(e.type), run), e.type)


def _hoisted(emitter: Emitter, e: _Iteration) -> _Iteration:
    """e, after what Python evaluates just once for it."""
    first, *rest = e.clauses
    last = e.element if isinstance(e, ir.Comprehension) else e.body
    once = _once_in(last)
    if once is None or effects.is_inert(once):
        return e
    source, value = emitter.operands(e, [first.source, *once.operands])
    if effects.evaluation_order(e, (first.source, once))[0] == 0 and has_bind(source):
        source = emitter.named(source, "items")
    value = emitter.named(value)
    source = emitter.named(source, "items") if has_bind(source) else source

    def named(node: Any) -> Any:
        return value if node == once else ir.map_children(node, named)

    whole: _Iteration = named(e)
    return replace(whole, clauses=(replace(first, source=source), *rest))


def _once_in(node: ir.Node) -> Operation | None:
    if isinstance(node, Operation) and node.builtin is op.ONCE:
        return node
    inner = () if isinstance(node, _Iteration | ir.Lambda) else ir.children(node)
    return next(filter(None, map(_once_in, inner)), None)


def _as_list(source: Expr, item: ty.Type) -> Expr:
    is_dimension = isinstance(source, ir.Static)
    return Operation(iterable(item), op.INDICES, (source,)) if is_dimension else source


def _mapped(emitter: Emitter, e: _Iteration, source: Expr) -> Expr:
    """The action that goes through the first clause."""
    first, *rest = e.clauses
    x, condition, source = first.variable, first.condition, _as_list(source, first.variable.type)
    if condition and effects.is_inert(condition):
        kept = ir.Clause(x, source, emitter.plain(condition))
        source, condition = ir.Comprehension(source.type, (kept,), x), None
    body: Expr = replace(e, clauses=tuple(rest))
    if isinstance(e, ir.Quantifier):
        row, joint = (op.ALL, op.IMPLIES) if e.universal else (op.ANY, op.AND)
        body = body if rest else e.body
        body = Operation(PROPOSITION, joint, (condition, body)) if condition else body
    elif rest:
        row = op.FLAT_MAP
        body = ir.Choice(e.type, condition, body, ir.Display(e.type, ())) if condition else body
    elif condition and e.element == x:
        row, body = op.FILTER, condition
    elif condition:
        row, t = op.FILTER_MAP, ty.OptionType(e.element.type)
        body = ir.Choice(t, condition, ir.Convert(t, e.element), ir.Literal(t, None))
    else:
        row, body = op.MAP, e.element
    step = emitter.monadic(ir.Lambda(ty.FunctionType((x.type,), body.type), (x,), body))
    return Operation(ActionType(stored(e.type)), row, (source, step))


def _looped(emitter: Emitter, e: _Iteration, last: Expr) -> Expr:
    """A comprehension that changes something, as the loops that it stands for."""
    start: Expr
    body: Statements
    stop: Statements = ()
    if isinstance(e, ir.Comprehension):
        whole, start = emitter.temporary(e.type, "items"), ir.Display(e.type, ())
        body = (ir.Evaluate(Operation(ty.NONE, rows_for("a.append")[0], (whole, last))),)
    else:
        whole, start = emitter.temporary(BOOL, "holds"), ir.Literal(BOOL, e.universal)
        decides, decided = (
            co.negation(x) if e.universal else x for x in (last, co.coerce(whole, PROPOSITION))
        )
        settle = ir.Assign(whole, ir.Literal(BOOL, not e.universal))
        body = (ir.If(decides, (settle,) if e.eager else (settle, _BREAK)),)
        stop = () if e.eager else (ir.If(decided, (_BREAK,)),)
    for depth, clause in reversed(list(enumerate(e.clauses))):
        item = emitter.temporary(clause.variable.type, clause.variable.name)
        body = (ir.If(clause.condition, body),) if clause.condition else body
        source = co.ordered(_as_list(clause.source, item.type))
        body = (ir.For(item, source, ir.renamed(body, clause.variable, item)), *stop * bool(depth))
    emitter.out += (ir.Assign(whole, start), *emitter.block(body))
    return co.coerce(whole, e.type)
