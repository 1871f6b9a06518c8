import Bowsim.Proofs.Constructions.Dense
import Bowsim.Proofs.Constructions.Failures

/-!
# What each kind of neuron adds

Both builders use the same four: the pair that takes a distance, the one that matches it, the one
that fires when some counts of failures are 0, and the pair that erases.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {β : Type} {d n : Nat} {S S' : Stream F n} {source c : Int}
  {u : Neuron (Fp F)} {us vs : List (Neuron (Fp F))} {v w : Fin n → Fp F}

/-- Neurons with finite weights add `v` to channel `c`, and 0 to every other. -/
structure Writes (d : Nat) (S : Stream F n) (us : List (Neuron (Fp F))) (c : Int)
    (v : Fin n → Fp F) : Prop where
  finite : ∀ u ∈ us, FiniteNeuron u
  others : ∀ u ∈ us, ∀ i t, c ≠ i → contribution d S u i t = 0
  here : ∀ t, addAll 0 (us.map (contribution d S · c t)) = v t

theorem Writes.congr (writes : Writes d S us c v) (same : ∀ t, v t = w t) : Writes d S us c w :=
  funext same ▸ writes

theorem Writes.pair {u' : Neuron (Fp F)} (first : Writes d S [u] c v)
    (second : Writes d S [u'] c w) : Writes d S [u, u'] c fun t => v t + w t := by
  refine ⟨List.forall_mem_append.mpr ⟨first.finite, second.finite⟩,
    List.forall_mem_append.mpr ⟨first.others, second.others⟩, fun t => ?_⟩
  simp [← first.here, ← second.here, Fp.zero_add]

/-- A neuron that writes one channel. -/
theorem writes_one {reads : List (Int × Fp F)} {bias weight : Fp F}
    (weights : FiniteList reads ∧ bias.IsFinite ∧ weight.IsFinite)
    (value : ∀ t, activation d S ⟨reads, bias, [(c, weight)]⟩ t = v t)
    (finite : ∀ t, (v t).IsFinite) :
    Writes d S [⟨reads, bias, [(c, weight)]⟩] c fun t => weight * v t := by
  refine ⟨List.forall_mem_singleton.mpr ⟨weights.1, weights.2.1, finiteList_singleton weights.2.2⟩,
    List.forall_mem_singleton.mpr fun i t other => ?_, fun t => ?_⟩
  · simp only [contribution, value, weightAt_singleton, if_neg other, Fp.zero_mul (finite t)]
  · simp [contribution, value, Fp.zero_add]

/-- A neuron that reads one channel and writes one. -/
theorem writes_move (finite : Finite S) (inside : 0 ≤ source ∧ source < d) {w bias weight : Fp F}
    (weights : w.IsFinite ∧ bias.IsFinite ∧ weight.IsFinite)
    (value : ∀ t, relu (w * S source t + bias) = v t) (hidden : ∀ t, (v t).IsFinite) :
    Writes d S [⟨[(source, w)], bias, [(c, weight)]⟩] c fun t => weight * v t :=
  writes_one ⟨finiteList_singleton weights.1, weights.2⟩
    (fun t => by rw [activation, total_pick finite inside fun _ => weightAt_singleton, value])
    hidden

/-- A block that changes one channel. -/
theorem Writes.runs {sums constants} {k : Fp F} (writes : Writes d S' us c v)
    (attends : Attends d sums S S') (listed : FiniteList constants)
    (constant : ∀ i, weightAt F constants i = if c = i then k else 0)
    (result : ∀ t, S' c t + (v t + k) = w t) (finite : ∀ t, (w t).IsFinite) :
    Runs d [⟨sums, us, constants⟩] S (put S' c w) := by
  refine .block attends writes.finite listed (fun i t => ?_) (attends.after.put c finite)
  by_cases same : c = i
  · subst same; rw [feed, writes.here, constant, if_pos rfl, result, put_same]
  · rw [feed, addAll_map_zeros fun u mem => writes.others u mem i t same, constant, if_neg same,
      Fp.add_zero, Fp.add_zero, put_other (Ne.symm same)]

/-- The same, for a block with no constant. -/
theorem Writes.adds {sums} (writes : Writes d S' us c v) (attends : Attends d sums S S')
    (result : ∀ t, S' c t + v t = w t) (finite : ∀ t, (w t).IsFinite) :
    Runs d [⟨sums, us, []⟩] S (put S' c w) :=
  writes.runs (k := 0) attends nofun (by simp) (by simpa only [Fp.add_zero] using result) finite

variable (condition : F.Condition1)
include condition

/-! ## Erasing -/

theorem writes_erase_fst (finite : Finite S) (inside : 0 ≤ c ∧ c < d) :
    Writes d S [(eraseNeurons F c).1] c fun t => -relu (S c t) :=
  have one := isFinite_one condition
  (writes_move finite inside ⟨one, isFinite_zero, isFinite_neg.mpr one⟩
    (fun t => by rw [Fp.one_mul condition (finite c t), Fp.add_zero])
    fun t => (finite c t).relu).congr fun t => neg_one_mul condition (finite c t).relu

theorem writes_erase_snd (finite : Finite S) (inside : 0 ≤ c ∧ c < d) :
    Writes d S [(eraseNeurons F c).2] c fun t => relu (-S c t) :=
  have one := isFinite_one condition
  have hidden (t) := (isFinite_neg.mpr (finite c t)).relu
  (writes_move finite inside ⟨isFinite_neg.mpr one, isFinite_zero, one⟩
    (fun t => by rw [neg_one_mul condition (finite c t), Fp.add_zero]) hidden).congr
    fun t => Fp.one_mul condition (hidden t)

theorem writes_erase (finite : Finite S) (inside : 0 ≤ c ∧ c < d) :
    Writes d S [(eraseNeurons F c).1, (eraseNeurons F c).2] c fun t => -S c t := by
  refine ((writes_erase_fst condition finite inside).pair
    (writes_erase_snd condition finite inside)).congr fun t => ?_
  obtain ⟨a, fits, e⟩ := (finite c t).units
  rw [e, neg_ofUnits, fits.relu_eq, fits.negate.relu_eq, neg_ofUnits,
    fits.max_zero.negate.add_eq fits.negate.max_zero]
  congr 1; omega

/-! ## Equality -/

variable {z : Fp F}

theorem isFinite_scaled (hz : z.IsFinite) : (testScale z * z).IsFinite :=
  have ⟨_, _, fits, _, _, _, e, _⟩ := scaled_pair condition hz hz
  e ▸ fits.isFinite

theorem writes_distance_fst (finite : Finite S) (inside : 0 ≤ source ∧ source < d)
    (hz : z.IsFinite) :
    Writes d S [(distanceNeurons F source z c).1] c fun t => excess F (S source t) z :=
  have hidden (t) := isFinite_excess condition (finite source t) hz
  (writes_move finite inside ⟨isFinite_testScale condition z,
    isFinite_neg.mpr (isFinite_scaled condition hz), isFinite_one condition⟩
    (fun _ => (excess_eq ..).symm) hidden).congr fun t => Fp.one_mul condition (hidden t)

theorem writes_distance_snd (finite : Finite S) (inside : 0 ≤ source ∧ source < d)
    (hz : z.IsFinite) :
    Writes d S [(distanceNeurons F source z c).2] c fun t => excess F (-S source t) (-z) :=
  have hidden (t) :=
    isFinite_excess condition (isFinite_neg.mpr (finite source t)) (isFinite_neg.mpr hz)
  (writes_move finite inside ⟨isFinite_neg.mpr (isFinite_testScale condition z),
    isFinite_scaled condition hz, isFinite_one condition⟩
    (fun t => (excess_neg condition (finite source t) hz).symm) hidden).congr
    fun t => Fp.one_mul condition (hidden t)

/-- With the constant of its layer, `matchNeuron` adds a failure unless x = z. -/
theorem writes_match (finite : Finite S) (inside : 0 ≤ source ∧ source < d) {x : Fin n → Fp F}
    (hx : ∀ t, (x t).IsFinite) (hz : z.IsFinite) (distance : ∀ t, S source t = gap (x t) z) :
    Writes d S [matchNeuron F source c] c fun t =>
      -topPower F * relu (F.smallest - gap (x t) z) := by
  have least := (fits_one condition).isFinite
  refine writes_move finite inside ⟨isFinite_neg.mpr (isFinite_one condition), least,
    isFinite_neg.mpr (topPower_spec condition).1⟩ (fun t => ?_) fun t => ?_
  · rw [neg_one_mul condition (finite _ _), distance, Fp.add_comm]; rfl
  · rw [relu_smallest_sub_gap condition (hx t) hz]
    split
    · exact least
    · exact isFinite_zero

/-! ## Conditions -/

/-- The channels hold counts of failures, which are all 0 at just the tokens where `P` holds. -/
structure Signals (d : Nat) (S : Stream F n) (counts : List Int) (P : Fin n → Prop) : Prop where
  valid : ∀ c ∈ counts, (0 ≤ c ∧ c < d) ∧ ∀ t, ∃ Q, Counts Q (S c t)
  iff : ∀ t, (∀ c ∈ counts, S c t = 0) ↔ P t

variable {counts more : List Int} {P Q : Fin n → Prop}

section
omit condition

theorem Signals.nil : Signals d S [] fun _ => True := ⟨nofun, by simp⟩

theorem Signals.map {l : List β} {channel : β → Int} {holds : β → Fin n → Prop}
    (each : ∀ x ∈ l, (0 ≤ channel x ∧ channel x < d) ∧ ∀ t, Counts (holds x t) (S (channel x) t)) :
    Signals d S (l.map channel) fun t => ∀ x ∈ l, holds x t :=
  ⟨List.forall_mem_map.mpr fun x mem => ⟨(each x mem).1, fun t => ⟨_, (each x mem).2 t⟩⟩, fun t =>
    List.forall_mem_map.trans (forall₂_congr fun x mem => ((each x mem).2 t).eq_zero)⟩

theorem Signals.one (inside : 0 ≤ c ∧ c < d) (count : ∀ t, Counts (P t) (S c t)) :
    Signals d S [c] P :=
  ⟨List.forall_mem_singleton.mpr ⟨inside, fun t => ⟨_, count t⟩⟩,
    fun t => List.forall_mem_singleton.trans (count t).eq_zero⟩

theorem Signals.append (first : Signals d S counts P) (second : Signals d S more Q) :
    Signals d S (counts ++ more) fun t => P t ∧ Q t :=
  ⟨List.forall_mem_append.mpr ⟨first.valid, second.valid⟩,
    fun t => by rw [List.forall_mem_append, first.iff, second.iff]⟩

theorem Signals.congr (signals : Signals d S counts P) (same : ∀ t, P t ↔ Q t) :
    Signals d S counts Q :=
  ⟨signals.valid, fun t => (signals.iff t).trans (same t)⟩

/-- Other channels do not matter. -/
theorem Signals.frame (signals : Signals d S counts P) (same : ∀ c ∈ counts, S' c = S c) :
    Signals d S' counts P :=
  ⟨fun c mem => same c mem ▸ signals.valid c mem,
    fun t => (forall₂_congr fun c mem => by rw [same c mem]).trans (signals.iff t)⟩

end

variable [DecidablePred P] {writes : List (Int × Fp F)}

/-- `whenNeuron` is the exact indicator of its conditions. -/
theorem Signals.activation (signals : Signals d S counts P) (finite : Finite S) (t : Fin n) :
    activation d S (whenNeuron F counts writes) t = if P t then 1 else 0 := by
  let term (c : Int) := weightAt F (counts.map (·, vetoWeight F)) c * S c t
  have listed {c} (mem : c ∈ counts) : term c = vetoWeight F * S c t :=
    congrArg (· * S c t) (weightAt_eq (List.mem_map_of_mem mem) (by simp +contextual))
  have zero {c} (h : c ∈ counts → S c t = 0) : term c = 0 := by
    by_cases mem : c ∈ counts
    · rw [listed mem, h mem, Fp.mul_zero (isFinite_vetoWeight condition)]
    · simp only [term]
      rw [weightAt_eq_zero (List.forall_mem_map.mpr fun x m (e : x = c) => mem (e ▸ m)),
        Fp.zero_mul (finite c t)]
  have veto {c} (h : ¬(c ∈ counts → S c t = 0)) : Vetoes (term c) := by
    obtain ⟨mem, nonzero⟩ := Classical.not_imp.mp h
    obtain ⟨Q, count⟩ := (signals.valid c mem).2 t
    exact listed mem ▸ count.vetoes condition (mt count.eq_zero.mpr nonzero)
  show relu ((total d fun c => term c.val) + 1) = _
  split
  next holds =>
    rw [total_zeros fun _ => zero ((signals.iff t).mpr holds _), Fp.zero_add, relu_one condition]
  next fails =>
    obtain ⟨c, bad⟩ := Classical.not_forall.mp (mt (signals.iff t).mp fails)
    have inside := (signals.valid c (Classical.not_imp.mp bad).1).1
    obtain ⟨c, rfl⟩ := Int.eq_ofNat_of_zero_le inside.1
    rw [total_eq_addAll]
    exact (vetoes_addAll (l := (List.finRange d).map fun c => term c.val) condition
      (List.forall_mem_map.mpr fun _ _ => (Classical.em _).imp zero veto)
      (.inr ⟨rfl, _, List.mem_map_of_mem (List.mem_finRange (⟨c, by omega⟩ : Fin d)),
        veto bad⟩)).relu_add_one condition

/-- `whenNeuron` writes exact values where its conditions hold. -/
theorem Signals.contribution (signals : Signals d S counts P) (finite : Finite S)
    (listed : FiniteList writes) (i : Int) (t : Fin n) :
    contribution d S (whenNeuron F counts writes) i t = if P t then weightAt F writes i else 0 := by
  rw [Constructions.contribution, signals.activation condition finite]
  split
  · exact Fp.mul_one condition (listed.weightAt i)
  · exact Fp.mul_zero (listed.weightAt i)

theorem finiteNeuron_when (listed : FiniteList writes) :
    FiniteNeuron (whenNeuron F counts writes) :=
  ⟨List.forall_mem_map.mpr fun _ _ => isFinite_vetoWeight condition, isFinite_one condition, listed⟩

end Bowsim.Constructions
