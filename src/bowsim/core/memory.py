"""Refusing at once a job that the memory at hand cannot hold."""

import os
import sys

from bowsim.core.errors import LimitError

_PROGRAM_BYTES = 1 << 29  # what Python and its libraries take before any job


def check_memory(needed: int, job: str) -> None:
    """Refuse ``job`` if it needs more bytes than the machine has, or than this process may use."""
    if sys.platform == "win32" or needed < _PROGRAM_BYTES // 8:
        return
    import resource

    limit = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA):
        if (allowed := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            limit = min(limit, allowed)
    if needed + _PROGRAM_BYTES > limit:
        raise LimitError(
            f"{job} needs about {(needed + _PROGRAM_BYTES) / 1e9:.1f} GB of memory, and the limit "
            f"here is {limit / 1e9:.1f} GB; use a part of it"
        )
