import Bowsim.Proofs.Basic.Cast
import Bowsim.Proofs.Float.Operations

/-!
# Rounding a real number

`FloatFormat.round` takes a rational. It is monotone, so a real number between two rationals that
round alike can round only as they do. That is the definition here, for every format. Under
Condition 1 it says what the paper says: nearest, ties to even, and infinite from the threshold on.
-/

namespace Bowsim.Fp
open Lean.Grind FloatFormat
attribute [local instance] Semiring.natCast
variable {α : Type} [OrderedField α] {F : FloatFormat} {r s : α} {y z : Fp F} {a b c d : Nat}

/-- The float `y` is the rounding of the number `r`: two rationals around `r` both round to `y`. -/
def IsRoundingOf (y : Fp F) (r : α) : Prop :=
  ∃ below above : Rat,
    ofRat α below ≤ r ∧ r ≤ ofRat α above ∧ F.round below = y ∧ F.round above = y

theorem isRoundingOf_round (q : Rat) : (F.round q).IsRoundingOf (ofRat α q) :=
  ⟨q, q, Std.le_refl _, Std.le_refl _, rfl, rfl⟩

namespace IsRoundingOf

/-- Rounding is monotone. -/
theorem le (hy : y.IsRoundingOf r) (hz : z.IsRoundingOf s) (le : r ≤ s) : y ≤ z := by
  obtain ⟨below, _, low, _, rfl, _⟩ := hy
  obtain ⟨_, above, _, high, _, rfl⟩ := hz
  exact round_le_round ((ofRat_le_ofRat ..).mp (Std.le_trans low (Std.le_trans le high)))

/-- A number has one rounding. -/
theorem unique (hy : y.IsRoundingOf r) (hz : z.IsRoundingOf r) : y = z :=
  have ⟨hy', hz', le⟩ := hy.le hz (Std.le_refl r)
  eq_of_place_eq hy' hz' (Int.le_antisymm le (hz.le hy (Std.le_refl r)).2.2)

/-- For a rational, a tie included, it is `FloatFormat.round`. -/
theorem eq_round {q : Rat} (hy : y.IsRoundingOf (ofRat α q)) : y = F.round q :=
  hy.unique (isRoundingOf_round q)

theorem ne_nan (hy : y.IsRoundingOf r) : y ≠ nan := (hy.le hy (Std.le_refl r)).1

theorem neg (hy : y.IsRoundingOf r) : (-y).IsRoundingOf (-r) := by
  obtain ⟨below, above, low, high, same, rfl⟩ := hy
  refine ⟨-above, -below, ?_, ?_, round_neg _, same ▸ round_neg _⟩ <;> rw [ofRat_neg] <;> grind

/-- The rounding is ∞ just from the threshold on. -/
theorem eq_infinity_iff (condition : F.Condition1) (hy : y.IsRoundingOf r) :
    y = F.infinity ↔ ofRat α F.overflowThreshold ≤ r := by
  obtain ⟨below, above, low, high, down, up⟩ := hy
  refine ⟨fun infinite => Std.le_trans ((ofRat_le_ofRat ..).mpr ?_) low, fun large => up ▸ ?_⟩
  · exact (round_eq_infinity_iff condition).mp (down.trans infinite)
  · exact (round_eq_infinity_iff condition).mpr ((ofRat_le_ofRat ..).mp (Std.le_trans large high))

/-- A finite rounding is nearer than any other finite float, or is as near and even. Squares stand
for distances. -/
theorem nearest (bits : 1 ≤ F.p) (hy : y.IsRoundingOf r) (finite : y.IsFinite) (hz : z.IsFinite)
    (other : z ≠ y) :
    let square (x : Fp F) := (r - ofRat α x.exact) * (r - ofRat α x.exact)
    square y < square z ∨ square y = square z ∧ y.IsEven := by
  obtain ⟨below, above, low, high, down, up⟩ := hy
  have apart : z.exact ≠ y.exact := fun same => other <| by
    rw [← round_exact hz, same, round_exact finite]
  have side {q : Rat} (rounds : F.round q = y) :
      (y.exact < z.exact → q + q ≤ y.exact + z.exact) ∧
        (z.exact < y.exact → y.exact + z.exact ≤ q + q) ∧
        (q + q = y.exact + z.exact → y.IsEven) := by
    subst rounds
    have near := round_nearest finite hz
    refine ⟨?_, ?_, fun tie => round_even bits finite hz other ?_⟩ <;>
      clear low high down up <;> grind [Rat.abs]
  have ⟨_, left, leftTie⟩ := side down
  have ⟨right, _, rightTie⟩ := side up
  clear side down up finite hz other
  simp only [← ofRat_lt_ofRat (α := α), ← ofRat_le_ofRat (α := α), ← ofRat_inj (α := α), ofRat_add,
    Ne] at left leftTie right rightTie apart ⊢
  generalize ofRat α y.exact = u, ofRat α z.exact = v at *
  by_cases tie : r + r = u + v
  · exact .inr ⟨by clear left leftTie right rightTie; grind, by grind⟩
  · have : 0 < (v - u) * (u + v - (r + r)) := OrderedRing.mul_pos_iff.mpr (by grind)
    exact .inl (by clear left leftTie right rightTie apart tie; grind)

end IsRoundingOf

/-! ## In units of ω -/

theorem cast_pos (positive : 0 < b) : (0 : α) < b := OrderedRing.pos_natCast_of_pos _ positive

theorem cast_le (le : a ≤ b) : (a : α) ≤ b := OrderedRing.natCast_le_natCast_of_le _ _ le

theorem ofRat_mkRat (a b : Nat) : ofRat α (mkRat a b) = (a : α) / b := by
  have cast (n : Nat) : ofRat α n = n := (ofRat_ofNat n).trans (Semiring.ofNat_eq_natCast n)
  rw [Rat.mkRat_eq_div, ofRat_div, Rat.intCast_natCast, cast, cast]

/-- If r is between a / b units and c / d units, which round alike, then r rounds as they do. -/
theorem isRoundingOf_of_ratios (hb : 0 < b) (hd : 0 < d) (low : (a : α) ≤ r * F.scale * b)
    (high : r * F.scale * d ≤ c) (down : ofRatio a b = y) (up : ofRatio c d = y) :
    y.IsRoundingOf r := by
  have rounds (a : Nat) {b : Nat} (hb : 0 < b) : F.round (mkRat a (F.scale * b)) = ofRatio a b := by
    rw [round_mkRat _ (Nat.mul_pos F.scale_pos hb)]
    exact ofRatio_congr (Nat.mul_pos F.scale_pos hb) hb (Int.mul_assoc ..)
  refine ⟨_, _, ?_, ?_, (rounds a hb).trans down, (rounds c hd).trans up⟩
  · rwa [ofRat_mkRat, quotient_le_iff (cast_pos (Nat.mul_pos F.scale_pos hb)), Semiring.natCast_mul,
      ← Semiring.mul_assoc]
  · rwa [ofRat_mkRat, le_quotient_iff (cast_pos (Nat.mul_pos F.scale_pos hd)), Semiring.natCast_mul,
      ← Semiring.mul_assoc]

/-- The value of a float that is not negative, in units. -/
theorem exact_mul_scale (valid) : ofRat α (finite a valid : Fp F).exact * F.scale = a := by
  have := Std.ne_of_lt (cast_pos (α := α) F.scale_pos)
  rw [exact, ofRat_mkRat]
  grind

end Bowsim.Fp
