"""What the constructions' layers leave in each channel: Lemmas 9 to 12, 20 and 21, as corrected."""

from itertools import combinations, permutations

from bowsim.constructions import cases, plans
from bowsim.constructions.circuit import Channel, Circuit
from bowsim.constructions.claims import tables
from bowsim.constructions.factoring import counts, factor, is_distinct
from bowsim.constructions.gates import equals, erase, is_token
from bowsim.constructions.lemmas import equality_failure
from bowsim.constructions.narrow import Affine, add_network
from bowsim.constructions.plans import Plan
from bowsim.constructions.probes import Probe, comes_last, counted
from bowsim.constructions.table import Table, Token, as_matrix, as_tokens
from bowsim.constructions.wide import take_sums, write_outputs
from bowsim.core.claim import Case, claim, premise
from bowsim.core.folds import total
from bowsim.core.statements import Draw
from bowsim.fast import forward_many
from bowsim.floats.sums import repeat_add
from bowsim.numbers.formats import Float, FloatFormat


def _streams(circuit: Circuit, channels: list[Channel], table: Table) -> list[tuple[Token, ...]]:
    """For each row, what these channels hold at each token."""
    inputs = [as_matrix(row.input) for row in table.rows]
    return list(map(as_tokens, forward_many(circuit.transformer(channels), inputs)))


def _sums(table: Table, probes: list[Probe]) -> list[tuple[Token, ...]]:
    circuit = Circuit(table.format, table.d_in)
    sums = take_sums(circuit, is_token(circuit, table.alphabet), probes, table.n)
    return _streams(circuit, [sums[probe] for probe in probes], table)


def _comparisons(draw: Draw) -> Case:
    F = cases.some_format(draw)
    c = cases.some_float(draw, F)
    return {"F": F, "x": cases.rival(draw, c), "c": c}


@claim(source="Floating-point paper: Lemma 19, the layers", export=False, cases=_comparisons)
def equality_layers_compute_failure(F: FloatFormat, x: Float, c: Float) -> bool:
    """The two layers of ``equals`` compute ``equality_failure``, as in the exported lemma."""
    premise(F.condition_one and x.is_finite and c.is_finite)
    circuit = Circuit(F, inputs=1)
    (condition,) = equals(circuit, [(circuit.inputs[0], c)]).values()
    (result,) = forward_many(circuit.transformer([condition.failures]), [as_matrix([(x,)])])
    return result[0][0] == equality_failure(F, x, c)


@claim(
    source="Floating-point paper: Lemma 20, corrected",
    export=False,
    cases=tables(cases.token_wise_table),
)
def lookup_stays_finite(table: Table) -> bool:
    """Three feed-forward layers compute any function of a token, and no channel overflows."""
    plan = plans.by_token(table)
    premise(isinstance(plan, Plan))
    assert isinstance(plan, Plan)
    circuit = Circuit(table.format, table.d_in)
    outputs = write_outputs(circuit, plan)
    # A channel is written once, and nothing brings an infinity or a NaN back.
    streams = _streams(circuit, [*outputs, *circuit.channels], table)
    return all(
        held[: table.d_out] == y and all(x.is_finite for x in held)
        for row, stream in zip(table.rows, streams, strict=True)
        for y, held in zip(row.output, stream, strict=True)
    )


@claim(
    source="Floating-point paper: Lemma 10, corrected",
    export=False,
    cases=tables(cases.token_wise_table),
)
def lookup_leaves_only_its_output(table: Table) -> bool:
    """One more layer erases the rest: the stream is ψ*(x), negative values too, and zeros."""
    plan = plans.by_token(table)
    premise(isinstance(plan, Plan))
    assert isinstance(plan, Plan)
    circuit = Circuit(table.format, table.d_in)
    outputs = write_outputs(circuit, plan)
    rest = [channel for channel in circuit.channels if channel not in outputs]
    circuit.feed_forward(unit for channel in rest for unit in erase(channel))
    zeros = (table.format.zero,) * len(rest)
    wanted = [tuple(y + zeros for y in row.output) for row in table.rows]
    return _streams(circuit, outputs + rest, table) == wanted


@claim(
    source="Floating-point paper: Lemma 9", export=False, cases=tables(cases.swap_equivariant_table)
)
def attention_layer_tells_order(table: Table) -> bool:
    """A triple's channel is δ, at every token, exactly when all three occur with the third last."""
    premise(len(table.alphabet) >= 3 and all(map(is_distinct, table.words)))
    F, letters = table.format, range(min(len(table.alphabet), 4))
    delta = F(3).next_up() if F.p == 2 else F(3).next_up().next_up()
    triples = [triple for triple in permutations(letters, 3) if triple[0] < triple[1]]
    sums = _sums(table, [comes_last(F, *triple).probe for triple in triples])
    return all(
        (found == delta) == ((a, b, c) in in_order or (b, a, c) in in_order)
        for word, stream in zip(table.words, sums, strict=True)
        for in_order in [set(combinations(word, 3))]
        for held in stream
        for (a, b, c), found in zip(triples, held, strict=True)
    )


@claim(source="Floating-point paper: Lemma 12", export=False, cases=tables(cases.equivariant_table))
def attention_layer_counts(table: Table) -> bool:
    """A letter's channel is, at every token, the sum of as many 1⁺ as the letter has copies."""
    F, letters = table.format, range(len(table.alphabet))
    return _sums(table, [counted(F, k, 0).probe for k in letters]) == [
        (tuple(repeat_add(F.zero, F(1).next_up(), word.count(k)) for k in letters),) * table.n
        for word in table.words
    ]


def _symmetrised(draw: Draw) -> Case:
    """A function with no symmetry or with all of it, so that both sides of Lemma 11 are met."""
    return {"table": draw.choice([cases.any_table, cases.equivariant_table])(draw)}


@claim(source="Floating-point paper: Lemma 11", export=False, cases=_symmetrised)
def equivariant_iff_function_of_counts(table: Table) -> bool:
    """A function is permutation equivariant exactly when it is f̃(x, the counts of X)."""
    f = {row.input: row.output for row in table.rows}
    premise(len(f) == len(table.rows) == len(table.alphabet) ** table.n)
    equivariant = all(
        f[tuple(X[i] for i in pi)] == tuple(Y[i] for i in pi)
        for X, Y in f.items()
        for pi in permutations(range(table.n))
    )
    return equivariant == (factor(table, counts).clash is None)


def _networks(draw: Draw) -> Case:
    F = cases.some_format(draw)

    def weight() -> Float:
        return cases.near(draw, F(draw.integer(-3, 3)) / 2)

    sizes = [draw.integer(1, 3) for _ in range(draw.integer(1, 3))]
    maps = [
        [([weight() for _ in range(inputs)], weight()) for _ in range(outputs)]
        for inputs, outputs in zip(sizes, [*sizes[1:], 1], strict=True)
    ]
    return {"F": F, "maps": maps, "w": weight(), "x": tuple(weight() for _ in range(sizes[0]))}


@claim(source="Floating-point paper: Lemma 21, corrected", export=False, cases=_networks)
def one_hidden_unit_is_enough(F: FloatFormat, maps: list[Affine], w: Float, x: Token) -> bool:
    """With r = 1 and d₀ + k channels, layers add w ⊗ (ρ∘φₖ∘…∘ρ∘φ₁)(x) and change nothing else."""
    values = x
    for affine in maps:
        sums = [total(a * v for a, v in zip(W, values, strict=True)) + b for W, b in affine]
        premise(all(each.is_finite for each in sums))
        values = tuple(each.relu() for each in sums)
    premise((w * values[0]).is_finite)
    circuit = Circuit(F, len(x))
    add_network(circuit, maps, w, circuit.channel("result"))
    model = circuit.transformer(circuit.channels)
    narrow = all(block.feed_forward.W1.rows.size == 1 for block in model.blocks)
    wanted = (*x, w * values[0], *[F.zero] * (len(maps) - 1))
    return narrow and forward_many(model, [as_matrix([x])]) == [as_matrix([wanted])]
