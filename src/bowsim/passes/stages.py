"""The passes in their order, on each function after those that it calls."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from bowsim.core import types as ty
from bowsim.ir import coercions as co
from bowsim.ir import tree as ir
from bowsim.ir.refusals import UnsupportedError
from bowsim.ir.tree import Function, Role
from bowsim.passes import effects
from bowsim.passes.linking import call_groups
from bowsim.passes.lowering.actions import with_actions
from bowsim.passes.lowering.lowerer import Lowerer
from bowsim.passes.orders import check_orders
from bowsim.passes.ownership import Ownership
from bowsim.passes.purify import TOO_DEEP, erased, purify
from bowsim.passes.scoping import scoped
from bowsim.passes.specifications import contract_of, returns_true

_PENDING = ir.DoBlock(ty.ActionType(ty.NEVER), ())


def transform(functions: Iterable[Function]) -> None:
    """Give each function its formula, its run and its specification, or its refusals."""
    ownership = Ownership()
    for group in call_groups(functions):
        group = [f for f in group if f.role is not Role.OPAQUE]
        for function in group:
            _choose_forms(function)
        for function in group:
            check_orders(function)
        _find_unchecked(group)
        if group and not any(f.unread or _has_hole(f) for f in group):
            ownership.check(group)
        for function in group:
            try:
                _lower(function)
            except (UnsupportedError, RecursionError) as error:
                function.refuse(TOO_DEEP if isinstance(error, RecursionError) else str(error))
        _refuse_unseen_errors(group)


def _choose_forms(function: Function) -> None:
    """Find its formula, if it has one, and say whether it will have a run."""
    function.gives_result = function.result != ty.NONE
    if (
        not (function.cycle or function.shared or function.role is Role.CHECKER)
        and function.gives_result
    ):
        with suppress(UnsupportedError, RecursionError):
            function.body = purify(function)
    if function.body is None:
        function.refusals += function.unread
    if function.body is None or not (function.unread or function.origin.in_library):
        function.statements = with_actions(function.statements)
        is_needed = function.body is None or effects.may_raise(function.statements)
        function.run = _PENDING if is_needed and function.result != ty.STATEMENT else None


def _find_unchecked(group: Sequence[Function]) -> None:
    for function in [*group] * len(group):
        name, trees = function.origin.name, (*function.statements, *function.discarded)
        reasons = [*function.unchecked, *effects.unchecked_in(trees)]
        if function.unread or effects.may_raise(function.discarded):
            reasons.append(f"{name} may raise in a part that Lean does not have")
        is_stated = function.role is Role.CLAIM and not function.origin.in_library
        if not (function.run or is_stated) and effects.may_raise(function.statements):
            reasons.append(f"{name} may raise")
        is_outer = function.origin.in_library and reasons
        function.unchecked = [f"{name} may raise"] if is_outer else list(dict.fromkeys(reasons))
    for function in group:
        for dropped in filter(effects.changes, ir.walk(function.discarded)):
            reason = "Lean has no use for the result of this change; make it on a line of its own"
            function.refuse(reason, dropped.span.line)
        for stopping in filter(effects.may_stop, function.yielded):
            function.refuse(effects.STOPS, stopping.span.line)


def _lower(function: Function) -> None:
    if function.refusals or function.unread or (function.body and function.origin.in_library):
        return
    if _has_hole(function):
        raise UnsupportedError("it uses something that cannot be translated")
    statements = function.statements
    if function.result == ty.STATEMENT and function.body is None:
        function.body = erased(returns_true(function, statements))
    elif function.role is Role.CLAIM and effects.may_raise(statements):
        function.specification = erased(returns_true(function, statements))
    elif function.run:
        last = (ir.Return(co.TRUE),) * (function.role is Role.VALIDATOR)
        function.run = erased(scoped(Lowerer(function).run(statements + last), function.entries))
    if function.role is not Role.CLAIM and (contract := contract_of(function)):
        function.specification = erased(contract)


def _refuse_unseen_errors(group: Sequence[Function]) -> None:
    """A function value never raises in Lean, so no ``try`` may be near one that does in Python."""
    reason = f"{effects.PASSED_ON} may raise"
    for function in group if any(reason in f.unchecked for f in group) else ():
        function.unchecked += [reason] * (reason not in function.unchecked)
        if any(isinstance(x, ir.Try) for x in effects.reached(function.statements)):
            function.refuse(f"{reason}, which a try would not see in Lean; call it directly")


def _has_hole(function: Function) -> bool:
    return any(getattr(x, "type", None) == ty.REFUSED for x in ir.walk(function.statements))
