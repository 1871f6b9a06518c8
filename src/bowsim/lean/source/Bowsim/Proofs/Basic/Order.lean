import Bowsim.Prelude

/-!
# Ordered fields

The primitives `maximum`, `relu` and `ofRat` in an ordered field, and facts about division, exp
and √ that core Lean lacks.
-/

namespace Bowsim
open Lean.Grind

variable {α : Type} [OrderedField α] {x y z : α}

@[simp] theorem rounds_eq_false : rounds α = false := rfl

theorem maximum_eq (x y : α) : maximum x y = if x ≤ y then y else x := rfl

theorem relu_eq (x : α) : relu x = if x ≤ 0 then 0 else x := rfl

theorem relu_of_nonneg (h : 0 ≤ x) : relu x = x := by grind [relu_eq]

theorem relu_of_nonpos (h : x ≤ 0) : relu x = 0 := by grind [relu_eq]

theorem relu_nonneg (x : α) : 0 ≤ relu x := by grind [relu_eq]

/-! ## Products and quotients -/

theorem square_nonneg (x : α) : 0 ≤ x * x :=
  OrderedRing.mul_nonneg_iff.mpr (by grind)

theorem square_pos (h : x ≠ 0) : 0 < x * x :=
  OrderedRing.mul_pos_iff.mpr (by grind)

/-- Non-negative numbers compare as their squares do. -/
theorem le_iff_square_le (hx : 0 ≤ x) (hy : 0 ≤ y) : x ≤ y ↔ x * x ≤ y * y := by
  constructor <;> intro h
  · have := OrderedRing.mul_nonneg (a := y - x) (b := y + x) (by grind) (by grind)
    grind
  · false_or_by_contra
    have := OrderedRing.mul_pos (a := x - y) (b := y + x) (by grind) (by grind)
    grind

theorem eq_of_square_eq (hx : 0 ≤ x) (hy : 0 ≤ y) (h : x * x = y * y) : x = y := by
  have := (le_iff_square_le hx hy).mpr (by grind)
  have := (le_iff_square_le hy hx).mpr (by grind)
  grind

theorem le_quotient_iff (h : 0 < z) : x ≤ y / z ↔ x * z ≤ y := by
  rw [Field.div_eq_mul_inv, Field.IsOrdered.le_mul_inv_iff_mul_le _ _ h]

theorem lt_quotient_iff (h : 0 < z) : x < y / z ↔ x * z < y := by
  rw [Field.div_eq_mul_inv, Field.IsOrdered.lt_mul_inv_iff_mul_lt _ _ h]

theorem quotient_le_iff (h : 0 < z) : x / z ≤ y ↔ x ≤ y * z := by
  have := lt_quotient_iff (x := y) (y := x) h
  grind

theorem quotient_pos (hx : 0 < x) (hy : 0 < y) : 0 < x / y :=
  (lt_quotient_iff hy).mpr (by grind)

theorem quotient_nonneg (hx : 0 ≤ x) (hy : 0 < y) : 0 ≤ x / y :=
  (le_quotient_iff hy).mpr (by grind)

/-! ## exp and √ -/

section
variable [HasExp α] [ExpLaws α]

theorem exp_le_exp (h : x ≤ y) : exp x ≤ exp y := by
  have := ExpLaws.exp_lt_exp x y
  by_cases x = y <;> grind

theorem exp_nonneg (x : α) : 0 ≤ exp x := by
  have := ExpLaws.exp_pos x
  grind

end

variable [HasSqrt α] [SqrtLaws α]

/-- The root of `x` is the one non-negative number whose square is `x`. -/
theorem sqrt_eq_of_square (hy : 0 ≤ y) (h : y * y = x) : sqrt x = y := by
  have hx : 0 ≤ x := h ▸ square_nonneg y
  exact eq_of_square_eq (SqrtLaws.sqrt_nonneg x hx) hy (h ▸ SqrtLaws.sqrt_mul_self _ (h ▸ hx))

theorem sqrt_pos (h : 0 < x) : 0 < sqrt x := by
  have := SqrtLaws.sqrt_nonneg x (by grind)
  have := SqrtLaws.sqrt_mul_self x (by grind)
  by_cases sqrt x = 0 <;> grind

theorem sqrt_mul (hx : 0 ≤ x) (hy : 0 ≤ y) : sqrt (x * y) = sqrt x * sqrt y := by
  have := SqrtLaws.sqrt_mul_self x hx
  have := SqrtLaws.sqrt_mul_self y hy
  exact sqrt_eq_of_square
    (OrderedRing.mul_nonneg (SqrtLaws.sqrt_nonneg x hx) (SqrtLaws.sqrt_nonneg y hy)) (by grind)

end Bowsim
