import Bowsim.Proofs.Problems.Rows
import Bowsim.Proofs.Solvers.Gaps
import Bowsim.Proofs.Solvers.Inner

/-!
# The solvers for LSD and MSD

Once rows are normalised, their inner product is their cosine, which misses the level by a gap.
-/

namespace Bowsim.Solvers
open Lean.Grind

variable {α : Type} [OrderedField α] [HasSqrt α] [SqrtLaws α] {n l : Nat} {v w : Vec α l}

section
variable (binary : IsBinary v ∧ IsBinary w) (nonzero : IsNonzero v ∧ IsNonzero w)
include binary nonzero

theorem similarity_normalize : similarity (normalizeLayer α l) v w = cosine v w := by
  have floor {u : Vec α l} (large : 1 ≤ dot u u) : maximum (dot u u) 1 = dot u u := by
    grind [maximum_eq]
  simp only [similarity, normalizeLayer, floor (one_le_dot_self binary.1 nonzero.1),
    floor (one_le_dot_self binary.2 nonzero.2), cosine,
    sqrt_mul (dot_self_nonneg v) (dot_self_nonneg w)]
  generalize sqrt (dot v v) = r, sqrt (dot w w) = s
  rw [dot, dot, ← total_div]
  refine total_congr fun i => ?_
  simp only [vec_apply, Field.div_eq_mul_inv, Field.inv_mul]
  generalize r⁻¹ = x, s⁻¹ = y
  grind

end

theorem similarity_normalize_self (binary : IsBinary v) (nonzero : IsNonzero v) :
    similarity (normalizeLayer α l) v v = 1 := by
  rw [similarity_normalize ⟨binary, binary⟩ ⟨nonzero, nonzero⟩, cosine,
    sqrt_eq_of_square (dot_self_nonneg v) rfl, Field.div_eq_mul_inv]
  exact Field.mul_inv_cancel (Std.ne_of_lt (dot_self_pos nonzero)).symm

variable [NeZero l]

theorem comparable_normalize (E : Mat α n l) (valid : NonzeroBinaryRows E) :
    Comparable (normalizeLayer α l) E := by
  obtain ⟨binary, nonzero⟩ := valid
  refine ⟨binary, fun i j => ?_⟩
  rw [similarity_normalize_self (binary i) (nonzero i),
    similarity_normalize ⟨binary i, binary j⟩ ⟨nonzero i, nonzero j⟩]
  exact (cosine_is_in_unit_interval α l _ _ ⟨binary i, binary j⟩ ⟨nonzero i, nonzero j⟩).2

omit [HasSqrt α] [SqrtLaws α] in
/-- Between 0 and 1, LSD's level has the answers of its threshold. -/
private theorem le_level {c : α} (unit : 0 ≤ c ∧ c ≤ 1) (t : Rat) :
    c ≤ ofRat α t ↔ c ≤ ofRat α (if t < 0 then -1 else min t 1) := by
  have negative := ofRat_lt_ofRat (α := α) t 0
  have small := ofRat_le_ofRat (α := α) t 1
  simp only [Rat.min_def, apply_ite (ofRat α), ofRat_neg, ofRat_ofNat] at negative small ⊢
  grind

omit [HasSqrt α] [SqrtLaws α] in
/-- So has MSD's. -/
private theorem level_le {c : α} (unit : 0 ≤ c ∧ c ≤ 1) (t : Rat) :
    ofRat α t ≤ c ↔ ofRat α (if t > 1 then 2 else max t 0) ≤ c := by
  have large := ofRat_lt_ofRat (α := α) 1 t
  have small := ofRat_le_ofRat (α := α) t 0
  simp only [Rat.max_def, apply_ite (ofRat α), ofRat_ofNat] at large small ⊢
  grind

section
variable (binary : IsBinary v ∧ IsBinary w) (nonzero : IsNonzero v ∧ IsNonzero w) (t : Rat)
include binary nonzero

theorem cosineAtMost_separated {level : Rat} (h : level = if t < 0 then -1 else min t 1) :
    (CosineAtMost v w t → similarity (normalizeLayer α l) v w ≤ ofRat α level) ∧
    (¬CosineAtMost v w t →
      ofRat α level + ofRat α (gapAbove l level) ≤ similarity (normalizeLayer α l) v w) := by
  have compare t := squares_compare_cosines α l v w t binary nonzero
  have gap := (no_cosine_is_just_above α l v w level binary nonzero).2
  rw [(compare _).1, (compare _).2, ofRat_add] at gap
  rw [similarity_normalize binary nonzero, (compare t).2,
    le_level (cosine_is_in_unit_interval α l v w binary nonzero) t, ← h]
  exact ⟨id, gap.resolve_left⟩

theorem cosineAtLeast_separated {level : Rat} (h : level = if t > 1 then 2 else max t 0) :
    (CosineAtLeast v w t → ofRat α level ≤ similarity (normalizeLayer α l) v w) ∧
    (¬CosineAtLeast v w t → ofRat α (gapBelow l level * (gapBelow l level + max (1 - level) 0)) ≤
      shortfall (normalizeLayer α l) level v w) := by
  have compare t := squares_compare_cosines α l v w t binary nonzero
  have ⟨positive, gap⟩ := no_cosine_is_just_below α l v w level binary nonzero
  rw [(compare _).1, (compare _).2, ofRat_sub] at gap
  rw [(compare t).1, level_le (cosine_is_in_unit_interval α l v w binary nonzero) t, ← h]
  rw [← similarity_normalize binary nonzero] at gap ⊢
  refine ⟨id, fun unrelated => ?_⟩
  have below := gap.resolve_left unrelated
  have self := similarity_normalize_self binary.1 nonzero.1
  have positive := (ofRat_lt_ofRat (α := α) _ _).mpr positive
  have room : ofRat α (max (1 - level) 0) = relu (1 - ofRat α level) := by
    simp only [Rat.max_def, ← ofRat_le_ofRat (α := α), apply_ite (ofRat α), ofRat_sub, ofRat_ofNat,
      relu_eq]
  rw [ofRat_mul, ofRat_add, room]
  rw [ofRat_ofNat] at positive
  clear compare gap h room
  exact le_shortfall (by grind [relu_eq]) (by grind) (by grind [relu_eq, maximum_eq])

end

variable [HasExp α] [ExpLaws α] [NeZero n]

theorem lsdSolver_solves (rows : 2 ≤ n) (t : Rat) :
    SentinelSolves (lsdSolver α n l t) (LSD α n l t) :=
  atMostSolver_solves rows (gapAbove_pos _) comparable_normalize fun _ ⟨binary, nonzero⟩ i j =>
    cosineAtMost_separated ⟨binary i, binary j⟩ ⟨nonzero i, nonzero j⟩ t rfl

private theorem margin_pos {gap : Rat} (positive : 0 < gap) (room : Rat) :
    0 < gap * (gap + max room 0) := Rat.mul_pos positive (by grind)

theorem msdSolver_solves (t : Rat) : SentinelSolves (msdSolver α n l t) (MSD α n l t) :=
  atLeastSolver_solves (margin_pos (gapBelow_pos ..) _) comparable_normalize
    fun _ ⟨binary, nonzero⟩ i j =>
      cosineAtLeast_separated ⟨binary i, binary j⟩ ⟨nonzero i, nonzero j⟩ t rfl

end Bowsim.Solvers
