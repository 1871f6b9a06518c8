"""Whole modules, or chosen definitions and claims, through every stage up to the printers."""

import dataclasses
import inspect
from collections.abc import Iterable, Iterator
from types import ModuleType
from typing import Any

from bowsim.core.claim import ClaimMark
from bowsim.core.conditions import has_contract
from bowsim.core.errors import ArgumentError
from bowsim.core.marks import DefinitionMark, mark_of
from bowsim.core.signatures import owner_of, signature_of
from bowsim.core.structures import is_exported
from bowsim.core.types import FORMAT, DictType, TypeType, variables_in
from bowsim.ir.refusals import Refusal, TranslationError, UnsupportedError
from bowsim.ir.tree import Declaration, Function, Program
from bowsim.ir.typerules import abstract_parent, is_static
from bowsim.passes.linking import find_needs, link
from bowsim.passes.stages import transform
from bowsim.translate.bodies import read_body
from bowsim.translate.declarations import Declarations
from bowsim.translate.source import is_users_function, origin_of, without_cache


def exportable(module: ModuleType) -> Iterator[Any]:
    """The definitions and claims that a module defines and that reach Lean, in its order."""
    for value in dict.fromkeys(filter(_is_exported, map(without_cache, vars(module).values()))):
        if value.__module__ == module.__name__:
            yield value


def translate(targets: Iterable[Any]) -> Program:
    """Translate modules, definitions and claims, with all that they use.

    Raises a ``TranslationError`` that lists every place outside the exportable subset.
    """
    declarations, roots, refusals = Declarations(), list[Declaration](), list[Refusal]()
    for given in targets:
        for target in exportable(given) if inspect.ismodule(given) else [without_cache(given)]:
            is_plain = is_users_function(target) or dataclasses.is_dataclass(target)
            if not _is_exported(target) and not (is_plain and not mark_of(target)):
                raise ArgumentError(
                    f"{target!r:.80} is no module, function, dataclass or exported claim"
                )
            try:
                roots += _declared(declarations, target)
            except (UnsupportedError, ArgumentError) as error:
                origin = origin_of(target)
                refusals.append(Refusal(origin.file, origin.line, f"{origin.name}: {error}"))
    _read_bodies(declarations)
    transform(list(declarations.functions.values()))
    program = Program(tuple(link(roots, declarations.types)))
    find_needs(program.functions, declarations.types)
    if refusals := refusals + [x for d in program.declarations for x in d.refusals]:
        raise TranslationError(refusals)
    return program


def _read_bodies(declarations: Declarations) -> None:
    """A function whose body says what its result's format is goes before its callers."""
    pending = declarations.pending
    while pending:
        function = pending.pop()
        refusals, result = list(function.refusals), function.result
        read_body(declarations, function)
        if function.result != result and isinstance(result, DictType):  # It is a Counter, say.
            for caller in declarations.callers[function] - {*pending}:
                caller.refusals, caller.unread = [], []
                caller.discarded = caller.yielded = ()
                pending.append(caller)
        if function.refusals != refusals and (first := list(filter(_has_open_format, pending))):
            function.refusals = refusals
            pending[:] = [*(other for other in pending if other not in first), function, *first]


def _has_open_format(function: Function) -> bool:
    return FORMAT in variables_in(function.result) and FORMAT not in function.variables


def _is_exported(value: object) -> bool:
    mark = mark_of(value) if inspect.isfunction(value) or isinstance(value, type) else None
    if mark is None:
        return is_users_function(value) and has_contract(value)
    return isinstance(mark, DefinitionMark) or (isinstance(mark, ClaimMark) and mark.export)


def _declared(declarations: Declarations, target: Any) -> Iterator[Declaration]:
    if not isinstance(target, type):
        yield from _function(declarations, target, owner_of(target))
    elif abstract_parent(target):
        yield declarations.subclass(target)
    else:
        yield (structure := declarations.structure(target))
        for name, member in vars(target).items():
            if is_exported(name, member) and name not in structure.fields:
                yield from _function(declarations, getattr(member, "fget", member), target)
        yield from filter(None, [structure.contracts])


def _function(declarations: Declarations, target: Any, owner: type | None) -> Iterator[Function]:
    """A function that gives a dimension or a number system is known to Lean by its type alone."""
    result = signature_of(target, owner).result
    if isinstance(result, TypeType) or not is_static(result):
        yield declarations.function(target, owner)
