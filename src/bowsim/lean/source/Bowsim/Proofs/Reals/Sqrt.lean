import Bowsim.Proofs.Reals.Suprema

/-!
# The square root

√x is the least upper bound of the numbers whose square is at most x.
-/

namespace Bowsim.Reals
open Lean.Grind
variable {α : Type} [OrderedField α] {x s : α}

/-- Above the root, Newton's step gives a smaller bound. -/
theorem exists_smaller_bound (hx : 0 ≤ x) (hs : 0 ≤ s) (large : x < s * s) :
    ∃ b, b < s ∧ ∀ y, y * y ≤ x → y ≤ b := by
  have pos : 0 < 2 * s := by
    have : s ≠ 0 := fun zero => Std.not_lt.mpr hx (by rwa [zero, Semiring.mul_zero] at large)
    clear large; grind
  refine ⟨(s * s + x) / (2 * s), Std.not_le.mp (mt (le_quotient_iff pos).mp (by grind)), ?_⟩
  exact fun y _ => (le_quotient_iff pos).mpr (by have := square_nonneg (y - s); grind)

/-- Below the root, there is room for more. -/
theorem exists_larger_below (hs : 0 ≤ s) (small : s * s < x) : ∃ y, s < y ∧ y * y ≤ x := by
  have := square_nonneg s
  have pos : 0 < 2 * s + 1 + x := by grind
  obtain ⟨d, hd, short, e⟩ : ∃ d, 0 < d ∧ d ≤ 1 + x ∧ d * (2 * s + 1 + x) = x - s * s :=
    ⟨(x - s * s) / (2 * s + 1 + x), quotient_pos (by grind) pos,
      Std.le_trans (b := 1) ((quotient_le_iff pos).mpr (by grind)) (by grind), by grind⟩
  have := OrderedRing.mul_le_mul_of_nonneg_left short (Std.le_of_lt hd)
  refine ⟨s + d, by clear e; grind, ?_⟩
  rw [show (s + d) * (s + d) = x + d * d - d * (1 + x) by grind]
  clear e; grind

theorem exists_sqrt [Complete α] (x : α) : ∃ s : α, 0 ≤ x → 0 ≤ s ∧ s * s = x := by
  by_cases hx : 0 ≤ x
  case neg => exact ⟨0, fun nonneg => absurd nonneg hx⟩
  have zero : (0 : α) * 0 ≤ x := by rwa [Semiring.mul_zero]
  obtain ⟨s, above, least⟩ := Complete.exists_sup (fun y : α => y * y ≤ x) ⟨0, zero⟩
    ⟨x + 1, fun y _ => by have := square_nonneg (y - 1); grind⟩
  have hs := above 0 zero
  refine ⟨s, fun _ => ⟨hs, Std.le_antisymm ?_ ?_⟩⟩ <;> refine Std.not_lt.mp fun off => ?_
  · have ⟨b, less, bound⟩ := exists_smaller_bound hx hs off
    exact Std.not_le.mpr less (least b bound)
  · have ⟨y, more, inside⟩ := exists_larger_below hs off
    exact Std.not_le.mpr more (above y inside)

noncomputable instance : HasSqrt CauchyReal := ⟨fun x => (exists_sqrt x).choose⟩

instance : SqrtLaws CauchyReal where
  sqrt_nonneg x nonneg := ((exists_sqrt x).choose_spec nonneg).1
  sqrt_mul_self x nonneg := ((exists_sqrt x).choose_spec nonneg).2

end Bowsim.Reals
