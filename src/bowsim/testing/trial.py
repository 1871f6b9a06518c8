"""Running a claim on one case."""

import copy
import inspect
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from flint import ctx
from hypothesis.errors import HypothesisException

from bowsim.core.claim import Case, PremiseError
from bowsim.core.errors import (
    ArgumentError,
    IrrationalExpError,
    IrrationalRootError,
    LimitError,
    UndecidedError,
)
from bowsim.core.statements import NoPropositionError, Statement, probe
from bowsim.core.types import Kind
from bowsim.numbers.rationals import rational_exp
from bowsim.testing.cases import Cases
from bowsim.testing.sources import Choices, NoCase, NotListable

_PRECISIONS = (128, 1024)


class Result(Enum):
    """What one case showed."""

    TRUE = auto()
    FALSE = auto()
    RAISED = auto()
    SKIPPED = auto()  # it does not meet the premises
    UNDECIDED = auto()
    NO_WITNESS = auto()  # of an `exists`, which may be false there
    IRRATIONAL = auto()  # it needs a square root that fractions lack
    SLOW = auto()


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


class Violation(AssertionError):
    """Raised in place of returning False, to say what is wrong."""


class _Overtime(BaseException):
    """No ``except Exception`` in a claim can swallow this."""


@dataclass
class Runner:
    """Runs one claim. Once a case has needed exp of a fraction, all use the rational stand-in."""

    claim: Callable[..., Any]
    seconds: float | None
    stand_in: bool = False

    def __post_init__(self) -> None:
        parameters = inspect.signature(self.claim).parameters.values()
        self._positional = [p.name for p in parameters if p.kind is p.POSITIONAL_ONLY]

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
            try:
                with _time_limit(self.seconds):
                    result = self._call(trial.case)
                    trial.probed = isinstance(result, Statement)
                    truth = probe(result, draw, trial.witnesses)
            except (NotListable, HypothesisException):
                raise
            except (PremiseError, NoCase):
                trial.verdict = Result.SKIPPED
            except (UndecidedError, LimitError, RecursionError, MemoryError) as error:
                trial.verdict, trial.error = Result.UNDECIDED, error
            except Violation as violation:
                trial.verdict, trial.reason = Result.FALSE, str(violation)
            except _Overtime:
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
        return trial

    def _call(self, case: Case) -> Any:
        # The body is called bare: its arguments have their types, and its result is judged here.
        own = {k: copy.deepcopy(v) if type(v) in (list, set, dict) else v for k, v in case.items()}
        return getattr(self.claim, "__wrapped__", self.claim)(
            *map(own.pop, self._positional), **own
        )


_VERDICTS = {True: Result.TRUE, False: Result.FALSE, None: Result.NO_WITNESS}


def describe_error(error: BaseException, claim: Callable[..., Any]) -> str:
    """The error, with the last line that it passed in the claim's file."""
    file = inspect.unwrap(claim).__code__.co_filename
    lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == file]
    text = f"{type(error).__name__}: {error}".removesuffix(": ")
    return f"{text} (line {lines[-1]})" if lines else text


@contextmanager
def _time_limit(seconds: float | None) -> Iterator[None]:
    """Interrupt the block after so much processor time, where signals can do that."""
    main = threading.current_thread() is threading.main_thread()
    if not (seconds and main and hasattr(signal, "SIGVTALRM")):
        yield
        return

    def interrupt(*_: object) -> None:
        raise _Overtime

    previous = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
