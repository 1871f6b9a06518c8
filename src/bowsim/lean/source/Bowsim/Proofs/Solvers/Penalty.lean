import Bowsim.Proofs.Basic.Sums
import Bowsim.Spec.Attention.Solvers.Skeleton

/-!
# Bounds on a sum of exponentials

Each uses only the four laws of exp.
-/

namespace Bowsim.Solvers
open Lean.Grind

/-- The penalty is a natural number `k` with `16 n ≤ 2 ^ k`. -/
theorem penalty_eq (n : Nat) [NeZero n] : ∃ k : Nat, penalty n = k ∧ 16 * n ≤ 2 ^ k := by
  have := Nat.pos_of_neZero n
  have := Nat.lt_log2_self (n := (16 * (n : Int) - 1).natAbs)
  exact ⟨(16 * (n : Int) - 1).natAbs.log2 + 1, if_neg (by omega), by omega⟩

theorem penalty_nonneg (n : Nat) [NeZero n] : 0 ≤ (penalty n : Rat) := by
  obtain ⟨k, whole, _⟩ := penalty_eq n
  exact Rat.intCast_nonneg.mpr (by omega)

variable {α : Type} [OrderedField α] [HasExp α] [ExpLaws α] {n : Nat}

theorem one_le_exp {x : α} (h : 0 ≤ x) : 1 ≤ exp x := ExpLaws.exp_zero (α := α) ▸ exp_le_exp h

theorem exp_le_one {x : α} (h : x ≤ 0) : exp x ≤ 1 := ExpLaws.exp_zero (α := α) ▸ exp_le_exp h

/-- `exp (-k) ≤ 2⁻ᵏ`. -/
theorem two_pow_mul_exp_le (k : Nat) : ofRat α (2 ^ k : Nat) * exp (-ofRat α k) ≤ 1 := by
  induction k with
  | zero =>
    simp only [Nat.pow_zero, Rat.natCast_ofNat, ofRat_ofNat, Semiring.one_mul]
    exact exp_le_one (by grind)
  | succ k ih =>
    have halves := ExpLaws.two_mul_exp_le (-(ofRat α k + 1))
    rw [show -(ofRat α k + 1) + 1 = -ofRat α k by grind] at halves
    have nonneg := (ofRat_le_ofRat (α := α) 0 (2 ^ k : Nat)).mpr Rat.natCast_nonneg
    have := OrderedRing.mul_le_mul_of_nonneg_left halves (ofRat_ofNat (α := α) 0 ▸ nonneg)
    simp only [Nat.pow_succ, Rat.natCast_mul, Rat.natCast_add, Rat.natCast_ofNat, ofRat_mul,
      ofRat_add, ofRat_ofNat]
    rw [Semiring.mul_assoc]
    exact Std.le_trans this ih

/-- `n` scores at the penalty have a mass of at most 1/16. -/
theorem total_exp_penalty [NeZero n] : 16 * (total n fun _ => exp (-ofRat α (penalty n))) ≤ 1 := by
  obtain ⟨k, whole, enough⟩ := penalty_eq n
  have cast := (ofRat_le_ofRat (α := α) _ _).mpr (Rat.natCast_le_natCast.mpr enough)
  rw [Rat.natCast_mul, ofRat_mul, Rat.natCast_ofNat, ofRat_ofNat] at cast
  rw [total_const, whole, Rat.intCast_natCast, ← Semiring.mul_assoc]
  exact Std.le_trans (OrderedRing.mul_le_mul_of_nonneg_right cast (exp_nonneg _))
    (two_pow_mul_exp_le k)

/-- If every score is penalised, the mass is at most 1/16. -/
theorem total_exp_small [NeZero n] {s : Fin n → α} (low : ∀ j, s j ≤ -ofRat α (penalty n)) :
    (total n fun j => exp (s j)) ≤ ofRat α (1 / 16) := by
  simp only [ofRat_div, ofRat_ofNat]
  have := total_le_total fun j => exp_le_exp (low j)
  have := total_exp_penalty (α := α) (n := n)
  grind

omit [HasExp α] [ExpLaws α] in
private theorem total_indicator (i : Fin n) : (total n fun j => if j = i then (1 : α) else 0) = 1 := by
  rw [total_single _ i fun _ other => if_neg other, if_pos rfl]

/-- If one score is at most 0 and the others are penalised, the mass is at most 17/16. -/
theorem total_exp_near_one [NeZero n] {s : Fin n → α} (i : Fin n) (own : s i ≤ 0)
    (low : ∀ j, j ≠ i → s j ≤ -ofRat α (penalty n)) :
    (total n fun j => exp (s j)) ≤ ofRat α (17 / 16) := by
  simp only [ofRat_div, ofRat_ofNat]
  have each (j : Fin n) : exp (s j) ≤ (if j = i then 1 else 0) + exp (-ofRat α (penalty n)) := by
    have := exp_le_one own
    have := exp_nonneg (-ofRat α (penalty n))
    have := fun other => exp_le_exp (low j other)
    grind
  have bound := total_le_total each
  rw [total_add, total_indicator] at bound
  have := total_exp_penalty (α := α) (n := n)
  grind

/-- One score of at least 0 gives a mass of at least 1. -/
theorem one_le_total_exp {s : Fin n → α} (j : Fin n) (h : 0 ≤ s j) :
    ofRat α 1 ≤ total n fun j => exp (s j) := by
  rw [ofRat_ofNat]
  exact Std.le_trans (one_le_exp h) (le_total_of_nonneg (fun j => exp_nonneg (s j)) j)

/-- Two scores of at least 0 give a mass of at least 2. -/
theorem two_le_total_exp {s : Fin n → α} {i j : Fin n} (differ : i ≠ j) (hi : 0 ≤ s i)
    (hj : 0 ≤ s j) : ofRat α 2 ≤ total n fun j => exp (s j) := by
  rw [ofRat_ofNat]
  have each (k : Fin n) : (if k = i then 1 else 0) + (if k = j then 1 else 0) ≤ exp (s k) := by
    have := one_le_exp hi
    have := one_le_exp hj
    have := exp_nonneg (s k)
    grind
  have bound := total_le_total each
  rw [total_add, total_indicator, total_indicator] at bound
  grind

end Bowsim.Solvers
