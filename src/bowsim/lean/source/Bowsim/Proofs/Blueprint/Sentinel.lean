import Bowsim.Proofs.Basic.Indices
import Bowsim.Spec.Attention.SentinelLemmas

/-!
# The sentinel
-/

namespace Bowsim

variable {α : Type} [Arith α] {n d : Nat} (s : Vec α d) (E : Mat α n d)

@[simp] theorem Aug_castSucc (i : Fin n) : Aug s E i.castSucc = E i := by simp [Aug]

@[simp] theorem Aug_last : Aug s E (Fin.last n) = s := by simp [Aug]

theorem augment_keeps_rows : AugmentKeepsRows := by
  intro α _ d n _ _ s E i
  simp

theorem only_sentinel_is_no_problem_row : OnlySentinelIsNoProblemRow := by
  intro n _ i
  grind [ProblemRow]

theorem sentinel_is_never_admissible : SentinelIsNeverAdmissible := by
  intro n _ r
  simp [Admissible, ProblemRow]

theorem lifting_keeps_witnesses : LiftingKeepsWitnesses := by
  intro n _ W _
  constructor
  · exact fun ⟨_, _, _, witness⟩ => ⟨_, _, witness⟩
  · exact fun ⟨i, j, witness⟩ => ⟨i.castSucc, j.castSucc, ⟨i.isLt, j.isLt⟩, by simpa⟩

theorem augmentation_keeps_answers : AugmentationKeepsAnswers := by
  intro α _ n d _ _ problem E s _
  exact ⟨.rfl, .rfl, .rfl⟩

end Bowsim
