"""Inputs and transformers that show the paper's limits in a given format."""

from collections.abc import Sequence
from dataclasses import dataclass

from bowsim.constructions.circuit import Circuit
from bowsim.constructions.gates import require_condition_one
from bowsim.constructions.probes import attended_value, comes_last
from bowsim.constructions.table import as_matrix
from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, InputError, LimitError
from bowsim.core.matrices import Mat
from bowsim.floats.weights import Model
from bowsim.numbers.formats import Float, FloatFormat

MOST_WITNESS_TOKENS = 1_000_000


@dataclass(frozen=True)
class SimilarInputs:
    """Two (α, β)-similar inputs of β tokens: α copies of z₁, or α − 1, and then copies of z₂."""

    alpha: int
    beta: int
    z1: Float
    z2: Float

    @property
    def first(self) -> Mat[Dim, Dim, Float]:
        """The input with α copies of z₁."""
        return self._input(self.alpha)

    @property
    def second(self) -> Mat[Dim, Dim, Float]:
        """The input with α − 1."""
        return self._input(self.alpha - 1)

    def _input(self, copies: int) -> Mat[Dim, Dim, Float]:
        if self.beta > MOST_WITNESS_TOKENS:
            raise LimitError(
                f"these inputs have {self.beta:,} tokens, past the limit of "
                f"{MOST_WITNESS_TOKENS:,} for a matrix; alpha, beta, z1 and z2 describe them"
            )
        return as_matrix([(self.z1,)] * copies + [(self.z2,)] * (self.beta - copies))


def indistinguishable_inputs(format: FloatFormat) -> SimilarInputs:
    """Theorem 2: two inputs in which every transformer gives z₁ one output, and z₂ one output."""
    require_condition_one(format)
    return SimilarInputs(3 << format.p, 9 << format.p, format(1).next_up(), format.zero)


def positional_collision(offset: Float) -> tuple[Float, Float]:
    """Lemma 6: finite x < y with x ⊕ offset = y ⊕ offset, for any offset but 0."""
    if not isinstance(offset, Float):
        raise ArgumentError(f"the offset is a value of a format, such as F(1), not {offset!r:.60}")
    format = offset.numbers
    require_condition_one(format)
    if not offset:
        raise InputError("adding 0 loses nothing: a collision needs an offset that is not 0")
    if offset < 0:
        x, y = positional_collision(-offset)
        return -y, -x
    # From 2^(emin+1) on, floats are 2ω apart, and adding ω to that power is a tie that it wins.
    tie = format.scaled(1, format.emin + 1)
    x = tie - offset if offset < tie + tie else format.zero
    return x, x.next_up()


@dataclass(frozen=True)
class Asymmetry:
    """A transformer f with f(πX) ≠ πf(X), where X is ``input`` and πX is ``permuted``."""

    transformer: Model[Float]
    input: Mat[Dim, Dim, Float]
    permuted: Mat[Dim, Dim, Float]


def break_permutation(format: FloatFormat, permutation: Sequence[int]) -> Asymmetry:
    """§4.1: a transformer of one block that is not equivariant under ``permutation``.

    Token i of πX is token ``permutation[i]`` of X, counting from 0. The last token that π moves
    comes after two others in X and not in πX, which one rounded sum shows (Lemma 9).
    """
    require_condition_one(format)
    n = len(permutation)
    if sorted(permutation) != list(range(n)):
        raise InputError(f"{list(permutation)!s:.60} is not a permutation of 0 to {n - 1}")
    last = max((i for i in range(n) if permutation[i] != i), default=0)
    if last < 2:
        raise InputError(
            "every transformer is equivariant under the identity, and under the swap of the first "
            "two tokens (Theorem 4)"
        )
    successor = permutation[last]
    terms = dict(comes_last(format, successor, 1 if successor == 0 else 0, last).probe.terms)
    tokens = [(attended_value(format, n, terms.get(i, format.zero)),) for i in range(n)]
    circuit = Circuit(format, inputs=1)
    total = circuit.channel("sum")
    circuit.attend({total: circuit.inputs[0]})
    permuted = [tokens[i] for i in permutation]
    return Asymmetry(circuit.transformer([total]), as_matrix(tokens), as_matrix(permuted))
