import Bowsim.Lemmas.Containers
import Bowsim.Lemmas.Numbers
import Bowsim.Lemmas.Text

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

/-! ## Sums, term by term -/

section
open Std Lean.Grind
variable {R : Type} [CommRing R] {zs : List R} {f : α → R} {c : R}

/-- The sum of `term i` for each `i` in `range(n)`. -/
def sumTo (n : Nat) (term : Int → R) : R := ((intRange 0 n).map term).sum

variable {m n : Nat} {s t : Int → R}

theorem sum_eq_sumTo [Inhabited R] : zs.sum = sumTo zs.length (listItem zs) := by
  rw [sumTo, map_listItem_intRange rfl]

theorem length_filter_eq_sum {p : α → Bool} :
    ((xs.filter p).length : Int) = (xs.map fun x => if p x then (1 : Int) else 0).sum := by simp

theorem sum_map_filter {p : α → Bool} :
    ((xs.filter p).map f).sum = (xs.map fun x => if p x then f x else 0).sum := by
  induction xs <;> grind

theorem sumTo_add (h : (m : Int) = n) : sumTo m s + sumTo n t = sumTo m fun i => s i + t i := by
  simp [sumTo, h]

theorem sumTo_sub (h : (m : Int) = n) : sumTo m s - sumTo n t = sumTo m fun i => s i - t i := by
  simp [sumTo, h]

theorem mul_sumTo : c * sumTo n s = sumTo n fun i => c * s i := by simp [sumTo]

theorem sumTo_congr (h : (m : Int) = n) (each : ∀ i : Int, 0 ≤ i → i < m → s i = t i) :
    sumTo m s = sumTo n t := by
  rw [sumTo, sumTo, ← h, List.map_congr_left (by simpa using each)]

theorem sumTo_le [LE R] [IsLinearOrder R] [LT R] [LawfulOrderLT R] [OrderedRing R] (h : (m : Int) = n)
    (each : ∀ i : Int, 0 ≤ i → i < m → s i ≤ t i) : sumTo m s ≤ sumTo n t := by
  rw [sumTo, sumTo, ← h]; exact sum_map_le (by simpa using each)

end

/-! ## Folds that are comprehensions

A loop that adds to a total or to a list is read as the comprehension that gives the same.
-/

section
variable {p : α → Prop} [DecidablePred p] {f : α → Int} {g : α → β} {zs : List β}

@[simp] theorem foldl_total : xs.foldl (fun total x => total + f x) a = a + (xs.map f).sum := by
  induction xs generalizing a <;> simp [*, Int.add_assoc]

@[simp high] theorem foldl_collect : xs.foldl (fun all x => all ++ [g x]) zs = zs ++ xs.map g := by
  induction xs generalizing zs <;> simp only [*, List.foldl_cons, List.foldl_nil] <;> simp

@[simp] theorem foldl_if {step : β → α → β} {z : β} :
    xs.foldl (fun state x => if p x then step state x else state) z = (xs.filter (p ·)).foldl step z := by
  simp only [List.foldl_filter, decide_eq_true_eq]

@[simp] theorem foldl_unless {step : β → α → β} {z : β} :
    xs.foldl (fun state x => if p x then state else step state x) z = (xs.filter (¬p ·)).foldl step z := by
  simp only [List.foldl_filter, decide_eq_true_eq, ite_not]

@[simp] theorem foldl_count [DecidableEq β] {c : Dict β Int} :
    xs.foldl (fun c x => c.set (g x) (c.getD (g x) 0 + 1)) c = Counter.update c (xs.map g) := by
  simp only [Counter.update, List.foldl_map]

@[simp] theorem foldl_gather [DecidableEq β] {s : Set β} :
    xs.foldl (fun s x => s.add (g x)) s = s.update (xs.map g) := by
  simp only [Set.update, List.foldl_map]

@[simp] theorem foldl_assign [DecidableEq β] {ν : Type} {d : Dict β ν} {value : α → ν} :
    xs.foldl (fun d x => d.set (g x) (value x)) d = d.update (xs.map fun x => (g x, value x)) := by
  simp only [Dict.update, List.foldl_map]

/-- `ys`, and then each of `xs` that is not there yet. -/
noncomputable def withNew (ys xs : List α) : List α :=
  open Classical in xs.foldl (fun all x => if x ∈ all then all else all ++ [x]) ys

@[simp] theorem foldl_new {decision : ∀ (all : List α) (x : α), Decidable (x ∈ all)} :
    xs.foldl (fun all x => @ite _ (x ∈ all) (decision all x) all (all ++ [x])) ys = withNew ys xs := by
  unfold withNew; congr; funext _ _; congr

@[simp] theorem withNew_nil : withNew ys [] = ys := rfl

@[simp] theorem withNew_snoc [DecidableEq α] :
    withNew ys (xs ++ [x]) = if x ∈ withNew ys xs then withNew ys xs else withNew ys xs ++ [x] := by
  rw [← foldl_new (decision := fun _ _ => inferInstance), List.foldl_append, foldl_new (xs := xs)]; rfl

@[simp, grind =] theorem mem_withNew : x ∈ withNew ys xs ↔ x ∈ ys ∨ x ∈ xs := by
  classical
  induction xs using snoc_induction generalizing x <;> simp; grind only [List.mem_append, List.mem_singleton]

theorem withNew_facts : (ys.Nodup → (withNew ys xs).Nodup) ∧ ((ys ++ xs).Nodup → withNew ys xs = ys ++ xs) ∧
    (withNew ys xs).length ≤ ys.length + xs.length ∧ (withNew ys xs = [] ↔ ys = [] ∧ xs = []) := by
  classical
  refine ⟨?_, ?_, ?_, by simp [List.eq_nil_iff_forall_not_mem, forall_and]⟩ <;>
    induction xs using snoc_induction <;> simp [← List.append_assoc] <;> grind

grind_pattern withNew_facts => withNew ys xs

@[simp] theorem foldl_max {ks : List Int} : ks.foldl max a = maxOf (a :: ks) := rfl
@[simp] theorem foldl_min {ks : List Int} : ks.foldl min a = minOf (a :: ks) := rfl

@[simp] theorem foldl_greater {ks : List Int} :
    ks.foldl (fun best k => if best < k then k else best) a = maxOf (a :: ks) ∧
      ks.foldl (fun best k => if best ≤ k then k else best) a = maxOf (a :: ks) := by
  rw [← foldl_max]
  constructor <;> (congr 1 <;> funext _ _ <;> omega)

@[simp] theorem foldl_less {ks : List Int} :
    ks.foldl (fun best k => if k < best then k else best) a = minOf (a :: ks) ∧
      ks.foldl (fun best k => if k ≤ best then k else best) a = minOf (a :: ks) := by
  rw [← foldl_min]
  constructor <;> (congr 1 <;> funext _ _ <;> omega)

@[simp] theorem listSlice_one [Inhabited α] (h : 0 < xs.length) : listSlice xs 0 1 = [listItem xs 0] := by
  rw [listSlice_snoc (i := 0) (by omega) (by omega) (by omega) (by omega), listSlice_self]; rfl

end

/-! ## The parts of a sorted list

These are in use from the start. They stand here as they are proved by items.
-/

section
variable [LE α] [Std.IsLinearOrder α] [Inhabited α]

theorem Sorted.le_of_mem_rest (h : Sorted xs) (member : x ∈ listFrom xs a) (first : 0 ≤ a) :
    listItem xs a ≤ x := by
  obtain ⟨i, _, last, rfl⟩ := mem_listFrom_iff.mp member
  have := clip_cases xs.length a
  exact h.item_le first (by omega) last

theorem Sorted.le_of_mem_slice (h : Sorted xs) (member : x ∈ listSlice xs a b) (first : 0 ≤ b)
    (last : b < xs.length) : x ≤ listItem xs b := by
  obtain ⟨i, _, _, rfl⟩ := mem_listSlice_iff.mp member
  have := clip_cases xs.length a
  have := clip_cases xs.length b
  exact h.item_le (by omega) (by omega) last

theorem Sorted.ends (h : Sorted xs) (member : x ∈ xs) : listItem xs 0 ≤ x ∧ x ≤ listItem xs (-1) := by
  obtain ⟨i, first, last, rfl⟩ := mem_iff_listItem.mp member
  rw [listItem_of_neg (i := -1) (by omega) (by omega)]
  exact ⟨h.item_le (by omega) first last, h.item_le first (by omega) (by omega)⟩

omit [LE α] [Std.IsLinearOrder α] in
theorem first_mem_rest (first : 0 ≤ a) (last : a < xs.length) : listItem xs a ∈ listFrom xs a :=
  listItem_mem_listFrom (by have := clip_cases xs.length a; omega) last

omit [LE α] [Std.IsLinearOrder α] in
theorem mem_longer_rest (member : x ∈ listFrom xs b) (first : 0 ≤ a) (le : a ≤ b) : x ∈ listFrom xs a := by
  obtain ⟨i, _, last, rfl⟩ := mem_listFrom_iff.mp member
  exact listItem_mem_listFrom (by have := clip_cases xs.length a; have := clip_cases xs.length b; omega) last

grind_pattern mem_longer_rest => x ∈ listFrom xs b, listFrom xs a where guard x ∈ listFrom xs b; a =/= b
grind_pattern first_mem_rest => listFrom xs a, listItem xs a
grind_pattern Sorted.le_of_mem_rest => Sorted xs, x ∈ listFrom xs a where
  guard Sorted xs; guard x ∈ listFrom xs a; gen < 3
grind_pattern Sorted.le_of_mem_slice => Sorted xs, x ∈ listSlice xs a b where
  guard Sorted xs; guard x ∈ listSlice xs a b; gen < 3
grind_pattern Sorted.ends => Sorted xs, x ∈ xs, listItem xs 0 where guard Sorted xs; guard x ∈ xs; gen < 3
grind_pattern Sorted.ends => Sorted xs, x ∈ xs, listItem xs (-1) where guard Sorted xs; guard x ∈ xs; gen < 3

end

/-! ## Ways to say that a list is sorted -/

section
variable [LE α] [Std.IsLinearOrder α] [Inhabited α]

theorem sorted_iff_steps :
    (∀ i : Int, 0 ≤ i → i + 1 < xs.length → listItem xs i ≤ listItem xs (i + 1)) ↔ Sorted xs :=
  ⟨fun h => Classical.byContradiction fun no =>
      let ⟨i, first, last, descent⟩ := exists_descent no
      descent (h i first last),
    fun h _ first last => h.item_le first (by omega) last⟩

theorem sorted_by_next :
    (∀ i ∈ intRange 0 (xs.length - 1), listItem xs i ≤ listItem xs (i + 1)) ↔ Sorted xs := by
  simp only [← sorted_iff_steps, mem_intRange]
  exact forall_congr' fun _ => by grind only

theorem sorted_by_previous :
    (∀ i ∈ intRange 1 xs.length, listItem xs (i - 1) ≤ listItem xs i) ↔ Sorted xs := by
  simp only [mem_intRange]
  exact ⟨fun h => sorted_iff_steps.mp fun i _ _ => by simpa using h (i + 1) (by omega),
    fun h i _ => h.item_le (by omega) (by omega) (by omega)⟩

omit [Std.IsLinearOrder α] in
theorem sorted_by_pairs :
    ((∀ i ∈ intRange 0 xs.length, ∀ j ∈ intRange (i + 1) xs.length, listItem xs i ≤ listItem xs j) ↔ Sorted xs) ∧
    ((∀ j ∈ intRange 0 xs.length, ∀ i ∈ intRange 0 j, listItem xs i ≤ listItem xs j) ↔ Sorted xs) := by
  simp only [sorted_iff_items, mem_intRange]
  exact ⟨⟨fun h i j _ _ _ => h i (by omega) j (by omega), fun h i _ j _ => h i j (by omega) (by omega) (by omega)⟩,
    fun h i j _ _ _ => h j (by omega) i (by omega), fun h j _ i _ => h i j (by omega) (by omega) (by omega)⟩

theorem sorted_by_zip : ((∀ p ∈ xs.zip (listFrom xs 1), p.1 ≤ p.2) ↔ Sorted xs) ∧
    ((∀ p ∈ pairwise xs, p.1 ≤ p.2) ↔ Sorted xs) := by
  have rest : listFrom xs 1 = xs.tail := by cases xs <;> rfl
  rw [pairwise, ← rest, and_self, zip_eq_map, ← sorted_iff_steps]
  simp only [List.forall_mem_map, mem_intRange, length_listFrom, and_imp]
  refine forall_congr' fun i => forall_congr' fun first => ?_
  have := clip_cases xs.length 1
  refine imp_congr_ctx (by omega) fun _ => ?_
  rw [listItem_listFrom first, show clip xs.length 1 + i = i + 1 by omega]

end

/-! ## Arithmetic -/

theorem square_cases (a : Int) : a = 0 ∨ 0 < a ^ 2 := by
  have := square_bounds a
  omega

theorem pow_halves (a : Int) (m n : Nat) : (n ≠ 2 * m ∨ a ^ n = a ^ m * a ^ m) ∧
    (n ≠ 2 * m + 1 ∨ a ^ n = a ^ m * a ^ m * a) := by
  have := pow_step a m n
  exact ⟨Decidable.not_or_of_imp this.2.1, Decidable.not_or_of_imp this.2.2⟩

theorem halves (a : Int) : a = 2 * (a / 2) ∨ a = 2 * (a / 2) + 1 := by omega

namespace Algebra
scoped grind_pattern halves => a / 2
scoped grind_pattern square_cases => a ^ 2
scoped grind_pattern pow_halves => a ^ m, a ^ n where not_value m; not_value n; m =/= n
end Algebra

@[simp high] theorem cast_le_mean {n : Nat} (h : 0 < n) : (a : Rat) ≤ b / n ↔ n * a ≤ b := by
  rw [le_div_iff (Rat.natCast_pos.mpr h), Rat.mul_comm]; norm_cast

@[simp high] theorem mean_le_cast {n : Nat} (h : 0 < n) : (b : Rat) / n ≤ a ↔ b ≤ n * a := by
  rw [div_le_iff (Rat.natCast_pos.mpr h), Rat.mul_comm]; norm_cast

/-! ## Bounds that hold across a range -/

theorem forall_below {n : Int} : (∀ i, a ≤ i → i < b → i < n) ↔ b ≤ a ∨ b ≤ n :=
  ⟨fun h => by have := h (b - 1); omega, by omega⟩

theorem forall_above {n : Int} : (∀ i, a ≤ i → i < b → n ≤ i) ↔ b ≤ a ∨ n ≤ a :=
  ⟨fun h => by have := h a; omega, by omega⟩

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

theorem few_items [Inhabited α] : (xs.length = 1 → xs = [listItem xs 0]) ∧
    (xs.length = 2 → xs = [listItem xs 0, listItem xs 1]) ∧
    (xs.length = 3 → xs = [listItem xs 0, listItem xs 1, listItem xs 2]) := by
  obtain _ | ⟨_, _ | ⟨_, _ | ⟨_, _ | _⟩⟩⟩ := xs <;> simp

theorem around [Inhabited α] (h : 0 ≤ i) (h' : i < xs.length) :
    listSlice xs 0 i ++ listItem xs i :: listFrom xs (i + 1) = xs := around_item h h' rfl

namespace Search

scoped grind_pattern listItem_placeOf => x ∈ xs where guard x ∈ xs; gen < 4
scoped grind_pattern listItem_append_left => xs ++ ys, listItem xs i
scoped grind_pattern List.mem_map_of_mem => a ∈ l, l.map f where guard a ∈ l; gen < 3
scoped grind_pattern few_items => listItem xs 0 where gen < 1
scoped grind_pattern around => listSlice xs 0 i, listItem xs i where gen < 1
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
