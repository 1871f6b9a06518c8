"""What `bowsim check` adds to the search: a supervisor, and word of what will not export."""

import json

import pytest

from bowsim.cli.supervisor import Limits, WorkerLostError, worker
from support.jobs import wait_for_ever

FILE = r"""
import os
import bowsim as bs

@bs.claim(export=False)
def is_stuck_in_native_code(n: int) -> bool:
    return n != 2 or sum(range(10**15)) > 0

@bs.claim(export=False)
def leaves(n: int) -> bool:
    return n != -1 or os._exit(7)

@bs.claim(export=False)
def shouts(p: bool) -> bool:
    os.write(1, b"noise")
    raise ValueError("\x1b[2J")

@bs.claim
def has_a_name(p: bool) -> bool:
    return os.name != "" and id(p) > 0

def half(n: int) -> int:
    bs.ensures(lambda result: 2 * result == n)
    return n // 2
"""


def test_each_way_of_failing_is_named_with_its_case_and_the_rest_are_still_checked(cli, tmp_path):
    (tmp_path / "trying.py").write_text(FILE)
    done = cli("check", "trying.py", "--json", "--time", 0.5, cwd=tmp_path)
    stuck, leaves, _, named, half = json.loads(done.stdout)["claims"]
    assert (stuck["outcome"], stuck["failure"]) == ("gave-up", "did not end")
    assert "n = 2\n" in stuck["code"] and "n = -1\n" in leaves["code"]
    assert leaves["failure"] == "ended its process (exit status 7)"
    assert named["passed"] and named["refusals"][0].startswith("trying.py:20: ")
    assert done.stderr.count("will not export") == 1 and done.returncode == 1
    assert (half["counterexample"], half["line"]) == ({"n": "1"}, 23)


def test_what_a_claim_raises_is_shown_as_text(cli, tmp_path):
    (tmp_path / "trying.py").write_text(FILE)
    done = cli("check", "trying.py", "--only", "shouts", "half", cwd=tmp_path)
    assert r"ValueError: \x1b[2J" in done.stdout and "noise" not in done.stdout
    assert "1 claim and 1 function: 2 refuted" in done.stdout


def test_a_worker_that_passes_its_memory_is_ended():
    with (
        worker(wait_for_ever) as working,
        pytest.raises(WorkerLostError, match="ran out of memory"),
    ):
        working.receive(Limits(60, 60, bytes=1000))
    assert not working.process.is_alive()
