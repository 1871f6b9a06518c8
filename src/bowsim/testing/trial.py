"""Running a claim, or a function that has a contract, on one case."""

import inspect
import time
import traceback
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Any

from flint import ctx
from hypothesis.errors import HypothesisException

from bowsim.core.claim import Case, ClaimMark, PremiseError
from bowsim.core.conditions import has_contract, snapshot, watching
from bowsim.core.errors import (
    ArgumentError,
    ConditionError,
    IrrationalExpError,
    IrrationalRootError,
    LimitError,
    UndecidedError,
)
from bowsim.core.marks import mark_of
from bowsim.core.matching import class_of
from bowsim.core.signatures import signature_of
from bowsim.core.statements import Draw, NoPropositionError, Statement, probe
from bowsim.core.types import Kind
from bowsim.numbers.rationals import rational_exp
from bowsim.testing.cases import Cases
from bowsim.testing.limits import Overtime, Watchdog
from bowsim.testing.sources import Choices, NoCase, NotListable

_PRECISIONS = (128, 1024)
_SHALLOW = 40
"""With no integer above this, a recursion that fills the stack is taken not to end."""
_BROKEN = {
    "requires": "broke a precondition",
    "ensures": "broke a postcondition",
    "invariant": "broke an invariant",
    "decreases": "did not decrease its measure",
}


class Result(Enum):
    """What one case showed."""

    TRUE = auto()
    FALSE = auto()
    RAISED = auto()
    SKIPPED = auto()  # it does not meet the premises
    UNDECIDED = auto()
    NO_WITNESS = auto()  # of an `exists`, which may be false there
    IRRATIONAL = auto()  # it needs a square root that fractions lack
    SLOW = auto()  # it ran out of time, of memory or of stack


@dataclass
class Attempt:
    """One case, and what came of it."""

    verdict: Result = Result.SKIPPED
    case: dict[str, Any] = field(default_factory=dict)
    witnesses: list[Any] = field(default_factory=list)
    probed: bool = False
    stand_in: bool = False
    error: BaseException | None = None
    reason: str | None = None
    seconds: float = 0
    largest: int = 0
    """The greatest size of an integer that was drawn."""


class Violation(AssertionError):
    """Raised in place of returning False, to say what is wrong."""


class _NoResult(Exception):
    """A function ran off its end, where its annotation promises a value."""


@dataclass
class Runner:
    """Runs one goal. Once a case has needed exp of a fraction, all use the rational stand-in."""

    claim: Callable[..., Any]
    seconds: float | None
    owner: type | None = None
    stand_in: bool = False
    before_case: Callable[[Attempt], None] | None = None
    watchdog: Watchdog = field(default_factory=Watchdog)

    def __post_init__(self) -> None:
        parameters = inspect.signature(self.claim).parameters.values()
        self._positional = [p.name for p in parameters if p.kind is p.POSITIONAL_ONLY]
        self.is_claim = isinstance(mark_of(self.claim), ClaimMark)
        self._code = inspect.unwrap(self.claim).__code__
        result = signature_of(self.claim, self.owner).result
        self._may_return_none = isinstance(None, class_of(result))
        # A claim is called bare: its arguments have their types, and its result is judged here.
        is_wrapped = self.is_claim or hasattr(self.claim, "cache_info")
        self._body = getattr(self.claim, "__wrapped__", self.claim) if is_wrapped else self.claim
        if has_contract(self.claim, "invariant"):
            self._body = watching()(self._body)

    def run(self, cases: Cases, source: Choices, given: Case | None = None) -> Attempt:
        """Try the case that ``source`` chooses, and again at a higher precision if need be."""
        trial = Attempt()
        for bits in _PRECISIONS:
            with ctx.workprec(bits):
                trial = self._once(cases, source, given, self.stand_in)
                if isinstance(trial.error, IrrationalExpError) and not self.stand_in:
                    self.stand_in = True
                    trial = self._once(cases, source, given, True)
            if not isinstance(trial.error, UndecidedError):
                break
        generic = any(v.kind in (Kind.FIELD, Kind.SCALAR) for v in cases.variables)
        if isinstance(trial.error, IrrationalRootError) and generic:
            trial.verdict = Result.IRRATIONAL
        return trial

    def needs_stand_in(self, cases: Cases, source: Choices, given: Case | None) -> bool:
        """Whether this case takes exp of a fraction."""
        error = self._once(cases, source, given, False).error if self.stand_in else None
        return isinstance(error, IrrationalExpError)

    def _once(self, cases: Cases, source: Choices, given: Case | None, stand_in: bool) -> Attempt:
        trial, source.place = Attempt(), 0
        with rational_exp() if stand_in else nullcontext():
            try:
                trial.case, draw = cases.one(source, given)
            except NoCase:
                return trial
            except (IrrationalExpError, IrrationalRootError, UndecidedError) as error:
                return Attempt(Result.UNDECIDED, error=error)  # from a structure's contract
            if self.before_case:
                self.before_case(trial)
            trial.largest, start = draw.largest, time.thread_time()
            try:
                truth = self.watchdog.run(lambda: self._truth(trial, draw), self.seconds)
            except (NotListable, HypothesisException):
                raise
            except (PremiseError, NoCase):
                trial.verdict = Result.SKIPPED
            except (UndecidedError, LimitError) as error:
                trial.verdict, trial.error = Result.UNDECIDED, error
            except RecursionError as error:
                trial.verdict = Result.UNDECIDED if trial.largest > _SHALLOW else Result.SLOW
                trial.error = error.with_traceback(None)
            except MemoryError:  # its traceback holds the memory
                trial.verdict, trial.error = Result.SLOW, MemoryError()
            except ConditionError as error:
                if not self._is_premise(error):
                    trial.verdict, trial.error = Result.RAISED, error
            except Violation as violation:
                trial.verdict, trial.reason = Result.FALSE, str(violation)
            except Overtime:
                trial.verdict = Result.SLOW
            except NoPropositionError as error:
                raise ArgumentError(
                    f"{cases.name} must return its conclusion, True or False, but returns {error}"
                ) from None
            except (NameError, ImportError) as error:  # a slip, which refutes nothing
                raise ArgumentError(
                    f"{cases.name} raises {describe_error(error, self.claim)}"
                ) from None
            except (Exception, SystemExit) as error:
                trial.verdict, trial.error = Result.RAISED, error
            else:
                trial.verdict = _VERDICTS[truth]
            trial.seconds = time.thread_time() - start
        return trial

    def _truth(self, trial: Attempt, draw: Draw) -> bool | None:
        own = {name: snapshot(value) for name, value in trial.case.items()}
        positional = [own.pop(name) for name in self._positional]
        result = self._body(*positional, **own)
        if self.is_claim:
            trial.probed = isinstance(result, Statement)
            return probe(result, draw, trial.witnesses)
        if result is None and not self._may_return_none:
            raise _NoResult
        return True

    def _is_premise(self, error: ConditionError) -> bool:
        """The goal's own precondition is one, and so is that of the function that a suite calls."""
        frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
        ours = ("bowsim.testing.", "bowsim.core.")
        codes = [f.f_code for f in frames if not f.f_globals.get("__name__", "").startswith(ours)]
        is_own = codes[-1:] == [self._code] and self._code not in codes[:-1]
        return error.contract == "requires" and (is_own or len(codes) == 1)

    def what_happened(self, trial: Attempt) -> tuple[str, str | None, int | None]:
        """Of a failed case: what the goal did, any error in words, and the line in its file."""
        error, file = trial.error, self._code.co_filename
        if trial.verdict is Result.SLOW:
            return "ran out of memory" if type(error) is MemoryError else "did not end", None, None
        if error is None:
            return "returned False", None, None
        if isinstance(error, _NoResult):
            return "returned None", "its annotation promises a value", None
        lines = _lines(error, file)
        if not isinstance(error, ConditionError):
            return "raised", describe_error(error, self.claim), lines[-1] if lines else None
        if error.file == file:  # A precondition is broken by the line that calls.
            lines = lines[:-1] if error.contract == "requires" else [error.line]
        is_here = error.file == file and lines[-1:] == [error.line]
        place = "" if is_here else f" ({Path(error.file).name}, line {error.line})"
        return _BROKEN[error.contract], error.problem + place, lines[-1] if lines else None


_VERDICTS = {True: Result.TRUE, False: Result.FALSE, None: Result.NO_WITNESS}


def describe_error(error: BaseException, claim: Callable[..., Any]) -> str:
    """The error, with the last line that it passed in the claim's file."""
    lines = _lines(error, inspect.unwrap(claim).__code__.co_filename)
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return f"{text} (line {lines[-1]})" if lines else text


def _lines(error: BaseException, file: str) -> list[int]:
    passed = traceback.walk_tb(error.__traceback__)
    return [line for frame, line in passed if frame.f_code.co_filename == file]
