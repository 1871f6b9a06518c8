"""What the compiler runs for speed equals the definitions that Lean's theorems are about."""

from itertools import permutations, product

import pytest

from bowsim import Dim, FloatFormat
from bowsim.constructions import Construction, cases, compile_table, plans
from bowsim.constructions.factoring import counts
from bowsim.constructions.lookup import first_place, group_by_key, grouped, without_repeats
from bowsim.constructions.premises import build_plan, rows_of
from bowsim.constructions.sparse import dense_transformer, has_room
from bowsim.constructions.table import as_matrix
from bowsim.files.model import read_model, write_model

PAIRS, TRIPLES = list(product(range(2), repeat=2)), list(permutations(range(3)))[:3]
TABLES = {
    Construction.LOOKUP: (PAIRS, lambda word: (), plans.plan_by_token),
    Construction.COUNTING: (PAIRS, counts, plans.plan_by_counts),
    Construction.ORDERING: (TRIPLES, plans.swap_class, plans.plan_by_order),
    Construction.POSITIONS: (PAIRS[:3], lambda word: word, plans.plan_by_counts),
    Construction.LONG_COUNTING: ([(0,) * 23, (0,) * 22 + (1,)], counts, plans.plan_by_counts),
    Construction.COUNTING_AND_ORDERING: (
        [*TRIPLES[:2], (0, 0, 1)],
        plans.swap_class,
        plans.plan_by_order,
    ),
}


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.parametrize("construction", Construction, ids=lambda kind: kind.name)
def test_the_file_holds_the_weights_of_the_theorems(draw, tmp_path, construction, narrow):
    F, (words, key, planner) = FloatFormat(2, 4), TABLES[construction]
    table = cases.some_table(draw, F, words, key, (2, 2))
    result = compile_table(table, narrow=narrow, positions=construction is Construction.POSITIONS)
    assert result.construction is construction
    write_model(tmp_path / "model.json", result.transformer)

    pairs = tuple((as_matrix(row.input), as_matrix(row.output)) for row in result.table.rows)
    model, size = build_plan(F, planner(F, rows_of(pairs)), narrow), result.size
    d, m, r = Dim(size.width), Dim(size.head_size), Dim(size.hidden)
    assert has_room(model, d, m, r)
    proved = dense_transformer(F, model, Dim(result.table.d_in), d, m, r, Dim(2))
    assert read_model(tmp_path / "model.json") == proved


def test_hashing_finds_what_a_search_from_the_head_finds(draw):
    for length in range(30):
        pairs = tuple((draw.integer(0, 6), draw.integer(0, 2)) for _ in range(length))
        distinct = without_repeats(pairs)
        assert distinct == tuple(pair for k, pair in enumerate(pairs) if pair not in pairs[:k])
        assert all(first_place(pair, distinct) == list(distinct).index(pair) for pair in pairs)
        assert grouped(pairs) == group_by_key(pairs)
