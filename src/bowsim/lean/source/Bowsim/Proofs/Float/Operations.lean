import Bowsim.Proofs.Float.Rounding

/-!
# The operations round the exact result

The prelude computes in units of ω. Here we show that on finite floats it computes what the paper
defines: x ⊕ y is the rounding of x + y, and likewise for ⊖, ⊗ and ⊘.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {x y : Fp F}

/-- A finite float is the rounding of its value. -/
theorem round_exact (hx : x.IsFinite) : F.round x.exact = x := by
  rw [exact_eq hx, round_mkRat _ F.scale_pos]
  exact (ofRatio_congr F.scale_pos Nat.one_pos (by simp)).trans (ofUnits_place hx.1)

theorem exact_neg (x : Fp F) : (-x).exact = -x.exact := by
  cases x <;> simp [neg_def, Fp.neg, exact, Rat.neg_mkRat]

/-- An integer that is a float has itself as its value. -/
theorem exact_ofInt {n : Int} (fits : Fits F (n * F.scale)) : (ofInt n : Fp F).exact = n := by
  rw [ofInt, exact_eq fits.isFinite, fits.place_eq]
  simpa [Rat.mkRat_one] using Rat.mkRat_mul_right (n := n) (d := 1) (Nat.ne_of_gt F.scale_pos)

theorem add_eq_round (hx : x.IsFinite) (hy : y.IsFinite) : x + y = F.round (x.exact + y.exact) := by
  obtain ⟨a, _, rfl⟩ := hx.eq_finite
  obtain ⟨b, _, rfl⟩ := hy.eq_finite
  have positive := F.scale_pos
  simp only [exact]
  rw [Rat.mkRat_add_mkRat _ _ (by omega) (by omega), round_mkRat _ (Nat.mul_pos positive positive)]
  exact ofRatio_congr Nat.one_pos (Nat.mul_pos positive positive) (by grind)

theorem sub_eq_round (hx : x.IsFinite) (hy : y.IsFinite) : x - y = F.round (x.exact - y.exact) := by
  rw [Rat.sub_eq_add_neg, ← exact_neg]
  exact add_eq_round hx (isFinite_neg.mpr hy)

theorem mul_eq_round (hx : x.IsFinite) (hy : y.IsFinite) : x * y = F.round (x.exact * y.exact) := by
  obtain ⟨a, _, rfl⟩ := hx.eq_finite
  obtain ⟨b, _, rfl⟩ := hy.eq_finite
  have positive := F.scale_pos
  simp only [exact]
  rw [Rat.mkRat_mul_mkRat, round_mkRat _ (Nat.mul_pos positive positive)]
  exact ofRatio_congr positive (Nat.mul_pos positive positive) (by grind)

theorem div_eq_round (hx : x.IsFinite) (hy : y.IsFinite) (nonzero : y ≠ 0) :
    x / y = F.round (x.exact / y.exact) := by
  obtain ⟨a, _, rfl⟩ := hx.eq_finite
  obtain ⟨b, _, rfl⟩ := hy.eq_finite
  have nonzero : b ≠ 0 := by rintro rfl; exact nonzero zero_eq_finite.symm
  have quotient : mkRat a F.scale / mkRat b F.scale = mkRat (a * b.sign) b.natAbs := by
    have : (0 : Rat) < F.scale := Rat.natCast_pos.mpr F.scale_pos
    have : (0 : Rat) < b.natAbs := Rat.natCast_pos.mpr (by omega)
    have : (b : Rat) ≠ 0 := by simpa using nonzero
    have sign := congrArg (Int.cast : Int → Rat) (Int.sign_mul_self b)
    simp only [Rat.mkRat_eq_div, Rat.intCast_mul, Rat.intCast_natCast] at sign ⊢
    grind
  simp only [exact]
  rw [quotient, round_mkRat _ (by omega)]
  exact if_neg nonzero

end Bowsim.Fp
