import Bowsim.Proofs.Float

/-!
# Small facts of rounded arithmetic

Sandwiches for a rounded value, the operations on `ofUnits`, products with 0 and ±1, and sums that
stall. A number of "units" is a multiple of ω, the least positive float.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {a r g k u : Int} {x y : Fp F}

/-! ## Rounding -/

/-- Rounding does not pass below a float. -/
theorem le_roundRatio {b : Nat} (rep : F.Representable r) (pos : 0 < b) (h : r * b ≤ a) :
    r ≤ F.roundRatio a b := by
  have := roundRatio_mono (F := F) pos h
  have e := F.roundRatio_mul r 1 pos
  rw [Nat.one_mul, rep.roundRatio_eq] at e
  omega

/-- Rounding does not pass above a float. -/
theorem roundRatio_le {b : Nat} (rep : F.Representable r) (pos : 0 < b) (h : a ≤ r * b) :
    F.roundRatio a b ≤ r := by
  have := le_roundRatio (a := -a) rep.neg pos (by rw [Int.neg_mul]; omega)
  rw [roundRatio_neg] at this
  omega

/-- A difference rounds to 0 only if it is 0, and keeps its sign. -/
theorem sign_roundRatio (a : Int) :
    (0 < a → 0 < F.roundRatio a 1) ∧ (a < 0 → F.roundRatio a 1 < 0) ∧
      (a = 0 → F.roundRatio a 1 = 0) := by
  have one : F.Representable 1 := (TwoPower.two_pow 0).representable
  have := le_roundRatio (a := a) one Nat.one_pos
  have := roundRatio_le (a := a) one.neg Nat.one_pos
  exact ⟨by omega, by omega, fun e => e ▸ F.representable_zero.roundRatio_eq⟩

/-- The grid is closed under doubling. -/
theorem representable_scaled (rep : F.Representable a) (power : TwoPower k) :
    F.Representable (a * k) := by
  obtain ⟨t, e⟩ := Int.ofNat_dvd_left.mpr rep
  have lt := F.lt_mul_spacing a.natAbs
  have sp := F.twoPower_spacing a.natAbs
  generalize F.spacing a.natAbs = s at *
  subst e
  rw [Int.natAbs_mul, Int.natAbs_natCast, Nat.mul_comm s] at lt
  rw [Int.mul_comm s, Int.mul_assoc]
  exact representable_mul (sp.mul power) (Nat.le_of_lt (Nat.lt_of_mul_lt_mul_right lt))

/-! ## Operations in units -/

variable {b : Int}

/-- A finite float is a whole number of units. -/
theorem IsFinite.units (h : x.IsFinite) : ∃ a, Fits F a ∧ x = ofUnits a :=
  h.eq_finite.elim fun a ⟨valid, e⟩ => ⟨a, valid, e.trans (ofUnits_eq_finite valid).symm⟩

theorem Fits.negate (h : Fits F a) : Fits F (-a) := ⟨h.1.neg, by have := h.2; omega⟩

theorem Fits.max_zero (h : Fits F a) : Fits F (max a 0) := by
  rw [Int.max_def]; split; exact fits_zero; exact h

theorem Fits.natAbs (h : Fits F a) : Fits F a.natAbs := by simpa [Fits, Representable] using h

theorem Fits.inj (ha : Fits F a) (hb : Fits F b) : (ofUnits a : Fp F) = ofUnits b ↔ a = b :=
  ⟨fun e => by rw [← ha.place_eq, e, hb.place_eq], congrArg _⟩

theorem Fits.lt_iff (ha : Fits F a) (hb : Fits F b) : (ofUnits a : Fp F) < ofUnits b ↔ a < b := by
  simp [lt_def, ha.place_eq, hb.place_eq]

theorem Fits.mul_exact (ha : Fits F a) (hb : Fits F b) (e : a * b = u * F.scale) :
    (ofUnits a * ofUnits b : Fp F) = ofUnits u :=
  (ha.mul_eq hb).trans (ofRatio_congr F.scale_pos Nat.one_pos (by simpa using e))

theorem Fits.sub_eq (ha : Fits F a) (hb : Fits F b) :
    (ofUnits a - ofUnits b : Fp F) = ofUnits (F.roundRatio (a - b) 1) := by
  show ofUnits a + -ofUnits b = _
  rw [neg_ofUnits, ha.add_eq hb.negate, ← ofRatio_eq]; rfl

/-- The difference of two floats that are not negative does not overflow. -/
theorem Fits.isFinite_sub (ha : Fits F a) (hb : Fits F b) (first : 0 ≤ a) (second : 0 ≤ b) :
    (ofUnits a - ofUnits b : Fp F).IsFinite := by
  have := le_roundRatio (a := a - b) hb.1.neg Nat.one_pos (by omega)
  have := roundRatio_le (a := a - b) ha.1 Nat.one_pos (by omega)
  rw [ha.sub_eq hb]
  exact Fits.isFinite ⟨F.representable_roundRatio _ 1, by have := ha.2; have := hb.2; omega⟩

theorem Fits.div_eq {b : Nat} (ha : Fits F a) (hb : Fits F b) (pos : 0 < b) :
    (ofUnits a / ofUnits b : Fp F) = ofRatio (a * F.scale) b := by
  rw [ofUnits_eq_finite ha, ofUnits_eq_finite hb]
  refine (if_neg (by omega)).trans ?_
  rw [Int.sign_eq_one_of_pos (by omega), Int.mul_one, Int.natAbs_natCast]

theorem Fits.relu_eq (h : Fits F a) : relu (ofUnits a : Fp F) = ofUnits (max a 0) := by
  show Fp.maximum (ofUnits a) (0 : Fp F) = _
  simp only [Fp.maximum, zero_eq, le_def, h.place_eq, fits_zero.place_eq, ofUnits_ne_nan, ne_eq,
    not_false_eq_true, true_and]
  split
  · congr 1; omega
  · rw [if_pos (by omega)]; congr 1; omega

theorem one_units : (1 : Fp F) = ofUnits F.scale := congrArg ofUnits (Int.one_mul _)

theorem room_for_ones (condition : F.Condition1) : (2 * F.binade * F.scale : Int) < F.limit := by
  have := condition.le_limit
  have := F.limit_pos
  rw [Int.mul_assoc, ← Int.natCast_mul]; omega

theorem fits_scale (condition : F.Condition1) : Fits F F.scale := by
  simpa using fits_mul (t := 1) condition F.twoPower_scale (by omega) (by omega)
    (by have := F.binade_pos; omega)

/-! ## Zero, one and signs -/

theorem isFinite_one (condition : F.Condition1) : (1 : Fp F).IsFinite :=
  one_units (F := F) ▸ (fits_scale condition).isFinite

protected theorem zero_mul (h : x.IsFinite) : 0 * x = 0 := by
  obtain ⟨a, fits, rfl⟩ := h.units
  rw [zero_eq]; exact fits_zero.mul_exact fits (by simp)

protected theorem mul_zero (h : x.IsFinite) : x * 0 = 0 := by rw [Fp.mul_comm, Fp.zero_mul h]

protected theorem one_mul (condition : F.Condition1) (h : x.IsFinite) : 1 * x = x := by
  obtain ⟨a, fits, rfl⟩ := h.units
  rw [one_units]; exact (fits_scale condition).mul_exact fits (Int.mul_comm ..)

protected theorem mul_one (condition : F.Condition1) (h : x.IsFinite) : x * 1 = x := by
  rw [Fp.mul_comm, Fp.one_mul condition h]

protected theorem neg_mul (hx : x.IsFinite) (hy : y.IsFinite) : -x * y = -(x * y) := by
  rw [mul_eq_round (isFinite_neg.mpr hx) hy, mul_eq_round hx hy, exact_neg, Rat.neg_mul, round_neg]

theorem neg_one_mul (condition : F.Condition1) (h : x.IsFinite) : -1 * x = -x := by
  rw [Fp.neg_mul (isFinite_one condition) h, Fp.one_mul condition h]

theorem add_neg_self (h : x.IsFinite) : x + -x = 0 := by
  obtain ⟨a, fits, rfl⟩ := h.units
  rw [neg_ofUnits, fits.add_eq fits.negate, Int.add_right_neg, zero_eq]

/-- No sum brings an infinity or a NaN back. -/
theorem IsFinite.of_add (h : (x + y).IsFinite) : x.IsFinite := by
  rcases x with _ | ⟨_ | _⟩ | _
  · exact isFinite_finite _
  all_goals
    rcases y with _ | ⟨_ | _⟩ | _ <;> simp [add_def, Fp.add, IsFinite, IsNaN, IsInfinite] at h

theorem relu_of_nonpos (number : x ≠ nan) (nonpos : x.place ≤ 0) : relu x = 0 :=
  if_pos ⟨number, isFinite_zero.1, by rwa [place_zero]⟩

theorem relu_zero : relu (0 : Fp F) = 0 :=
  relu_of_nonpos isFinite_zero.1 (Int.le_of_eq place_zero)

theorem relu_ofUnits_of_nonpos (nonpos : a ≤ 0) : relu (ofUnits a : Fp F) = 0 := by
  have := roundRatio_le (a := a) F.representable_zero Nat.one_pos (by omega)
  exact relu_of_nonpos ofUnits_ne_nan (by rw [ofUnits, place_ofRatio]; omega)

theorem Fits.relu_sub_of_le (ha : Fits F a) (hb : Fits F b) (le : a ≤ b) :
    relu (ofUnits a - ofUnits b : Fp F) = 0 := by
  show relu (ofUnits a + -ofUnits b : Fp F) = 0
  rw [neg_ofUnits, ha.add_eq hb.negate, relu_ofUnits_of_nonpos (by omega)]

theorem IsFinite.relu (h : x.IsFinite) : (Bowsim.relu x).IsFinite := by
  obtain ⟨a, fits, rfl⟩ := h.units
  exact fits.relu_eq ▸ fits.max_zero.isFinite

/-- A finite float that is not negative. -/
def NonNeg (x : Fp F) : Prop := ∃ a, Fits F a ∧ 0 ≤ a ∧ x = ofUnits a

theorem NonNeg.zero : NonNeg (0 : Fp F) := ⟨0, fits_zero, Int.le_refl _, zero_eq⟩

theorem NonNeg.finite (h : NonNeg x) : x.IsFinite := h.elim fun _ ⟨f, _, e⟩ => e ▸ f.isFinite

theorem NonNeg.relu (h : NonNeg x) : Bowsim.relu x = x := by
  obtain ⟨a, fits, _, rfl⟩ := h
  rw [fits.relu_eq]; congr 1; omega

theorem relu_one (condition : F.Condition1) : relu (1 : Fp F) = 1 :=
  NonNeg.relu ⟨_, fits_scale condition, by omega, one_units⟩

/-- A counter that adds a power of two `g` stalls at 2P·g, and never returns below `g`. -/
theorem counter_step (bits : 1 ≤ F.p) (power : TwoPower g) (room : 2 * F.binade * g < F.limit)
    (low : 0 ≤ a) (high : a ≤ 2 * F.binade * g) :
    Fits F (F.roundRatio (a + g) 1) ∧ g ≤ F.roundRatio (a + g) 1 ∧
      F.roundRatio (a + g) 1 ≤ 2 * F.binade * g := by
  have := power.pos
  have even : 2 ∣ F.binade := Nat.pow_dvd_pow 2 bits
  have l := le_roundRatio (F := F) (a := a + g) power.representable Nat.one_pos (by omega)
  have e : F.binade * (2 * g) = 2 * F.binade * g := by ac_rfl
  have h := roundRatio_le_mul (a := a + g) (t := F.binade) bits Nat.one_pos power.double (by omega)
    (by omega) (by omega)
  exact ⟨⟨F.representable_roundRatio .., by omega⟩, l, by omega⟩

end Bowsim.Fp
