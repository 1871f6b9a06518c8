import Bowsim.Proofs.Constructions.Failures

/-!
# Lemma 18: an injective encoding into half the range

In units, relu(x) is twice its rounded half, plus what the rounding lost, less what it gained. Only
the smallest floats lose or gain, and among those every difference is exact.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {a : Int}

/-- 2^emax is half of the first magnitude that overflows. -/
theorem exists_topPower (condition : F.Condition1) :
    ∃ top, Fits F top ∧ F.limit = 2 * top ∧ topPower F = ofUnits top := by
  have := condition.2
  have := condition.two_pow_q
  have exponent : F.maxExponent.toNat = 2 ^ (F.q - 1) - 1 := by
    have := Int.natCast_pow 2 (F.q - 1)
    simp only [Int.cast_ofNat_Int] at this
    unfold maxExponent; omega
  have limit : F.limit = 2 * (2 ^ F.maxExponent.toNat * F.scale) := by
    rw [exponent, limit, scale, ← Nat.pow_add, ← Nat.pow_succ']; congr 1; omega
  have := F.limit_pos
  refine ⟨(2 ^ F.maxExponent.toNat * F.scale : Nat),
    ⟨((TwoPower.two_pow _).mul F.twoPower_scale).representable, by omega⟩, by omega, ?_⟩
  rw [topPower, round_intCast, ofInt]; simp

/-- The steps to the parts of `a` units, which has a half `h` and an exact remainder `r`. -/
theorem Fits.exists_half (condition : F.Condition1) (fits : Fits F a) :
    ∃ h r, 0 ≤ h ∧ max a 0 = 2 * h + r ∧ 2 * r.natAbs ≤ F.limit ∧
      Fits F h ∧ Fits F (2 * h) ∧ Fits F r ∧ (F.round (1 / 2) * ofUnits a).IsFinite ∧
      let half := relu (F.round (1 / 2) * ofUnits a)
      half = ofUnits h ∧ 2 * half = ofUnits (2 * h) ∧
      relu (ofUnits a) - 2 * half = ofUnits r ∧ 2 * half - relu (ofUnits a) = ofUnits (-r) := by
  have := F.binade_pos
  have := fits.2
  have room : 8 * F.binade ≤ F.limit :=
    Nat.le_trans (Nat.mul_le_mul_left 8 (Nat.le_mul_of_pos_right _ F.scale_pos)) condition.le_limit
  have near := halving fits.1
  have := le_roundRatio (a := a) (b := 2) F.representable_zero (by omega)
  have := roundRatio_le (a := a) (b := 2) F.representable_zero (by omega)
  have rounded : Fits F (F.roundRatio a 2) := ⟨F.representable_roundRatio a 2, by omega⟩
  have half := rounded.max_zero
  have halved := (congrArg relu (fits.half_mul condition)).trans rounded.relu_eq
  have ⟨nonneg, small, close⟩ : 0 ≤ max (F.roundRatio a 2) 0 ∧
      2 * max (F.roundRatio a 2) 0 < F.limit ∧
      (max a 0 - 2 * max (F.roundRatio a 2) 0).natAbs ≤ 2 * F.binade := by omega
  have finite := fits.half_mul condition ▸ rounded.isFinite
  clear near rounded
  generalize max (F.roundRatio a 2) 0 = h at *
  have one := TwoPower.two_pow 0
  have double : Fits F (2 * h) :=
    ⟨Int.mul_comm h 2 ▸ representable_scaled half.1 one.double, by omega⟩
  have rest : Fits F (max a 0 - 2 * h) :=
    ⟨Int.mul_one (max a 0 - 2 * h) ▸ representable_mul one close, by omega⟩
  have doubled : 2 * ofUnits h = (ofUnits (2 * h) : Fp F) :=
    (fits_mul (t := 2) condition F.twoPower_scale (by omega) (by omega) (by omega)).mul_exact half
      (Int.mul_right_comm ..)
  refine ⟨h, _, nonneg, by omega, by omega, half, double, rest, finite, halved, ?_⟩
  rw [halved, doubled, fits.relu_eq, fits.max_zero.sub_eq double, double.sub_eq fits.max_zero,
    ← Int.neg_sub (max a 0), rest.1.roundRatio_eq, rest.negate.1.roundRatio_eq]
  exact ⟨rfl, rfl, rfl⟩

/-- The parts are the two sides of the remainder, and the half. -/
theorem Fits.exists_halvedParts (condition : F.Condition1) (fits : Fits F a) :
    ∃ h r, 0 ≤ h ∧ max a 0 = 2 * h + r ∧ 2 * r.natAbs ≤ F.limit ∧ 2 * h < F.limit ∧
      Fits F h ∧ Fits F r ∧
      halvedParts F (ofUnits a) = (ofUnits (max r 0), ofUnits (max (-r) 0), ofUnits h) := by
  obtain ⟨h, r, nonneg, sum, small, half, ⟨-, _⟩, rest, -, halved, -, lost, gained⟩ :=
    fits.exists_half condition
  refine ⟨h, r, nonneg, sum, small, by omega, half, rest, ?_⟩
  simp only [halvedParts]
  rw [lost, gained, halved, rest.relu_eq, rest.negate.relu_eq]

/-- The parts of x tell relu(x). -/
theorem Fits.max_eq_of_halvedParts {b : Int} (condition : F.Condition1) (ha : Fits F a)
    (hb : Fits F b) (same : halvedParts F (ofUnits a) = halvedParts F (ofUnits b)) :
    max a 0 = max b 0 := by
  obtain ⟨h, r, _, sum, -, -, half, rest, parts⟩ := ha.exists_halvedParts condition
  obtain ⟨k, s, _, sum', -, -, half', rest', parts'⟩ := hb.exists_halvedParts condition
  simp only [parts, parts', Prod.mk.injEq, half.inj half', rest.max_zero.inj rest'.max_zero,
    rest.negate.max_zero.inj rest'.negate.max_zero] at same
  omega

theorem Fits.le_iff {b : Int} (ha : Fits F a) (hb : Fits F b) :
    (ofUnits a : Fp F) ≤ ofUnits b ↔ a ≤ b := by
  simp [le_def, ha.place_eq, hb.place_eq]

end Fp
open Fp

/-- **Lemma 18**: the encoding is injective, and lies in [0, 2^emax]. -/
theorem halving_is_injective : HalvingIsInjective := by
  intro F x y condition ⟨hx, hy⟩
  obtain ⟨a, ha, rfl⟩ := hx.units
  obtain ⟨b, hb, rfl⟩ := hy.units
  refine ⟨Classical.or_iff_not_imp_right.mpr fun same => ?_, ?_⟩
  · simp only [neg_ofUnits, not_or, Classical.not_not] at same
    have := ha.max_eq_of_halvedParts condition hb same.1
    have := ha.negate.max_eq_of_halvedParts condition hb.negate same.2
    exact congrArg _ (by omega)
  obtain ⟨top, fits, _, e⟩ := exists_topPower condition
  obtain ⟨h, r, _, -, _, _, half, rest, parts⟩ := ha.exists_halvedParts condition
  have within {c : Int} (hc : Fits F c) (bounds : 0 ≤ c ∧ c ≤ top) :
      (0 : Fp F) ≤ ofUnits c ∧ ofUnits c ≤ topPower F := by
    rwa [e, zero_eq, fits_zero.le_iff hc, hc.le_iff fits]
  rw [parts]
  exact ⟨within rest.max_zero (by omega), within rest.negate.max_zero (by omega),
    within half (by omega)⟩

/-- **Lemma 18**: no step overflows. -/
theorem halving_stays_finite : HalvingStaysFinite := by
  intro F x condition finite
  obtain ⟨a, fits, rfl⟩ := finite.units
  obtain ⟨h, r, -, -, -, -, double, rest, halved, -, whole, lost, gained⟩ :=
    fits.exists_half condition
  exact ⟨halved, (congrArg IsFinite whole).mpr double.isFinite,
    (congrArg IsFinite lost).mpr rest.isFinite, (congrArg IsFinite gained).mpr rest.negate.isFinite⟩

end Bowsim
