import Bowsim.Proofs.Basic.Order
import Bowsim.Spec.Attention.Transformer

/-!
# What the contracts rule out

Nothing that breaks a contract inhabits the type that bears the blueprint's name.
-/

namespace Bowsim

variable {α : Type} [OrderedField α] {n d dIn m dOut : Nat}

/-- No transformer has a zero dimension. -/
theorem Transformer.dimensions_pos (TF : Transformer α n d dIn m dOut) :
    0 < n ∧ 0 < d ∧ 0 < dIn ∧ 0 < m ∧ 0 < dOut := by
  have := TF.contracts
  simp only [TransformerData.Contracts] at this
  omega

/-- No decision problem has a valid input that is both Yes and No. -/
theorem DecisionProblem.not_yes_and_no (problem : DecisionProblem α n d) {E : Mat α n d}
    (valid : problem.Valid E) : ¬(problem.Yes E ∧ problem.No E) := fun ⟨yes, no⟩ =>
  (problem.contracts.2.2 E valid).mp yes no

/-- Every valid input of a decision problem is Yes or No. -/
theorem DecisionProblem.yes_or_no (problem : DecisionProblem α n d) {E : Mat α n d}
    (valid : problem.Valid E) : problem.Yes E ∨ problem.No E :=
  (Decidable.em (problem.No E)).symm.imp_left (problem.contracts.2.2 E valid).mpr

/-- No MLP is a step function. -/
theorem MLP.not_step (f : MLP α 1 1) : ¬∀ x, f.apply x 0 = if 0 < x 0 then 1 else 0 := by
  intro step
  obtain ⟨δ, _, close⟩ := f.contracts.2.2 0 (fun _ => 0) 1 (by grind)
  have := close (fun _ => δ / 2) fun _ => by grind [Within]
  simp only [step, Within] at this
  grind

end Bowsim
