"""Installation is tested with stand-in programs, in a home folder of the test's own."""

import json
import os
import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bowsim.lean.package.status import LeanGoal, audit
from bowsim.lean.toolchain import (
    LeanBuildError,
    LeanUnavailableError,
    cache_prefix,
    find_toolchain,
    install_toolchain,
    run_lake,
)

SYSTEM_PATH = os.environ["PATH"]


def program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\nPATH='{SYSTEM_PATH}'\n{script}\n")
    path.chmod(0o755)


def lean_in(folder, version="4.33.0"):
    program(folder / "lean", f"echo 'Lean (version {version}, commit 0, Release)'")
    program(folder / "lake", "echo built")
    return folder


def conda(home, name, ending=""):
    copy = 'mkdir -p "$4"; cp -R "$HOME/release" "$4/bin"'
    program(home / "bin" / name, f'echo "{name} $*" >> "$HOME/log"; {copy}; {ending}')


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "a home"
    lean_in(home / "release")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_CACHE_HOME", str(home / "cache"))
    monkeypatch.setenv("PATH", f"{home / 'bin'}{os.pathsep}{home / 'later'}")
    monkeypatch.delenv("ELAN_HOME", raising=False)
    return home


@pytest.mark.parametrize("other", ["4.32.0", "4.33.0-rc1", "4.33.01"])
def test_only_the_right_version_is_taken_from_path(home, other):
    lean_in(home / "bin", other)
    assert find_toolchain() is None
    right = lean_in(home / "later")
    conda(home, "conda")
    assert install_toolchain().folder == right
    assert not (home / "log").exists()


def test_elan_installs_the_version_and_its_proxy_is_never_run(home):
    target = home / ".elan/toolchains/leanprover--lean4---v4.33.0"
    copy = f'mkdir -p "{target}"; cp -R "$HOME/release" "{target}/bin"'
    program(home / "bin/elan", f'echo "$*" >> "$HOME/log"; {copy}')
    for proxy in ("lean", "lake"):
        program(home / "bin" / proxy, 'echo proxy >> "$HOME/log"')
    assert install_toolchain().folder == target / "bin"
    assert (home / "log").read_text() == "toolchain install leanprover/lean4:v4.33.0\n"


@pytest.mark.parametrize("name", ["micromamba", "mamba", "conda"])
def test_any_conda_installs_into_the_cache_once(home, name):
    conda(home, name, "sleep 0.1")
    with ThreadPoolExecutor() as pool:
        installs = [pool.submit(install_toolchain) for _ in range(2)]
    assert {done.result().folder for done in installs} == {home / "cache/bowsim/lean-4.33.0/bin"}
    (line,) = (home / "log").read_text().splitlines()
    assert line.endswith("conda-forge lean4=4.33.0")


def test_a_failing_installer_gives_way_to_the_next(home):
    program(home / "bin/elan", "exit 1")
    conda(home, "micromamba", "exit 1")
    conda(home, "conda")
    reports = []
    assert install_toolchain(reports.append).folder == cache_prefix() / "bin"
    assert [Path(report).name for report in reports] == ["elan", "micromamba", "conda"]


def test_an_interrupted_install_is_not_mistaken_for_a_good_one(home, cli):
    conda(home, "micromamba", 'touch "$4/half"; kill -9 $PPID')
    assert cli("lean", "install").returncode == -9
    assert (cache_prefix() / "bin/lean").exists()
    assert find_toolchain() is None
    conda(home, "micromamba", "echo progress")
    done = cli("lean", "install")
    assert (done.returncode, done.stdout) == (0, f"Lean 4.33.0 is in {cache_prefix() / 'bin'}\n")
    assert not (cache_prefix() / "half").exists()


def test_without_an_installer_the_user_is_told_how_to_get_elan(home, cli):
    done = cli("lean", "install")
    assert done.returncode == 1
    assert "Get elan from" in done.stderr
    with pytest.raises(LeanUnavailableError, match="bowsim lean install"):
        run_lake(home, "build")


def test_a_long_failure_keeps_its_first_error():
    error = LeanBuildError("lake", "warning: w\n" * 500 + "error: the cause\n" + "more\n" * 500)
    lines = str(pickle.loads(pickle.dumps(error))).splitlines()
    assert (lines[1], len(lines)) == ("error: the cause", 202)


@pytest.mark.parametrize(
    ("ci", "status", "summary"), [("", 0, "1 skipped"), ("true", 1, "1 error")]
)
def test_a_lean_test_without_lean_is_skipped_but_fails_in_ci(home, ci, status, summary):
    shutil.copy(Path(__file__).parents[1] / "conftest.py", home)
    (home / "test_it.py").write_text("import pytest\n@pytest.mark.lean\ndef test_it(): pass\n")
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-ra", "test_it.py"],
        cwd=home,
        env={**os.environ, "CI": ci, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == status
    assert summary in done.stdout
    assert "bowsim lean install" in done.stdout


@pytest.mark.lean
def test_lake_builds_a_true_theorem_and_reports_a_false_one(tmp_path):
    (tmp_path / "lakefile.toml").write_text('name = "a"\n[[lean_lib]]\nname = "A"\n')
    (tmp_path / "A.lean").write_text("example : 1 + 1 = 2 := by decide\n")
    assert "Build completed" in run_lake(tmp_path, "build", "A")
    (tmp_path / "A.lean").write_text("example : 1 + 1 = 3 := by decide\n")
    with pytest.raises(LeanBuildError, match=r"A\.lean:1:") as failure:
        run_lake(tmp_path, "build", "A")
    assert "trace:" not in str(failure.value)


def test_mathlib_takes_the_official_lean_or_says_first_what_condas_will_cost(home, cli):
    lean_in(home / "bin")
    (home / "conda-meta").mkdir()
    program(home / "bin/lake", "echo error: no Mathlib here; exit 1")
    done = cli("export", "--only", "ValidBOW", "--mathlib", "--build", "--out", home / "out")
    assert 0 <= done.stderr.find("Lake will compile Mathlib") < done.stderr.find("no Mathlib here")
    official = lean_in(home / ".elan/toolchains/leanprover--lean4---v4.33.0/bin")
    assert find_toolchain(for_mathlib=True).folder == official != find_toolchain().folder


def test_a_build_tells_its_progress(home):
    program(lean_in(home / "bin") / "lake", "echo '✔ [1/4] Built A'; echo '✔ [4/4] Built B'")
    told = []
    find_toolchain().build(home, ["B"], progress=told.append)
    assert told == [1 / 4, 1]


def test_the_names_sent_to_lean_have_no_line_end_for_a_platform_to_change(home):
    program(lean_in(home / "bin") / "lake", 'cat > "$HOME/request"')
    audit(find_toolchain(), home, ["A"], {"a": LeanGoal("A.First"), "b": LeanGoal("A.Last")}, [])
    request = (home / "request").read_bytes()
    assert json.loads(request)["claims"] == ["A.First", "A.Last"] and b"\n" not in request
