"""The audit puts the real numbers into every claim over an ordered field."""

import re

import pytest

from bowsim.lean.print.text import SOURCE
from bowsim.lean.toolchain import LeanBuildError

PLANTED = """
class Absurd (α : Type) [Bowsim.OrderedField α] : Prop where no : False
def Vacuous : Prop := ∀ (α : Type) [Bowsim.OrderedField α] [Absurd α] (x : α), x < x
theorem vacuous : Vacuous := fun _ _ absurd _ => absurd.no.elim

def ExpIsNeverTwo : Prop := ∀ (α : Type) [Bowsim.OrderedField α] [Bowsim.HasExp α],
  Bowsim.exp (1 : α) ≠ 2
theorem only_on_rationals : ¬ExpIsNeverTwo := fun never => never Rat (by decide +kernel)

"""


@pytest.mark.lean
@pytest.mark.xdist_group("proofs")
def test_a_vacuous_claim_and_one_refuted_elsewhere_fail_and_no_other(
    toolchain, lean_library, tmp_path
):
    tool, _, command = (SOURCE / "Tools" / "Reals.lean").read_text("utf-8").rpartition("set_option")
    (tmp_path / "Planted.lean").write_text(f"{tool}{PLANTED}set_option{command}", "utf-8")
    toolchain.lake(lean_library, "build", "--wfail", "Proofs")
    with pytest.raises(LeanBuildError) as failure:
        toolchain.lake(lean_library, "env", "lean", str(tmp_path / "Planted.lean"))
    output = failure.value.output
    assert set(re.findall(r"(\S+) cannot be instantiated", output)) == {"Vacuous", "ExpIsNeverTwo"}

    spec = "".join(file.read_text("utf-8") for file in (lean_library / "Bowsim").rglob("*.lean"))
    claims = re.findall(r"^def (\w+) : Prop :=\n((?: .*\n)+)", spec, re.MULTILINE)
    found = dict(re.findall(r"Bowsim\.(\w+) (proved|refuted|open)$", output, re.MULTILINE))
    assert found.keys() == {name for name, statement in claims if "OrderedField" in statement}
    assert found.pop("FlawedWeightsDecideOv") == "refuted"
    assert set(found.values()) == {"proved"}
