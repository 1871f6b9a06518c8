import Bowsim.Proofs.Basic.Indices
import Bowsim.Proofs.Network.Runs
import Bowsim.Spec.Floats.Symmetry

/-!
# (α,β)-similarity as a matching of tokens
-/

namespace Bowsim

variable {α : Type} [Arith α] {d n first both : Nat} [NeZero n] {X Y : Mat α d n}

theorem Similar.bounds {alpha beta : Int} (similar : Similar alpha beta X Y) :
    1 ≤ alpha ∧ alpha < beta ∧ beta ≤ n := by
  unfold Similar at similar
  split at similar
  · exact similar.elim
  · omega

/-- Definition 1 says that tokens in the same run, or at the same place of the tail, are equal. -/
theorem similar_iff_tokensMatch (long : 2 ≤ first) (less : first < both) (fits : both ≤ n) :
    Similar first both X Y ↔ TokensMatch (SameRun first both) X Y := by
  have start : (index n 0).val = 0 := index_val (k := 0) (by omega)
  have last : (index n (both - 1)).val = both - 1 := by
    rw [show (both : Int) - 1 = (both - 1 : Nat) by omega, index_val (by omega)]
  rw [tokensMatch_iff_columns, Similar, if_neg (by omega)]
  generalize index n 0 = i at start
  generalize index n (both - 1) = j at last
  simp only [StartsWithRuns, SameRun]
  constructor
  · intro ⟨runs, shifted, tail⟩ s t related
    have := runs s
    have := shifted t
    have := tail t
    grind
  · intro same
    refine ⟨fun t => ?_, fun t => ?_, fun t => ?_⟩
    · have := same t i; have := same i i; have := same t j; have := same j j
      grind
    · have := same i t; have := same j t
      grind
    · have := same t t
      grind

end Bowsim
