"""From a table to weights: choose the construction, build it, and check every row."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from typing import Any

from bowsim.constructions import plans
from bowsim.constructions.circuit import sparse_weights
from bowsim.constructions.factoring import factor
from bowsim.constructions.functions import Domain, Letter, tabulate
from bowsim.constructions.obstacles import (
    require_function,
    require_possible,
    require_possible_in_any_order,
    require_possible_sharply,
    unsettled,
)
from bowsim.constructions.plans import Plan
from bowsim.constructions.premises import build_plan
from bowsim.constructions.probes import count_limit
from bowsim.constructions.size import (
    Size,
    estimate_narrow,
    estimate_wide,
    measure,
    require_affordable,
)
from bowsim.constructions.table import Table, as_matrix, as_tokens, show
from bowsim.core.display import preformatted
from bowsim.core.errors import ContractError, InputError
from bowsim.fast import forward_many
from bowsim.floats.weights import Model
from bowsim.numbers.formats import Float, FloatFormat

Progress = Callable[[float], None]
"""Told the fraction of the rows that has been checked."""

_TOKENS_AT_ONCE = 2048


class Construction(Enum):
    """How a transformer computes its table, and the place in the paper that says it can."""

    LOOKUP = "Lemma 10, a lookup of each token alone"
    COUNTING = "Theorem 3, counting the tokens"
    ORDERING = "Theorem 1, recovering the order of distinct tokens from rounding"
    POSITIONS = "section 4.2, with a position coordinate appended"
    LONG_COUNTING = "Lemma 12, counting the tokens at a length that the paper leaves open"
    COUNTING_AND_ORDERING = "Lemmas 9 and 12 together, on a table that the paper leaves open"

    @property
    def source(self) -> str:
        """The place in the paper, such as "Theorem 3"."""
        return self.value.partition(",")[0]

    def __str__(self) -> str:
        return self.value


@dataclass(frozen=True)
class Compilation:
    """A transformer that gave every row of ``table`` its output, bit for bit."""

    transformer: Model[Float] = field(repr=False)
    table: Table = field(repr=False)
    construction: Construction
    size: Size

    def __str__(self) -> str:
        return f"construction: {self.construction}\nsize: {self.size}"

    _repr_html_ = preformatted


def compile_table(
    table: Table | Iterable[Any],
    format: FloatFormat | str | None = None,
    *,
    narrow: bool = False,
    positions: bool = False,
    rounding: bool = False,
    progress: Progress | None = None,
) -> Compilation:
    """Weights that compute a ``Table``, or the rows that ``Table.of`` takes, in ``format``.

    ``narrow`` gives h = m = r = 1 and d = d_in + d_out + 5 (Appendix D). With ``positions`` the
    transformer takes each token's position as one more coordinate, and any table has one.
    Raises ``ImpossibleError`` if a theorem forbids the table, and ``UnsettledError`` if the paper
    leaves it open and no construction here fits. Off the table, the outputs are not promised.
    """
    format = FloatFormat.named(format) if isinstance(format, str) else format
    if not isinstance(table, Table):
        if format is None:
            raise InputError("rows need a format, as in compile_table(rows, FloatFormat(p=2, q=4))")
        table = Table.of(table, format, rounding=rounding)
    elif format not in (None, table.format):
        raise InputError(f"the table is in {table.format}, not in {format}")
    construction, table, plan = choose(table, positions=positions)
    size = estimate_narrow(plan) if narrow else estimate_wide(plan)
    hint = "give fewer rows or shorter ones" + (
        ", or do without the narrow construction" if narrow else ""
    )
    heads = len(plan.readings()) if narrow else min(len(plan.readings()), 1)
    require_affordable(size, heads, len(table.rows), table.n, hint)
    transformer = sparse_weights(table.format, build_plan(table.format, plan, narrow))
    verify(transformer, table, progress)
    return Compilation(transformer, table, construction, measure(transformer))


def compile_function(
    function: Callable[[tuple[Letter, ...]], Any],
    alphabet: Iterable[Letter],
    n: int,
    format: FloatFormat,
    *,
    domain: Domain = Domain.SEQUENCES,
    narrow: bool = False,
    positions: bool = False,
    rounding: bool = False,
    progress: Progress | None = None,
) -> Compilation:
    """``compile_table`` of a function from a tuple of n letters to a list of n tokens."""
    if positions and domain is Domain.MULTISETS:
        raise InputError("with positions each order is a row of its own: use Domain.SEQUENCES")
    table = tabulate(function, alphabet, n, format, domain=domain, rounding=rounding)
    if domain is Domain.MULTISETS:
        require_possible_in_any_order(table)
    return compile_table(table, narrow=narrow, positions=positions, progress=progress)


def choose(table: Table, *, positions: bool = False) -> tuple[Construction, Table, Plan[Float]]:
    """The simplest construction for the table, the table that it then computes, and its plan."""
    F = table.format
    by_counts, by_order = partial(plans.counting_key, F), partial(plans.ordering_key, F)
    if positions:
        # Tokens that carry their positions are distinct, and no two rows are permutations of one
        # another. So their counts, 0 or 1, already tell all that Theorem 1 would.
        require_function(table)
        marked = table.with_positions()
        return Construction.POSITIONS, marked, plans.plan_by_counts(F, marked.rows)
    require_possible(table)
    if not factor(table, lambda word: ()).clash:
        return Construction.LOOKUP, table, plans.plan_by_token(F, table.rows)
    short, distinct = table.n <= 2 * count_limit(F), all(map(plans.is_distinct, table.words))
    if (short or not distinct) and not factor(table, by_counts).clash:
        construction = Construction.COUNTING if short else Construction.LONG_COUNTING
        return construction, table, plans.plan_by_counts(F, table.rows)
    if clash := factor(table, by_order).clash:
        require_possible_sharply(table)
        raise unsettled(table, clash)
    construction = Construction.ORDERING if distinct else Construction.COUNTING_AND_ORDERING
    return construction, table, plans.plan_by_order(F, table.rows)


def verify(transformer: Model[Float], table: Table, progress: Progress | None = None) -> None:
    """Run every row through the forward pass. A wrong output raises ``ContractError``."""
    step = max(_TOKENS_AT_ONCE // table.n, 1)
    for start in range(0, len(table.rows), step):
        if progress and start:
            progress(start / len(table.rows))
        rows = table.rows[start : start + step]
        results = forward_many(transformer, [as_matrix(row.input) for row in rows])
        for place, (row, result) in enumerate(zip(rows, results, strict=True), start):
            for i, (wanted, found) in enumerate(zip(row.output, as_tokens(result), strict=True)):
                if wanted != found:
                    detail = f"at row {place}, token {i}: {show(found)} is not {show(wanted)}"
                    raise ContractError("ComputesTable", detail, {"row": place, "token": i})
