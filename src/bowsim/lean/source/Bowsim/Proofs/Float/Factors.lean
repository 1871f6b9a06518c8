import Bowsim.Proofs.Float.One

/-!
# Factors that give 1, 1⁺ and 1⁺⁺

Lemma 17 and the second part of Lemma 23 of "On the Expressive Power of Floating-Point
Transformers". A float of (1, 2] is X / P, and one of [1/2, 1] is Y / 2P. Their product is X·Y / 2P
steps of 2^(−p), so a factor is found by dividing whole numbers.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {x : Fp F} {h X Y t : Int}

/-- A float of (1, 2] is X / P, with P < X ≤ 2P. -/
theorem exists_significand (condition : F.Condition1) (lower : 1 < x) (upper : x ≤ 2) :
    ∃ X : Int, F.binade < X ∧ X ≤ 2 * F.binade ∧ x = ofEpsilons X := by
  have positive := F.twoPower_epsilon.pos
  have low := lower.2.2
  have high := upper.2.2
  rw [one_eq condition, ofEpsilons, (fits_epsilons condition (by omega) (by omega)).place_eq] at low
  rw [show (2 : Fp F) = _ from ofInt_eq condition 2, ofEpsilons,
    (fits_epsilons condition (by omega) (by omega)).place_eq] at high
  obtain ⟨X, place⟩ := x.representable_place.dvd F.twoPower_epsilon (by omega)
  rw [Int.mul_comm] at place
  rw [place] at low high
  exact ⟨X, (Int.mul_lt_mul_right positive).mp low, (Int.mul_le_mul_right positive).mp high,
    by rw [ofEpsilons, ← place, ofUnits_place lower.2.1]⟩

/-- The float nearest to `Y` / 2P. -/
def ofHalfEpsilons (Y : Int) : Fp F := ofUnits (Y * (F.epsilon / 2))

theorem ofEpsilons_eq_half (condition : F.Condition1) (t : Int) :
    (ofEpsilons t : Fp F) = ofHalfEpsilons (2 * t) := by
  obtain ⟨h, _, double⟩ := condition.exists_half_epsilon
  rw [ofEpsilons, ofHalfEpsilons, double, Int.mul_ediv_cancel_left _ (by decide), Int.mul_comm 2 t,
    Int.mul_assoc]

/-- `Y` / 2P is a float of [0, 1], or is 1⁺. -/
def IsFactor (F : FloatFormat) (Y : Int) : Prop := 0 ≤ Y ∧ Y ≤ 2 * F.binade ∨ Y = 2 * F.binade + 2

theorem IsFactor.fits (condition : F.Condition1) (factor : IsFactor F Y) :
    Fits F (Y * (F.epsilon / 2)) := by
  obtain ⟨h, power, double⟩ := condition.exists_half_epsilon
  have := condition.four_epsilon_le
  have := F.binade_pos
  rw [show F.epsilon / 2 = h by omega]
  rcases factor with ⟨lower, upper⟩ | rfl
  · exact fits_mul condition power (by omega) lower upper
  · rw [show (2 * F.binade + 2) * h = (F.binade + 1) * F.epsilon by grind]
    exact fits_epsilons condition (by omega) (by omega)

theorem ofHalfEpsilons_le (condition : F.Condition1) (hX : IsFactor F X) (hY : IsFactor F Y)
    (le : X ≤ Y) : (ofHalfEpsilons X : Fp F) ≤ ofHalfEpsilons Y := by
  refine ⟨ofUnits_ne_nan, ofUnits_ne_nan, ?_⟩
  simp only [ofHalfEpsilons, (hX.fits condition).place_eq, (hY.fits condition).place_eq]
  exact Int.mul_le_mul_of_nonneg_right le (by have := F.twoPower_epsilon.pos; omega)

theorem ofHalfEpsilons_lt (condition : F.Condition1) (hX : IsFactor F X) (hY : IsFactor F Y)
    (less : X < Y) : (ofHalfEpsilons X : Fp F) < ofHalfEpsilons Y := by
  obtain ⟨h, power, double⟩ := condition.exists_half_epsilon
  refine ⟨ofUnits_ne_nan, ofUnits_ne_nan, ?_⟩
  simp only [ofHalfEpsilons, (hX.fits condition).place_eq, (hY.fits condition).place_eq]
  exact Int.mul_lt_mul_of_pos_right less (by have := power.pos; omega)

theorem one_eq_half (condition : F.Condition1) : (1 : Fp F) = ofHalfEpsilons (2 * F.binade) := by
  rw [one_eq condition, ofEpsilons_eq_half condition]

theorem round_half (condition : F.Condition1) : F.round (1 / 2) = ofHalfEpsilons F.binade := by
  obtain ⟨h, _, double⟩ := condition.exists_half_epsilon
  have parts : (1 / 2 : Rat).num = 1 ∧ (1 / 2 : Rat).den = 2 := by decide +kernel
  have : (1 : Int) * F.scale = F.binade * (F.epsilon / 2) * (2 : Nat) := by
    rw [condition.scale_eq, show F.epsilon / 2 = h by omega]; grind
  rw [round, parts.1, parts.2, this, ofRatio_eq, ofHalfEpsilons]
  exact (congrArg _ (F.roundRatio_mul _ 1 (k := 2) (by decide))).trans (ofRatio_eq ..).symm

/-- X / P ⊗ Y / 2P is t / P if X·Y is within P of 2P·t, or just P away and t is even. -/
theorem ofEpsilons_mul (condition : F.Condition1) (hX : 0 ≤ X ∧ X ≤ 2 * F.binade)
    (hY : IsFactor F Y) (range : F.binade ≤ t ∧ t ≤ 2 * F.binade)
    (edge : t = F.binade → 2 * (F.binade * t) ≤ X * Y)
    (above : 2 * (F.binade * t) + t % 2 ≤ X * Y + F.binade)
    (below : X * Y + t % 2 ≤ 2 * (F.binade * t) + F.binade) :
    (ofEpsilons X * ofHalfEpsilons Y : Fp F) = ofEpsilons t := by
  obtain ⟨h, half, double⟩ := condition.exists_half_epsilon
  have power := F.twoPower_epsilon
  have scale := condition.scale_eq
  have step := Int.mul_pos power.pos power.pos
  rw [ofEpsilons, ofHalfEpsilons,
    (fits_epsilons condition hX.1 (.inl hX.2)).mul_eq (hY.fits condition),
    show F.epsilon / 2 = h by omega, ofRatio_eq]
  have scaled {a b : Int} (le : a ≤ b) := Int.mul_le_mul_of_nonneg_right le (Int.le_of_lt step)
  have parity : t % 2 ≤ t % 2 * (F.epsilon * F.epsilon) := by
    rcases Int.emod_two_eq t with h | h <;> rw [h] <;> omega
  have product : 2 * (X * F.epsilon * (Y * h)) = X * Y * (F.epsilon * F.epsilon) := by grind
  have target : 2 * (t * F.epsilon * F.scale) = 2 * (F.binade * t) * (F.epsilon * F.epsilon) := by
    grind
  have width : F.epsilon * F.scale = F.binade * (F.epsilon * F.epsilon) := by grind
  have above := scaled above
  have below := scaled below
  simp only [Int.add_mul] at above below
  refine congrArg _ (Int.le_antisymm
    (roundRatio_le_mul condition.bits F.scale_pos power range.1 range.2 (by omega)) ?_)
  by_cases same : t = F.binade
  · have exact : F.Representable (t * F.epsilon) := representable_mul power (by omega)
    have := scaled (edge same)
    rw [← exact.roundRatio_eq, ← F.roundRatio_mul _ 1 F.scale_pos, Nat.one_mul]
    exact roundRatio_mono F.scale_pos (by omega)
  · exact mul_le_roundRatio condition.bits F.scale_pos power (by omega) range.2 (by omega)

/-- The greatest multiple of X up to `bound` is Y·X with P < Y ≤ 2P, for a suitable bound. -/
theorem exists_multiple {P bound : Int} (positive : 0 < X) (lower : X * (P + 1) ≤ bound)
    (upper : bound < X * (2 * P + 1)) :
    ∃ Y, P < Y ∧ Y ≤ 2 * P ∧ X * Y ≤ bound ∧ bound < X * Y + X := by
  rw [Int.mul_comm] at lower upper
  have := (Int.le_ediv_iff_mul_le positive).mpr lower
  have := (Int.ediv_lt_iff_lt_mul positive).mpr upper
  exact ⟨bound / X, by omega, by omega, Int.mul_ediv_self_le (by omega),
    Int.lt_mul_ediv_self_add positive⟩

/-- **Lemma 17**, first part: each x of (1, 2] has a y in (1/2, 1] with x ⊗ y = 1⁺. -/
theorem exists_mul_eq_one_next (condition : F.Condition1) (above : 1 < x) (below : x ≤ 2) :
    ∃ y, y.IsFinite ∧ F.round (1 / 2) < y ∧ y ≤ 1 ∧ x * y = (1 : Fp F).next := by
  obtain ⟨X, lower, upper, rfl⟩ := exists_significand condition above below
  have := condition.four_dvd_binade
  have ⟨Y, low, high, near⟩ : ∃ Y : Int, F.binade < Y ∧ Y ≤ 2 * F.binade ∧
      2 * (F.binade * (F.binade + 1)) < X * Y + F.binade ∧
      X * Y < 2 * (F.binade * (F.binade + 1)) + F.binade := by
    by_cases two : X = 2 * F.binade
    · exact ⟨F.binade + 1, by omega, by omega, by rw [two, Int.mul_assoc]; omega⟩
    have := Int.mul_le_mul_of_nonneg_right upper (show (0 : Int) ≤ F.binade + 1 by omega)
    have := Int.mul_le_mul_of_nonneg_right (Int.add_one_le_of_lt lower)
      (show (0 : Int) ≤ 2 * F.binade + 1 by omega)
    obtain ⟨Y, _⟩ := exists_multiple (X := X) (P := F.binade)
      (bound := 2 * (F.binade * (F.binade + 1)) + F.binade - 1) (by omega) (by grind) (by grind)
    exact ⟨Y, by omega⟩
  have factor : IsFactor F Y := .inl (by omega)
  rw [one_next condition, round_half condition, one_eq_half condition]
  exact ⟨_, (factor.fits condition).isFinite,
    ofHalfEpsilons_lt condition (.inl (by omega)) factor low,
    ofHalfEpsilons_le condition factor (.inl (by omega)) high,
    ofEpsilons_mul condition (by omega) factor (by omega) (by omega) (by omega) (by omega)⟩

/-- **Lemma 17**, second part: each x of (1, 2] has a z in (1/2, 1⁺] with x ⊗ z = 1⁺⁺. -/
theorem exists_mul_eq_one_next_next (condition : F.Condition1) (above : 1 < x) (below : x ≤ 2) :
    ∃ z, z.IsFinite ∧ F.round (1 / 2) < z ∧ z ≤ (1 : Fp F).next ∧ x * z = (1 : Fp F).next.next := by
  obtain ⟨X, lower, upper, rfl⟩ := exists_significand condition above below
  have := condition.four_dvd_binade
  have ⟨Y, low, high, near⟩ : ∃ Y : Int, F.binade < Y ∧ (Y ≤ 2 * F.binade ∨ Y = 2 * F.binade + 2) ∧
      2 * (F.binade * (F.binade + 2)) ≤ X * Y + F.binade ∧
      X * Y ≤ 2 * (F.binade * (F.binade + 2)) + F.binade := by
    by_cases least : X = F.binade + 1
    · exact ⟨2 * F.binade + 2, by omega, by omega, by subst least; grind⟩
    have := Int.mul_le_mul_of_nonneg_right upper (show (0 : Int) ≤ F.binade + 1 by omega)
    have := Int.mul_le_mul_of_nonneg_right (show F.binade + 2 ≤ X by omega)
      (show (0 : Int) ≤ 2 * F.binade + 1 by omega)
    obtain ⟨Y, _⟩ := exists_multiple (X := X) (P := F.binade)
      (bound := 2 * (F.binade * (F.binade + 2)) + F.binade) (by omega) (by grind) (by grind)
    exact ⟨Y, by omega⟩
  have factor : IsFactor F Y := by unfold IsFactor; omega
  rw [one_next_next condition, one_next condition, round_half condition,
    ofEpsilons_eq_half condition (_ + 1)]
  exact ⟨_, (factor.fits condition).isFinite,
    ofHalfEpsilons_lt condition (.inl (by omega)) factor low,
    ofHalfEpsilons_le condition factor (.inr (by omega)) (by omega),
    ofEpsilons_mul condition (by omega) factor (by omega) (by omega) (by omega) (by omega)⟩

/-- **Lemma 23**, second part: for p = 2, each x of (1, 2] has a y in [1/2, 1) with x ⊗ y = 1. -/
theorem exists_mul_eq_one (condition : F.Condition1) (narrow : F.p = 2) (above : 1 < x)
    (below : x ≤ 2) : ∃ y, y.IsFinite ∧ F.round (1 / 2) ≤ y ∧ y < 1 ∧ x * y = 1 := by
  obtain ⟨X, lower, upper, rfl⟩ := exists_significand condition above below
  have four : (F.binade : Int) = 4 := by rw [binade, narrow]; rfl
  have near : 32 ≤ X * (12 - X) ∧ X * (12 - X) ≤ 36 := by
    obtain rfl | rfl | rfl | rfl : X = 5 ∨ X = 6 ∨ X = 7 ∨ X = 8 := by omega
    all_goals decide
  have factor : IsFactor F (12 - X) := .inl (by omega)
  refine ⟨ofHalfEpsilons (12 - X), (factor.fits condition).isFinite, ?_, ?_, ?_⟩
  · exact round_half condition ▸ ofHalfEpsilons_le condition (.inl (by omega)) factor (by omega)
  · exact one_eq_half condition ▸ ofHalfEpsilons_lt condition factor (.inl (by omega)) (by omega)
  · rw [one_eq condition, four]
    apply ofEpsilons_mul condition (by omega) factor <;> omega

end Bowsim.Fp
