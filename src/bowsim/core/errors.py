"""Every error that bowsim raises on purpose."""

from collections.abc import Mapping


class BowsimError(Exception):
    """The root of bowsim's errors. Commands exit with ``exit_status``."""

    exit_status = 2


class InputError(BowsimError, ValueError):
    """A value, option or file cannot be used as given."""


class LimitError(InputError):
    """A job is past a stated limit. The message names the limit and the way round."""


class ArgumentError(BowsimError, TypeError):
    """A value does not have the type that its annotation promises."""


class NumberSystemError(ArgumentError):
    """Two number systems meet in one operation, or a system lacks the operation."""


class IrrationalExpError(NumberSystemError):
    """exp of a fraction is not a fraction."""


class IrrationalRootError(NumberSystemError):
    """The square root of a fraction is not a fraction."""


class UndecidedError(BowsimError, ArithmeticError):
    """A comparison of certified reals cannot be decided at the working precision."""


class ContractError(BowsimError, ValueError):
    """A contract fails. ``witness`` holds the first place where it does, by name."""

    exit_status = 1

    def __init__(
        self, contract: str, detail: str, witness: Mapping[str, object] | None = None
    ) -> None:
        super().__init__(contract, detail, witness)
        self.contract = contract
        self.detail = detail
        self.witness = dict(witness or {})

    def __str__(self) -> str:
        return f"{self.contract} fails {self.detail}"


class ConditionError(ContractError):
    """A function's condition fails. ``contract`` is "requires", "ensures", and so on."""

    file: str
    line: int
    problem: str
    """The condition and the values, without the place."""


class ShapeError(ContractError):
    """A dimension is not positive, or two dimensions that must agree do not."""

    exit_status = 2
