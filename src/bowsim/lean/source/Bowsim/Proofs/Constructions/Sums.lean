import Bowsim.Proofs.Constructions.Arithmetic

/-!
# Sums that are mostly zeros

A format has one zero, and adding it changes nothing, not even a NaN. So the zeros of a dense sum
drop out, whatever its order.
-/

namespace Bowsim.Fp
variable {F : FloatFormat} {β γ : Type} {m : Nat} {x z : Fp F} {l k : List (Fp F)}

/-- z ⊕ l₀ ⊕ l₁ ⊕ …, from the left. -/
def addAll (z : Fp F) (l : List (Fp F)) : Fp F := l.foldl (· + ·) z

@[simp] theorem addAll_nil : addAll z [] = z := rfl

@[simp] theorem addAll_cons : addAll z (x :: l) = addAll (z + x) l := rfl

theorem addAll_append : addAll z (l ++ k) = addAll (addAll z l) k := List.foldl_append ..

theorem IsFinite.of_addAll (h : (addAll z l).IsFinite) : z.IsFinite := by
  induction l generalizing z with
  | nil => exact h
  | cons x l ih => exact (ih h).of_add

theorem addAll_zeros (zeros : ∀ y ∈ l, y = 0) : addAll z l = z := by
  induction l with
  | nil => rfl
  | cons x l ih =>
    obtain ⟨rfl, rest⟩ := List.forall_mem_cons.mp zeros
    rw [addAll_cons, Fp.add_zero, ih rest]

theorem addAll_map_zeros {l : List β} {g : β → Fp F} (zeros : ∀ y ∈ l, g y = 0) :
    addAll z (l.map g) = z :=
  addAll_zeros (List.forall_mem_map.mpr zeros)

/-- Of several runs of terms, all but one are zeros. -/
theorem addAll_flatMap_single {l : List β} {g : β → List (Fp F)} {x : β} (nodup : l.Nodup)
    (mem : x ∈ l) (zeros : ∀ y ∈ l, y ≠ x → ∀ v ∈ g y, v = 0) :
    addAll z (l.flatMap g) = addAll z (g x) := by
  obtain ⟨before, after, rfl⟩ := List.append_of_mem mem
  have drop {z : Fp F} (k : List β) (h : ∀ y ∈ k, y ∈ before ++ x :: after ∧ y ≠ x) :
      addAll z (k.flatMap g) = z :=
    addAll_zeros (List.forall_mem_flatMap.mpr fun y m => zeros y (h y m).1 (h y m).2)
  rw [List.flatMap_append, List.flatMap_cons, addAll_append, addAll_append,
    drop before (by clear drop zeros; grind), drop after (by clear drop zeros; grind)]

/-- All the terms but one are zeros. -/
theorem addAll_map_single {l : List β} {g : β → Fp F} {x : β} (nodup : l.Nodup) (mem : x ∈ l)
    (zeros : ∀ y ∈ l, y ≠ x → g y = 0) : addAll 0 (l.map g) = g x := by
  rw [List.map_eq_flatMap, addAll_flatMap_single nodup mem (by simpa using zeros)]
  exact Fp.zero_add _

/-- A sum from the first term is a sum from 0. -/
theorem total_eq_addAll : ∀ (m : Nat) (f : Fin m → Fp F),
    total m f = addAll 0 ((List.finRange m).map f)
  | 0, _ => rfl
  | 1, _ => (Fp.zero_add _).symm
  | m + 2, f => by
    rw [List.finRange_succ_last, List.map_append, addAll_append, List.map_map,
      ← total_eq_addAll (m + 1)]
    rfl

theorem total_zeros {f : Fin m → Fp F} (zeros : ∀ i, f i = 0) : total m f = 0 := by
  rw [total_eq_addAll, addAll_map_zeros fun i _ => zeros i]

theorem total_single {f : Fin m → Fp F} (c : Fin m) (zeros : ∀ i, i ≠ c → f i = 0) :
    total m f = f c := by
  rw [total_eq_addAll,
    addAll_map_single (List.nodup_finRange m) (List.mem_finRange c) fun i _ => zeros i]

/-- A dense sum of the terms of a list, and then zeros. -/
theorem total_padded {f : Fin m → Fp F} (l : List β) (g : β → Fp F) (short : l.length ≤ m)
    (terms : ∀ (j : Fin m) (h : j.val < l.length), f j = g l[j.val])
    (zeros : ∀ j : Fin m, l.length ≤ j.val → f j = 0) : total m f = addAll 0 (l.map g) := by
  have padded : (List.finRange m).map f = l.map g ++ List.replicate (m - l.length) 0 := by
    refine List.ext_getElem (by simp; omega) fun j _ _ => ?_
    by_cases inside : j < l.length
    · simpa [List.getElem_append, inside] using terms ⟨j, by omega⟩ inside
    · simpa [List.getElem_append, inside] using zeros ⟨j, by simp_all⟩ (Nat.le_of_not_lt inside)
  rw [total_eq_addAll, padded, addAll_append, addAll_zeros fun _ => List.eq_of_mem_replicate]

/-- A sum of copies of one term, among zeros. -/
theorem addAll_copies (marked : β → Bool) (l : List β) {g : β → Fp F}
    (terms : ∀ y ∈ l, g y = if marked y then x else 0) :
    addAll z (l.map g) = addCopies z x (l.countP marked) := by
  rw [← l.reverse_reverse] at terms ⊢
  generalize l.reverse = l at terms
  induction l with
  | nil => rfl
  | cons y l ih =>
    rw [List.reverse_cons, List.map_append, addAll_append, ih fun y m => terms y (by simp_all),
      List.map_singleton, terms y (by simp), List.countP_append]
    by_cases yes : marked y
    · simp only [yes, List.countP_singleton, if_true]; rfl
    · simp [yes, Fp.add_zero]

end Bowsim.Fp
