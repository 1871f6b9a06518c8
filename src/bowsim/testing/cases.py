"""The arguments of one function: its own cases where it has them, and the rest by annotation."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from hypothesis import strategies as st
from hypothesis.errors import HypothesisException

from bowsim.core.claim import Case, PremiseError
from bowsim.core.errors import ArgumentError, BowsimError
from bowsim.core.matching import Match
from bowsim.core.scalars import Numbers
from bowsim.core.signatures import Constraint, constraints_of, fields_of, signature_of
from bowsim.core.statements import Draw
from bowsim.core.types import Kind, Type, Var, variables_in
from bowsim.numbers.formats import FloatFormat
from bowsim.numbers.rationals import RATIONALS
from bowsim.testing.constraints import meets, moved
from bowsim.testing.hints import Hints, hints_of
from bowsim.testing.scalars import Scalars
from bowsim.testing.sources import Choices, NoCase, NotListable
from bowsim.testing.values import Ranges, Sampler

OwnCases: TypeAlias = Callable[[Draw], Case] | st.SearchStrategy[Any]


@dataclass(frozen=True)
class Cases:
    """The cases of one function over these ranges."""

    name: str
    parameters: dict[str, Type]
    hints: Hints
    ranges: Ranges
    own: OwnCases | None
    constraints: Mapping[str, tuple[Constraint, ...]] = field(default_factory=dict)

    @property
    def variables(self) -> set[Var]:
        """The type variables of the parameters, formats aside."""
        found = (v for t in self.parameters.values() for v in variables_in(t))
        return {v for v in found if v.kind is not Kind.FORMAT}

    def one(self, source: Choices, given: Case | None = None) -> tuple[dict[str, Any], Scalars]:
        """A case, and the ``Draw`` that goes on from it. ``given`` replaces the own cases."""
        draw = Scalars(source, self.hints)
        values, match = Sampler(draw, self.ranges), Match(f"a case of {self.name}")
        given = self._own(draw) if given is None else given
        if not isinstance(given, Mapping):
            raise ArgumentError(
                f"a case of {self.name} maps parameter names to values, but one is {given!r:.60}"
            )
        for match.place, value in given.items():
            if match.place not in self.parameters:
                raise ArgumentError(f"a case names {match.place!r}, no parameter of {self.name}")
            values.adopt(self.parameters[match.place], value, match)
        parameters = self.parameters.items()
        case = {p: given[p] if p in given else values.of(t) for p, t in parameters}
        for p, constraints in self.constraints.items():
            case[p] = case[p] if p in given else moved(case[p], constraints)
            if not meets(case[p], constraints):
                raise NoCase
        return case, draw

    def _own(self, draw: Scalars) -> Any:
        if self.own is None:
            return {}
        if isinstance(self.own, st.SearchStrategy):
            return draw.source.sample(self.own)
        try:
            return self.own(draw)
        except PremiseError:
            raise NoCase from None
        except (NotListable, NoCase, HypothesisException):
            raise
        except Exception as error:
            cause = error if isinstance(error, BowsimError) else repr(error)
            raise ArgumentError(f"the cases of {self.name} cannot be drawn: {cause}") from error


def cases_of(
    target: Callable[..., Any],
    own: OwnCases | None = None,
    numbers: Numbers[Any] | None = None,
    max_size: int | None = None,
    sizes: Mapping[str, int] | None = None,
    owner: type | None = None,
) -> Cases:
    """The cases of a function, of a method of ``owner``, or of a dataclass's constructor."""
    if isinstance(target, type):
        parameters = fields_of(target)
    else:
        parameters = signature_of(target, owner).parameters
        for parameter in inspect.signature(target).parameters.values():
            if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
                raise ArgumentError(f"{target.__name__} must name each parameter, not {parameter}")
    cases = cases_with(target.__name__, parameters, hints_of(target), own, numbers, max_size, sizes)
    return replace(cases, constraints=constraints_of(target, owner))


def cases_with(
    name: str,
    parameters: dict[str, Type],
    hints: Hints,
    own: OwnCases | None,
    numbers: Numbers[Any] | None,
    max_size: int | None,
    sizes: Mapping[str, int] | None,
) -> Cases:
    """The cases of parameters of these types."""
    if numbers is not None and not isinstance(numbers, Numbers):
        raise ArgumentError(f"numbers is a number system, such as RATIONALS, not {numbers!r:.60}")
    dimensions = {v for t in parameters.values() for v in variables_in(t)}
    dimensions = {v for v in dimensions if v.kind is Kind.DIMENSION}
    if unknown := sorted(set(sizes or ()) - {v.name for v in dimensions}):
        raise ArgumentError(f"{name} has no dimension {unknown[0]}")
    if max_size is not None and max_size < 1:
        raise ArgumentError(f"max_size is at least 1, not {max_size}")
    usual = 3 if len(dimensions) > 4 else 4 if len(dimensions) > 2 or hints.explodes else 9
    ranges = Ranges(
        numbers=numbers or RATIONALS,
        field=RATIONALS if numbers is None or numbers.rounds else numbers,
        format=numbers if isinstance(numbers, FloatFormat) else None,
        max_size=max_size or usual,
        sizes=sizes or {},
    )
    return Cases(name, parameters, hints, ranges, own)
