"""A transformer with no positional encoding tells each of five distinct tokens its position.

Over the reals this cannot be done: permuting the tokens only permutes the outputs. In floating
point, attention sums from left to right, and the rounding of that sum gives the order away. Only
the first two tokens stay alike, as a ⊕ b = b ⊕ a, so they share position 1.

    python examples/positions_from_rounding.py
"""

from itertools import permutations

from bowsim import FloatFormat, matrix
from bowsim.constructions import Domain, compile_function
from bowsim.fast import forward_many

F = FloatFormat.named("float8_e4m3")
TOKENS = (-240, -1.5, 0, 0.25, 7)
POSITIONS = [1, 1, 3, 4, 5]


def main() -> None:
    """Compile the transformer, and run it on every order of the tokens."""
    result = compile_function(lambda tokens: POSITIONS, TOKENS, 5, F, domain=Domain.DISTINCT)
    print(result.construction)
    print(result.size)

    orders = list(permutations(TOKENS))
    outputs = forward_many(result.transformer, [matrix([order], F) for order in orders])
    for order, Y in list(zip(orders, outputs, strict=True))[::37]:
        print("  ".join(f"{token:>4} is at {Y[0][i]}" for i, token in enumerate(order)))
    right = sum(list(Y[0]) == POSITIONS for Y in outputs)
    print(f"right on {right} of {len(orders)} orders")


if __name__ == "__main__":
    main()
