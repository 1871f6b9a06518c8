"""What the translator makes of functions, dataclasses and claims."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeAlias

from bowsim.core.types import Con, Type, Var, variables_in
from bowsim.translate.tree import Expr

Need: TypeAlias = tuple[str, Var]
"""An instance that Lean must be given: a class, such as ``HasExp``, and a type variable."""


@dataclass(frozen=True)
class Origin:
    """Where a declaration was written, and what its author said of it."""

    target: Any
    module: str
    name: str
    doc: str
    file: str
    line: int
    lean: str | None = None
    source: str | None = None

    @property
    def qualified(self) -> str:
        """The Python name, with its module."""
        return f"{self.module}.{self.name}"

    @property
    def in_library(self) -> bool:
        """Whether the declaration is bowsim's own."""
        return self.module.startswith("bowsim.")


class Role(Enum):
    """What a function declaration stands for."""

    DEFINITION = "definition"
    METHOD = "method"
    OPAQUE = "opaque"
    SUBCLASS = "subclass"  # its parameters are its fields, and it builds its abstract parent
    CONTRACTS = "contracts"  # the conjunction of a structure's contracts
    CLAIM = "claim"


@dataclass(eq=False)
class Structure:
    """A frozen dataclass. An abstract method is one more field, of function type."""

    origin: Origin
    type: Con
    fields: dict[str, Type]
    uses: list[Declaration] = field(default_factory=list)
    has_default: bool = False  # Lean needs some value of it, for a lookup that is out of range


@dataclass(eq=False)
class Function:
    """A definition, a method or a claim. ``owner`` is the structure of a method or contracts."""

    origin: Origin
    role: Role
    parameters: dict[str, Type]
    result: Type
    body: Expr | None = None
    owner: Structure | None = None
    needs: list[Need] = field(default_factory=list)
    uses: list[Declaration] = field(default_factory=list)

    @property
    def variables(self) -> list[Var]:
        """The type variables of the parameters, in order."""
        return list(dict.fromkeys(v for t in self.parameters.values() for v in variables_in(t)))


@dataclass(frozen=True, eq=False)
class Primitive:
    """A function that the Lean prelude defines by hand."""

    name: str
    lean: str
    parameters: dict[str, Type]
    result: Type
    needs: tuple[Need, ...] = ()


Declaration: TypeAlias = Structure | Function
Callee: TypeAlias = Function | Primitive
