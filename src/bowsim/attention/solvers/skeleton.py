"""What the five solvers share: the sentinel, the gate that silences it, and the readout.

The sentinel gets key 0 and value 0, and each problem row gets value 1. Row i of attention is then
S / (S + 1), where the mass S sums exp(score(i, j)) over the problem rows j, i included.
"""

from fractions import Fraction

from bowsim.attention.attention import Attention
from bowsim.attention.gates import Ramp, Scale
from bowsim.attention.layers import Maximum, Select
from bowsim.attention.mlp import MLP
from bowsim.attention.sentinel import SentinelTransformer
from bowsim.attention.transformer import Transformer
from bowsim.core.definition import definition
from bowsim.core.dims import One, Prod, Succ
from bowsim.core.scalars import Numbers
from bowsim.core.variables import DIn, L, M, N, S
from bowsim.core.vectors import Vec, vec


@definition
def sentinel_row(l: L, numbers: Numbers[S]) -> Vec[L, S]:
    """(−1, 0, …, 0). It is not binary, because every binary row is a legal document."""
    return vec(l, lambda r: numbers(-1) if r == l.index(0) else numbers(0))


@definition
def sentinel_gate(l: L, numbers: Numbers[S]) -> MLP[L, One, S]:
    """0 on the sentinel, and 1 on every binary row."""
    first = Select(l, numbers, vec(One(), lambda _: l.index(0)))
    return first.then(Ramp(One(), numbers(-1), numbers(1)))


@definition
def readout(
    n: N, low: Fraction, high: Fraction, numbers: Numbers[S]
) -> MLP[Prod[Succ[N], One], One, S]:
    """1 if some problem row's output is at least ``high``, and 0 if all are at most ``low``."""
    rows = Succ(n)
    outputs = Prod(rows, One())
    places = vec(n, lambda i: outputs.pair(rows.lift(i), One().index(0)))
    ramp = Ramp(n, numbers(low), numbers(1 / (high - low)))
    return Select(outputs, numbers, places).then(ramp).then(Maximum(n, numbers))


@definition
def mass_detector(
    n: N,
    l: L,
    features: MLP[L, DIn, S],
    attention: Attention[DIn, M, One, S],
    low: Fraction,
    high: Fraction,
    numbers: Numbers[S],
) -> SentinelTransformer[N, L, DIn, M, One, S]:
    """The transformer that asks whether some row's S / (S + 1) is high, or all are low."""
    phi1 = Scale(sentinel_gate(l, numbers), features)
    phi2 = readout(n, low, high, numbers)
    return SentinelTransformer(
        sentinel_row(l, numbers), Transformer(Succ(n), phi1, attention, phi2)
    )


@definition
def penalty(n: N) -> int:
    """⌈log₂ 16n⌉. If n scores are each at most minus this, their mass is at most 1/16."""
    return (16 * n.size - 1).bit_length()
