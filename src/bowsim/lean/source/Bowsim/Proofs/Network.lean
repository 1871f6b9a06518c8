import Bowsim.Proofs.Float.One
import Bowsim.Proofs.Float.RepeatAdd
import Bowsim.Proofs.Network.Average
import Bowsim.Proofs.Network.Similarity
import Bowsim.Proofs.Network.Triples
import Bowsim.Spec.Floats.Theorems

/-!
# What every transformer keeps of its input

Theorems 2, 4 and 5 and Lemma 8 of "On the Expressive Power of Floating-Point Transformers", for
every format under Condition 1, every size and all weights, ±∞ and NaN included. In `Network/`:

* `Matching`: a transformer keeps each relation between positions that sums and maxima ignore.
* `Permutations`: they ignore the first swap in floats, and every permutation in exact arithmetic.
* `Runs`, `Similarity`: in floats they ignore the border between two long runs.
* `Triples`: Lemma 8.
* `Average`: the transformer of the two counterexamples.
-/

namespace Bowsim

/-! ## Order -/

/-- **Theorem 4**: swapping the first two tokens swaps the first two outputs. -/
theorem swap_equivariant : SwapEquivariant := by
  intro dIn d h m r dOut n _ _ _ _ _ _ _ F f X _ _ _
  exact equivariantAt_of_foldsIgnore (foldsIgnore_swap F) f X

/-- **Theorem 5**: equal tokens have equal outputs. -/
theorem preserves_equality : PreservesEquality := by
  intro dIn d h m r dOut n _ _ _ _ _ _ _ F f X _ _ s t
  have inputs : TokensMatch (fun s t => column X s = column X t) X X :=
    tokensMatch_iff_columns.mpr fun _ _ => id
  have outputs := inputs.transformer (foldsIgnore_of_refl fun _ => rfl) f
  exact Decidable.not_or_of_imp (tokensMatch_iff_columns.mp outputs s t)

/-- In exact arithmetic, permuting the tokens permutes the outputs. -/
theorem real_permutation_equivariant : RealPermutationEquivariant := by
  intro α _ _ _ dIn d h m r dOut n _ _ _ _ _ _ _ f pi X _ ⟨_, injective⟩
  exact equivariantAt_of_foldsIgnore (foldsIgnore_permutation injective) f X

/-- In F(2,4), `average` sends (3, 1, 3) to (5, 3, 5), but (3, 3, 1) to (6, 6, 7/2). -/
theorem not_float_permutation_equivariant : ¬FloatPermutationEquivariant := fun equivariant =>
  absurd
    (equivariant 1 1 1 1 1 1 3 ⟨2, 4⟩ (average _) ⟨vecOf 3 [0, 2, 1]⟩ (fun _ => vecOf 3 [3, 1, 3])
      (average_contracts _) ⟨by decide, by decide⟩ (by decide))
    (by decide +kernel)

/-- **Lemma 8**: the last members of all triples fix a permutation, up to the first swap. -/
theorem triples_fix_order_up_to_swap : TriplesFixOrderUpToSwap := by
  intro n _ pi sigma ⟨_, hpi⟩ ⟨_, hsigma⟩ _
  refine ⟨fun agree => Classical.or_iff_not_imp_left.mpr fun different => ?_, ?_⟩
  · have ⟨_, moved⟩ := Classical.not_forall.mp different
    exact AgreeOnTriples.swapped agree hpi hsigma moved
  · rintro (same | swapped)
    · exact fun i j k _ => by simp only [lastOfThree, same]
    · exact agreeOnTriples_of_swapped hpi swapped

/-! ## Length -/

/-- **Theorem 2**, sharpened: β − α ≥ 6·2^p − 1 is enough. -/
theorem preserves_similarity_sharply : PreservesSimilaritySharply := by
  intro dIn d h m r dOut n _ _ _ _ _ _ _ F f alpha beta X Y _ condition long similar
  rw [Fp.two_pow_mantissaBits] at long
  have := Nat.two_pow_pos F.p
  have := similar.bounds
  obtain ⟨first, rfl⟩ := Int.eq_ofNat_of_zero_le (a := alpha) (by omega)
  obtain ⟨both, rfl⟩ := Int.eq_ofNat_of_zero_le (a := beta) (by omega)
  rw [similar_iff_tokensMatch (by omega) (by omega) (by omega)] at similar ⊢
  refine similar.transformer (Fp.foldsIgnore_sameRun condition.bits ?_ ?_ ?_) f <;> omega

/-- **Theorem 2**: for α ≥ 3·2^p and β − α ≥ 6·2^p, similar inputs have similar outputs. -/
theorem preserves_similarity : PreservesSimilarity := by
  intro dIn d h m r dOut n _ _ _ _ _ _ _ F f alpha beta X Y contracts condition long
  apply preserves_similarity_sharply _ _ _ _ _ _ _ F f alpha beta X Y contracts condition
  omega

/-- In F(2,4), the last output of `average` on 35 tokens tells eleven copies of 5/4 from ten. -/
theorem not_preserves_similarity_sooner : ¬PreservesSimilaritySooner := by
  intro sooner
  have outputs := sooner 1 1 1 1 1 1 35 ⟨2, 4⟩ (average _) (11 : Nat) (35 : Nat)
    (runThenZeros _ 35 11) (runThenZeros _ 35 10) (average_contracts _) (by decide) (by decide)
    (by decide +kernel)
  rw [similar_iff_tokensMatch (by decide) (by decide) (by decide)] at outputs
  exact absurd (outputs 0 34 34 (.inr (.inl (by decide)))) (by decide +kernel)

end Bowsim
