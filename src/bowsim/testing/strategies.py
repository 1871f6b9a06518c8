"""Hypothesis strategies, read from annotations."""

from collections.abc import Callable, Mapping
from typing import Any

from hypothesis import reject
from hypothesis import strategies as st

from bowsim.core.claim import ClaimMark
from bowsim.core.marks import mark_of
from bowsim.core.scalars import Numbers
from bowsim.testing.cases import Cases, cases_of
from bowsim.testing.sources import NoCase, Searched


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


@st.composite
def _drawn(draw: st.DrawFn, cases: Cases) -> dict[str, Any]:
    try:
        return cases.one(Searched(draw))[0]
    except NoCase:
        reject()
