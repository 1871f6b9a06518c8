"""The table of a Python function on a finite alphabet."""

import itertools
import math
import random
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from typing import Any, TypeVar

from bowsim.constructions.plans import Row
from bowsim.constructions.size import MOST_TOKENS
from bowsim.constructions.table import Table, TokenReader, Word, is_list, show
from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, InputError, LimitError
from bowsim.numbers.formats import Float, FloatFormat

Letter = TypeVar("Letter")


class Domain(Enum):
    """The sequences over an alphabet at which a function is tabulated."""

    SEQUENCES = "sequences"
    """All of them."""
    DISTINCT = "distinct"
    """Those in which no token repeats: Δₙ of Theorem 1."""
    MULTISETS = "multisets"
    """One order of each, for a function that is permutation equivariant: Theorem 3."""

    def count(self, letters: int, n: int) -> int:
        """How many sequences of length n that is."""
        if self is Domain.SEQUENCES:
            return int(letters**n)
        return math.perm(letters, n) if self is Domain.DISTINCT else math.comb(letters + n - 1, n)

    def words(self, letters: int, n: int) -> Iterator[Word]:
        """The sequences, in lexicographic order."""
        if self is Domain.SEQUENCES:
            return itertools.product(range(letters), repeat=n)
        if self is Domain.DISTINCT:
            return itertools.permutations(range(letters), n)
        return itertools.combinations_with_replacement(range(letters), n)


def tabulate(
    function: Callable[[tuple[Letter, ...]], Any],
    alphabet: Iterable[Letter],
    n: int,
    format: FloatFormat,
    *,
    domain: Domain = Domain.SEQUENCES,
    rounding: bool = False,
) -> Table:
    """The table of ``function``, which takes a tuple of n letters and gives a list of n tokens.

    A letter or a token is a number or a list of numbers. The rows are counted before the function
    is first called. On ``Domain.MULTISETS`` each row is also tried in one shuffled order.
    """
    if not isinstance(domain, Domain):
        raise ArgumentError(f"domain is a Domain, such as Domain.DISTINCT, not {domain!r:.40}")
    letters = list(itertools.islice(alphabet, MOST_TOKENS + 1))
    _require_few_rows(domain, len(letters), Dim(n).size)
    reader = TokenReader(format, rounding)
    tokens = [reader.token(letter, f"letter {k}") for k, letter in enumerate(letters)]
    if len(set(tokens)) < len(tokens):
        twice = next(x for x, y in itertools.pairwise(sorted(tokens)) if x == y)
        raise InputError(f"two letters of the alphabet are both {show(twice)} in {format}")

    def row(word: Word) -> Row[Float]:
        argument = tuple(letters[k] for k in word)
        place, result = f"the function's value at {argument!s:.80}", function(argument)
        result = list(result) if isinstance(result, Iterator) else result
        if not is_list(result) or len(result) != n:
            raise InputError(f"{place} must be a list of {n} tokens, not {result!r:.60}")
        return Row(tuple(tokens[k] for k in word), tuple(reader.token(y, place) for y in result))

    table = Table(format, tuple(map(row, domain.words(len(letters), n))))
    if domain is Domain.MULTISETS:
        shuffler = random.Random(0)
        for word, first in zip(domain.words(len(letters), n), table.rows, strict=True):
            order = shuffler.sample(range(n), n)
            if row(tuple(word[i] for i in order)).output != tuple(first.output[i] for i in order):
                raise InputError(
                    "Domain.MULTISETS is for permutation-equivariant functions, and this one is "
                    f"not: compare {[letters[k] for k in word]!s:.80} with "
                    f"{[letters[word[i]] for i in order]!s:.80}"
                )
    return table


def _require_few_rows(domain: Domain, letters: int, n: int) -> None:
    if letters < (n if domain is Domain.DISTINCT else 1):
        raise InputError(f"{letters} letters are too few for {n} tokens of {domain}")
    # Past the first test the count can be vast, and even computing it is slow.
    if letters * n > MOST_TOKENS or domain.count(letters, n) * n > MOST_TOKENS:
        hint = "; a permutation-equivariant function needs only Domain.MULTISETS"
        raise LimitError(
            f"the table of {letters:,} letters at length {n:,} is past the limit of "
            f"{MOST_TOKENS:,} tokens. Use fewer letters, or give only the rows that matter"
            f"{'' if domain is Domain.MULTISETS else hint}"
        )
