"""Random formats, floats and tables for the constructions' claims, rich in extreme values.

The claims run dense weights through the definition of the forward pass, so the tables are tiny.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain, product
from typing import TypeAlias, cast

from bowsim.constructions.factoring import Key, counts
from bowsim.constructions.lookup import Numbering, without_repeats
from bowsim.constructions.plans import (
    Plan,
    Row,
    plan_by_counts,
    plan_by_order,
    plan_by_token,
    swap_class,
)
from bowsim.constructions.premises import build_plan
from bowsim.constructions.probes import ProbeSum, comes_last, count_reading
from bowsim.constructions.sparse import SparseTransformer
from bowsim.constructions.stages import lookup_stage, probe_stage
from bowsim.constructions.table import Table, Token, Word, as_matrix, positions
from bowsim.core.claim import Case
from bowsim.core.dims import Dim
from bowsim.core.matrices import Mat
from bowsim.core.statements import Draw
from bowsim.core.vectors import Vec
from bowsim.floats.cases import similar_sequences
from bowsim.floats.symmetry import Permutation
from bowsim.numbers.formats import Float, FloatFormat

_Planner: TypeAlias = Callable[[FloatFormat, tuple[Row[Float], ...]], Plan[Float]]


def some_format(draw: Draw) -> FloatFormat:
    """A format under Condition 1 that is no wider than float32."""
    q = draw.integer(4, 8)
    return FloatFormat(draw.integer(2, min(23, 2 ** (q - 1) - 3)), q)


def some_float(draw: Draw, F: FloatFormat) -> Float:
    """A finite float: half of the time, one within two steps of 0, ±1, ±2, ±2^emin or ±Ω."""
    if draw.integer(0, 1):
        return F.at(draw.integer(-F.grid.last_ordinal, F.grid.last_ordinal))
    landmark = draw.choice([F.zero, F(1), F(2), F.scaled(1, F.emin), F.largest])
    return near(draw, landmark * draw.choice([1, -1]))


def near(draw: Draw, x: Float) -> Float:
    """A finite float within two steps of x."""
    y = x
    for _ in range(2):
        y = draw.choice([y, y.next_up(), y.next_down()])
    return y if y.is_finite else x


def rival(draw: Draw, x: Float) -> Float:
    """A float to compare with x: itself, a neighbour, its negative or any other."""
    return draw.choice([x, x, near(draw, x), -x, some_float(draw, x.numbers)])


def some_token(draw: Draw, F: FloatFormat, dimension: int) -> Token:
    """A token of finite floats."""
    return tuple(some_float(draw, F) for _ in range(dimension))


def some_alphabet(draw: Draw, F: FloatFormat, size: int, dimension: int) -> list[Token]:
    """Distinct tokens, many of which agree, or nearly agree, in some coordinate."""
    tokens = [some_token(draw, F, dimension)]
    while len(tokens) < size:
        token = tuple(rival(draw, x) for x in draw.choice(tokens))
        while token in tokens:
            first = token[0].next_up() if token[0] < F.largest else -F.largest
            token = (first, *token[1:])
        tokens.append(token)
    return tokens


def shuffled(draw: Draw, word: Sequence[int]) -> Word:
    """The same letters in some order."""
    rest = list(word)
    return tuple(rest.pop(draw.integer(0, len(rest) - 1)) for _ in word)


def some_table(
    draw: Draw,
    F: FloatFormat,
    words: Sequence[Word],
    key: Callable[[Word], Key],
    dimensions: tuple[int, int] | None = None,
) -> Table:
    """A table on these words, whose outputs are any function of a token and its word's key."""
    d_in, d_out = dimensions or (draw.integer(1, 3), draw.integer(1, 3))
    alphabet = some_alphabet(draw, F, max(map(max, words)) + 1, d_in)
    states = dict.fromkeys((key(word), letter) for word in words for letter in word)
    outputs = {state: some_token(draw, F, d_out) for state in states}
    rows = (
        Row(tuple(alphabet[k] for k in word), tuple(outputs[key(word), k] for k in word))
        for word in words
    )
    return Table(F, tuple(rows))


def distinct_table(draw: Draw) -> Table:
    """Two rows of two or three distinct tokens, which respect the swap of the first two."""
    n = draw.integer(2, 3)
    words = [shuffled(draw, range(3))[:n] for _ in range(2)]
    return some_table(draw, some_format(draw), words, swap_class, _dimensions(draw))


def _table(draw: Draw, key: Callable[[Word], Key], n: int = 2) -> Table:
    words = [tuple(draw.integer(0, 1) for _ in range(n)) for _ in range(2)]
    return some_table(draw, some_format(draw), words, key, _dimensions(draw))


def _dimensions(draw: Draw) -> tuple[int, int]:
    return draw.choice([(1, 1), (1, 2), (2, 1)])


def _pairs(table: Table) -> Case:
    pairs = tuple((as_matrix(row.input), as_matrix(row.output)) for row in table.rows)
    return {"F": table.format, "table": pairs}


def _room(draw: Draw, model: SparseTransformer[Float]) -> Case:
    """The least d, m and r, or one more of each."""
    spare = draw.integer(0, 1)
    m = max(1, *(len(block.sums) for block in model.blocks))
    r = max(1, *(len(block.neurons) for block in model.blocks))
    return {"d": Dim(model.width + spare), "m": Dim(m + spare), "r": Dim(r + spare)}


def _built(draw: Draw, table: Table, planner: _Planner, narrow: bool) -> Case:
    model = build_plan(table.format, planner(table.format, table.rows), narrow)
    return {**_pairs(table), **_room(draw, model)}


def _either(draw: Draw, table: Table, planner: _Planner) -> Case:
    narrow = draw.choice([False, True])
    return {**_built(draw, table, planner, narrow), "narrow": narrow}


def _narrow(table: Table) -> Case:
    return {**_pairs(table), "d": Dim(table.d_in + table.d_out + 5)}


def counting(*, narrow: bool) -> Callable[[Draw], Case]:
    """Equivariant tables, with the dimensions of one builder."""
    if narrow:
        return lambda draw: _narrow(_table(draw, counts))
    return lambda draw: _built(draw, _table(draw, counts), plan_by_counts, False)


def ordering(*, narrow: bool) -> Callable[[Draw], Case]:
    """Tables of distinct tokens, with the dimensions of one builder."""
    if narrow:
        return lambda draw: _narrow(distinct_table(draw))
    return lambda draw: _built(draw, distinct_table(draw), plan_by_order, False)


def lookups(draw: Draw) -> Case:
    """A table in which an output depends on its own token alone, for either builder."""
    return _either(draw, _table(draw, lambda word: ()), plan_by_token)


def wide_lookups(draw: Draw) -> Case:
    """The same, for the wide builder."""
    return _built(draw, _table(draw, lambda word: ()), plan_by_token, False)


def reorderings(draw: Draw) -> Case:
    """An equivariant table, and another order for its rows."""
    pi = Permutation(Vec(Dim(3), shuffled(draw, range(3))))
    return {**_either(draw, _table(draw, counts, 3), plan_by_counts), "pi": pi}


def mixtures(draw: Draw) -> Case:
    """A row of distinct tokens, and one that repeats a token."""
    words = [shuffled(draw, range(3)), shuffled(draw, (0, 0, 1))]
    return _either(draw, some_table(draw, some_format(draw), words, counts, (1, 1)), plan_by_order)


def positioned(draw: Draw) -> Case:
    """A table with no symmetry, in which equal tokens of one row may differ in their outputs."""
    F, by_order = some_format(draw), draw.choice([False, True])
    inputs = tuple(draw.choice(list(product(some_alphabet(draw, F, 2, 1), repeat=2))))
    table = Table(F, (Row(inputs, tuple(some_token(draw, F, 1) for _ in inputs)),))
    built = _either(draw, table.with_positions(), plan_by_order if by_order else plan_by_counts)
    return {**built, **_pairs(table), "p": Vec(Dim(2), positions(F, 2)), "by_order": by_order}


def offsets(draw: Draw) -> Case:
    """A finite float."""
    F = some_format(draw)
    return {"F": F, "z": some_float(draw, F)}


def comparisons(draw: Draw) -> Case:
    """Two floats that may be equal."""
    F = some_format(draw)
    c = some_float(draw, F)
    return {"F": F, "x": rival(draw, c), "c": c}


def some_permutation(draw: Draw) -> Case:
    """A permutation of three to twelve positions."""
    n = Dim(draw.integer(3, 12))
    return {"F": some_format(draw), "pi": Permutation(Vec(n, shuffled(draw, range(n.size))))}


def some_copying(draw: Draw) -> Case:
    """The identity, on short sequences."""
    d_in, n = Dim(draw.integer(1, 2)), Dim(draw.integer(2, 3))
    return {"F": some_format(draw), "d_in": d_in, "n": n, "target": lambda X: X}


def copying(*, positioned: bool = False) -> Callable[[Draw], Case]:
    """The identity, with the dimensions of its narrow transformer."""

    def case(draw: Draw) -> Case:
        F, d_in, n = some_format(draw), Dim(draw.integer(1, 2)), Dim(draw.integer(2, 3))
        length = {"p": Vec(n, positions(F, n.size))} if positioned else {"n": n}
        d = Dim(2 * d_in.size + 5 + positioned)
        return {"F": F, "d_in": d_in, "d_out": d_in, **length, "d": d, "target": lambda X: X}

    return case


def long_inputs(draw: Draw) -> Case:
    """A small transformer, and an input and a permutation of 9·2^p positions."""
    similar = similar_sequences()(draw)
    Z = cast(Mat[Dim, Dim, Float], similar["X"])
    pi = Permutation(Vec(Z.columns, shuffled(draw, range(Z.columns.size))))
    return {"F": similar["F"], "f": similar["f"], "pi": pi, "Z": Z}


def _entries(table: Table) -> tuple[tuple[Token, Token], ...]:
    pairs = (zip(row.input, row.output, strict=True) for row in table.rows)
    return tuple(dict.fromkeys(chain.from_iterable(pairs)))


def lookup_entries(draw: Draw) -> Case:
    """A function of a token, by four entries."""
    table = some_table(draw, some_format(draw), [(0, 1, 2, 3)], lambda word: ())
    sizes = {"d_in": Dim(table.d_in), "d_out": Dim(table.d_out)}
    return {"F": table.format, "entries": _entries(table), **sizes}


def lookup_stages(draw: Draw) -> Case:
    """A function of a token, by its entries, and one of its rows."""
    table = _table(draw, lambda word: ())
    entries, row = _entries(table), table.rows[0]
    room = _room(draw, lookup_stage(table.format, table.d_in, table.d_out, entries))
    X, Y, h = as_matrix(row.input), as_matrix(row.output), Dim(draw.integer(1, 2))
    return {"F": table.format, "entries": entries, "X": X, "Y": Y, "h": h, **room}


def _probed(draw: Draw, F: FloatFormat, word: Word, readings: Iterable[ProbeSum[Float]]) -> Case:
    alphabet = tuple(some_alphabet(draw, F, 3, 1))
    sums = Numbering(without_repeats(tuple(reading.probe for reading in readings)), 1)
    X, room = [alphabet[z] for z in word], _room(draw, probe_stage(F, len(word), alphabet, sums))
    return {"F": F, "alphabet": alphabet, "X": as_matrix(X), **room}


def triple_stages(draw: Draw) -> Case:
    """Two or three distinct tokens, and a triple with each of the three letters last."""
    F, triples = some_format(draw), ((0, 1, 2), (2, 0, 1), (1, 2, 0))
    word = shuffled(draw, range(3))[: draw.choice([3, 3, 2])]
    return {**_probed(draw, F, word, (comes_last(F, *t) for t in triples)), "triples": triples}


def counting_stages(draw: Draw) -> Case:
    """Three tokens, which may repeat."""
    F, word = some_format(draw), tuple(draw.integer(0, 2) for _ in range(3))
    return _probed(draw, F, word, (count_reading(F, z, 0) for z in range(3)))


def networks(draw: Draw) -> Case:
    """A network of up to three layers with small weights, and a stream of one token."""
    F = some_format(draw)

    def weight() -> Float:
        return near(draw, F(draw.integer(-3, 3)) / 2)

    sizes = [draw.integer(1, 3) for _ in range(draw.integer(1, 3))]
    maps = tuple(
        tuple((tuple(weight() for _ in range(inputs)), weight()) for _ in range(outputs))
        for inputs, outputs in zip(sizes, [*sizes[1:], 1], strict=True)
    )
    Z = as_matrix([tuple(weight() for _ in range(sizes[0] + len(maps)))])
    return {"F": F, "d_in": Dim(sizes[0]), "maps": maps, "w": weight(), "Z": Z}
