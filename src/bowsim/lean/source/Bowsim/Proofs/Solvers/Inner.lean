import Bowsim.Proofs.Solvers.Counting
import Bowsim.Proofs.Solvers.Shapes
import Bowsim.Spec.Attention.Solvers.Weights

/-!
# The solvers for OV, Min-IP and Max-IP

Inner products are whole numbers from 0 to `l`, so they miss a whole level by at least 1.
-/

namespace Bowsim.Solvers
open Lean.Grind

variable {α : Type} [OrderedField α] {n l : Nat} {v w : Vec α l}

theorem similarity_identity (v w : Vec α l) : similarity (identityLayer α l) v w = dot v w := rfl

theorem comparable_identity (E : Mat α n l) (binary : BinaryRows E) :
    Comparable (identityLayer α l) E :=
  ⟨binary, fun i j => (dot_binary_bounds (binary i) (binary j)).2⟩

theorem orthogonal_separated (hv : IsBinary v) (hw : IsBinary w) :
    (Orthogonal v w → dot v w ≤ ofRat α 0) ∧ (¬Orthogonal v w → ofRat α 0 + ofRat α 1 ≤ dot v w) := by
  obtain ⟨k, whole, _⟩ := dot_whole hv hw
  rw [Orthogonal, whole, ← ofRat_ofNat 0, ← ofRat_add]
  simp only [ofRat_inj, ofRat_le_ofRat]
  norm_cast
  omega

theorem innerAtMost_separated (hv : IsBinary v) (hw : IsBinary w) (t : Rat) {level : Int}
    (h : level = max (-1) (min t.floor l)) :
    (InnerAtMost v w t → dot v w ≤ ofRat α level) ∧
    (¬InnerAtMost v w t → ofRat α level + ofRat α 1 ≤ dot v w) := by
  obtain ⟨k, whole, _⟩ := dot_whole hv hw
  rw [InnerAtMost, whole, ← ofRat_add]
  simp only [ofRat_le_ofRat]
  rw [← Rat.le_floor_iff (a := t)]
  norm_cast
  omega

/-- A similarity that is `gap` below `t`, and `room` below the peak, falls short by their product. -/
theorem le_shortfall {embed : MLPData α l l} {t : Rat} {gap room : α} (positive : 0 ≤ gap ∧ 0 ≤ room)
    (below : similarity embed v w + gap ≤ ofRat α t)
    (under : similarity embed v w + room ≤ maximum (similarity embed v v) (ofRat α t)) :
    gap * room ≤ shortfall embed t v w :=
  Std.le_trans (OrderedRing.mul_le_mul_of_nonneg_right (by grind) positive.2)
    (OrderedRing.mul_le_mul_of_nonneg_left (by grind) (by grind))

theorem innerAtLeast_separated (hv : IsBinary v) (hw : IsBinary w) (t : Rat) {level : Int}
    (h : level = max 0 (min t.ceil (l + 1))) :
    (InnerAtLeast v w t → ofRat α level ≤ dot v w) ∧
    (¬InnerAtLeast v w t → ofRat α 1 ≤ shortfall (identityLayer α l) level v w) := by
  have apart : (InnerAtLeast v w t → ofRat α level ≤ dot v w) ∧
      (¬InnerAtLeast v w t → dot v w + ofRat α 1 ≤ ofRat α level) := by
    obtain ⟨k, whole, _⟩ := dot_whole hv hw
    rw [InnerAtLeast, whole, ← ofRat_add]
    simp only [ofRat_le_ofRat]
    rw [← Rat.ceil_le_iff (x := t)]
    norm_cast
    omega
  refine ⟨apart.1, fun unrelated => ?_⟩
  have below := apart.2 unrelated
  clear apart h
  rw [ofRat_ofNat] at below ⊢
  rw [← Semiring.mul_one 1]
  exact le_shortfall (by grind) below (by grind [similarity_identity, maximum_eq])

variable [HasExp α] [ExpLaws α] [NeZero n] [NeZero l]

theorem ovSolver_solves (rows : 2 ≤ n) : SentinelSolves (ovSolver α n l) (OV α n l) :=
  atMostSolver_solves rows (by decide) comparable_identity fun _ binary i j =>
    orthogonal_separated (binary i) (binary j)

theorem minIPSolver_solves (rows : 2 ≤ n) (t : Rat) :
    SentinelSolves (minIPSolver α n l t) (MinIP α n l t) :=
  atMostSolver_solves rows (by decide) comparable_identity fun _ binary i j =>
    innerAtMost_separated (binary i) (binary j) t rfl

theorem maxIPSolver_solves (t : Rat) : SentinelSolves (maxIPSolver α n l t) (MaxIP α n l t) :=
  atLeastSolver_solves (by decide) comparable_identity fun _ binary i j =>
    innerAtLeast_separated (binary i) (binary j) t rfl

end Bowsim.Solvers
