import Bowsim.Proofs.Float.Place

/-!
# The number 1 and its neighbours

Condition 1 leaves room on both sides of 1: the floats down to 1/2 are normal, and those up to
2^(p+2) are finite. Around 1, floats are written as a significand times a power of two.
-/

namespace Bowsim
namespace FloatFormat
variable {F : FloatFormat}

/-- 1⁺ − 1 = 2^(−p), in units. -/
def epsilon (F : FloatFormat) : Int := (2 ^ (2 ^ (F.q - 1) - 2) : Nat)

theorem twoPower_epsilon (F : FloatFormat) : TwoPower F.epsilon := .two_pow _

theorem twoPower_scale (F : FloatFormat) : TwoPower F.scale := .two_pow _

namespace Condition1

theorem bits (condition : F.Condition1) : 1 ≤ F.p := Nat.le_of_succ_le condition.1

theorem four_dvd_binade (condition : F.Condition1) : 4 ∣ F.binade := Nat.pow_dvd_pow 2 condition.1

theorem two_pow_q (condition : F.Condition1) : 2 ^ F.q = 2 * 2 ^ (F.q - 1) := by
  have := condition.2
  cases q : F.q <;> simp only [q, Nat.add_sub_cancel] at * <;> omega

theorem scale_eq (condition : F.Condition1) : F.scale = F.binade * F.epsilon := by
  have := condition.2
  rw [epsilon, ← Int.natCast_mul, binade, ← Nat.pow_add, scale]
  congr 2
  omega

theorem four_epsilon_le (condition : F.Condition1) : 4 * F.epsilon ≤ F.scale := by
  have := condition.four_dvd_binade
  have := F.binade_pos
  exact condition.scale_eq ▸ Int.mul_le_mul_of_nonneg_right (by omega) (Int.natCast_nonneg _)

/-- The floats just below 1 are half as far apart as those above. -/
theorem exists_half_epsilon (condition : F.Condition1) : ∃ h, TwoPower h ∧ F.epsilon = 2 * h := by
  have := condition.2
  refine ⟨_, .two_pow (2 ^ (F.q - 1) - 3), ?_⟩
  rw [epsilon, show 2 ^ (F.q - 1) - 2 = 2 ^ (F.q - 1) - 3 + 1 by omega]
  omega

/-- Overflow is not before 2^(p+3). -/
theorem le_limit (condition : F.Condition1) : 8 * (F.binade * F.scale) ≤ F.limit := by
  have := condition.2
  have := condition.two_pow_q
  rw [binade, scale, show 8 = 2 ^ 3 from rfl, ← Nat.pow_add, ← Nat.pow_add]
  exact Nat.pow_le_pow_right (by decide) (by omega)

end Condition1
end FloatFormat

namespace Fp
open FloatFormat
variable {F : FloatFormat} {a g t : Int} {b : Nat}

theorem fits_mul (condition : F.Condition1) (power : TwoPower g) (small : g ≤ 2 * F.scale)
    (lower : 0 ≤ t) (upper : t ≤ 2 * F.binade) : Fits F (t * g) := by
  refine ⟨representable_mul power (by omega), ?_⟩
  have := Int.mul_le_mul upper small (Int.le_of_lt power.pos) (by omega)
  have := Int.mul_nonneg lower (Int.le_of_lt power.pos)
  have := condition.le_limit
  have := F.limit_pos
  have : (2 * F.binade * (2 * F.scale) : Int) = 4 * (F.binade * F.scale : Nat) := by grind
  omega

/-- The next float up has the next significand. -/
theorem next_mul (condition : F.Condition1) (power : TwoPower g) (small : g ≤ 2 * F.scale)
    (lower : F.binade ≤ t) (upper : t < 2 * F.binade) :
    (ofUnits (t * g) : Fp F).next = ofUnits ((t + 1) * g) := by
  have positive := power.pos
  rw [(fits_mul condition power small (by omega) (by omega)).next_eq
    (Int.mul_nonneg (by omega) (by omega)), spacing_eq power
    (Int.mul_le_mul_of_nonneg_right lower (by omega)) (Int.mul_lt_mul_of_pos_right upper positive),
    Int.add_mul, Int.one_mul]

/-- The float nearest to `t` × 2^(−p). -/
def ofEpsilons (t : Int) : Fp F := ofUnits (t * F.epsilon)

theorem ofInt_eq (condition : F.Condition1) (n : Int) :
    (ofInt n : Fp F) = ofEpsilons (n * F.binade) := by
  rw [ofInt, ofEpsilons, condition.scale_eq, Int.mul_assoc]

theorem one_eq (condition : F.Condition1) : (1 : Fp F) = ofEpsilons F.binade :=
  (ofInt_eq condition 1).trans (by rw [Int.one_mul])

theorem fits_epsilons (condition : F.Condition1) (lower : 0 ≤ t)
    (upper : t ≤ 2 * F.binade ∨ t ≤ 4 * F.binade ∧ 2 ∣ t) : Fits F (t * F.epsilon) := by
  have := condition.four_epsilon_le
  rcases upper with upper | ⟨upper, s, rfl⟩
  · exact fits_mul condition F.twoPower_epsilon (by omega) lower upper
  · rw [Int.mul_comm 2, Int.mul_assoc]
    exact fits_mul condition F.twoPower_epsilon.double (by omega) (by omega) (by omega)

/-- From 1 to 2, floats are 2^(−p) apart. -/
theorem next_ofEpsilons (condition : F.Condition1) (lower : F.binade ≤ t)
    (upper : t < 2 * F.binade) :
    (ofEpsilons t : Fp F).next = ofEpsilons (t + 1) :=
  next_mul condition F.twoPower_epsilon (by have := condition.four_epsilon_le; omega) lower upper

/-- From 2 to 4, floats are 2 × 2^(−p) apart. -/
theorem next_ofEpsilons_of_two_le (condition : F.Condition1) (even : 2 ∣ t)
    (lower : 2 * F.binade ≤ t) (upper : t < 4 * F.binade) :
    (ofEpsilons t : Fp F).next = ofEpsilons (t + 2) := by
  obtain ⟨s, rfl⟩ := even
  have := condition.four_epsilon_le
  have := next_mul (t := s) condition F.twoPower_epsilon.double (by omega) (by omega) (by omega)
  simp only [ofEpsilons]
  rwa [show 2 * s * F.epsilon = s * (2 * F.epsilon) by grind,
    show (2 * s + 2) * F.epsilon = (s + 1) * (2 * F.epsilon) by grind]

theorem one_next (condition : F.Condition1) : (1 : Fp F).next = ofEpsilons (F.binade + 1) := by
  rw [one_eq condition, next_ofEpsilons condition (by omega) (by have := F.binade_pos; omega)]

theorem one_next_next (condition : F.Condition1) :
    (1 : Fp F).next.next = ofEpsilons (F.binade + 2) := by
  have := condition.four_dvd_binade
  have := F.binade_pos
  rw [one_next condition, next_ofEpsilons condition (by omega) (by omega), Int.add_assoc]
  rfl

/-- From 2 to 4, an odd multiple of 2^(−p) is a tie, which goes to the multiple of 4 beside it. -/
theorem ofEpsilons_tie (condition : F.Condition1) (four : 4 ∣ t) (lower : 2 * F.binade ≤ a)
    (upper : t ≤ 4 * F.binade) (beside : a = t + 1 ∨ a = t - 1) :
    (ofEpsilons a : Fp F) = ofEpsilons t := by
  obtain ⟨s, rfl⟩ := four
  have := condition.four_dvd_binade
  have positive := F.twoPower_epsilon.pos
  have power := F.twoPower_epsilon.double
  rw [ofEpsilons, ofUnits, ofRatio_eq, ofEpsilons,
    show 4 * s * F.epsilon = 2 * s * (2 * F.epsilon) by grind]
  refine congrArg _ (Int.le_antisymm
    (roundRatio_le_mul condition.bits Nat.one_pos power (by omega) (by omega) ?_) ?_)
  · rcases beside with rfl | rfl <;> grind
  rcases beside with rfl | rfl
  · have exact : F.Representable (2 * s * (2 * F.epsilon)) := representable_mul power (by omega)
    exact exact.roundRatio_eq ▸ roundRatio_mono Nat.one_pos (by grind)
  · exact mul_le_roundRatio condition.bits Nat.one_pos power (by omega) (by omega) (by grind)

end Fp
end Bowsim
