"""What the constructions' layers leave in each channel: Lemmas 9 to 12, 20 and 21.

The paper takes all of 𝔽^d_in for its alphabet. Here any alphabet serves that has the input's
tokens, and the blocks and their sizes depend on the input through nothing else but n.
"""

from collections.abc import Callable

from bowsim.constructions import cases
from bowsim.constructions.affine import affine_values, lookup_network, network_values, stays_finite
from bowsim.constructions.lemmas import equality_failure
from bowsim.constructions.lookup import Numbering, without_repeats
from bowsim.constructions.neurons import equality_blocks
from bowsim.constructions.plans import plan_by_token
from bowsim.constructions.premises import (
    computes_table,
    distinct_tokens,
    finite_table,
    respects_tokens,
    rows_of,
    tokens_of,
)
from bowsim.constructions.probes import comes_last, count_reading
from bowsim.constructions.sparse import (
    SparseBlock,
    blocks_fit,
    dense_block,
    finite_block,
    finite_entries,
    has_room,
    padded_rows,
    run_blocks,
)
from bowsim.constructions.stages import (
    lookup_stage,
    network_stage,
    probe_stage,
)
from bowsim.constructions.theorems import function_of_counts, implies, permutation_equivariant
from bowsim.constructions.wide import build_wide
from bowsim.core.claim import claim, premise
from bowsim.core.definition import definition
from bowsim.core.dims import One, Succ
from bowsim.core.matrices import Mat, mat
from bowsim.core.statements import Statement
from bowsim.core.variables import D, DIn, DOut, M, N
from bowsim.floats.sums import repeat_add
from bowsim.floats.variables import H, R
from bowsim.numbers.formats import Float, FloatFormat


@definition
def alphabet_for(alphabet: tuple[tuple[Float, ...], ...], X: Mat[D, N, Float]) -> bool:
    """Distinct finite tokens of the dimension of X, among which are all those of X."""
    return (
        without_repeats(alphabet) == alphabet
        and all(len(token) == X.rows.size and all(x.is_finite for x in token) for token in alphabet)
        and all(token in alphabet for token in tokens_of(X))
    )


@definition
def finite_blocks(
    F: FloatFormat, blocks: tuple[SparseBlock[Float], ...], d: D, h: H, m: M, r: R
) -> bool:
    """The ordinary weights of the blocks are finite."""
    return all(finite_block(dense_block(F, d, h, m, r, block)) for block in blocks)


@definition
def keeps_input(F: FloatFormat, X: Mat[DIn, N, Float], Z: Mat[D, N, Float], count: int) -> bool:
    """The stream Z holds X, then ``count`` channels of anything, and then zeros."""
    start, padded = X.rows.size, padded_rows(F, Z.rows, X)
    return all(start <= i < start + count or Z[i] == padded[i] for i in Z.rows)


@claim(source="Floating-point paper: Lemma 19, the layers", cases=cases.comparisons, tries=50)
def equality_layers_compute_failure(F: FloatFormat, x: Float, c: Float) -> bool:
    """The two layers of ``equals`` compute ``equality_failure``, as in the exported lemma."""
    premise(F.condition_one and x.is_finite and c.is_finite)
    d, blocks = Succ(Succ(One())), equality_blocks(F, (), Numbering(((0, c),), 1))
    Z = padded_rows(F, d, mat(One(), One(), lambda k, t: x))
    result = run_blocks(F, blocks, One(), One(), Succ(One()), Z)
    return all(result[d.last][t] == equality_failure(F, x, c) for t in result.columns)


@claim(source="Floating-point paper: Lemma 20", cases=cases.lookup_entries, tries=10)
def six_maps_compute_any_lookup(
    F: FloatFormat,
    entries: tuple[tuple[tuple[Float, ...], tuple[Float, ...]], ...],
    d_in: DIn,
    d_out: DOut,
) -> bool:
    """φ₆∘ρ∘φ₅∘…∘ρ∘φ₁ gives y for each entry (x, y) of a function, and every value is finite."""
    inputs = tuple(entry[0] for entry in entries)
    premise(F.condition_one and without_repeats(inputs) == inputs)
    premise(all(len(e[0]) == d_in.size and len(e[1]) == d_out.size for e in entries))
    premise(all(all(x.is_finite for x in e[0]) and all(y.is_finite for y in e[1]) for e in entries))
    phi = lookup_network(F, d_in.size, d_out.size, entries)
    return len(phi) == 6 and all(
        affine_values(phi[5], network_values(phi[:5], e[0])) == e[1]
        and all(stays_finite(phi[j], network_values(phi[:j], e[0])) for j in range(6))
        for e in entries
    )


@claim(source="Floating-point paper: Lemma 20, as blocks", cases=cases.wide_lookups, tries=3)
def lookup_stays_finite(
    F: FloatFormat,
    table: tuple[tuple[Mat[DIn, N, Float], Mat[DOut, N, Float]], ...],
    d: D,
    m: M,
    r: R,
) -> bool:
    """Three feed-forward layers compute any function of a token, and no channel overflows."""
    premise(F.condition_one and finite_table(table) and respects_tokens(table))
    model = build_wide(F, plan_by_token(F, rows_of(table)))
    premise(has_room(model, d, m, r))
    return (
        len(model.blocks) == 3
        and all(len(block.sums) == 0 for block in model.blocks)
        and computes_table(F, model, d, m, r, table)
        and all(
            finite_entries(run_blocks(F, model.blocks[:k], One(), m, r, padded_rows(F, d, row[0])))
            for row in table
            for k in range(4)
        )
    )


@claim(source="Floating-point paper: Lemma 10", cases=cases.lookup_stages, tries=3)
def lookup_leaves_only_its_output(
    F: FloatFormat,
    entries: tuple[tuple[tuple[Float, ...], tuple[Float, ...]], ...],
    X: Mat[DIn, N, Float],
    Y: Mat[DOut, N, Float],
    d: D,
    h: H,
    m: M,
    r: R,
) -> bool:
    """If ψ* is given by its entries and sends X to Y, blocks turn X and zeros into Y and zeros."""
    premise(F.condition_one and alphabet_for(tuple(entry[0] for entry in entries), X))
    premise(all(len(e[1]) == Y.rows.size and all(y.is_finite for y in e[1]) for e in entries))
    premise(all(entry in entries for entry in zip(tokens_of(X), tokens_of(Y), strict=True)))
    psi = lookup_stage(F, X.rows.size, Y.rows.size, entries)
    premise(has_room(psi, d, m, r))
    Z = run_blocks(F, psi.blocks, h, m, r, padded_rows(F, d, X))
    return finite_blocks(F, psi.blocks, d, h, m, r) and padded_rows(F, d, Y) == Z


@claim(source="Floating-point paper: Lemma 9", cases=cases.triple_stages, tries=3)
def attention_layer_tells_order(
    F: FloatFormat,
    alphabet: tuple[tuple[Float, ...], ...],
    triples: tuple[tuple[int, int, int], ...],
    X: Mat[DIn, N, Float],
    d: D,
    m: M,
    r: R,
) -> bool:
    """A triple's channel is δ, at every token, exactly when all three occur with the third last."""
    premise(F.condition_one and alphabet_for(alphabet, X) and distinct_tokens(X))
    premise(all(0 <= z < len(alphabet) for u, v, w in triples for z in (u, v, w)))
    premise(all(u != v and u != w and v != w for u, v, w in triples))
    n, tokens = X.columns, tokens_of(X)
    probes = without_repeats(tuple(comes_last(F, u, v, w).probe for u, v, w in triples))
    sums = Numbering(probes, X.rows.size)
    phi = probe_stage(F, n.size, alphabet, sums)
    premise(has_room(phi, d, m, r))
    Z = run_blocks(F, phi.blocks, One(), m, r, padded_rows(F, d, X))
    delta = F(3).next_up() if F.p == 2 else F(3).next_up().next_up()
    return (
        finite_blocks(F, phi.blocks, d, One(), m, r)
        and finite_entries(Z)
        and keeps_input(F, X, Z, len(probes))
        and all(
            (Z[d.index(sums.of(comes_last(F, u, v, w).probe))][t] == delta)
            == any(
                tokens[k] == alphabet[w] and alphabet[u] in tokens[:k] and alphabet[v] in tokens[:k]
                for k in n
            )
            for u, v, w in triples
            for t in n
        )
    )


@claim(source="Floating-point paper: Lemma 12", cases=cases.counting_stages, tries=3)
def attention_layer_counts(
    F: FloatFormat, alphabet: tuple[tuple[Float, ...], ...], X: Mat[DIn, N, Float], d: D, m: M, r: R
) -> bool:
    """A letter's channel is, at every token, the sum of as many 1⁺ as the letter has copies."""
    premise(F.condition_one and alphabet_for(alphabet, X))
    probes = tuple(count_reading(F, z, 0).probe for z in range(len(alphabet)))
    phi = probe_stage(F, X.columns.size, alphabet, Numbering(probes, X.rows.size))
    premise(has_room(phi, d, m, r))
    Z = run_blocks(F, phi.blocks, One(), m, r, padded_rows(F, d, X))
    return (
        finite_blocks(F, phi.blocks, d, One(), m, r)
        and keeps_input(F, X, Z, len(alphabet))
        and all(
            Z[d.index(X.rows.size + z)][t]
            == repeat_add(F(0), F(1).next_up(), tokens_of(X).count(alphabet[z]))
            for z in range(len(alphabet))
            for t in X.columns
        )
    )


@claim(source="Floating-point paper: Lemma 11", cases=cases.some_copying, tries=10)
def equivariant_iff_function_of_counts(
    F: FloatFormat, d_in: DIn, n: N, target: Callable[[Mat[DIn, N, Float]], Mat[DOut, N, Float]]
) -> Statement:
    """A function is permutation equivariant exactly when it is f̃(x, the counts of X)."""
    equivariant = permutation_equivariant(F, d_in, n, target)
    factors = function_of_counts(F, d_in, n, target)
    return implies(equivariant, factors) & implies(factors, equivariant)


@claim(source="Floating-point paper: Lemma 21", cases=cases.networks, tries=10)
def one_hidden_unit_is_enough(
    F: FloatFormat,
    d_in: DIn,
    maps: tuple[tuple[tuple[tuple[Float, ...], Float], ...], ...],
    w: Float,
    Z: Mat[D, N, Float],
) -> bool:
    """With r = 1 and d₀ + k channels, blocks add w ⊗ (ρ∘φₖ∘…∘ρ∘φ₁)(x) to the last channel.

    They keep the input x and clear the other channels, if every value of the network is finite.
    """
    d, n, k = Z.rows, Z.columns, len(maps)
    premise(F.condition_one and finite_entries(Z) and w.is_finite)
    premise(k >= 1 and d.size == d_in.size + k)
    premise(all(len(row[0]) == d_in.size for row in maps[0]) and len(maps[k - 1]) == 1)
    premise(all(row[1].is_finite and all(a.is_finite for a in row[0]) for f in maps for row in f))
    inputs = tokens_of(mat(d_in, n, lambda i, t: Z[d.index(i)][t]))
    premise(
        all(
            y.is_finite
            for t in n
            for j in range(k)
            for y in affine_values(maps[j], network_values(maps[:j], inputs[t]))
        )
    )
    wanted = mat(
        d,
        n,
        lambda i, t: (
            Z[i][t] + w * network_values(maps, inputs[t])[0]
            if i == d.size - 1
            else (Z[i][t] if i < d_in.size else F(0))
        ),
    )
    g = network_stage(F, d_in.size, maps, w)
    return (
        blocks_fit(g, One(), One())
        and finite_blocks(F, g, d, One(), One(), One())
        and run_blocks(F, g, One(), One(), One(), Z) == wanted
    )
