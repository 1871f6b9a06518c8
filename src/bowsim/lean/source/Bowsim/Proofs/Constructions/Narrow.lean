import Bowsim.Proofs.Constructions.Neurons
import Bowsim.Proofs.Constructions.Plans
import Bowsim.Spec.Constructions.Narrow

/-!
# The narrow builder computes its plan

Appendix D, with one lemma for each function of `bowsim.constructions.narrow`. The spare channels
start at `s`.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {d n : Nat} {a s c : Int} {X S S' : Stream F n} {w : Fin n → Int}
  {plan : TablePlan (Fp F)}

/-- A finite stream whose first `a` channels are the input's, and in which a test can be made. -/
structure Ready (d : Nat) (a s : Int) (X S : Stream F n) : Prop where
  room : 0 ≤ a ∧ a ≤ s ∧ s + 5 ≤ d
  finite : Finite S
  inputs : ∀ i t, i < a → S i t = X i t
  idle : ∀ t, S s t = 0 ∧ S (s + 3) t = 0

theorem Ready.put (ready : Ready d a s X S) {v : Fin n → Fp F} (finite : ∀ t, (v t).IsFinite)
    (apart : s < c ∧ c ≠ s + 3) : Ready d a s X (put S c v) := by
  have := ready.room
  refine ⟨ready.room, ready.finite.put c finite, fun i t _ => ?_, fun t => ?_⟩
  · rw [put_other (by omega), ready.inputs i t ‹_›]
  · rw [put_other (by omega), put_other (by omega)]; exact ready.idle t

/-- Each block has one sum at most, and one neuron. -/
theorem blocksFit_buildNarrow (plan : TablePlan (Fp F)) :
    BlocksFit (buildNarrow F plan).blocks 1 1 := by
  unfold buildNarrow BlocksFit
  dsimp only
  split
  · simp only [narrowCase, narrowRead, narrowWrite, narrowTest, clearBlock, List.forall_mem_flatMap,
      List.forall_mem_append, List.forall_mem_cons]
    simp
  · simp [eraseBlock, intRange]

variable (condition : F.Condition1)
include condition

theorem runs_clearBlock (finite : Finite S) (inside : 0 ≤ c ∧ c < d)
    (nonneg : ∀ t, NonNeg (S c t)) : Runs d [clearBlock F c] S (put S c fun _ => 0) :=
  (writes_erase_fst condition finite inside).adds (.nil finite)
    (fun t => by rw [(nonneg t).relu, add_neg_self (finite c t)]) fun _ => isFinite_zero

theorem runs_narrowTest {sums} {source : Int} {z : Fp F} {v : Fin n → Fp F}
    (attends : Attends d sums S S') (hz : z.IsFinite) (idle : ∀ t, S' s t = 0)
    (apart : 0 ≤ s ∧ s < d ∧ 0 ≤ source ∧ source < d ∧ source ≠ s ∧ c ≠ s)
    (result : ∀ t, S' c t + failure F (S' source t = z) = v t) (finite : ∀ t, (v t).IsFinite) :
    Runs d (narrowTest F s sums (source, z) c) S (put S' c v) := by
  have hx := attends.after source
  have distance (t) := nonneg_gap condition (hx t) hz
  have first := (writes_distance_fst (c := s) (source := source) (d := d) condition attends.after
    (by omega) hz).adds attends (fun t => by rw [idle, Fp.zero_add])
    fun t => isFinite_excess condition (hx t) hz
  have second := (writes_distance_snd (c := s) (source := source) (d := d) condition first.finite
    (by omega) hz).adds (.nil first.finite)
    (fun t => by rw [put_same, put_other (by omega)]) fun t => (distance t).finite
  rw [put_put] at second
  have third := (writes_match (c := c) (source := s) (d := d) condition second.finite (by omega) hx
    hz fun t => by rw [put_same]).runs (.nil second.finite)
    (finiteList_singleton (isFinite_failureWeight condition)) (fun _ => weightAt_singleton)
    (fun t => by rw [match_eq condition (hx t) hz, put_other (by omega), result]) finite
  have fourth := runs_clearBlock (c := s) (d := d) condition third.finite (by omega)
    fun t => by rw [put_other (by omega), put_same]; exact distance t
  rw [put_comm (c := c) (by omega), put_put, put_eq_self idle] at fourth
  exact first.append (second.append (third.append fourth))

/-- The tests of a token leave a count that is 0 exactly where the input is that token. -/
theorem runs_token_tests (ready : Ready d a s X S) {token P} (is : IsToken a X token P) :
    ∃ v : Fin n → Fp F, (∀ t, Counts (P t) (v t)) ∧
      Runs d ((writtenFrom 0 token).flatMap fun test => narrowTest F s [] test (s + 3)) S
        (put S (s + 3) v) := by
  have := ready.room
  have count (t) := counts_addAll condition (fun test => X test.1 t = test.2) (writtenFrom 0 token)
  refine ⟨_, fun t => propext (is.iff t) ▸ count t, Runs.sum_into (s + 3)
    (fun (test : Int × Fp F) t => failure F (X test.1 t = test.2)) ready.finite
    (fun t => (ready.idle t).2) (fun test mem v before after => ?_) fun t =>
      (count t).nonneg.finite⟩
  have ⟨inside, value⟩ := is.tests test mem
  rw [← put_put (v := v) (w := fun t => v t + _)]
  refine runs_narrowTest condition (.nil (ready.finite.put _ before)) value (fun t => ?_)
    (by omega) (fun t => ?_) after
  · rw [put_other (by omega), (ready.idle t).1]
  · rw [put_same, put_other (by omega), ready.inputs _ t inside.2]

theorem runs_narrowWrite (ready : Ready d a s X S) {token guards writes} {P Q : Fin n → Prop}
    [DecidablePred P] [DecidablePred Q] (is : IsToken a X token P) (signals : Signals d S guards Q)
    (listed : FiniteList writes) (apart : s + 3 ∉ guards ∧ weightAt F writes (s + 3) = 0)
    (result : ∀ i t, S i t + (if P t ∧ Q t then weightAt F writes i else 0) = S' i t)
    (finite : Finite S') : Runs d (narrowWrite F s token guards writes) S S' := by
  have := ready.room
  obtain ⟨v, count, tests⟩ := runs_token_tests condition ready is
  have both : Signals d (put S (s + 3) v) ([s + 3] ++ guards) fun t => P t ∧ Q t :=
    .append (.one (by omega) (by rwa [put_same]))
      (signals.frame fun c mem => put_other fun e => apart.1 (e ▸ mem))
  have spared (t) : S' (s + 3) t = 0 := by
    rw [← result, apart.2, ite_self, Fp.add_zero, (ready.idle t).2]
  have write : Runs d [⟨[], [whenNeuron F ([s + 3] ++ guards) writes], []⟩] _ (put S' (s + 3) v) :=
    .block (.nil tests.finite) (List.forall_mem_singleton.mpr (finiteNeuron_when condition listed))
      nofun (fun i t => by
        simp only [feed, List.map_singleton, both.contribution condition tests.finite listed,
          addAll_cons, addAll_nil, weightAt_nil, Fp.zero_add, Fp.add_zero]
        by_cases same : i = s + 3
        · rw [same, apart.2, ite_self, Fp.add_zero, put_same, put_same]
        · rw [put_other same, put_other same, result])
      (finite.put _ fun t => (count t).nonneg.finite)
  have clear := runs_clearBlock (c := s + 3) (d := d) condition write.finite (by omega)
    fun t => by rw [put_same]; exact (count t).nonneg
  rw [put_put, put_eq_self spared] at clear
  exact tests.append (write.append clear)

variable [NeZero n]

/-- Each token writes its β for a probe. -/
theorem runs_values {alphabet probe} (ready : Ready d a s X S) (spells : Spells alphabet a X w)
    (valid : ValidProbe alphabet n probe) (fresh : ∀ t, S (s + 1) t = 0) :
    Runs d (probe.flatMap fun term =>
      narrowWrite F s (listItem alphabet term.1) [] [(s + 1, attendedValue F n term.2)]) S
      (put S (s + 1) fun t => weightAt F probe (w t) / uniformWeight F n) := by
  let term (e : Int × Fp F) (t : Fin n) := if w t = e.1 then e.2 / uniformWeight F n else 0
  have sum (t) : addAll 0 (probe.map (term · t)) = weightAt F probe (w t) / uniformWeight F n := by
    rcases weightAt_cases probe (w t) with mem | ⟨zero, absent⟩
    · exact (addAll_map_single valid.keyed.nodup mem fun e other ne =>
        if_neg fun same => ne (valid.keyed.eq other mem same.symm)).trans (if_pos rfl)
    · rw [zero, zero_div_uniformWeight condition]
      exact addAll_map_zeros fun e mem => if_neg (absent e mem).symm
  simp only [← sum, attendedValue_eq]
  refine Runs.sum_into _ term ready.finite fresh (fun e mem v before after => ?_)
    fun t => sum t ▸ (valid.carried condition _).value.finite
  have ⟨letter, carried⟩ := valid.terms e mem
  refine runs_narrowWrite condition (ready.put before (by omega)) (spells _ letter) .nil
    (finiteList_singleton carried.value.finite) ⟨nofun, if_neg (by dsimp only; omega)⟩
    (fun i t => ?_) (ready.finite.put _ after)
  by_cases same : i = s + 1
  · simp [same, term]
  · simp [put_other same, Ne.symm same, Fp.add_zero]

theorem runs_narrowRead (accepts : Accepts plan X w) (spare : plan.dIn + plan.dOut = s)
    (ready : Ready d plan.dIn s X S) (idle : ∀ t, S (s + 1) t = 0 ∧ S (s + 2) t = 0) {r}
    (valid : ValidReading plan.alphabet n r) {v : Fin n → Fp F}
    (result : ∀ t, S (s + 4) t + failure F (Holds (listed w) r) = v t)
    (finite : ∀ t, (v t).IsFinite) : Runs d (narrowRead F plan r) S (put S (s + 4) v) := by
  have := ready.room
  have values := runs_values condition ready accepts.spells valid.1 fun t => (idle t).1
  generalize placed : put S (s + 1) _ = T at values
  have value (t) : T (s + 1) t = weightAt F r.probe (w t) / uniformWeight F n := by
    rw [← placed, put_same]
  have other {i} (ne : i ≠ s + 1) : T i = S i := placed ▸ put_other ne
  have sum := valid.1.attendedSum condition value
  have nonneg := valid.1.nonneg condition (listed w)
  have attends : Attends d [(s + 2, s + 1)] T
      (put T (s + 2) fun _ => probeSum r.probe (listed w)) :=
    ⟨values.finite, values.finite.put _ fun _ => nonneg.finite,
      List.forall_mem_singleton.mpr ⟨by dsimp only; omega, sum ▸ nonneg.finite⟩, fun i t => by
        by_cases same : i = s + 2
        · simp [same, sum, other, idle, Fp.zero_add]
        · simp [put_other same, Ne.symm same, Fp.add_zero]⟩
  have test := runs_narrowTest (s := s) (source := s + 2) (c := s + 4) condition attends valid.2
    (fun t => by rw [put_other (by omega), other (by omega), (ready.idle t).1]) (by omega)
    (fun t => by rw [put_same, put_other (by omega), other (by omega)]; exact result t) finite
  have first := runs_clearBlock (c := s + 1) (d := d) condition test.finite (by omega) fun t => by
    rw [put_other (by omega), put_other (by omega), value]
    exact (valid.1.carried condition _).value
  have second := runs_clearBlock (c := s + 2) (d := d) condition first.finite (by omega) fun t => by
    rw [put_other (by omega), put_other (by omega), put_same]; exact nonneg
  simp only [narrowRead, spare, accepts.length]
  refine ((values.append test).append (first.append second)).to fun i t => ?_
  by_cases one : i = s + 1 <;> by_cases two : i = s + 2 <;>
    first | omega | simp [put, one, two, idle, other]

/-- The stream between two cases: the input, and `v` in the output channels. -/
def withOutputs (plan : TablePlan (Fp F)) (X : Stream F n) (v : Int × Fin n → Fp F) : Stream F n :=
  fun i t => if plan.dIn ≤ i ∧ i < plan.dIn + plan.dOut then v (i, t) else X i t

omit condition [NeZero n] in
theorem Accepts.ready (accepts : Accepts plan X w) (spare : plan.dIn + plan.dOut = s)
    (room : s + 5 ≤ d) {v} (finite : ∀ j, (v j).IsFinite) :
    Ready d plan.dIn s X (withOutputs plan X v) ∧ ∀ i t, s ≤ i → withOutputs plan X v i t = 0 := by
  have := accepts.sizes
  have zero (i t) (_ : s ≤ i) : withOutputs plan X v i t = 0 :=
    (if_neg (by omega)).trans (accepts.fresh i t (by omega))
  refine ⟨⟨by omega, fun i t => ?_, fun _ _ _ => if_neg (by omega),
    fun t => ⟨zero _ t (by omega), zero _ t (by omega)⟩⟩, zero⟩
  unfold withOutputs; split
  · exact finite _
  · exact accepts.finite i t

theorem runs_narrowCase (accepts : Accepts plan X w) (spare : plan.dIn + plan.dOut = s)
    (room : s + 5 ≤ d) {c} (valid : ValidCase plan n c) (v : Int × Fin n → Fp F)
    (before : ∀ j, (v j).IsFinite)
    (after : ∀ j : Int × Fin n,
      (addAll (v j) (c.outputs.map (entryTerm plan.dIn (listed w) (w j.2) j.1 c))).IsFinite) :
    Runs d (narrowCase F plan c) (withOutputs plan X v) (withOutputs plan X fun j =>
      addAll (v j) (c.outputs.map (entryTerm plan.dIn (listed w) (w j.2) j.1 c))) := by
  have state {v} := accepts.ready (v := v) spare room
  have ⟨ready, zero⟩ := state before
  have := ready.room
  have count := counts_addAll condition (Holds (listed w)) c.readings
  have checks := Runs.sum_into (d := d) (round := narrowRead F plan) (l := c.readings) (s + 4)
    (fun r _ => failure F (Holds (listed w) r)) ready.finite (fun t => zero _ t (by omega))
    (fun r mem u before after => by
      rw [← put_put (v := u) (w := fun t => u t + _)]
      exact runs_narrowRead condition accepts spare (ready.put before (by omega))
        (fun t => by
          rw [put_other (by omega), put_other (by omega)]
          exact ⟨zero _ t (by omega), zero _ t (by omega)⟩)
        (valid.readings r mem) (fun t => by rw [put_same]) after)
    fun _ => count.nonneg.finite
  generalize addAll 0 (c.readings.map _) = failures at count checks
  have guarded {v} (finite) := (state (v := v) finite).1.put (c := s + 4) (v := fun _ => failures)
    (fun _ => count.nonneg.finite) (by omega)
  have outputs := Runs.accumulate (d := d) (l := c.outputs)
    (round := fun e =>
      narrowWrite F s (listItem plan.alphabet e.1) [s + 4] (writtenFrom plan.dIn e.2))
    (fun v => put (withOutputs plan X v) (s + 4) fun _ => failures)
    (fun e j => [entryTerm plan.dIn (listed w) (w j.2) j.1 c e])
    (fun _ finite => (guarded finite).finite) (fun e mem u before after => ?_) v
    (by simpa only [← List.map_eq_flatMap] using after)
  · simp only [← List.map_eq_flatMap] at outputs
    have clear := runs_clearBlock (c := s + 4) (d := d) condition outputs.finite (by omega)
      fun t => by rw [put_same]; exact count.nonneg
    rw [put_put, put_eq_self (v := fun _ => 0) fun t => (state after).2 _ t (by omega)] at clear
    simp only [narrowCase, spare]
    exact (checks.append outputs).append clear
  have ⟨letter, size, values⟩ := valid.outputs e mem
  refine runs_narrowWrite (Q := fun _ => ∀ r ∈ c.readings, Holds (listed w) r) condition
    (guarded before) (accepts.spells _ letter) (.one (by omega) fun _ => by rwa [put_same])
    (finiteList_writtenFrom values) ⟨by simp, weightAt_writtenFrom_outside (by omega)⟩
    (fun i t => ?_) (guarded after).finite
  show _ + entryTerm plan.dIn (listed w) (w t) i c e = _
  by_cases inside : plan.dIn ≤ i ∧ i < plan.dIn + plan.dOut
  · rw [put_other (by omega), put_other (by omega), withOutputs, withOutputs, if_pos inside,
      if_pos inside]
    rfl
  · simp only [valid.entryTerm_outside mem (i := i) (by omega), Fp.add_zero, put, withOutputs,
      if_neg inside]

omit [NeZero n] in
/-- **Appendix D**: the narrow blocks compute the plan. -/
theorem isBuilder_narrow : IsBuilder (buildNarrow F) := by
  intro n d _ plan X w accepts (room : plan.dIn + plan.dOut + 5 ≤ d)
  have runs := Runs.accumulate (d := d) (l := plan.cases) (withOutputs plan X)
    (fun (c : PlanCase (Fp F)) (j : Int × Fin n) =>
      c.outputs.map (entryTerm plan.dIn (listed w) (w j.2) j.1 c))
    (fun _ finite => (accepts.ready rfl room finite).1.finite)
    (fun c mem => runs_narrowCase condition accepts rfl room (accepts.cases c mem)) (fun _ => 0)
    fun j => accepts.outputs j.1 j.2
  rw [show withOutputs plan X (fun _ => 0) = X from funext fun i => funext fun t =>
    ite_eq_right_iff.mpr fun inside => (accepts.fresh i t inside.1).symm] at runs
  refine ⟨by omega, withOutputs plan X fun j => planOutput plan (listed w) (w j.2) j.1, ?_,
    fun i t low high => if_pos ⟨low, high⟩⟩
  unfold buildNarrow
  dsimp only
  split
  · exact runs
  next empty =>
    rw [List.eq_nil_of_length_eq_zero (l := plan.cases.flatMap fun c => narrowCase F plan c)
      (by omega)] at runs
    exact (Runs.block (neurons := []) (constants := []) (.nil accepts.finite) nofun nofun
      (fun _ _ => by simp [feed, Fp.add_zero]) accepts.finite).append runs

end Bowsim.Constructions
