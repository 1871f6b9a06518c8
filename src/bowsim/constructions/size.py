"""How large a compiled transformer is, and how large one may be."""

from dataclasses import dataclass

from bowsim.constructions.gates import require_condition_one
from bowsim.constructions.neurons import letter_tests
from bowsim.constructions.plans import Plan
from bowsim.core.errors import LimitError
from bowsim.fast.choice import has_kernels
from bowsim.floats.weights import Model
from bowsim.numbers.formats import Float, FloatFormat

MOST_TOKENS = 250_000
MOST_WEIGHTS = 1_000_000
MOST_BLOCKS = 100_000
MOST_CHANNELS = 2_000_000
MOST_WORK = 20_000_000_000


@dataclass(frozen=True)
class Size:
    """The paper's l, d, m and r, with one head, and the count of non-zero weights and biases."""

    blocks: int
    width: int
    head_size: int
    hidden: int
    weights: int

    def __str__(self) -> str:
        return (
            f"{self.blocks:,} blocks, d = {self.width:,}, h = 1, m = {self.head_size:,}, "
            f"r = {self.hidden:,}, {self.weights:,} non-zero weights"
        )


def measure(model: Model[Float]) -> Size:
    """The size of a transformer that a ``Circuit`` gave."""
    counts: dict[int, int] = {}
    for block in {id(block): block for block in model.blocks}.values():
        head, layer = block.attention.heads[0], block.feed_forward
        matrices = head.WK, head.WQ, head.WV, head.WO, layer.W1, layer.W2
        counts[id(block)] = sum(1 for W in matrices for _ in W.nonzeros())
        counts[id(block)] += sum(map(bool, (*layer.b1, *layer.b2)))
    ends = sum(1 for W in (model.W_in, model.W_out) for _ in W.nonzeros())
    return Size(
        blocks=len(model.blocks),
        width=model.W_in.rows.size,
        head_size=head.WV.rows.size,
        hidden=layer.W1.rows.size,
        weights=ends + sum(counts[id(block)] for block in model.blocks),
    )


def estimate_wide(plan: Plan[Float]) -> Size:
    """The size that ``build_wide`` would give. The weights are an upper bound."""
    asked = plan.readings()
    readings, probes = len(set(asked)), {reading.probe for reading in asked}
    token_tests = len(letter_tests(plan.alphabet))
    tests = token_tests + readings
    entries = sum(len(case.outputs) for case in plan.cases)
    cases = len(plan.cases) if probes else 0
    letters = len({letter for probe in probes for letter, _ in probe})
    return Size(
        blocks=7 if probes else 3,
        width=plan.d_in + plan.d_out + 2 * tests + 2 * len(probes) + cases,
        head_size=max(len(probes), 1),
        hidden=max(2 * token_tests, letters, 2 * readings, entries),
        weights=(plan.d_in + plan.d_out)
        + 10 * tests
        + letters * (plan.d_in + 1)
        + sum(len(probe) + 2 for probe in probes)
        + (3 * cases + len(asked))
        + entries * (plan.d_in + plan.d_out + 1 + bool(probes)),
    )


def estimate_narrow(plan: Plan[Float]) -> Size:
    """The size that ``build_narrow`` would give. The weights are an upper bound."""
    d_in, d_out, cases, readings = plan.d_in, plan.d_out, len(plan.cases), plan.readings()
    terms = sum(len(reading.probe) for reading in readings)
    entries = sum(len(case.outputs) for case in plan.cases)
    return Size(
        blocks=max((terms + entries) * (4 * d_in + 2) + 6 * len(readings) + cases, 1),
        width=d_in + d_out + 5,
        head_size=1,
        hidden=1,
        weights=(d_in + d_out + 2 * cases + 18 * len(readings))
        + (terms + entries) * (12 * d_in + 5)
        + entries * d_out,
    )


def require_compilable(format: FloatFormat) -> None:
    """Refuse a format outside Condition 1, or one too wide to check a table in."""
    require_condition_one(format)
    name = format.name
    if not has_kernels(format):
        raise LimitError(
            f"{name} is too wide to check a table in; use float64, or p ≤ 25 with q ≤ 10"
        )


def require_few_tokens(tokens: int) -> None:
    """Refuse a table with too many tokens in all its inputs."""
    if tokens > MOST_TOKENS:
        raise LimitError(
            f"the table's inputs are past the limit of {MOST_TOKENS:,} tokens in all; "
            "give only the rows that matter"
        )


def require_affordable(size: Size, heads: int, rows: int, n: int, hint: str) -> None:
    """Refuse a transformer that is too large to hold, or to check on every row.

    ``heads`` counts the attention heads that are not zero; the forward pass skips the others.
    """
    for count, limit, what in (
        (size.weights, MOST_WEIGHTS, "non-zero weights"),
        (size.blocks, MOST_BLOCKS, "blocks"),
        (size.blocks * size.width, MOST_CHANNELS, "channels in all its blocks"),
    ):
        if count > limit:
            raise LimitError(
                f"the transformer would have about {count:,} {what}, past the limit of {limit:,}; "
                f"{hint}"
            )
    for_token = size.weights + size.blocks * (size.width + size.hidden)
    work = rows * n * (for_token + heads * n * (size.head_size + 4))
    if work > MOST_WORK:
        raise LimitError(
            f"checking {rows:,} × {n:,} tokens against about {size.weights:,} weights would take "
            f"{work:.1e} operations, past the limit of {MOST_WORK:.0e}; {hint}"
        )
