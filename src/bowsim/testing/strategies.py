"""Hypothesis strategies for valid values, most of them read from annotations."""

from collections.abc import Callable, Mapping
from typing import Any

from hypothesis import reject
from hypothesis import strategies as st

from bowsim.core.claim import ClaimMark
from bowsim.core.marks import mark_of
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.types import Type, parameters_of, type_of
from bowsim.core.variables import Kw, L, N, S
from bowsim.core.vectors import Vec
from bowsim.numbers.convert import matrix
from bowsim.numbers.rationals import RATIONALS
from bowsim.similarity.occurrence import KeywordList
from bowsim.testing.cases import Cases, cases_of, cases_with
from bowsim.testing.hints import Hints
from bowsim.testing.sources import NoCase, Searched

# One letter, both cases, one word within another, both normal forms, combining marks, and digits.
_WORDS = "fox dog a b Oslo oslo foxes na\u00efve nai\u0308ve किताब पानी 42".split()
_SEPARATORS = (" ", ", ", ". ", "-", "\n")


def arguments(
    target: Callable[..., Any],
    numbers: Numbers[Any] | None = None,
    *,
    max_size: int | None = None,
    sizes: Mapping[str, int] | None = None,
    owner: type | None = None,
    own_cases: bool = True,
) -> st.SearchStrategy[dict[str, Any]]:
    """Arguments, by parameter name, for any annotated function or for a dataclass's fields.

    Scalars are in ``numbers``, or are fractions; a variable bound by ``Field`` stays exact.
    ``sizes`` fixes dimensions by name, and ``max_size`` bounds the rest. For a method, pass its
    class as ``owner``. A claim's own ``cases`` are used unless ``own_cases`` is false.
    """
    mark = mark_of(target)
    own = mark.cases if own_cases and isinstance(mark, ClaimMark) else None
    return _drawn(cases_of(target, own, numbers, max_size, sizes, owner))


def instances(
    structure: Any,
    numbers: Numbers[Any] | None = None,
    *,
    max_size: int | None = None,
    sizes: Mapping[str, int] | None = None,
) -> st.SearchStrategy[Any]:
    """Values of a structure, ours or yours, that meet its contracts; or of any other annotation.

    The options are those of ``arguments``.
    """
    if structure is KeywordList:
        lists = instances(Vec[L, Kw], max_size=max_size, sizes=sizes)  # type: ignore[valid-type]
        return lists.map(lambda K: KeywordList(K.dim, K))
    parameters = {"value": _open_type(structure)}
    name = getattr(structure, "__name__", str(structure))
    cases = cases_with(name, parameters, Hints(), None, numbers, max_size, sizes)
    return _drawn(cases).map(lambda case: case["value"])


@st.composite
def binary_matrices(
    draw: st.DrawFn,
    numbers: Numbers[Any] = RATIONALS,
    *,
    min_rows: int = 1,
    max_rows: int = 6,
    max_columns: int = 6,
    nonzero_rows: bool = False,
) -> Mat[Any, Any, Any]:
    """Matrices of zeros and ones."""
    l = draw(st.integers(1, max_columns))
    rows = st.lists(st.integers(int(nonzero_rows), 2**l - 1), min_size=min_rows, max_size=max_rows)
    return matrix([[row >> r & 1 for r in range(l)] for row in draw(rows)], numbers)


def keywords() -> st.SearchStrategy[str]:
    """Single words, of the kinds that tokenisers get wrong."""
    return st.sampled_from(_WORDS)


def texts() -> st.SearchStrategy[str]:
    """Texts of those words, the empty one included."""
    pieces = st.lists(st.tuples(st.sampled_from(_SEPARATORS), keywords()), max_size=6)
    return pieces.map(lambda parts: "".join(part for pair in parts for part in pair)[1:].lstrip())


def _open_type(structure: Any) -> Type:
    """A generic class, with its own variables for arguments. A bare vector holds scalars."""
    if structure is Vec:
        return type_of(Vec[N, S])  # type: ignore[valid-type]
    generic = isinstance(structure, type) and parameters_of(structure)
    return type_of(structure[structure.__parameters__] if generic else structure)


@st.composite
def _drawn(draw: st.DrawFn, cases: Cases) -> dict[str, Any]:
    try:
        return cases.one(Searched(draw))[0]
    except NoCase:
        reject()
