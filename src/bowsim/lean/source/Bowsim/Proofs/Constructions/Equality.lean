import Bowsim.Proofs.Constructions.Sums
import Bowsim.Spec.Constructions.Lemmas

/-!
# The distance between two floats

The first step of the equality test (Lemma 19): relu(x ⊖ c) ⊕ relu(c ⊖ x), with x and c halved
where c is large, is finite, and is 0 only if x = c.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {a b : Int} {x c : Fp F}

/-- Halving is exact except among the smallest floats. -/
theorem halving (rep : F.Representable a) :
    2 * F.roundRatio a 2 = a ∨
      a.natAbs < 2 * F.binade ∧ (F.roundRatio a 2).natAbs ≤ F.binade := by
  obtain ⟨t, e⟩ := Int.ofNat_dvd_left.mpr rep
  have lt : a.natAbs < 2 * F.binade * _ := F.lt_mul_spacing a.natAbs
  rcases (F.twoPower_spacing a.natAbs).one_or_double with one | ⟨s, power, double⟩
  · rw [show F.spacing a.natAbs = 1 by omega] at lt
    have bound := F.twoPower_binade.representable (F := F)
    have := roundRatio_le (a := a) (b := 2) bound (by omega) (by omega)
    have := le_roundRatio (a := a) (b := 2) bound.neg (by omega) (by omega)
    omega
  · generalize F.spacing a.natAbs = S at *
    rw [e, Int.natAbs_mul, Int.natAbs_natCast, Nat.mul_comm S] at lt
    have half := representable_mul (F := F) power (Nat.le_of_lt (Nat.lt_of_mul_lt_mul_right lt))
    rw [double, Int.mul_assoc, Int.mul_comm s] at e
    have := roundRatio_le (a := a) (b := 2) half (by omega) (by omega)
    have := le_roundRatio (a := a) (b := 2) half (by omega) (by omega)
    omega

/-- The last spacing `g` is at least 4. A finite float is `g` from the limit, and less than half of
`g` more is absorbed. -/
theorem headroom (condition : F.Condition1) : ∃ g : Int, 4 * F.scale ≤ g ∧ 2 * g ≤ F.limit ∧
    (∀ a, Fits F a → a.natAbs + g ≤ F.limit) ∧
    ∀ a : Int, 2 * a.natAbs + g < 2 * F.limit → Fits F (F.roundRatio a 1) := by
  obtain ⟨g, power, limit, spacing⟩ := exists_last_spacing condition
  have P := F.binade_pos
  have pos := power.pos
  refine ⟨g, (Int.mul_le_mul_left (a := 2 * F.binade) (by omega)).mp ?_, ?_,
    fun a fits => ?_, fun a h => ?_⟩
  · have := condition.le_limit
    rw [← limit, show (2 * F.binade * (4 * F.scale) : Int) = 8 * (F.binade * F.scale : Nat) by
      clear limit spacing this; grind]; omega
  · exact limit ▸ Int.mul_le_mul_of_nonneg_right (by omega) (by omega)
  · have := fits.natAbs.1.le_or_le (t := 2 * F.binade - 1) power (.inr (by omega))
    have := fits.2
    rw [Int.sub_mul] at *; omega
  · have up := limit_le_roundRatio_iff (a := a) condition Nat.one_pos
    have down := limit_le_roundRatio_iff (a := -a) condition Nat.one_pos
    rw [roundRatio_neg] at down
    exact ⟨F.representable_roundRatio .., by omega⟩

/-- The product with 1/2, in units. -/
theorem Fits.half_mul (condition : F.Condition1) (fits : Fits F a) :
    F.round (1 / 2) * ofUnits a = ofUnits (F.roundRatio a 2) := by
  obtain ⟨h, _, double⟩ := condition.exists_half_epsilon
  rw [round_half condition, ofHalfEpsilons,
    (IsFactor.fits condition (.inl (by omega))).mul_eq fits, ← ofRatio_eq,
    show F.epsilon / 2 = h by omega]
  refine ofRatio_congr F.scale_pos (by omega) ?_
  rw [condition.scale_eq, double]; simp only [Int.cast_ofNat_Int]; ac_rfl

/-- What a test against `c` scales by: 1/2, where x ⊖ c could overflow. -/
def testScale (c : Fp F) : Fp F := if -2 < c ∧ c < 2 then 1 else F.round (1 / 2)

theorem isFinite_testScale (condition : F.Condition1) (c : Fp F) : (testScale c).IsFinite := by
  unfold testScale; split
  · exact isFinite_one condition
  · exact round_half condition ▸ (IsFactor.fits condition (.inl (by omega))).isFinite

theorem testScale_ofUnits (condition : F.Condition1) (hb : Fits F b) :
    testScale (ofUnits b : Fp F) = if b.natAbs < 2 * F.scale then 1 else F.round (1 / 2) := by
  have := F.binade_pos
  have two : Fits F (2 * F.scale) :=
    fits_mul condition F.twoPower_scale (by omega) (by omega) (by omega)
  rw [testScale, show (2 : Fp F) = ofUnits (2 * F.scale) from rfl, neg_ofUnits]
  simp only [two.negate.lt_iff hb, hb.lt_iff two]
  exact ite_cond_congr (propext (by omega))

/-- The scaled x and c are equal only if x and c are, and their difference is finite. -/
theorem scaled_pair (condition : F.Condition1) (hx : x.IsFinite) (hc : c.IsFinite) :
    ∃ u v, Fits F u ∧ Fits F v ∧ Fits F (F.roundRatio (u - v) 1) ∧ (u = v ↔ x = c) ∧
      testScale c * x = ofUnits u ∧ testScale c * c = ofUnits v := by
  obtain ⟨a, ha, rfl⟩ := hx.units
  obtain ⟨b, hb, rfl⟩ := hc.units
  obtain ⟨g, wide, narrow, room, absorbs⟩ := headroom condition
  have := room a ha
  have := room b hb
  rw [testScale_ofUnits condition hb, ha.inj hb]
  split
  · exact ⟨a, b, ha, hb, absorbs _ (by omega), .rfl, Fp.one_mul condition hx,
      Fp.one_mul condition hc⟩
  · obtain ⟨h, power, double⟩ := condition.exists_half_epsilon
    have : (F.binade : Int) * 2 ≤ F.scale :=
      condition.scale_eq ▸ Int.mul_le_mul_of_nonneg_left (by have := power.pos; omega) (by omega)
    have := F.binade_pos
    have := halving ha.1
    have := halving hb.1
    exact ⟨_, _, ⟨F.representable_roundRatio a 2, by omega⟩,
      ⟨F.representable_roundRatio b 2, by omega⟩, absorbs _ (by omega),
        ⟨by omega, fun e => e ▸ rfl⟩,
      ha.half_mul condition, hb.half_mul condition⟩

theorem excess_eq (x c : Fp F) : excess F x c = relu (testScale c * x + -(testScale c * c)) := rfl

/-- The second half of a distance, as its neuron computes it. -/
theorem excess_neg (condition : F.Condition1) (hx : x.IsFinite) (hc : c.IsFinite) :
    excess F (-x) (-c) = relu (-testScale c * x + testScale c * c) := by
  have scale := isFinite_testScale condition c
  have same : testScale (-c) = testScale c := by
    obtain ⟨b, hb, rfl⟩ := hc.units
    rw [neg_ofUnits, testScale_ofUnits condition hb, testScale_ofUnits condition hb.negate,
      Int.natAbs_neg]
  have sign {y : Fp F} (h : y.IsFinite) : testScale c * -y = -(testScale c * y) := by
    rw [Fp.mul_comm, Fp.neg_mul h scale, Fp.mul_comm]
  rw [excess_eq, same, sign hx, sign hc, Fp.neg_neg, Fp.neg_mul scale hx]

/-- The two excesses are the two parts of one finite difference, which is 0 only if x = c. -/
theorem exists_difference (condition : F.Condition1) (hx : x.IsFinite) (hc : c.IsFinite) :
    ∃ r, Fits F r ∧ (r = 0 ↔ x = c) ∧ excess F x c = ofUnits (max r 0) ∧
      excess F (-x) (-c) = ofUnits (max (-r) 0) := by
  obtain ⟨u, v, hu, hv, fits, same, scaled, scaled'⟩ := scaled_pair condition hx hc
  have sign := sign_roundRatio (F := F) (u - v)
  refine ⟨_, fits, by rw [← same]; omega, ?_, ?_⟩
  · rw [excess_eq, scaled, scaled', ← fits.relu_eq, ← hu.sub_eq hv]; rfl
  · rw [excess_neg condition hx hc, Fp.neg_mul (isFinite_testScale condition c) hx, scaled, scaled',
      Fp.add_comm, ← fits.negate.relu_eq, ← roundRatio_neg, Int.neg_sub, ← hv.sub_eq hu]
    rfl

theorem isFinite_excess (condition : F.Condition1) (hx : x.IsFinite) (hc : c.IsFinite) :
    (excess F x c).IsFinite :=
  have ⟨_, fits, _, e, _⟩ := exists_difference condition hx hc
  e ▸ fits.max_zero.isFinite

/-- |x ⊖ c|, or half of it. -/
abbrev gap (x c : Fp F) : Fp F := excess F x c + excess F (-x) (-c)

/-- The distance is finite and not negative, and is 0 only if x = c. -/
theorem exists_gap (condition : F.Condition1) (hx : x.IsFinite) (hc : c.IsFinite) :
    ∃ D, Fits F D ∧ 0 ≤ D ∧ (D = 0 ↔ x = c) ∧ gap x c = ofUnits D := by
  obtain ⟨r, fits, same, up, down⟩ := exists_difference condition hx hc
  refine ⟨r.natAbs, fits.natAbs, by omega, by rw [← same]; omega, ?_⟩
  rw [gap, up, down, fits.max_zero.add_eq fits.negate.max_zero]
  congr 1; omega

theorem nonneg_gap (condition : F.Condition1) (hx : x.IsFinite) (hc : c.IsFinite) :
    NonNeg (gap x c) :=
  have ⟨D, fits, nonneg, _, e⟩ := exists_gap condition hx hc
  ⟨D, fits, nonneg, e⟩

/-- The second step of the test: relu(ω ⊖ distance) is ω or 0. -/
theorem relu_smallest_sub_gap (condition : F.Condition1) (hx : x.IsFinite) (hc : c.IsFinite) :
    relu (F.smallest - gap x c) = if x = c then F.smallest else 0 := by
  obtain ⟨D, fits, nonneg, same, e⟩ := exists_gap condition hx hc
  have one := fits_one condition
  simp only [e, smallest, ← same]
  split
  · subst D
    rw [one.sub_eq fits, Int.sub_zero, one.1.roundRatio_eq, one.relu_eq]; rfl
  · exact one.relu_sub_of_le fits (by omega)

end Bowsim.Fp
