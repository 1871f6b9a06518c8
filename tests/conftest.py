import gc
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings

import bowsim
from bowsim.lean.toolchain import LEAN_VERSION, find_toolchain

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
gc.set_threshold(50_000)  # as the command does

# Long files whose tests share nothing. They come last, shortest tests last, so no worker ends late.
SHARED_OUT = {"test_docs.py": 1, "test_claims.py": 2, "test_solvers.py": 3}

_toolchain = cache(find_toolchain)


def _toolchain_or_skip():
    if _toolchain() is None:
        reason = f"Lean {LEAN_VERSION} was not found; run `bowsim lean install`"
        if os.environ.get("CI", "").lower() not in ("", "0", "false"):
            pytest.fail(reason, pytrace=False)
        pytest.skip(reason)
    return _toolchain()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One worker takes a whole file, so that its fixtures are made once and its order is fixed.

    xdist hands out the largest groups first, and tests of no group last, in this order.
    """
    for item in items:
        if "toolchain" in item.fixturenames:
            item.add_marker(pytest.mark.lean)
        if not item.get_closest_marker("xdist_group") and item.path.name not in SHARED_OUT:
            compiles_kernels = item.path.parent.name == "fast"
            file = f"{item.path.parent.name}.{item.path.stem}"
            item.add_marker(pytest.mark.xdist_group("kernels" if compiles_kernels else file))
    items.sort(key=lambda item: SHARED_OUT.get(item.path.name, 0))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """Without Lean, a test marked `lean` is skipped before its fixtures run, or fails in CI."""
    if item.get_closest_marker("lean"):
        _toolchain_or_skip()


@pytest.fixture(scope="session")
def shared_folder(tmp_path_factory):
    """A folder that all workers of this run see."""
    own = tmp_path_factory.getbasetemp()
    return own.parent if "PYTEST_XDIST_WORKER" in os.environ else own


@pytest.fixture(scope="session", autouse=True)
def _lake_cache(shared_folder):
    """Many tests export the same modules, and Lake compiles each of them once."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LAKE_ARTIFACT_CACHE", "true")
        if "LAKE_CACHE_DIR" not in os.environ:
            patch.setenv("LAKE_CACHE_DIR", str(shared_folder / "lake"))
        yield


@pytest.fixture(scope="module", autouse=True)
def _own_users_files(tmp_path_factory):
    """A user's file that one test module loaded does not take its name from the next one's."""
    path, temporary = list(sys.path), str(tmp_path_factory.getbasetemp())
    yield
    sys.path[:] = path
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(temporary):
            del sys.modules[name]


@pytest.fixture(scope="session")
def toolchain():
    """Lean, for a test that needs it."""
    return _toolchain_or_skip()


@pytest.fixture(scope="session")
def lean_library(toolchain):
    """The folder of the library's Lake package, with its definitions built."""
    package = Path(__file__).parents[1] / "lean_export"
    (package / ".lake").mkdir(exist_ok=True)
    with FileLock(package / ".lake" / "spec.lock"):
        toolchain.lake(package, "build", "--wfail", "Spec", "+Bowsim.Py")
    return package


@pytest.fixture(scope="session")
def tabulated_library(toolchain, shared_folder):
    """A built package of the library's definitions, with vectors that are quick to evaluate."""
    package = shared_folder / "tabulated"
    with FileLock(package.with_suffix(".lock")):
        bowsim.export(out=package, tabulated=True)
        toolchain.lake(package, "build", "--wfail")
    return package


@pytest.fixture(scope="session")
def cli():
    """Run the command line as a user would. No run may end in a traceback."""

    def run(*arguments, stdin=None, cwd=None, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "bowsim", *map(str, arguments)],
            input=stdin or "",
            cwd=cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run
