import Bowsim.Proofs.Constructions.Plans

/-!
# What counting tells of a word

Lemmas 12 and 13: a sum of 1⁺ gives a letter's count, up to the limit 3·2^p − 1 at which it stalls.
The readings of a word hold of exactly the words with the same key, and up to twice the limit those
are its permutations.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {β : Type} {X Z : List Int}

theorem count_add_count_le [BEq β] [LawfulBEq β] {z w : β} (other : w ≠ z) (l : List β) :
    l.count z + l.count w ≤ l.length := by
  induction l <;> grind

theorem perm_of_count_le [BEq β] [LawfulBEq β] : ∀ l m : List β, l.length = m.length →
    (∀ z, l.count z ≤ m.count z) → l.Perm m
  | [], m, same, _ => by rw [List.eq_nil_of_length_eq_zero same.symm]
  | x :: l, m, same, le => by
    have mem : x ∈ m := List.count_pos_iff.mp (by have := le x; simp at this; omega)
    have rest := perm_of_count_le l (m.erase x) (by grind) fun z => by have := le z; grind
    exact (rest.cons x).trans (List.perm_cons_erase mem).symm

/-- The count at which a sum of 1⁺ stalls. -/
def stall (F : FloatFormat) : Nat := 3 * 2 ^ F.p - 1

theorem countLimit_eq : countLimit F = stall F := by
  have := Nat.two_pow_pos F.p
  rw [countLimit, two_pow_mantissaBits, stall]; omega

theorem two_le_stall (F : FloatFormat) : 2 ≤ stall F := by
  have := Nat.two_pow_pos F.p
  unfold stall; omega

/-- Two words have the same counts, up to the one at which counting stalls. -/
def CountAlike (F : FloatFormat) (X Z : List Int) : Prop :=
  ∀ z, min (X.count z) (stall F) = min (Z.count z) (stall F)

theorem CountAlike.of_perm (perm : X.Perm Z) : CountAlike F X Z := fun z => by rw [perm.count_eq]

theorem CountAlike.nodup_iff (alike : CountAlike F X Z) : X.Nodup ↔ Z.Nodup := by
  have := two_le_stall F
  simp only [List.nodup_iff_count]
  exact forall_congr' fun z => by have := alike z; omega

/-- Stalled counts still fix a word up to order, if it is short or repeats no letter. -/
theorem CountAlike.perm (alike : CountAlike F X Z) (same : X.length = Z.length)
    (short : Z.length ≤ 2 * stall F ∨ Z.Nodup) : X.Perm Z := by
  by_cases le : ∀ z, Z.count z ≤ X.count z
  · exact (perm_of_count_le Z X same.symm le).symm
  obtain ⟨z, more⟩ := Classical.not_forall.mp le
  refine perm_of_count_le X Z same fun w => ?_
  by_cases e : w = z
  · subst e; omega
  have := count_add_count_le e Z
  have := alike z
  have := alike w
  rcases short with short | nodup
  · omega
  · have := List.nodup_iff_count.mp nodup w
    have := two_le_stall F
    omega

/-! ## The key -/

theorem letterCounts_eq (X : List Int) :
    letterCounts X = X.eraseDups.map fun z => (z, (X.count z : Int)) := by
  simp [letterCounts, groupByKey_eq, valuesAt, Function.comp_def, List.filter_map,
    List.count_eq_length_filter, Lean.Grind.beq_eq_decide_eq]

theorem count_countingKey (X : List Int) (z : Int) :
    (countingKey F X).count z = min (X.count z) (stall F) := by
  have runs (size : Int → Nat) (l : List Int) :
      (l.flatMap fun y => List.replicate (size y) y).count z = l.count z * size z := by
    induction l <;> grind
  simp only [countingKey, (perm_listSorted _).count_eq, letterCounts_eq, List.flatMap_map,
    List.map_const', runs, (nodup_eraseDups X).count, List.mem_eraseDups, countLimit_eq]
  split
  · simp [intRange]; omega
  next absent => simp [List.count_eq_zero_of_not_mem absent]

theorem countAlike_countingKey (X : List Int) : CountAlike F (countingKey F X) X := fun z => by
  rw [count_countingKey]; omega

theorem countingKey_eq_iff : countingKey F X = countingKey F Z ↔ CountAlike F X Z := by
  simp only [CountAlike, ← count_countingKey, ← List.perm_iff_count]
  exact ⟨fun e => e ▸ .refl _, fun perm => listSorted_eq_iff.mpr
    ((perm_listSorted _).symm.trans (perm.trans (perm_listSorted _)))⟩

/-! ## The readings -/

theorem probeSum_count (z k : Int) (Z : List Int) :
    probeSum (countReading F z k).probe Z = addCopies 0 (1 : Fp F).next (Z.count z) :=
  addAll_copies (· == z) Z fun y _ => by
    simp only [countReading, weightAt_singleton, beq_iff_eq, @eq_comm _ z]

theorem holds_countReading (condition : F.Condition1) {z : Int} {k : Nat} :
    Holds Z (countReading F z k) ↔ min k (stall F) = min (Z.count z) (stall F) := by
  have stalls (k : Nat) :
      addCopies 0 (1 : Fp F).next k = addCopies 0 (1 : Fp F).next (min k (stall F)) := by
    rw [Nat.min_def]; split
    · rfl
    · exact sum_copies_saturates condition.bits _ (by unfold stall at *; omega)
  rw [Holds, probeSum_count]
  simp only [countReading, repeatAdd_eq, Int.toNat_natCast]
  rw [stalls, stalls k, eq_comm]
  exact ⟨addCopies_one_next_inj condition (Nat.min_le_right ..) (Nat.min_le_right ..), congrArg _⟩

theorem valid_countReading (condition : F.Condition1) {n : Nat} [NeZero n] {alphabet} {z k : Int}
    (letter : IsLetter alphabet z) : ValidReading alphabet n (countReading F z k) := by
  refine ⟨⟨List.pairwise_singleton ..,
    List.forall_mem_singleton.mpr ⟨letter, carried_one_next condition⟩⟩, ?_⟩
  simp only [countReading, repeatAdd_eq, addCopies_one_next condition]
  exact (FloatFormat.fits_tally condition _).isFinite

/-- The letters of the word are counted; all the letters, if one count stalls. -/
theorem forall_countingReadings {letters : Int} {P : ProbeSum (Fp F) → Prop} :
    (∀ r ∈ countingReadings F letters X, P r) ↔
      ∀ z, z ∈ X ∨ (∃ y ∈ X, stall F ≤ X.count y) ∧ 0 ≤ z ∧ z < letters →
        P (countReading F z (X.count z)) := by
  have stalls : (∃ entry ∈ letterCounts X, entry.2 ≥ countLimit F) ↔
      ∃ y ∈ X, stall F ≤ X.count y := by
    simp only [letterCounts_eq, countLimit_eq, List.mem_map, List.mem_eraseDups]
    exact ⟨fun ⟨_, ⟨y, mem, e⟩, le⟩ => ⟨y, mem, by subst e; exact Int.ofNat_le.mp le⟩,
      fun ⟨y, mem, le⟩ => ⟨_, ⟨y, mem, rfl⟩, Int.ofNat_le.mpr le⟩⟩
  simp only [countingReadings, stalls]
  simp only [List.forall_mem_map, List.forall_mem_append, letterCounts_eq, List.mem_eraseDups,
    List.mem_filter, mem_intRange, decide_eq_true_eq, ← forall_and]
  refine forall_congr' fun z => ?_
  by_cases mem : z ∈ X
  · simp [mem]
  · by_cases stalled : ∃ y ∈ X, stall F ≤ X.count y <;>
      simp [mem, stalled, List.count_eq_zero_of_not_mem mem]
    omega

/-- **Lemmas 12 and 13**: the readings of a word hold of just the words with the same counts. -/
theorem holds_countingReadings (condition : F.Condition1) {alphabet : List (List (Fp F))}
    (same : X.length = Z.length) (letters : ∀ z ∈ Z, IsLetter alphabet z) :
    (∀ r ∈ countingReadings F alphabet.length X, Holds Z r) ↔ CountAlike F X Z := by
  simp only [forall_countingReadings, holds_countReading condition]
  refine ⟨fun read => ?_, fun alike z _ => alike z⟩
  by_cases stalled : ∃ y ∈ X, stall F ≤ X.count y
  · intro z
    by_cases seen : z ∈ X ∨ z ∈ Z
    · exact read z (seen.imp_right fun mem => ⟨stalled, letters z mem⟩)
    · rw [List.count_eq_zero.mpr (seen <| .inl ·), List.count_eq_zero.mpr (seen <| .inr ·)]
  refine .of_perm (perm_of_count_le X Z same fun z => ?_)
  by_cases mem : z ∈ X
  · have := read z (.inl mem)
    have : ¬stall F ≤ X.count z := fun le => stalled ⟨z, mem, le⟩
    omega
  · rw [List.count_eq_zero.mpr mem]; omega

theorem valid_countingReadings (condition : F.Condition1) {n : Nat} [NeZero n]
    {alphabet : List (List (Fp F))} (letters : ∀ z ∈ X, IsLetter alphabet z) :
    ∀ r ∈ countingReadings F alphabet.length X, ValidReading alphabet n r :=
  forall_countingReadings.mpr fun z asked =>
    valid_countReading condition (asked.elim (letters z) (·.2))

end Bowsim.Constructions
