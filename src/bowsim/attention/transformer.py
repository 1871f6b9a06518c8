"""The blueprint's transformer: an MLP on each row, one attention unit, and an MLP on the whole."""

from dataclasses import dataclass
from typing import Generic

from bowsim.algebra.matrices import flatten
from bowsim.attention.attention import Attention
from bowsim.attention.mlp import MLP
from bowsim.core.definition import definition
from bowsim.core.dims import One, Prod
from bowsim.core.matrices import Mat
from bowsim.core.statements import Statement, forall, matrices
from bowsim.core.variables import D, DIn, DOut, M, N, S
from bowsim.similarity.decision import DecisionProblem


@definition(source="Blueprint: Definition 38")
@dataclass(frozen=True)
class Transformer(Generic[N, D, DIn, M, DOut, S]):
    """A single-attention-unit transformer on n × d matrices."""

    rows: N
    phi1: MLP[D, DIn, S]
    attention: Attention[DIn, M, DOut, S]
    phi2: MLP[Prod[N, DOut], One, S]

    @definition(source="Blueprint: Definition 38")
    def __call__(self, E: Mat[N, D, S]) -> S:
        """TF(E), which is one number."""
        return self.phi2.apply(flatten(self.attention(self.phi1.lift(E))))[0]


@definition
def accepts_if_yes(problem: DecisionProblem[N, D, S], E: Mat[N, D, S], output: S) -> bool:
    """If E is a valid yes-instance, the output is 1."""
    return not (problem.Valid(E) and problem.Yes(E)) or output == 1


@definition
def rejects_if_no(problem: DecisionProblem[N, D, S], E: Mat[N, D, S], output: S) -> bool:
    """If E is a valid no-instance, the output is 0."""
    return not (problem.Valid(E) and problem.No(E)) or output == 0


@definition(source="Blueprint: solves")
def solves(TF: Transformer[N, D, DIn, M, DOut, S], problem: DecisionProblem[N, D, S]) -> Statement:
    """TF gives 1 on every valid yes-instance and, independently, 0 on every valid no-instance.

    The values 1 and 0 are the standard reading of the source's prose.
    """
    inputs = matrices(problem.rows, problem.columns, problem.numbers)
    accepts = forall(inputs, lambda E: accepts_if_yes(problem, E, TF(E)))
    return accepts & forall(inputs, lambda E: rejects_if_no(problem, E, TF(E)))
