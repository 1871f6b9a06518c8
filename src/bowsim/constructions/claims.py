"""Each construction computes its table. These claims run the builders, so Lean states none."""

from collections.abc import Callable

from bowsim.constructions import cases, plans
from bowsim.constructions.factoring import Clash, counts, factor, is_distinct, swap_class
from bowsim.constructions.narrow import SPARE_CHANNELS, build_narrow
from bowsim.constructions.plans import Plan
from bowsim.constructions.size import measure
from bowsim.constructions.table import Table, Word, as_matrix
from bowsim.constructions.wide import build_wide
from bowsim.constructions.witnesses import break_permutation, positional_collision
from bowsim.core.claim import Case, claim, premise
from bowsim.core.statements import Draw
from bowsim.fast import forward_many
from bowsim.floats.weights import Model
from bowsim.numbers.formats import Float, FloatFormat


def tables(some_table: Callable[[Draw], Table]) -> Callable[[Draw], Case]:
    """The cases of a claim about one table."""
    return lambda draw: {"table": some_table(draw)}


def _computes(plan: Plan | Clash, build: Callable[[Plan], Model[Float]] = build_wide) -> bool:
    if isinstance(plan, Clash):
        return False
    outputs = forward_many(build(plan), [as_matrix(row.input) for row in plan.table.rows])
    return outputs == [as_matrix(row.output) for row in plan.table.rows]


def _computes_narrowly(plan: Plan | Clash) -> bool:
    if isinstance(plan, Clash):
        return False
    model = build_narrow(plan)
    size, width = measure(model), plan.table.d_in + plan.table.d_out + SPARE_CHANNELS
    narrow = (size.width, size.head_size, size.hidden) == (width, 1, 1)
    return narrow and _computes(plan, lambda _: model)


@claim(
    source="Floating-point paper: Theorem 3", export=False, cases=tables(cases.equivariant_table)
)
def counting_computes_table(table: Table) -> bool:
    """Up to n = 6·2^p − 2, the counting construction computes any equivariant table."""
    premise(table.n <= 6 * 2**table.format.p - 2)
    premise(factor(table, counts).clash is None)
    return _computes(plans.by_counts(table))


@claim(
    source="Floating-point paper: Theorem 1",
    export=False,
    cases=tables(cases.swap_equivariant_table),
)
def ordering_computes_table(table: Table) -> bool:
    """The ordering construction computes any table on distinct tokens that respects the swap."""
    premise(table.n >= 2 and all(map(is_distinct, table.words)))
    premise(factor(table, swap_class).clash is None)
    return _computes(plans.by_order(table))


@claim(
    source="Floating-point paper: Appendix D, for Theorem 3",
    export=False,
    cases=tables(cases.equivariant_table),
)
def narrow_counting_computes_table(table: Table) -> bool:
    """Theorem 3 holds with h = m = r = 1 and d = d_in + d_out + 5."""
    premise(table.n <= 6 * 2**table.format.p - 2)
    premise(factor(table, counts).clash is None)
    return _computes_narrowly(plans.by_counts(table))


@claim(
    source="Floating-point paper: Appendix D, for Theorem 1",
    export=False,
    cases=tables(cases.swap_equivariant_table),
)
def narrow_ordering_computes_table(table: Table) -> bool:
    """Theorem 1 holds with h = m = r = 1 and d = d_in + d_out + 5."""
    premise(table.n >= 2 and all(map(is_distinct, table.words)))
    premise(factor(table, swap_class).clash is None)
    return _computes_narrowly(plans.by_order(table))


@claim(source="Floating-point paper: Section 4.2", export=False, cases=tables(cases.any_table))
def positions_compute_any_table(table: Table) -> bool:
    """With a position coordinate appended, any function at all has a transformer."""
    premise(len(set(table.words)) == len(table.rows))
    marked = table.with_positions()
    return _computes(plans.by_counts(marked)) and _computes(plans.by_order(marked))


def _offsets(draw: Draw) -> Case:
    F = cases.some_format(draw)
    return {"F": F, "z": cases.some_float(draw, F)}


@claim(source="Floating-point paper: Lemma 6, the witness", export=False, cases=_offsets)
def collision_collides(F: FloatFormat, z: Float) -> bool:
    """``positional_collision`` gives two finite floats that the offset sends to one."""
    premise(F.condition_one and z != 0)
    x, y = positional_collision(z)
    return x.is_finite and y.is_finite and x < y and x + z == y + z


def _permutations(draw: Draw) -> Case:
    return {"F": cases.some_format(draw), "pi": cases.shuffled(draw, range(draw.integer(3, 12)))}


@claim(source="Floating-point paper: Section 4.1", export=False, cases=_permutations)
def only_the_swap_is_kept(F: FloatFormat, pi: Word) -> bool:
    """Any permutation but the identity and the first swap is broken by some transformer."""
    premise(F.condition_one and swap_class(pi) != tuple(range(len(pi))))
    found = break_permutation(F, pi)
    Y, permuted = forward_many(found.transformer, [found.input, found.permuted])
    is_permuted = list(found.permuted[0]) == [found.input[0][i] for i in pi]
    return is_permuted and list(permuted[0]) != [Y[0][i] for i in pi]
