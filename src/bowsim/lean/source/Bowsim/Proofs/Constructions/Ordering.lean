import Bowsim.Proofs.Constructions.Counting

/-!
# What triples tell of a word

Lemma 9: among distinct letters, a sum of two large terms and a small one is δ exactly when the
small one comes last. Lemma 8: if each letter of a word comes after the two before it, the order is
the word's own, up to the swap of the first two.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {β : Type} {X Z : List Int}

/-! ## One triple -/

/-- With `i` large terms before the small one and `j` after it, the sum is δ only if i = 2. -/
theorem copies_eq_delta (condition : F.Condition1) {i j : Nat} (few : i + j ≤ 2) :
    addCopies 0 (smallTerm F).next i ≠ delta F ∧
    (addCopies (addCopies 0 (smallTerm F).next i + smallTerm F) (smallTerm F).next j = delta F ↔
      i = 2) := by
  have others := ne_delta condition
  simp only [List.forall_mem_cons] at others
  obtain ⟨rfl, rfl⟩ | ⟨rfl, rfl⟩ | ⟨rfl, rfl⟩ | ⟨rfl, rfl⟩ | ⟨rfl, rfl⟩ | ⟨rfl, rfl⟩ :
    i = 2 ∧ j = 0 ∨ i = 1 ∧ j = 0 ∨ i = 1 ∧ j = 1 ∨ i = 0 ∧ j = 0 ∨ i = 0 ∧ j = 1 ∨
      i = 0 ∧ j = 2 := by omega
  · simp only [addCopies, Fp.zero_add]
    exact ⟨others.2.2.2.2.1, iff_true_intro rfl⟩
  all_goals simp [addCopies, Fp.zero_add, Fp.add_comm (smallTerm F).next (smallTerm F), others]

/-- **Lemma 9**, the sum: it is δ exactly when `w` occurs, after both `u` and `v`. -/
theorem addAll_eq_delta [DecidableEq β] (condition : F.Condition1) {l : List β} {u v w : β}
    {g : β → Fp F} (nodup : l.Nodup) (apart : u ≠ v ∧ u ≠ w ∧ v ≠ w)
    (terms : ∀ y, g y =
      if y = w then smallTerm F else if y = u ∨ y = v then (smallTerm F).next else 0) :
    addAll 0 (l.map g) = delta F ↔ w ∈ l ∧ l.idxOf u < l.idxOf w ∧ l.idxOf v < l.idxOf w := by
  have large {z} {k : List β} (absent : w ∉ k) :
      addAll z (k.map g) = addCopies z (smallTerm F).next (k.count u + k.count v) := by
    rw [addAll_copies (x := (smallTerm F).next) (fun y => y = u ∨ y = v) k fun y mem => by
      simp [terms, show y ≠ w from fun e => absent (e ▸ mem)]]
    congr 1
    clear terms absent nodup
    induction k <;> grind
  have once := List.nodup_iff_count.mp nodup
  by_cases mem : w ∈ l
  case neg =>
    have few := copies_eq_delta (i := l.count u + l.count v) (j := 0) condition
      (by have := once u; have := once v; omega)
    simp [large mem, mem, few.1]
  obtain ⟨before, after, rfl⟩ := List.append_of_mem mem
  have absent : w ∉ before ∧ w ∉ after := by clear large terms once; grind
  have earlier {y} (other : y ≠ w) : before.count y + after.count y ≤ 1 ∧
      ((before ++ w :: after).idxOf y < (before ++ w :: after).idxOf w ↔ 0 < before.count y) := by
    refine ⟨by simpa [other.symm] using once y, ?_⟩
    rw [List.idxOf_append, List.idxOf_append, if_neg absent.1, List.idxOf_cons_self,
      List.count_pos_iff]
    split
    next inside => simpa [inside] using List.idxOf_lt_length_of_mem inside
    next outside => simp [outside]
  have hu := earlier apart.2.1
  have hv := earlier apart.2.2
  rw [List.map_append, addAll_append, List.map_cons, addAll_cons, large absent.1, large absent.2,
    terms w, if_pos rfl, (copies_eq_delta condition (by omega)).2, hu.2, hv.2, and_iff_right mem]
  omega

theorem comesLast_eq (u v w : Int) : comesLast F u v w =
    ⟨[(min u v, (smallTerm F).next), (max u v, (smallTerm F).next), (w, smallTerm F)], delta F⟩ :=
  rfl

theorem holds_comesLast (condition : F.Condition1) {u v w : Int} (nodup : Z.Nodup)
    (apart : u ≠ v ∧ u ≠ w ∧ v ≠ w) :
    Holds Z (comesLast F u v w) ↔ w ∈ Z ∧ Z.idxOf u < Z.idxOf w ∧ Z.idxOf v < Z.idxOf w :=
  addAll_eq_delta condition nodup apart fun y => by
    simp only [comesLast_eq, weightAt, List.foldl]
    grind

theorem valid_comesLast (condition : F.Condition1) {n : Nat} [NeZero n] {alphabet} {u v w : Int}
    (apart : u ≠ v ∧ u ≠ w ∧ v ≠ w)
    (letters : IsLetter alphabet u ∧ IsLetter alphabet v ∧ IsLetter alphabet w) :
    ValidReading alphabet n (comesLast F u v w) := by
  have ⟨small, large⟩ := carried_terms (n := n) condition
  unfold IsLetter at letters
  rw [comesLast_eq]
  refine ⟨⟨by simp [Keyed]; omega, by simp [IsLetter, small, large]; omega⟩, ?_⟩
  have sum := nonneg_addAll (l := [(smallTerm F).next, (smallTerm F).next, smallTerm F]) condition
    (by simp [small.small, large.small])
  simpa [delta, Fp.zero_add] using sum.finite

/-! ## All the triples of a word -/

/-- Two words are equal, or differ by the swap of their first two letters. -/
def Swapped (X Z : List β) : Prop := X = Z ∨ ∃ a b r, X = a :: b :: r ∧ Z = b :: a :: r

theorem Swapped.perm {X Z : List β} : Swapped X Z → X.Perm Z := by
  rintro (rfl | ⟨a, b, r, rfl, rfl⟩)
  · exact .refl _
  · exact .swap ..

theorem swapped_cons {a b c e : β} {r s : List β} :
    Swapped (a :: b :: r) (c :: e :: s) ↔ (a = c ∧ b = e ∨ a = e ∧ b = c) ∧ r = s := by
  unfold Swapped; grind

theorem swapped_of_short (perm : X.Perm Z) (short : X.length ≤ 2) : Swapped X Z := by
  have same := perm.length_eq
  rcases X with _ | ⟨a, _ | ⟨b, _ | _⟩⟩
  · exact .inl perm.nil_eq
  · exact .inl perm.singleton_eq
  · rcases Z with _ | ⟨c, _ | ⟨e, _ | _⟩⟩ <;> simp at same
    have members (z) := perm.mem_iff (a := z)
    have := members a; have := members b; have := members c; have := members e
    rw [swapped_cons]; clear members perm; grind
  · simp at short

theorem swapClass_eq_iff (same : X.length = Z.length) :
    swapClass X = swapClass Z ↔ Swapped X Z := by
  rcases X with _ | ⟨a, _ | ⟨b, r⟩⟩ <;> rcases Z with _ | ⟨c, _ | ⟨e, s⟩⟩ <;> simp at same
  · simp [Swapped]
  · simp [Swapped, swapClass, listSlice, listFrom, listPlace, listSorted, listInsert]
  · simp [swapped_cons, swapClass, listSlice, listFrom, listPlace, listSorted, listInsert]
    grind

theorem perm_swapClass (X : List Int) : (swapClass X).Perm X :=
  ((perm_listSorted _).append_right _).trans (by simp [listSlice, listFrom, listPlace])

/-- **Lemma 8**: places below n, each later than the two before it, are fixed from the third on. -/
theorem place_eq_self {p : Nat → Nat} {n : Nat} (apart : p 0 ≠ p 1)
    (later : ∀ i, i + 2 < n → p (i + 2) < n ∧ p i < p (i + 2) ∧ p (i + 1) < p (i + 2)) :
    ∀ i, i + 2 < n → p (i + 2) = i + 2 := by
  have low (i : Nat) (inside : i + 2 < n) : i + 2 ≤ p (i + 2) := by
    induction i with
    | zero => have := later 0 inside; simp only [Nat.zero_add] at *; omega
    | succ i ih =>
      have : p (i + 2) < p (i + 1 + 2) := (later (i + 1) inside).2.2
      have := ih (by omega); omega
  have high (k : Nat) : ∀ i, i + 3 + k = n → p (i + 2) ≤ i + 2 := by
    induction k with
    | zero => intro i _; have := later i (by omega); omega
    | succ k ih =>
      intro i _
      have : p (i + 2) < p (i + 1 + 2) := (later (i + 1) (by omega)).2.2
      have := ih (i + 1) (by omega); omega
  exact fun i inside => Nat.le_antisymm (high (n - (i + 3)) i (by omega)) (low i inside)

theorem forall_orderingReadings {P : ProbeSum (Fp F) → Prop} :
    (∀ r ∈ orderingReadings F X, P r) ↔
      ∀ (i : Nat) (_ : i + 2 < X.length), P (comesLast F X[i] X[i + 1] X[i + 2]) := by
  have items {i : Nat} (_ : i + 2 < X.length) :
      comesLast F (listItem X i) (listItem X (i + 1)) (listItem X (i + 2)) =
        comesLast F X[i] X[i + 1] X[i + 2] := by
    simp only [← listItem_eq]; rfl
  simp only [orderingReadings, List.forall_mem_map, mem_intRange]
  refine ⟨fun all i inside => items inside ▸ all i (by omega), fun all i inside => ?_⟩
  obtain ⟨i, rfl⟩ := Int.eq_ofNat_of_zero_le inside.1
  rw [items (by omega)]; exact all i _

theorem triple_apart (nodup : X.Nodup) {i : Nat} (inside : i + 2 < X.length) :
    X[i] ≠ X[i + 1] ∧ X[i] ≠ X[i + 2] ∧ X[i + 1] ≠ X[i + 2] := by
  refine ⟨?_, ?_, ?_⟩ <;> exact List.pairwise_iff_getElem.mp nodup _ _ _ _ (by omega)

theorem valid_orderingReadings (condition : F.Condition1) {n : Nat} [NeZero n] {alphabet}
    (nodup : X.Nodup) (letters : ∀ z ∈ X, IsLetter alphabet z) :
    ∀ r ∈ orderingReadings F X, ValidReading alphabet n r :=
  forall_orderingReadings.mpr fun _ inside => valid_comesLast condition (triple_apart nodup inside)
    (by refine ⟨?_, ?_, ?_⟩ <;> exact letters _ (List.getElem_mem _))

theorem Swapped.holds (swapped : Swapped X Z) (condition : F.Condition1) (nodup : X.Nodup) :
    ∀ r ∈ orderingReadings F X, Holds Z r := by
  have distinct := swapped.perm.nodup nodup
  have place (i : Nat) (inside : i < X.length) : Z.idxOf X[i] = i ∨ i < 2 ∧ Z.idxOf X[i] < 2 := by
    rcases swapped with rfl | ⟨a, b, r, rfl, rfl⟩
    · exact .inl (nodup.idxOf_getElem i inside)
    match i with
    | 0 => exact .inr ⟨by omega, Nat.lt_of_le_of_lt
        (Nat.le_of_eq (distinct.idxOf_getElem 1 (by simp))) (by omega)⟩
    | 1 => simp
    | i + 2 => exact .inl (distinct.idxOf_getElem (i + 2) inside)
  refine forall_orderingReadings.mpr fun i inside =>
    (holds_comesLast condition distinct (triple_apart nodup inside)).mpr
      ⟨swapped.perm.subset (List.getElem_mem _), ?_⟩
  have := place i (by omega); have := place (i + 1) (by omega); have := place (i + 2) inside
  omega

theorem swapped_of_holds (condition : F.Condition1) (hX : X.Nodup) (hZ : Z.Nodup)
    (same : X.length = Z.length) (long : 3 ≤ X.length)
    (holds : ∀ r ∈ orderingReadings F X, Holds Z r) : Swapped X Z := by
  let p (i : Nat) := Z.idxOf (listItem X i)
  have later (i : Nat) (inside : i + 2 < X.length) :
      p (i + 2) < X.length ∧ p i < p (i + 2) ∧ p (i + 1) < p (i + 2) := by
    simp only [p]
    rw [listItem_eq inside, listItem_eq (k := i) (by omega), listItem_eq (k := i + 1) (by omega)]
    exact ((holds_comesLast condition hZ (triple_apart hX inside)).mp
      (forall_orderingReadings.mp holds i inside)).imp_left
      fun mem => Nat.lt_of_lt_of_eq (List.idxOf_lt_length_of_mem mem) same.symm
  have item (i : Nat) (inside : i < X.length) (found : p i < X.length) : Z[p i]? = X[i]? := by
    rw [List.getElem?_eq_getElem (same ▸ found), List.getElem_idxOf, listItem_eq inside,
      List.getElem?_eq_getElem]
  clear_value p
  have first : p 2 < X.length ∧ p 0 < p 2 ∧ p 1 < p 2 := later 0 long
  have zero := item 0 (by omega) (by omega)
  have one := item 1 (by omega) (by omega)
  have apart : p 0 ≠ p 1 := fun e => by
    rw [e, one] at zero
    exact absurd ((List.getElem?_inj (by omega) hX).mp zero) (by omega)
  have fixed := place_eq_self apart later
  have third : p 2 = 2 := fixed 0 long
  rcases X with _ | ⟨a, _ | ⟨b, r⟩⟩ <;> rcases Z with _ | ⟨c, _ | ⟨e, s⟩⟩ <;> simp at same long
  refine swapped_cons.mpr ⟨?_, List.ext_getElem same fun i inside _ => ?_⟩
  · obtain h | h : p 0 = 0 ∧ p 1 = 1 ∨ p 0 = 1 ∧ p 1 = 0 := by omega
    all_goals simp [h.1, h.2] at zero one; omega
  · have bound : i + 2 < (a :: b :: r).length := by simpa using inside
    have := item (i + 2) bound (later i bound).1
    rw [fixed i bound] at this
    simpa [inside, same ▸ inside] using this.symm

/-! ## The key -/

theorem isDistinctWord_iff : IsDistinctWord X ↔ X.Nodup :=
  ⟨fun same => (eraseDups_sublist X).eq_of_length (Int.ofNat_inj.mp same) ▸ nodup_eraseDups X,
    fun nodup => by rw [IsDistinctWord, eraseDups_of_nodup nodup]⟩

theorem nodup_orderingKey : (orderingKey F X).Nodup ↔ X.Nodup := by
  unfold orderingKey; split
  · exact (perm_swapClass X).nodup_iff
  · exact (countAlike_countingKey X).nodup_iff

theorem orderingKey_eq_iff (same : X.length = Z.length) :
    orderingKey F X = orderingKey F Z ↔ if X.Nodup then Swapped X Z else CountAlike F X Z := by
  by_cases alike : X.Nodup ↔ Z.Nodup
  · simp only [orderingKey, isDistinctWord_iff, ← alike]
    split
    · exact swapClass_eq_iff same
    · exact countingKey_eq_iff
  refine iff_of_false (fun e => alike (by rw [← nodup_orderingKey, e, nodup_orderingKey])) ?_
  split
  · exact fun swapped => alike swapped.perm.nodup_iff
  · exact fun counts => alike counts.nodup_iff

/-- The readings of `planByOrder` hold of just the words with the same key. -/
theorem holds_counts_and_order (condition : F.Condition1) {alphabet : List (List (Fp F))}
    {enough : Prop} [Decidable enough] (same : X.length = Z.length)
    (letters : ∀ z ∈ Z, IsLetter alphabet z) (triples : enough → 3 ≤ X.length ∧ X.Nodup ∧ Z.Nodup) :
    let counts := if enough then [] else countingReadings F alphabet.length X
    (∀ r ∈ if IsDistinctWord X then counts ++ orderingReadings F X else counts, Holds Z r) ↔
      orderingKey F X = orderingKey F Z := by
  have counted := holds_countingReadings condition same letters
  simp only [orderingKey_eq_iff same, isDistinctWord_iff]
  by_cases suffice : enough
  · have ⟨long, hX, hZ⟩ := triples suffice
    simp only [if_pos suffice, if_pos hX, List.nil_append]
    exact ⟨swapped_of_holds condition hX hZ same long, fun swapped => swapped.holds condition hX⟩
  by_cases hX : X.Nodup
  case neg => simpa only [if_neg suffice, if_neg hX] using counted
  simp only [if_neg suffice, if_pos hX, List.forall_mem_append, counted]
  refine ⟨fun ⟨alike, holds⟩ => ?_, fun swapped =>
    ⟨.of_perm swapped.perm, swapped.holds condition hX⟩⟩
  have hZ := alike.nodup_iff.mp hX
  by_cases long : 3 ≤ X.length
  · exact swapped_of_holds condition hX hZ same long holds
  · exact swapped_of_short (alike.perm same (.inr hZ)) (by omega)

end Bowsim.Constructions
