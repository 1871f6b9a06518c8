"""Finding the right Lean or installing it, and running Lake with it."""

import math
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path

from bowsim.core.errors import BowsimError

LEAN_VERSION = "4.33.0"
ELAN_TOOLCHAIN = f"leanprover/lean4:v{LEAN_VERSION}"

_PROBE_SECONDS = 120
_LINES_SHOWN = 200
# These would point our Lean at the libraries of another.
_FOREIGN_VARIABLES = ("LEAN_PATH", "LEAN_SRC_PATH", "LEAN_SYSROOT", "LAKE_HOME", "LEAN", "LAKE")
_PROGRESS = re.compile(r"✔ |trace: ")
_JOBS = re.compile(r". \[(\d+)/(\d+)\] ")


class LeanUnavailableError(BowsimError):
    """The right version of Lean is not there, or could not be installed."""

    exit_status = 1


class LeanBuildError(BowsimError):
    """Lake failed. ``output`` is all that it printed; the message keeps what went wrong."""

    exit_status = 1

    def __init__(self, command: str, output: str) -> None:
        super().__init__(command, output)
        self.command = command
        self.output = output

    @property
    def places(self) -> list[tuple[str, int]]:
        """The file and the line of each error."""
        found = re.findall(r"^error: (.*?\.lean):(\d+):", self.output, re.MULTILINE)
        return [(Path(file).as_posix(), int(line)) for file, line in found]

    @property
    def failed_modules(self) -> list[str]:
        """The modules that have errors."""
        return re.findall(r"^- (.+)$", self.output.rpartition("logged failures:")[2], re.MULTILINE)

    def __str__(self) -> str:
        lines = [line for line in self.output.splitlines() if not _PROGRESS.match(line)]
        if len(lines) > _LINES_SHOWN:
            first = next((n for n, line in enumerate(lines) if "error:" in line), 0)
            shown = lines[first : first + _LINES_SHOWN]
            lines = [*shown, f"({len(lines) - len(shown):,} more lines; run it there to see them)"]
        return "\n".join([f"{self.command} failed", *lines])


class LeanTimeoutError(LeanBuildError):
    """Lake was stopped at its deadline. ``output`` is what it had printed by then."""


@dataclass(frozen=True)
class Toolchain:
    """A folder that holds ``lean`` and ``lake`` of the right version.

    With ``shares_builds``, Lake keeps each module that it compiles in the user's cache, so that
    the prelude is compiled once and not in each package.
    """

    folder: Path
    shares_builds: bool = True

    @property
    def is_from_conda(self) -> bool:
        """Such a Lean has another git hash than the official one, and so none of its caches."""
        return (self.folder.parent / "conda-meta").is_dir()

    def environment(self) -> dict[str, str]:
        """Variables under which Lake finds this Lean and its C compiler before any other."""
        kept = {name: value for name, value in os.environ.items() if name not in _FOREIGN_VARIABLES}
        kept["LAKE_RESTORE_ARTIFACTS"] = "true"  # if Lake caches, the audit still finds the modules
        builds = cache_prefix().with_name("lake")
        if self.shares_builds and "LAKE_CACHE_DIR" not in kept and is_writable(builds):
            kept = {"LAKE_ARTIFACT_CACHE": "true", "LAKE_CACHE_DIR": str(builds), **kept}
        return {**kept, "PATH": os.pathsep.join([str(self.folder), *os.get_exec_path()])}

    def lake(
        self,
        package: Path | str,
        *arguments: str,
        stdin: str = "",
        watch: Callable[[str], object] | None = None,
        seconds: float | None = None,
    ) -> str:
        """Run Lake in a package's folder, and return its stdout or raise with Lean's errors.

        ``watch`` is given each line as it comes, stderr's too. After ``seconds``, Lake is stopped.
        """
        command = [shutil.which("lake", path=self.folder) or self.folder / "lake", *arguments]
        lines = []
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(stdin.encode())  # as bytes, which keep their line ends on every platform
            given.seek(0)
            with subprocess.Popen(
                command,
                cwd=package,
                env=self.environment(),
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if watch else errors,
                encoding="utf-8",
                errors="replace",
                start_new_session=seconds is not None,
            ) as lake:
                assert lake.stdout is not None
                deadline = time.monotonic() + (math.inf if seconds is None else seconds)
                timer = threading.Timer(seconds or 0, _stop, [lake])
                try:
                    if seconds is not None:
                        timer.start()
                    for line in lake.stdout:
                        lines.append(line)
                        if watch:
                            watch(line)
                    lake.wait()
                finally:
                    timer.cancel()
                    _stop(lake)
            errors.seek(0)
            output, complaints = "".join(lines), errors.read().decode(errors="replace")
        if lake.returncode != 0:
            killed = f"stopped by signal {-lake.returncode}" if lake.returncode < 0 else ""
            error = LeanTimeoutError if time.monotonic() >= deadline else LeanBuildError
            raise error(f"`lake {' '.join(arguments)}` in {package}", output + complaints + killed)
        return output

    def build(
        self,
        package: Path,
        modules: Iterable[str],
        *,
        progress: Callable[[float], object] | None = None,
        seconds: float | None = None,
    ) -> None:
        """Compile modules, telling ``progress`` what fraction is done."""

        done = 0.0

        def watch(line: str) -> None:
            nonlocal done
            if progress and (jobs := _JOBS.match(line)):
                done = max(done, int(jobs[1]) / int(jobs[2]))  # Lake finds more jobs as it goes
                progress(done)

        self.lake(package, "build", *(f"+{m}" for m in modules), watch=watch, seconds=seconds)


def _stop(lake: subprocess.Popen[str]) -> None:
    """End Lake, if it still runs, and the Lean that it started."""
    if lake.poll() is None:
        if sys.platform == "win32":
            _succeeds("taskkill", "/T", "/F", "/PID", str(lake.pid))
        else:
            with suppress(ProcessLookupError):  # it leads a group only if it has a deadline
                os.killpg(lake.pid, signal.SIGKILL)
        lake.kill()


def is_writable(cache: Path) -> bool:
    """Whether a folder of the cache can be used. A read-only home only makes builds slower."""
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    return os.access(cache, os.W_OK)


def find_toolchain(*, for_mathlib: bool = False) -> Toolchain | None:
    """Lean of the right version from PATH, from elan or from bowsim's cache. Installs nothing.

    Mathlib brings its own compiled files, which fit the official Lean, so that comes first.
    """
    found = (Toolchain(folder, shares_builds=not for_mathlib) for folder in _candidates())
    ordered = sorted(found, key=lambda toolchain: for_mathlib and toolchain.is_from_conda)
    return next((toolchain for toolchain in ordered if holds_lean(toolchain.folder)), None)


def require_toolchain(*, for_mathlib: bool = False) -> Toolchain:
    """The toolchain, or an error that says how to get it."""
    if toolchain := find_toolchain(for_mathlib=for_mathlib):
        return toolchain
    raise LeanUnavailableError(f"Lean {LEAN_VERSION} was not found; run `bowsim lean install`")


def run_lake(package: Path | str, *arguments: str, stdin: str = "") -> str:
    """Find Lean and run Lake in a package's folder: ``run_lake(out, "build", "--wfail")``."""
    return require_toolchain().lake(package, *arguments, stdin=stdin)


def cache_prefix() -> Path:
    """Where bowsim installs Lean."""
    cache = user_cache_path("bowsim", appauthor=False, opinion=False)
    return cache.absolute() / f"lean-{LEAN_VERSION}"


def unfinished_mark() -> Path:
    """A file that exists from the start of an installation until it has succeeded.

    A conda prefix cannot be moved, so it cannot be built aside and renamed into place.
    """
    prefix = cache_prefix()
    return prefix.with_name(f"{prefix.name}.unfinished")


def elan_home() -> Path:
    """Where elan keeps itself and its toolchains."""
    return Path(os.environ.get("ELAN_HOME") or Path.home() / ".elan").absolute()


def holds_lean(folder: Path) -> bool:
    """The folder has ``lake``, and a ``lean`` that runs and is of the right version."""
    lean = shutil.which("lean", path=folder)
    if lean is None or shutil.which("lake", path=folder) is None:
        return False
    try:
        done = subprocess.run(
            [lean, "--version"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_PROBE_SECONDS,
            check=False,
        )
    except OSError:
        return False
    except subprocess.TimeoutExpired:
        raise LeanUnavailableError(f"`{lean} --version` does not answer") from None
    return done.returncode == 0 and f"version {LEAN_VERSION},".encode() in done.stdout


def _candidates() -> Iterator[Path]:
    for entry in filter(None, os.get_exec_path()):
        folder = Path(entry).absolute()
        # The lean beside elan is its proxy: asked for a version, it may start a download.
        if shutil.which("elan", path=folder) is None and folder != cache_prefix() / "bin":
            yield folder
    yield elan_home() / "toolchains" / ELAN_TOOLCHAIN.replace("/", "--").replace(":", "---") / "bin"
    if not unfinished_mark().exists():
        yield cache_prefix() / "bin"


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
