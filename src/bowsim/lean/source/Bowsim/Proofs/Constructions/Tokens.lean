import Bowsim.Proofs.Constructions.Ordering
import Bowsim.Proofs.Network.Permutations
import Bowsim.Spec.Constructions.Premises

/-!
# Matrices as lists of tokens

The claims speak of matrices and their columns, and the planners of lists and letters. This file
translates counts, swaps and permutations from the one to the other.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {β γ : Type} {a n : Nat} {X Z : Mat (Fp F) a n} {s t : Fin n}
  {pi : PermutationData n}

/-! ## Functions on the positions -/

theorem mem_listed {w : Fin n → β} {x : β} : x ∈ listed w ↔ ∃ t, w t = x := by simp

theorem getElem?_listed (w : Fin n → β) (t : Fin n) : (listed w)[t.val]? = some (w t) := by simp

theorem listItem_listed [Inhabited β] (w : Fin n → β) (t : Fin n) :
    listItem (listed w) t.val = w t := by
  rw [listItem_eq (by simp)]; simp

theorem listSlice_zero (l : List β) (k : Nat) : listSlice l 0 k = l.take k := by
  simp [listSlice, listPlace, show ¬(k : Int) < 0 by omega]

theorem listed_inj {v w : Fin n → β} : listed v = listed w ↔ v = w := by simp [funext_iff]

theorem nodup_listed {w : Fin n → β} (injective : ∀ s t, w s = w t → s = t) : (listed w).Nodup :=
  (List.nodup_finRange n).map _ fun s t => mt (injective s t)

theorem perm_listed (injective : pi.Injective) (w : Fin n → β) :
    (listed fun t => w (pi.images t)).Perm (listed w) := by
  have places : (listed pi.images).Perm (List.finRange n) :=
    (List.perm_ext_iff_of_nodup (nodup_listed fun _ _ => injective.eq_iff.mp)
      (List.nodup_finRange n)).mpr fun t => by simpa using injective.surjective t
  simpa only [List.map_map, Function.comp_def] using places.map w

theorem exists_perm_map {f : β → γ} {l : List γ} {k : List β} (perm : l.Perm (k.map f)) :
    ∃ m : List β, m.Perm k ∧ m.map f = l := by
  induction l generalizing k with
  | nil => exact ⟨k, .refl _, perm.nil_eq.symm⟩
  | cons y l ih =>
    obtain ⟨x, mem, rfl⟩ := List.mem_map.mp (perm.subset List.mem_cons_self)
    obtain ⟨before, after, rfl⟩ := List.append_of_mem mem
    obtain ⟨m, same, rfl⟩ :=
      ih (k := before ++ after) (perm.trans (List.perm_middle.map f)).cons_inv
    exact ⟨x :: m, (same.cons x).trans List.perm_middle.symm, rfl⟩

/-- Two sequences with the same items differ by a permutation of the positions. -/
theorem exists_permutation {v w : Fin n → β} (perm : (listed v).Perm (listed w)) :
    ∃ pi : PermutationData n, pi.Injective ∧ ∀ t, w (pi.images t) = v t := by
  obtain ⟨m, places, items⟩ := exists_perm_map perm
  have size : m.length = n := by simpa using places.length_eq
  have nodup := places.symm.nodup (List.nodup_finRange n)
  refine ⟨⟨fun t => m[t.val]⟩, fun s t => ?_, fun t => ?_⟩
  · refine Decidable.or_iff_not_imp_left.mpr fun other same => other (Fin.ext ?_)
    exact (List.getElem_inj nodup).mp same
  · simpa [size] using congrArg (·[t.val]?) items

/-- Among distinct items, `z` occurs after `u` and `v`. -/
theorem after_both_iff [DecidableEq β] {w : Fin n → β} (injective : ∀ s t, w s = w t → s = t)
    {u v z : β} : z ∈ listed w ∧ (listed w).idxOf u < (listed w).idxOf z ∧
      (listed w).idxOf v < (listed w).idxOf z ↔
    ∃ k, w k = z ∧ (∃ i, i < k ∧ w i = u) ∧ ∃ j, j < k ∧ w j = v := by
  have place (k : Fin n) : (listed w).idxOf (w k) = k := by
    simpa using (nodup_listed injective).idxOf_getElem k (by simp)
  have earlier (y : β) (k : Fin n) : (listed w).idxOf y < k ↔ ∃ i, i < k ∧ w i = y := by
    refine ⟨fun less => ?_, fun ⟨i, less, same⟩ => by rw [← same, place]; exact less⟩
    obtain ⟨i, rfl⟩ := mem_listed.mp
      (List.idxOf_lt_length_iff.mp (Nat.lt_trans less (by simp : k.val < (listed w).length)))
    exact ⟨i, by rwa [place] at less, rfl⟩
  rw [mem_listed, ← exists_and_right]
  refine exists_congr fun k => and_congr_right fun same => ?_
  rw [← same, place, earlier, earlier]

/-- A fold that keeps the last position with a property finds it, if there is one. -/
theorem last_found (P : Fin n → Prop) [DecidablePred P] (start : Fin n) {t : Fin n} (holds : P t) :
    let last := (List.finRange n).foldl (fun found t => if P t then t else found) start
    P last ∧ t ≤ last := by
  have found (l : List (Fin n)) (sorted : l.Pairwise (· > ·)) (mem : t ∈ l) :
      P (l.foldr (fun t found => if P t then t else found) start) ∧
        t ≤ l.foldr (fun t found => if P t then t else found) start := by
    induction sorted with
    | nil => cases mem
    | @cons s l greater _ ih =>
      rw [List.foldr_cons]
      rcases List.mem_cons.mp mem with rfl | mem
      · rw [if_pos holds]; exact ⟨holds, Nat.le_refl _⟩
      · split
        · exact ⟨‹_›, Nat.le_of_lt (greater t mem)⟩
        · exact ih mem
  simpa only [List.foldr_reverse] using found (List.finRange n).reverse
    (List.pairwise_reverse.mpr (List.pairwise_lt_finRange n)) (by simp)

/-! ## Tokens -/

/-- A column, as a list. -/
def tokenAt (X : Mat (Fp F) a n) (t : Fin n) : List (Fp F) := listed fun k => X k t

theorem tokensOf_eq : tokensOf X = listed (tokenAt X) := rfl

@[simp] theorem length_tokenAt : (tokenAt X t).length = a := by simp [tokenAt]

theorem tokenAt_inj : tokenAt X s = tokenAt Z t ↔ column X s = column Z t := listed_inj

theorem finite_tokenAt (finite : FiniteEntries X) : ∀ x ∈ tokenAt X t, x.IsFinite :=
  List.forall_mem_map.mpr fun k _ => finite k t

theorem eq_of_tokenAt (same : ∀ t, tokenAt X t = tokenAt Z t) : X = Z :=
  funext fun k => funext fun t => congrFun (tokenAt_inj.mp (same t)) k

theorem weightAt_tokenAt {start : Int} (k : Fin a) :
    weightAt F (writtenFrom start (tokenAt X t)) (start + k.val) = X k t := by
  rw [weightAt_writtenFrom (by simp)]; simp [tokenAt]

theorem tokenAt_injective (distinct : DistinctTokens X) (s t : Fin n)
    (same : tokenAt X s = tokenAt X t) : s = t :=
  (distinct.2 s t).resolve_right (absurd (tokenAt_inj.mp same))

theorem tokenCount_eq (x : Vec (Fp F) a) : tokenCount X x = (tokensOf X).count (listed x) := by
  rw [tokensOf_eq, tokenCount, List.count_eq_countP, List.countP_map, List.countP_eq_length_filter]
  refine congrArg (fun l : List (Fin n) => (l.length : Int)) (List.filter_congr fun t _ => ?_)
  rw [Bool.eq_iff_iff, decide_eq_true_eq, Function.comp_apply, beq_iff_eq]
  exact listed_inj.symm

theorem sameCounts_iff : SameCounts X Z ↔ (tokensOf X).Perm (tokensOf Z) := by
  simp only [SameCounts, tokenCount_eq, Int.ofNat_inj]
  refine ⟨fun same => perm_of_count_le _ _ (by simp [tokensOf_eq]) fun x => ?_,
    fun perm _ => perm.count_eq _⟩
  by_cases mem : x ∈ tokensOf X
  · obtain ⟨t, rfl⟩ := mem_listed.mp mem
    exact Nat.le_of_eq (same t)
  · rw [List.count_eq_zero.mpr mem]; omega

theorem perm_tokensOf_permute (injective : pi.Injective) :
    (tokensOf (permute pi X)).Perm (tokensOf X) :=
  perm_listed injective (tokenAt X)

theorem Swapped.map {l k : List β} (f : β → γ) : Swapped l k → Swapped (l.map f) (k.map f) := by
  rintro (rfl | ⟨_, _, _, rfl, rfl⟩)
  · exact .inl rfl
  · exact .inr ⟨_, _, _, rfl, rfl⟩

theorem Swapped.matrices [NeZero n] :
    Swapped (tokensOf X) (tokensOf Z) → X = Z ∨ permute (swapFirstTwo n) Z = X := by
  rintro (same | ⟨x, y, r, hX, hZ⟩)
  · exact .inl (eq_of_tokenAt (congrFun (listed_inj.mp same)))
  have long : 2 ≤ n := by have := congrArg List.length hX; simp [tokensOf_eq] at this; omega
  refine .inr (eq_of_tokenAt fun t => Option.some.inj ?_)
  show some (tokenAt Z ((swapFirstTwo n).images t)) = _
  rw [← getElem?_listed, ← getElem?_listed, ← tokensOf_eq, ← tokensOf_eq, hX, hZ, swapFirstTwo_val]
  obtain _ | _ | k := t.val <;> simp [long]
  rw [if_neg (by omega)]; rfl

/-! ## Letters -/

variable {alphabet : List (List (Fp F))} {z : Int} {token : List (Fp F)}

/-- Distinct finite tokens of dimension `a`. -/
structure IsAlphabet (a : Nat) (alphabet : List (List (Fp F))) : Prop where
  nodup : alphabet.Nodup
  tokens : ∀ token ∈ alphabet, token.length = a ∧ ∀ x ∈ token, x.IsFinite

/-- The letter of each token. -/
def spelling (alphabet : List (List (Fp F))) (X : Mat (Fp F) a n) (t : Fin n) : Int :=
  Numbering.of ⟨alphabet, 0⟩ (tokenAt X t)

theorem of_eq_iff [DecidableEq β] {N : Numbering β} {x : β} (nodup : N.items.Nodup) {k : Nat}
    (inside : k < N.items.length) : N.of x = N.start + k ↔ x = N.items[k] := by
  refine ⟨fun same => ?_, fun same => same ▸ of_getElem nodup inside⟩
  obtain rfl : N.items.idxOf x = k := by unfold Numbering.of at same; omega
  exact (List.getElem_idxOf inside).symm

theorem isLetter_spelling (known : tokenAt X t ∈ alphabet) :
    IsLetter alphabet (spelling alphabet X t) := by
  simpa [IsLetter, spelling, Numbering.stop] using of_bounds (N := ⟨alphabet, 0⟩) known

theorem IsLetter.mem (letter : IsLetter alphabet z) : listItem alphabet z ∈ alphabet := by
  obtain ⟨k, rfl⟩ := Int.eq_ofNat_of_zero_le letter.1
  rw [listItem_eq (Int.ofNat_lt.mp letter.2)]; exact List.getElem_mem _

theorem spelling_eq_iff (nodup : alphabet.Nodup) (letter : IsLetter alphabet z) :
    spelling alphabet X t = z ↔ tokenAt X t = listItem alphabet z := by
  obtain ⟨k, rfl⟩ := Int.eq_ofNat_of_zero_le letter.1
  have inside := Int.ofNat_lt.mp letter.2
  rw [listItem_eq inside, spelling]
  simpa using of_eq_iff (N := ⟨alphabet, 0⟩) (x := tokenAt X t) nodup inside

theorem listItem_spelling (nodup : alphabet.Nodup) (known : tokenAt X t ∈ alphabet) :
    listItem alphabet (spelling alphabet X t) = tokenAt X t :=
  ((spelling_eq_iff nodup (isLetter_spelling known)).mp rfl).symm

theorem isToken_embedded (size : token.length = a) (finite : ∀ x ∈ token, x.IsFinite) :
    IsToken a (embedded X) token (tokenAt X · = token) := by
  subst size
  have each {P : Int × Fp F → Prop} :
      (∀ test ∈ writtenFrom 0 token, P test) ↔ ∀ k : Fin token.length, P (k.val, token[k.val]) := by
    simp only [mem_writtenFrom, Int.zero_add]
    exact ⟨fun all k => all _ ⟨k, k.isLt, rfl⟩, fun all _ ⟨k, inside, same⟩ =>
      same ▸ all ⟨k, inside⟩⟩
  refine ⟨each.mpr fun k => ⟨by dsimp only; omega, finite _ (List.getElem_mem _)⟩, fun t => ?_⟩
  simp only [each, embedded_val]
  refine ⟨fun same => List.ext_getElem length_tokenAt fun k _ inside => ?_, fun same k => ?_⟩
  · simpa [tokenAt] using same ⟨k, inside⟩
  · simpa [tokenAt] using congrArg (·[k.val]?) same

theorem IsAlphabet.spells (is : IsAlphabet a alphabet) (X : Mat (Fp F) a n) :
    Spells alphabet a (embedded X) (spelling alphabet X) := fun z letter => by
  simp only [spelling_eq_iff is.nodup letter]
  exact isToken_embedded (is.tokens _ letter.mem).1 (is.tokens _ letter.mem).2

end Bowsim.Constructions
