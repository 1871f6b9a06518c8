import Bowsim.Lemmas.Lists
import Bowsim.Prelude.Field
import Bowsim.Prelude.Mat

/-!
# Lemmas on sums, counts and vectors

A sum over a vector's indices becomes a sum over a list, so that one set of lemmas serves both.
-/

namespace Bowsim.Lemmas

open Py Std Lean.Grind

variable {α R : Type} {xs ys : List α} {x : α}

/-! ## Counts -/

/-- `sum(1 for x in xs)`. -/
@[simp] theorem sum_map_const {c : Int} : (xs.map fun _ => c).sum = xs.length * c := by
  simp [List.map_const', List.sum_replicate_int]

/-- `sum(p(x) for x in xs)`. -/
theorem sum_map_ite {p : α → Prop} [DecidablePred p] :
    (xs.map fun x => if p x then (1 : Int) else 0).sum = (xs.filter (p ·)).length := by
  induction xs <;> grind

@[simp] theorem length_filter_eq [DecidableEq α] [BEq α] [LawfulBEq α] :
    (xs.filter fun y => decide (y = x)).length = xs.count x := by
  induction xs <;> grind

attribute [simp] sum_map_ite List.length_filter_le

theorem length_filter_le {p : α → Bool} : (xs.filter p).length ≤ xs.length := List.length_filter_le ..

grind_pattern length_filter_le => xs.filter p

@[simp, grind =] theorem count_filter [BEq α] [LawfulBEq α] {p : α → Bool} :
    (xs.filter p).count x = if p x then xs.count x else 0 := by
  split
  · exact List.count_filter ‹_›
  · exact List.count_eq_zero.mpr (by simp [*])

/-! ## Sums -/

@[simp, grind =] theorem length_accumulate {step : α → α → α} : (accumulate step xs).length = xs.length := by
  cases xs <;> simp [accumulate]

section
variable [CommRing R] {zs ws : List R} {f g : α → R} {c : R}

@[simp, grind =] theorem sum_append : (zs ++ ws).sum = zs.sum + ws.sum := by
  induction zs <;> simp only [List.nil_append, List.cons_append, List.sum_cons, List.sum_nil] <;> grind only

@[simp, grind =] theorem prod_append : (zs ++ ws).prod = zs.prod * ws.prod := by
  induction zs <;> simp only [List.nil_append, List.cons_append, List.prod_cons, List.prod_nil] <;> grind only

theorem sum_of_perm (h : zs.Perm ws) : zs.sum = ws.sum := by
  induction h <;> grind only [List.sum_cons]

grind_pattern sum_of_perm => zs.Perm ws, zs.sum
grind_pattern sum_of_perm => zs.Perm ws, ws.sum

@[simp, grind =] theorem sum_reverse : zs.reverse.sum = zs.sum := sum_of_perm zs.reverse_perm

@[grind =] theorem sum_replicate {n : Nat} {c : Int} : (List.replicate n c).sum = n * c :=
  List.sum_replicate_int

@[simp] theorem foldl_add {start : R} : xs.foldl (fun sum x => sum + f x) start = start + (xs.map f).sum := by
  induction xs generalizing start <;> grind

@[simp] theorem foldl_mul {start : R} :
    xs.foldl (fun product x => product * f x) start = start * (xs.map f).prod := by
  induction xs generalizing start <;> grind

@[simp] theorem sum_map_add : (xs.map fun x => f x + g x).sum = (xs.map f).sum + (xs.map g).sum := by
  induction xs <;> grind only [List.map, List.sum_cons, List.sum_nil]

@[simp] theorem sum_map_sub : (xs.map fun x => f x - g x).sum = (xs.map f).sum - (xs.map g).sum := by
  induction xs <;> grind only [List.map, List.sum_cons, List.sum_nil]

@[simp] theorem sum_map_neg : (xs.map fun x => -f x).sum = -(xs.map f).sum := by
  induction xs <;> grind only [List.map, List.sum_cons, List.sum_nil]

@[simp] theorem sum_map_mul_left : (xs.map fun x => c * f x).sum = c * (xs.map f).sum := by
  induction xs <;> grind only [List.map, List.sum_cons, List.sum_nil]

@[simp] theorem sum_map_mul_right : (xs.map fun x => f x * c).sum = (xs.map f).sum * c := by
  induction xs <;> grind only [List.map, List.sum_cons, List.sum_nil]

@[simp] theorem sum_scaled : (zs.map (c * ·)).sum = c * zs.sum := by
  simpa using sum_map_mul_left (xs := zs) (f := id) (c := c)

@[simp] theorem foldl_sum : zs.foldl (· + ·) c = c + zs.sum := by simpa using foldl_add (xs := zs) (f := id)

@[simp] theorem foldl_prod : zs.foldl (· * ·) c = c * zs.prod := by simpa using foldl_mul (xs := zs) (f := id)

theorem sum_erase [BEq R] [LawfulBEq R] (h : c ∈ zs) : c + (zs.erase c).sum = zs.sum :=
  (sum_of_perm (List.perm_cons_erase h)).symm

grind_pattern sum_erase => (zs.erase c).sum

theorem listItem_accumulate [Inhabited R] {i : Int} (h : 0 ≤ i) (h' : i < zs.length) :
    listItem (accumulate (· + ·) zs) i = (listSlice zs 0 (i + 1)).sum := by
  obtain _ | ⟨z, zs⟩ := zs
  · simp at h'; omega
  rw [listItem_eq_getElem h (by simpa using h')]
  simp (disch := omega) [accumulate, listSlice, listPlace_of_nonneg, Int.toNat_add]

grind_pattern listItem_accumulate => listItem (accumulate (· + ·) zs) i

theorem sum_listSet [Inhabited R] {i : Int} {z : R} (h : InRange zs i) :
    (listSet zs i z).sum = zs.sum - listItem zs i + z := by
  have : listPlace zs i < zs.length := by unfold listPlace; omega
  simp only [listSet, listItem]
  generalize listPlace zs i = n at this
  clear h
  induction zs generalizing n with
  | nil => contradiction
  | cons w zs ih =>
    cases n with
    | zero => simp; grind only
    | succ n => have := ih n (by simpa using this); simp at this ⊢; grind only

grind_pattern sum_listSet => (listSet zs i z).sum

variable [LE R] [IsLinearOrder R] [LT R] [LawfulOrderLT R] [OrderedRing R]

theorem sum_map_le (h : ∀ x ∈ xs, f x ≤ g x) : (xs.map f).sum ≤ (xs.map g).sum := by
  induction xs with
  | nil => exact le_refl _
  | cons x xs ih => simp only [List.forall_mem_cons, List.map_cons, List.sum_cons] at h ⊢; grind only

grind_pattern sum_map_le => (xs.map f).sum, (xs.map g).sum where f =/= g

theorem sum_nonneg (h : ∀ z ∈ zs, 0 ≤ z) : 0 ≤ zs.sum ∧ ∀ z ∈ zs, z ≤ zs.sum := by
  induction zs with
  | nil => simp
  | cons z zs ih =>
    simp only [List.forall_mem_cons, List.sum_cons] at h ⊢
    have := ih h.2
    clear ih
    grind only

@[simp] theorem sum_map_nonneg (h : ∀ x ∈ xs, 0 ≤ f x) : 0 ≤ (xs.map f).sum :=
  (sum_nonneg (by simpa using h)).1

grind_pattern sum_nonneg => zs.sum where gen < 2

end

@[simp] theorem sum_map_div {f : α → Rat} {c : Rat} : (xs.map fun x => f x / c).sum = (xs.map f).sum / c := by
  simp only [Rat.div_def, sum_map_mul_right]

@[simp] theorem sum_map_cast {f : α → Int} : (xs.map fun x => (f x : Rat)).sum = ((xs.map f).sum : Int) := by
  induction xs <;> simp [*]

@[simp] theorem natCast_sum {f : α → Nat} : ((xs.map f).sum : Nat) = (xs.map fun x => (f x : Int)).sum := by
  induction xs <;> simp [*]

theorem sum_le_length_mul {zs : List Int} {c : Int} (h : ∀ z ∈ zs, z ≤ c) : zs.sum ≤ zs.length * c := by
  simpa using sum_map_le (xs := zs) (f := id) (g := fun _ => c) h

theorem length_mul_le_sum {zs : List Int} {c : Int} (h : ∀ z ∈ zs, c ≤ z) : zs.length * c ≤ zs.sum := by
  simpa using sum_map_le (xs := zs) (f := fun _ => c) (g := id) h

/-! ## Vectors -/

section
variable [OrderedField R] {n : Nat}

@[simp] theorem totalOf_eq_sum {zs : List R} : totalOf zs = zs.sum := by
  cases zs with
  | nil => rfl
  | cons z zs => exact (foldl_add (f := id)).trans (by simp)

@[simp] theorem total_eq_sum {f : Fin n → R} : total n f = ((List.finRange n).map f).sum := by
  unfold total
  fun_induction foldFirst (· + ·) (0 : R) n f with
  | case1 => rfl
  | case2 f => simp [List.finRange_succ]; grind only
  | case3 n f ih =>
    rw [ih, List.finRange_succ_last (n := n + 1)]
    simp only [List.map_append, List.map_map, sum_append, List.map_cons, List.map_nil, List.sum_cons,
      List.sum_nil, Function.comp_def]
    grind only

@[simp] theorem entries_eq {v : Vec α n} : entries v = (List.finRange n).map v := by
  simp [entries, List.finRange, Function.comp_def]

theorem largest_best [NeZero n] (f : Fin n → R) : (∃ i, largest n f = f i) ∧ ∀ i, f i ≤ largest n f := by
  have chooses (x y : R) : maximum x y = x ∧ y ≤ x ∨ maximum x y = y ∧ x ≤ y := by
    show ite .. = x ∧ _ ∨ ite .. = y ∧ _
    grind only
  have positive := NeZero.ne n
  clear ‹NeZero n›
  unfold largest
  fun_induction foldFirst maximum (0 : R) n f with
  | case1 => contradiction
  | case2 f => exact ⟨⟨0, rfl⟩, fun i => by rw [Subsingleton.elim (α := Fin 1) i 0]; exact le_refl _⟩
  | case3 n f ih =>
    obtain ⟨⟨i, attained⟩, bound⟩ := ih (by omega)
    rw [attained] at bound ⊢
    rcases chooses (f i.castSucc) (f (.last _)) with ⟨is, le⟩ | ⟨is, le⟩ <;> rw [is]
    · exact ⟨⟨_, rfl⟩, Fin.lastCases le bound⟩
    · exact ⟨⟨_, rfl⟩, Fin.lastCases (le_refl _) fun j => le_trans (bound j) le⟩

grind_pattern largest_best => largest n f

end

attribute [grind =] mat_apply

end Bowsim.Lemmas
