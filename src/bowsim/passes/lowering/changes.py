"""A change of a container, or a call that makes one, as assignments of the variables involved."""

from dataclasses import replace

from bowsim.core import types as ty
from bowsim.core.types import Type
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir.builtins import op, rows_for
from bowsim.ir.tree import Expr, Function, Local, Operation
from bowsim.passes import effects
from bowsim.passes.lowering.actions import applied, bound, has_bind, stored
from bowsim.passes.lowering.emitter import Emitter


def change(emitter: Emitter, e: Expr, *, wanted: bool = True, name: Local | None = None) -> Expr:
    """Add the assignments that a change comes to, and give its result, perhaps as ``name``."""
    if isinstance(e, ir.Walrus):
        emitter.assign(e.variable, emitter.value(e.value))
        return e.variable
    if isinstance(e, Operation):
        e = _without_insertion(e)
        operands, places, gives = e.operands, [0], e.builtin.result != ty.NONE
    else:
        assert isinstance(e, ir.Call)
        assert isinstance(e.callee, Function)
        operands, gives = e.arguments, e.callee.gives_result
        places = [k for k, own in enumerate(e.callee.parameters) if own in e.callee.outputs]
    roots = {k: root for k in places if (root := co.root_of(operands[k])) and root.version}
    is_calm = not effects.may_change(tuple(x for k, x in enumerate(operands) if k not in places))

    def own(k: int) -> Expr | None:
        if k in roots:
            return _place(emitter, operands[k], is_calm)
        return emitter.key_of(e, k) if isinstance(e, Operation) else None

    lowered = tuple(emitter.operands(e, operands, own, roots))
    types = [*[stored(e.type)] * gives, *(lowered[k].type for k in places)]
    t = types[0] if len(types) == 1 else ty.TupleType(tuple(types))
    if isinstance(e, Operation):
        new = applied(replace(e, type=t, operands=lowered))
    else:
        new = bound(replace(e, type=t, arguments=lowered))
    if len(types) == 1 and roots:
        _store(emitter, lowered[places[0]], new)
        return lowered[places[0]] if wanted and e.type != ty.NONE else co.NONE
    are_plain = not gives and all(isinstance(lowered[k], Local) and k in roots for k in places)
    parts: list[Expr] = []
    if gives:
        parts.append(name or emitter.temporary(types[0], "value" if wanted else "_"))
    for k in places:
        stem = f"new_{roots[k].name}" if k in roots else "rest"
        parts.append(lowered[k] if are_plain else emitter.temporary(lowered[k].type, stem))
    emitter.out.append(ir.Assign(co.tuple_of(parts) if parts[1:] else parts[0], new))
    for k, part in zip(places, parts[gives:], strict=True):
        if k in roots and not are_plain:
            _store(emitter, lowered[k], part)
    return co.coerce(parts[0], e.type) if wanted and e.type != ty.NONE else co.NONE


def _place(emitter: Emitter, e: Expr, is_calm: bool) -> Expr:
    """A part of a variable, in a form that can be read again and again."""
    if not isinstance(e, Operation):
        return ir.map_children(e, lambda part: _place(emitter, part, is_calm))
    holder, keys = _place(emitter, e.operands[0], is_calm), []
    if has_bind(holder) and not effects.is_inert(e.operands[1:]):
        emitter.out.append(ir.Evaluate(holder))
    for key in map(emitter.value, e.operands[1:]):
        is_steady = isinstance(key, ir.Literal) or (is_calm and not has_bind(key))
        keys.append(key if is_steady else emitter.named(key, "place", always=True))
    if not e.builtin.updates:
        return applied(replace(e, operands=(holder, *keys)))
    inserted = replace(e, type=ty.TupleType((e.type, holder.type)), operands=(holder, *keys))
    _store(emitter, holder, ir.Item(holder.type, inserted, 1))
    return _looked_up(holder, keys[0], e.type)


def _store(emitter: Emitter, place: Expr, new: Expr) -> None:
    match place.action if isinstance(place, ir.Bind) else place:
        case ir.Convert(_, inner) | Operation(_, _, (inner,)):
            _store(emitter, inner, ir.Convert(inner.type, new))
        case ir.Item(_, whole, k):
            parts = list(co.items(whole))
            parts[k] = emitter.named(new) if has_bind(whole) else new
            _store(emitter, whole, co.tuple_of(parts))
        case Operation(_, _, (holder, key, *_)):
            t = holder.type
            row = next(x for x in rows_for("a[b] = c") if type(x.parameters[0]) is type(t))
            _store(emitter, holder, applied(Operation(t, row, (holder, key, new), span=place.span)))
        case _:
            emitter.out.append(ir.Assign(place, new))


def _looked_up(holder: Expr, key: Expr, t: Type, missing: Expr | None = None) -> Operation:
    return Operation(t, op.LOOK_UP, (holder, key, missing or Operation(t, op.DEFAULT, ())))


def _without_insertion(e: Operation) -> Operation:
    """``d[k] += 1`` or ``d[k].append(x)``, whose own store makes a first insertion needless."""
    last = e.operands[-1]
    user = last if e.builtin.is_store and isinstance(last, Operation) and last.operands else e
    match user.operands:
        case (Operation(t, row, (Local() as source, key, *missing)), *rest) if (
            row.updates
            and co.root_of(user.operands[0])
            and effects.is_inert((key, *missing))
            and not (ir.mentions(tuple(rest), source) or effects.may_change(tuple(rest)))
        ):
            plain = replace(user, operands=(_looked_up(source, key, t, *missing), *rest))
            if user is e:
                return plain
            if e.operands[:2] == (source, key):
                return replace(e, operands=(source, key, plain))
    return e
