import Bowsim.Proofs.Constructions.Runs

/-!
# The ordinary weights do what the sparse blocks say

This is the one file that opens the paper's forward pass. It holds at any d, h, m and r that leave
room for the blocks.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {a b d h m r n : Nat} {S S' : Stream F n}

/-- The first `d` channels of a stream, as a matrix. -/
def channels (d : Nat) (S : Stream F n) : Mat (Fp F) d n := fun i => S i.val

/-- A dense row with one weight that is not 0 reads one channel. -/
theorem total_pick (finite : Finite S) {c : Int} (inside : 0 ≤ c ∧ c < d) {W : Fin d → Fp F}
    {w : Fp F} (row : ∀ i : Fin d, W i = if c = i.val then w else 0) (t : Fin n) :
    (total d fun i => W i * S i.val t) = w * S c t := by
  obtain ⟨c, rfl⟩ := Int.eq_ofNat_of_zero_le inside.1
  rw [total_single ⟨c, by omega⟩ fun i other => ?_, row, if_pos rfl]
  rw [row, if_neg fun e => other (Fin.ext (by dsimp only; omega)), Fp.zero_mul (finite _ _)]

theorem total_zero_mul (finite : Finite S) (t : Fin n) :
    (total d fun i => (0 : Fp F) * S i.val t) = 0 :=
  total_zeros fun _ => Fp.zero_mul (finite _ _)

/-- The softmax of equal scores needs nothing of exp but exp 0 = 1. -/
theorem softmax_zeros (t : Fin n) : stableSoftmax (fun _ => (0 : Fp F)) t = uniformWeight F n := by
  have peak (m : Nat) : (largest m fun _ => (0 : Fp F)) = 0 := by
    induction m with
    | zero => rfl
    | succ m ih =>
      cases m with
      | zero => rfl
      | succ m =>
        show Fp.maximum (largest (m + 1) fun _ => (0 : Fp F)) 0 = 0
        rw [ih]; exact if_pos zero_le_zero
  have sub : (0 - 0 : Fp F) = 0 := add_neg_self isFinite_zero
  have one : exp (0 : Fp F) = 1 := by rw [zero_eq_finite]; rfl
  show exp (0 - largest n fun _ => (0 : Fp F)) /
    (total n fun _ => exp (0 - largest n fun _ => (0 : Fp F))) = _
  rw [peak, sub, one, uniformWeight]

/-- A head with no scores weighs every token alike. -/
theorem uniform_head (finite : Finite S) (WV : Mat (Fp F) m d) (WO : Mat (Fp F) d m) (i : Fin d)
    (t : Fin n) : HeadData.apply ⟨fun _ _ => 0, fun _ _ => 0, WV, WO⟩ (channels d S) i t =
      total m fun k =>
        WO i k * total n fun s => (total d fun c => WV k c * S c.val s) * uniformWeight F n := by
  show (total m fun k => WO i k * total n fun s => (total d fun c => WV k c * S c.val s) *
    stableSoftmax (fun s => total m fun _ => (total d fun c => (0 : Fp F) * S c.val s) *
      total d fun c => (0 : Fp F) * S c.val t) s) = _
  simp only [total_zero_mul finite, Fp.zero_mul isFinite_zero,
    total_zeros (f := fun _ => (0 : Fp F)) fun _ => rfl, softmax_zeros]

variable [NeZero n] (condition : F.Condition1)
include condition

theorem summingHead_apply {sums : List (Int × Int)} (attends : Attends d sums S S')
    (room : sums.length ≤ m) (i : Fin d) (t : Fin n) :
    (summingHead F d m sums).apply (channels d S) i t =
      addAll 0 (sums.map fun p : Int × Int => if p.1 = i.val then attendedSum S p.2 else 0) := by
  have finite := attends.before
  refine (uniform_head finite _ _ i t).trans (total_padded sums _ room (fun k inside => ?_) ?_)
  · have ⟨source, sum⟩ := attends.sources _ (List.getElem_mem inside)
    simp only [mat_apply, Int.ofNat_lt, inside, true_and, listItem_eq inside,
      total_pick finite source fun _ => rfl, Fp.one_mul condition (finite _ _)]
    split
    · exact Fp.one_mul condition sum
    · exact Fp.zero_mul sum
  · intro k outside
    simp only [mat_apply, Int.ofNat_lt, Nat.not_lt.mpr outside, false_and, if_false,
      total_zero_mul finite, Fp.zero_mul (isFinite_uniformWeight condition n),
      total_zeros (f := fun _ => (0 : Fp F)) fun _ => rfl, Fp.zero_mul isFinite_zero]

theorem attention_apply [NeZero h] {block : SparseBlock (Fp F)}
    (attends : Attends d block.sums S S') (room : block.sums.length ≤ m) :
    (denseBlock F d h m r block).attention.apply (channels d S) = channels d S' := by
  funext i t
  refine Eq.trans (congrArg (S i.val t + ·) ?_) (attends.result i.val t)
  refine (total_single (0 : Fin h) fun k other => ?_).trans ?_
  · simp only [denseBlock, vec_apply, if_neg (Fin.val_ne_zero_iff.mpr other)]
    exact summingHead_apply condition (.nil attends.before) (Nat.zero_le m) i t
  · simp only [denseBlock, vec_apply, Fin.val_zero, if_true]
    exact summingHead_apply condition attends room i t

omit [NeZero n] condition in
theorem denseLayer_apply {block : SparseBlock (Fp F)} (finite : Finite S)
    (room : block.neurons.length ≤ r) :
    (denseLayer F d r block).apply (channels d S) =
      channels d (feed d block.neurons block.constants S) := by
  funext i t
  refine congrArg (fun x => S i.val t + (x + weightAt F block.constants i.val)) ?_
  show (total r fun j => contribution d S
    (if (j.val : Int) < block.neurons.length then listItem block.neurons j.val else ⟨[], 0, []⟩)
    i.val t) = _
  refine total_padded _ _ room (fun j inside => ?_) fun j outside => ?_
  · rw [if_pos (by omega), listItem_eq inside]
  · rw [if_neg (by omega)]
    simp only [contribution, activation, weightAt_nil, total_zero_mul finite, Fp.add_zero,
      relu_zero, Fp.zero_mul isFinite_zero]

variable {blocks : List (SparseBlock (Fp F))}

/-- The ordinary weights of blocks take the stream where the blocks do. -/
theorem Runs.runBlocks [NeZero h] (runs : Runs d blocks S S') (room : BlocksFit blocks m r) :
    runBlocks F blocks h m r (channels d S) = channels d S' := by
  induction runs with
  | nil => rfl
  | @cons block _ _ _ _ attends _ _ _ ih =>
    obtain ⟨first, rest⟩ := List.forall_mem_cons.mp room
    rw [← ih rest, Bowsim.runBlocks, List.foldl_cons, BlockData.apply,
      attention_apply condition attends (by omega),
      ← denseLayer_apply (r := r) attends.after (by omega)]
    rfl

omit [NeZero n]

theorem isFinite_bit (P : Prop) [Decidable P] : (if P then 1 else 0 : Fp F).IsFinite := by
  split
  · exact isFinite_one condition
  · exact isFinite_zero

theorem finiteBlock_dense {block : SparseBlock (Fp F)}
    (neurons : ∀ u ∈ block.neurons, FiniteNeuron u) (constants : FiniteList block.constants) :
    FiniteBlock (denseBlock F d h m r block) := by
  have unit (j : Fin r) : FiniteNeuron (if (j.val : Int) < block.neurons.length then
      listItem block.neurons j.val else ⟨[], 0, []⟩) := by
    split
    · rw [listItem_eq (by omega)]; exact neurons _ (List.getElem_mem _)
    · exact ⟨nofun, isFinite_zero, nofun⟩
  exact ⟨fun _ => ⟨fun _ _ => isFinite_zero, fun _ _ => isFinite_zero,
    fun _ _ => isFinite_bit condition _, fun _ _ => isFinite_bit condition _⟩,
    fun j _ => (unit j).1.weightAt _, fun _ j => (unit j).2.2.weightAt _, fun j => (unit j).2.1,
    fun _ => constants.weightAt _⟩

/-- The ordinary weights of blocks that run are finite. -/
theorem Runs.finiteBlock (runs : Runs d blocks S S') :
    ∀ block ∈ blocks, FiniteBlock (denseBlock F d h m r block) := by
  induction runs with
  | nil => nofun
  | cons _ neurons constants _ ih =>
    exact List.forall_mem_cons.mpr ⟨finiteBlock_dense condition neurons constants, ih⟩

theorem Runs.finiteWeights {model : SparseTransformer (Fp F)} (runs : Runs d model.blocks S S') :
    FiniteWeights (denseTransformer F model a d m r b) :=
  ⟨fun _ _ => isFinite_bit condition _, fun _ _ => isFinite_bit condition _, fun _ => isFinite_zero,
    fun _ => isFinite_zero, List.forall_mem_map.mpr (runs.finiteBlock condition)⟩

/-! ## The two ends -/

omit condition

/-- The stream that holds X in its first channels, and 0 elsewhere. -/
def embedded (X : Mat (Fp F) a n) : Stream F n :=
  fun i t => if h : 0 ≤ i ∧ i < a then X ⟨i.toNat, by omega⟩ t else 0

variable {X : Mat (Fp F) a n}

theorem embedded_val (k : Fin a) (t : Fin n) : embedded X k.val t = X k t := dif_pos (by omega)

theorem embedded_of_le {i : Int} (outside : a ≤ i) (t : Fin n) : embedded X i t = 0 :=
  dif_neg (by omega)

theorem finite_embedded (finite : FiniteEntries X) : Finite (embedded X) := fun i t => by
  unfold embedded; split
  · exact finite _ t
  · exact isFinite_zero

theorem paddedRows_eq [NeZero a] : paddedRows F d X = channels d (embedded X) := by
  funext i t
  simp only [paddedRows, mat_apply, channels]
  split
  next inside =>
    rw [embedded_val ⟨i, inside⟩]
    exact congrArg (X · t) (Fin.ext (by simpa [index] using Nat.mod_eq_of_lt inside))
  next => exact (embedded_of_le (by omega) t).symm

/-- A transformer whose blocks leave Y in the output channels gives Y. -/
theorem Runs.apply [NeZero n] (condition : F.Condition1) {model : SparseTransformer (Fp F)}
    {Y : Mat (Fp F) b n} (runs : Runs d model.blocks (embedded X) S) (finite : FiniteEntries X)
    (fit : BlocksFit model.blocks m r) (room : a + b ≤ d)
    (outputs : ∀ (k : Fin b) t, S (a + k.val) t = Y k t) :
    (denseTransformer F model a d m r b).apply X = Y := by
  have embed : affine (denseTransformer F model a d m r b).W_in
      (denseTransformer F model a d m r b).bIn X = channels d (embedded X) := by
    funext i t
    refine (Fp.add_zero (total a fun k => (if i.val = k.val then 1 else 0) * X k t)).trans ?_
    by_cases inside : i.val < a
    · rw [total_single ⟨i, inside⟩ fun k other => ?_, if_pos rfl, Fp.one_mul condition (finite _ _)]
      · exact (embedded_val ⟨i, inside⟩ t).symm
      · rw [if_neg fun e => other (Fin.ext e.symm), Fp.zero_mul (finite _ _)]
    · rw [total_zeros fun k => by rw [if_neg (by omega), Fp.zero_mul (finite _ _)]]
      exact (embedded_of_le (by omega) t).symm
  have body := runs.runBlocks (h := 1) condition fit
  simp only [FloatTransformerData.apply, embed]
  simp only [denseTransformer, List.foldl_map]
  rw [Bowsim.runBlocks] at body
  rw [body]
  funext k t
  refine (Fp.add_zero (total d fun i =>
    (if (i.val : Int) = a + k.val then 1 else 0) * S i.val t)).trans ?_
  rw [total_pick (c := a + k.val) (w := 1) runs.finite (by omega) fun _ => by simp only [eq_comm],
    Fp.one_mul condition (runs.finite _ _), outputs]

end Bowsim.Constructions
