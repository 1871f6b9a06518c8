import Bowsim.Proofs.Problems.Rows
import Bowsim.Spec.Similarity.Problems.Amplification

/-!
# Kronecker powers raise inner products, cosines and their ratios to a power
-/

namespace Bowsim.Problems
open Lean.Grind

variable {α : Type} [OrderedField α] {l q : Nat} {x y : α} {v w : Vec α l}

/-! ## Powers of numbers -/

theorem product_const (x : α) : (product q fun _ => x) = x ^ q := by
  induction q with
  | zero => exact (Semiring.pow_zero x).symm
  | succ q ih => rw [product_succ, ih, Semiring.pow_succ]

theorem quotient_pow (x y : α) : (x / y) ^ q = x ^ q / y ^ q := by
  induction q with
  | zero => grind
  | succ q ih =>
    simp only [Semiring.pow_succ, ih]
    simp only [Field.div_eq_mul_inv, Field.inv_mul]
    grind

theorem ofRat_pow (t : Rat) : ofRat α (t ^ q) = ofRat α t ^ q := by
  induction q with
  | zero => rw [Rat.pow_zero, Semiring.pow_zero, ofRat_ofNat]
  | succ q ih => rw [Rat.pow_succ, Semiring.pow_succ, ofRat_mul, ih]

theorem power_nonneg (nonneg : 0 ≤ x) : 0 ≤ x ^ q := by
  induction q with
  | zero => grind
  | succ q ih => exact Semiring.pow_succ x q ▸ OrderedRing.mul_nonneg ih nonneg

theorem power_pos (positive : 0 < x) : 0 < x ^ q := by
  induction q with
  | zero => grind
  | succ q ih => exact Semiring.pow_succ x q ▸ OrderedRing.mul_pos ih positive

theorem power_le_power (nonneg : 0 ≤ x) (le : x ≤ y) : x ^ q ≤ y ^ q := by
  induction q with
  | zero => simp only [Semiring.pow_zero, Std.le_refl]
  | succ q ih =>
    rw [Semiring.pow_succ, Semiring.pow_succ]
    exact Std.le_trans (OrderedRing.mul_le_mul_of_nonneg_right ih nonneg)
      (OrderedRing.mul_le_mul_of_nonneg_left le (power_nonneg (Std.le_trans nonneg le)))

theorem power_le_power_iff [NeZero q] (hx : 0 ≤ x) (hy : 0 ≤ y) : x ^ q ≤ y ^ q ↔ x ≤ y := by
  refine ⟨fun le => Classical.byContradiction fun greater => ?_, power_le_power hx⟩
  obtain ⟨q, rfl⟩ := Nat.exists_eq_add_one.mpr (Nat.pos_of_neZero q)
  have less : y < x := by grind
  have := OrderedRing.mul_le_mul_of_nonneg_right (power_le_power (q := q) hy (Std.le_of_lt less)) hy
  have := OrderedRing.mul_lt_mul_of_pos_left less (power_pos (q := q) (x := x) (by grind))
  rw [Semiring.pow_succ, Semiring.pow_succ] at le
  grind

/-! ## Powers of vectors -/

theorem dot_power (v w : Vec α l) :
    dot (kroneckerPower v q) (kroneckerPower w q) = dot v w ^ q := by
  rw [dot_kroneckerPower, product_const]

theorem isBinary_power (binary : IsBinary v) : IsBinary (kroneckerPower v q) := by
  induction q with
  | zero => exact fun _ => .inr rfl
  | succ q ih =>
    intro k
    rw [kroneckerPower_succ, kronecker, vec_apply]
    rcases binary (firstIndex l (l ^ q) (k.cast Nat.pow_succ')) with entry | entry <;> rw [entry]
    · exact .inl (Semiring.zero_mul _)
    · rw [Semiring.one_mul]; exact ih _

theorem isNonzero_power (nonzero : IsNonzero v) : IsNonzero (kroneckerPower v q) :=
  isNonzero_iff.mpr (dot_power v v ▸ power_pos (dot_self_pos nonzero))

theorem cosineSquared_power (v w : Vec α l) :
    cosineSquared (kroneckerPower v q) (kroneckerPower w q) = cosineSquared v w ^ q := by
  simp only [cosineSquared, dot_power, quotient_pow, CommSemiring.mul_pow]

theorem cosine_power [HasSqrt α] [SqrtLaws α] (v w : Vec α l) :
    cosine (kroneckerPower v q) (kroneckerPower w q) = cosine v w ^ q := by
  have nonneg := OrderedRing.mul_nonneg (dot_self_nonneg v) (dot_self_nonneg w)
  simp only [cosine, dot_power, quotient_pow]
  refine congrArg _ (sqrt_eq_of_square (power_nonneg (SqrtLaws.sqrt_nonneg _ nonneg)) ?_)
  rw [← CommSemiring.mul_pow, SqrtLaws.sqrt_mul_self _ nonneg, CommSemiring.mul_pow]

/-- A factor γ^q between two cosines after amplification is a factor γ before. -/
theorem ratio_amplify {n : Nat} [NeZero q] {E : Mat α n l} (nonzero : ∀ i, IsNonzero (E i))
    (gamma : Rat) (a b i j : Fin n) :
    cosineSquared (amplify E q a) (amplify E q b) ≤
        ofRat α (gamma ^ q * gamma ^ q) * cosineSquared (amplify E q i) (amplify E q j) ↔
      cosineSquared (E a) (E b) ≤ ofRat α (gamma * gamma) * cosineSquared (E i) (E j) := by
  have nonneg (a b) := cosineSquared_nonneg (nonzero a) (nonzero b)
  simp only [amplify, vec_apply, cosineSquared_power, ofRat_mul, ofRat_pow, ← CommSemiring.mul_pow]
  exact power_le_power_iff (nonneg a b) (OrderedRing.mul_nonneg (square_nonneg _) (nonneg i j))

end Bowsim.Problems
