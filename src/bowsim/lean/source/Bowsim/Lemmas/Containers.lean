import Bowsim.Lemmas.Order
import Bowsim.Lemmas.Sums
import Bowsim.Py.Dict

/-!
# Lemmas on sets, dicts and counters

A set is known by its members, and a dict by `get?`.
-/

namespace Bowsim.Lemmas

open Py

variable {α κ ν : Type}

/-! ## Values that may be `None` -/

theorem option_cases {o : Option α} {x : α} : o = none ∧ o.getD x = x ∨ o = some (o.getD x) := by
  cases o <;> simp

grind_pattern option_cases => o.getD x

/-! ## Sets -/

section Sets

variable {s t : Set α} {x y : α} {xs ys : List α}

@[simp, grind _=_] theorem mem_set_items : x ∈ s.items ↔ x ∈ s := .rfl

@[simp] theorem nodup_set_items : s.items.Nodup := s.nodup

grind_pattern nodup_set_items => s.items

@[simp, grind =] theorem set_items_empty : (Set.empty : Set α).items = [] := rfl

@[simp, grind .] theorem not_mem_set_empty : x ∉ (Set.empty : Set α) := List.not_mem_nil

@[simp, grind =] theorem subset_iff : s ⊆ t ↔ ∀ x ∈ s, x ∈ t := .rfl

@[simp, grind =] theorem mem_set_filter {p : α → Bool} : x ∈ s.filter p ↔ x ∈ s ∧ p x := List.mem_filter

theorem exists_member (h : s.items ≠ []) : ∃ x, x ∈ s := List.exists_mem_of_ne_nil _ h

grind_pattern exists_member => s.items.length

theorem length_le_of_nodup (nodup : xs.Nodup) (within : ∀ x ∈ xs, x ∈ ys) : xs.length ≤ ys.length := by
  classical
  induction xs generalizing ys with
  | nil => simp
  | cons x xs ih =>
    simp only [List.nodup_cons, List.forall_mem_cons] at nodup within
    have := ih (ys := ys.erase x) nodup.2 fun y h =>
      (List.mem_erase_of_ne fun (e : y = x) => nodup.1 (e ▸ h)).mpr (within.2 y h)
    have := List.length_erase_of_mem within.1
    have := List.length_pos_of_mem within.1
    simp only [List.length_cons]; omega

theorem size_mono (h : ∀ x ∈ s, x ∈ t) : s.items.length ≤ t.items.length := length_le_of_nodup s.nodup h

theorem set_perm (h : ∀ x, x ∈ s ↔ x ∈ t) : s.items.Perm t.items :=
  (List.perm_ext_iff_of_nodup s.nodup t.nodup).mpr h

grind_pattern set_perm => s.items.Perm t.items

theorem set_sum {s t : Set Int} (h : ∀ x, x ∈ s ↔ x ∈ t) : s.items.sum = t.items.sum :=
  sum_of_perm (set_perm h)

grind_pattern set_sum => s.items.sum, t.items.sum where s =/= t

variable [DecidableEq α]

@[simp, grind =] theorem set_equal_iff : Equal s t ↔ ∀ x, x ∈ s ↔ x ∈ t :=
  ⟨fun h x => ⟨h.1 x, h.2 x⟩, fun h => ⟨fun x => (h x).1, fun x => (h x).2⟩⟩

@[simp, grind =] theorem plain_equal_iff : @Equal α Equality.plain x y ↔ x = y := .rfl

@[grind =] theorem items_add : (s.add x).items = if x ∈ s then s.items else x :: s.items := by
  unfold Set.add; split <;> rfl

@[simp, grind =] theorem mem_add : y ∈ s.add x ↔ y ∈ s ∨ y = x := by
  rw [← mem_set_items, items_add]; split <;> simp <;> grind only

@[simp, grind =] theorem mem_set_update : x ∈ s.update xs ↔ x ∈ s ∨ x ∈ xs := by
  unfold Set.update; induction xs generalizing s <;> simp [*, or_assoc]

@[simp, grind =] theorem mem_set_ofList : x ∈ Set.ofList xs ↔ x ∈ xs := by simp [Set.ofList]

@[simp, grind =] theorem set_ofList_nil : Set.ofList ([] : List α) = .empty := rfl

@[simp, grind =] theorem set_ofList_snoc : Set.ofList (xs ++ [x]) = (Set.ofList xs).add x :=
  List.foldl_append

@[simp, grind =] theorem mem_discard : y ∈ s.discard x ↔ y ∈ s ∧ y ≠ x := by simp [Set.discard]

@[simp, grind =] theorem mem_union : x ∈ s ∪ t ↔ x ∈ s ∨ x ∈ t := mem_set_update

@[simp, grind =] theorem mem_inter : x ∈ s ∩ t ↔ x ∈ s ∧ x ∈ t := mem_set_filter.trans (by simp)

@[simp, grind =] theorem mem_sdiff : x ∈ s \ t ↔ x ∈ s ∧ x ∉ t := mem_set_filter.trans (by simp)

@[simp, grind =] theorem symmDiff_eq : s.symmDiff t = s \ t ∪ t \ s := rfl

theorem size_discard : (s.discard x).items.length + (if x ∈ s then 1 else 0) = s.items.length := by
  have := List.length_eq_countP_add_countP (· ≠ x) (l := s.items)
  have count := s.nodup.count (a := x)
  simp only [List.countP_eq_length_filter] at this
  simp [count] at this
  simp [Set.discard, Set.filter, this]

grind_pattern size_discard => (s.discard x).items

theorem size_sdiff : (s \ t).items.length + (s ∩ t).items.length = s.items.length := by
  show (s.items.filter _).length + (s.items.filter _).length = _
  simpa [List.countP_eq_length_filter] using (s.items.length_eq_countP_add_countP (· ∉ t)).symm

grind_pattern size_sdiff => (s \ t).items

@[simp] theorem size_union_comm : (s ∪ t).items.length = (t ∪ s).items.length :=
  (set_perm (by simp [or_comm])).length_eq

@[simp] theorem size_inter_comm : (s ∩ t).items.length = (t ∩ s).items.length :=
  (set_perm (by simp [and_comm])).length_eq

theorem size_inter_le : (s ∩ t).items.length ≤ s.items.length ∧ (s ∩ t).items.length ≤ t.items.length :=
  ⟨size_mono (by simp +contextual), size_mono (by simp)⟩

theorem size_union : (s ∪ t).items.length + (s ∩ t).items.length = s.items.length + t.items.length := by
  have : (s ∪ t).items.Perm (s.items ++ (t \ s).items) :=
    (List.perm_ext_iff_of_nodup (Set.nodup _) (by simp [List.nodup_append]; grind only)).mpr
      (by simp; grind only)
  have := this.length_eq
  have := size_sdiff (s := t) (t := s)
  have := size_inter_comm (s := s) (t := t)
  simp only [List.length_append] at *; omega

theorem size_of_subset (h : ∀ x ∈ s, x ∈ t) :
    (s ∩ t).items.length = s.items.length ∧ (t ∩ s).items.length = s.items.length :=
  ⟨(set_perm (by simpa)).length_eq, (set_perm (by simpa)).length_eq⟩

grind_pattern size_of_subset => (s ∩ t).items where gen < 1
grind_pattern size_of_subset => (t ∩ s).items where gen < 1
grind_pattern size_union => (s ∪ t).items
grind_pattern size_inter_le => (s ∩ t).items
grind_pattern size_inter_comm => (s ∩ t).items, (t ∩ s).items

/-- `len(set(xs)) == len(xs)` says that no item repeats. -/
theorem size_ofList :
    (Set.ofList xs).items.length ≤ xs.length ∧ ((Set.ofList xs).items.length = xs.length ↔ xs.Nodup) ∧
      ((Set.ofList xs).items.length = 0 ↔ xs.length = 0) := by
  induction xs using snoc_induction with
  | nil => simp
  | snoc xs x ih =>
    have : x ∈ xs → 0 < xs.length := List.length_pos_of_mem
    simp only [set_ofList_snoc, items_add, mem_set_ofList, (xs.perm_append_singleton x).nodup_iff,
      List.nodup_cons, List.length_append]
    grind only [List.length_cons, List.length_nil]

grind_pattern size_ofList => (Set.ofList xs).items

end Sets

/-! ## Dicts -/

section Dicts

variable {c d : Dict κ ν} {j k : κ} {v w : ν} {items : List (κ × ν)} {keys : List κ}

@[simp, grind _=_] theorem mem_keys : k ∈ d.keys ↔ k ∈ d := .rfl

@[simp] theorem nodup_keys : d.keys.Nodup := d.nodup

@[simp] theorem length_keys : d.keys.length = d.items.length := List.length_map _

@[simp] theorem length_values : d.values.length = d.items.length := List.length_map _

grind_pattern nodup_keys => d.keys
grind_pattern length_keys => d.keys
grind_pattern length_values => d.values

@[simp, grind =] theorem keySet_items : d.keySet.items = d.keys := rfl

@[simp, grind =] theorem mem_keySet : k ∈ d.keySet ↔ k ∈ d := .rfl

@[simp, grind =] theorem items_empty : (Dict.empty : Dict κ ν).items = [] := rfl

@[simp, grind =] theorem keys_empty : (Dict.empty : Dict κ ν).keys = [] := rfl

@[simp, grind =] theorem values_empty : (Dict.empty : Dict κ ν).values = [] := rfl

@[simp] theorem not_mem_empty : k ∉ (Dict.empty : Dict κ ν) := List.not_mem_nil

@[simp] theorem map_fst_items : d.items.map (·.1) = d.keys := rfl

@[simp] theorem map_snd_items : d.items.map (·.2) = d.values := rfl

variable [DecidableEq κ]

@[simp, grind =] theorem get?_empty : (Dict.empty : Dict κ ν).get? k = none := rfl

@[simp] theorem getD_empty : (Dict.empty : Dict κ ν).getD k v = v := rfl

theorem get?_eq_some : d.get? k = some v ↔ (k, v) ∈ d.items := by
  obtain ⟨items, nodup⟩ := d
  simp only [Dict.get?]
  induction items with
  | nil => simp
  | cons item items ih =>
    obtain ⟨j, w⟩ := item
    simp only [List.map_cons, List.nodup_cons, List.mem_map, not_exists, not_and] at nodup
    have := nodup.1 (k, v)
    have := ih nodup.2
    simp only [List.lookup_cons, List.mem_cons]
    clear ih nodup
    grind only

@[simp, grind =] theorem mem_items {item : κ × ν} : item ∈ d.items ↔ d.get? item.1 = some item.2 :=
  get?_eq_some.symm

/-- What a loop over the items knows of the one that it has come to. -/
theorem items_so_far {done rest : List (κ × ν)} {item : κ × ν} (h : d.items = done ++ item :: rest) :
    d.get? item.1 = some item.2 ∧ ∀ earlier ∈ done, earlier.1 ≠ item.1 ∧ d.get? earlier.1 = some earlier.2 := by
  have := d.nodup
  simp only [← mem_items, h] at this ⊢
  simp only [List.map_append, List.map_cons, List.nodup_append, List.mem_map] at this
  exact ⟨by simp, fun e member => ⟨this.2.2 _ ⟨e, member, rfl⟩ _ (by simp), by simp [member]⟩⟩

grind_pattern items_so_far => d.items, done ++ item :: rest

theorem mem_iff_get? : k ∈ d ↔ ∃ v, d.get? k = some v := by
  simp [← mem_keys, Dict.keys, -map_fst_items]

@[grind =] theorem mem_iff_ne_none : k ∈ d ↔ d.get? k ≠ none := by
  rw [mem_iff_get?, Option.ne_none_iff_exists']

grind_pattern mem_iff_ne_none => d.get? k

@[simp high] theorem forall_values {p : ν → Prop} :
    (∀ v ∈ d.values, p v) ↔ ∀ k v, d.get? k = some v → p v := by
  simp [Dict.values, -map_snd_items]; exact forall_comm

@[simp, grind =] theorem mem_values : v ∈ d.values ↔ ∃ k, d.get? k = some v := by
  simp [Dict.values, -map_snd_items]

theorem getD_cases : d.get? k = some (d.getD k v) ∨ d.get? k = none ∧ d.getD k v = v := by
  unfold Dict.getD; cases d.get? k <;> simp

grind_pattern getD_cases => d.getD k v

@[simp] theorem getD_of_not_mem (h : k ∉ d) : d.getD k v = v := by
  simp_all [mem_iff_ne_none, Dict.getD]

theorem items_set : (d.set k v).items = if k ∈ d then
    d.items.map fun item => if item.1 = k then (k, v) else item else d.items ++ [(k, v)] := rfl

@[simp, grind =] theorem get?_set : (d.set k v).get? j = if j = k then some v else d.get? j := by
  have := mem_iff_get? (d := d) (k := k)
  refine Option.ext fun w => ?_
  rw [get?_eq_some, items_set]
  split <;> simp <;> grind only

@[simp] theorem getD_set : (d.set k v).getD j w = if j = k then v else d.getD j w := by
  simp only [Dict.getD, get?_set]; split <;> rfl

@[simp] theorem mem_set : j ∈ d.set k v ↔ j ∈ d ∨ j = k := by
  simp only [mem_iff_ne_none, get?_set]; grind only

@[grind =] theorem keys_set : (d.set k v).keys = if k ∈ d then d.keys else d.keys ++ [k] :=
  Dict.keys_put ..

@[simp, grind =] theorem size_set :
    (d.set k v).items.length = d.items.length + if k ∈ d then 0 else 1 := by
  rw [items_set]; split <;> simp

@[simp, grind =] theorem get?_erase : (d.erase k).get? j = if j = k then none else d.get? j := by
  refine Option.ext fun w => ?_
  rw [get?_eq_some]
  simp [Dict.erase, Dict.filter, and_comm]

@[simp] theorem mem_erase : j ∈ d.erase k ↔ j ∈ d ∧ j ≠ k := by
  simp only [mem_iff_ne_none, get?_erase]; grind only

theorem size_erase : (d.erase k).items.length + (if k ∈ d then 1 else 0) = d.items.length := by
  simpa [Dict.erase, Dict.filter, Set.discard, Set.filter, Dict.keys, List.filter_map,
    Function.comp_def, -map_fst_items] using size_discard (s := d.keySet) (x := k)

grind_pattern size_erase => (d.erase k).items

@[simp, grind =] theorem popD_eq : d.popD k v = (d.getD k v, d.erase k) := rfl

@[simp, grind =] theorem setdefault_eq : d.setdefault k v = (d.getD k v, d.set k (d.getD k v)) := rfl

@[simp, grind =] theorem sum_values_set {d : Dict κ Int} {v : Int} :
    (d.set k v).values.sum = d.values.sum - d.getD k 0 + v := by
  obtain ⟨items, nodup⟩ := d
  simp only [Dict.values, Dict.set, Dict.getD, Dict.get?]
  induction items with
  | nil => simp [Dict.put]
  | cons item items ih =>
    obtain ⟨j, w⟩ := item
    simp only [List.map_cons, List.nodup_cons] at nodup
    by_cases same : j = k
    · have : items.map (fun item => if item.1 = k then (k, v) else item) = items.map id :=
        List.map_congr_left fun item h => if_neg fun (e : item.1 = k) =>
          nodup.1 (List.mem_map.mpr ⟨item, h, e.trans same.symm⟩)
      simp only [Dict.put, same, List.map_cons, List.mem_cons_self, if_true, this]
      simp; omega
    · have : Dict.put ((j, w) :: items) k v = (j, w) :: Dict.put items k v := by
        simp only [Dict.put, List.map_cons, List.mem_cons, Ne.symm same, same, false_or]
        split <;> rfl
      simp only [this, List.map_cons, List.sum_cons, ih nodup.2, List.lookup_cons,
        beq_false_of_ne (Ne.symm same)]
      omega

@[simp, grind =] theorem update_nil : d.update [] = d := rfl

@[simp, grind =] theorem update_snoc {item : κ × ν} :
    d.update (items ++ [item]) = (d.update items).set item.1 item.2 := List.foldl_append

@[simp, grind =] theorem update_cons {item : κ × ν} :
    d.update (item :: items) = (d.set item.1 item.2).update items := rfl

@[simp, grind =] theorem ofList_eq : Dict.ofList items = Dict.empty.update items := rfl

@[simp] theorem fromkeys_eq : Dict.fromkeys keys v = Dict.empty.update (keys.map (·, v)) := rfl

@[simp, grind =] theorem mem_update : k ∈ d.update items ↔ k ∈ d ∨ k ∈ items.map (·.1) := by
  induction items generalizing d with
  | nil => simp
  | cons item items ih => simp only [update_cons, ih, mem_set, List.map_cons, List.mem_cons, or_assoc]

/-- The value at a key is that of one of the items with that key, if there is any. -/
theorem get?_update : (∃ v, (k, v) ∈ items ∧ (d.update items).get? k = some v) ∨
    (∀ item ∈ items, item.1 ≠ k) ∧ (d.update items).get? k = d.get? k := by
  induction items using snoc_induction with
  | nil => simp
  | snoc items item ih =>
    by_cases same : k = item.1
    · exact .inl ⟨item.2, by simp [same]⟩
    · simp only [update_snoc, get?_set, same, if_false, List.mem_append, List.mem_singleton]
      grind only

grind_pattern get?_update => (d.update items).get? k

@[simp high, grind =] theorem get?_update_items :
    (c.update d.items).get? k = if k ∈ d then d.get? k else c.get? k := by
  rcases get?_update (d := c) (k := k) (items := d.items) with ⟨v, member, is⟩ | ⟨none, is⟩
  · rw [← get?_eq_some] at member
    simp [mem_iff_ne_none, *]
  · rw [is, if_neg]
    rw [mem_iff_get?]
    exact fun ⟨v, h⟩ => none _ (get?_eq_some.mp h) rfl

@[simp high] theorem mem_update_items : k ∈ c.update d.items ↔ k ∈ c ∨ k ∈ d := by
  rw [mem_iff_ne_none, get?_update_items]; grind only [mem_iff_ne_none]

@[simp] theorem getD_update_items :
    (c.update d.items).getD k v = if k ∈ d then d.getD k v else c.getD k v := by
  simp only [Dict.getD, get?_update_items]; split <;> rfl

@[simp] theorem get?_update_map {f : κ → ν} :
    (d.update (keys.map fun k => (k, f k))).get? k = if k ∈ keys then some (f k) else d.get? k := by
  induction keys using snoc_induction <;> simp [*]; grind only

@[simp] theorem getD_update_map {f : κ → ν} :
    (d.update (keys.map fun k => (k, f k))).getD k v = if k ∈ keys then f k else d.getD k v := by
  simp only [Dict.getD, get?_update_map]; split <;> rfl

/-- A dict that is made of items with different keys has just those. -/
@[simp] theorem items_of_distinct (h : (items.map (·.1)).Nodup) : (Dict.empty.update items).items = items := by
  induction items using snoc_induction with
  | nil => rfl
  | snoc items item ih =>
    simp only [List.map_append, List.nodup_append] at h
    have : item.1 ∉ Dict.empty.update items := fun member =>
      h.2.2 item.1 (by simpa [← mem_keys, Dict.keys, ih h.1, -map_fst_items] using member) _ (by simp) rfl
    rw [update_snoc, items_set, if_neg this, ih h.1]

@[simp] theorem views_of_distinct (h : (items.map (·.1)).Nodup) :
    (Dict.empty.update items).keys = items.map (·.1) ∧ (Dict.empty.update items).values = items.map (·.2) := by
  simp only [Dict.keys, Dict.values, items_of_distinct h, and_self]

omit [DecidableEq κ] in
@[simp] theorem nodup_some_keys {p : κ × ν → Bool} : ((d.items.filter p).map (·.1)).Nodup := (d.filter p).nodup

omit [DecidableEq κ] in
theorem size_of_keys {s : Set κ} (h : ∀ k, k ∈ d ↔ k ∈ s) : d.items.length = s.items.length := by
  simpa using (set_perm (s := d.keySet) h).length_eq

grind_pattern size_of_keys => d.items.length, s.items.length where gen < 1

theorem size_update : d.items.length ≤ (d.update items).items.length ∧
    (d.update items).items.length ≤ d.items.length + items.length := by
  induction items using snoc_induction <;> simp; grind only

grind_pattern size_update => (d.update items).items

@[simp, grind =] theorem dict_equal_iff [DecidableEq ν] :
    @Equal _ (@Equality.dict _ _ _ .plain) c d ↔ ∀ k, c.get? k = d.get? k := by
  have values (x y : Option ν) : @Equal _ (@Equality.option _ .plain) x y ↔ x = y := by
    cases x <;> cases y <;> simp [Equal]
  refine (forall_congr' fun k => ?_ : (∀ k ∈ c.keys ++ d.keys, _) ↔ _)
  simp only [values, List.mem_append, mem_keys, mem_iff_ne_none]
  grind only

end Dicts

/-! ## Counters -/

section Counters

variable [DecidableEq κ] {c d : Dict κ Int} {k : κ} {keys : List κ} {change : Int}

@[simp, grind =] theorem counter_ofList : Counter.ofList keys = Counter.update .empty keys := rfl

@[simp, grind =] theorem counter_nil : Counter.update c [] change = c := rfl

@[grind =] theorem counter_snoc : Counter.update c (keys ++ [k]) change =
    (Counter.update c keys change).set k ((Counter.update c keys change).getD k 0 + change) :=
  List.foldl_append

@[simp] theorem mem_counter : k ∈ Counter.update c keys change ↔ k ∈ c ∨ k ∈ keys := by
  induction keys using snoc_induction <;> simp [counter_snoc, or_assoc, *]

@[simp] theorem getD_counter [BEq κ] [LawfulBEq κ] :
    (Counter.update c keys change).getD k 0 = c.getD k 0 + keys.count k * change := by
  induction keys using snoc_induction with
  | nil => simp
  | snoc keys j ih =>
    simp only [counter_snoc, getD_set, List.count_append, List.count_singleton]; grind only

grind_pattern mem_counter => (Counter.update c keys change).get? k
grind_pattern getD_counter => (Counter.update c keys change).get? k

@[simp, grind =] theorem sum_values_counter :
    (Counter.update c keys change).values.sum = c.values.sum + keys.length * change := by
  induction keys using snoc_induction <;> simp [counter_snoc, *]; grind only

theorem size_counter : (Counter.update c keys change).items.length ≤ c.items.length + keys.length := by
  induction keys using snoc_induction <;> simp [counter_snoc]; grind only

grind_pattern size_counter => (Counter.update c keys change).items

@[simp] theorem getD_positive : (Counter.positive c).getD k 0 = max 0 (c.getD k 0) := by
  have (v : Int) : (Counter.positive c).get? k = some v ↔ c.get? k = some v ∧ 0 < v := by
    rw [get?_eq_some]; simp [Counter.positive, Dict.filter]
  have first := this (c.getD k 0)
  have second := this ((Counter.positive c).getD k 0)
  have := getD_cases (d := c) (k := k) (v := 0)
  have := getD_cases (d := Counter.positive c) (k := k) (v := 0)
  grind only [Int.max_def]

@[simp] theorem getD_combine {op : Int → Int → Int} (h : op 0 0 = 0) :
    (Counter.combine op c d).getD k 0 = op (c.getD k 0) (d.getD k 0) := by
  simp +contextual [Counter.combine, h, -List.map_append]

attribute [simp] Counter.add Counter.sub Counter.union Counter.inter

@[simp] theorem counter_equal_iff : Counter.Equal c d ↔ ∀ k, c.getD k 0 = d.getD k 0 :=
  forall_congr' fun k => by grind

end Counters

end Bowsim.Lemmas
