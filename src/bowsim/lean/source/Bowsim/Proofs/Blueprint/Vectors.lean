import Bowsim.Proofs.Basic.Sums
import Bowsim.Spec.Algebra.Identities

/-!
# Identities of the vector operations
-/

namespace Bowsim
open Lean.Grind

variable {α : Type} [OrderedField α] {a b d m : Nat}

theorem dot_comm (v w : Vec α d) : dot v w = dot w v :=
  total_congr fun _ => CommSemiring.mul_comm ..

theorem dot_self_nonneg (v : Vec α d) : 0 ≤ dot v v := total_nonneg fun _ => square_nonneg _

theorem dot_self_pos {v : Vec α d} (nonzero : IsNonzero v) : 0 < dot v v := by
  obtain ⟨i, entry⟩ := nonzero
  have := square_pos entry
  have := le_total_of_nonneg (fun i => square_nonneg (v i)) i
  grind [dot]

theorem dot_kronecker (u v : Vec α a) (x y : Vec α b) :
    dot (kronecker u x) (kronecker v y) = dot u v * dot x y := by
  simp only [dot, kronecker, vec_apply, total_prod_dim, firstIndex_pair, secondIndex_pair]
  rw [← total_mul]
  refine total_congr fun i => ?_
  rw [← mul_total]
  exact total_congr fun j => by grind

theorem dot_concatenate (u v : Vec α a) (x y : Vec α b) :
    dot (concatenate u x) (concatenate v y) = dot u v + dot x y := by
  simp only [dot, concatenate, vec_apply, total_sum_dim, sumCases_left, sumCases_right]

/-- The digits of `k` after the first are those of `k` without its first. -/
private theorem later_digit (k : Nat) {e m : Nat} (h : e < m) :
    k % d ^ m / d ^ e % d = k / d ^ e % d := by
  obtain ⟨r, rfl⟩ : ∃ r, m = e + (r + 1) := ⟨m - e - 1, by omega⟩
  rw [Nat.pow_add, Nat.mod_mul_right_div_self, Nat.pow_succ, Nat.mod_mul_left_mod]

theorem kroneckerPower_succ (v : Vec α d) (k : Fin (d ^ (m + 1))) :
    kroneckerPower v (m + 1) k = kronecker v (kroneckerPower v m) (k.cast Nat.pow_succ') := by
  simp only [kroneckerPower, kronecker, vec_apply, product_succ_left]
  congr 2
  · exact Fin.ext (Nat.mod_eq_of_lt (firstIndex d (d ^ m) (k.cast Nat.pow_succ')).isLt)
  · funext t
    refine congrArg v (Fin.ext ?_)
    simp only [digitIndex, secondIndex, Fin.val_succ, Fin.val_cast]
    rw [later_digit _ (by omega)]
    congr 3
    omega

private theorem total_cast {n n' : Nat} (h : n = n') (f : Fin n' → α) :
    (total n fun k => f (k.cast h)) = total n' f := by
  subst h; rfl

theorem dot_kroneckerPower (v w : Vec α d) :
    dot (kroneckerPower v m) (kroneckerPower w m) = product m fun _ => dot v w := by
  induction m with
  | zero => exact Semiring.mul_one 1
  | succ m ih =>
    rw [product_succ_left, ← ih, ← dot_kronecker]
    simp only [dot, kroneckerPower_succ]
    exact total_cast Nat.pow_succ' fun k => kronecker v _ k * kronecker w _ k

/-! ## The claims -/

theorem kronecker_entry : KroneckerEntry := by
  intro α _ a b _ _ v w i j
  simp [kronecker]

theorem first_power_is_identity : FirstPowerIsIdentity := by
  intro α _ d _ v i
  refine congrArg v (Fin.ext ?_)
  simp [digitIndex, index_val, Nat.mod_eq_of_lt]

theorem next_power_is_product : NextPowerIsProduct := by
  intro α _ d _ v m _ power stepped k
  exact (kroneckerPower_succ v k).trans (congrArg stepped (index_self (k.cast Nat.pow_succ')).symm)

theorem inner_of_kronecker : InnerOfKronecker := fun _ _ _ _ _ _ => dot_kronecker

theorem inner_of_powers : InnerOfPowers := fun _ _ _ _ v w _ _ => dot_kroneckerPower v w

theorem inner_of_concatenations : InnerOfConcatenations := fun _ _ _ _ _ _ => dot_concatenate

theorem complement_is_binary_and_orthogonal : ComplementIsBinaryAndOrthogonal := by
  intro α _ d _ v binary
  refine ⟨fun i => ?_, total_eq_zero fun i => ?_⟩ <;> simp only [complement, vec_apply] <;>
    rcases binary i with entry | entry <;> rw [entry] <;> grind

theorem norm_squares_to_inner : NormSquaresToInner := fun _ _ _ _ _ _ v =>
  ⟨SqrtLaws.sqrt_nonneg _ (dot_self_nonneg v), SqrtLaws.sqrt_mul_self _ (dot_self_nonneg v)⟩

end Bowsim
