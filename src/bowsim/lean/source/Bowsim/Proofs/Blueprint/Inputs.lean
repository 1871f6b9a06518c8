import Bowsim.Proofs.Blueprint.Entries
import Bowsim.Spec.Similarity.Problems.Inputs

/-!
# From the contracts to the problems

ValidBOW makes the rows binary, and NonzeroRows is just what the cosine problems ask besides.
-/

namespace Bowsim

theorem contracts_give_cosine_inputs : ContractsGiveCosineInputs := by
  intro α _ n l _ _ doc D K E t valid
  have ⟨binary, rows⟩ := valid_rows_are_binary_bows α n l doc D K E valid
  have rows (i : Fin n) : E i = BOW α doc (D i) K := rows i
  have same : NonzeroBinaryRows E ↔ NonzeroRows doc D K E :=
    ⟨fun input i => rows i ▸ input.2 i, fun nonzero => ⟨binary, fun i => rows i ▸ nonzero i⟩⟩
  exact ⟨same, same⟩

theorem valid_bow_gives_inner_inputs : ValidBowGivesInnerInputs := by
  intro α _ n l _ _ doc D K E t valid
  have binary := (valid_rows_are_binary_bows α n l doc D K E valid).1
  exact ⟨binary, binary, binary⟩

end Bowsim
