"""lean_export/ is what the Python says now, and Lean accepts it."""

import re
from pathlib import Path

import pytest

import bowsim
from bowsim.attention.mlp import MLP, AssumedContinuous
from bowsim.core.marks import mark_of
from bowsim.files.python import load_modules
from bowsim.ir.tree import Call, Role, walk
from bowsim.lean.package.status import (
    STATUS_FILE,
    Status,
    Verdict,
    audit_checkout,
    checkout_files,
    lost_status,
    recorded_status,
    status_text,
)
from bowsim.lean.print.text import KEYWORDS, SOURCE
from bowsim.lean.sources import (
    CERTIFICATE,
    PRELUDE,
    PROOFS,
    PY,
    REAL,
    VERIFY,
    Module,
    hand_written,
    reached,
)
from bowsim.library import library_modules
from bowsim.testing import claims_in
from bowsim.translate.program import translate

EXPORT = Path(__file__).parents[2] / "lean_export"

pytestmark = pytest.mark.xdist_group("proofs")


@pytest.fixture(scope="module")
def library():
    return translate(library_modules())


def test_the_export_is_not_stale(library):
    wanted = {EXPORT / path: text for path, text in checkout_files(library).items()}
    present = {*(EXPORT / "Bowsim").rglob("*.lean"), *filter(Path.exists, wanted)}
    assert {path: path.read_text("utf-8") for path in present} == wanted, "run `make generate`"


def test_an_export_has_the_checkouts_bytes_and_so_shares_its_builds(tmp_path):
    bowsim.export(out=tmp_path, only=["ValidBOW"])
    copies = [*tmp_path.glob("Bowsim/Prelude/*"), *tmp_path.glob("Bowsim/Proofs/Basic/*")]
    assert len(copies) > 20
    for copy in copies:
        assert copy.read_text("utf-8") == (SOURCE / copy.relative_to(tmp_path)).read_text("utf-8")


@pytest.mark.lean
def test_lean_builds_it_on_three_axioms_and_gives_the_recorded_status(
    library, toolchain, lean_library
):
    found = audit_checkout(toolchain, lean_library, library)
    assert found.axioms == {}
    assert found.claims == recorded_status(EXPORT, library)


def test_a_recorded_status_lasts_only_while_all_under_it_is_unchanged(tmp_path, monkeypatch):
    def program(double):
        (tmp_path / "kept.py").write_text(
            f"import bowsim as bs\ndef double(x: int) -> int: return {double}\n"
            "@bs.claim\ndef a(x: int) -> bool: return double(x) == x + x\n"
            "@bs.claim\ndef b(x: int) -> bool: return x == x\n"
        )
        return translate(load_modules([tmp_path / "kept.py"]))

    def statuses(double):
        return [str(found) for found in recorded_status(tmp_path, program(double)).values()]

    proved = dict.fromkeys(["kept.a", "kept.b"], Verdict(Status.PROVED))
    (tmp_path / STATUS_FILE).write_text(status_text(proved, program("2 * x")))
    assert statuses("2 * x") == ["proved", "proved"]
    assert statuses("3 * x") == ["out of date", "proved"]
    edited = hand_written() | {f"{PRELUDE}.Integers": Module((), "def intSqrt (k : Int) := k")}
    monkeypatch.setattr("bowsim.lean.package.status.hand_written", lambda: edited)
    assert statuses("2 * x") == ["out of date", "out of date"]


def test_a_status_file_of_version_1_opens(tmp_path):
    (tmp_path / STATUS_FILE).write_text(
        '{"version": 1, "claims": {"a.b": {"status": "proved", "theorems": ["b"], "formats": []}}}'
    )
    assert recorded_status(tmp_path) == {"a.b": Verdict(Status.PROVED, ("b",))}


def test_lean_states_every_claim_and_proves_it_or_refutes_one_marked_false(library):
    status = recorded_status(EXPORT)
    found = {claim.origin.target: status[claim.origin.qualified] for claim in library.claims}
    assert {claim: verdict.status for claim, verdict in found.items()} == {
        claim: Status.REFUTED if mark_of(claim).false else Status.PROVED
        for claim in claims_in(*library_modules())
    }


def test_every_layer_that_the_library_has_is_proved_continuous(library):
    status = recorded_status(EXPORT)
    proved = [
        claim
        for claim in library.claims
        if claim.origin.name.endswith("_is_continuous")
        and status[claim.origin.qualified].status is Status.PROVED
    ]
    built = (e.callee for claim in proved for e in walk(claim.body) if isinstance(e, Call))
    covered = {f.origin.target for f in built if getattr(f, "role", None) is Role.SUBCLASS}
    layers = {cls for cls in MLP.__subclasses__() if cls.__module__.startswith("bowsim.")}
    assert layers - covered == {AssumedContinuous}


def test_every_hand_written_file_is_imported():
    modules = hand_written()
    roots = [PRELUDE, PROOFS, CERTIFICATE, REAL, PY, VERIFY]
    assert reached(roots, modules).keys() == modules.keys()


def test_no_file_holds_sorry_an_axiom_or_native_code():
    files = [*(SOURCE / "Bowsim").rglob("*.lean"), *(EXPORT / "Bowsim").rglob("*.lean")]
    # `goal.admit` is no proof: the search skips by it what it has shown before, and keeps no term.
    words = r"sorry|(?<!goal\.)admit|native_decide|bv_decide|skipKernelTC"
    banned = re.compile(rf"\b({words})\b|^axiom|\+native", re.MULTILINE)
    assert len(files) > 50
    assert [file.name for file in files if banned.search(file.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    ("before", "after", "lost"),
    [
        (Verdict(Status.PROVED), Verdict(Status.OPEN), True),
        (Verdict(Status.PROVED), Verdict(Status.PROVED_FOR_FORMATS, (), ("p2q4",)), True),
        (Verdict(Status.REFUTED), Verdict(Status.OPEN), True),
        (Verdict(Status.OPEN), Verdict(Status.PROVED), False),
        (Verdict(Status.PROVED, ("a",)), Verdict(Status.PROVED, ("b",)), False),
    ],
)
def test_a_claim_that_loses_its_status_is_seen(before, after, lost):
    assert lost_status({"claim": before}, {"claim": after}) == ["claim"] * lost


@pytest.mark.lean
def test_the_keywords_are_leans_own_token_table(toolchain, lean_library):
    tokens = toolchain.lake(lean_library, "env", "lean", str(SOURCE / "Tools" / "Keywords.lean"))
    assert {"end", "fun"} < set(tokens.split()) <= KEYWORDS
