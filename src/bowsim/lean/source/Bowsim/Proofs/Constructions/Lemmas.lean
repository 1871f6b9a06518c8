import Bowsim.Proofs.Constructions.Failures
import Bowsim.Proofs.Constructions.Tokens

/-!
# The arithmetic of Lemmas 7, 9, 12 and 19

The claims of `bowsim.constructions.lemmas`, which speak of sums and of no layer.
-/

namespace Bowsim
open Constructions Fp

/-- **Lemma 7**: f̃(x, X), the output at the token x, is the same for X and for its swap. -/
theorem output_ignores_swap : OutputIgnoresSwap := by
  intro a n b _ _ _ F X Y _ distinct pi t
  have place {s} (same : column X s = column X t) : s = t :=
    (distinct s t).resolve_right (absurd same)
  have swapped := last_found (fun s => column (permute pi X) s = column X t) (index n 0)
    (t := pi.images t) (congrArg (column X) (swapFirstTwo_involutive t))
  exact ⟨congrArg (column Y) (place (last_found (column X · = column X t) (index n 0) rfl).1),
    congrArg (column Y) (place swapped.1)⟩

/-- **Lemma 9**, the sum: it is δ exactly when the small term comes last. -/
theorem attention_tells_last_token : AttentionTellsLastToken := by
  intro F n _ i j k condition ⟨ij, jk, ik⟩
  have ⟨small, large⟩ := carried_terms (n := n) condition
  have sum := addAll_eq_delta (l := listed fun t : Fin n => t) condition
    (nodup_listed fun _ _ => id) ⟨ij, ik, jk⟩ fun _ => rfl
  rw [after_both_iff fun _ _ => id, List.map_map, ← total_eq_addAll, delta_eq condition] at sum
  simp only [show attendedTerm F n _ = _ from small.cancels,
    show attendedTerm F n _ = _ from large.cancels, ← smallTerm.eq_1]
  exact sum.trans (by simp)

/-- **Lemma 12**, the sum: k marked tokens, wherever they stand, give k copies of 1⁺. -/
theorem attention_counts_tokens : AttentionCountsTokens := by
  intro n _ F marked condition
  have counted (l : List (Fin n)) (k : Int) :
      l.foldl (fun k t => if marked t = true then k + 1 else k) k = k + l.countP marked := by
    induction l generalizing k <;> grind
  simp only [show attendedTerm F n _ = _ from (carried_one_next condition).cancels, counted,
    Int.zero_add, repeatAdd_eq, Int.toNat_natCast, total_eq_addAll]
  exact addAll_copies marked _ fun _ _ => rfl

/-- **Lemma 19**: four ReLU layers give the indicator of x = z, with finite values throughout. -/
theorem equality_test_is_exact : EqualityTestIsExact := by
  intro d _ F x z condition entries
  obtain ⟨H, scale, half, rounded, weight⟩ := exists_half_binade condition
  have term (k) : F.round (2 ^ (F.mantissaBits - 1)) * equalityFailure F (x k) (z k) =
      if x k = z k then 0 else ofUnits F.scale := by
    rw [equalityFailure_eq condition (entries k).1 (entries k).2, rounded, Fp.failure, weight]
    split
    · exact Fp.mul_zero half.isFinite
    · exact half.mul_exact (fits_failure condition) (by rw [Int.mul_right_comm, ← scale])
  obtain ⟨s, fits, sum, _, cases⟩ := countsBy_addAll condition F.twoPower_scale (Int.le_refl _)
    (fun k => x k = z k) (List.finRange d)
  simp only [term, total_eq_addAll, sum]
  refine ⟨fun k => (nonneg_gap condition (entries k).1 (entries k).2).finite, fits.isFinite, ?_⟩
  rcases cases with ⟨rfl, same⟩ | ⟨large, other⟩
  · rw [if_pos (funext fun k => same k (List.mem_finRange k)), ← zero_eq]
    show relu (1 + -0 : Fp F) = 1
    rw [Fp.neg_zero, Fp.add_zero, relu_one condition]
  · rw [if_neg fun same => other fun k _ => congrFun same k, one_units,
      (fits_scale condition).relu_sub_of_le fits large]

end Bowsim
