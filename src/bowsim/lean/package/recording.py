"""Running a docstring's examples in Python, to see what the exported functions do in them.

An example is the user's code, and may print, loop or crash. So it runs in a forked process, which
is free to patch the user's modules and is ended by an alarm.
"""

import copy
import doctest
import functools
import inspect
import itertools
import json
import os
import random
import signal
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

from bowsim.ir.tree import Function, Origin
from bowsim.translate.source import without_cache

SECONDS = 10
"""For one example, whatever it does."""
STEPS = 1_000_000
"""For one call: about the lines that Python runs, so that no verdict depends on the machine."""

_DEEPEST = 1000
_SAMPLE = 256
_ITEMS_IN_A_STEP = 100  # Lean's lists are linked, so a line takes longer beside a long one
_LAZY = ("product", "permutations", "combinations", "combinations_with_replacement", "repeat")


class TooLong(BaseException):
    """A call would take Lean too long. No ``except Exception`` of the user's stops this."""


@dataclass
class Observation:
    """One call: its arguments before and after, and what it returned or raised."""

    function: Function
    before: dict[str, Any]
    after: dict[str, Any] = field(default_factory=dict)
    result: Any = None
    error: BaseException | None = None


class Meter:
    """Counts the steps of a call as Lean would take them, and raises ``TooLong`` past a limit."""

    def __init__(self, limit: int) -> None:
        self._left, self._lines = limit, 0

    def spend(self, steps: int) -> None:
        """Count some steps."""
        self._left -= steps
        if self._left < 0:
            raise TooLong

    def run(self, call: Callable[[], Any]) -> Any:
        """The result of a call. An iterator is read to its end."""
        earlier = sys.gettrace()
        sys.settrace(self._trace)
        try:
            result = call()
            return list(result) if isinstance(result, Iterator) else result
        finally:
            sys.settrace(earlier)

    def _trace(self, frame: FrameType, event: str, _: object) -> Any:
        self._lines += 1
        if self._lines % _SAMPLE == 0:
            held = (x for x in frame.f_locals.values() if isinstance(x, list | dict | set | str))
            self.spend(_SAMPLE * (1 + max(map(len, held), default=0) // _ITEMS_IN_A_STEP))
        return self._trace


def observe(
    function: Function, target: Callable[..., Any], call: inspect.BoundArguments, meter: Meter
) -> Observation:
    """Call ``target``, which is the function in Python."""
    call.apply_defaults()
    seen = Observation(function, dict(call.arguments), call.arguments)
    with suppress(TypeError):  # a generator cannot be copied, and fits no type either
        seen.before = copy.deepcopy(seen.before)
    try:
        seen.result = meter.run(lambda: target(*call.args, **call.kwargs))
    except (Exception, TooLong) as error:
        seen.error = error
    return seen


class _Recorder:
    """Puts itself between an example and the exported functions, for the rest of the process."""

    def __init__(self, functions: Sequence[Function], report: Callable[[Observation], None]):
        self._report = report
        self._meter, self._depth = Meter(0), 0
        changes: dict[int, object] = {
            id(f.origin.target): self._watched(f, f.origin.target) for f in functions
        }
        # Lean has no cache, and makes the whole of each range and iterator.
        uncached = functools.lru_cache(0)
        for home, name, new in [
            (functools, "cache", uncached),
            (functools, "lru_cache", lambda f=None, **_: uncached(f) if callable(f) else uncached),
            *((itertools, name, self._eager(getattr(itertools, name))) for name in _LAZY),
        ]:
            changes[id(getattr(home, name))] = new
            setattr(home, name, new)
        for module in {sys.modules[f.origin.module] for f in functions}:
            vars(module).setdefault("range", self._range)
            for name, value in [*vars(module).items()]:
                if found := changes.get(id(inner := without_cache(value))):
                    setattr(module, name, found if inner is value else uncached(found))  # type: ignore[arg-type]
        for cls in {f.owner.type.cls for f in functions if f.owner}:
            for name, member in [*vars(cls).items()]:
                inner = getattr(member, "fget", getattr(member, "__func__", member))
                if found := changes.get(id(inner)):
                    setattr(cls, name, found if inner is member else type(member)(found))
        sys.setrecursionlimit(4 * _DEEPEST)

    def _watched(self, function: Function, target: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(target)
        def watched(*args: Any, **kwargs: Any) -> Any:
            self._depth += 1
            try:
                if self._depth > _DEEPEST:
                    raise TooLong
                if self._depth > 1:
                    return target(*args, **kwargs)
                self._meter = Meter(STEPS)
                call = inspect.signature(target).bind(*args, **kwargs)
                self._report(seen := observe(function, target, call, self._meter))
            finally:
                self._depth -= 1
            if seen.error:
                raise seen.error
            return seen.result

        return watched

    def _counted(self, items: Sized) -> None:
        if self._depth:
            self._meter.spend(len(items) // 10)

    def _range(self, *bounds: int) -> range:
        self._counted((made := range(*bounds))[: 20 * STEPS])
        return made

    def _eager(self, make: Callable[..., Iterable[Any]]) -> Callable[..., Iterable[Any]]:
        def eager(*args: Any, **kwargs: Any) -> Iterable[Any]:
            made = make(*args, **kwargs)
            if not self._depth:
                return made
            self._meter.spend(len(items := list(itertools.islice(made, STEPS + 1))))
            return iter(items)

        return eager


def examples_of(origin: Origin) -> list[doctest.Example]:
    """The examples in a docstring, but those marked ``+SKIP``. Raises ``ValueError`` if garbled."""
    examples = doctest.DocTestParser().get_examples(origin.doc, origin.name)
    return [example for example in examples if not example.options.get(doctest.SKIP)]


def record(
    origin: Origin, functions: Sequence[Function], describe: Callable[[Observation], object]
) -> list[list[Any] | None]:
    """For each example of a docstring, what ``describe`` makes, in JSON, of each of its calls.

    An example that did not come to an end has None, and so have those after it.
    """
    examples = examples_of(origin)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as log, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # the alarm ends a deadlock too
        if (child := os.fork()) == 0:
            try:
                for calls in _run(origin, examples, functions, describe):
                    print(json.dumps(calls), file=log, flush=True)
            finally:
                os._exit(0)
        os.waitpid(child, 0)
        log.seek(0)
        done = [json.loads(line) for line in log if line.endswith("\n")]
    return done + [None] * (len(examples) - len(done))


def _run(
    origin: Origin,
    examples: list[doctest.Example],
    functions: Sequence[Function],
    describe: Callable[[Observation], object],
) -> Iterator[list[object]]:
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(SECONDS)
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
    sys.stdin = sys.stdout = sys.stderr = os.fdopen(nowhere, "r+", encoding="utf-8")
    random.seed(0)  # so that the same source gives the same export
    calls: list[object] = []
    _Recorder(functions, lambda seen: calls.append(describe(seen)))
    names = dict(vars(sys.modules[origin.module]))
    for example in examples:
        signal.alarm(SECONDS)
        with suppress(Exception, TooLong, SystemExit):
            exec(compile(example.source, "<doctest>", "single"), names)
        yield calls
        calls.clear()
