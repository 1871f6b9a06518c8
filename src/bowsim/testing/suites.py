"""Contract suites, which are claims about a function of the user's, and claims as pytest tests."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import isqrt
from types import ModuleType
from typing import Any, TypeAlias, TypeVar

import numpy as np
from hypothesis import strategies as st
from numpy.typing import ArrayLike, NDArray

from bowsim.algebra.vectors import inner
from bowsim.attention.attention import Attention
from bowsim.attention.mlp import MLP
from bowsim.core.claim import claim, premise
from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, BowsimError, ContractError, InputError
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers
from bowsim.core.statements import jump_at
from bowsim.core.vectors import Vec
from bowsim.numbers.convert import matrix, vector
from bowsim.numbers.formats import FloatFormat
from bowsim.numbers.reals import REALS
from bowsim.similarity import problems, words
from bowsim.similarity.contracts import require_valid_bow
from bowsim.similarity.cosine import cosine_squared
from bowsim.similarity.occurrence import Occurrence
from bowsim.solving.questions import PROBLEMS
from bowsim.testing import strategies
from bowsim.testing.checker import check, goals_in
from bowsim.testing.report import Report
from bowsim.testing.trial import Violation

_Claim = TypeVar("_Claim", bound=Callable[..., Any])


@dataclass(frozen=True)
class SuiteReport:
    """A report for each claim of a suite. It is true if all of them held."""

    reports: tuple[Report, ...]

    @property
    def failures(self) -> tuple[Report, ...]:
        """The reports of the claims that did not hold."""
        return tuple(report for report in self.reports if not report.passed)

    def __bool__(self) -> bool:
        return not self.failures

    def __str__(self) -> str:
        return "\n".join(map(str, self.reports))

    def __repr__(self) -> str:
        return f"<SuiteReport\n{self}>"


@dataclass(frozen=True)
class Suite:
    """Claims, or functions that have contracts. Call ``check``, or give it to ``claim_tests``."""

    claims: tuple[Callable[..., Any], ...]

    def check(self, *, seed: int = 0, tries: int | None = None) -> SuiteReport:
        """Try to refute each claim."""
        return SuiteReport(tuple(check(each, seed=seed, tries=tries) for each in self.claims))


def contract_on(cases: st.SearchStrategy[Any]) -> Callable[[_Claim], _Claim]:
    """Mark a claim of a suite, whose arguments these cases give."""
    mark: Any = claim
    return mark(cases=cases, export=False)  # type: ignore[no-any-return]


def expect(condition: object, complaint: Callable[[], str]) -> None:
    """Refute the claim, with this sentence, unless the condition holds."""
    if not condition:
        raise Violation(complaint())


def require_callable(function: object, suite: str) -> None:
    """Refuse what a suite could not call."""
    if not callable(function):
        raise ArgumentError(f"{suite} takes the function to test, not {function!r:.60}")


def claim_tests(*targets: ModuleType | Suite | Callable[..., Any], **options: Any) -> Any:
    """One pytest test for each claim: ``test_claims = claim_tests(my_module)``.

    Give it modules, claims, functions that have contracts, or contract suites. The options are
    those of ``check``. A test fails with the report, unless the claim held or was refuted as
    expected.
    """
    import pytest

    claims = [claim for target in targets for claim in _claims(target)]
    if not claims:
        raise ArgumentError("claim_tests found no claim; pass it the modules that define them")

    def test(claim: Callable[..., Any]) -> None:
        report = check(claim, **options)
        if not report.passed:
            pytest.fail(f"{report}\n(seed {report.seed})", pytrace=False)

    return pytest.mark.parametrize("claim", claims, ids=lambda claim: claim.__name__)(test)


def _claims(target: ModuleType | Suite | Callable[..., Any]) -> list[Callable[..., Any]]:
    if isinstance(target, ModuleType):
        return goals_in(target)
    return list(target.claims) if isinstance(target, Suite) else [target]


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
