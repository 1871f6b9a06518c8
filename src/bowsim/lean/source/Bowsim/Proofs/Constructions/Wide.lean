import Bowsim.Proofs.Constructions.Layers

/-!
# The wide builder computes its plan

The last two blocks, which tell the case and write the output, and then all seven together.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {d n : Nat} {X S : Stream F n} {w : Fin n → Int}
  {plan : TablePlan (Fp F)} {letters results : Numbering (Int × Fp F)}

theorem enumerated_bounds {β : Type} {l : List β} {e : Int × β} (mem : e ∈ enumerated l) :
    (0 ≤ e.1 ∧ e.1 < l.length) ∧ e.2 ∈ l := by
  obtain ⟨k, _, rfl⟩ := mem_enumerated.mp mem
  exact ⟨by dsimp only; omega, List.getElem_mem _⟩

theorem mem_readings {c r} (hc : c ∈ plan.cases) (hr : r ∈ c.readings) : r ∈ plan.readings :=
  List.mem_flatMap.mpr ⟨c, hc, hr⟩

variable (condition : F.Condition1)
include condition

/-- Each case gets a failure, unless all its readings hold. -/
theorem runs_caseBlock {sums start word} (finite : Finite S)
    (tested : ∀ r ∈ plan.readings, (0 ≤ results.of (readingTest sums r) ∧
      results.of (readingTest sums r) < d) ∧
      ∀ t, Counts (Holds word r) (S (results.of (readingTest sums r)) t))
    (fresh : ∀ i t, start ≤ i → S i t = 0) :
    ∃ T, Runs d [caseBlock F plan sums results start] S T ∧ (∀ i, i < start → T i = S i) ∧
      ∀ c ∈ enumerated plan.cases,
        T (start + c.1) = fun _ => failure F (∀ r ∈ c.2.readings, Holds word r) := by
  have weight := isFinite_failureWeight condition
  have keyed := keyed_enumerated plan.cases
  obtain ⟨T, runs, cases, others⟩ := runs_each (d := d) (items := enumerated plan.cases)
    (channel := fun c => start + c.1)
    (us := fun c => [whenNeuron F (c.2.readings.map fun r => results.of (readingTest sums r))
      [(start + c.1, -failureWeight F)]])
    (r := fun c _ => failure F (∀ r ∈ c.2.readings, Holds word r)) (.nil finite) keyed.nodup
    (fun _ hx _ hy _ => keyed.eq hx hy (by omega))
    (fun c mem => writes_one ⟨List.forall_mem_map.mpr fun _ _ => isFinite_vetoWeight condition,
        isFinite_one condition, isFinite_neg.mpr weight⟩
      ((Signals.map (holds := fun r _ => Holds word r) fun r hr =>
        tested r (mem_readings (enumerated_bounds mem).2 hr)).activation condition finite)
      fun _ => isFinite_bit condition _)
    (.inr ⟨rfl, weight⟩) fun c mem t => by
      refine ⟨?_, (counts_failure condition _).nonneg.finite⟩
      rw [fresh _ t (by have := enumerated_bounds mem; omega), Fp.zero_add, Fp.failure]
      split
      · rw [Fp.mul_one condition (isFinite_neg.mpr weight), Fp.add_comm, add_neg_self weight]
      · rw [Fp.mul_zero (isFinite_neg.mpr weight), Fp.zero_add]
  rw [← List.map_eq_flatMap] at runs
  exact ⟨T, runs, fun i _ => others i fun c mem => by have := enumerated_bounds mem; omega, cases⟩

/-- The last block leaves what the plan says in the output channels. -/
theorem runs_outputBlock {starts : List Int} (accepts : Accepts plan X w) (finite : Finite S)
    (knows : Knows d plan.alphabet letters S w)
    (guards : ∀ c ∈ enumerated plan.cases,
      Signals d S (starts.map (· + c.1)) fun _ => ∀ r ∈ c.2.readings, Holds (listed w) r)
    (fresh : Fresh plan.dIn (plan.dIn + plan.dOut) S) :
    ∃ T, Runs d [outputBlock F plan letters starts] S T ∧
      ∀ i t, plan.dIn ≤ i → i < plan.dIn + plan.dOut →
        T i t = planOutput plan (listed w) (w t) i := by
  have valid (c) (mem : c ∈ enumerated plan.cases) :=
    (accepts.cases c.2 (enumerated_bounds mem).2).outputs
  refine ⟨fun i t => S i t + planOutput plan (listed w) (w t) i,
    .block (.nil finite) ?_ nofun (fun i t => congrArg (S i t + ·) ?_) fun i t => ?_,
    fun i t low high => by dsimp only; rw [fresh i t low high, Fp.zero_add]⟩
  · exact List.forall_mem_flatMap.mpr fun c hc => List.forall_mem_map.mpr fun e he =>
      finiteNeuron_when condition (finiteList_writtenFrom (valid c hc e he).2.2)
  · rw [weightAt_nil, Fp.add_zero, planOutput]
    conv => rhs; rw [← map_snd_enumerated plan.cases]
    rw [List.map_flatMap, List.flatMap_map, List.flatMap_def, List.flatMap_def]
    refine congrArg (addAll 0 ·.flatten) (List.map_congr_left fun c hc => ?_)
    rw [List.map_map]
    exact List.map_congr_left fun e he => ((knows _ (valid c hc e he).1).append
      (guards c hc)).contribution condition finite
        (finiteList_writtenFrom (valid c hc e he).2.2) i t
  · by_cases outside : i < plan.dIn ∨ plan.dIn + plan.dOut ≤ i
    · rw [planOutput, addAll_zeros (List.forall_mem_flatMap.mpr fun c hc =>
        List.forall_mem_map.mpr fun e he => (accepts.cases c hc).entryTerm_outside he outside),
        Fp.add_zero]
      exact finite i t
    · rw [fresh i t (by omega) (by omega), Fp.zero_add]; exact accepts.outputs i t

/-- The four blocks between the letters and the output leave each case's count of failures. -/
theorem runs_recognise [NeZero n] {values : Numbering (List (Int × Fp F))}
    {tests : Numbering (Int × Fp F)} (accepts : Accepts plan X w) (finite : Finite S)
    (knows : Knows d plan.alphabet letters S w)
    (probes : values.items = (plan.readings.map (·.probe)).eraseDups)
    (wanted : tests.items = (plan.readings.map (readingTest values.again)).eraseDups)
    (room : 0 ≤ values.start ∧ tests.start = values.again.stop ∧ tests.again.stop ≤ d)
    (fresh : ∀ i t, values.start ≤ i → S i t = 0) :
    ∃ T, Runs d ([valueBlock F n plan.alphabet letters values] ++
        equalityBlocks F (probeSums values.again values) tests ++
        [caseBlock F plan values.again tests.again tests.again.stop]) S T ∧
      (∀ i, i < values.start → T i = S i) ∧ ∀ c ∈ enumerated plan.cases,
        T (tests.again.stop + c.1) = fun _ =>
          failure F (∀ r ∈ c.2.readings, Holds (listed w) r) := by
  have := again_bounds values
  have := again_bounds tests
  have readings : ∀ r ∈ plan.readings, ValidReading plan.alphabet n r :=
    List.forall_mem_flatMap.mpr fun c mem => (accepts.cases c mem).readings
  have nodup : values.items.Nodup := probes ▸ nodup_eraseDups _
  have valid : ∀ probe ∈ values.items, ValidProbe plan.alphabet n probe := by
    simp only [probes, List.mem_eraseDups, List.forall_mem_map]
    exact fun r mem => (readings r mem).1
  have probed {r} (mem : r ∈ plan.readings) : r.probe ∈ values.again.items :=
    show _ ∈ values.items from probes ▸ List.mem_eraseDups.mpr (List.mem_map_of_mem mem)
  obtain ⟨S₁, written, held⟩ := runs_valueBlock condition finite knows nodup valid
    fun i t low _ => fresh i t low
  obtain ⟨S₂, attends, summed⟩ := attends_probeSums (d := d) (values := values)
    (sums := values.again) condition written.finite rfl nodup valid held.inside (by omega)
      fun i t _ _ => by
      rw [held.within i (by omega), fresh i t (by omega)]
  have unused (i t) (_ : tests.start ≤ i) : S₂ i t = 0 := by
    rw [summed.within i (by omega), held.within i (by omega), fresh i t (by omega)]
  obtain ⟨S₃, tested, within, results⟩ := runs_equalityBlocks (tests := tests) condition attends
    (wanted ▸ nodup_eraseDups _) (by omega) (by
      simp only [wanted, List.mem_eraseDups, List.forall_mem_map, readingTest]
      exact fun r mem => ⟨by have := of_bounds (probed mem); omega, (readings r mem).2⟩)
    fun i t low _ => unused i t low
  obtain ⟨T, decided, below, cases⟩ := runs_caseBlock (d := d) (plan := plan) (word := listed w)
    (sums := values.again) (results := tests.again) (start := tests.again.stop) condition
    tested.finite (fun r mem => by
      have asked : readingTest values.again r ∈ tests.items :=
        wanted ▸ List.mem_eraseDups.mpr (List.mem_map_of_mem mem)
      have := of_bounds (N := tests.again) asked
      refine ⟨by omega, fun t => ?_⟩
      rw [results _ asked]
      simp only [readingTest, summed.inside _ (probed mem)]
      exact counts_failure condition _)
    fun i t _ => by rw [within i (by omega), unused i t (by omega)]
  refine ⟨T, (written.append tested).append decided, fun i _ => ?_, cases⟩
  rw [below i (by omega), within i (by omega), summed.within i (by omega), held.within i (by omega)]

/-- **§5.1 and §5.2**: the wide blocks compute the plan. -/
theorem isBuilder_wide : IsBuilder (buildWide F) := by
  intro n d _ plan X w accepts
  have := accepts.sizes
  unfold buildWide
  extract_lets tests letters readings short values sums wanted sumTests results long
  have : tests.start = plan.dIn + plan.dOut ∧ values.start = tests.again.stop ∧
    sumTests.start = values.again.stop := ⟨rfl, rfl, rfl⟩
  have := again_bounds tests
  have spell (room : tests.again.stop ≤ d) := runs_letters (d := d) (tests := tests) condition rfl
    accepts.finite accepts.spells (by omega) fun i t _ _ => accepts.fresh i t (by omega)
  split
  next none =>
    intro (room : tests.again.stop ≤ d)
    obtain ⟨S, spelled, within, knows⟩ := spell room
    have empty : plan.readings = [] := List.eq_nil_of_length_eq_zero (Int.ofNat_eq_zero.mp none)
    obtain ⟨T, runs, outputs⟩ := runs_outputBlock (starts := []) condition accepts spelled.finite
      (knows S fun _ _ _ => rfl)
      (fun c hc => Signals.nil.congr fun _ => iff_of_true trivial fun r hr =>
        absurd (mem_readings (enumerated_bounds hc).2 hr) (empty ▸ List.not_mem_nil))
      fun i t low _ => by rw [within i (by omega), accepts.fresh i t low]
    exact ⟨by omega, T, spelled.append runs, outputs⟩
  next =>
    intro (room : sumTests.again.stop + plan.cases.length ≤ d)
    have := again_bounds values
    have := again_bounds sumTests
    obtain ⟨S, spelled, within, knows⟩ := spell (by omega)
    obtain ⟨S', recognised, below, cases⟩ := runs_recognise (values := values) (tests := sumTests)
      condition accepts spelled.finite (knows S fun _ _ _ => rfl) rfl rfl (by omega)
      fun i t _ => by rw [within i (by omega), accepts.fresh i t (by omega)]
    obtain ⟨T, runs, outputs⟩ := runs_outputBlock (starts := [sumTests.again.stop]) condition
      accepts recognised.finite (knows S' fun i _ _ => below i (by omega))
      (fun c mem => .one (c := sumTests.again.stop + c.1)
        (by have := enumerated_bounds mem; omega)
        fun t => by rw [cases c mem]; exact counts_failure condition _)
      fun i t low _ => by rw [below i (by omega), within i (by omega), accepts.fresh i t low]
    rw [← accepts.length] at recognised
    exact ⟨by omega, T, (spelled.append recognised).append runs, outputs⟩

end Bowsim.Constructions
