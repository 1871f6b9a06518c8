"""One typed definition, three meanings: exact, rounded bit for bit, and translated to Lean."""

from bowsim import files
from bowsim.algebra.matrices import (
    binary_rows,
    column,
    flatten,
    matadd,
    matmul,
    require_binary_rows,
    row,
    transpose,
)
from bowsim.algebra.vectors import (
    complement,
    concatenate,
    inner,
    is_binary,
    is_nonzero,
    kronecker,
    kronecker_power,
    norm,
    ones,
    zeros,
)
from bowsim.attention.attention import Attention, attention_family
from bowsim.attention.gates import Constant, Identity, Normalize, Ramp, Scale, SquaredNorm
from bowsim.attention.layers import Affine, Concatenate, Kronecker, Maximum, ReLU, Select
from bowsim.attention.mlp import MLP, AssumedContinuous, Compose
from bowsim.attention.sentinel import (
    SentinelAugmentation,
    SentinelTransformer,
    admissible,
    augment,
    lifted_witness,
    problem_row,
    sentinel_solves,
)
from bowsim.attention.softmax import row_softmax, softmax, stable_softmax
from bowsim.attention.solvers.weights import (
    lsd_solver,
    max_ip_solver,
    min_ip_solver,
    msd_solver,
    ov_solver,
)
from bowsim.attention.transformer import Transformer, accepts_if_yes, rejects_if_no, solves
from bowsim.core.claim import PremiseError, claim, premise
from bowsim.core.continuity import continuous
from bowsim.core.definition import definition
from bowsim.core.dims import Dim, Index, One, OutOfRangeError, Pow, Prod, Succ, Sum
from bowsim.core.errors import (
    ArgumentError,
    BowsimError,
    ContractError,
    InputError,
    LimitError,
    NumberSystemError,
    ShapeError,
    UndecidedError,
)
from bowsim.core.folds import fold, largest, product, total
from bowsim.core.marks import contract, python_only
from bowsim.core.matrices import Mat, mat, selector, sparse, stack
from bowsim.core.scalars import Field, Numbers, Scalar, exp, maximum, numbers_of, relu, sqrt
from bowsim.core.statements import (
    Draw,
    Prop,
    Statement,
    exists,
    forall,
    integers,
    matrices,
    scalars,
    vectors,
)
from bowsim.core.structures import well_formed
from bowsim.core.vectors import Vec, vec
from bowsim.fast.pairs.api import find_pairs
from bowsim.fast.pairs.results import Pair, Pairs
from bowsim.fast.texts import embed
from bowsim.lean.export import Export, export
from bowsim.lean.status import Audit, Status, Verdict
from bowsim.numbers.convert import matrix, vector
from bowsim.numbers.doubles import DOUBLES
from bowsim.numbers.formats import Float, FloatFormat, Overflow
from bowsim.numbers.rationals import RATIONALS, rational_exp
from bowsim.numbers.reals import REALS, Real, certify
from bowsim.similarity.contracts import (
    input_contract,
    nonzero_rows,
    require_nonzero_rows,
    require_valid_bow,
    valid_bow,
)
from bowsim.similarity.cosine import cosine, cosine_squared, row_cosine
from bowsim.similarity.decision import DecisionProblem
from bowsim.similarity.embedding import BowEmbedding, bow_embedding
from bowsim.similarity.occurrence import (
    KeywordList,
    Occurrence,
    bow,
    keyword_list,
    occurrence_value,
    row_is_bow,
)
from bowsim.similarity.problems.decision import lsd, max_ip, min_ip, msd, ov
from bowsim.similarity.texts import WORD_OCCURRENCE, Keywords, Texts
from bowsim.similarity.words import occurs, words
from bowsim.site.blueprint import Blueprint, blueprint
from bowsim.solving import PrecisionReport, Solution, plot_precision, precision, solve

__all__ = [
    "DOUBLES",
    "MLP",
    "RATIONALS",
    "REALS",
    "WORD_OCCURRENCE",
    "Affine",
    "ArgumentError",
    "AssumedContinuous",
    "Attention",
    "Audit",
    "Blueprint",
    "BowEmbedding",
    "BowsimError",
    "Compose",
    "Concatenate",
    "Constant",
    "ContractError",
    "DecisionProblem",
    "Dim",
    "Draw",
    "Export",
    "Field",
    "Float",
    "FloatFormat",
    "Identity",
    "Index",
    "InputError",
    "KeywordList",
    "Keywords",
    "Kronecker",
    "LimitError",
    "Mat",
    "Maximum",
    "Normalize",
    "NumberSystemError",
    "Numbers",
    "Occurrence",
    "One",
    "OutOfRangeError",
    "Overflow",
    "Pair",
    "Pairs",
    "Pow",
    "PrecisionReport",
    "PremiseError",
    "Prod",
    "Prop",
    "Ramp",
    "ReLU",
    "Real",
    "Scalar",
    "Scale",
    "Select",
    "SentinelAugmentation",
    "SentinelTransformer",
    "ShapeError",
    "Solution",
    "SquaredNorm",
    "Statement",
    "Status",
    "Succ",
    "Sum",
    "Texts",
    "Transformer",
    "UndecidedError",
    "Vec",
    "Verdict",
    "accepts_if_yes",
    "admissible",
    "attention_family",
    "augment",
    "binary_rows",
    "blueprint",
    "bow",
    "bow_embedding",
    "certify",
    "claim",
    "column",
    "complement",
    "concatenate",
    "continuous",
    "contract",
    "cosine",
    "cosine_squared",
    "definition",
    "embed",
    "exists",
    "exp",
    "export",
    "files",
    "find_pairs",
    "flatten",
    "fold",
    "forall",
    "inner",
    "input_contract",
    "integers",
    "is_binary",
    "is_nonzero",
    "keyword_list",
    "kronecker",
    "kronecker_power",
    "largest",
    "lifted_witness",
    "lsd",
    "lsd_solver",
    "mat",
    "matadd",
    "matmul",
    "matrices",
    "matrix",
    "max_ip",
    "max_ip_solver",
    "maximum",
    "min_ip",
    "min_ip_solver",
    "msd",
    "msd_solver",
    "nonzero_rows",
    "norm",
    "numbers_of",
    "occurrence_value",
    "occurs",
    "ones",
    "ov",
    "ov_solver",
    "plot_precision",
    "precision",
    "premise",
    "problem_row",
    "product",
    "python_only",
    "rational_exp",
    "rejects_if_no",
    "relu",
    "require_binary_rows",
    "require_nonzero_rows",
    "require_valid_bow",
    "row",
    "row_cosine",
    "row_is_bow",
    "row_softmax",
    "scalars",
    "selector",
    "sentinel_solves",
    "softmax",
    "solve",
    "solves",
    "sparse",
    "sqrt",
    "stable_softmax",
    "stack",
    "total",
    "transpose",
    "valid_bow",
    "vec",
    "vector",
    "vectors",
    "well_formed",
    "words",
    "zeros",
]
