"""Installing Lean: with elan if the user has it, else from conda-forge into the user's cache."""

import shutil
import subprocess
from collections.abc import Callable

from filelock import FileLock

from bowsim.lean.toolchain import (
    ELAN_TOOLCHAIN,
    LEAN_VERSION,
    LeanUnavailableError,
    Toolchain,
    cache_prefix,
    elan_home,
    find_toolchain,
    holds_lean,
    unfinished_mark,
)

_CONDAS = ("micromamba", "mamba", "conda")
_STDERR = 2


def install_toolchain(report: Callable[[str], object] = lambda _: None) -> Toolchain:
    """Find Lean, or install it with the first installer that succeeds, telling ``report`` which."""
    if toolchain := find_toolchain():
        return toolchain
    elan = shutil.which("elan") or shutil.which("elan", path=elan_home() / "bin")
    installers = [(elan, _with_elan), *((shutil.which(name), _with_conda) for name in _CONDAS)]
    failed = []
    for program, install in installers:
        if program is not None:
            report(f"installing Lean {LEAN_VERSION} with {program}")
            install(program)
            if toolchain := find_toolchain():
                return toolchain
            failed.append(program)
    cause = (
        f"could not be installed with {' or '.join(failed)}"
        if failed
        else "was not found, and neither was elan, micromamba, mamba or conda"
    )
    raise LeanUnavailableError(
        f"Lean {LEAN_VERSION} {cause}. Get elan from https://github.com/leanprover/elan, "
        "then run `bowsim lean install` again"
    )


def _with_elan(elan: str) -> None:
    _succeeds(elan, "toolchain", "install", ELAN_TOOLCHAIN)


def _with_conda(conda: str) -> None:
    prefix, mark = cache_prefix(), unfinished_mark()
    prefix.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_name(f"{prefix.name}.lock")):
        if find_toolchain():  # installed by the process that held the lock
            return
        mark.touch()
        if prefix.exists():
            shutil.rmtree(prefix)
        source = ("--override-channels", "--channel", "conda-forge", f"lean4={LEAN_VERSION}")
        created = _succeeds(conda, "create", "--yes", "--prefix", str(prefix), *source)
        if created and holds_lean(prefix / "bin"):
            mark.unlink()


def _succeeds(*command: str) -> bool:
    """Run an installer, with its progress on stderr."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=_STDERR, check=False)
    except OSError:
        return False
    return done.returncode == 0
