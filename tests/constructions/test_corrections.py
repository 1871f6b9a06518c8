"""The counterexamples of spec/corrections.md, one test to a correction."""

import re
from dataclasses import replace
from fractions import Fraction
from itertools import product
from pathlib import Path

from bowsim import Dim, FloatFormat, column, matrix, relu, stable_softmax, total, vector
from bowsim.constructions import (
    Circuit,
    Construction,
    Domain,
    Unit,
    compile_function,
    compile_table,
    uniform_weight,
)
from bowsim.constructions.circuit import sparse_weights
from bowsim.constructions.compiler import choose
from bowsim.constructions.lemmas import excess, ladder_test_is_exact
from bowsim.constructions.lookup import Numbering
from bowsim.constructions.narrow import build_narrow
from bowsim.constructions.probes import attended_value, comes_last
from bowsim.constructions.sparse import SparseTransformer, run_blocks
from bowsim.constructions.stages import narrow_erase, network_stage, probe_stage
from bowsim.fast import forward
from bowsim.floats import repeat_add

F = FloatFormat(p=2, q=4)
ONE_UP = F(1).next_up()


def test_the_page_and_this_file_name_the_same_counterexamples():
    page = (Path(__file__).parents[2] / "spec" / "corrections.md").read_text(encoding="utf-8")
    here = {name for name in globals() if name.startswith("test_")}
    assert set(re.findall(r"`(test_\w+)`", page)) == here - {
        "test_the_page_and_this_file_name_the_same_counterexamples"
    }


def test_softmax_rounds_its_subtraction():
    exact_difference = F(FloatFormat.named("float64")(-4.5).exp())
    assert exact_difference / (exact_difference + 1) == Fraction(3, 256)
    assert stable_softmax(vector([-4, "1/2"], F))[0] == Fraction(5, 256)


def test_products_with_infinities_follow_ieee_754():
    ends = [F(1), F(-1), F.infinity, -F.infinity]
    assert all(x * y == float(x) * float(y) for x, y in product(ends, ends))
    assert (F(1) / F.nan).is_nan


def test_the_papers_e4m3_is_not_the_hardwares():
    paper, hardware = FloatFormat(3, 4), FloatFormat.named("float8_e4m3fn")
    assert (paper.largest, hardware.largest) == (240, 448)
    assert paper(1000) == float("inf") and hardware(1000).is_nan


def test_counting_positions_collide():
    assert len({F(k) for k in range(1, 9)}) == 8 and F(9) == F(8)


def test_two_tokens_have_no_triple():
    table = [([[1, 2]], [[3, 4]]), ([[1, 3]], [[5, 6]])]
    triple, alphabet = comes_last(F, 0, 1, 2), ((F(1),), (F(2),), (F(3),))
    model = sparse_weights(F, probe_stage(F, 2, alphabet, Numbering((triple.probe,), 1)))
    assert all(triple.value not in model.apply(matrix(X, F))[0] for X, _ in table)
    assert compile_table(table, F).construction is Construction.COUNTING


def test_two_counts_stall_at_three_p_minus_one():
    assert repeat_add(F(0), ONE_UP, 10) < repeat_add(F(0), ONE_UP, 11) == 16
    assert 2 * (3 * 2**F.p - 1) == 6 * 2**F.p - 2 < 2 * (3 * 2 ** (F.p + 1) - 1)


def test_omega_moves_an_odd_float():
    z = F("5/128")
    assert z >= Fraction(2) ** (F.emin + 1) and F.smallest + z != z
    assert all(F.smallest + z == z for z in F.finite_values() if z >= Fraction(2) ** (F.emin + 2))


def test_ones_stall_after_two_p_copies():
    assert repeat_add(F(0), F(1), 2**F.p + 1) == 5
    assert repeat_add(F(0), F(1), 2 ** (F.p + 1)) == 8


def test_no_scalar_encoding_is_injective():
    assert sum(abs(x) <= 2**F.emax for x in F.finite_values()) == 113 < F.finite_count


def test_the_usual_indicator_fails():
    assert not (1 / F.smallest).is_finite
    assert all(relu(1 - slope * F.smallest) != 0 for slope in F.finite_values())


def test_the_ladder_overflows_harmlessly():
    x, z = vector([0, 0], F), vector([128, 128], F)
    assert ladder_test_is_exact(F, z, x)
    assert not total(-excess(F, z[k], x[k]) for k in range(2)).is_finite


def test_no_block_may_follow_a_sum_that_overflows():
    identity, one = (((F(1),), F(0)),), Dim(1)
    blocks = network_stage(F, 1, (identity, identity), F(1))
    Z = run_blocks(F, blocks, one, one, one, matrix([[128], [5], [128]], F))
    assert matrix([[128], [0], ["inf"]], F) == Z
    assert run_blocks(F, narrow_erase(F, 1), one, one, one, Z) == matrix([["nan"]] * 3, F)


def test_the_second_map_loses_the_relu():
    blocks = network_stage(F, 1, ((((F(1),), F(0)),), (((F(-1),), F(0)),)), F(2))
    corrected = sparse_weights(F, SparseTransformer(1, 2, 3, blocks))
    printed = Circuit(F, inputs=1)
    (x,), phi, added = printed.inputs, printed.channel("φ"), printed.channel("result")
    for unit in (
        Unit({x: 1}, 0, {phi: -1}),
        Unit({phi: 1}, 0, {added: 2}),
        Unit({phi: -1}, 0, {added: -2}),
    ):
        printed.feed_forward([unit])
    X = matrix([[3]], F)
    assert corrected.apply(X) == matrix([[0], [0]], F)
    assert printed.transformer([added]).apply(X) == matrix([[-6]], F)


def test_no_product_is_one():
    wider = FloatFormat(5, 4)
    assert all(wider("29/16") * y != 1 for y in wider.finite_values())
    bfloat16 = FloatFormat.named("bfloat16")
    weight = uniform_weight(bfloat16, 75)
    assert all(beta * weight != 1 for beta in bfloat16.finite_values())


def test_a_last_relu_loses_negative_targets():
    values = list(F.finite_values())
    model = compile_function(list, values, 1, F).transformer
    found = forward(model, matrix([values], F))[0]
    assert list(found) == values
    assert sum(relu(y) != x for x, y in zip(values, found, strict=True)) == 59


def test_beta_needs_the_sum_of_ones():
    printed_weight = 1 / repeat_add(F(0), ONE_UP, 3)
    fitting = [beta for beta in F.finite_values() if beta * printed_weight == ONE_UP]
    assert fitting and all(beta * uniform_weight(F, 3) != ONE_UP for beta in fitting)
    assert attended_value(F, 3, ONE_UP) * uniform_weight(F, 3) == ONE_UP


def test_a_flag_for_each_input_doubles_the_output():
    result = compile_function(lambda xs: [xs[2]] * 3, [1, 2, 3], 3, F, domain=Domain.DISTINCT)
    plan = choose(result.table)[2]
    assert 2 * len(plan.cases) == len(result.table.rows)
    # An input and its swap have the same triples, so a case for each is every case twice.
    printed, X = replace(plan, cases=plan.cases * 2), matrix([[1, 2, 3]], F)
    assert column(sparse_weights(F, build_narrow(F, plan)).apply(X), 0) == vector([3], F)
    assert column(sparse_weights(F, build_narrow(F, printed)).apply(X), 0) == vector([6], F)
