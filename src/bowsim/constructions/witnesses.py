"""Inputs and transformers that show the paper's limits in a given format."""

from collections.abc import Sequence
from dataclasses import dataclass

from bowsim.constructions.circuit import sparse_weights
from bowsim.constructions.gates import require_condition_one
from bowsim.constructions.lookup import weight_at
from bowsim.constructions.neurons import erase_block
from bowsim.constructions.probes import attended_value, comes_last
from bowsim.constructions.sparse import SparseBlock, SparseTransformer
from bowsim.constructions.table import as_matrix
from bowsim.core.definition import definition
from bowsim.core.dims import Dim, One
from bowsim.core.errors import ArgumentError, InputError, LimitError
from bowsim.core.folds import fold
from bowsim.core.matrices import Mat, mat
from bowsim.core.structures import trusted
from bowsim.core.variables import N
from bowsim.core.vectors import Vec
from bowsim.floats.symmetry import Permutation, permute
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


@definition(source="Floating-point paper: Lemma 6")
def colliding_pair(F: FloatFormat, z: Float) -> tuple[Float, Float]:
    """Two neighbours whose sums with z are equal, for any z but 0."""
    # From 2^(emin+1) on, floats are 2ω apart, and adding ω to that power is a tie that it wins.
    tie = F(2 ** (F.p + 1)) * F.smallest
    size = -z if z < 0 else z
    x = tie - size if size < tie + tie else F(0)
    return (-x.next_up(), -x) if z < 0 else (x, x.next_up())


def positional_collision(offset: Float) -> tuple[Float, Float]:
    """Lemma 6: finite x < y with x ⊕ offset = y ⊕ offset, for any offset but 0."""
    if not isinstance(offset, Float):
        raise ArgumentError(f"the offset is a value of a format, such as F(1), not {offset!r:.60}")
    format = offset.numbers
    require_condition_one(format)
    if not offset:
        raise InputError("adding 0 loses nothing: a collision needs an offset that is not 0")
    return colliding_pair(format, offset)


@dataclass(frozen=True)
class Asymmetry:
    """A transformer f with f(πX) ≠ πf(X), where X is ``input`` and πX is ``permuted``."""

    transformer: Model[Float]
    input: Mat[Dim, Dim, Float]
    permuted: Mat[Dim, Dim, Float]


@definition(source="Floating-point paper: Section 4.1")
def summing_transformer(F: FloatFormat) -> SparseTransformer[Float]:
    """One block, whose output is the sum that uniform attention takes of its input."""
    return SparseTransformer(1, 1, 2, (SparseBlock(((1, 0),), erase_block(F, 0, 0).neurons, ()),))


@definition(source="Floating-point paper: Section 4.1")
def order_witness(F: FloatFormat, pi: Permutation[N]) -> Mat[One, N, Float]:
    """An input X whose sum is δ, while that of πX is not.

    The last token that π moves comes after two others in X and not in πX (Lemma 9).
    """
    n = pi.images.dim
    last = fold(lambda found, t: t if pi.images[t] != t else found, n.index(0), n)
    successor = pi.images[last]
    probe = comes_last(F, successor, 1 if successor == 0 else 0, last).probe
    return mat(One(), n, lambda k, t: attended_value(F, n.size, weight_at(F, probe, t)))


def break_permutation(format: FloatFormat, permutation: Sequence[int]) -> Asymmetry:
    """§4.1: a transformer of one block that is not equivariant under ``permutation``.

    Token i of πX is token ``permutation[i]`` of X, counting from 0.
    """
    require_condition_one(format)
    n = len(permutation)
    if sorted(permutation) != list(range(n)):
        raise InputError(f"{list(permutation)!s:.60} is not a permutation of 0 to {n - 1}")
    if list(permutation)[2:] == list(range(2, n)):
        raise InputError(
            "every transformer is equivariant under the identity, and under the swap of the first "
            "two tokens (Theorem 4)"
        )
    # The contract of a permutation takes quadratic time, and sorting has just checked it.
    pi = trusted(Permutation, images=Vec(Dim(n), map(int, permutation)))
    X = as_matrix([(x,) for x in order_witness(format, pi)[0]])
    return Asymmetry(sparse_weights(format, summing_transformer(format)), X, permute(pi, X))
