"""Tables to floating-point transformer weights, and witnesses to what no weights can do.

After "On the Expressive Power of Floating-Point Transformers", §3 to §5 and Appendices B to D.
"""

from bowsim.constructions.circuit import Channel, Circuit, Unit
from bowsim.constructions.compiler import Compilation, Construction, compile_function, compile_table
from bowsim.constructions.functions import Domain, tabulate
from bowsim.constructions.gates import Condition, all_of, equals, erase, is_token, when
from bowsim.constructions.obstacles import ImpossibleError, UnsettledError
from bowsim.constructions.probes import uniform_weight
from bowsim.constructions.size import Size
from bowsim.constructions.stalling import Saturation, saturation
from bowsim.constructions.table import Table, positions
from bowsim.constructions.witnesses import (
    Asymmetry,
    SimilarInputs,
    break_permutation,
    indistinguishable_inputs,
    positional_collision,
)

__all__ = [
    "Asymmetry",
    "Channel",
    "Circuit",
    "Compilation",
    "Condition",
    "Construction",
    "Domain",
    "ImpossibleError",
    "Saturation",
    "SimilarInputs",
    "Size",
    "Table",
    "Unit",
    "UnsettledError",
    "all_of",
    "break_permutation",
    "compile_function",
    "compile_table",
    "equals",
    "erase",
    "indistinguishable_inputs",
    "is_token",
    "positional_collision",
    "positions",
    "saturation",
    "tabulate",
    "uniform_weight",
    "when",
]
