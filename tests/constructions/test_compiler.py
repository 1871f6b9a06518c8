import pickle
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement, permutations, product

import numpy as np
import pytest

from bowsim import ContractError, FloatFormat, InputError, LimitError, matrix
from bowsim.constructions import (
    Construction,
    Domain,
    ImpossibleError,
    Table,
    UnsettledError,
    cases,
    compile_function,
    compile_table,
    compiler,
    positions,
    size,
)
from bowsim.constructions.factoring import counts
from bowsim.constructions.plans import swap_class
from bowsim.constructions.size import estimate_narrow, estimate_wide
from bowsim.constructions.table import as_matrix
from bowsim.fast import forward_many

F = FloatFormat(p=2, q=4)
NAMES = ["p2q4", "float8_e4m3", "float8_e5m2", "float16", "bfloat16", "float32"]
KINDS = {
    Construction.LOOKUP: (list(product(range(3), repeat=2)), lambda word: ()),
    Construction.COUNTING: (list(product(range(3), repeat=3)), counts),
    Construction.ORDERING: (list(permutations(range(4), 3)), swap_class),
}


def rows(*pairs):
    return [([list(x)], [list(y)]) for x, y in pairs]


def outputs(result, *inputs):
    format = result.table.format
    found = forward_many(result.transformer, [matrix([list(x)], format) for x in inputs])
    return [list(Y[0]) for Y in found]


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.parametrize("construction", KINDS, ids=lambda kind: kind.name)
@pytest.mark.parametrize("name", NAMES)
def test_random_tables_match_bit_for_bit(draw, name, construction, narrow):
    for dimensions in [(1, 3), (2, 1), (3, 2)]:
        table = cases.some_table(draw, FloatFormat.named(name), *KINDS[construction], dimensions)
        result = compile_table(table, narrow=narrow)
        assert result.construction is construction
        found = forward_many(result.transformer, [as_matrix(row.input) for row in table.rows])
        assert found == [as_matrix(row.output) for row in table.rows]

        size = result.size
        estimate = (estimate_narrow if narrow else estimate_wide)(compiler.choose(table)[2])
        assert replace(estimate, weights=size.weights) == size
        assert size.weights <= estimate.weights <= 1.3 * size.weights
        if narrow:
            assert (size.head_size, size.hidden, size.width) == (1, 1, sum(dimensions) + 5)


@pytest.mark.parametrize("narrow", [False, True])
@pytest.mark.parametrize("name", NAMES)
def test_the_plain_definition_of_the_forward_pass_agrees(draw, name, narrow):
    words = [(0, 1, 2), (2, 1, 0)]
    table = cases.some_table(draw, FloatFormat.named(name), words, swap_class, (1, 1))
    model = compile_table(table, narrow=narrow).transformer
    for row in table.rows:
        assert model.apply(as_matrix(row.input)) == as_matrix(row.output)


@pytest.mark.sweep
@pytest.mark.parametrize("q", range(4, 9))
def test_every_format_up_to_float32_compiles(draw, q):
    for p, kind, narrow in product(range(2, min(23, 2 ** (q - 1) - 3) + 1), KINDS, [False, True]):
        table = cases.some_table(draw, FloatFormat(p, q), *KINDS[kind])
        assert compile_table(table, narrow=narrow).construction is kind


@pytest.mark.parametrize("letters, narrow", [(3, False), (2, True)])
def test_theorem_3_is_right_at_22_on_every_count_in_shuffled_orders(draw, letters, narrow):
    words = list(combinations_with_replacement(range(letters), 22))
    table = cases.some_table(draw, F, words, counts, (1, 2))
    result = compile_table(table, narrow=narrow)
    assert result.construction is Construction.COUNTING
    shuffles = [(row, cases.shuffled(draw, range(22))) for row in table.rows for _ in range(2)]
    inputs = [as_matrix([row.input[i] for i in order]) for row, order in shuffles]
    wanted = [as_matrix([row.output[i] for i in order]) for row, order in shuffles]
    assert forward_many(result.transformer, inputs) == wanted


@pytest.mark.parametrize("name", ["float8_e4m3", "float8_e5m2", "bfloat16"])
def test_theorem_3_tells_the_middle_counts_apart_at_its_full_length(draw, name):
    format = FloatFormat.named(name)
    half = 3 * 2**format.p - 1
    words = [[0] * k + [1] * (2 * half - k) for k in (0, half - 1, half, half + 1)]
    table = cases.some_table(draw, format, [cases.shuffled(draw, w) for w in words], counts)
    assert compile_table(table).construction is Construction.COUNTING


def test_a_lookup_covers_a_whole_format():
    values = list(F.finite_values())
    result = compile_function(lambda xs: [-xs[0]], values, 1, F)
    assert result.construction is Construction.LOOKUP
    assert outputs(result, values) == [[-x for x in values]]


def test_the_size_does_not_depend_on_the_format():
    def size(format):
        letters = [format.smallest, -format.largest, 1, format.largest]
        return compile_function(
            lambda xs: [xs[2]] * 3, letters, 3, format, domain=Domain.DISTINCT
        ).size

    assert len({size(FloatFormat.named(name)) for name in NAMES}) == 1


def test_two_distinct_tokens_need_no_triples():
    result = compile_function(
        lambda xs: [xs[0] - xs[1], xs[1] - xs[0]], [1, 2, 4], 2, F, domain=Domain.DISTINCT
    )
    assert outputs(result, (1, 4), (4, 1), (2, 4)) == [[-3, 3], [3, -3], [-2, 2]]


@pytest.mark.parametrize("name, n", [("p2q4", 40), ("bfloat16", 75)])
def test_order_is_recovered_past_counting_and_where_no_value_attends_to_one(draw, name, n):
    words = [cases.shuffled(draw, range(n)) for _ in range(3)]
    table = cases.some_table(draw, FloatFormat.named(name), words, swap_class)
    assert compile_table(table).construction is Construction.ORDERING


@pytest.mark.parametrize("narrow", [False, True])
def test_positions_allow_what_every_theorem_forbids(narrow):
    result = compile_function(lambda xs: xs[::-1], [-1, 3], 3, F, positions=True, narrow=narrow)
    assert result.construction is Construction.POSITIONS
    assert result.transformer.apply(matrix([[3, 3, -1], [1, 2, 3]], F)) == matrix([[-1, 3, 3]], F)
    long = rows(([1] * 12 + [0] * 24, [1] * 36), ([1] * 11 + [0] * 25, [2] * 36))
    assert compile_table(long, F, positions=True, narrow=narrow).table.d_in == 2


def test_positions_stay_distinct_past_the_consecutive_integers():
    assert positions(F, 10) == (1, 2, 3, 4, 5, 6, 7, 8, 10, 12)
    assert set(positions(F, 119)) == set(F.finite_values())
    with pytest.raises(LimitError, match="119 values"):
        positions(F, 120)


def refusal(error, *pairs):
    with pytest.raises(error) as caught:
        compile_table(rows(*pairs), F)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)
    return caught.value


def test_theorem_5_forbids_two_outputs_for_one_token():
    error = refusal(ImpossibleError, ((1, 2, 3), (1, 1, 1)), ((3, 1, 3), (5, 0, 6)))
    assert (error.theorem, error.rows) == (5, (1,))
    assert "token 3 both to 5 and to 6" in str(error)


def test_theorem_4_forbids_telling_the_first_two_apart():
    error = refusal(
        ImpossibleError, ((1, 2, 3), (1, 2, 3)), ((3, 2, 1), (0, 0, 0)), ((2, 1, 3), (1, 2, 3))
    )
    assert (error.theorem, error.rows) == (4, (0, 2))


def runs(first, second, tail, output):
    x = [1] * first + [2] * second + tail
    return x, [output] * len(x)


@pytest.mark.parametrize("first, tail", [(12, []), (12, [1, 3]), (15, [])])
def test_theorem_2_forbids_counting_long_runs_even_through_rows_not_given(first, tail):
    error = refusal(ImpossibleError, runs(first, 24, tail, 1), runs(11, 13 + first, tail, 2))
    assert (error.theorem, error.rows) == (2, (0, 1))


@pytest.mark.parametrize("counted", [1, 2])
def test_theorem_2_forbids_an_equivariant_function_whichever_letter_sorts_first(counted):
    with pytest.raises(ImpossibleError, match="Theorem 2"):
        compile_function(
            lambda xs: [int(xs.count(counted) > 11)] * 36, [1, 2], 36, F, domain=Domain.MULTISETS
        )


@pytest.mark.parametrize(
    "pairs",
    [
        [((3, 1, 3), (5, 3, 5)), ((3, 3, 1), (6, 6, 3.5))],
        [runs(12, 11, [], 1), runs(11, 12, [], 2)],
        [runs(12, 22, [], 1), runs(11, 23, [], 2)],
    ],
)
def test_what_the_paper_leaves_open_is_not_called_impossible(pairs):
    error = refusal(UnsettledError, *pairs)
    assert error.rows == (0, 1)
    assert "neither way" in str(error) and "may exist" in str(error)
    assert error.exit_status != ImpossibleError.exit_status


def test_what_only_the_sharper_theorem_forbids_is_not_said_to_be_possible():
    error = refusal(UnsettledError, runs(12, 23, [], 1), runs(11, 24, [], 2))
    assert error.is_impossible and error.rows == (0, 1)
    assert "neither way" in str(error) and "may exist" not in str(error)
    for counted in 1, 2:
        with pytest.raises(UnsettledError, match="preserves_similarity_sharply"):
            compile_function(
                lambda xs, k=counted: [int(xs.count(k) > 11)] * 35,
                [1, 2],
                35,
                F,
                domain=Domain.MULTISETS,
            )


def test_an_open_table_is_built_when_the_same_sums_happen_to_serve():
    long = rows(runs(11, 29, [], 1), runs(10, 30, [], 2), runs(11, 28, [3], 3))
    assert compile_table(long, F).construction is Construction.LONG_COUNTING
    mixed = compile_function(
        lambda xs: [xs[2] if len(set(xs)) == 3 else sum(xs)] * 3, [0, 1, 2], 3, F
    )
    assert mixed.construction is Construction.COUNTING_AND_ORDERING
    assert outputs(mixed, (0, 2, 1), (2, 2, 1)) == [[1] * 3, [5] * 3]


def test_a_table_of_zeros_and_a_repeated_row_compile():
    for narrow in (False, True):
        table = rows(((1, 2), (0, 0)), ((1, 2), (0, 0)))
        assert outputs(compile_table(table, F, narrow=narrow), (1, 2)) == [[0, 0]]


def test_a_wrong_transformer_is_never_returned(monkeypatch):
    other = compile_table(rows(((1, 2), (3, 5))), F).transformer
    monkeypatch.setattr(compiler, "sparse_weights", lambda format, model: other)
    with pytest.raises(ContractError, match="row 0, token 1: 5 is not 4"):
        compile_table(rows(((1, 2), (3, 4))), F)


@pytest.mark.parametrize(
    "table, message",
    [
        ([], "no rows"),
        (rows(((1,), (2,)), ((1,), (3,))), "rows 0 and 1 .* not a function"),
        (rows(((1, 2), (2,))), "2 tokens in and 1 out"),
        (rows(((1,), (2,)), ((1, 2), (2, 3))), "row 1 has 2 tokens, but row 0 has 1"),
        ([([[1]], [[1]]), ([[1], [2]], [[1]])], "row 1 has an input token of dimension 2"),
        ([([1, 2], [1, 2])], "list of equally long lists"),
        ([([[1, 2], [3]], [[1, 2]])], "list of equally long lists"),
        ([{"input": [[1]]}], "an input and an output"),
        (
            rows(((1, 9), (2, 2))),
            "row 0, input token 1: 9 is not a value of p2q4; the nearest is 8",
        ),
        (rows(((1,), (1000,))), "output token 0: 1000 is not finite"),
        (rows(((float("nan"),), (1,))), "nan is not finite"),
        (rows((("one",), (1,))), "row 0, input token 0"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(table, message):
    with pytest.raises(InputError, match=message):
        compile_table(table, F)


@pytest.mark.parametrize("name", ["p1q4", "p6q4", "float8_e4m3fn"])
def test_a_format_outside_condition_1_is_refused(name):
    with pytest.raises(InputError, match="Condition 1"):
        compile_table(rows(((1,), (1,))), FloatFormat.named(name))


def test_float64_compiles_and_a_wider_format_is_refused():
    double = FloatFormat.named("float64")
    table = rows(((double.smallest, double.largest), (-0.1, double.smallest)))
    assert outputs(compile_table(table, double), table[0][0][0]) == table[0][1]
    with pytest.raises(LimitError, match="too wide"):
        compile_table(table, FloatFormat(112, 15))


def test_numbers_are_taken_as_people_hold_them():
    single = FloatFormat.named("float32")
    tenth = np.array([[0.1]], np.float32)
    tables = [
        Table.of([(tenth, matrix([[1]], single))], single),
        Table.of([{"input": [[Fraction(str(tenth.item()))]], "output": [["1"]]}], single),
        Table.of([([["0.1"]], [[1]])], single, rounding=True),
    ]
    assert tables[0] == tables[1] == tables[2]


def test_a_function_is_refused_before_it_is_called_if_its_table_is_too_large():
    for alphabet, n in [(range(3), 22), (range(10**12), 2), (range(2), 10**12)]:
        with pytest.raises(LimitError, match="250,000 tokens"):
            compile_function(pytest.fail, alphabet, n, F)


def test_a_long_sequence_is_refused_only_if_attention_must_read_it(monkeypatch):
    monkeypatch.setattr(size, "MOST_WORK", 10**6)
    n = 1000
    assert compile_table(rows(runs(1, n, [], 1)), F).construction is Construction.LOOKUP
    with pytest.raises(LimitError, match="operations"):
        compile_table(rows(runs(1, n, [], 1), runs(2, n - 1, [], 2)), F)


def test_too_many_weights_are_refused_before_any_is_built(monkeypatch):
    monkeypatch.setattr(compiler, "build_plan", pytest.fail)
    with pytest.raises(LimitError, match="without the narrow"):
        compile_function(
            lambda xs: [xs[-1]] * 7, range(1, 8), 7, F, domain=Domain.DISTINCT, narrow=True
        )


@pytest.mark.parametrize(
    "function, alphabet, domain, message",
    [
        (lambda xs: [xs[0]] * 4, [1, 2], Domain.MULTISETS, "this one is not"),
        (lambda xs: 1, [1, 2], Domain.SEQUENCES, "must be a list of 4 tokens"),
        (list, [1, 2], Domain.DISTINCT, "too few"),
        (list, [1, 1.0], Domain.SEQUENCES, "both 1"),
    ],
)
def test_a_bad_function_is_refused_with_its_cause(function, alphabet, domain, message):
    with pytest.raises(InputError, match=message):
        compile_function(function, alphabet, 4, F, domain=domain)
