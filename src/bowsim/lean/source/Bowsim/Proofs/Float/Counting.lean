import Bowsim.Proofs.Float.One
import Bowsim.Proofs.Float.Saturation

/-!
# Counting with copies of 1⁺

Lemma 13 of "On the Expressive Power of Floating-Point Transformers". The ceiling of 1⁺ is 4P, and
3P − 1 copies reach it. Here we show that fewer do not, so each of these additions changes the sum.
-/

namespace Bowsim
namespace FloatFormat
variable {F : FloatFormat} {m n : Nat}

/-- The sum of `n` copies of 1⁺, in units. -/
def tally (F : FloatFormat) (n : Nat) : Int := F.walk (F.scale + F.epsilon) 0 n

theorem representable_one_next (condition : F.Condition1) :
    F.Representable (F.scale + F.epsilon) := by
  have := F.binade_pos
  rw [show F.scale + F.epsilon = (F.binade + 1) * F.epsilon by grind [condition.scale_eq]]
  exact representable_mul F.twoPower_epsilon (by omega)

theorem tally_mono (le : m ≤ n) : F.tally m ≤ F.tally n :=
  walk_le_walk F.representable_zero (by have := F.twoPower_epsilon.pos; omega) le

/-- Up to 2P, the sum of n copies is at most n + 1: from 4 on, the last bit of 1⁺ is lost. -/
theorem tally_le_succ (condition : F.Condition1) (lower : 2 ≤ n) (upper : n < 2 * F.binade) :
    F.tally n ≤ (n + 1) * F.scale := by
  have := condition.four_epsilon_le
  have positive := F.twoPower_epsilon.pos
  induction lower with
  | refl =>
    rw [tally, walk]
    refine advance_le (representable_mul F.twoPower_scale (by omega)) ?_
    simp only [walk, advance, Int.zero_add, (representable_one_next condition).roundRatio_eq]
    omega
  | @step n lower ih =>
    have lower : 2 ≤ n := lower
    have ih := ih (by omega)
    have four := Int.mul_le_mul_of_nonneg_right (show (4 : Int) ≤ n + 2 by omega)
      (Int.natCast_nonneg F.scale)
    have coarse : F.Coarse (2 * (2 * F.epsilon)) ((n + 2) * F.scale) :=
      .inl (by grind [condition.scale_eq])
    have stuck := coarse.stuck (x := F.epsilon) F.twoPower_epsilon.double.double
      (representable_mul F.twoPower_scale (by omega)) (by omega) (by omega)
    exact stuck ▸ roundRatio_mono Nat.one_pos (by unfold tally at ih; grind)

/-- From 2P on, each copy adds at most 2. -/
theorem tally_le_double (condition : F.Condition1) (upper : n ≤ F.binade) :
    F.tally (2 * F.binade - 1 + n) ≤ (F.binade + n) * (2 * F.scale) := by
  have := condition.four_epsilon_le
  have := condition.four_dvd_binade
  have := F.binade_pos
  induction n with
  | zero =>
    have := tally_le_succ (n := 2 * F.binade - 1) condition (by omega) (by omega)
    rw [show ((2 * F.binade - 1 : Nat) + 1 : Int) = 2 * F.binade by omega] at this
    grind
  | succ n ih =>
    have ih := ih (by omega)
    refine advance_le (s := F.tally (2 * F.binade - 1 + n))
      (representable_mul F.twoPower_scale.double (by omega)) (by grind)

theorem tally_eq_ceiling (condition : F.Condition1) (many : 3 * F.binade - 1 ≤ n) :
    F.tally n = F.binade * (2 * (2 * F.scale)) := by
  have := condition.four_epsilon_le
  have := F.twoPower_epsilon.pos
  have ceiling := isCeiling_of_lt F.twoPower_scale (representable_one_next condition) (by omega)
    (by omega)
  rw [tally, walk_eq_of_stuck (ceiling.stuck_of_nonneg F.representable_zero (Int.le_refl 0)) many]
  exact ceiling.walk_eq (Int.le_refl 0) (Int.le_of_lt ceiling.power.pos)

/-- Each of the first 3P − 1 additions raises the sum. -/
theorem tally_lt (condition : F.Condition1) (less : m < n) (few : m < 3 * F.binade - 1) :
    F.tally m < F.tally n := by
  refine Int.lt_of_lt_of_le (Int.not_le.mp fun le => ?_) (tally_mono less)
  have stuck : F.tally (3 * F.binade - 1) = F.tally m :=
    walk_eq_of_stuck (Int.le_antisymm le (tally_mono (Nat.le_succ m))) (by omega)
  have top := tally_eq_ceiling condition (Nat.le_refl _)
  have short := Int.le_trans (tally_mono (m := m) (by omega))
    (tally_le_double (n := F.binade - 1) condition (by omega))
  rw [show ((F.binade - 1 : Nat) : Int) = F.binade - 1 by omega] at short
  have := F.scale_pos
  grind

theorem fits_tally (condition : F.Condition1) (n : Nat) : Fp.Fits F (F.tally n) := by
  have lower : 0 ≤ F.tally n := tally_mono (Nat.zero_le n)
  have upper := tally_mono (F := F) (Nat.le_add_right n (3 * F.binade - 1))
  rw [tally_eq_ceiling (n := n + _) condition (by omega),
    show (F.binade * (2 * (2 * F.scale)) : Int) = 4 * (F.binade * F.scale : Nat) by grind] at upper
  have := condition.le_limit
  have := F.limit_pos
  exact ⟨F.representable_zero.walk n, by omega⟩

end FloatFormat

namespace Fp
open FloatFormat
variable {F : FloatFormat} {m n : Nat}

theorem addCopies_one_next (condition : F.Condition1) (n : Nat) :
    addCopies 0 (1 : Fp F).next n = ofUnits (F.tally n) := by
  have := F.binade_pos
  have := F.twoPower_epsilon.pos
  have fits := fits_epsilons (t := F.binade + 1) condition (by omega) (by omega)
  rw [one_next condition, ofEpsilons, zero_eq]
  rw [Int.add_mul, Int.one_mul, ← condition.scale_eq] at fits ⊢
  exact addCopies_ofUnits fits_zero fits (by omega) n

/-- **Lemma 13**, first part: the sums of 0 to 3·2^p − 1 copies of 1⁺ increase strictly. -/
theorem addCopies_one_next_lt (condition : F.Condition1) (less : m < n)
    (few : n ≤ 3 * 2 ^ F.p - 1) :
    addCopies 0 (1 : Fp F).next m < addCopies 0 (1 : Fp F).next n := by
  simp only [addCopies_one_next condition, lt_def, (fits_tally condition _).place_eq]
  exact ⟨ofUnits_ne_nan, ofUnits_ne_nan, tally_lt condition less (Nat.lt_of_lt_of_le less few)⟩

/-- So they are distinct. -/
theorem addCopies_one_next_inj (condition : F.Condition1) (hm : m ≤ 3 * 2 ^ F.p - 1)
    (hn : n ≤ 3 * 2 ^ F.p - 1)
    (same : addCopies 0 (1 : Fp F).next m = addCopies 0 (1 : Fp F).next n) :
    m = n := by
  have := fun less => (addCopies_one_next_lt (m := m) condition less hn).2.2
  have := fun less => (addCopies_one_next_lt (m := n) condition less hm).2.2
  have := congrArg place same
  omega

/-- **Lemma 13**, second part: from 3·2^p − 1 copies on, the sum is 2^(p+2), which is finite. -/
theorem addCopies_one_next_eq (condition : F.Condition1) (many : 3 * 2 ^ F.p - 1 ≤ n) :
    addCopies 0 (1 : Fp F).next n = ofInt (4 * F.binade) ∧ Fits F (4 * F.binade * F.scale) := by
  have value : F.tally n = 4 * F.binade * F.scale := by rw [tally_eq_ceiling condition many]; grind
  rw [addCopies_one_next condition, ofInt, ← value]
  exact ⟨rfl, fits_tally condition n⟩

end Fp
end Bowsim
