import Mathlib.Algebra.BigOperators.Fin
import Mathlib.Analysis.SpecialFunctions.Exp
import Mathlib.Analysis.SpecialFunctions.Sqrt
import Mathlib.Data.Matrix.Mul
import Bowsim.Spec.Algebra.Matrices

/-!
# Mathlib's real numbers

ℝ is an ordered field with the laws of exp and √, so every theorem of the library holds of it.

**This file has not been compiled against Mathlib**, only against a stand-in that has Mathlib's names
and statements and no proofs. A step here may need mending for your version of Mathlib.
-/

namespace Bowsim

noncomputable instance : OrderedField ℝ where

noncomputable instance : HasExp ℝ := ⟨Real.exp⟩

noncomputable instance : HasSqrt ℝ := ⟨Real.sqrt⟩

instance : ExpLaws ℝ where
  exp_pos := Real.exp_pos
  exp_lt_exp _ _ := Real.exp_lt_exp.mpr
  exp_zero := Real.exp_zero
  two_mul_exp_le x := by
    change 2 * Real.exp x ≤ Real.exp (x + 1)
    rw [Real.exp_add]
    nlinarith [Real.exp_pos x, Real.add_one_le_exp 1]

instance : SqrtLaws ℝ where
  sqrt_nonneg x _ := Real.sqrt_nonneg x
  sqrt_mul_self _ := Real.mul_self_sqrt

/-- The sum from the left is Mathlib's `∑`. -/
theorem total_eq_finset_sum : ∀ (n : Nat) (x : Fin n → ℝ), total n x = ∑ i, x i
  | 0, _ => Finset.sum_empty.symm
  | 1, x => (Fin.sum_univ_one x).symm
  | n + 2, x => by
    rw [Fin.sum_univ_castSucc, ← total_eq_finset_sum (n + 1)]
    rfl

/-- The matrix product is that of Mathlib's `Matrix`. -/
theorem matmul_eq_matrix_mul {n d m : Nat} (A : Mat ℝ n d) (B : Mat ℝ d m) :
    Matrix.of (matMul A B) = Matrix.of A * Matrix.of B := by
  ext i j
  exact total_eq_finset_sum d fun k => A i k * B k j

theorem within_iff_dist_lt {δ x y : ℝ} : Within δ x y ↔ dist y x < δ := by
  rw [Real.dist_eq, abs_sub_lt_iff]
  exact and_comm

/-- The ε–δ continuity of the prelude is Mathlib's `Continuous`. -/
theorem isContinuous_iff_continuous {a b : Nat} (f : Vec ℝ a → Vec ℝ b) :
    IsContinuous ℝ a f ↔ Continuous f := by
  rw [continuous_pi_iff]
  refine forall_congr' fun j => ?_
  rw [Metric.continuous_iff]
  refine forall₃_congr fun x ε _ => exists_congr fun δ => and_congr_right fun positive => ?_
  simp only [dist_pi_lt_iff positive, within_iff_dist_lt]

end Bowsim
