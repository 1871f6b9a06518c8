import Bowsim.Proofs.Float.Saturation
import Bowsim.Spec.Floats.Sums

/-!
# The generated repeated sum

Python counts with integers, and folds over a range. These lemmas carry the results about
`Fp.addCopies`, which counts with natural numbers, over to the generated `repeatAdd`.
-/

namespace Bowsim.Fp
variable {F : FloatFormat} {x z : Fp F} {n : Int}

theorem repeatAdd_eq (z x : Fp F) (n : Int) : repeatAdd z x n = addCopies z x n.toNat := by
  rw [repeatAdd, intRange, List.foldl_map, Int.sub_zero]
  induction n.toNat with
  | zero => rfl
  | succ k ih => rw [List.range_succ, List.foldl_append, ih]; rfl

/-- Python's `2**F.p`. -/
theorem two_pow_mantissaBits (F : FloatFormat) :
    (2 : Int) ^ F.mantissaBits.toNat = (2 ^ F.p : Nat) := by
  simp [FloatFormat.mantissaBits]

theorem repeatAdd_from_zero (bits : 1 ≤ F.p) (many : 3 * 2 ^ F.mantissaBits.toNat - 1 ≤ n) :
    repeatAdd 0 x n = addCopies 0 x (3 * 2 ^ F.p - 1) := by
  rw [two_pow_mantissaBits] at many
  rw [repeatAdd_eq, sum_copies_saturates bits x (by omega)]

theorem repeatAdd_of_nonneg (bits : 1 ≤ F.p) (hz : 0 ≤ z) (hx : 0 ≤ x)
    (many : 3 * 2 ^ F.mantissaBits.toNat - 1 ≤ n) :
    repeatAdd z x n = addCopies z x (3 * 2 ^ F.p - 1) := by
  rw [two_pow_mantissaBits] at many
  rw [repeatAdd_eq, addCopies_saturates_of_nonneg bits hz hx (by omega)]

theorem repeatAdd_from_any (bits : 1 ≤ F.p) (many : 6 * 2 ^ F.mantissaBits.toNat - 1 ≤ n) :
    repeatAdd z x n = addCopies z x (6 * 2 ^ F.p - 1) := by
  rw [two_pow_mantissaBits] at many
  rw [repeatAdd_eq, addCopies_saturates bits z x (by omega)]

theorem isRestingPoint_of (h : x = 0 ∨ ¬x.IsFinite ∨ x.IsPowerOfTwo) : IsRestingPoint x := by
  unfold IsRestingPoint
  grind

theorem zero_le_zero : (0 : Fp F) ≤ 0 := ⟨ofUnits_ne_nan, ofUnits_ne_nan, Int.le_refl _⟩

/-- ∞ and the positive powers of two are resting points, and are not negative. -/
theorem isRestingPoint_of_positive (h : x = infinite false ∨ x.IsPowerOfTwo ∧ 0 < x) :
    IsRestingPoint x ∧ 0 ≤ x := by
  rcases h with rfl | ⟨power, zero, number, less⟩
  · exact ⟨isRestingPoint_of (.inr (.inl fun finite => finite.2 (.inl rfl))), ofUnits_ne_nan, nofun,
      by rw [place_zero]; exact Int.natCast_nonneg _⟩
  · exact ⟨isRestingPoint_of (.inr (.inr power)), zero, number, Int.le_of_lt less⟩

end Bowsim.Fp
