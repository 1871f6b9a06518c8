import Bowsim.Proofs.Constructions.Lists
import Bowsim.Proofs.Constructions.Terms

/-!
# What sparse blocks do to the stream

`Runs d blocks S S'` says that blocks with finite weights take the stream `S` to `S'`, in terms of
their listed weights alone. `Dense.lean` shows that their ordinary weights then do the same. As
0 ⊗ ∞ is NaN, a weight of 0 may be ignored only if every channel is finite, so `Runs` asks that of
every stream on the way.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {β : Type} {d n : Nat}

/-- What each channel holds at each token. -/
abbrev Stream (F : FloatFormat) (n : Nat) := Int → Fin n → Fp F

/-- Every channel is finite at every token. -/
def Finite (S : Stream F n) : Prop := ∀ i t, (S i t).IsFinite

/-- The stream with `v` in channel `c`. -/
def put (S : Stream F n) (c : Int) (v : Fin n → Fp F) : Stream F n :=
  fun i t => if i = c then v t else S i t

/-- Every listed weight is finite. -/
def FiniteList (weights : List (Int × Fp F)) : Prop := ∀ e ∈ weights, e.2.IsFinite

/-- Every weight of a neuron is finite. -/
def FiniteNeuron (u : Neuron (Fp F)) : Prop :=
  FiniteList u.reads ∧ u.bias.IsFinite ∧ FiniteList u.writes

/-- The value of a neuron at a token, in a stream of `d` channels. -/
def activation (d : Nat) (S : Stream F n) (u : Neuron (Fp F)) (t : Fin n) : Fp F :=
  relu ((total d fun c => weightAt F u.reads c.val * S c.val t) + u.bias)

/-- What a neuron adds to each channel. -/
def contribution (d : Nat) (S : Stream F n) (u : Neuron (Fp F)) : Stream F n :=
  fun i t => weightAt F u.writes i * activation d S u t

/-- The stream after a feed-forward layer. -/
def feed (d : Nat) (neurons : List (Neuron (Fp F))) (constants : List (Int × Fp F))
    (S : Stream F n) : Stream F n := fun i t =>
  S i t + (addAll 0 (neurons.map (contribution d S · i t)) + weightAt F constants i)

/-- The sum that uniform attention takes of a channel. -/
def attendedSum (S : Stream F n) (c : Int) : Fp F := total n fun s => S c s * uniformWeight F n

/-- Uniform attention takes the finite stream `S` to the finite stream `S'`. -/
structure Attends (d : Nat) (sums : List (Int × Int)) (S S' : Stream F n) : Prop where
  before : Finite S
  after : Finite S'
  sources : ∀ p ∈ sums, (0 ≤ p.2 ∧ p.2 < d) ∧ (attendedSum S p.2).IsFinite
  result : ∀ i t,
    S i t + addAll 0 (sums.map fun p => if p.1 = i then attendedSum S p.2 else 0) = S' i t

/-- Blocks with finite weights take one stream to another, and every stream is finite. -/
inductive Runs (d : Nat) : List (SparseBlock (Fp F)) → Stream F n → Stream F n → Prop
  | nil {S} : Finite S → Runs d [] S S
  | cons {block rest S S' S''} : Attends d block.sums S S' →
      (∀ u ∈ block.neurons, FiniteNeuron u) → FiniteList block.constants →
      Runs d rest (feed d block.neurons block.constants S') S'' → Runs d (block :: rest) S S''

variable {S S' S'' : Stream F n} {A B : List (SparseBlock (Fp F))} {c : Int} {v w : Fin n → Fp F}

theorem FiniteList.weightAt {weights : List (Int × Fp F)} (finite : FiniteList weights) (i : Int) :
    (weightAt F weights i).IsFinite :=
  weightAt_induction _ isFinite_zero finite

theorem finiteList_singleton {x : Fp F} (finite : x.IsFinite) : FiniteList [(c, x)] :=
  List.forall_mem_singleton.mpr finite

theorem finiteList_writtenFrom {l : List (Fp F)} (finite : ∀ x ∈ l, x.IsFinite) :
    FiniteList (writtenFrom c l) := fun _ mem => by
  obtain ⟨k, _, rfl⟩ := mem_writtenFrom.mp mem
  exact finite _ (List.getElem_mem _)

theorem Finite.put (finite : Finite S) (c : Int) (new : ∀ t, (v t).IsFinite) :
    Finite (put S c v) := fun i t => by
  unfold Constructions.put; split
  · exact new t
  · exact finite i t

@[simp] theorem put_same : put S c v c = v := funext fun _ => if_pos rfl

theorem put_other {i : Int} (other : i ≠ c) : put S c v i = S i := funext fun _ => if_neg other

@[simp] theorem put_put : put (put S c v) c w = put S c w := by
  funext i t; by_cases same : i = c <;> simp [put, same]

theorem put_eq_self (same : ∀ t, S c t = v t) : put S c v = S := by
  funext i t; by_cases here : i = c <;> simp [put, here, same]

theorem put_comm {e : Int} (other : c ≠ e) : put (put S c v) e w = put (put S e w) c v := by
  funext i t; unfold put; grind

theorem Attends.nil (finite : Finite S) : Attends d [] S S :=
  ⟨finite, finite, nofun, fun _ _ => Fp.add_zero _⟩

namespace Runs

theorem finite (runs : Runs d A S S') : Finite S' := by induction runs <;> assumption

theorem append (first : Runs d A S S') (second : Runs d B S' S'') : Runs d (A ++ B) S S'' := by
  induction first with
  | nil => exact second
  | cons attends neurons constants _ ih => exact .cons attends neurons constants (ih second)

theorem to (runs : Runs d A S S') (same : ∀ i t, S' i t = S'' i t) : Runs d A S S'' :=
  (funext fun i => funext (same i) : S' = S'') ▸ runs

/-- The stream after any number of the blocks. -/
theorem take (runs : Runs d A S S') (k : Nat) : ∃ T, Runs d (A.take k) S T := by
  induction runs generalizing k with
  | nil finite => exact ⟨_, by rw [List.take_nil]; exact .nil finite⟩
  | cons attends neurons constants _ ih =>
    cases k with
    | zero => exact ⟨_, .nil attends.before⟩
    | succ k => exact (ih k).imp fun _ => .cons attends neurons constants

theorem block {sums neurons constants} (attends : Attends d sums S S')
    (finite : ∀ u ∈ neurons, FiniteNeuron u) (listed : FiniteList constants)
    (result : ∀ i t, feed d neurons constants S' i t = S'' i t) (after : Finite S'') :
    Runs d [⟨sums, neurons, constants⟩] S S'' :=
  .cons attends finite listed <| by
    rw [show feed d neurons constants S' = S'' from funext fun i => funext (result i)]
    exact .nil after

/-- A loop whose rounds add terms to some values, which `E` places in the stream. No sum brings an
infinity back, so it is enough that the last values are finite. -/
theorem accumulate {ι : Type} (E : (ι → Fp F) → Stream F n) (terms : β → ι → List (Fp F))
    {round : β → List (SparseBlock (Fp F))} {l : List β}
    (finite : ∀ v, (∀ j, (v j).IsFinite) → Finite (E v))
    (step : ∀ x ∈ l, ∀ v, (∀ j, (v j).IsFinite) → (∀ j, (addAll (v j) (terms x j)).IsFinite) →
      Runs d (round x) (E v) (E fun j => addAll (v j) (terms x j)))
    (v : ι → Fp F) (last : ∀ j, (addAll (v j) (l.flatMap (terms · j))).IsFinite) :
    Runs d (l.flatMap round) (E v) (E fun j => addAll (v j) (l.flatMap (terms · j))) := by
  induction l generalizing v with
  | nil => exact .nil (finite v last)
  | cons x l ih =>
    obtain ⟨first, rest⟩ := List.forall_mem_cons.mp step
    simp only [List.flatMap_cons, addAll_append] at last ⊢
    exact (first v (fun j => (last j).of_addAll.of_addAll) fun j => (last j).of_addAll).append
      (ih rest _ last)

/-- A loop whose rounds each add one term to a channel that starts at 0. -/
theorem sum_into (c : Int) (term : β → Fin n → Fp F) {round : β → List (SparseBlock (Fp F))}
    {l : List β} (finite : Finite S) (fresh : ∀ t, S c t = 0)
    (step : ∀ x ∈ l, ∀ v : Fin n → Fp F, (∀ t, (v t).IsFinite) → (∀ t, (v t + term x t).IsFinite) →
      Runs d (round x) (put S c v) (put S c fun t => v t + term x t))
    (last : ∀ t, (addAll 0 (l.map (term · t))).IsFinite) :
    Runs d (l.flatMap round) S (put S c fun t => addAll 0 (l.map (term · t))) := by
  have runs := accumulate (put S c) (fun x t => [term x t]) (fun _ => finite.put c) step
    (fun _ => 0) (by simpa only [← List.map_eq_flatMap] using last)
  simpa only [← List.map_eq_flatMap, put_eq_self fresh] using runs

end Runs

end Bowsim.Constructions
