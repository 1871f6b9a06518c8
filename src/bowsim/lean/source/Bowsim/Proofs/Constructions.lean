import Bowsim.Proofs.Constructions.Depth
import Bowsim.Proofs.Constructions.Functions
import Bowsim.Proofs.Constructions.Halving
import Bowsim.Proofs.Constructions.Ladder
import Bowsim.Proofs.Constructions.Lemmas
import Bowsim.Proofs.Constructions.Stages
import Bowsim.Proofs.Constructions.Witnesses
import Bowsim.Proofs.Network

/-!
# What floating-point transformers can compute

Theorems 1 and 3, Appendix D and §3.2 and §4.2 of "On the Expressive Power of Floating-Point
Transformers", for every format under Condition 1. They are proved of the weights that the planners
and builders of `bowsim compile` give, and then of whole functions. In `Constructions/`:

* `Arithmetic`, `Sums`, `Lists`: rounding, sums that are mostly zeros, and Python's lists.
* `Quotients`, `Terms`: the terms that uniform attention can carry.
* `Equality`, `Failures`: the exact equality test, and counts of failed tests.
* `Runs`, `Dense`, `Neurons`: what sparse blocks do, and that their ordinary weights do the same.
* `Plans`: what a plan means. `Narrow`, and `Layers` with `Wide`: each builder computes its plan.
* `Counting`, `Ordering`: what the sums tell of a sequence.
* `Tokens`, `Planner`, `Tables`: each planner's plan gives the table's outputs.
* `Functions`: a whole function is a table.

The paper's other items are proved in `Lemmas` (7, and the sums of 9, 12 and 19), `Stages` (9, 10,
12, and 20 as blocks), `Halving` (18), `Ladder` (19), `Affine` (20), `Depth` (21) and `Witnesses`
(6 and §4.1).
-/

namespace Bowsim
open Constructions Fp

/-! ## The compiled weights -/

/-- **Theorem 3**, for the weights that `bowsim compile` writes. -/
theorem counting_computes_table : CountingComputesTable := by
  intro a n b _ _ _ F table d m r _ _ _ _ ⟨condition, bounded⟩ ⟨short, respects⟩
  exact computes_byCounts (narrow := false) condition bounded
    (respectsCountingKey respects (.inl short))

/-- **Theorem 1**, for the weights that `bowsim compile` writes. -/
theorem ordering_computes_table : OrderingComputesTable := by
  intro a n b _ _ _ F table d m r _ _ _ _ ⟨condition, bounded⟩ ⟨distinct, respects⟩
  exact computes_byOrder (narrow := false) condition bounded
    (respectsOrderingKey distinct respects)

/-- **Appendix D** for Theorem 3: the weights that `bowsim compile --narrow` writes. -/
theorem narrow_counting_computes_table : NarrowCountingComputesTable := by
  intro a n b _ _ _ F table d _ _ ⟨condition, bounded⟩ ⟨short, respects⟩ width model
  have room : HasRoom model d 1 1 := hasRoom_buildNarrow bounded width
  exact ⟨room, computes_byCounts (narrow := true) condition bounded
    (respectsCountingKey respects (.inl short)) room⟩

/-- **Appendix D** for Theorem 1: the weights that `bowsim compile --narrow` writes. -/
theorem narrow_ordering_computes_table : NarrowOrderingComputesTable := by
  intro a n b _ _ _ F table d _ _ ⟨condition, bounded⟩ ⟨distinct, respects⟩ width model
  have room : HasRoom model d 1 1 := hasRoom_buildNarrow bounded width
  exact ⟨room, computes_byOrder (narrow := true) condition bounded
    (respectsOrderingKey distinct respects) room⟩

/-- **Lemma 10**: the lookup computes any function of a token. -/
theorem lookup_computes_table : LookupComputesTable := by
  intro a n b _ _ _ F table narrow d m r _ _ _ _ ⟨condition, bounded, respects⟩
  exact computes_byToken condition bounded respects

/-- At any length, counting computes each row in every order, if the stalled counts suffice. -/
theorem counting_computes_any_order : CountingComputesAnyOrder := by
  intro a n b _ _ _ F table pi narrow d m r _ _ _ _ ⟨_, injective⟩ ⟨condition, bounded, respects⟩
  exact computes_byCounts_permuted condition bounded respects injective

/-- Ordering also computes a table in which some rows repeat a token, if counts serve those. -/
theorem ordering_computes_mixed_table : OrderingComputesMixedTable := by
  intro a n b _ _ _ F table narrow d m r _ _ _ _ ⟨condition, bounded, respects⟩
  exact computes_byOrder condition bounded respects

/-- **§4.2**: with positions appended, either planner computes any table. -/
theorem positions_compute_any_table : PositionsComputeAnyTable := by
  intro a n b _ _ _ F table p byOrder narrow d m r _ _ _ _ ⟨condition, bounded⟩ marks function
    marked
  have distinct : ∀ row ∈ marked, DistinctTokens row.1 :=
    List.forall_mem_map.mpr fun row mem => distinct_appendPositions (bounded.2 row mem).1 marks
  have respects := respectsCounts_appendPositions (fun s t => (marks s t).2) function
  replace bounded := finiteTable_appendPositions bounded marks
  cases byOrder
  · exact computes_byCounts condition bounded (respectsCountingKey respects (.inr distinct))
  · exact computes_byOrder condition bounded (respectsOrderingKey distinct (respectsSwap respects))

/-! ## Whole functions -/

/-- **Lemma 11**: the equivariant functions are those of a token and of the counts. -/
theorem equivariant_iff_function_of_counts : EquivariantIffFunctionOfCounts := by
  intro b _ F a n _ _ f _
  refine ⟨functionOfCounts, fun factors pi X ⟨injective, bounded⟩ => eq_of_tokenAt fun t => ?_⟩
  exact tokenAt_inj.mpr ((factors (permute pi X) X ⟨fun _ _ => bounded _ _, bounded,
    sameCounts_iff.mpr (perm_tokensOf_permute injective)⟩ t (pi.images t)).resolve_left (· rfl))

/-- **Theorem 1** and **Appendix D**: a function on Δₙ that respects the swap has a transformer. -/
theorem swap_equivariant_has_transformer : SwapEquivariantHasTransformer := by
  intro F a b n d _ _ _ _ target sizes ⟨condition, _, width⟩ swap given
  refine exists_transformer condition DistinctTokens (fun X => X) target
    (fun X distinct => ⟨distinct.1, (given X distinct).1⟩) ?_
  rintro l all _ rfl bounded
  refine ⟨_, (narrow_ordering_computes_table a n b F _ d sizes ⟨condition, bounded⟩
      ⟨List.forall_mem_map.mpr all, ?_⟩ width).2⟩
  refine List.forall_mem_map.mpr fun X _ => List.forall_mem_map.mpr fun Z mem alike s t =>
    Decidable.not_or_of_imp fun same => ?_
  have place (s t) (same : column Z s = column Z t) : s = t :=
    ((all Z mem).2 s t).resolve_right (absurd same)
  dsimp only at alike same ⊢
  rcases alike with rfl | rfl
  · rw [place s t same]
  · rw [(given Z (all Z mem)).2, ← place (swap.images s) t same]; rfl

/-- **Theorem 3** and **Appendix D**: up to n = 6·2^p − 2, an equivariant function has one. -/
theorem equivariant_has_transformer : EquivariantHasTransformer := by
  intro F a b n d _ _ _ _ target sizes ⟨condition, short, width⟩ ⟨outputs, equivariant⟩
  refine exists_transformer condition FiniteEntries (fun X => X) target
    (fun X bounded => ⟨bounded, outputs X bounded⟩) ?_
  rintro l all _ rfl bounded
  refine ⟨_, (narrow_counting_computes_table a n b F _ d sizes ⟨condition, bounded⟩
      ⟨short, ?_⟩ width).2⟩
  exact List.forall_mem_map.mpr fun X first => List.forall_mem_map.mpr fun Z second alike =>
    functionOfCounts equivariant X Z ⟨all X first, all Z second, alike⟩

/-- **§4.2**: with positions appended to its input, a transformer computes any function. -/
theorem any_function_has_transformer_with_positions : AnyFunctionHasTransformerWithPositions := by
  intro n _ F a b _ _ p d _ target _ ⟨condition, width⟩ marks outputs
  refine exists_transformer condition FiniteEntries (appendPositions · p) target
    (fun X bounded => ⟨(distinct_appendPositions bounded marks).1, outputs X bounded⟩) ?_
  rintro l all _ rfl bounded
  refine ⟨planByCounts F _, computes_byCounts (narrow := true) condition bounded
      (respectsCountingKey ?_ (.inr (List.forall_mem_map.mpr fun X mem =>
        distinct_appendPositions (all X mem) marks))) (hasRoom_buildNarrow bounded (by omega))⟩
  have respects := respectsCounts_appendPositions (table := l.map fun X => (X, target X))
    (fun s t => (marks s t).2) (List.forall_mem_map.mpr fun X _ => List.forall_mem_map.mpr
      fun Z _ => Decidable.not_or_of_imp (congrArg target))
  rwa [List.map_map] at respects

/-- **§3.2**, by Theorem 2: from n = 9·2^p on, some equivariant function has no transformer. -/
theorem long_equivariant_has_no_transformer : LongEquivariantHasNoTransformer := by
  intro a d h m r b n _ _ _ _ _ _ _ F f pi Z _ contracts ⟨_, injective⟩ ⟨condition, long⟩ X Y
  have bit := isFinite_bit condition
  refine ⟨fun _ _ => bit _, funext fun k => funext fun t => ?_, fun _ _ => bit _, fun _ _ => bit _,
    fun ⟨first, second⟩ => ?_⟩
  · simp only [countsToStall, mat_apply, tokenCount_eq, (perm_tokensOf_permute injective).count_eq]
    rfl
  have power := two_pow_mantissaBits (F := F)
  have := Nat.two_pow_pos F.p
  have similar := preserves_similarity a d h m r b n F f (3 * 2 ^ F.p : Nat) (9 * 2 ^ F.p : Nat) X Y
    contracts condition (by omega) <| by
      refine (similar_iff_tokensMatch (by omega) (by omega) (by omega)).mpr fun k s t related => ?_
      refine ite_cond_congr (propext ?_)
      simp only [SameRun, Fin.ext_iff] at related; omega
  have same := (similar_iff_tokensMatch (by omega) (by omega) (by omega)).mp similar 0 0 0
    (.inl (by simp only [Fin.val_zero]; omega))
  simp only [first, second, countsToStall, mat_apply] at same
  rw [if_pos (tokenCount_run condition (by omega)), tokenCount_run condition (by omega),
    if_neg (by omega)] at same
  exact one_ne_zero condition same

end Bowsim
