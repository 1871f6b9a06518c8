import Bowsim.Proofs.Blueprint.Vectors
import Bowsim.Spec.Similarity.Cosine

/-!
# Cosine similarity
-/

namespace Bowsim
open Lean.Grind

variable {α : Type} [OrderedField α] {d : Nat} {v w : Vec α d}

/-- Two binary vectors share no more ones than the first has. -/
theorem dot_binary_bounds (hv : IsBinary v) (hw : IsBinary w) : 0 ≤ dot v w ∧ dot v w ≤ dot v v := by
  refine ⟨total_nonneg fun i => ?_, total_le_total fun i => ?_⟩ <;>
    rcases hv i with h | h <;> rcases hw i with k | k <;> rw [h, k] <;> grind

theorem cosine_divides_by_norms : CosineDividesByNorms := by
  intro α _ _ _ d _ v w _
  rw [cosine, sqrt_mul (dot_self_nonneg v) (dot_self_nonneg w)]
  rfl

theorem cosine_squares : CosineSquares := by
  intro α _ _ _ d _ v w ⟨hv, hw⟩
  have positive := OrderedRing.mul_pos (dot_self_pos hv) (dot_self_pos hw)
  have root := sqrt_pos positive
  rw [cosine, cosineSquared]
  conv => rhs; rw [← SqrtLaws.sqrt_mul_self (dot v v * dot w w) (by grind)]
  generalize sqrt (dot v v * dot w w) = r at root
  simp only [Field.div_eq_mul_inv, Field.inv_mul]
  grind

theorem cosine_is_in_unit_interval : CosineIsInUnitInterval := by
  intro α _ _ _ d _ v w ⟨bv, bw⟩ ⟨hv, hw⟩
  have positive := OrderedRing.mul_pos (dot_self_pos hv) (dot_self_pos hw)
  have root := sqrt_pos positive
  obtain ⟨nonneg, first⟩ := dot_binary_bounds bv bw
  have second := dot_comm w v ▸ (dot_binary_bounds bw bv).2
  refine ⟨quotient_nonneg nonneg root, (quotient_le_iff root).mpr ?_⟩
  rw [Semiring.one_mul, le_iff_square_le nonneg (Std.le_of_lt root),
    SqrtLaws.sqrt_mul_self _ (Std.le_of_lt positive)]
  exact Std.le_trans (OrderedRing.mul_le_mul_of_nonneg_right first nonneg)
    (OrderedRing.mul_le_mul_of_nonneg_left second (dot_self_nonneg v))

end Bowsim
