"""python-flint's working precision, which is one setting for the whole process."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from flint import ctx

_lock = threading.Lock()
_wanted: list[int] = []  # The precision found on entry, and then that of each open block.


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Compute balls with at least ``bits`` bits, whatever other threads do meanwhile.

    More bits only make a ball tighter, so the greatest request serves all. The last block to
    close puts back the precision that the first one found.
    """
    with _lock:
        _wanted.extend([bits] if _wanted else [ctx.prec, bits])
        ctx.prec = max(_wanted)
    try:
        yield
    finally:
        with _lock:
            del _wanted[_wanted.index(bits, 1)]
            ctx.prec = max(_wanted)
            if len(_wanted) == 1:
                _wanted.clear()
