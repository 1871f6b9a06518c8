import Bowsim.Proofs.Basic.Sums
import Bowsim.Spec.Attention.Softmax

/-!
# Softmax
-/

namespace Bowsim

variable {α : Type} [OrderedField α] [HasExp α] {n d : Nat}

theorem softmax_apply (x : Vec α n) (i : Fin n) :
    softmax x i = exp (x i) / total n fun j => exp (x j) := rfl

/-- In exact arithmetic, attention uses the plain formula. -/
theorem rowSoftmax_apply (X : Mat α n d) (i : Fin n) : rowSoftmax X i = softmax (X i) := rfl

theorem softmax_is_positive : SoftmaxIsPositive := fun _ _ _ _ _ _ _ _ =>
  quotient_pos (ExpLaws.exp_pos _) (total_pos fun _ => ExpLaws.exp_pos _)

theorem softmax_sums_to_one : SoftmaxSumsToOne := by
  intro α _ _ _ n _ x
  have := total_pos fun j => ExpLaws.exp_pos (x j)
  simp only [softmax_apply, total_div]
  grind

end Bowsim
