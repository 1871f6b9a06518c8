"""Random formats, floats and tables for the constructions' claims, rich in extreme values."""

from collections.abc import Callable, Sequence
from itertools import permutations, product

from bowsim.constructions.factoring import Key, counts, swap_class
from bowsim.constructions.table import Row, Table, Token, Word
from bowsim.core.statements import Draw
from bowsim.numbers.formats import Float, FloatFormat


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


def all_sequences(draw: Draw) -> list[Word]:
    """Every sequence of some small length over some small alphabet."""
    letters, n = draw.choice([(2, 2), (2, 3), (3, 2), (3, 1), (1, 3)])
    return list(product(range(letters), repeat=n))


def distinct_sequences(draw: Draw) -> list[Word]:
    """Every sequence of distinct tokens of some small length, or a few of a greater one."""
    if draw.integer(0, 1):
        return list(permutations(range(3), draw.integer(2, 3)))
    n = draw.integer(4, 5)
    return [shuffled(draw, range(n + 1))[:n] for _ in range(3)]


def token_wise_table(draw: Draw) -> Table:
    """A table in which an output depends on its own token alone."""
    return some_table(draw, some_format(draw), all_sequences(draw), lambda word: ())


def equivariant_table(draw: Draw) -> Table:
    """The whole table of a permutation-equivariant function."""
    return some_table(draw, some_format(draw), all_sequences(draw), counts)


def swap_equivariant_table(draw: Draw) -> Table:
    """A table on distinct tokens that respects the swap of the first two."""
    return some_table(draw, some_format(draw), distinct_sequences(draw), swap_class)


def any_table(draw: Draw) -> Table:
    """The whole table of a function with no symmetry at all."""
    table = some_table(draw, some_format(draw), all_sequences(draw), lambda word: word)
    rows = (
        Row(row.input, tuple(some_token(draw, table.format, table.d_out) for _ in row.input))
        for row in table.rows
    )
    return Table(table.format, tuple(rows))
