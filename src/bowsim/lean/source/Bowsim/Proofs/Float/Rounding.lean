import Bowsim.Proofs.Float.One

/-!
# Rounding a rational

`FloatFormat.round` is the rounding of section 2.2 of "On the Expressive Power of Floating-Point
Transformers": nearest, ties to even, infinite from the threshold on, and so monotone.
-/

namespace Bowsim.FloatFormat
open Fp
variable {F : FloatFormat} {a c : Int} {b d : Nat} {x : Rat} {y : Fp F}

theorem mkRat_le_mkRat (hb : 0 < b) (hd : 0 < d) : mkRat a b ≤ mkRat c d ↔ a * d ≤ c * b := by
  have hb : (0 : Rat) < b := Rat.natCast_pos.mpr hb
  have hd : (0 : Rat) < d := Rat.natCast_pos.mpr hd
  rw [← Rat.not_lt, ← Rat.mul_lt_mul_right (Rat.mul_pos hb hd), Rat.not_lt,
    ← Rat.intCast_le_intCast]
  simp only [Rat.mkRat_eq_div, Rat.intCast_mul, Rat.intCast_natCast]
  rw [show (a : Rat) / b * (b * d) = a * d by grind, show (c : Rat) / d * (b * d) = c * b by grind]

theorem abs_mkRat (positive : 0 < b) : (mkRat a b).abs = mkRat a.natAbs b := by
  have sign : 0 ≤ mkRat a b ↔ 0 ≤ a := by
    simpa using mkRat_le_mkRat (a := 0) (c := a) Nat.one_pos positive
  simp only [Rat.abs, sign, Rat.neg_mkRat]
  split <;> congr 1 <;> omega

/-- Equal ratios round alike. -/
theorem ofRatio_congr (hb : 0 < b) (hd : 0 < d) (same : a * d = c * b) :
    (ofRatio a b : Fp F) = ofRatio c d := by
  rw [ofRatio_eq, ofRatio_eq c, ← F.roundRatio_mul a b hd, ← F.roundRatio_mul c d hb, same,
    Nat.mul_comm]

theorem round_mkRat (a : Int) (positive : 0 < b) :
    F.round (mkRat a b) = ofRatio (a * F.scale) b := by
  have := (Rat.mkRat_eq_iff (mkRat a b).den_nz (by omega)).mp (Rat.mkRat_self (mkRat a b))
  exact ofRatio_congr (Rat.den_pos _) positive (by grind)

theorem round_intCast (n : Int) : F.round n = ofInt n := rfl

theorem round_neg (x : Rat) : F.round (-x) = -F.round x := by
  rw [round, round, Rat.neg_num, Rat.neg_den, Int.neg_mul, ofRatio_eq, roundRatio_neg,
    ← neg_ofUnits, ← ofRatio_eq]

/-- Rounding is monotone. -/
theorem round_le_round {x y : Rat} (le : x ≤ y) : F.round x ≤ F.round y := by
  refine ⟨ofRatio_ne_nan, ofRatio_ne_nan, ?_⟩
  have cross := Int.mul_le_mul_of_nonneg_right ((Rat.le_iff x y).mp le) (Int.natCast_nonneg F.scale)
  have := roundRatio_mono (F := F) (Nat.mul_pos x.den_pos y.den_pos) cross
  rw [Int.mul_right_comm, F.roundRatio_mul _ _ y.den_pos, Int.mul_right_comm, Nat.mul_comm,
    F.roundRatio_mul _ _ x.den_pos] at this
  simp only [round, place_ofRatio]
  omega

theorem exact_eq (finite : y.IsFinite) : y.exact = mkRat y.place F.scale := by
  obtain ⟨a, valid, rfl⟩ := finite.eq_finite
  rfl

/-- The distance from a rational to a finite float, over a denominator that all floats share. -/
theorem distance_eq (x : Rat) (finite : y.IsFinite) :
    (x - y.exact).abs = mkRat (x.num * F.scale - y.place * x.den).natAbs (x.den * F.scale) := by
  rw [← abs_mkRat (Nat.mul_pos x.den_pos F.scale_pos), exact_eq finite, Rat.sub_eq_add_neg,
    Rat.neg_mkRat, Int.sub_eq_add_neg, ← Int.neg_mul,
    ← Rat.mkRat_add_mkRat _ _ x.den_nz (Nat.ne_of_gt F.scale_pos), Rat.mkRat_self]

theorem distance_le_iff {z : Fp F} (x : Rat) (hy : y.IsFinite) (hz : z.IsFinite) :
    (x - y.exact).abs ≤ (x - z.exact).abs ↔
      (x.num * F.scale - y.place * x.den).natAbs ≤ (x.num * F.scale - z.place * x.den).natAbs := by
  have positive := Nat.mul_pos x.den_pos F.scale_pos
  rw [distance_eq x hy, distance_eq x hz, mkRat_le_mkRat positive positive,
    Int.mul_le_mul_right (Int.natCast_pos.mpr positive), Int.ofNat_le]

theorem round_beats (finite : (F.round x).IsFinite) (y : Fp F) :
    F.Beats (x.num * F.scale) x.den (F.round x).place y.place := by
  have : (F.round x).place = F.roundRatio (x.num * F.scale) x.den := by
    have := (isFinite_iff.mp finite).2
    rw [round, place_ofRatio] at this ⊢
    omega
  exact this ▸ roundRatio_beats _ x.den_pos y.representable_place

/-- No finite float is nearer to x than its rounding, if that is finite. -/
theorem round_nearest (finite : (F.round x).IsFinite) (hy : y.IsFinite) :
    (x - (F.round x).exact).abs ≤ (x - y.exact).abs :=
  (distance_le_iff x finite hy).mpr (round_beats finite y).1

/-- If another finite float is as near to x as its rounding is, the rounding is even. -/
theorem round_even (bits : 1 ≤ F.p) (finite : (F.round x).IsFinite) (hy : y.IsFinite)
    (other : y ≠ F.round x) (tie : (x - (F.round x).exact).abs = (x - y.exact).abs) :
    (F.round x).IsEven := by
  have ⟨near, even⟩ := round_beats finite y
  have far := (distance_le_iff x hy finite).mp (tie ▸ Rat.le_refl)
  have even := even (Nat.le_antisymm near far)
    (fun same => other (eq_of_place_eq hy.1 finite.1 same.symm)) bits
  exact ⟨finite, Nat.mod_eq_zero_of_dvd (Nat.dvd_div_of_mul_dvd (Nat.mul_comm .. ▸ even))⟩

/-- The limit is 2P times the spacing of the greatest floats. -/
theorem exists_last_spacing (condition : F.Condition1) :
    ∃ g, TwoPower g ∧ F.limit = 2 * F.binade * g ∧ F.spacing (F.limit - 1) = g := by
  have := condition.two_pow_q
  have := condition.2
  have power := TwoPower.two_pow (2 ^ F.q - 3)
  have limit : F.limit = 2 * F.binade * 2 ^ (2 ^ F.q - 3) := by
    rw [limit, binade, ← Nat.pow_succ', ← Nat.pow_add]
    congr 1
    omega
  have positive := Nat.mul_pos F.binade_pos (Nat.two_pow_pos (2 ^ F.q - 3))
  refine ⟨_, power, by exact_mod_cast limit, spacing_eq (a := (F.limit - 1 : Nat)) power ?_ ?_⟩
  all_goals rw [Nat.mul_assoc] at limit; norm_cast; (try rw [Nat.mul_assoc]); omega

/-- Rounding to the grid reaches the limit just from half a spacing below it. -/
theorem limit_le_roundRatio_iff (condition : F.Condition1) (positive : 0 < b) :
    F.limit ≤ F.roundRatio a b ↔ (2 * F.limit - F.spacing (F.limit - 1)) * b ≤ 2 * a := by
  obtain ⟨g, power, limit, spacing⟩ := exists_last_spacing condition
  have := F.binade_pos
  have := power.pos
  rw [limit, spacing]
  refine ⟨fun reaches => Int.not_lt.mp fun short => Int.not_lt.mpr reaches ?_, fun past => ?_⟩
  · exact roundRatio_lt positive (representable_mul (t := 2 * F.binade - 1) power (by omega))
      (by grind) (by grind)
  · exact mul_le_roundRatio condition.bits positive power (by omega) (by omega)
      (by rw [Int.mul_emod_right]; grind)

/-- x rounds to ∞ just from the threshold on. -/
theorem round_eq_infinity_iff (condition : F.Condition1) :
    F.round x = F.infinity ↔ F.overflowThreshold ≤ x := by
  have place : F.round x = F.infinity ↔ (F.round x).place = F.limit :=
    ⟨congrArg place, eq_of_place_eq (y := infinite false) ofRatio_ne_nan nofun⟩
  have := limit_le_roundRatio_iff (a := x.num * F.scale) condition x.den_pos
  have threshold := mkRat_le_mkRat (a := 2 * F.limit - F.spacing (F.limit - 1)) (c := x.num)
    (Nat.mul_pos Nat.two_pos F.scale_pos) x.den_pos
  rw [Rat.mkRat_self, Int.natCast_mul, Int.mul_left_comm] at threshold
  have := F.limit_pos
  rw [place, round, place_ofRatio, overflowThreshold, threshold]
  omega

/-- Below the threshold, rounding is finite. -/
theorem isFinite_round (condition : F.Condition1) (small : x.abs < F.overflowThreshold) :
    (F.round x).IsFinite := by
  have : x < F.overflowThreshold ∧ -x < F.overflowThreshold := by grind [Rat.abs]
  refine ⟨ofRatio_ne_nan, ?_⟩
  rintro (up | down)
  · exact Rat.not_le.mpr this.1 ((round_eq_infinity_iff condition).mp up)
  · exact Rat.not_le.mpr this.2
      ((round_eq_infinity_iff condition).mp (by rw [round_neg, down]; rfl))

end Bowsim.FloatFormat
