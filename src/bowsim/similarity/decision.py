"""Matrix decision problems."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from bowsim.core.definition import definition
from bowsim.core.errors import ContractError
from bowsim.core.marks import contract
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.statements import Statement, forall, matrices
from bowsim.core.variables import D, N, S


@definition(source="Blueprint: matrix decision problem")
@dataclass(frozen=True)
class DecisionProblem(Generic[N, D, S]):
    """Three predicates on n × d matrices, under which each valid one is Yes or No and not both."""

    rows: N
    columns: D
    numbers: Numbers[S]
    Valid: Callable[[Mat[N, D, S]], bool]
    Yes: Callable[[Mat[N, D, S]], bool]
    No: Callable[[Mat[N, D, S]], bool]

    def classified_once(self, E: Mat[N, D, S]) -> bool:
        """If E is valid, exactly one of Yes and No holds of it."""
        return not self.Valid(E) or self.Yes(E) == (not self.No(E))

    @contract("ExactlyOneAnswer")
    def classifies_once(self) -> Statement:
        """Every valid matrix is classified exactly once."""
        everything = matrices(self.rows, self.columns, self.numbers)
        return forall(everything, lambda E: self.classified_once(E))

    def classify(self, E: Mat[N, D, S]) -> bool:
        """Whether the valid matrix E is a yes-instance. The contract is checked on E."""
        if not self.Valid(E):
            raise ContractError("Valid", f"for {E!r:.200}: it is no instance", {"E": E})
        if not self.classified_once(E):
            answers = "both Yes and No" if self.Yes(E) else "neither Yes nor No"
            raise ContractError("ExactlyOneAnswer", f"for {E!r:.200}: it is {answers}", {"E": E})
        return self.Yes(E)
