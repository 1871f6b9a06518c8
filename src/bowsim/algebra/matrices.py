"""The blueprint's operations on matrices."""

from bowsim.algebra.vectors import inner, is_binary
from bowsim.core.checked import checked
from bowsim.core.definition import definition
from bowsim.core.dims import Index, Prod
from bowsim.core.display import brief
from bowsim.core.errors import ContractError
from bowsim.core.matrices import Mat, mat
from bowsim.core.variables import A, B, D, N, S
from bowsim.core.vectors import Vec, vec


@definition(source="Blueprint: row projection")
def row(E: Mat[N, D, S], i: Index[N]) -> Vec[D, S]:
    """Row i of E."""
    return vec(E.columns, lambda r: E[i][r])


@definition(source="Blueprint: column projection")
def column(E: Mat[N, D, S], r: Index[D]) -> Vec[N, S]:
    """Column r of E."""
    return vec(E.rows, lambda i: E[i][r])


@definition
def transpose(E: Mat[N, D, S]) -> Mat[D, N, S]:
    """The matrix whose rows are the columns of E."""
    return mat(E.columns, E.rows, lambda r, i: E[i][r])


@definition(lean="matMul")
def matmul(X: Mat[N, A, S], Y: Mat[A, B, S]) -> Mat[N, B, S]:
    """The matrix product. Each entry is summed from the left, and each term is rounded."""
    columns = transpose(Y)
    return mat(X.rows, Y.columns, lambda i, j: inner(X[i], columns[j]))


@definition(lean="matAdd")
def matadd(X: Mat[N, D, S], Y: Mat[N, D, S]) -> Mat[N, D, S]:
    """The sum of two matrices, entry by entry."""
    return mat(X.rows, X.columns, lambda i, j: X[i][j] + Y[i][j])


@definition(source="Blueprint: flattening")
def flatten(X: Mat[N, D, S]) -> Vec[Prod[N, D], S]:
    """The entries of X, row after row."""
    pairs = Prod(X.rows, X.columns)
    return vec(pairs, lambda k: X[pairs.first(k)][pairs.second(k)])


@definition
def binary_rows(E: Mat[N, D, S]) -> bool:
    """Every row of E is a binary vector."""
    return all(is_binary(E[i]) for i in E.rows)


@checked
def require_binary_rows(E: Mat[N, D, S]) -> None:
    """Raise the ``ContractError`` that names the first entry other than 0 or 1, if there is one."""
    for i, r, entry in E.nonzeros():
        if entry != 1:
            detail = f"at row {i}, column {r}: {brief(entry)} is neither 0 nor 1"
            raise ContractError("BinaryRows", detail, {"row": i, "column": r})
