"""Dask's workers, and moving rows between them. Dask is the extra ``cluster``.

Every task is a pure function of its shard or of other tasks, so Dask does again whatever was lost
with a worker.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from bowsim.core.display import printable
from bowsim.core.errors import InputError, LimitError
from bowsim.fast.jit import cut, share
from bowsim.fast.tokens import Integers

Future: TypeAlias = Any

_BRANCHES = 16  # The most tasks that one feeds, or is fed by, in a round of a shuffle.
_WAIT_SECONDS = 60


@dataclass(frozen=True, eq=False)
class Parcel:
    """Rows on their way. Each goes ``to`` a part, and has a number and a load: a key or a text."""

    to: Integers
    numbers: Integers
    loads: NDArray[Any]

    def taken(self, rows: NDArray[Any]) -> "Parcel":
        """Some of the rows."""
        return Parcel(self.to[rows], self.numbers[rows], self.loads[rows])

    def bound_for(self, first: int, stop: int) -> "Parcel":
        """The rows that go to these parts."""
        return self.taken(np.flatnonzero((first <= self.to) & (self.to < stop)))

    def __sizeof__(self) -> int:
        """Dask goes by this when it moves data, and when it spills it to disk."""
        texts = sum(map(str.__sizeof__, self.loads)) if self.loads.dtype == object else 0
        return self.to.nbytes + self.numbers.nbytes + self.loads.nbytes + texts


def merged(*parcels: Parcel) -> Parcel:
    """All their rows."""
    columns = zip(*((each.to, each.numbers, each.loads) for each in parcels), strict=True)
    return Parcel(*map(np.concatenate, columns))


class Cluster:
    """A cluster, by its ``distributed.Client``."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self.threads: int = max(1, sum(client.nthreads().values()))

    def run(self, job: Callable[..., Any], *arguments: Any) -> Future:
        """Start a task. It gets the results of the arguments that are futures."""
        return self._client.submit(job, *arguments, pure=False)

    def results(self, futures: Iterable[Future]) -> Iterator[Any]:
        """In order. Only a few are asked for ahead, so a generator's tasks do not pile up."""
        futures = iter(futures)
        waiting = deque(islice(futures, 2 * self.threads))
        while waiting:
            yield waiting.popleft().result()
            waiting.extend(islice(futures, 1))

    def folded(self, job: Callable[..., Any], futures: Sequence[Future]) -> Future:
        """One result, from a job that combines any number."""
        while len(futures) > 1:
            futures = [self.run(job, *futures[part]) for part in cut(len(futures), _BRANCHES)]
        return futures[0]

    def shuffled(self, parcels: Sequence[Future], stop: int, first: int = 0) -> list[Future]:
        """A parcel for each part, of the rows that go to it.

        It takes several rounds, so that tasks do not grow as the parcels times the parts.
        """
        if stop - first == 1:
            return [self.run(merged, *parcels)]
        ranges, parts = share(stop - first, _BRANCHES), []
        for each in ranges:
            low, high = first + each.start, first + each.stop
            pieces = [self.run(Parcel.bound_for, parcel, low, high) for parcel in parcels]
            if high - low > 1:
                pieces = [self.run(merged, *pieces[some]) for some in cut(len(pieces), len(ranges))]
            parts += self.shuffled(pieces, high, low)
        return parts


@contextmanager
def connected(address: str, threads: int | None) -> Iterator[Cluster]:
    """The cluster at a scheduler's address. For "local" it starts one, which only listens here."""
    try:
        distributed = import_module("distributed")
    except ImportError:
        raise InputError("a cluster needs Dask: pip install 'bowsim[cluster]'") from None
    shown = printable(address)
    with ExitStack() as stack:
        try:
            scheduler = (
                stack.enter_context(_local(distributed, threads)) if address == "local" else address
            )
            client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
        except (OSError, RuntimeError, ValueError) as error:
            raise InputError(f"no cluster with a worker answers at {shown}: {error}") from None
        try:
            yield Cluster(client)
        except distributed.KilledWorker:
            raise LimitError(
                f"a task ended several workers of {shown}; give them more memory, or smaller shards"
            ) from None
        except (CancelledError, distributed.comm.CommClosedError):
            raise InputError(f"the connection to the cluster at {shown} was lost") from None
        except ModuleNotFoundError as error:
            raise InputError(
                f"a worker lacks {error.name}: install the same bowsim on each"
            ) from None


def _local(distributed: Any, workers: int | None) -> Any:
    """With no host, or with threads for workers, Dask asks the route to a public address for its
    own. Its scheduler always has a status server, so that gets a free port of the loopback."""
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address=None,
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )
