"""Whole modules, or chosen definitions and claims, as one ordered list of declarations."""

import inspect
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from types import ModuleType
from typing import Any

from bowsim.core.claim import ClaimMark
from bowsim.core.errors import ArgumentError
from bowsim.core.marks import DefinitionMark, mark_of
from bowsim.core.signatures import signature_of
from bowsim.core.structures import is_exported
from bowsim.translate.declarations import Declaration, Function, Role, Structure
from bowsim.translate.refusals import TranslationError, UnsupportedError
from bowsim.translate.source import origin_of, without_cache
from bowsim.translate.translator import Translator
from bowsim.translate.typerules import abstract_parent, has_head, is_static


@dataclass(frozen=True)
class Program:
    """Declarations, each after all that it uses."""

    declarations: tuple[Declaration, ...]

    @property
    def claims(self) -> list[Function]:
        """The claims among them."""
        functions = (d for d in self.declarations if isinstance(d, Function))
        return [function for function in functions if function.role is Role.CLAIM]

    def find(self, target: object) -> Declaration:
        """The declaration of a function, a method or a dataclass."""
        for declaration in self.declarations:
            if declaration.origin.target is target:
                return declaration
        raise KeyError(target)


def exportable(module: ModuleType) -> Iterator[Any]:
    """The definitions and claims that a module defines and that reach Lean, in its order."""
    for value in dict.fromkeys(filter(_is_exported, map(without_cache, vars(module).values()))):
        if value.__module__ == module.__name__:
            yield value


def translate(targets: Iterable[Any]) -> Program:
    """Translate modules, definitions and claims, with all that they use.

    Raises a ``TranslationError`` that lists every place outside the exportable subset.
    """
    translator = Translator()
    for given in targets:
        for target in exportable(given) if inspect.ismodule(given) else [without_cache(given)]:
            if not _is_exported(target):
                raise ArgumentError(f"{target!r:.80} is no module, @definition or exported @claim")
            try:
                _declare(translator, target)
            except (UnsupportedError, ArgumentError) as error:
                translator.refuse(origin_of(target), str(error))
    for declaration in translator.declarations:  # the list grows as contracts use more
        if isinstance(declaration, Structure):
            try:
                translator.contracts(declaration.type.head)
            except (UnsupportedError, ArgumentError) as error:
                translator.refuse(declaration.origin, str(error))
    if translator.refusals:
        raise TranslationError(translator.refusals)
    return Program(tuple(translator.declarations))


def _is_exported(value: object) -> bool:
    mark = mark_of(value) if inspect.isfunction(value) or isinstance(value, type) else None
    return isinstance(mark, DefinitionMark) or (isinstance(mark, ClaimMark) and mark.export)


def _declare(translator: Translator, target: Any) -> None:
    if not isinstance(target, type):
        _declare_function(translator, target, None)
    elif abstract_parent(target):
        translator.subclass(target)
    else:
        fields = translator.structure(target).fields
        for name, member in vars(target).items():
            if is_exported(name, member) and name not in fields:
                _declare_function(translator, getattr(member, "fget", member), target)
        translator.contracts(target)


def _declare_function(translator: Translator, target: Any, owner: type | None) -> None:
    """A function that gives a dimension or a number system is known to Lean by its type alone."""
    result = signature_of(target, owner).result
    if has_head(result, type) or not is_static(result):
        translator.function(target, owner)
