import Bowsim.Spec.Similarity.Entries

/-!
# The entries of a valid matrix

The blueprint's Lemmas 26 and 28 to 31.
-/

namespace Bowsim

theorem entry_is_bow_coordinate : EntryIsBowCoordinate := by
  intro α _ n l _ _ doc D K E i r valid
  exact valid i r

theorem entry_is_occurrence_value : EntryIsOccurrenceValue := by
  intro α _ n l _ _ doc D K E i r valid
  exact valid i r

theorem present_gives_one : PresentGivesOne := by
  intro α _ n l _ _ doc D K E i r valid present
  exact (valid i r).trans (if_pos present)

theorem absent_gives_zero : AbsentGivesZero := by
  intro α _ n l _ _ doc D K E i r valid absent
  exact (valid i r).trans (if_neg absent)

theorem entry_cases : EntryCases := by
  intro α _ n l _ _ doc D K E i r valid
  by_cases occurs : doc.Occurs (D i) (K r)
  · exact .inl ⟨occurs, present_gives_one α n l doc D K E i r valid occurs⟩
  · exact .inr ⟨occurs, absent_gives_zero α n l doc D K E i r valid occurs⟩

theorem valid_rows_are_binary_bows : ValidRowsAreBinaryBows := by
  intro α _ n l _ _ doc D K E valid
  refine ⟨fun i r => ?_, fun i => funext (valid i)⟩
  exact (entry_cases α n l doc D K E i r valid).symm.imp (·.2) (·.2)

theorem embedding_is_well_formed : EmbeddingIsWellFormed := by
  intro α _ n l _ _ doc D K
  exact ⟨Nat.pos_of_neZero n, Nat.pos_of_neZero l, fun _ _ => rfl⟩

end Bowsim
