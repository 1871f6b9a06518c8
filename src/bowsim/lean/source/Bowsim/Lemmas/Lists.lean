import Bowsim.Py.Itertools

/-!
# Lemmas on ranges, items and slices

`grind` knows a list by its length, its members, and its items at places that are not negative.
-/

namespace Bowsim.Lemmas

open Py

variable {α β : Type} {xs ys : List α} {x y : α} {a b i j k : Int}

/-- Induction on a list from its end, which is how a loop or a fold goes through it. -/
theorem snoc_induction {motive : List α → Prop} (nil : motive [])
    (snoc : ∀ xs x, motive xs → motive (xs ++ [x])) (xs : List α) : motive xs := by
  rw [← xs.reverse_reverse]
  induction xs.reverse <;> simp_all

/-! ## Ranges -/

@[simp, grind =] theorem mem_intRange : i ∈ intRange a b ↔ a ≤ i ∧ i < b := by
  simp only [intRange, List.mem_map, List.mem_range]
  exact ⟨by omega, fun h => ⟨(i - a).toNat, by omega, by omega⟩⟩

@[simp, grind =] theorem length_intRange : (intRange a b).length = (b - a).toNat := by
  simp [intRange]

@[simp] theorem intRange_eq_nil (h : b ≤ a) : intRange a b = [] :=
  List.eq_nil_of_length_eq_zero (by simp; omega)

grind_pattern intRange_eq_nil => intRange a b

theorem intRange_append (h : a ≤ i) (h' : i ≤ b) : intRange a i ++ intRange i b = intRange a b := by
  simp only [intRange, show (b - a).toNat = (i - a).toNat + (b - i).toNat by omega, List.range_add,
    List.map_append, List.map_map]
  exact congrArg _ (List.map_congr_left fun k _ => by simp; omega)

theorem intRange_single (h : b = a + 1) : intRange a b = [a] := by
  simp [intRange, show (b - a).toNat = 1 by omega]

theorem intRange_snoc (h : a ≤ i) (next : j = i + 1) : intRange a j = intRange a i ++ [i] := by
  rw [← intRange_append h (by omega), intRange_single next]

grind_pattern intRange_snoc => intRange a i, intRange a j where i =/= j

theorem intRange_cons (h : i < b) (next : j = i + 1) : intRange i b = i :: intRange j b := by
  rw [← intRange_append (i := j) (by omega) (by omega), intRange_single next]; rfl

grind_pattern intRange_cons => intRange i b, intRange j b where i =/= j

@[simp] theorem intRange_succ (h : a ≤ i) : intRange a (i + 1) = intRange a i ++ [i] :=
  intRange_snoc h rfl

@[simp, grind .] theorem nodup_intRange : (intRange a b).Nodup :=
  List.pairwise_map.mpr (List.nodup_range.imp (by omega))

@[simp] theorem count_intRange : (intRange a b).count i = if a ≤ i ∧ i < b then 1 else 0 := by
  simp [nodup_intRange.count]

@[simp, grind =] theorem length_intRangeBy :
    (intRangeBy a b k).length = (-(a - b).fdiv k).toNat := by
  simp [intRangeBy]

@[simp] theorem intRangeBy_one : intRangeBy a b 1 = intRange a b := by
  simp [intRangeBy, intRange, Int.neg_sub]

@[simp] theorem intRangeBy_neg : intRangeBy a b (-k) = (intRangeBy (-a) (-b) k).map (-·) := by
  have : (a - b).fdiv (-k) = (-a - -b).fdiv k := by rw [← Int.neg_fdiv_neg]; congr 1 <;> omega
  simp [intRangeBy, this, Int.neg_add, Int.mul_neg]

@[simp] theorem mem_intRangeBy (h : 0 < k) :
    i ∈ intRangeBy a b k ↔ a ≤ i ∧ i < b ∧ (i - a) % k = 0 := by
  have below (n : Nat) : n < (-(a - b).fdiv k).toNat ↔ a + n * k < b := by
    have := Int.ediv_lt_iff_lt_mul (a := a - b) (b := -n) h
    rw [Int.fdiv_eq_ediv_of_nonneg _ (by omega)]
    rw [Int.neg_mul] at this
    omega
  simp only [intRangeBy, List.mem_map, List.mem_range, below]
  constructor
  · rintro ⟨n, lt, rfl⟩
    have := Int.mul_nonneg (Int.natCast_nonneg n) (Int.le_of_lt h)
    exact ⟨by omega, lt, by rw [Int.add_comm, Int.add_sub_cancel, Int.mul_emod_left]⟩
  · rintro ⟨le, lt, exact⟩
    refine ⟨((i - a) / k).toNat, ?_⟩
    rw [Int.toNat_of_nonneg (Int.ediv_nonneg (by omega) (by omega)),
      Int.ediv_mul_cancel (Int.dvd_of_emod_eq_zero exact)]
    omega

grind_pattern mem_intRangeBy => i ∈ intRangeBy a b k

/-! ## Lengths -/

theorem listPlace_of_nonneg (h : 0 ≤ i) : listPlace xs i = i.toNat := by
  simp [listPlace, Int.not_lt.mpr h]

/-- Where a bound of a slice falls in a list of `length` items. -/
def clip (length i : Int) : Int := min length (max 0 (if i < 0 then i + length else i))

theorem clip_cases (n i : Int) (h : 0 ≤ n := by omega) : 0 ≤ clip n i ∧ clip n i ≤ n ∧
    (0 ≤ i ∧ i ≤ n ∧ clip n i = i ∨ n < i ∧ clip n i = n ∨
      i < 0 ∧ -n ≤ i ∧ clip n i = i + n ∨ i < -n ∧ clip n i = 0) := by
  unfold clip; omega

grind_pattern clip_cases => clip n i

@[simp] theorem clip_of_le {n : Int} (h : 0 ≤ i) (h' : i ≤ n) : clip n i = i := by
  unfold clip; omega

@[simp, grind =] theorem clip_zero {n : Nat} : clip n 0 = 0 := by simp

theorem clip_eq (xs : List α) (i : Int) : clip xs.length i = min xs.length (listPlace xs i) := by
  unfold clip listPlace; omega

@[simp, grind =] theorem length_listSlice :
    (listSlice xs a b).length = (clip xs.length b - clip xs.length a).toNat := by
  simp only [listSlice, clip_eq, List.length_drop, List.length_take]; omega

@[simp, grind =] theorem length_listFrom :
    (listFrom xs a).length = (xs.length - clip xs.length a).toNat := by
  simp only [listFrom, clip_eq, List.length_drop]; omega

@[simp high] theorem length_listFrom_of_nonneg (h : 0 ≤ a) : (listFrom xs a).length = xs.length - a.toNat := by
  rw [listFrom, List.length_drop, listPlace_of_nonneg h]

@[simp, grind =] theorem length_listSet : (listSet xs i x).length = xs.length := List.length_set

@[simp, grind =] theorem length_listRepeat : (listRepeat xs k).length = k.toNat * xs.length := by
  simp [listRepeat]

@[simp, grind =] theorem mem_listRepeat : x ∈ listRepeat xs k ↔ 0 < k ∧ x ∈ xs := by
  simp only [listRepeat, List.mem_flatten, List.mem_replicate]; grind

@[simp high, grind =] theorem listRepeat_single : listRepeat [x] k = List.replicate k.toNat x := by
  simp [listRepeat]

@[simp] theorem listRepeat_succ (h : 0 ≤ k) : listRepeat xs (k + 1) = listRepeat xs k ++ xs := by
  simp (disch := omega) [listRepeat, Int.toNat_add, List.replicate_succ']

@[simp] theorem listRepeat_none (h : k ≤ 0) : listRepeat xs k = [] := by simp [listRepeat, Int.toNat_of_nonpos h]

@[simp, grind =] theorem length_enumerate : (enumerate xs a).length = xs.length := by
  simp [enumerate]; omega

theorem eq_nil_iff_length : xs = [] ↔ xs.length = 0 := List.length_eq_zero_iff.symm

grind_pattern eq_nil_iff_length => xs.length

/-! ## Slices -/

@[simp, grind =] theorem listSlice_nil : listSlice ([] : List α) a b = [] := by simp [listSlice]

@[simp, grind =] theorem listFrom_nil : listFrom ([] : List α) a = [] := by simp [listFrom]

@[simp, grind =] theorem listFrom_zero : listFrom xs 0 = xs := rfl

@[simp, grind =] theorem listFrom_cons_one : listFrom (x :: xs) 1 = xs := rfl

@[simp] theorem listSlice_self : listSlice xs a a = [] := List.eq_nil_of_length_eq_zero (by simp)

grind_pattern listSlice_self => listSlice xs a a

@[simp] theorem listSlice_to_end (h : xs.length ≤ b) : listSlice xs a b = listFrom xs a := by
  rw [listSlice, listPlace_of_nonneg (i := b) (by omega), List.take_of_length_le (by omega)]; rfl

theorem listSlice_all (h : xs.length ≤ b) : listSlice xs 0 b = xs := listSlice_to_end h

grind_pattern listSlice_all => listSlice xs 0 b

@[simp] theorem listFrom_end (h : xs.length ≤ a) : listFrom xs a = [] := by
  rw [listFrom, listPlace_of_nonneg (by omega), List.drop_of_length_le (by omega)]

@[simp] theorem listSlice_append_listFrom : listSlice xs 0 k ++ listFrom xs k = xs :=
  List.take_append_drop ..

grind_pattern listSlice_append_listFrom => listSlice xs 0 k, listFrom xs k

@[simp] theorem listFrom_append_left (h : 0 ≤ k) (h' : k ≤ xs.length) :
    listFrom (xs ++ ys) k = listFrom xs k ++ ys := by
  simp (disch := omega) only [listFrom, listPlace_of_nonneg, List.drop_append_of_le_length]

@[simp] theorem listFrom_append_right (h : xs.length ≤ k) :
    listFrom (xs ++ ys) k = listFrom ys (k - xs.length) := by
  simp (disch := omega) only [listFrom, listPlace_of_nonneg, List.drop_append, List.drop_of_length_le (l := xs),
    List.nil_append, Int.toNat_sub']

@[simp] theorem listSlice_append_left (h : 0 ≤ k) (h' : k ≤ xs.length) :
    listSlice (xs ++ ys) 0 k = listSlice xs 0 k := by
  simp (disch := omega) only [listSlice, listPlace_of_nonneg, List.take_append_of_le_length]

@[simp] theorem listSlice_append_right (h : xs.length ≤ k) :
    listSlice (xs ++ ys) 0 k = xs ++ listSlice ys 0 (k - xs.length) := by
  simp (disch := omega) only [listSlice, listPlace_of_nonneg, List.take_append, List.take_of_length_le (l := xs),
    Int.toNat_sub', Int.toNat_zero, List.drop_zero]

grind_pattern listFrom_append_left => listFrom (xs ++ ys) k where gen < 2
grind_pattern listSlice_append_left => listSlice (xs ++ ys) 0 k where gen < 2

@[simp high] theorem listSlice_append_length : listSlice (xs ++ ys) 0 xs.length = xs := by
  simp [listSlice, listPlace_of_nonneg]

@[simp high] theorem listFrom_append_length : listFrom (xs ++ ys) xs.length = ys := by
  simp [listFrom, listPlace_of_nonneg]

theorem listSlice_append_listSlice (h : 0 ≤ a) (h' : a ≤ b) :
    listSlice xs 0 a ++ listSlice xs a b = listSlice xs 0 b := by
  simp (disch := omega) only [listSlice, listPlace_of_nonneg, Int.toNat_zero, List.drop_zero]
  rw [show xs.take a.toNat = (xs.take b.toNat).take a.toNat by rw [List.take_take]; congr 1; omega,
    List.take_append_drop]

grind_pattern listSlice_append_listSlice => listSlice xs 0 a, listSlice xs a b where gen < 2; a =/= 0

theorem listSlice_sublist : (listSlice xs a b).Sublist xs :=
  (List.drop_sublist ..).trans (List.take_sublist ..)

theorem listFrom_sublist : (listFrom xs a).Sublist xs := List.drop_sublist ..

@[grind →] theorem mem_of_mem_listSlice (h : x ∈ listSlice xs a b) : x ∈ xs := listSlice_sublist.mem h

@[grind →] theorem mem_of_mem_listFrom (h : x ∈ listFrom xs a) : x ∈ xs := listFrom_sublist.mem h

@[simp, grind =] theorem insert_eq : Py.insert xs i x = listSlice xs 0 i ++ x :: listFrom xs i := rfl

@[simp] theorem listDelete_eq (h : 0 ≤ i) :
    listDelete xs i = listSlice xs 0 i ++ listFrom xs (i + 1) := by
  simp (disch := omega) [listDelete, listSlice, listFrom, listPlace_of_nonneg, Int.toNat_add,
    List.eraseIdx_eq_take_drop_succ]

grind_pattern listDelete_eq => listDelete xs i

theorem length_listDelete (h : InRange xs i) : (listDelete xs i).length + 1 = xs.length := by
  simp only [listDelete, List.length_eraseIdx, listPlace]; grind

grind_pattern length_listDelete => listDelete xs i

@[simp] theorem setSlice_eq (h : 0 ≤ a) (h' : a ≤ b) :
    setSlice xs a b ys = listSlice xs 0 a ++ ys ++ listFrom xs b := by
  simp (disch := omega) [setSlice, listSlice, listFrom, listPlace_of_nonneg, Nat.max_eq_right]

grind_pattern setSlice_eq => setSlice xs a b ys

@[simp, grind =] theorem enumerate_nil : enumerate ([] : List α) a = [] := by simp [enumerate]

@[simp, grind =] theorem enumerate_append :
    enumerate (xs ++ ys) a = enumerate xs a ++ enumerate ys (a + xs.length) := by
  simp only [enumerate, List.length_append, Int.natCast_add, ← Int.add_assoc]
  rw [← intRange_append (i := a + xs.length) (by omega) (by omega), List.zip_append (by simp; omega)]

@[simp, grind =] theorem enumerate_cons : enumerate (x :: xs) a = (a, x) :: enumerate xs (a + 1) :=
  (enumerate_append (xs := [x])).trans (by simp [enumerate])

@[simp] theorem map_zip_self {f : α → β} : (xs.map f).zip xs = xs.map fun x => (f x, x) := by
  induction xs <;> simp [*]

@[simp] theorem zip_map_self {f : α → β} : xs.zip (xs.map f) = xs.map fun x => (x, f x) := by
  induction xs <;> simp [*]

@[grind →] theorem mem_of_mem_zip {zs : List β} {p : α × β} (h : p ∈ xs.zip zs) : p.1 ∈ xs ∧ p.2 ∈ zs :=
  List.of_mem_zip h

attribute [simp] List.map_fst_zip List.map_snd_zip

/-! ## Items -/

variable [Inhabited α] [Inhabited β]

theorem listItem_natCast (n : Nat) : listItem xs n = xs[n]?.getD default := by
  simp [listItem, listPlace_of_nonneg]

theorem listItem_of_nonneg (h : 0 ≤ i) : listItem xs i = xs[i.toNat]?.getD default := by
  simp [listItem, listPlace_of_nonneg h]

theorem listItem_eq_getElem (h : 0 ≤ i) (h' : i < xs.length) : listItem xs i = xs[i.toNat] := by
  rw [listItem_of_nonneg h, List.getElem?_eq_getElem (by omega)]; rfl

theorem listItem_of_neg (h : i < 0) (h' : -xs.length ≤ i) :
    listItem xs i = listItem xs (i + xs.length) := by
  rw [listItem_of_nonneg (i := i + _) (by omega)]; simp [listItem, listPlace, h]

grind_pattern listItem_of_neg => listItem xs i where guard i < 0

@[simp] theorem listItem_mem (h : InRange xs i) : listItem xs i ∈ xs := by
  have : listPlace xs i < xs.length := by unfold listPlace; omega
  simp [listItem, this]

grind_pattern listItem_mem => listItem xs i

theorem mem_iff_listItem : x ∈ xs ↔ ∃ i : Int, 0 ≤ i ∧ i < xs.length ∧ listItem xs i = x := by
  refine ⟨fun h => ?_, fun ⟨i, _, _, h⟩ => h ▸ listItem_mem (by omega)⟩
  obtain ⟨n, lt, rfl⟩ := List.getElem_of_mem h
  exact ⟨n, by omega, by omega, by simp [listItem_natCast, lt]⟩

/-- A place at which a member stands. -/
noncomputable def placeOf (xs : List α) (x : α) : Int :=
  Classical.epsilon fun i : Int => 0 ≤ i ∧ i < xs.length ∧ listItem xs i = x

theorem listItem_placeOf (h : x ∈ xs) :
    0 ≤ placeOf xs x ∧ placeOf xs x < xs.length ∧ listItem xs (placeOf xs x) = x :=
  Classical.epsilon_spec (mem_iff_listItem.mp h)

theorem ext_listItem (length : xs.length = ys.length)
    (items : ∀ i : Int, 0 ≤ i → i < xs.length → listItem xs i = listItem ys i) : xs = ys :=
  List.ext_getElem length fun n h h' => by
    simpa [listItem_natCast, h, h'] using items n (by omega) (by omega)

@[simp] theorem listItem_cons_zero : listItem (x :: xs) 0 = x := rfl

@[simp] theorem listItem_cons_of_pos (h : 0 < i) : listItem (x :: xs) i = listItem xs (i - 1) := by
  rw [listItem_of_nonneg (by omega), listItem_of_nonneg (by omega),
    show i.toNat = (i - 1).toNat + 1 by omega]; rfl

theorem listItem_cons : (i = 0 → listItem (x :: xs) i = x) ∧
    (0 < i → listItem (x :: xs) i = listItem xs (i - 1)) :=
  ⟨fun h => h ▸ rfl, listItem_cons_of_pos⟩

grind_pattern listItem_cons => listItem (x :: xs) i

@[simp] theorem listItem_append_left (h : 0 ≤ i) (h' : i < xs.length) :
    listItem (xs ++ ys) i = listItem xs i := by
  simp (disch := omega) only [listItem_of_nonneg, List.getElem?_append_left]

@[simp] theorem listItem_append_right (h : xs.length ≤ i) :
    listItem (xs ++ ys) i = listItem ys (i - xs.length) := by
  simp (disch := omega) only [listItem_of_nonneg, List.getElem?_append_right, Int.toNat_sub']

grind_pattern listItem_append_left => listItem (xs ++ ys) i
grind_pattern listItem_append_right => listItem (xs ++ ys) i

@[simp, grind =] theorem listItem_last : listItem (xs ++ [x]) (-1) = x := by
  rw [listItem_of_neg (by omega) (by simp; omega), listItem_append_right (by simp; omega)]
  simp [show -1 + (xs.length + 1 : Int) - xs.length = 0 by omega]

@[simp] theorem listItem_map {f : α → β} (h : InRange xs i) :
    listItem (xs.map f) i = f (listItem xs i) := by
  have : listPlace xs i < xs.length := by unfold listPlace; omega
  simp [listItem, show listPlace (xs.map f) i = listPlace xs i by simp [listPlace], this]

grind_pattern listItem_map => listItem (xs.map f) i

@[simp] theorem listItem_intRange (h : 0 ≤ i) (h' : i < b - a) : listItem (intRange a b) i = a + i := by
  rw [listItem_eq_getElem h (by simp; omega)]; simp [intRange]; omega

grind_pattern listItem_intRange => listItem (intRange a b) i

theorem listItem_intRangeBy (h : 0 ≤ i) (h' : i < (intRangeBy a b k).length) :
    listItem (intRangeBy a b k) i = a + i * k := by
  rw [listItem_eq_getElem h h']; simp [intRangeBy, Int.max_eq_left h]

grind_pattern listItem_intRangeBy => listItem (intRangeBy a b k) i

@[simp] theorem listItem_replicate {n : Nat} (h : -n ≤ i) (h' : i < n) :
    listItem (List.replicate n x) i = x :=
  List.eq_of_mem_replicate (listItem_mem (by simpa [InRange] using ⟨h, h'⟩))

grind_pattern listItem_replicate => listItem (List.replicate n x) i

@[simp] theorem listItem_reverse (h : 0 ≤ i) (h' : i < xs.length) :
    listItem xs.reverse i = listItem xs (xs.length - 1 - i) := by
  rw [listItem_eq_getElem h (by simpa), listItem_eq_getElem (by omega) (by omega),
    List.getElem_reverse]
  congr 1; omega

grind_pattern listItem_reverse => listItem xs.reverse i

@[simp] theorem listItem_zip {zs : List β} (h : 0 ≤ i) (h' : i < xs.length) (h'' : i < zs.length) :
    listItem (xs.zip zs) i = (listItem xs i, listItem zs i) := by
  rw [listItem_eq_getElem h (by simp; omega), listItem_eq_getElem h h', listItem_eq_getElem h h'',
    List.getElem_zip]

grind_pattern listItem_zip => listItem (xs.zip zs) i

@[simp] theorem listItem_enumerate (h : 0 ≤ i) (h' : i < xs.length) :
    listItem (enumerate xs a) i = (a + i, listItem xs i) := by
  rw [enumerate, listItem_zip h (by simp; omega) h', listItem_intRange h (by omega)]

grind_pattern listItem_enumerate => listItem (enumerate xs a) i

@[simp, grind =] theorem mem_enumerate {p : Int × α} :
    p ∈ enumerate xs a ↔ a ≤ p.1 ∧ p.1 < a + xs.length ∧ p.2 = listItem xs (p.1 - a) := by
  rw [mem_iff_listItem, length_enumerate]
  constructor
  · rintro ⟨i, h, h', rfl⟩
    simp only [listItem_enumerate h h', show a + i - a = i by omega, and_true]
    omega
  · refine fun ⟨_, _, h⟩ => ⟨p.1 - a, by omega, by omega, ?_⟩
    rw [listItem_enumerate (by omega) (by omega), ← h]
    ext <;> simp; omega

@[simp] theorem listItem_listSet (h : 0 ≤ i) (h' : i < xs.length) (h'' : 0 ≤ j) :
    listItem (listSet xs i x) j = if j = i then x else listItem xs j := by
  simp only [listItem_of_nonneg h'', listSet, listPlace_of_nonneg h, List.getElem?_set]
  grind only [= Option.getD_some]

grind_pattern listItem_listSet => listItem (listSet xs i x) j

omit [Inhabited α] [Inhabited β] in
@[simp, grind =] theorem map_listSet {f : α → β} : (listSet xs i x).map f = listSet (xs.map f) i (f x) := by
  simp [listSet, listPlace]

omit [Inhabited α] in
theorem listSet_of_neg (h : i < 0) (h' : -xs.length ≤ i) :
    listSet xs i x = listSet xs (i + xs.length) x := by
  rw [listSet, listSet, listPlace_of_nonneg (i := i + _) (by omega)]; simp [listPlace, h]

grind_pattern listSet_of_neg => listSet xs i x where guard i < 0

omit [Inhabited α] in
@[grind →] theorem mem_of_mem_listSet (h : y ∈ listSet xs i x) : y ∈ xs ∨ y = x :=
  List.mem_or_eq_of_mem_set h

@[simp] theorem listItem_listFrom (h : 0 ≤ i) :
    listItem (listFrom xs a) i = listItem xs (clip xs.length a + i) := by
  rw [listItem_of_nonneg h, listItem_of_nonneg (by rw [clip_eq]; omega), clip_eq, listFrom,
    List.getElem?_drop]
  by_cases fits : listPlace xs a ≤ xs.length
  · congr 2; omega
  · rw [List.getElem?_eq_none (by omega), List.getElem?_eq_none (by omega)]

grind_pattern listItem_listFrom => listItem (listFrom xs a) i

@[simp] theorem listItem_listSlice (h : 0 ≤ i) (h' : clip xs.length a + i < clip xs.length b) :
    listItem (listSlice xs a b) i = listItem xs (clip xs.length a + i) := by
  simp only [clip_eq] at *
  rw [listItem_of_nonneg h, listItem_of_nonneg (by omega), listSlice, List.getElem?_drop,
    List.getElem?_take_of_lt (by omega)]
  congr 2; omega

grind_pattern listItem_listSlice => listItem (listSlice xs a b) i

theorem listItem_mem_listSlice (h : clip xs.length a ≤ i) (h' : i < clip xs.length b) :
    listItem xs i ∈ listSlice xs a b :=
  mem_iff_listItem.mpr ⟨i - clip xs.length a, by omega, by simp; omega, by
    rw [listItem_listSlice (by omega) (by omega)]; congr 1; omega⟩

grind_pattern listItem_mem_listSlice => listItem xs i ∈ listSlice xs a b

theorem listItem_mem_listFrom (h : clip xs.length a ≤ i) (h' : i < xs.length) :
    listItem xs i ∈ listFrom xs a :=
  listSlice_to_end (xs := xs) (Int.le_refl _) ▸ listItem_mem_listSlice h (by simpa)

grind_pattern listItem_mem_listFrom => listItem xs i ∈ listFrom xs a

theorem listSlice_snoc (h : 0 ≤ a) (h' : a ≤ i) (h'' : i < xs.length) (next : j = i + 1) :
    listSlice xs a j = listSlice xs a i ++ [listItem xs i] := by
  simp (disch := omega) only [listSlice, listPlace_of_nonneg, listItem_eq_getElem]
  rw [show j.toNat = i.toNat + 1 by omega, List.take_succ_eq_append_getElem (by omega),
    List.drop_append_of_le_length (by simp; omega)]

grind_pattern listSlice_snoc => listSlice xs a i, listSlice xs a j where i =/= j

@[simp] theorem listSlice_succ (h : 0 ≤ a) (h' : a ≤ i) (h'' : i < xs.length) :
    listSlice xs a (i + 1) = listSlice xs a i ++ [listItem xs i] := listSlice_snoc h h' h'' rfl

theorem listFrom_cons (h : 0 ≤ i) (h' : i < xs.length) (next : j = i + 1) :
    listFrom xs i = listItem xs i :: listFrom xs j := by
  simp (disch := omega) only [listFrom, listPlace_of_nonneg, listItem_eq_getElem]
  rw [List.drop_eq_getElem_cons (by omega)]; congr 2; omega

grind_pattern listFrom_cons => listFrom xs i, listFrom xs j where i =/= j

theorem around_item (h : 0 ≤ i) (h' : i < xs.length) (next : j = i + 1) :
    listSlice xs 0 i ++ listItem xs i :: listFrom xs j = xs := by
  rw [← listFrom_cons h h' next, listSlice_append_listFrom]

grind_pattern around_item => listSlice xs 0 i, listFrom xs j where i =/= j; gen < 2

theorem first_cons_rest (h : xs ≠ []) : xs = listItem xs 0 :: listFrom xs 1 := by
  cases xs <;> simp_all

grind_pattern first_cons_rest => listFrom xs 1

theorem first_cons_tail (h : xs ≠ []) : xs = listItem xs 0 :: xs.tail := by
  cases xs <;> simp_all

grind_pattern first_cons_tail => xs.tail

theorem dropLast_snoc_last (h : xs ≠ []) : xs = xs.dropLast ++ [listItem xs (-1)] := by
  induction xs using snoc_induction <;> simp_all

grind_pattern dropLast_snoc_last => xs.dropLast

omit [Inhabited α] in
@[simp, grind =] theorem listSlice_neg_one : listSlice xs 0 (-1) = xs.dropLast := by
  simp [listSlice, listPlace, List.dropLast_eq_take]; omega

omit [Inhabited α] in
theorem listSlice_listSet_of_le (h : 0 ≤ b) (h' : b ≤ i) :
    listSlice (listSet xs i x) 0 b = listSlice xs 0 b := by
  simp (disch := omega) only [listSlice, listSet, listPlace_of_nonneg, List.take_set_of_le]

grind_pattern listSlice_listSet_of_le => listSlice (listSet xs i x) 0 b

theorem map_listItem_intRange (h : b = xs.length) : (intRange 0 b).map (listItem xs) = xs :=
  ext_listItem (by simp [h]) fun i _ lt => by
    simp [h] at lt
    rw [listItem_map (by simp [InRange]; omega), listItem_intRange ‹_› (by omega), Int.zero_add]

attribute [simp] map_listItem_intRange

/-! ## Counting and searching -/

theorem count_listSet [BEq α] (h : InRange xs i) :
    (listSet xs i x).count y + (if listItem xs i == y then 1 else 0) =
      xs.count y + if x == y then 1 else 0 := by
  have lt : listPlace xs i < xs.length := by unfold listPlace; omega
  have := List.boole_getElem_le_count (a := y) lt
  simp only [listSet, List.count_set lt, listItem, List.getD_eq_getElem?_getD,
    List.getElem?_eq_getElem lt, Option.getD_some]
  omega

grind_pattern count_listSet => (listSet xs i x).count y

theorem listItem_idxOf [BEq α] [LawfulBEq α] (h : x ∈ xs) :
    xs.idxOf x < xs.length ∧ listItem xs (xs.idxOf x) = x := by
  have := List.idxOf_lt_length_of_mem h
  simp [listItem_natCast, this]

grind_pattern listItem_idxOf => xs.idxOf x

theorem listItem_ne_of_lt_idxOf [BEq α] [LawfulBEq α] (h : 0 ≤ i) (h' : i < xs.idxOf x) :
    listItem xs i ≠ x := by
  have := List.idxOf_le_length (l := xs) (a := x)
  rw [listItem_eq_getElem h (by omega)]
  simpa using List.not_of_lt_findIdx (p := (· == x)) (xs := xs) (i := i.toNat)
    (show _ < xs.idxOf x by omega)

grind_pattern listItem_ne_of_lt_idxOf => xs.idxOf x, listItem xs i

theorem pairwise_iff_listItem {R : α → α → Prop} : xs.Pairwise R ↔
    ∀ i j : Int, 0 ≤ i → i < j → j < xs.length → R (listItem xs i) (listItem xs j) := by
  rw [List.pairwise_iff_getElem]
  constructor
  · intro h i j _ _ _
    rw [listItem_eq_getElem (by omega) (by omega), listItem_eq_getElem (by omega) (by omega)]
    exact h _ _ _ _ (by omega)
  · intro h i j hi hj _
    simpa [listItem_natCast, hi, hj] using h i j (by omega) (by omega) (by omega)

theorem listItem_ne_of_nodup (h : xs.Nodup) : 0 ≤ i → i < j → j < xs.length →
    listItem xs i ≠ listItem xs j := pairwise_iff_listItem.mp h i j

grind_pattern listItem_ne_of_nodup => xs.Nodup, listItem xs i, listItem xs j where i =/= j

theorem exists_repeat (h : ¬xs.Nodup) :
    ∃ i j : Int, 0 ≤ i ∧ i < j ∧ j < xs.length ∧ listItem xs i = listItem xs j := by
  simpa [List.Nodup, pairwise_iff_listItem] using h

end Bowsim.Lemmas
