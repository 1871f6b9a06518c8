"""Contract suites for an MLP and an attention map that work on NumPy arrays."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike, NDArray

from bowsim.attention.attention import Attention
from bowsim.attention.mlp import MLP
from bowsim.core.continuity import jump_at
from bowsim.core.dims import Dim
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.numbers.convert import matrix, vector
from bowsim.numbers.formats import FloatFormat
from bowsim.numbers.reals import REALS
from bowsim.testing.suite import Suite, contract_on, expect, require_callable
from bowsim.testing.trial import Violation

_Array: TypeAlias = NDArray[np.float64]
_ENTRIES = st.integers(-8, 8).map(lambda k: k / 4)
_LARGE = 64


def mlp_suite(
    function: Callable[[_Array], ArrayLike],
    inputs: int,
    outputs: int,
    *,
    reference: MLP[Any, Any, Any] | None = None,
    tolerance: float = 1e-9,
) -> Suite:
    """``function`` maps vectors of length ``inputs`` to ``outputs`` numbers, and has no jump.

    With a ``reference``, it agrees with that MLP to within ``tolerance``, relative and absolute.
    """
    require_callable(function, "mlp_suite")
    a, b = Dim(inputs), Dim(outputs)
    point = st.lists(_ENTRIES | st.integers(-100, 100).map(float), min_size=a.size, max_size=a.size)
    points = st.fixed_dictionaries({"x": point})

    def value(x: Any) -> _Array:
        return _finite(function(np.array(list(x), np.float64)), (b.size,))

    @contract_on(points)
    def is_a_function_of_the_right_shape(x: Any) -> bool:
        first, again = value(x), value(x)
        expect((first == again).all(), lambda: f"It gives {first}, and then {again}.")
        return True

    @contract_on(st.fixed_dictionaries({"start": point, "end": point}))
    def is_continuous(start: Any, end: Any) -> bool:
        t = jump_at(lambda t: value(np.add(start, float(t) * np.subtract(end, start))).tolist())
        expect(t is None, lambda: f"It jumps at {float(t or 0):.6g} of the way from start to end.")
        return True

    if reference is None:
        return Suite((is_a_function_of_the_right_shape, is_continuous))

    @contract_on(points)
    def agrees_with_the_reference(x: Any) -> bool:
        right = reference.apply(vector(x, reference.system)).to_numpy()
        return _close(value(x), right, tolerance, "the reference")

    return Suite((is_a_function_of_the_right_shape, is_continuous, agrees_with_the_reference))


def attention_suite(
    attend: Callable[[_Array, _Array, _Array, _Array], ArrayLike],
    *,
    format: FloatFormat | None = None,
    tolerance: float = 1e-9,
) -> Suite:
    """``attend(X, Q, K, V)`` is softmax(X Q Kᵀ Xᵀ) X V, with tokens as rows and no scaling.

    It is compared with certified reals to within ``tolerance``, relative and absolute. Given a
    ``format``, it must instead have the very bits of the definition in that format.
    """
    require_callable(attend, "attention_suite")
    numbers: Numbers[Any] = format or REALS

    def agrees(*given: Mat[Any, Any, Any]) -> bool:
        X, Q, K, V = (M.to(numbers) for M in given)
        right = Attention(Q, K, V)(X).to_numpy()
        found = attend(X.to_numpy(), Q.to_numpy(), K.to_numpy(), V.to_numpy())
        if format is None:
            return _close(_finite(found, right.shape), right, tolerance, "the definition")
        return _close(_shaped(found, right.shape), right, 0, f"the definition in {format.name}")

    @contract_on(_attention_cases(1))
    def agrees_with_the_definition(X: Any, Q: Any, K: Any, V: Any) -> bool:
        return agrees(X, Q, K, V)

    @contract_on(_attention_cases(_LARGE))
    def agrees_on_large_scores(X: Any, Q: Any, K: Any, V: Any) -> bool:
        return agrees(X, Q, K, V)

    return Suite((agrees_with_the_definition, agrees_on_large_scores))


@st.composite
def _attention_cases(draw: st.DrawFn, scale: int) -> dict[str, Mat[Any, Any, Any]]:
    n, d, m, d_out = (draw(st.integers(1, 4)) for _ in range(4))

    def some(rows: int, columns: int, scale: int = 1) -> Mat[Any, Any, Any]:
        return matrix([[scale * draw(_ENTRIES) for _ in range(columns)] for _ in range(rows)])

    return {"X": some(n, d), "Q": some(d, m, scale), "K": some(d, m, scale), "V": some(d, d_out)}


def _shaped(result: ArrayLike, shape: tuple[int, ...]) -> _Array:
    array = np.array(result, np.float64)
    expect(array.shape == shape, lambda: f"Its result has shape {array.shape}, not {shape}.")
    return array


def _finite(result: ArrayLike, shape: tuple[int, ...]) -> _Array:
    array = _shaped(result, shape)
    expect(np.isfinite(array).all(), lambda: f"It gives {array.tolist()}, which is not finite.")
    return array


def _close(found: _Array, right: _Array, tolerance: float, source: str) -> bool:
    wrong = np.argwhere(~np.isclose(found, right, tolerance, tolerance, equal_nan=True))
    if len(wrong):
        place = tuple(wrong[0].tolist())
        detail = f"it gives {found[place].item()!r}, and {source} {right[place].item()!r}"
        raise Violation(f"At {list(place)} {detail}.")
    return True
