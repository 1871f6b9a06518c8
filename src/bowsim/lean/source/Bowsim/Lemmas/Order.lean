import Bowsim.Lemmas.Lists
import Bowsim.Py.Order

/-!
# Lemmas on sorting and extremes

`xs == sorted(xs)` becomes `Sorted xs`, and `sorted(xs) == sorted(ys)` becomes `xs.Perm ys`.
-/

namespace Bowsim.Lemmas

open Py Std

variable {α κ : Type} {xs ys : List α} {x y : α} {a b i j : Int}

instance [LE α] [LT α] [LE κ] [IsLinearOrder α] [LawfulOrderLT α] [IsLinearOrder κ] :
    IsLinearOrder (α × κ) where
  le_refl _ := .inr ⟨rfl, le_refl _⟩
  le_trans _ _ _ := by simp only [LE.le]; grind only
  le_antisymm := fun (_, _) (_, _) => by simp only [LE.le]; grind only
  le_total _ _ := by simp only [LE.le]; grind only

@[simp, grind =] theorem tuple_lt [LT α] [LT κ] {p q : α × κ} :
    p < q ↔ p.1 < q.1 ∨ p.1 = q.1 ∧ p.2 < q.2 := .rfl

@[simp, grind =] theorem tuple_le [LT α] [LE κ] {p q : α × κ} :
    p ≤ q ↔ p.1 < q.1 ∨ p.1 = q.1 ∧ p.2 ≤ q.2 := .rfl

/-! ## Permutations -/

theorem length_of_perm (h : xs.Perm ys) : xs.length = ys.length := h.length_eq

grind_pattern length_of_perm => xs.Perm ys

theorem exists_count_ne [BEq α] [LawfulBEq α] (h : ¬xs.Perm ys) : ∃ x, xs.count x ≠ ys.count x := by
  simpa [List.perm_iff_count] using h

/-! ## Sorting by a key -/

section
variable [LE κ] [DecidableLE κ] {key : α → κ} {reverse : Bool}

theorem insertBy_perm : (insertBy key x xs).Perm (x :: xs) := by
  fun_induction insertBy
  case case3 ih => exact (ih.cons _).trans (.swap ..)
  all_goals rfl

theorem sortedBy_perm : (sortedBy key xs reverse).Perm xs := by
  have (xs : List α) : (xs.foldr (insertBy key) []).Perm xs := by
    induction xs with
    | nil => rfl
    | cons x xs ih => exact insertBy_perm.trans (ih.cons x)
  cases reverse
  · exact this xs
  · exact (List.reverse_perm _).trans ((this _).trans xs.reverse_perm)

grind_pattern sortedBy_perm => sortedBy key xs reverse

@[simp] theorem length_sortedBy : (sortedBy key xs reverse).length = xs.length :=
  sortedBy_perm.length_eq

@[simp] theorem mem_sortedBy : x ∈ sortedBy key xs reverse ↔ x ∈ xs := sortedBy_perm.mem_iff

@[simp] theorem sortedBy_map {β : Type} {f : α → β} {key : β → κ} :
    sortedBy key (xs.map f) reverse = (sortedBy (fun x => key (f x)) xs reverse).map f := by
  have step (x : α) (ys : List α) :
      insertBy key (f x) (ys.map f) = (insertBy (fun x => key (f x)) x ys).map f := by
    induction ys <;> simp [insertBy, *, apply_ite (List.map f)]
  have (ys : List α) : (ys.map f).foldr (insertBy key) [] = (ys.foldr (insertBy fun x => key (f x)) []).map f := by
    induction ys <;> simp only [List.map_cons, List.foldr_cons, List.map_nil, List.foldr_nil, *]
  simp only [sortedBy, ← List.map_reverse, this, apply_ite (List.map f)]

variable [IsLinearOrder κ]

theorem pairwise_sortedBy : (sortedBy key xs false).Pairwise (key · ≤ key ·) := by
  have step (x : α) (xs : List α) (h : xs.Pairwise (key · ≤ key ·)) :
      (insertBy key x xs).Pairwise (key · ≤ key ·) := by
    fun_induction insertBy <;>
      simp_all only [List.pairwise_cons, insertBy_perm.mem_iff, List.mem_cons] <;>
      grind only [List.not_mem_nil]
  induction xs with
  | nil => exact .nil
  | cons x xs ih => exact step x _ ih

theorem sortedBy_ascends [Inhabited α] (h : 0 ≤ i) (h' : i < j) (h'' : j < xs.length) :
    key (listItem (sortedBy key xs false) i) ≤ key (listItem (sortedBy key xs false) j) :=
  pairwise_iff_listItem.mp pairwise_sortedBy i j h h' (by simpa)

grind_pattern sortedBy_ascends =>
  listItem (sortedBy key xs false) i, listItem (sortedBy key xs false) j where i =/= j

theorem sortedBy_descends [Inhabited α] (h : 0 ≤ i) (h' : i < j) (h'' : j < xs.length) :
    key (listItem (sortedBy key xs true) j) ≤ key (listItem (sortedBy key xs true) i) :=
  pairwise_iff_listItem.mp (List.pairwise_reverse (R := fun x y => key y ≤ key x) |>.mpr
    (pairwise_sortedBy (xs := xs.reverse))) i j h h' (by simpa)

grind_pattern sortedBy_descends =>
  listItem (sortedBy key xs true) i, listItem (sortedBy key xs true) j where i =/= j

end

/-! ## Sorted lists -/

section
variable [LE α]

/-- No item is greater than a later one. -/
def Sorted (xs : List α) : Prop := xs.Pairwise (· ≤ ·)

@[simp, grind .] theorem sorted_nil : Sorted ([] : List α) := List.Pairwise.nil

@[simp, grind =] theorem sorted_cons : Sorted (x :: xs) ↔ (∀ y ∈ xs, x ≤ y) ∧ Sorted xs :=
  List.pairwise_cons

@[simp, grind =] theorem sorted_append :
    Sorted (xs ++ ys) ↔ Sorted xs ∧ Sorted ys ∧ ∀ x ∈ xs, ∀ y ∈ ys, x ≤ y := List.pairwise_append

@[simp] theorem Sorted.slice (h : Sorted xs) : Sorted (listSlice xs a b) := h.sublist listSlice_sublist

@[simp] theorem Sorted.rest (h : Sorted xs) : Sorted (listFrom xs a) := h.sublist listFrom_sublist

@[simp] theorem Sorted.filter {p : α → Bool} (h : Sorted xs) : Sorted (xs.filter p) :=
  h.sublist List.filter_sublist

grind_pattern Sorted.slice => Sorted (listSlice xs a b)
grind_pattern Sorted.rest => Sorted (listFrom xs a)
grind_pattern Sorted.filter => Sorted (xs.filter p)

theorem Sorted.item_le [Inhabited α] [IsLinearOrder α] (h : Sorted xs) (first : 0 ≤ i) (le : i ≤ j)
    (last : j < xs.length) : listItem xs i ≤ listItem xs j := by
  obtain lt | rfl := Int.lt_or_eq_of_le le
  · exact pairwise_iff_listItem.mp h i j first lt last
  · exact le_refl _

grind_pattern Sorted.item_le => Sorted xs, listItem xs i, listItem xs j where i =/= j; guard Sorted xs

theorem exists_descent [Inhabited α] [IsLinearOrder α] (h : ¬Sorted xs) :
    ∃ i : Int, 0 ≤ i ∧ i + 1 < xs.length ∧ ¬listItem xs i ≤ listItem xs (i + 1) := by
  false_or_by_contra
  rename_i none
  simp only [not_exists, not_and, Classical.not_not] at none
  refine h (pairwise_iff_listItem.mpr fun i j _ _ => ?_)
  obtain ⟨n, rfl⟩ : ∃ n : Nat, j = i + n + 1 := ⟨(j - i - 1).toNat, by omega⟩
  induction n with
  | zero => simpa using none i ‹_›
  | succ n ih =>
    refine fun _ => le_trans (ih (by omega) (by omega)) ?_
    simpa [Int.add_assoc] using none (i + n + 1) (by omega) (by omega)

variable [DecidableLE α]

theorem listSorted_eq_sortedBy : listSorted xs = sortedBy id xs := by
  have : listInsert (β := α) = insertBy id := by
    funext x xs; induction xs <;> simp [listInsert, insertBy, *]
  rw [listSorted, this]; rfl

@[simp] theorem listSorted_perm : (listSorted xs).Perm xs :=
  listSorted_eq_sortedBy (xs := xs) ▸ sortedBy_perm

grind_pattern listSorted_perm => listSorted xs

@[simp] theorem length_listSorted : (listSorted xs).length = xs.length := listSorted_perm.length_eq

@[simp] theorem mem_listSorted : x ∈ listSorted xs ↔ x ∈ xs := listSorted_perm.mem_iff

@[simp] theorem count_listSorted [BEq α] : (listSorted xs).count x = xs.count x :=
  listSorted_perm.count_eq x

@[simp] theorem listSorted_perm_iff : (listSorted xs).Perm ys ↔ xs.Perm ys :=
  ⟨listSorted_perm.symm.trans, listSorted_perm.trans⟩

@[simp] theorem perm_listSorted_iff : xs.Perm (listSorted ys) ↔ xs.Perm ys :=
  ⟨(·.trans listSorted_perm), (·.trans listSorted_perm.symm)⟩

variable [IsLinearOrder α]

@[simp] theorem sorted_listSorted : Sorted (listSorted xs) :=
  listSorted_eq_sortedBy (xs := xs) ▸ pairwise_sortedBy (key := id)

grind_pattern sorted_listSorted => listSorted xs

theorem eq_listSorted : ys = listSorted xs ↔ Sorted ys ∧ ys.Perm xs := by
  refine ⟨fun h => by simp [h], fun ⟨sorted, perm⟩ => ?_⟩
  exact List.Perm.eq_of_pairwise (fun _ _ _ _ => le_antisymm) sorted sorted_listSorted (by simpa)

theorem listSorted_eq : listSorted xs = ys ↔ Sorted ys ∧ ys.Perm xs := eq_comm.trans eq_listSorted

@[simp] theorem Sorted.listSorted_eq (h : Sorted xs) : listSorted xs = xs :=
  Lemmas.listSorted_eq.mpr ⟨h, .rfl⟩

grind_pattern Sorted.listSorted_eq => listSorted xs

end

/-! ## Extremes -/

/-- A fold that keeps the better of two ends with a member that none is better than. -/
theorem foldFirstOf_best {pick : α → α → α} {R : α → α → Prop} {empty : α}
    (picks : ∀ x y, pick x y = x ∧ R y x ∨ pick x y = y ∧ R x y) (refl : ∀ x, R x x)
    (trans : ∀ x y z, R x y → R y z → R x z) (h : xs ≠ []) :
    foldFirstOf pick empty xs ∈ xs ∧ ∀ x ∈ xs, R x (foldFirstOf pick empty xs) := by
  obtain _ | ⟨first, rest⟩ := xs
  · contradiction
  clear h
  simp only [foldFirstOf]
  induction rest using snoc_induction with
  | nil => simp [refl]
  | snoc rest x ih =>
    have := picks (rest.foldl pick first) x
    simp only [List.foldl_append, List.foldl_cons, List.foldl_nil, List.mem_cons, List.mem_append,
      List.not_mem_nil] at ih ⊢
    clear picks
    grind only

private theorem foldFirstOf_map {β : Type} [Inhabited α] {f : α → β} {pick : α → α → α} {after : β → β → β} {z : β}
    (same : ∀ x y, after (f x) (f y) = f (pick x y)) (h : xs ≠ []) :
    foldFirstOf after z (xs.map f) = f (foldFirstOf pick default xs) := by
  obtain _ | ⟨first, rest⟩ := xs
  · contradiction
  simp only [List.map_cons, foldFirstOf, List.foldl_map]
  exact List.foldl_hom f same

@[simp] theorem extremes_map {β : Type} [Inhabited α] [LT κ] [DecidableLT κ] {f : α → β} {key : β → κ} {z : β}
    (h : xs ≠ []) : maxByD key (xs.map f) z = f (maxByD (fun x => key (f x)) xs default) ∧
      minByD key (xs.map f) z = f (minByD (fun x => key (f x)) xs default) :=
  ⟨foldFirstOf_map (fun _ _ => (apply_ite ..).symm) h, foldFirstOf_map (fun _ _ => (apply_ite ..).symm) h⟩

grind_pattern extremes_map => maxByD key (xs.map f) z
grind_pattern extremes_map => minByD key (xs.map f) z

section
variable [LE κ] [LT κ] [DecidableLT κ] [IsLinearOrder κ] [LawfulOrderLT κ] {key : α → κ}

theorem maxByD_best (h : xs ≠ []) : maxByD key xs y ∈ xs ∧ ∀ x ∈ xs, key x ≤ key (maxByD key xs y) :=
  foldFirstOf_best (R := (key · ≤ key ·)) (by grind only) (by grind only) (by grind only) h

theorem minByD_best (h : xs ≠ []) : minByD key xs y ∈ xs ∧ ∀ x ∈ xs, key (minByD key xs y) ≤ key x :=
  foldFirstOf_best (R := (key · ≥ key ·)) (by grind only) (by grind only) (by grind only) h

grind_pattern maxByD_best => maxByD key xs y
grind_pattern minByD_best => minByD key xs y

omit [LE κ] [IsLinearOrder κ] [LawfulOrderLT κ]

theorem maxByD_nil (h : xs = []) : maxByD key xs y = y := h ▸ rfl

theorem minByD_nil (h : xs = []) : minByD key xs y = y := h ▸ rfl

grind_pattern maxByD_nil => maxByD key xs y
grind_pattern minByD_nil => minByD key xs y

end

/-- `max` and `min` each choose one of their arguments, by the order. -/
class Chooses (α : Type) [LE α] [Max α] [Min α] : Prop where
  max (x y : α) : max x y = x ∧ y ≤ x ∨ max x y = y ∧ x ≤ y
  min (x y : α) : min x y = x ∧ x ≤ y ∨ min x y = y ∧ y ≤ x

instance : Chooses Int := ⟨by omega, by omega⟩
instance : Chooses Rat := ⟨by grind only [Rat.max_def], by grind only [Rat.min_def]⟩
instance : Chooses String := ⟨by simp only [max]; grind only, by simp only [min]; grind only⟩

variable [LE α] [Max α] [Min α] [Chooses α] [IsLinearOrder α] [Inhabited α]

theorem maxOf_best (h : xs ≠ []) : maxOf xs ∈ xs ∧ ∀ x ∈ xs, x ≤ maxOf xs :=
  foldFirstOf_best Chooses.max le_refl (fun _ _ _ => le_trans) h

theorem minOf_best (h : xs ≠ []) : minOf xs ∈ xs ∧ ∀ x ∈ xs, minOf xs ≤ x :=
  foldFirstOf_best (R := (· ≥ ·)) Chooses.min le_refl (fun _ _ _ h h' => le_trans h' h) h

grind_pattern maxOf_best => maxOf xs
grind_pattern minOf_best => minOf xs

theorem maxOf_append (h : xs ≠ []) (h' : ys ≠ []) : maxOf (xs ++ ys) = max (maxOf xs) (maxOf ys) := by
  have whole := maxOf_best (xs := xs ++ ys) (by simp [h])
  have first := maxOf_best h
  have second := maxOf_best h'
  have := Chooses.max (maxOf xs) (maxOf ys)
  simp only [List.mem_append] at whole
  have := whole.2 _ (.inl first.1)
  have := whole.2 _ (.inr second.1)
  have := whole.1.imp (first.2 _) (second.2 _)
  clear whole first second
  grind only

theorem minOf_append (h : xs ≠ []) (h' : ys ≠ []) : minOf (xs ++ ys) = min (minOf xs) (minOf ys) := by
  have whole := minOf_best (xs := xs ++ ys) (by simp [h])
  have first := minOf_best h
  have second := minOf_best h'
  have := Chooses.min (minOf xs) (minOf ys)
  simp only [List.mem_append] at whole
  have := whole.2 _ (.inl first.1)
  have := whole.2 _ (.inr second.1)
  have := whole.1.imp (first.2 _) (second.2 _)
  clear whole first second
  grind only

grind_pattern maxOf_append => maxOf (xs ++ ys)
grind_pattern minOf_append => minOf (xs ++ ys)

omit [LE α] [Chooses α] [IsLinearOrder α]

omit [Min α] in
@[simp, grind =] theorem maxOf_single : maxOf [x] = x := rfl

omit [Max α] in
@[simp, grind =] theorem minOf_single : minOf [x] = x := rfl

omit [Min α] in
@[simp] theorem maxOf_snoc (h : xs ≠ []) : maxOf (xs ++ [x]) = max (maxOf xs) x := by
  cases xs <;> simp_all [maxOf, foldFirstOf]

omit [Max α] in
@[simp] theorem minOf_snoc (h : xs ≠ []) : minOf (xs ++ [x]) = min (minOf xs) x := by
  cases xs <;> simp_all [minOf, foldFirstOf]

end Bowsim.Lemmas
