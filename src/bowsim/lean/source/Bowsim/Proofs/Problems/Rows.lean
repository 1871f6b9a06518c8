import Bowsim.Proofs.Blueprint.Cosine
import Bowsim.Spec.Similarity.Problems.Relations

/-!
# Binary rows, and their squared cosines
-/

namespace Bowsim.Problems
open Lean.Grind

variable {α : Type} [OrderedField α] {a b l : Nat} {v w : Vec α l}

/-! ## Binary vectors -/

theorem isBinary_ones : IsBinary (ones α l) := fun _ => .inr rfl

theorem isBinary_zeros : IsBinary (zeros α l) := fun _ => .inl rfl

theorem isBinary_complement (binary : IsBinary v) : IsBinary (complement v) := fun i => by
  simp only [complement, vec_apply]
  rcases binary i with entry | entry <;> rw [entry] <;> grind

theorem isBinary_concatenate {v : Vec α a} {w : Vec α b} (hv : IsBinary v) (hw : IsBinary w) :
    IsBinary (concatenate v w) := fun k => by
  simp only [concatenate, vec_apply, sumCases]
  split
  · exact hv _
  · exact hw _

@[simp] theorem dot_zeros (v : Vec α l) : dot v (zeros α l) = 0 :=
  total_eq_zero fun _ => Semiring.mul_zero _

@[simp] theorem zeros_dot (v : Vec α l) : dot (zeros α l) v = 0 := dot_comm v _ ▸ dot_zeros v

theorem dot_ones_ones : dot (ones α l) (ones α l) = ofRat α l := by
  simp only [dot, ones, vec_apply, total_const, Semiring.mul_one]

theorem dot_nonneg (hv : IsBinary v) (hw : IsBinary w) : 0 ≤ dot v w := (dot_binary_bounds hv hw).1

theorem isNonzero_iff : IsNonzero v ↔ 0 < dot v v := by
  refine ⟨dot_self_pos, fun positive => Classical.not_forall.mp fun zero => ?_⟩
  rw [show v = zeros α l from funext zero, dot_zeros] at positive
  grind

/-- A binary vector and its complement have `l` ones between them. -/
theorem dot_add_dot_complement (binary : IsBinary v) :
    dot v v + dot (complement v) (complement v) = ofRat α l := by
  rw [← dot_ones_ones, dot, dot, ← total_add]
  refine total_congr fun i => ?_
  simp only [complement, ones, vec_apply]
  rcases binary i with entry | entry <;> rw [entry] <;> grind

/-! ## Squared cosines -/

theorem cosineSquared_nonneg (hv : IsNonzero v) (hw : IsNonzero w) : 0 ≤ cosineSquared v w :=
  quotient_nonneg (square_nonneg _) (OrderedRing.mul_pos (dot_self_pos hv) (dot_self_pos hw))

theorem orthogonal_iff_cosineSquared (hv : IsNonzero v) (hw : IsNonzero w) :
    Orthogonal v w ↔ cosineSquared v w ≤ 0 := by
  rw [cosineSquared, quotient_le_iff (OrderedRing.mul_pos (dot_self_pos hv) (dot_self_pos hw)),
    Orthogonal, Semiring.zero_mul]
  refine ⟨fun zero => by rw [zero]; grind, fun small => Classical.byContradiction fun nonzero => ?_⟩
  have := square_pos nonzero
  grind

theorem ofRat_nonneg {t : Rat} : 0 ≤ ofRat α t ↔ 0 ≤ t := by
  rw [← ofRat_le_ofRat (α := α), ofRat_ofNat]

variable {x y : α} {t : Rat}

/-- How `CosineAtLeast` compares a number that is not negative with a threshold of either sign. -/
theorem square_at_least_iff (hx : 0 ≤ x) : ofRat α (t * t) ≤ x * x ∨ t ≤ 0 ↔ ofRat α t ≤ x := by
  have sign := ofRat_le_ofRat (α := α) t 0
  rw [ofRat_ofNat] at sign
  rw [ofRat_mul, ← sign]
  have := le_iff_square_le (x := ofRat α t) (y := x)
  grind

/-- How `CosineAtMost` does so. -/
theorem square_at_most_iff (hx : 0 ≤ x) : x * x ≤ ofRat α (t * t) ∧ t ≥ 0 ↔ x ≤ ofRat α t := by
  rw [ofRat_mul, GE.ge, ← ofRat_nonneg (α := α)]
  have := le_iff_square_le (x := x) (y := ofRat α t)
  grind

/-- A factor t² between squares is a factor t between the numbers. -/
theorem square_ratio_iff (hx : 0 ≤ x) (hy : 0 ≤ y) (ht : 0 ≤ t) :
    x * x ≤ ofRat α (t * t) * (y * y) ↔ x ≤ ofRat α t * y := by
  rw [le_iff_square_le hx (OrderedRing.mul_nonneg (ofRat_nonneg.mpr ht) hy), ofRat_mul]
  grind

/-- The cosine of two nonzero binary vectors is the root of `cosineSquared`. -/
theorem cosine_root [HasSqrt α] [SqrtLaws α] [NeZero l] (binary : IsBinary v ∧ IsBinary w)
    (nonzero : IsNonzero v ∧ IsNonzero w) :
    0 ≤ cosine v w ∧ cosineSquared v w = cosine v w * cosine v w :=
  ⟨(cosine_is_in_unit_interval α l v w binary nonzero).1, (cosine_squares α l v w nonzero).symm⟩

end Problems
open Problems

/-! ## The claims -/

theorem squares_compare_cosines : SquaresCompareCosines := by
  intro α _ _ _ l _ v w t binary nonzero
  have ⟨nonneg, square⟩ := cosine_root binary nonzero
  simp only [CosineAtLeast, CosineAtMost, square]
  exact ⟨square_at_least_iff nonneg, square_at_most_iff nonneg⟩

theorem squares_compare_ratios : SquaresCompareRatios := by
  intro α _ _ _ l _ v w x y gamma ⟨bv, bw, binary⟩ ⟨hv, hw, nonzero⟩ positive
  have ⟨nonneg, square⟩ := cosine_root ⟨bv, bw⟩ ⟨hv, hw⟩
  have ⟨nonneg', square'⟩ := cosine_root binary nonzero
  simp only [square, square']
  exact square_ratio_iff nonneg nonneg' positive

end Bowsim
