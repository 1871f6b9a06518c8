import Bowsim.Lemmas.Containers
import Bowsim.Lemmas.Numbers
import Bowsim.Lemmas.Strings

/-!
# Other views of a goal

These lemmas would slow every proof, so each group is used only after the rest has failed.
-/

namespace Bowsim.Lemmas

open Py

variable {α β : Type} {xs ys : List α} {x : α} {a b i : Int}

/-! ## By items

Rewriting with these leaves lengths, items and bounds on indices: a problem about arrays.
-/

section
variable [Inhabited α] [Inhabited β] {p : α → Prop}

theorem mem_listSlice_iff : x ∈ listSlice xs a b ↔
    ∃ i, clip xs.length a ≤ i ∧ i < clip xs.length b ∧ listItem xs i = x := by
  refine ⟨fun h => ?_, fun ⟨_, h, h', is⟩ => is ▸ listItem_mem_listSlice h h'⟩
  obtain ⟨i, _, lt, rfl⟩ := mem_iff_listItem.mp h
  rw [length_listSlice] at lt
  exact ⟨clip xs.length a + i, by omega, by omega, (listItem_listSlice ‹_› (by omega)).symm⟩

theorem mem_listFrom_iff : x ∈ listFrom xs a ↔
    ∃ i, clip xs.length a ≤ i ∧ i < xs.length ∧ listItem xs i = x := by
  rw [← listSlice_to_end (Int.le_refl _), mem_listSlice_iff, clip_of_le (i := xs.length)] <;> omega

omit [Inhabited α] in
theorem forall_item {lo hi : Int} {f : Int → α} :
    (∀ x, (∃ i, lo ≤ i ∧ i < hi ∧ f i = x) → p x) ↔ ∀ i, lo ≤ i → i < hi → p (f i) := by
  grind only

theorem sorted_iff_items [LE α] : Sorted xs ↔
    ∀ i j : Int, 0 ≤ i → i < j → j < xs.length → listItem xs i ≤ listItem xs j := pairwise_iff_listItem

theorem sorted_listSlice_iff [LE α] : Sorted (listSlice xs a b) ↔ ∀ i j : Int,
    clip xs.length a ≤ i → i < j → j < clip xs.length b → listItem xs i ≤ listItem xs j := by
  rw [sorted_iff_items, length_listSlice]
  refine ⟨fun h i j _ _ _ => ?_, fun h i j _ _ _ => ?_⟩
  · have := h (i - clip xs.length a) (j - clip xs.length a) (by omega) (by omega) (by omega)
    rwa [listItem_listSlice (by omega) (by omega), listItem_listSlice (by omega) (by omega),
      Int.add_comm, Int.sub_add_cancel, Int.add_comm, Int.sub_add_cancel] at this
  · rw [listItem_listSlice (by omega) (by omega), listItem_listSlice (by omega) (by omega)]
    exact h _ _ (by omega) (by omega) (by omega)

theorem sorted_listFrom_iff [LE α] : Sorted (listFrom xs a) ↔ ∀ i j : Int,
    clip xs.length a ≤ i → i < j → j < xs.length → listItem xs i ≤ listItem xs j := by
  rw [← listSlice_to_end (Int.le_refl _), sorted_listSlice_iff, clip_of_le (i := xs.length)] <;> omega

theorem eq_iff_items : xs = ys ↔
    xs.length = ys.length ∧ ∀ i : Int, 0 ≤ i → i < xs.length → listItem xs i = listItem ys i :=
  ⟨by simp +contextual, fun h => ext_listItem h.1 h.2⟩

theorem zip_eq_map {zs : List β} : xs.zip zs =
    (intRange 0 (min xs.length zs.length : Nat)).map fun i => (listItem xs i, listItem zs i) :=
  ext_listItem (by simp) fun i _ lt => by
    rw [List.length_zip] at lt
    rw [listItem_zip ‹_› (by omega) (by omega), listItem_map (by simp [InRange]; omega),
      listItem_intRange ‹_› (by omega), Int.zero_add]

theorem enumerate_eq_map :
    enumerate xs a = (intRange 0 xs.length).map fun i => (a + i, listItem xs i) :=
  ext_listItem (by simp) fun i _ lt => by
    rw [length_enumerate] at lt
    rw [listItem_enumerate ‹_› lt, listItem_map (by simp [InRange]; omega),
      listItem_intRange ‹_› (by omega), Int.zero_add]

end

theorem perm_of_count [BEq α] [LawfulBEq α] (h : ∀ x, xs.count x = ys.count x) : xs.Perm ys :=
  List.perm_iff_count.mpr h

/-! ## By search

With `open Search`, `grind` also asks for witnesses, and compares terms two by two.
-/

theorem product_le_squares (a b : Int) : 2 * (a * b) ≤ a ^ 2 + b ^ 2 ∧ -2 * (a * b) ≤ a ^ 2 + b ^ 2 := by
  have := mul_self_nonneg (a - b)
  have := mul_self_nonneg (a + b)
  grind only

theorem rat_product_le_squares (x y : Rat) : 2 * x * y ≤ x * x + y * y ∧ -2 * x * y ≤ x * x + y * y := by
  have := rat_mul_self_nonneg (x - y)
  have := rat_mul_self_nonneg (x + y)
  grind only

theorem sum_bounds {zs : List Int} (h : zs ≠ []) :
    zs.length * minOf zs ≤ zs.sum ∧ zs.sum ≤ zs.length * maxOf zs :=
  ⟨length_mul_le_sum (minOf_best h).2, sum_le_length_mul (maxOf_best h).2⟩

theorem filter_congr {p q : α → Bool} (h : ∀ x ∈ xs, p x = q x) : xs.filter p = xs.filter q :=
  List.filter_congr h

theorem map_congr {f g : α → β} (h : ∀ x ∈ xs, f x = g x) : xs.map f = xs.map g := List.map_congr_left h

theorem filter_cases {p : α → Bool} :
    ((∀ x ∈ xs, p x) → xs.filter p = xs) ∧ ((∀ x ∈ xs, ¬p x) → xs.filter p = []) :=
  ⟨List.filter_eq_self.mpr, List.filter_eq_nil_iff.mpr⟩

theorem first_mem [Inhabited α] (h : xs ≠ []) : listItem xs 0 ∈ xs := by cases xs <;> simp_all

namespace Search

scoped grind_pattern listItem_placeOf => x ∈ xs where guard x ∈ xs; gen < 4
scoped grind_pattern listItem_append_left => xs ++ ys, listItem xs i
scoped grind_pattern first_mem => xs.length where gen < 2
scoped grind_pattern exists_repeat => xs.Nodup where guard ¬xs.Nodup
scoped grind_pattern exists_descent => Sorted xs where guard ¬Sorted xs
scoped grind_pattern exists_count_ne => xs.Perm ys where guard ¬xs.Perm ys
scoped grind_pattern size_mono => s.items.length, t.items.length where s =/= t; gen < 1
scoped grind_pattern size_sdiff => (s ∩ t).items where gen < 1
scoped grind_pattern filter_congr => xs.filter p, xs.filter q where p =/= q
scoped grind_pattern map_congr => xs.map f, xs.map g where f =/= g
scoped grind_pattern filter_cases => xs.filter p where gen < 2
scoped grind_pattern sum_bounds => zs.sum, maxOf zs
scoped grind_pattern sum_bounds => zs.sum, minOf zs
scoped grind_pattern product_le_squares => a ^ 2, b ^ 2 where a =/= b
scoped grind_pattern rat_product_le_squares => x ^ 2, y ^ 2 where x =/= y
scoped grind_pattern rat_product_le_squares => x * x, y * y where x =/= y

end Search

end Bowsim.Lemmas
