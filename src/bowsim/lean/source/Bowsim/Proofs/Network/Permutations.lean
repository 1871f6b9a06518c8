import Bowsim.Proofs.Basic.Sums
import Bowsim.Proofs.Float.Place
import Bowsim.Proofs.Network.Matching
import Bowsim.Spec.Floats.Symmetry

/-!
# The permutations that sums and maxima ignore

In an ordered field they ignore every permutation. In a float format they ignore the swap of the
first two positions, as ⊕ and the maximum commute.
-/

namespace Bowsim

variable {α : Type} {dIn d h m r dOut n : Nat}

namespace PermutationData

theorem Injective.eq_iff {pi : PermutationData n} (injective : pi.Injective) {i j : Fin n} :
    pi.images i = pi.images j ↔ i = j := by
  have := injective i j
  grind

/-- The pigeonhole principle: every position is an image. -/
theorem Injective.surjective {pi : PermutationData n} (injective : pi.Injective) (k : Fin n) :
    ∃ i, pi.images i = k := by
  false_or_by_contra
  have distinct : (k :: (List.finRange n).map pi.images).Nodup := by
    refine List.nodup_cons.mpr ⟨by grind, ?_⟩
    exact (List.nodup_finRange n).map _ fun _ _ => mt injective.eq_iff.mp
  have := distinct.length_le_of_subset (l₂ := List.finRange n) fun i _ => List.mem_finRange i
  simp only [List.length_cons, List.length_map] at this
  omega

/-- The relation between each position and its image. -/
def Sends (pi : PermutationData n) (s t : Fin n) : Prop := pi.images s = t

theorem match_sends {pi : PermutationData n} {x y : Vec α n} :
    Match pi.Sends x y ↔ x = fun s => y (pi.images s) :=
  ⟨fun same => funext fun s => same s _ rfl, by rintro rfl s _ rfl; rfl⟩

end PermutationData
open PermutationData

/-- A transformer is equivariant under each permutation that sums and maxima ignore. -/
theorem equivariantAt_of_foldsIgnore [Arith α] [HasExp α] {pi : PermutationData n}
    (folds : FoldsIgnore α pi.Sends) (f : FloatTransformerData α dIn d h m r dOut)
    (X : Mat α dIn n) : EquivariantAt f.apply pi X :=
  have inputs : TokensMatch pi.Sends (permute pi X) X := fun _ => match_sends.mpr rfl
  funext fun i => match_sends.mp (inputs.transformer folds f i)

/-! ## Exact arithmetic -/

section
variable [OrderedField α] {pi : PermutationData n}

theorem total_permuted (injective : pi.Injective) (x : Vec α n) :
    (total n fun s => x (pi.images s)) = total n x := calc
  _ = total n fun s => total n fun t => if pi.images s = t then x t else 0 :=
    total_congr fun s => by rw [total_single _ (pi.images s) (by grind), if_pos rfl]
  _ = total n fun t => total n fun s => if pi.images s = t then x t else 0 := total_comm _
  _ = total n x := total_congr fun t => by
    obtain ⟨s, rfl⟩ := injective.surjective t
    rw [total_single _ s fun _ other => if_neg (mt injective.eq_iff.mp other), if_pos rfl]

theorem largest_permuted [NeZero n] (injective : pi.Injective) (x : Vec α n) :
    (largest n fun s => x (pi.images s)) = largest n x := by
  obtain ⟨s, permuted⟩ := exists_eq_largest fun s => x (pi.images s)
  obtain ⟨t, plain⟩ := exists_eq_largest x
  obtain ⟨t, rfl⟩ := injective.surjective t
  have := le_largest x (pi.images s)
  have := le_largest (fun s => x (pi.images s)) t
  grind

theorem foldsIgnore_permutation [NeZero n] (injective : pi.Injective) : FoldsIgnore α pi.Sends where
  total_eq same := match_sends.mp same ▸ total_permuted injective _
  largest_eq same := match_sends.mp same ▸ largest_permuted injective _

end

/-! ## The first two positions -/

theorem swapFirstTwo_val [NeZero n] (i : Fin n) :
    ((swapFirstTwo n).images i).val = if i.val < 2 ∧ 2 ≤ n then 1 - i.val else i.val := by
  simp only [swapFirstTwo, vec_apply]
  split
  · rw [show 1 - (i.val : Int) = (1 - i.val : Nat) by omega, index_val (by omega)]
  · rfl

theorem swapFirstTwo_involutive [NeZero n] (i : Fin n) :
    (swapFirstTwo n).images ((swapFirstTwo n).images i) = i := by
  simp only [Fin.ext_iff, swapFirstTwo_val]
  grind

/-- A fold from the left takes its first two terms together, so it is enough that they commute. -/
theorem foldFirst_swapped {step : α → α → α} (comm : ∀ a b, step a b = step b a) (empty : α)
    (x : Vec α (n + 1)) :
    (foldFirst step empty (n + 1) fun s => x ((swapFirstTwo _).images s)) =
      foldFirst step empty (n + 1) x := by
  induction n with
  | zero => rfl
  | succ n ih =>
    obtain _ | n := n
    · exact comm ..
    rw [foldFirst.eq_3, foldFirst.eq_3 _ _ _ x, ← ih fun s => x s.castSucc]
    congr 1
    exact congrArg _ (funext fun s => congrArg x (by simp [Fin.ext_iff, swapFirstTwo_val]))

theorem Fp.maximum_comm {F : FloatFormat} (x y : Fp F) : x.maximum y = y.maximum x := by
  have := @Fp.eq_of_place_eq F x y
  grind [Fp.maximum, Fp.le_def]

theorem foldsIgnore_swap (F : FloatFormat) [NeZero n] :
    FoldsIgnore (Fp F) (swapFirstTwo n).Sends := by
  obtain ⟨n, rfl⟩ := Nat.exists_eq_add_one.mpr (Nat.pos_of_neZero n)
  exact ⟨fun same => match_sends.mp same ▸ foldFirst_swapped Fp.add_comm ..,
    fun same => match_sends.mp same ▸ foldFirst_swapped Fp.maximum_comm ..⟩

end Bowsim
