"""Multi-layer perceptrons: continuous functions between vectors."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, cast

from bowsim.core.definition import definition
from bowsim.core.errors import ArgumentError
from bowsim.core.marks import contract
from bowsim.core.matching import type_argument
from bowsim.core.matrices import Mat, stack
from bowsim.core.scalars import Numbers
from bowsim.core.statements import Statement, continuous
from bowsim.core.variables import A, B, C, N, S
from bowsim.core.vectors import Vec


@definition(source="Blueprint: multi-layer perceptron")
@dataclass(frozen=True)
class MLP(ABC, Generic[A, B, S]):
    """A continuous function from vectors of dimension a to vectors of dimension b.

    The library's layers and combinators are continuous by construction. Any other function comes
    in through ``AssumedContinuous``, or a subclass declared with ``assume_continuous=True``.
    """

    _assumed_continuous = False

    def __init_subclass__(cls, *, assume_continuous: bool = False) -> None:
        super().__init_subclass__()
        # ``dataclass(slots=True)`` makes the class again, with its attributes but no keywords.
        cls._assumed_continuous = assume_continuous or vars(cls).get("_assumed_continuous", False)
        if not cls._assumed_continuous and not cls.__module__.startswith("bowsim."):
            raise ArgumentError(
                f"nothing shows that {cls.__name__} is continuous: compose it from the library's "
                f"layers, or write `class {cls.__name__}(MLP[…], assume_continuous=True)`"
            )

    @property
    def inputs(self) -> A:
        """The dimension a."""
        return cast(A, type_argument(self, MLP, "A"))

    @property
    def outputs(self) -> B:
        """The dimension b."""
        return cast(B, type_argument(self, MLP, "B"))

    @property
    def system(self) -> Numbers[S]:
        """The number system."""
        return cast(Numbers[S], type_argument(self, MLP, "S"))

    @abstractmethod
    def apply(self, x: Vec[A, S]) -> Vec[B, S]:
        """The function itself."""

    @contract("Continuous")
    def is_continuous(self) -> Statement:
        """The function is continuous."""
        return continuous(self.inputs, self.system, lambda x: self.apply(x))

    @definition(source="Blueprint: row-wise lift")
    def lift(self, X: Mat[N, A, S]) -> Mat[N, B, S]:
        """The function applied to each row."""
        return stack(X.rows, lambda i: self.apply(X[i]))

    @definition(lean="andThen")
    def then(self, after: MLP[B, C, S]) -> MLP[A, C, S]:
        """This function, followed by another."""
        return Compose(self, after)


@definition(lean="composeLayers")
@dataclass(frozen=True)
class Compose(MLP[A, C, S], Generic[A, B, C, S]):
    """One function after another."""

    first: MLP[A, B, S]
    second: MLP[B, C, S]

    def apply(self, x: Vec[A, S]) -> Vec[C, S]:
        return self.second.apply(self.first.apply(x))


@definition
@dataclass(frozen=True)
class AssumedContinuous(MLP[A, B, S]):
    """Any function, on its author's word that it is continuous. Lean still asks for the proof."""

    domain: A
    codomain: B
    numbers: Numbers[S]
    function: Callable[[Vec[A, S]], Vec[B, S]]

    def apply(self, x: Vec[A, S]) -> Vec[B, S]:
        return self.function(x)
