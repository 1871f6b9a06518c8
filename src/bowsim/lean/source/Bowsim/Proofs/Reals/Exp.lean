import Bowsim.Proofs.Reals.Compound

/-!
# The true exponential

One function has exp (x + y) = exp x · exp y and 1 + x ≤ exp x, and no other. All that follows
rests on these two laws: the four of `ExpLaws`, the logarithm, and in `Series` the power series.
-/

namespace Bowsim.Reals
open Lean.Grind

/-- The two laws that define the exponential. -/
class Exponential (α : Type) [OrderedField α] [HasExp α] : Prop where
  exp_add : ∀ x y : α, exp (x + y) = exp x * exp y
  one_add_le_exp : ∀ x : α, 1 + x ≤ exp x

export Exponential (exp_add one_add_le_exp)

noncomputable instance : HasExp CauchyReal := ⟨compounded⟩

instance : Exponential CauchyReal := ⟨compounded_add, one_add_le_compounded⟩

variable {α : Type} [OrderedField α] [HasExp α] [Exponential α] {x y : α}

private theorem exp_zero : exp (0 : α) = 1 := by
  have square := exp_add (0 : α) 0
  have nonzero : exp (0 : α) ≠ 0 := by have := one_add_le_exp (0 : α); clear square; grind
  rw [Semiring.add_zero] at square
  grind

theorem exp_mul_exp_neg (x : α) : exp x * exp (-x) = 1 := by
  rw [← exp_add, AddCommGroup.add_neg_cancel, exp_zero]

private theorem exp_pos (x : α) : 0 < exp x := by
  have nonzero : exp (x / 2) ≠ 0 := fun zero => Field.zero_ne_one (α := α) <| by
    rw [← exp_mul_exp_neg (x / 2), zero, Semiring.zero_mul]
  have := square_pos nonzero
  rwa [← exp_add, show x / 2 + x / 2 = x by clear this nonzero; grind] at this

/-- The exponential lies above its tangents. -/
theorem tangent_le_exp (x y : α) : exp x + (y - x) * exp x ≤ exp y := by
  have := OrderedRing.mul_le_mul_of_nonneg_right (one_add_le_exp (y - x)) (Std.le_of_lt (exp_pos x))
  rwa [← exp_add, AddCommGroup.sub_add_cancel, Semiring.right_distrib, Semiring.one_mul] at this

instance : ExpLaws α where
  exp_pos := exp_pos
  exp_zero := exp_zero
  exp_lt_exp x y less := by
    have := tangent_le_exp x y
    have := OrderedRing.mul_pos (OrderedAdd.sub_pos_iff.mpr less) (exp_pos x)
    grind
  two_mul_exp_le x := by
    have := tangent_le_exp x (x + 1)
    grind

variable [Complete α]

/-- The two laws leave no choice. -/
theorem exp_eq_compounded (x : α) : exp x = compounded x := by
  have le (x : α) : compounded x ≤ exp x := compounded_le fun v h => by
    induction h with
    | nil => exact Std.le_of_eq exp_zero.symm
    | @cons x v a h _ ih =>
      exact exp_add x a ▸ Std.le_trans
        (OrderedRing.mul_le_mul_of_nonneg_left (one_add_le_exp a) (Std.le_of_lt h.pos))
        (OrderedRing.mul_le_mul_of_nonneg_right ih (exp_nonneg a))
  refine Std.le_antisymm ?_ (le x)
  refine (Field.IsOrdered.mul_le_mul_iff_of_pos_right (compounded_pos (-x))).mp ?_
  have := OrderedRing.mul_le_mul_of_nonneg_left (le (-x)) (exp_nonneg x)
  exact Std.le_trans (exp_mul_exp_neg x ▸ this) (one_le_compounded_mul_neg x)

/-- Every positive number has a logarithm: the least upper bound of the x with exp x ≤ y. -/
theorem exists_log (pos : 0 < y) : ∃ x, exp x = y := by
  have newton (s x : α) (inside : exp x ≤ y) : x ≤ s + (y - exp s) / exp s := by
    have : x - s ≤ (y - exp s) / exp s :=
      (le_quotient_iff (exp_pos s)).mpr (by have := tangent_le_exp s x; grind)
    generalize (y - exp s) / exp s = d at this
    grind
  have step (s : α) : exp (s + (y - exp s) / y) ≤ y := by
    have tangent := OrderedRing.mul_le_mul_of_nonneg_right
      (tangent_le_exp (s + (y - exp s) / y) s) (Std.le_of_lt pos)
    generalize exp (s + (y - exp s) / y) = e at tangent ⊢
    rw [show (e + (s - (s + (y - exp s) / y)) * e) * y = exp s * e by
      clear tangent newton; grind] at tangent
    exact (Field.IsOrdered.mul_le_mul_iff_of_pos_left (exp_pos s)).mp tangent
  obtain ⟨s, above, least⟩ := Complete.exists_sup (exp · ≤ y) ⟨_, step 0⟩ ⟨_, newton 0⟩
  have up := least _ (newton s)
  have down := above _ (step s)
  clear newton step above least
  have : 0 * exp s ≤ y - exp s := (le_quotient_iff (exp_pos s)).mp <| by
    generalize (y - exp s) / exp s = d at up; clear down; grind
  have : y - exp s ≤ 0 * y := (quotient_le_iff pos).mp <| by
    generalize (y - exp s) / y = d at down; clear up; grind
  exact ⟨s, by clear up down; grind⟩

end Bowsim.Reals
