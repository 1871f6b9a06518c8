"""Hypothesis strategies for valid values, read from annotations, and for nearly valid ones."""

import dataclasses
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from hypothesis import reject
from hypothesis import strategies as st

from bowsim.attention.mlp import MLP, AssumedContinuous
from bowsim.core.claim import ClaimMark
from bowsim.core.dims import Dim
from bowsim.core.errors import ArgumentError, BowsimError
from bowsim.core.marks import mark_of
from bowsim.core.matrices import Mat
from bowsim.core.scalars import Numbers, find_numbers
from bowsim.core.signatures import constraints_in
from bowsim.core.structures import field_values
from bowsim.core.types import Type, parameters_of, type_of
from bowsim.core.variables import Kw, L, N, S
from bowsim.core.vectors import Vec, vec
from bowsim.numbers.convert import matrix
from bowsim.numbers.rationals import RATIONALS
from bowsim.similarity.decision import DecisionProblem
from bowsim.similarity.occurrence import KeywordList, Occurrence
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
    cases = dataclasses.replace(cases, constraints={"value": tuple(constraints_in(structure))})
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


@dataclass(frozen=True)
class Flawed:
    """Arguments for a structure that break one of its contracts. ``flaw`` says what was changed."""

    structure: type
    fields: Mapping[str, Any]
    flaw: str

    def build(self) -> Any:
        """Call the constructor, which raises unless the contract is one that it cannot decide."""
        return self.structure(**self.fields)


def nearly_valid(
    structure: type,
    numbers: Numbers[Any] | None = None,
    *,
    max_size: int | None = None,
    sizes: Mapping[str, int] | None = None,
) -> st.SearchStrategy[Flawed]:
    """Fields that a structure refuses, one small change away from those of a valid instance.

    A size is off by one, a matrix is transposed, or one entry differs. Three structures have
    contracts that only use can refute, and are built all the same: an ``MLP`` has a step, a
    ``DecisionProblem`` gives both answers, and an ``Occurrence`` answers 1 for True.
    """
    if not dataclasses.is_dataclass(structure) or structure is Mat:
        raise ArgumentError(f"nearly_valid takes a structure, such as Attention: {structure!r:.60}")
    valid = instances(structure, numbers, max_size=max_size, sizes=sizes)
    return valid.map(_UNDECIDABLE[structure]) if structure in _UNDECIDABLE else _refused(valid)


@st.composite
def _refused(draw: st.DrawFn, valid: st.SearchStrategy[Any]) -> Flawed:
    instance = draw(valid)
    fields = field_values(instance)
    changes = [(name, *change) for name, value in fields.items() for change in _changes(value)]
    changes += _transplants(fields, field_values(draw(valid)))
    for name, flaw, change in draw(st.permutations(changes)):
        try:
            flawed = Flawed(type(instance), {**fields, name: change()}, f"{name} {flaw}")
        except BowsimError:  # the part itself is refused
            continue
        try:
            flawed.build()
        except (BowsimError, ValueError, AssertionError):
            return flawed
    return reject()


def _transplants(
    fields: dict[str, Any], donor: dict[str, Any]
) -> Iterator[tuple[str, str, Callable[[], Any]]]:
    """Parts that are valid in themselves, and may not fit the rest."""
    for name in filter(donor.__contains__, fields):
        own, other = fields[name], donor[name]
        yield name, "is that of another instance", partial(donor.__getitem__, name)
        if isinstance(own, Vec):
            longer = partial(Vec, Dim(len(own) + 1), (*own, other[0]))
            yield name, "has one more entry, from another instance", longer


def _changes(value: Any) -> Iterator[tuple[str, Callable[[], Any]]]:
    """Each small change of a value: its description, and the function that makes it."""
    if isinstance(value, Dim):
        yield "is one larger", lambda: Dim(value.size + 1)
    elif isinstance(value, Vec):
        yield "has one more entry", lambda: Vec(Dim(len(value) + 1), (*value, value[0]))
        for i, entry in enumerate(value):
            for flaw, change in _changes(entry):
                yield f"has an entry {i} that {flaw}", partial(_with_entry, value, i, change)
    elif isinstance(value, Mat):
        rows, build = value.to_list(), partial(matrix, numbers=value.numbers)
        yield "has one more row", lambda: build([*rows, rows[0]])
        yield "has one more column", lambda: build([[*row, row[0]] for row in rows])
        yield "is transposed", lambda: build(list(zip(*rows, strict=True)))
        for i in value.rows:
            for j in value.columns:
                yield f"has 1 − x for its entry x at ({i}, {j})", partial(_flipped, value, i, j)
    elif isinstance(value, bool):
        yield "is negated", lambda: not value
    elif isinstance(value, int) or find_numbers(value):
        for step in (1, -1, 100, -100):
            yield f"differs by {step}", partial(operator.add, value, step)
    elif isinstance(value, tuple) and value:
        yield "lacks its last item", lambda: value[:-1]
    elif dataclasses.is_dataclass(value) and not isinstance(value, type | Numbers):
        for name, part in field_values(value).items():
            for flaw, change in _changes(part):
                yield f"has a {name} that {flaw}", partial(_with_field, value, name, change)


def _with_entry(v: Vec[Any, Any], place: int, change: Callable[[], Any]) -> Vec[Any, Any]:
    return vec(v.dim, lambda i: change() if i == place else v[i])


def _with_field(instance: Any, name: str, change: Callable[[], Any]) -> Any:
    return dataclasses.replace(instance, **{name: change()})


def _flipped(E: Mat[Any, Any, Any], i: int, j: int) -> Mat[Any, Any, Any]:
    rows = E.to_list()
    rows[i][j] = 1 - rows[i][j]
    return matrix(rows, E.numbers, rows=E.rows, columns=E.columns)


def _with_step(f: MLP[Any, Any, Any]) -> Flawed:
    def stepped(x: Vec[Any, Any]) -> Vec[Any, Any]:
        y = f.apply(x)
        return vec(y.dim, lambda j: y[j] + int(x[0] > 0))

    fields = {"domain": f.inputs, "codomain": f.outputs, "numbers": f.system, "function": stepped}
    return Flawed(AssumedContinuous, fields, "function jumps by 1 where x[0] passes 0")


def _with_both_answers(problem: DecisionProblem[Any, Any, Any]) -> Flawed:
    fields = {**field_values(problem), "Valid": lambda _: True, "No": problem.Yes}
    return Flawed(DecisionProblem, fields, "No is Yes, so a matrix has both answers or neither")


def _with_numbers(doc: Occurrence[Any, Any]) -> Flawed:
    fields = {**field_values(doc), "Occurs": lambda D, k: int(doc.Occurs(D, k))}
    return Flawed(Occurrence, fields, "Occurs gives 1 and 0 for True and False")


_UNDECIDABLE: dict[type, Callable[[Any], Flawed]] = {
    MLP: _with_step,
    AssumedContinuous: _with_step,
    DecisionProblem: _with_both_answers,
    Occurrence: _with_numbers,
}
