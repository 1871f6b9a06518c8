"""What the claims say of tables, which they hold as (input, output) pairs of matrices."""

from collections.abc import Callable

from bowsim.algebra.matrices import column
from bowsim.constructions.lookup import Numbering
from bowsim.constructions.narrow import build_narrow
from bowsim.constructions.plans import Plan, Row, alphabet_of, counting_key, ordering_key
from bowsim.constructions.sparse import (
    SparseTransformer,
    dense_transformer,
    finite_entries,
    finite_weights,
)
from bowsim.constructions.wide import build_wide
from bowsim.core.definition import definition
from bowsim.core.matrices import Mat
from bowsim.core.variables import D, DIn, DOut, M, N, S
from bowsim.core.vectors import Vec
from bowsim.floats.symmetry import permute, swap_first_two
from bowsim.floats.variables import R
from bowsim.numbers.formats import Float, FloatFormat


@definition
def tokens_of(X: Mat[D, N, S]) -> tuple[tuple[S, ...], ...]:
    """The columns of a matrix."""
    return tuple(tuple(X[k][t] for k in X.rows) for t in X.columns)


@definition(source="Floating-point paper: Lemma 11")
def token_count(X: Mat[D, N, S], x: Vec[D, S]) -> int:
    """How many tokens of X are x."""
    return len(tuple(t for t in X.columns if column(X, t) == x))


@definition(source="Floating-point paper: Lemma 11")
def same_counts(X: Mat[D, N, S], Z: Mat[D, N, S]) -> bool:
    """Each token of X occurs as often in Z. As their lengths are equal, Z has no other."""
    return all(token_count(X, column(X, t)) == token_count(Z, column(X, t)) for t in X.columns)


@definition(source="Floating-point paper: Theorem 1")
def distinct_tokens(X: Mat[D, N, Float]) -> bool:
    """X is in Δₙ: its entries are finite, and no token repeats."""
    n = X.columns
    return finite_entries(X) and all(s == t or column(X, s) != column(X, t) for s in n for t in n)


@definition
def rows_of(table: tuple[tuple[Mat[DIn, N, S], Mat[DOut, N, S]], ...]) -> tuple[Row[S], ...]:
    """The table as the planners take it."""
    return tuple(Row(tokens_of(row[0]), tokens_of(row[1])) for row in table)


@definition
def finite_table(table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...]) -> bool:
    """The table has a row, and all its numbers are finite."""
    return len(table) > 0 and all(
        finite_entries(row[0]) and finite_entries(row[1]) for row in table
    )


@definition
def factors_through(
    table: tuple[tuple[Mat[DIn, N, S], Mat[DOut, N, S]], ...],
    alike: Callable[[Mat[DIn, N, S], Mat[DIn, N, S]], bool],
) -> bool:
    """In rows whose inputs are alike, equal tokens have equal outputs."""
    return all(
        not alike(one[0], other[0])
        or all(
            column(one[0], s) != column(other[0], t) or column(one[1], s) == column(other[1], t)
            for s in one[0].columns
            for t in other[0].columns
        )
        for one in table
        for other in table
    )


@definition(source="Floating-point paper: Lemma 10")
def respects_tokens(table: tuple[tuple[Mat[DIn, N, S], Mat[DOut, N, S]], ...]) -> bool:
    """An output depends on its own token alone."""
    return factors_through(table, lambda X, Z: True)


@definition(source="Floating-point paper: Lemma 11")
def respects_counts(table: tuple[tuple[Mat[DIn, N, S], Mat[DOut, N, S]], ...]) -> bool:
    """An output depends on its token and on how often each token occurs."""
    return factors_through(table, lambda X, Z: same_counts(X, Z))


@definition(source="Floating-point paper: Lemma 7")
def respects_swap(table: tuple[tuple[Mat[DIn, N, S], Mat[DOut, N, S]], ...]) -> bool:
    """An output depends on its token and on the input up to the swap of its first two tokens."""
    return factors_through(table, lambda X, Z: X == Z or permute(swap_first_two(Z.columns), Z) == X)


@definition
def letters_of(alphabet: Numbering[tuple[S, ...]], X: Mat[D, N, S]) -> tuple[int, ...]:
    """The word of a matrix."""
    return tuple(alphabet.of(token) for token in tokens_of(X))


@definition
def respects_counting_key(
    F: FloatFormat, table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...]
) -> bool:
    """An output depends on its token and on the counts, up to the one at which counting stalls."""
    alphabet = alphabet_of(rows_of(table))
    return factors_through(
        table,
        lambda X, Z: (
            counting_key(F, letters_of(alphabet, X)) == counting_key(F, letters_of(alphabet, Z))
        ),
    )


@definition
def respects_ordering_key(
    F: FloatFormat, table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...]
) -> bool:
    """The same, but in a row of distinct tokens it may depend on their order, up to the swap."""
    alphabet = alphabet_of(rows_of(table))
    return factors_through(
        table,
        lambda X, Z: (
            ordering_key(F, letters_of(alphabet, X)) == ordering_key(F, letters_of(alphabet, Z))
        ),
    )


@definition
def build_plan(F: FloatFormat, plan: Plan[Float], narrow: bool) -> SparseTransformer[Float]:
    """What ``bowsim compile`` makes of a plan, with or without ``--narrow``."""
    return build_narrow(F, plan) if narrow else build_wide(F, plan)


@definition
def computes_table(
    F: FloatFormat,
    model: SparseTransformer[Float],
    d: D,
    m: M,
    r: R,
    table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...],
) -> bool:
    """The ordinary weights of ``model`` are finite, and give every row its output."""
    f = dense_transformer(F, model, table[0][0].rows, d, m, r, table[0][1].rows)
    return finite_weights(f) and all(f.apply(row[0]) == row[1] for row in table)
