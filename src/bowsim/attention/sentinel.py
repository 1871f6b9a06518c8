"""The sentinel: one fixed row that a transformer sees, and that is no part of the problem."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from bowsim.attention.transformer import Transformer, accepts_if_yes, rejects_if_no
from bowsim.core.definition import definition
from bowsim.core.dims import Index, Succ
from bowsim.core.errors import ContractError
from bowsim.core.matrices import Mat, stack
from bowsim.core.statements import Statement, forall, matrices
from bowsim.core.variables import D, DIn, DOut, M, N, S
from bowsim.core.vectors import Vec
from bowsim.similarity.decision import DecisionProblem


@definition(lean="Aug", source="Blueprint: augmented matrix")
def augment(s: Vec[D, S], E: Mat[N, D, S]) -> Mat[Succ[N], D, S]:
    """The rows of E, and then the sentinel s."""
    rows = Succ(E.rows)
    return stack(rows, lambda k: rows.cases(k, lambda i: E[i], s))


@definition(source="Blueprint: problem row")
def problem_row(n: N, i: Index[Succ[N]]) -> bool:
    """Row i of an augmented matrix is one of the first n, and so is not the sentinel."""
    return i < n.size


@definition(source="Blueprint: admissible pair")
def admissible(n: N, i: Index[Succ[N]], j: Index[Succ[N]]) -> bool:
    """Both rows are problem rows. That they differ is left to the witness relation.

    The formula is the standard reading of the source's prose.
    """
    return problem_row(n, i) and problem_row(n, j)


@definition(source="Blueprint: lifted witness")
def lifted_witness(
    n: N, W: Callable[[Index[N], Index[N]], bool], i: Index[Succ[N]], j: Index[Succ[N]]
) -> bool:
    """The relation W on augmented indices: it holds of admissible pairs only."""
    return admissible(n, i, j) and W(n.index(i), n.index(j))


@definition(source="Blueprint: sentinel augmentation")
@dataclass(frozen=True)
class SentinelAugmentation(Generic[N, D, S]):
    """A base matrix with a sentinel row. The problem's predicates see the base matrix alone."""

    E: Mat[N, D, S]
    s: Vec[D, S]

    def matrix(self) -> Mat[Succ[N], D, S]:
        """The augmented matrix."""
        return augment(self.s, self.E)

    def is_problem_row(self, i: Index[Succ[N]]) -> bool:
        """Row i is not the sentinel."""
        return problem_row(self.E.rows, i)

    def is_admissible(self, i: Index[Succ[N]], j: Index[Succ[N]]) -> bool:
        """Neither row is the sentinel."""
        return admissible(self.E.rows, i, j)

    @definition(source="Blueprint: lifted predicates")
    def lifted_valid(self, problem: DecisionProblem[N, D, S]) -> bool:
        """The base matrix is valid."""
        return problem.Valid(self.E)

    @definition(source="Blueprint: lifted predicates")
    def lifted_yes(self, problem: DecisionProblem[N, D, S]) -> bool:
        """The base matrix is a yes-instance."""
        return problem.Yes(self.E)

    @definition(source="Blueprint: lifted predicates")
    def lifted_no(self, problem: DecisionProblem[N, D, S]) -> bool:
        """The base matrix is a no-instance."""
        return problem.No(self.E)


@definition(source="Blueprint: sentinel-augmented transformer")
@dataclass(frozen=True)
class SentinelTransformer(Generic[N, D, DIn, M, DOut, S]):
    """A fixed sentinel row, and a transformer on n + 1 rows."""

    sentinel: Vec[D, S]
    transformer: Transformer[Succ[N], D, DIn, M, DOut, S]

    def __call__(self, augmented: Mat[Succ[N], D, S]) -> S:
        """The transformer's value on a matrix that already has its extra row."""
        if augmented[self.transformer.rows.last] != self.sentinel:
            raise _no_sentinel(augmented, self.sentinel)
        return self.transformer(augmented)

    def answer(self, E: Mat[N, D, S]) -> S:
        """The value on a base matrix, once the sentinel is appended."""
        return self(augment(self.sentinel, E))


@definition(source="Blueprint: sentinel-augmented solves")
def sentinel_solves(
    TF: SentinelTransformer[N, D, DIn, M, DOut, S], problem: DecisionProblem[N, D, S]
) -> Statement:
    """The two implications of solving hold of the transformer's value after augmentation."""
    inputs = matrices(problem.rows, problem.columns, problem.numbers)
    accepts = forall(inputs, lambda E: accepts_if_yes(problem, E, TF.answer(E)))
    return accepts & forall(inputs, lambda E: rejects_if_no(problem, E, TF.answer(E)))


def _no_sentinel(augmented: Mat[N, D, S], s: Vec[D, S]) -> ContractError:
    i = len(augmented) - 1
    detail = (
        f"at row {i}: it is {augmented[i]}, and the sentinel is {s}; "
        "append the sentinel with augment(s, E), or call .answer(E)"
    )
    return ContractError("SentinelRow", detail, {"row": i})
