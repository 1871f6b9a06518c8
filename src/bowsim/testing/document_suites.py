"""Contract suites for an occurrence predicate, an embedding and a solver."""

import copy
from collections.abc import Callable
from fractions import Fraction
from math import isqrt
from typing import Any

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from bowsim.algebra.vectors import inner
from bowsim.core.claim import premise
from bowsim.core.dims import Dim
from bowsim.core.errors import BowsimError, ContractError, InputError
from bowsim.core.matrices import Mat
from bowsim.core.vectors import Vec
from bowsim.numbers.convert import matrix
from bowsim.similarity import problems, words
from bowsim.similarity.contracts import require_valid_bow
from bowsim.similarity.cosine import cosine_squared
from bowsim.similarity.occurrence import Occurrence
from bowsim.solving.questions import PROBLEMS
from bowsim.testing import strategies
from bowsim.testing.suite import Suite, contract_on, expect, require_callable
from bowsim.testing.trial import Violation

_Predicate = Callable[[Any, Any], Any]
_DECISIONS: dict[str, Callable[..., Any]] = {
    "ov": lambda n, l, t, numbers: problems.ov(n, l, numbers),
    "max-ip": problems.max_ip,
    "min-ip": problems.min_ip,
    "msd": problems.msd,
    "lsd": problems.lsd,
}
_GRID = 1000


def occurrence_suite(
    occurs: _Predicate,
    *,
    documents: st.SearchStrategy[Any] | None = None,
    keywords: st.SearchStrategy[Any] | None = None,
    reference: _Predicate | None = None,
) -> Suite:
    """``occurs(document, keyword)`` is a decidable relation; and ``reference``, if that is given.

    Documents and keywords are ``texts()`` and ``keywords()`` unless you give your own strategies.
    """
    require_callable(occurs, "occurrence_suite")
    D, k = _or_words(documents, keywords)
    pairs = st.fixed_dictionaries({"document": D, "keyword": k})

    @contract_on(pairs)
    def answers_true_or_false(document: Any, keyword: Any) -> bool:
        answer = occurs(document, keyword)
        expect(isinstance(answer, bool | np.bool_), lambda: f"It answers {answer!r:.60}.")
        return True

    @contract_on(st.fixed_dictionaries({"pairs": st.lists(st.tuples(D, k), max_size=4)}))
    def depends_on_its_arguments_alone(pairs: Any) -> bool:
        before = copy.deepcopy(pairs)
        first = [bool(occurs(*pair)) for pair in pairs]
        again = [bool(occurs(*pair)) for pair in reversed(pairs)][::-1]
        expect(first == again, lambda: f"It answers {first}, and then {again}.")
        comparable = before == copy.deepcopy(before)
        expect(not comparable or pairs == before, lambda: "It changes its arguments.")
        return True

    if reference is None:
        return Suite((answers_true_or_false, depends_on_its_arguments_alone))

    @contract_on(pairs)
    def agrees_with_the_reference(document: Any, keyword: Any) -> bool:
        answer, right = bool(occurs(document, keyword)), bool(reference(document, keyword))
        expect(answer == right, lambda: f"It answers {answer}, and the reference {right}.")
        return True

    return Suite((answers_true_or_false, depends_on_its_arguments_alone, agrees_with_the_reference))


def embedding_suite(
    embed: Callable[[list[Any], list[Any]], object],
    *,
    occurs: _Predicate = words.occurs,
    documents: st.SearchStrategy[Any] | None = None,
    keywords: st.SearchStrategy[Any] | None = None,
) -> Suite:
    """``embed(documents, keywords)`` gives a matrix that meets ValidBOW under ``occurs``.

    The matrix is a list of rows, a NumPy or SciPy array, or a ``Mat``. Documents with no keyword
    are among the cases. Lists in which a keyword repeats have a claim of their own.
    """
    require_callable(embed, "embedding_suite")
    D, k = _or_words(documents, keywords)
    family = st.lists(D, min_size=1, max_size=4)
    distinct = st.lists(k, min_size=1, max_size=5, unique_by=repr)
    doc = Occurrence(object, object, occurs)

    def is_valid(documents: list[Any], keywords: list[Any]) -> bool:
        result = embed(list(documents), list(keywords))
        n, l = Dim(len(documents)), Dim(len(keywords))
        try:
            E = matrix(result, rows=n, columns=l)
        except BowsimError as error:
            raise Violation(f"The result is no {n.size} × {l.size} matrix: {error}.") from None
        try:
            require_valid_bow(doc, Vec(n, documents), Vec(l, keywords), E)
        except ContractError as error:
            raise Violation(f"{error}.") from None
        return True

    @contract_on(st.fixed_dictionaries({"documents": family, "keywords": distinct}))
    def meets_valid_bow(documents: Any, keywords: Any) -> bool:
        return is_valid(documents, keywords)

    repeating = distinct.map(lambda K: [*K, K[0]])

    @contract_on(st.fixed_dictionaries({"documents": family, "keywords": repeating}))
    def meets_valid_bow_when_a_keyword_repeats(documents: Any, keywords: Any) -> bool:
        return is_valid(documents, keywords)

    return Suite((meets_valid_bow, meets_valid_bow_when_a_keyword_repeats))


def solver_suite(solver: Callable[[NDArray[np.int64], Fraction], object], problem: str) -> Suite:
    """``solver(E, t)`` gives 1 or True on yes-instances and, independently, 0 or False on the rest.

    ``problem`` is "ov", "max-ip", "min-ip", "msd" or "lsd". E is a NumPy array of valid rows, and
    the threshold t is on or beside the value of some pair of them; for OV it is 0.
    """
    require_callable(solver, "solver_suite")
    if problem not in _DECISIONS:
        raise InputError(f"unknown problem {problem!r:.40}; choose one of {', '.join(_DECISIONS)}")

    def gives(right: bool, E: Mat[Any, Any, Fraction], t: Fraction) -> bool:
        premise(_DECISIONS[problem](E.rows, E.columns, t, E.numbers).classify(E) == right)
        output = solver(E.to_numpy().astype(np.int64), t)
        expect(output == int(right), lambda: f"It gives {output!s:.60}, not {int(right)}.")
        return True

    @contract_on(_near_threshold(problem))
    def accepts_every_yes_instance(E: Any, t: Fraction) -> bool:
        return gives(True, E, t)

    @contract_on(_near_threshold(problem))
    def rejects_every_no_instance(E: Any, t: Fraction) -> bool:
        return gives(False, E, t)

    return Suite((accepts_every_yes_instance, rejects_every_no_instance))


def _or_words(
    documents: st.SearchStrategy[Any] | None, keywords: st.SearchStrategy[Any] | None
) -> tuple[st.SearchStrategy[Any], st.SearchStrategy[Any]]:
    return (
        strategies.texts() if documents is None else documents,
        strategies.keywords() if keywords is None else keywords,
    )


@st.composite
def _near_threshold(draw: st.DrawFn, problem: str) -> dict[str, object]:
    by_cosine, least = PROBLEMS[problem].cosine, PROBLEMS[problem].least
    E = draw(strategies.binary_matrices(min_rows=2, max_rows=5, nonzero_rows=by_cosine))
    if problem == "ov":
        return {"E": E, "t": Fraction(0)}
    values = [
        (cosine_squared if by_cosine else inner)(E[i], E[j]) for i in E.rows for j in range(i)
    ]
    best = min(values) if least else max(values)
    if not by_cosine:
        return {"E": E, "t": best + Fraction(draw(st.integers(-2, 2)), 2)}
    # Where the cosine is rational, this is the cosine itself.
    scale = best.denominator * _GRID
    near = isqrt(int(best * scale**2))
    return {"E": E, "t": Fraction(near + draw(st.integers(-1, 1)), scale)}
