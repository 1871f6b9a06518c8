import Bowsim.Spec.Constructions.Neurons

/-!
# Lists

Python's `range`, `enumerate`, indices and `sorted`, and the lists that stand for sets and
dictionaries in `bowsim.constructions.lookup`.
-/

namespace Bowsim.Constructions
variable {F : FloatFormat} {β γ : Type} {l : List β} {x y : β}

theorem mem_intRange {a b i : Int} : i ∈ intRange a b ↔ a ≤ i ∧ i < b := by
  simp only [intRange, List.mem_map, List.mem_range]
  exact ⟨fun ⟨k, _, _⟩ => by omega, fun _ => ⟨(i - a).toNat, by omega, by omega⟩⟩

theorem nodup_intRange (a b : Int) : (intRange a b).Nodup :=
  List.pairwise_map.mpr (List.nodup_range.imp fun _ => by omega)

theorem listItem_eq [Inhabited β] {k : Nat} (inside : k < l.length) : listItem l k = l[k] := by
  simp [listItem, listPlace, inside, show ¬(k : Int) < 0 by omega]

theorem listItem_zero_mem [Inhabited β] (mem : x ∈ l) : listItem l 0 ∈ l :=
  listItem_eq (k := 0) (List.length_pos_of_mem mem) ▸ List.getElem_mem _

/-! ## Repeats -/

theorem nodup_eraseDups [BEq β] [LawfulBEq β] : ∀ l : List β, l.eraseDups.Nodup
  | [] => .nil
  | x :: l => by
    rw [List.eraseDups_cons]
    exact List.nodup_cons.mpr ⟨by simp, nodup_eraseDups _⟩
termination_by l => l.length
decreasing_by exact Nat.lt_succ_of_le (List.length_filter_le ..)

theorem eraseDups_sublist [BEq β] [LawfulBEq β] : ∀ l : List β, l.eraseDups.Sublist l
  | [] => .slnil
  | x :: l => by
    rw [List.eraseDups_cons]
    exact ((eraseDups_sublist _).trans List.filter_sublist).cons_cons x
termination_by l => l.length
decreasing_by exact Nat.lt_succ_of_le (List.length_filter_le ..)

theorem eraseDups_of_nodup [BEq β] [LawfulBEq β] (nodup : l.Nodup) : l.eraseDups = l := by
  induction l with
  | nil => rfl
  | cons x l ih =>
    obtain ⟨new, nodup⟩ := List.nodup_cons.mp nodup
    rw [List.eraseDups_cons, List.filter_eq_self.mpr (by grind), ih nodup]

/-! ## Pairs with distinct keys -/

/-- No two pairs have the same first member. -/
def Keyed (l : List (β × γ)) : Prop := l.Pairwise (·.1 ≠ ·.1)

theorem Keyed.nodup {l : List (β × γ)} (keyed : Keyed l) : l.Nodup :=
  keyed.imp fun ne e => ne (congrArg _ e)

theorem Keyed.eq {l : List (β × γ)} (keyed : Keyed l) {e f : β × γ} (he : e ∈ l) (hf : f ∈ l)
    (same : e.1 = f.1) : e = f := by
  induction keyed <;> grind

/-- Python's `enumerate`. -/
abbrev enumerated (l : List β) : List (Int × β) := (intRange 0 l.length).zip l

theorem getElem_enumerated {k : Nat} (inside : k < (enumerated l).length) :
    (enumerated l)[k] = ((k : Int), l[k]'(by simp at inside; omega)) := by
  simp [intRange]

theorem length_enumerated : (enumerated l).length = l.length := by simp [intRange]

theorem mem_enumerated {e : Int × β} :
    e ∈ enumerated l ↔ ∃ (k : Nat) (_ : k < l.length), ((k : Int), l[k]) = e := by
  simp only [List.mem_iff_getElem (l := enumerated l), getElem_enumerated, length_enumerated]

theorem keyed_enumerated (l : List β) : Keyed (enumerated l) :=
  List.pairwise_iff_getElem.mpr fun _ _ _ _ _ => by simp only [getElem_enumerated]; omega

theorem map_snd_enumerated (l : List β) : (enumerated l).map (·.2) = l :=
  List.map_snd_zip (by simp [intRange])

theorem mem_writtenFrom {start : Int} {l : List (Fp F)} {e : Int × Fp F} :
    e ∈ writtenFrom start l ↔ ∃ (k : Nat) (_ : k < l.length), (start + k, l[k]) = e := by
  simp only [writtenFrom, List.mem_map, mem_enumerated]
  exact ⟨fun ⟨_, ⟨k, h, e⟩, f⟩ => ⟨k, h, by rw [← f, ← e]⟩, fun ⟨k, h, e⟩ => ⟨_, ⟨k, h, rfl⟩, e⟩⟩

/-! ## Weights -/

variable {weights : List (Int × Fp F)} {i : Int} {w : Fp F}

/-- The weight at a place is a listed one, or else 0. -/
theorem weightAt_cases (weights : List (Int × Fp F)) (i : Int) :
    (i, weightAt F weights i) ∈ weights ∨ weightAt F weights i = 0 ∧ ∀ e ∈ weights, e.1 ≠ i := by
  rw [← weights.reverse_reverse, weightAt, List.foldl_reverse]
  induction weights.reverse with
  | nil => simp
  | cons e l ih => rw [List.foldr_cons]; split <;> grind

theorem weightAt_eq_zero (absent : ∀ e ∈ weights, e.1 ≠ i) : weightAt F weights i = 0 :=
  (weightAt_cases weights i).elim (fun mem => absurd rfl (absent _ mem)) (·.1)

theorem weightAt_eq (mem : (i, w) ∈ weights) (only : ∀ v, (i, v) ∈ weights → v = w) :
    weightAt F weights i = w :=
  (weightAt_cases weights i).elim (only _) fun h => absurd rfl (h.2 _ mem)

theorem Keyed.weightAt_eq (keyed : Keyed weights) (mem : (i, w) ∈ weights) :
    weightAt F weights i = w :=
  Constructions.weightAt_eq mem fun _ other => congrArg (·.2) (keyed.eq other mem rfl)

theorem weightAt_induction (P : Fp F → Prop) (zero : P 0) (listed : ∀ e ∈ weights, P e.2) :
    P (weightAt F weights i) :=
  (weightAt_cases weights i).elim (listed _) fun h => h.1 ▸ zero

@[simp] theorem weightAt_nil : weightAt F [] i = 0 := rfl

@[simp] theorem weightAt_singleton {c : Int} : weightAt F [(c, w)] i = if c = i then w else 0 := rfl

theorem weightAt_writtenFrom {start : Int} {l : List (Fp F)} {k : Nat} (inside : k < l.length) :
    weightAt F (writtenFrom start l) (start + k) = l[k] := by
  refine weightAt_eq (mem_writtenFrom.mpr ⟨k, inside, rfl⟩) fun v mem => ?_
  obtain ⟨j, _, e⟩ := mem_writtenFrom.mp mem
  obtain ⟨place, rfl⟩ := Prod.mk.inj e
  congr 1; omega

theorem weightAt_writtenFrom_outside {start : Int} {l : List (Fp F)}
    (outside : i < start ∨ start + l.length ≤ i) : weightAt F (writtenFrom start l) i = 0 :=
  weightAt_eq_zero fun e mem => by
    obtain ⟨j, _, rfl⟩ := mem_writtenFrom.mp mem
    dsimp only; omega

/-! ## Numberings and groups -/

section
variable [DecidableEq β] {N : Numbering β}

theorem of_bounds (mem : x ∈ N.items) : N.start ≤ N.of x ∧ N.of x < N.stop := by
  have := List.idxOf_lt_length_of_mem mem
  unfold Numbering.of Numbering.stop; omega

theorem of_inj (hx : x ∈ N.items) (hy : y ∈ N.items) (same : N.of x = N.of y) : x = y := by
  have same : N.items.idxOf x = N.items.idxOf y := by unfold Numbering.of at same; omega
  rw [← List.getElem_idxOf (List.idxOf_lt_length_of_mem hx),
    ← List.getElem_idxOf (List.idxOf_lt_length_of_mem hy)]
  simp only [same]

theorem of_getElem (nodup : N.items.Nodup) {k : Nat} (inside : k < N.items.length) :
    N.of N.items[k] = N.start + k := by
  rw [Numbering.of, nodup.idxOf_getElem]

theorem exists_of_eq (nodup : N.items.Nodup) (low : N.start ≤ i) (high : i < N.stop) :
    ∃ x ∈ N.items, N.of x = i :=
  have inside : (i - N.start).toNat < N.items.length := by unfold Numbering.stop at high; omega
  ⟨_, List.getElem_mem inside, by rw [of_getElem nodup]; omega⟩

/-- The values that some pairs give a key. -/
def valuesAt (pairs : List (β × γ)) (key : β) : List γ := (pairs.filter (·.1 = key)).map (·.2)

theorem mem_valuesAt {pairs : List (β × γ)} {v : γ} : v ∈ valuesAt pairs x ↔ (x, v) ∈ pairs := by
  simp [valuesAt]

theorem groupByKey_eq (pairs : List (β × γ)) :
    groupByKey pairs = (pairs.map (·.1)).eraseDups.map fun key => (key, valuesAt pairs key) := rfl

end

theorem start_le_stop (N : Numbering β) : N.start ≤ N.stop := by unfold Numbering.stop; omega

/-! ## Sorting -/

theorem perm_listInsert (x : Int) (l : List Int) : (listInsert x l).Perm (x :: l) := by
  induction l with
  | nil => exact .refl _
  | cons y l ih =>
    rw [listInsert]; split
    · exact .refl _
    · exact (ih.cons y).trans (.swap ..)

theorem perm_listSorted : ∀ l : List Int, (listSorted l).Perm l
  | [] => .refl _
  | x :: l => (perm_listInsert x _).trans ((perm_listSorted l).cons x)

theorem pairwise_listSorted : ∀ l : List Int, (listSorted l).Pairwise (· ≤ ·)
  | [] => .nil
  | x :: l => by
    have sorted := pairwise_listSorted l
    show (listInsert x (listSorted l)).Pairwise _
    generalize listSorted l = l at sorted
    induction l with
    | nil => exact List.pairwise_singleton ..
    | cons y l ih =>
      have ⟨least, rest⟩ := List.pairwise_cons.mp sorted
      rw [listInsert]; split
      next le =>
        exact .cons (List.forall_mem_cons.mpr ⟨le, fun z m => Int.le_trans le (least z m)⟩) sorted
      next =>
        refine .cons (fun z mem => ?_) (ih rest)
        exact (List.mem_cons.mp ((perm_listInsert x l).subset mem)).elim (by omega) (least z)

theorem listSorted_eq_iff {l k : List Int} : listSorted l = listSorted k ↔ l.Perm k :=
  ⟨fun e => (perm_listSorted l).symm.trans (e ▸ perm_listSorted k), fun perm =>
    ((perm_listSorted l).trans (perm.trans (perm_listSorted k).symm)).eq_of_pairwise
      (fun _ _ _ _ => Int.le_antisymm) (pairwise_listSorted l) (pairwise_listSorted k)⟩

end Bowsim.Constructions
