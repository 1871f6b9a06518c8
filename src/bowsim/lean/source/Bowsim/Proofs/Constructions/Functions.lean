import Bowsim.Proofs.Constructions.Tables
import Bowsim.Spec.Constructions.Theorems

/-!
# From tables to functions

A format has finitely many matrices, so a whole function is a table. That turns the theorems about
compiled tables into Theorems 1 and 3 as the paper states them.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {β : Type} {a b c n : Nat} {X Z : Mat (Fp F) a n}

theorem exists_all_vectors (all : ∃ l : List β, ∀ x, x ∈ l) : ∀ n, ∃ l : List (Vec β n), ∀ v, v ∈ l
  | 0 => ⟨[Fin.elim0], fun _ => List.mem_singleton.mpr (funext fun i => i.elim0)⟩
  | n + 1 => by
    obtain ⟨tails, tail⟩ := exists_all_vectors all n
    obtain ⟨heads, head⟩ := all
    refine ⟨heads.flatMap fun x => tails.map fun v i => Fin.cases x v i, fun v => ?_⟩
    exact List.mem_flatMap.mpr ⟨v 0, head _, List.mem_map.mpr
      ⟨fun i => v i.succ, tail _, funext fun i => by cases i using Fin.cases <;> rfl⟩⟩

/-- If every table of some inputs compiles, then one transformer is right on them all. -/
theorem exists_transformer (condition : F.Condition1) {d : Nat} (P : Mat (Fp F) c n → Prop)
    (input : Mat (Fp F) c n → Mat (Fp F) a n) (target : Mat (Fp F) c n → Mat (Fp F) b n)
    (finite : ∀ X, P X → FiniteEntries (input X) ∧ FiniteEntries (target X))
    (compiles : ∀ l : List (Mat (Fp F) c n), (∀ X ∈ l, P X) →
      ∀ table, table = l.map (fun X => (input X, target X)) → FiniteTable table →
        ∃ plan, ComputesTable F (buildNarrow F plan) d 1 1 table) :
    ∃ f : FloatTransformerData (Fp F) a d 1 1 1 b,
      IsTransformer f ∧ ∀ X, P X → f.apply (input X) = target X := by
  classical
  obtain ⟨l, all⟩ := exists_all_vectors (exists_all_vectors ⟨F.values, mem_values⟩ n) c
  have members {X} : X ∈ l.filter (P ·) ↔ P X := by simp [all]
  by_cases some : ∃ X, P X
  · obtain ⟨X, holds⟩ := some
    obtain ⟨plan, weights, rows⟩ := compiles (l.filter (P ·)) (fun _ => members.mp) _ rfl
      ⟨by have := List.length_pos_of_mem (members.mpr holds); rw [List.length_map]; omega,
        List.forall_mem_map.mpr fun X mem => finite X (members.mp mem)⟩
    refine ⟨_, ⟨?_, weights⟩, fun X holds => List.forall_mem_map.mp rows X (members.mpr holds)⟩
    simp only [denseTransformer, List.length_map, buildNarrow]
    split
    · omega
    · exact Int.le_refl 1
  · have zeros : Finite (F := F) (n := n) fun _ _ => 0 := fun _ _ => isFinite_zero
    let idle : SparseTransformer (Fp F) := ⟨0, 0, 0, [⟨[], [], []⟩]⟩
    have runs : Runs d idle.blocks _ _ :=
      .block (.nil zeros) nofun nofun (by simp [feed, Fp.add_zero]) zeros
    exact ⟨denseTransformer F idle a d 1 1 b, ⟨Int.le_refl 1, runs.finiteWeights condition⟩,
      fun X holds => absurd ⟨X, holds⟩ some⟩

/-- An equivariant function gives equal tokens of one input equal outputs. -/
theorem equal_outputs {f : Mat (Fp F) a n → Mat (Fp F) b n}
    (equivariant : PermutationEquivariant F a n f) (finite : FiniteEntries X) {s t : Fin n}
    (same : column X s = column X t) : column (f X) s = column (f X) t := by
  let swap : PermutationData n := ⟨fun i => if i = s then t else if i = t then s else i⟩
  have injective : swap.Injective := fun i j => by simp only [swap]; clear same; grind
  have fixed : permute swap X = X := funext fun k => funext fun i => by
    have : X k s = X k t := congrFun same k
    simp only [permute, mat_apply, swap]; clear same; grind
  have outputs : f (permute swap X) = permute swap (f X) := equivariant swap X ⟨injective, finite⟩
  rw [fixed] at outputs
  exact funext fun k => (congrFun (congrFun outputs k) s).trans (congrArg (f X k) (if_pos rfl))

theorem functionOfCounts {f : Mat (Fp F) a n → Mat (Fp F) b n}
    (equivariant : PermutationEquivariant F a n f) : FunctionOfCounts F a n f := by
  intro X Z ⟨_, bounded, counts⟩ s t
  obtain ⟨pi, injective, tokens⟩ := exists_permutation (sameCounts_iff.mp counts)
  obtain rfl : permute pi Z = X := eq_of_tokenAt tokens
  rw [equivariant pi Z ⟨injective, bounded⟩]
  exact Decidable.not_or_of_imp (equal_outputs (s := pi.images s) equivariant bounded)

theorem length_filter_lt {k : Nat} (inside : k ≤ n) :
    ((List.finRange n).filter fun t => t.val < k).length = k := by
  have counted (n : Nat) : ((List.finRange n).filter fun t => t.val < k).length = min k n := by
    induction n with
    | zero => simp
    | succ n ih =>
      simp only [List.finRange_succ_last, List.filter_append, List.length_append, List.filter_map,
        List.length_map, Function.comp_def, Fin.val_castSucc, ih, List.filter_cons, Fin.val_last]
      by_cases less : n < k <;> simp [less] <;> omega
  rw [counted]; omega

theorem one_ne_zero (condition : F.Condition1) : (1 : Fp F) ≠ 0 := by
  rw [one_units, zero_eq, Ne, (fits_scale condition).inj fits_zero]
  have := F.scale_pos; omega

/-- In k tokens of ones and then zeros, the first token occurs k times. -/
theorem tokenCount_run [NeZero a] [NeZero n] (condition : F.Condition1) {k : Int}
    (inside : 0 < k ∧ k ≤ n) :
    let X := mat a n fun _ t => (if (t.val : Int) < k then 1 else 0 : Fp F)
    tokenCount X (column X 0) = k := by
  obtain ⟨k, rfl⟩ := Int.eq_ofNat_of_zero_le (Int.le_of_lt inside.1)
  refine congrArg Nat.cast ((congrArg _ (List.filter_congr fun t _ => ?_)).trans
    (length_filter_lt (n := n) (k := k) (by omega)))
  have : 0 < k := by omega
  by_cases less : t.val < k <;>
    simp [column, funext_iff, less, this, (one_ne_zero condition).symm]

end Bowsim.Constructions
