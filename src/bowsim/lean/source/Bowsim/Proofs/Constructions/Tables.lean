import Bowsim.Proofs.Constructions.Narrow
import Bowsim.Proofs.Constructions.Planner
import Bowsim.Proofs.Constructions.Wide
import Bowsim.Spec.Constructions.Claims

/-!
# The compiled weights compute their table

Each of the three planners, with either builder. The premises of Theorems 1 and 3 and of §4.2 each
give what a planner needs: that the outputs depend on nothing but a token and the planner's key.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {a b n d m r : Nat} {table target : Table F a b n} {narrow : Bool}

theorem isBuilder_buildPlan (condition : F.Condition1) (narrow : Bool) :
    IsBuilder (buildPlan F · narrow) := by
  cases narrow
  · exact isBuilder_wide condition
  · exact isBuilder_narrow condition

theorem factors_of_imp {P Q : Mat (Fp F) a n → Mat (Fp F) a n → Prop} {_ : DecidableRel P}
    {_ : DecidableRel Q} (factors : FactorsThrough table Q)
    (weaker : ∀ one ∈ table, ∀ other ∈ table, P one.1 other.1 → Q one.1 other.1) :
    FactorsThrough table P :=
  fun one first other second alike => factors one first other second (weaker _ first _ second alike)

theorem respectsCountingKey_iff : RespectsCountingKey F table ↔
    FactorsThrough table fun X Z =>
      countingKey F (wordIn table X) = countingKey F (wordIn table Z) := by
  simp only [RespectsCountingKey, FactorsThrough, lettersOf_eq]

theorem respectsOrderingKey_iff : RespectsOrderingKey F table ↔
    FactorsThrough table fun X Z =>
      orderingKey F (wordIn table X) = orderingKey F (wordIn table Z) := by
  simp only [RespectsOrderingKey, FactorsThrough, lettersOf_eq]

theorem nodup_wordIn {row} (mem : row ∈ table) (distinct : DistinctTokens row.1) :
    (wordIn table row.1).Nodup :=
  nodup_listed fun s t same => tokenAt_injective distinct s t
    (of_inj (N := ⟨tokensIn table, 0⟩) (tokenAt_mem mem s) (tokenAt_mem mem t) same)

/-- Counts that stall still fix the tokens, if the rows are short or repeat none. -/
theorem respectsCountingKey (respects : RespectsCounts table)
    (short : (n : Int) ≤ 6 * 2 ^ F.mantissaBits.toNat - 2 ∨ ∀ row ∈ table, DistinctTokens row.1) :
    RespectsCountingKey F table := by
  rw [respectsCountingKey_iff]
  refine factors_of_imp (Q := SameCounts) respects fun one first other second alike => ?_
  rw [countingKey_eq_iff] at alike
  rw [sameCounts_iff, ← map_wordIn first, ← map_wordIn second]
  refine (alike.perm (by simp) (short.imp (fun le => ?_)
    fun distinct => nodup_wordIn second (distinct _ second))).map _
  rw [two_pow_mantissaBits] at le
  simp only [List.length_map, List.length_finRange, stall]; omega

theorem respectsSwap [NeZero n] (respects : RespectsCounts table) : RespectsSwap table := by
  have injective : (swapFirstTwo n).Injective := fun s t => Decidable.or_iff_not_imp_left.mpr
    (mt fun same => by rw [← swapFirstTwo_involutive s, same, swapFirstTwo_involutive])
  unfold RespectsSwap
  refine factors_of_imp (Q := SameCounts) respects fun _ _ _ _ alike => sameCounts_iff.mpr ?_
  rcases alike with same | swapped
  · rw [same]
  · rw [← swapped]; exact perm_tokensOf_permute injective

theorem respectsOrderingKey [NeZero n] (distinct : ∀ row ∈ table, DistinctTokens row.1)
    (respects : RespectsSwap table) : RespectsOrderingKey F table := by
  rw [respectsOrderingKey_iff]
  unfold RespectsSwap at respects
  refine factors_of_imp respects fun one first other second alike => Swapped.matrices ?_
  rw [orderingKey_eq_iff (by simp),
    if_pos (nodup_wordIn first (distinct _ first))] at alike
  rw [← map_wordIn first, ← map_wordIn second]
  exact alike.map _

theorem plannable_byToken (finite : FiniteTable table) (respects : RespectsTokens table) :
    Plannable table (fun _ => []) fun _ => [] :=
  ⟨finite, factors_of_imp (Q := fun _ _ => True) respects fun _ _ _ _ _ => trivial,
    fun _ _ _ mem => absurd mem List.not_mem_nil⟩

theorem covered_byToken {row} (mem : row ∈ table) :
    Covered table (fun _ => []) (fun _ => []) row.1 row.2 :=
  ⟨by simp, row, mem, rfl, fun t => ⟨t, rfl, rfl⟩⟩

section
variable [NeZero n] (condition : F.Condition1) (finite : FiniteTable table)
include condition

theorem Plannable.computes {key readings} (plannable : Plannable table key readings)
    (room : HasRoom (buildPlan F (planByKey F (rowsOf table) key readings) narrow) d m r)
    (nonempty : target.length = table.length)
    (covered : ∀ row ∈ target, Covered table key readings row.1 row.2) :
    ComputesTable F (buildPlan F (planByKey F (rowsOf table) key readings) narrow) d m r
      target := by
  have each (row) (mem) :=
    apply_planByKey plannable (covered row mem) condition
      (isBuilder_buildPlan condition narrow) room
  obtain ⟨row, mem⟩ := List.exists_mem_of_length_pos (l := target)
    (by have := plannable.finite.1; omega)
  exact ⟨(each row mem).1, fun row mem => (each row mem).2⟩

include finite

theorem computes_byToken (respects : RespectsTokens table)
    (room : HasRoom (buildPlan F (planByToken F (rowsOf table)) narrow) d m r) :
    ComputesTable F (buildPlan F (planByToken F (rowsOf table)) narrow) d m r table :=
  (plannable_byToken finite respects).computes condition room rfl fun _ => covered_byToken

theorem computes_byCounts_permuted (respects : RespectsCountingKey F table) {pi : PermutationData n}
    (injective : pi.Injective)
    (room : HasRoom (buildPlan F (planByCounts F (rowsOf table)) narrow) d m r) :
    ComputesTable F (buildPlan F (planByCounts F (rowsOf table)) narrow) d m r
      (table.map fun row => (permute pi row.1, permute pi row.2)) := by
  refine Plannable.computes condition ⟨finite, respectsCountingKey_iff.mp respects, fun row mem =>
    valid_countingReadings condition (isLetter_wordIn mem)⟩ room (List.length_map _)
    (List.forall_mem_map.mpr fun row mem => ?_)
  have perm : (wordIn table (permute pi row.1)).Perm (wordIn table row.1) :=
    perm_listed injective (spelling (tokensIn table) row.1)
  exact ⟨fun _ _ => (holds_countingReadings condition (by simp)
      fun z used => isLetter_wordIn mem z (perm.subset used)).trans countingKey_eq_iff.symm,
    row, mem, countingKey_eq_iff.mpr (.of_perm perm.symm), fun t => ⟨pi.images t, rfl, rfl⟩⟩

theorem computes_byCounts (respects : RespectsCountingKey F table)
    (room : HasRoom (buildPlan F (planByCounts F (rowsOf table)) narrow) d m r) :
    ComputesTable F (buildPlan F (planByCounts F (rowsOf table)) narrow) d m r table := by
  have computes := computes_byCounts_permuted (pi := ⟨id⟩) condition finite respects
    (fun i j => Decidable.em (i = j)) room
  exact ⟨computes.1, fun row mem => computes.2 _ (List.mem_map_of_mem mem)⟩

theorem computes_byOrder (respects : RespectsOrderingKey F table)
    (room : HasRoom (buildPlan F (planByOrder F (rowsOf table)) narrow) d m r) :
    ComputesTable F (buildPlan F (planByOrder F (rowsOf table)) narrow) d m r table := by
  refine Plannable.computes condition ⟨finite, respectsOrderingKey_iff.mp respects,
    fun row mem => ?_⟩ room rfl
    fun row mem => ⟨fun first known => ?_, row, mem, rfl, fun t => ⟨t, rfl, rfl⟩⟩
  · have counts (enough : Prop) [Decidable enough] :
        ∀ r ∈ if enough then [] else
          countingReadings F (tokensIn table).length (wordIn table row.1),
          ValidReading (tokensIn table) n r := by
      split
      · exact fun _ mem => absurd mem List.not_mem_nil
      · exact valid_countingReadings condition (isLetter_wordIn mem)
    dsimp only
    by_cases distinct : IsDistinctWord (wordIn table row.1)
    · rw [if_pos distinct]
      exact List.forall_mem_append.mpr ⟨counts _,
        valid_orderingReadings condition (isDistinctWord_iff.mp distinct) (isLetter_wordIn mem)⟩
    · rw [if_neg distinct]; exact counts _
  · refine holds_counts_and_order condition (by simp) (isLetter_wordIn mem) fun enough => ?_
    have one := enough _ (List.mem_map_of_mem known)
    have other := enough _ (List.mem_map_of_mem mem)
    rw [wordOf_eq, isDistinctWord_iff] at one other
    exact ⟨by have := one.1; simp [tokensOf_eq] at this ⊢; omega, one.2, other.2⟩

end

/-! ## Positions -/

section
variable {X Z : Mat (Fp F) a n} {p : Vec (Fp F) n} {s t : Fin n}

theorem column_appendPositions (distinct : ∀ s t, s = t ∨ p s ≠ p t)
    (same : column (appendPositions X p) s = column (appendPositions Z p) t) :
    s = t ∧ column X s = column Z t :=
  ⟨(distinct s t).resolve_right (absurd (by
      simpa [column, appendPositions] using congrFun same (Fin.last a))),
    funext fun k => by simpa [column, appendPositions] using congrFun same k.castSucc⟩

theorem distinct_appendPositions (finite : FiniteEntries X)
    (marks : ∀ s t, (p s).IsFinite ∧ (s = t ∨ p s ≠ p t)) :
      DistinctTokens (appendPositions X p) := by
  refine ⟨fun k t => ?_, fun s t => Decidable.or_iff_not_imp_left.mpr
    (mt fun same => (column_appendPositions (fun s t => (marks s t).2) same).1)⟩
  simp only [appendPositions, vec_apply, succCases]
  split
  · exact finite _ t
  · exact (marks t t).1

theorem finiteTable_appendPositions (finite : FiniteTable table)
    (marks : ∀ s t, (p s).IsFinite ∧ (s = t ∨ p s ≠ p t)) :
    FiniteTable (table.map fun row => (appendPositions row.1 p, row.2)) :=
  ⟨by simpa using finite.1, List.forall_mem_map.mpr fun row mem =>
    ⟨(distinct_appendPositions (finite.2 row mem).1 marks).1, (finite.2 row mem).2⟩⟩

/-- With their positions, the tokens of a row tell the whole row. -/
theorem respectsCounts_appendPositions (distinct : ∀ s t, s = t ∨ p s ≠ p t)
    (function : ∀ one ∈ table, ∀ other ∈ table, one.1 ≠ other.1 ∨ one.2 = other.2) :
    RespectsCounts (table.map fun row => (appendPositions row.1 p, row.2)) := by
  refine List.forall_mem_map.mpr fun one first => List.forall_mem_map.mpr
    fun other second alike s t => Decidable.not_or_of_imp fun same => ?_
  have inputs : one.1 = other.1 := eq_of_tokenAt fun u => by
    obtain ⟨v, equal⟩ := mem_listed.mp ((sameCounts_iff.mp alike).subset (mem_listed.mpr ⟨u, rfl⟩))
    obtain ⟨rfl, equal⟩ := column_appendPositions distinct (tokenAt_inj.mp equal)
    exact tokenAt_inj.mpr equal.symm
  rw [(column_appendPositions distinct same).1]
  exact congrArg (column · t) ((function one first other second).resolve_left (absurd inputs))

end

/-- The narrow blocks need one hidden unit, a head of size one, and five spare channels. -/
theorem hasRoom_buildNarrow [NeZero n] {key readings} (finite : FiniteTable table)
    (width : (d : Int) = a + b + 5) :
    HasRoom (buildNarrow F (planByKey F (rowsOf table) key readings)) d 1 1 := by
  have ⟨_, dIn, dOut⟩ := sizes_planByKey (key := key) (readings := readings) finite
  exact ⟨by simp only [buildNarrow]; omega, blocksFit_buildNarrow _⟩

end Bowsim.Constructions
