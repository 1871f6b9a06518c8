"""Writing a table as y = f̃(x, what is known of the sequence), as Lemmas 7 and 11 do."""

from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Generic, TypeVar

from bowsim.constructions.table import Table, Token, Word

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Clash:
    """Two rows that look alike but want different outputs for one letter."""

    rows: tuple[int, int]
    letter: int
    outputs: tuple[Token, Token]


@dataclass(frozen=True)
class Factored(Generic[Key]):
    """f̃: for each key, the output of each letter. It is the whole table if there is no clash."""

    outputs: dict[Key, dict[int, Token]]
    clash: Clash | None


def factor(table: Table, key: Callable[[Word], Key]) -> Factored[Key]:
    """The table as a function of a token and of ``key`` of its sequence, up to the first clash."""
    outputs: dict[Key, dict[int, Token]] = {}
    setters: dict[Key, dict[int, int]] = {}
    for place, (word, row) in enumerate(zip(table.words, table.rows, strict=True)):
        known = key(word)
        wanted, setter = outputs.setdefault(known, {}), setters.setdefault(known, {})
        for letter, output in zip(word, row.output, strict=True):
            first = setter.setdefault(letter, place)
            if wanted.setdefault(letter, output) != output:
                return Factored(outputs, Clash((first, place), letter, (wanted[letter], output)))
    return Factored(outputs, None)


def counts(word: Word) -> tuple[tuple[int, int], ...]:
    """A sequence up to order: each letter in it, with how often it occurs (Lemma 11)."""
    return tuple(sorted(Counter(word).items()))
