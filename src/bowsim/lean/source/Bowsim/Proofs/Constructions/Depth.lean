import Bowsim.Proofs.Constructions.Affine
import Bowsim.Proofs.Constructions.Tokens

/-!
# One hidden unit is enough

Lemma 21, by induction on the depth. A unit of layer j + 1 sums the units of layer j in a channel of
its own, one at a time, and rectifies it there. One neuron then adds it and erases that channel, so
the last sum may overflow: no block comes after it.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {a d n : Nat} {X : Mat (Fp F) a n} {S : Stream F n} {c : Int}

/-- In a stream that holds X and then zeros up to channel `top`, the unit adds a multiple of `v` to
any later channel. -/
structure Adds (d : Nat) (X : Mat (Fp F) a n) (top : Int) (u : NarrowUnit (Fp F))
    (v : Fin n → Fp F) : Prop where
  fits : BlocksFit u.before 1 1
  fires : ∀ {S : Stream F n}, Finite S → (∀ i, 0 ≤ i → i < top → S i = embedded X i) →
    ∃ S', Runs d u.before S S' ∧ ∀ {w into}, w.IsFinite → top ≤ into →
      FiniteNeuron (u.neuron w into) ∧
        ∀ i t, feed d [u.neuron w into] [] S' i t = put S into (fun t => S into t + w * v t) i t

section
variable {top into : Int} {u : NarrowUnit (Fp F)} {v : Fin n → Fp F} {w : Fp F}

theorem Adds.blocksFit (adds : Adds d X top u v) : BlocksFit (u.add w into) 1 1 :=
  List.forall_mem_append.mpr ⟨adds.fits, by simp⟩

theorem Adds.runs (adds : Adds d X top u v) (before : Finite S)
    (inputs : ∀ i, 0 ≤ i → i < top → S i = embedded X i) (weight : w.IsFinite) (later : top ≤ into)
    (after : ∀ t, (S into t + w * v t).IsFinite) :
    Runs d (u.add w into) S (put S into fun t => S into t + w * v t) :=
  have ⟨_, runs, fires⟩ := adds.fires before inputs
  runs.append (.block (.nil runs.finite) (List.forall_mem_singleton.mpr (fires weight later).1)
    nofun (fires weight later).2 (before.put into after))

end

theorem feed_one {u : Neuron (Fp F)} {i : Int} {t : Fin n} :
    feed d [u] [] S i t = S i t + weightAt F u.writes i * activation d S u t := by
  simp [feed, contribution, Fp.zero_add, Fp.add_zero]

/-- What an affine map gives at one of its outputs. -/
abbrev affineValue (row : List (Fp F) × Fp F) (x : List (Fp F)) : Fp F :=
  totalOf ((x.zip row.1).map fun pair => pair.2 * pair.1) + row.2

/-- The weights and the bias are finite. -/
abbrev FiniteRow (row : List (Fp F) × Fp F) : Prop := row.2.IsFinite ∧ ∀ w ∈ row.1, w.IsFinite

theorem adds_first {row : List (Fp F) × Fp F} (room : a ≤ d) (size : row.1.length = a)
    (weights : FiniteRow row) (bounded : ∀ t, (affineValue row (tokenAt X t)).IsFinite) :
    Adds d X a ⟨[], writtenFrom 0 row.1, row.2, []⟩ fun t =>
      relu (affineValue row (tokenAt X t)) := by
  refine ⟨nofun, fun {S} before inputs => ⟨S, .nil before, fun {w into} weight _ =>
    ⟨⟨finiteList_writtenFrom weights.2, weights.1, finiteList_singleton weight⟩, fun i t => ?_⟩⟩⟩
  suffices value : activation d S ⟨writtenFrom 0 row.1, row.2, [(into, w)]⟩ t =
      relu (affineValue row (tokenAt X t)) by
    simp only [feed_one, NarrowUnit.neuron, List.nil_append, value, weightAt_singleton]
    split
    next same => rw [← same, put_same]
    next other => rw [put_other (Ne.symm other), Fp.zero_mul (bounded t).relu, Fp.add_zero]
  refine congrArg (fun x => relu (x + row.2)) (Eq.trans ?_ (totalOf_eq_addAll _).symm)
  refine total_padded _ _ (by simpa [size] using room) (fun j inside => ?_) fun j outside => ?_
  · have inside : j.val < a := by simpa [size] using inside
    have weight := weightAt_writtenFrom (start := 0) (l := row.1) (k := j) (by omega)
    rw [Int.zero_add] at weight
    simp [weight, inputs j.val (by omega) (by omega), embedded_val (X := X) ⟨j, inside⟩, tokenAt]
  · have outside : a ≤ j.val := by simpa [size] using outside
    rw [weightAt_writtenFrom_outside (by omega), Fp.zero_mul (before _ _)]

theorem nonneg_relu {x : Fp F} (finite : x.IsFinite) : NonNeg (relu x) :=
  have ⟨_, fits, same⟩ := finite.units
  ⟨_, fits.max_zero, by omega, same ▸ fits.relu_eq⟩

theorem add_relu_neg {x : Fp F} (finite : x.IsFinite) : x + relu (-x) = relu x := by
  obtain ⟨x, fits, rfl⟩ := finite.units
  rw [neg_ofUnits, fits.relu_eq, fits.negate.relu_eq, fits.add_eq fits.negate.max_zero]
  congr 1; omega

variable (condition : F.Condition1)
include condition

theorem runs_narrowErase (before : Finite S) (inside : 0 ≤ c ∧ c < d) :
    Runs d (narrowErase F c) S (put S c fun _ => 0) := by
  have rest (t) : S c t + -relu (S c t) = -relu (-S c t) := by
    obtain ⟨x, fits, same⟩ := (before c t).units
    rw [same, fits.relu_eq, neg_ofUnits, neg_ofUnits, fits.negate.relu_eq, neg_ofUnits,
      fits.add_eq fits.max_zero.negate]
    congr 1; omega
  have part (t) := nonneg_relu (isFinite_neg.mpr (before c t))
  have first := (writes_erase_fst condition before inside).adds (.nil before) rest
    fun t => isFinite_neg.mpr (part t).finite
  have second := (writes_erase_snd condition first.finite inside).adds (.nil first.finite)
    (fun t => by
      rw [put_same, Fp.neg_neg, (part t).relu, Fp.add_comm, add_neg_self (part t).finite])
    fun _ => isFinite_zero
  rw [put_put] at second
  exact first.append second

theorem runs_narrowErase_all (l : List Int) (before : Finite S) (inside : ∀ c ∈ l, 0 ≤ c ∧ c < d) :
    Runs d (l.flatMap (narrowErase F)) S fun i t => if i ∈ l then 0 else S i t := by
  induction l generalizing S with
  | nil => exact .nil before
  | cons c l ih =>
    obtain ⟨first, rest⟩ := List.forall_mem_cons.mp inside
    have erased := runs_narrowErase condition before first
    refine (erased.append (ih erased.finite rest)).to fun i t => ?_
    by_cases same : i = c <;> simp [put, same]

theorem adds_deeper {below : List (NarrowUnit (Fp F) × (Fin n → Fp F))} {row : List (Fp F) × Fp F}
    (each : ∀ e ∈ below, Adds d X c e.1 e.2) (room : a ≤ c ∧ c < d) (weights : FiniteRow row)
    (bounded : ∀ t, (affineValue row (below.map (·.2 t))).IsFinite) :
    Adds d X (c + 1) (deeperUnit F (below.map (·.1)) row c)
      fun t => relu (affineValue row (below.map (·.2 t))) := by
  have sum (t) : affineValue row (below.map (·.2 t)) =
      addAll 0 ((below.zip row.1).map fun p => p.2 * p.1.2 t) + row.2 := by
    rw [affineValue, totalOf_eq_addAll, List.zip_map_left, List.map_map]; rfl
  have blocks : (deeperUnit F (below.map (·.1)) row c).before =
      ((below.zip row.1).flatMap fun p => p.1.1.add p.2 c) ++
        [⟨[], [], [(c, row.2)]⟩, ⟨[], [(eraseNeurons F c).2], []⟩] := by
    rw [deeperUnit, List.zip_map_left, List.flatMap_map]; rfl
  refine ⟨?_, fun {S} before inputs => ?_⟩ <;> rw [blocks]
  · exact List.forall_mem_append.mpr ⟨List.forall_mem_flatMap.mpr fun p mem =>
      (each p.1 (List.of_mem_zip mem).1).blocksFit, by simp⟩
  have fresh (t) : S c t = 0 := by rw [inputs c (by omega) (by omega), embedded_of_le room.1]
  have summed := Runs.sum_into (d := d) (l := below.zip row.1) (round := fun p => p.1.1.add p.2 c) c
    (fun p t => p.2 * p.1.2 t) before fresh (fun p mem v old new => by
      have ⟨unit, weight⟩ := List.of_mem_zip mem
      simpa only [put_same, put_put] using (each p.1 unit).runs (into := c) (before.put c old)
        (fun i _ _ => by rw [put_other (by omega), inputs i ‹_› (by omega)]) (weights.2 _ weight)
        (Int.le_refl c) (by rwa [put_same]))
    fun t => (sum t ▸ bounded t).of_add
  have biased := Writes.runs (d := d) (us := []) (v := fun _ => 0) ⟨nofun, nofun, fun _ => rfl⟩
    (.nil summed.finite) (finiteList_singleton (c := c) weights.1) (fun _ => weightAt_singleton)
    (fun t => by rw [put_same, Fp.zero_add, sum]) bounded
  have rectified := (writes_erase_snd (d := d) (c := c) condition biased.finite (by omega)).adds
    (.nil biased.finite) (fun t => by rw [put_same]; exact add_relu_neg (bounded t))
    fun t => (bounded t).relu
  have runs := summed.append (biased.append rectified)
  simp only [put_put] at runs
  have one := isFinite_one condition
  refine ⟨_, runs, fun {w into} weight later => ⟨⟨finiteList_singleton one, isFinite_zero,
    List.forall_mem_cons.mpr ⟨isFinite_neg.mpr one, finiteList_singleton weight⟩⟩, fun i t => ?_⟩⟩
  have value := (bounded t).relu
  rw [feed_one]
  show _ + (if into = i then w else if c = i then -1 else 0) *
    activation d _ ⟨[(c, 1)], 0, []⟩ t = _
  rw [activation, total_pick (c := c) runs.finite (by omega) fun _ => weightAt_singleton]
  rw [put_same, Fp.one_mul condition value, Fp.add_zero, (nonneg_relu (bounded t)).relu]
  split
  next same => rw [← same, put_same, put_other (by omega)]
  next other =>
    rw [put_other (Ne.symm other)]
    split
    next same => rw [← same, put_same, neg_one_mul condition value, add_neg_self value, fresh]
    next other => rw [put_other (Ne.symm other), Fp.zero_mul value, Fp.add_zero]

/-- Blocks that run, and one more neuron, whose result need not be finite. -/
theorem Runs.then_neuron [NeZero n] {blocks} {S' : Stream F n} {u : Neuron (Fp F)}
    (runs : Runs d blocks S S') (fits : BlocksFit blocks 1 1) (finite : FiniteNeuron u) :
    FiniteBlocks F (blocks ++ [⟨[], [u], []⟩]) d 1 1 1 ∧
      Bowsim.runBlocks F (blocks ++ [⟨[], [u], []⟩]) 1 1 1 (channels d S) =
        channels d (feed d [u] [] S') := by
  refine ⟨List.forall_mem_append.mpr ⟨runs.finiteBlock condition, List.forall_mem_singleton.mpr
    (finiteBlock_dense condition (List.forall_mem_singleton.mpr finite) nofun)⟩, ?_⟩
  have ran := runs.runBlocks (h := 1) condition fits
  rw [Bowsim.runBlocks] at ran ⊢
  rw [List.foldl_append, ran, List.foldl_cons, List.foldl_nil, BlockData.apply,
    attention_apply (block := ⟨[], [u], []⟩) condition (.nil runs.finite) (Nat.zero_le 1)]
  exact denseLayer_apply (block := ⟨[], [u], []⟩) runs.finite (Nat.le_refl 1)

/-- The units of layer `j` compute the network's first j + 1 maps. -/
theorem exists_units {maps : List (List (List (Fp F) × Fp F))} (room : d = a + maps.length)
    (sizes : ∀ row ∈ listItem maps 0, row.1.length = a)
    (weights : ∀ f ∈ maps, ∀ row ∈ f, FiniteRow row)
    (bounded : ∀ t (j : Nat) (_ : j < maps.length), ∀ row ∈ maps[j],
      (affineValue row (networkValues (maps.take j) (tokenAt X t))).IsFinite)
    (j : Nat) (inside : j < maps.length) :
    ∃ layer : List (NarrowUnit (Fp F) × (Fin n → Fp F)), layer.length = maps[j].length ∧
      (intRange 0 j).foldl
        (fun below k => (listItem maps (k + 1)).map fun row => deeperUnit F below row (a + k))
        ((listItem maps 0).map fun row => ⟨[], writtenFrom 0 row.1, row.2, []⟩) = layer.map (·.1) ∧
      (∀ t, networkValues (maps.take (j + 1)) (tokenAt X t) = layer.map (·.2 t)) ∧
      ∀ e ∈ layer, Adds d X (a + j) e.1 e.2 := by
  have step (j : Nat) (inside : j < maps.length) (x) : networkValues (maps.take (j + 1)) x =
      maps[j].map fun row => relu (affineValue row (networkValues (maps.take j) x)) := by
    rw [List.take_succ_eq_append_getElem inside, networkValues, List.foldl_append]
    exact List.map_map ..
  induction j with
  | zero =>
    have item : listItem maps 0 = maps[0] := listItem_eq (k := 0) inside
    refine ⟨maps[0].map fun row => (⟨[], writtenFrom 0 row.1, row.2, []⟩,
      fun t => relu (affineValue row (tokenAt X t))), List.length_map _, ?_, fun t => ?_,
      List.forall_mem_map.mpr fun row mem => adds_first (by omega) (sizes row (item ▸ mem))
        (weights _ (List.getElem_mem _) row mem) fun t => bounded t 0 inside row mem⟩
    · rw [item, List.map_map]; rfl
    · rw [step 0 inside, List.map_map]; rfl
  | succ j ih =>
    obtain ⟨below, _, units, values, each⟩ := ih (by omega)
    refine ⟨maps[j + 1].map fun row => (deeperUnit F (below.map (·.1)) row (a + j),
      fun t => relu (affineValue row (below.map (·.2 t)))), List.length_map _, ?_, fun t => ?_,
      List.forall_mem_map.mpr fun row mem => ?_⟩
    · have range : intRange 0 (j + 1 : Nat) = intRange 0 j ++ [(j : Int)] := by
        simp [intRange, List.range_succ]
      rw [range, List.foldl_append, units, List.map_map, ← listItem_eq inside]; rfl
    · rw [step _ inside, values, List.map_map]; rfl
    · rw [Int.natCast_succ, ← Int.add_assoc]
      exact adds_deeper condition each (by omega) (weights _ (List.getElem_mem _) row mem)
        fun t => values t ▸ bounded t _ inside row mem

end Bowsim.Constructions

namespace Bowsim
open Constructions Fp

/-- **Lemma 21**: with r = 1, blocks add w ⊗ a deep network's value to the last channel. -/
theorem one_hidden_unit_is_enough : OneHiddenUnitIsEnough := by
  intro d n _ _ F a _ maps w Z _ k ⟨condition, entries, weight⟩ ⟨deep, width⟩
    ⟨sizes, single⟩ weights inputs bounded wanted g
  have : k = maps.length := rfl
  obtain ⟨j, depth⟩ := Nat.exists_eq_add_one.mpr (show 0 < maps.length by omega)
  let X := mat a n fun i t => Z (index d i.val) t
  have input (t : Fin n) : listItem inputs t.val = tokenAt X t := listItem_listed _ t
  obtain ⟨layer, size, units, values, each⟩ := exists_units (X := X) (d := d) (maps := maps)
    condition (by omega) (fun row mem => Int.ofNat_inj.mp (sizes row mem)) weights
    (fun t i inside row mem => bounded t i (mem_intRange.mpr (by omega)) _ (by
      rw [listItem_eq inside, listSlice_zero, input]; exact List.mem_map_of_mem mem)) j (by omega)
  rw [show k - 1 = j by omega, listItem_eq (by omega), ← size] at single
  obtain ⟨⟨u, v⟩, rfl⟩ := List.length_eq_one_iff.mp (Int.ofNat_inj.mp single)
  have adds := each _ List.mem_cons_self
  have blocks : g = (intRange a (a + j)).flatMap (narrowErase F) ++ u.add w (a + j) := by
    simp only [g, networkStage]
    rw [show (a : Int) + maps.length - 1 = a + j by omega,
      show (maps.length : Int) - 1 = j by omega, units]
    rfl
  have value (i : Fin d) (t) : wanted i t =
      if (i.val : Int) = a + j then Z i t + w * v t else if i.val < a then Z i t else 0 := by
    rw [← depth, List.take_length] at values
    simp only [wanted, mat_apply, input, values, show (d : Int) - 1 = a + j by omega]
    rfl
  have last : ¬(a + j : Int) ∈ intRange a (a + j) := by rw [mem_intRange]; omega
  have cleared := runs_narrowErase_all (d := d) condition (intRange a (a + j))
    (finite_embedded entries) fun c mem => by rw [mem_intRange] at mem; omega
  obtain ⟨S, prepared, fires⟩ := adds.fires cleared.finite fun i low _ => by
    obtain ⟨i, rfl⟩ := Int.eq_ofNat_of_zero_le low
    funext t
    by_cases early : i < a
    · rw [if_neg (by rw [mem_intRange]; omega), embedded_val (X := X) ⟨i, early⟩,
        embedded_val (X := Z) ⟨i, by omega⟩]
      exact congrArg (Z · t) (Fin.ext (index_val (by omega)).symm)
    · rw [if_pos (by rw [mem_intRange]; omega), embedded_of_le (by omega)]
  have ⟨neuron, fired⟩ := fires weight (Int.le_refl _)
  have fits : BlocksFit ((intRange a (a + j)).flatMap (narrowErase F)) 1 1 :=
    List.forall_mem_flatMap.mpr fun _ _ => by simp [narrowErase]
  have ⟨bounds, ran⟩ := (cleared.append prepared).then_neuron condition
    (List.forall_mem_append.mpr ⟨fits, adds.fits⟩) neuron
  rw [List.append_assoc] at bounds ran
  rw [show channels d (embedded Z) = Z from funext fun i => funext (embedded_val i)] at ran
  rw [blocks]
  refine ⟨List.forall_mem_append.mpr ⟨fits, adds.blocksFit⟩, bounds,
    ran.trans (funext fun i => funext fun t => ?_)⟩
  simp only [value, channels, fired, put, if_neg last]
  split
  next same => rw [← same, embedded_val]
  next =>
    by_cases early : i.val < a
    · rw [if_pos early, if_neg (by rw [mem_intRange]; omega), embedded_val]
    · rw [if_neg early, if_pos (by rw [mem_intRange]; omega)]

end Bowsim
