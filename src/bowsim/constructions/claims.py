"""The weights that ``bowsim compile`` writes compute its table, and the witnesses are right.

A table may be partial. Where d, m and r are parameters, any that are large enough will do; the
compiler takes the least.
"""

from bowsim.constructions import cases
from bowsim.constructions.narrow import build_narrow
from bowsim.constructions.plans import plan_by_counts, plan_by_order, plan_by_token
from bowsim.constructions.premises import (
    build_plan,
    computes_table,
    distinct_tokens,
    finite_table,
    respects_counting_key,
    respects_counts,
    respects_ordering_key,
    respects_swap,
    respects_tokens,
    rows_of,
)
from bowsim.constructions.sparse import dense_transformer, finite_entries, finite_weights, has_room
from bowsim.constructions.wide import build_wide
from bowsim.constructions.witnesses import colliding_pair, order_witness, summing_transformer
from bowsim.core.claim import claim, premise
from bowsim.core.dims import One, Succ
from bowsim.core.matrices import Mat
from bowsim.core.variables import D, DIn, DOut, M, N
from bowsim.core.vectors import Vec
from bowsim.floats.positions import append_positions
from bowsim.floats.symmetry import Permutation, equivariant_at, permute, swap_first_two
from bowsim.floats.variables import R
from bowsim.numbers.formats import Float, FloatFormat


@claim(source="Floating-point paper: Theorem 3", cases=cases.counting(narrow=False), tries=3)
def counting_computes_table(
    F: FloatFormat,
    table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...],
    d: D,
    m: M,
    r: R,
) -> bool:
    """Up to n = 6·2^p − 2, the counting construction computes any equivariant table."""
    premise(F.condition_one and finite_table(table))
    premise(table[0][0].columns.size <= 6 * 2**F.p - 2 and respects_counts(table))
    model = build_wide(F, plan_by_counts(F, rows_of(table)))
    premise(has_room(model, d, m, r))
    return computes_table(F, model, d, m, r, table)


@claim(source="Floating-point paper: Theorem 1", cases=cases.ordering(narrow=False), tries=3)
def ordering_computes_table(
    F: FloatFormat,
    table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...],
    d: D,
    m: M,
    r: R,
) -> bool:
    """The ordering construction computes any table on distinct tokens that respects the swap."""
    premise(F.condition_one and finite_table(table))
    premise(all(distinct_tokens(row[0]) for row in table) and respects_swap(table))
    model = build_wide(F, plan_by_order(F, rows_of(table)))
    premise(has_room(model, d, m, r))
    return computes_table(F, model, d, m, r, table)


@claim(
    source="Floating-point paper: Appendix D, for Theorem 3",
    cases=cases.counting(narrow=True),
    tries=3,
)
def narrow_counting_computes_table(
    F: FloatFormat, table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...], d: D
) -> bool:
    """Theorem 3 holds with h = m = r = 1 and d = d_in + d_out + 5."""
    premise(F.condition_one and finite_table(table))
    premise(table[0][0].columns.size <= 6 * 2**F.p - 2 and respects_counts(table))
    premise(d.size == table[0][0].rows.size + table[0][1].rows.size + 5)
    model = build_narrow(F, plan_by_counts(F, rows_of(table)))
    return has_room(model, d, One(), One()) and computes_table(F, model, d, One(), One(), table)


@claim(
    source="Floating-point paper: Appendix D, for Theorem 1",
    cases=cases.ordering(narrow=True),
    tries=3,
)
def narrow_ordering_computes_table(
    F: FloatFormat, table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...], d: D
) -> bool:
    """Theorem 1 holds with h = m = r = 1 and d = d_in + d_out + 5."""
    premise(F.condition_one and finite_table(table))
    premise(all(distinct_tokens(row[0]) for row in table) and respects_swap(table))
    premise(d.size == table[0][0].rows.size + table[0][1].rows.size + 5)
    model = build_narrow(F, plan_by_order(F, rows_of(table)))
    return has_room(model, d, One(), One()) and computes_table(F, model, d, One(), One(), table)


@claim(source="Floating-point paper: Lemma 10, the table", cases=cases.lookups, tries=3)
def lookup_computes_table(
    F: FloatFormat,
    table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...],
    narrow: bool,
    d: D,
    m: M,
    r: R,
) -> bool:
    """The lookup computes any table in which an output depends on its own token alone."""
    premise(F.condition_one and finite_table(table) and respects_tokens(table))
    model = build_plan(F, plan_by_token(F, rows_of(table)), narrow)
    premise(has_room(model, d, m, r))
    return computes_table(F, model, d, m, r, table)


@claim(source="Floating-point paper: Lemma 12, at any length", cases=cases.reorderings, tries=3)
def counting_computes_any_order(
    F: FloatFormat,
    table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...],
    pi: Permutation[N],
    narrow: bool,
    d: D,
    m: M,
    r: R,
) -> bool:
    """At any length, counting computes each row in every order, if the stalled counts suffice."""
    premise(F.condition_one and finite_table(table) and respects_counting_key(F, table))
    model = build_plan(F, plan_by_counts(F, rows_of(table)), narrow)
    premise(has_room(model, d, m, r))
    permuted = tuple((permute(pi, row[0]), permute(pi, row[1])) for row in table)
    return computes_table(F, model, d, m, r, permuted)


@claim(source="Floating-point paper: Lemma 9, with counts", cases=cases.mixtures, tries=3)
def ordering_computes_mixed_table(
    F: FloatFormat,
    table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...],
    narrow: bool,
    d: D,
    m: M,
    r: R,
) -> bool:
    """Ordering also computes a table in which some rows repeat a token, if counts serve those."""
    premise(F.condition_one and finite_table(table) and respects_ordering_key(F, table))
    model = build_plan(F, plan_by_order(F, rows_of(table)), narrow)
    premise(has_room(model, d, m, r))
    return computes_table(F, model, d, m, r, table)


@claim(source="Floating-point paper: Section 4.2", cases=cases.positioned, tries=3)
def positions_compute_any_table(
    F: FloatFormat,
    table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...],
    p: Vec[N, Float],
    by_order: bool,
    narrow: bool,
    d: D,
    m: M,
    r: R,
) -> bool:
    """With distinct positions appended, counting and ordering each compute any function at all."""
    premise(F.condition_one and finite_table(table))
    premise(all(p[s].is_finite and (s == t or p[s] != p[t]) for s in p.dim for t in p.dim))
    premise(all(one[0] != other[0] or one[1] == other[1] for one in table for other in table))
    marked = tuple((append_positions(row[0], p), row[1]) for row in table)
    rows = rows_of(marked)
    model = build_plan(F, plan_by_order(F, rows) if by_order else plan_by_counts(F, rows), narrow)
    premise(has_room(model, d, m, r))
    return computes_table(F, model, d, m, r, marked)


@claim(source="Floating-point paper: Lemma 6, the witness", cases=cases.offsets)
def collision_collides(F: FloatFormat, z: Float) -> bool:
    """``positional_collision`` gives two finite floats that the offset sends to one."""
    premise(F.condition_one and z != 0)
    x, y = colliding_pair(F, z)
    return x.is_finite and y.is_finite and x < y and x + z == y + z


@claim(source="Floating-point paper: Section 4.1", cases=cases.some_permutation, tries=20)
def only_the_swap_is_kept(F: FloatFormat, pi: Permutation[N]) -> bool:
    """Any permutation but the identity and the first swap is broken by some transformer."""
    n = pi.images.dim
    premise(F.condition_one)
    premise(any(pi.images[t] != t for t in n) and pi != swap_first_two(n))
    f = dense_transformer(F, summing_transformer(F), One(), Succ(One()), One(), One(), One())
    X = order_witness(F, pi)
    return (
        finite_weights(f) and finite_entries(X) and not equivariant_at(lambda Z: f.apply(Z), pi, X)
    )
