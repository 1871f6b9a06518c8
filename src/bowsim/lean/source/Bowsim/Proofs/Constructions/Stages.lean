import Bowsim.Proofs.Constructions.Tables
import Bowsim.Spec.Constructions.LayerClaims

/-!
# What the layers leave in each channel

Lemmas 9, 10, 12, 19 and 20, about the blocks of `bowsim.constructions.stages`.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {a b d n : Nat} {X : Mat (Fp F) a n} {alphabet : List (List (Fp F))}
  {sums : Numbering (List (Int × Fp F))}

theorem of_alphabetFor (is : AlphabetFor alphabet X) :
    IsAlphabet a alphabet ∧ (∀ t, tokenAt X t ∈ alphabet) ∧ FiniteEntries X :=
  have known (t) : tokenAt X t ∈ alphabet := is.2.2 _ (mem_listed.mpr ⟨t, rfl⟩)
  ⟨⟨is.1 ▸ nodup_eraseDups _, fun token mem => (is.2.1 token mem).imp_left Int.ofNat_inj.mp⟩, known,
    fun k t => (is.2.1 _ (known t)).2 _ (mem_listed.mpr ⟨k, rfl⟩)⟩

theorem channels_index [NeZero d] {S : Stream F n} {i : Int} (inside : 0 ≤ i ∧ i < d) :
    channels d S (index d i) = S i := by
  obtain ⟨k, rfl⟩ := Int.eq_ofNat_of_zero_le inside.1
  rw [channels, index_val (by omega)]

variable (condition : F.Condition1)
include condition

/-- φ leaves each probe's sum in its channel, and nothing else. -/
theorem runs_probeStage [NeZero n] (is : AlphabetFor alphabet X) (start : sums.start = a)
    (nodup : sums.items.Nodup) (valid : ∀ probe ∈ sums.items, ValidProbe alphabet n probe)
    (room : (probeStage F n alphabet sums).width ≤ d) :
    sums.stop ≤ d ∧ ∃ S, Runs d (probeStage F n alphabet sums).blocks (embedded X) S ∧
      Fills sums (fun probe _ => probeSum probe (listed (spelling alphabet X))) (embedded X) S := by
  have ⟨letters, _, entries⟩ := of_alphabetFor is
  let tests : Numbering (Int × Fp F) := ⟨letterTests alphabet, sums.again.stop⟩
  have : tests.start = sums.again.stop ∧ tests.again.stop ≤ d := ⟨rfl, room⟩
  have := again_bounds sums
  have := again_bounds tests
  have zero (i t) (_ : sums.start ≤ i) : embedded X i t = 0 := embedded_of_le (by omega) t
  obtain ⟨S₁, spelled, within, knows⟩ := runs_letters (d := d) (tests := tests) condition rfl
    (finite_embedded entries) (letters.spells X) (by omega) fun i t _ _ => zero i t (by omega)
  obtain ⟨S₂, written, held⟩ := runs_valueBlock (values := sums.again) condition spelled.finite
    (knows S₁ fun _ _ _ => rfl) nodup valid fun i t _ _ => by
      rw [within i (by omega), zero i t (by omega)]
  obtain ⟨S₃, attends, summed⟩ := attends_probeSums (d := d) (values := sums.again) (sums := sums)
    condition written.finite rfl nodup valid held.inside (by omega) fun i t _ _ => by
      rw [held.within i (by omega), within i (by omega), zero i t (by omega)]
  obtain ⟨S₄, erased, fresh, others⟩ := runs_eraseBlock (low := sums.again.start)
    (high := tests.again.stop) condition attends (by omega)
  refine ⟨by omega, S₄, spelled.append (written.append erased), fun probe mem => ?_, fun i _ => ?_⟩
  · rw [others _ (by have := of_bounds mem; omega), summed.inside probe mem]
  · by_cases used : sums.again.start ≤ i ∧ i < tests.again.stop
    · exact funext fun t => (fresh i t used.1 used.2).trans (zero i t (by omega)).symm
    · rw [others i (by omega), summed.within i (by omega), held.within i (by omega),
        within i (by omega)]

omit condition in
theorem Fills.keepsInput [NeZero a] {r S} (fills : Fills sums r (embedded X) S)
    (start : sums.start = a) : KeepsInput F X (channels d S) sums.items.length := fun i =>
  Decidable.or_iff_not_imp_left.mpr fun outside => by
    show _ = paddedRows F d X i
    rw [paddedRows_eq]
    exact fills.within i.val (by unfold Numbering.stop; omega)

/-- ψ puts each token's output in its place, and leaves nothing else. -/
theorem runs_lookupStage {entries : List (List (Fp F) × List (Fp F))} {Y : Mat (Fp F) b n}
    (is : AlphabetFor (entries.map (·.1)) X) (outputs : ∀ e ∈ entries, ∀ y ∈ e.2, y.IsFinite)
    (wanted : ∀ t, (tokenAt X t, tokenAt Y t) ∈ entries)
    (room : (lookupStage F a b entries).width ≤ d) :
    ∃ S, Runs d (lookupStage F a b entries).blocks (embedded X) S ∧
      ∀ i : Nat, S i = embedded Y i := by
  have ⟨letters, _, bounded⟩ := of_alphabetFor is
  have keyed : Keyed entries := List.pairwise_map.mp letters.nodup
  let tests : Numbering (Int × Fp F) := ⟨letterTests (entries.map (·.1)), a + b⟩
  have : tests.start = a + b ∧ tests.again.stop ≤ d := ⟨rfl, room⟩
  have := again_bounds tests
  obtain ⟨S₁, spelled, within, knows⟩ := runs_letters (d := d) (tests := tests) condition rfl
    (finite_embedded bounded) (letters.spells X) (by omega)
    fun i t _ _ => embedded_of_le (by omega) t
  obtain ⟨S₂, erased, fresh, kept⟩ := runs_eraseBlock (d := d) (low := 0) (high := a) condition
    (.nil spelled.finite) (by omega)
  have zero (i t) (_ : 0 ≤ i) (_ : i < tests.start ∨ tests.again.stop ≤ i) : S₂ i t = 0 := by
    by_cases input : i < a
    · exact fresh i t ‹_› input
    · rw [kept i (by omega), within i (by omega), embedded_of_le (by omega)]
  have signals (e) (mem : e ∈ entries) :
      Signals d S₂ (letterFailures tests.again e.1) (tokenAt X · = e.1) := by
    obtain ⟨k, inside, token⟩ := List.mem_iff_getElem.mp (List.mem_map_of_mem (f := (·.1)) mem)
    have letter : IsLetter (entries.map (·.1)) k := ⟨by omega, by omega⟩
    have signals := knows S₂ (fun i _ _ => kept i (by omega)) k letter
    simpa only [spelling_eq_iff letters.nodup letter, listItem_eq inside, token] using signals
  have outside (i t) (_ : b ≤ i) : weightAt F (writtenFrom 0 (tokenAt Y t)) i = 0 :=
    weightAt_writtenFrom_outside (by rw [length_tokenAt]; omega)
  have written : Runs d [⟨[], entries.map fun e =>
      whenNeuron F (letterFailures tests.again e.1) (writtenFrom 0 e.2), []⟩] S₂
      fun i t => S₂ i t + weightAt F (writtenFrom 0 (tokenAt Y t)) i := by
    have listed (e mem) := finiteList_writtenFrom (c := 0) (outputs e mem)
    refine .block (.nil erased.finite)
      (List.forall_mem_map.mpr fun e mem => finiteNeuron_when condition (listed e mem)) nofun
      (fun i t => congrArg (S₂ i t + ·) ?_) fun i t => ?_
    · simp only [weightAt_nil, Fp.add_zero, List.map_map, Function.comp_def]
      rw [List.map_congr_left fun e mem =>
        (signals e mem).contribution condition erased.finite (listed e mem) i t]
      exact (addAll_map_single keyed.nodup (wanted t) fun e mem other =>
        if_neg fun same => other (keyed.eq mem (wanted t) same.symm)).trans (if_pos rfl)
    · by_cases output : 0 ≤ i ∧ i < b
      · rw [zero i t output.1 (by omega), Fp.zero_add]; exact (listed _ (wanted t)).weightAt i
      · rw [weightAt_writtenFrom_outside (by rw [length_tokenAt]; omega), Fp.add_zero]
        exact erased.finite i t
  obtain ⟨S, cleared, gone, others⟩ := runs_eraseBlock (d := d) (low := tests.start)
    (high := tests.again.stop) condition (.nil written.finite) (by omega)
  refine ⟨S, spelled.append (erased.append (written.append cleared)), fun i => funext fun t => ?_⟩
  by_cases used : tests.start ≤ i ∧ i < tests.again.stop
  · rw [gone i t used.1 used.2, embedded_of_le (by omega)]
  rw [others i (by omega)]
  dsimp only
  rw [zero i t (by omega) (by omega), Fp.zero_add]
  by_cases output : i < b
  · simpa [embedded_val (X := Y) ⟨i, output⟩] using
      weightAt_tokenAt (X := Y) (start := 0) ⟨i, output⟩
  · rw [outside i t (by omega), embedded_of_le (by omega)]

omit condition in
theorem mem_listSlice_listed {β : Type} {w : Fin n → β} {x : β} {k : Fin n} :
    x ∈ listSlice (listed w) 0 k.val ↔ ∃ i, i < k ∧ w i = x := by
  rw [listSlice_zero, List.mem_take_iff_getElem]
  exact ⟨fun ⟨i, less, same⟩ =>
    ⟨⟨i, by omega⟩, by simp only [Fin.lt_def]; omega, by simpa using same⟩,
    fun ⟨i, less, same⟩ => ⟨i, by simp; omega, by simpa using same⟩⟩

end Bowsim.Constructions

namespace Bowsim
open Constructions Fp

/-- **Lemma 19**: the two layers of an equality test compute `equalityFailure`. -/
theorem equality_layers_compute_failure : EqualityLayersComputeFailure := by
  intro F x c _ ⟨condition, hx, hc⟩ blocks Z result t
  obtain ⟨S, runs, _, results⟩ := runs_equalityBlocks (d := 1 + 1 + 1) (tests := ⟨[(0, c)], 1⟩)
    condition (.nil (finite_embedded (X := mat 1 1 fun _ _ => x) fun _ _ => hx))
    (List.pairwise_singleton ..) (by simp [Numbering.again, Numbering.stop]) (by simpa using hc)
    fun i t low _ => embedded_of_le low t
  have tested := results _ List.mem_cons_self t
  simp only [Numbering.of, Numbering.again, Numbering.stop, List.idxOf_cons_self] at tested
  simp only [result, Z, blocks, paddedRows_eq, equalityFailure_eq condition hx hc]
  rw [runs.runBlocks condition (by simp [BlocksFit, equalityBlocks])]
  exact tested

/-- **Lemma 20**: three feed-forward layers compute any function of a token, and stay finite. -/
theorem lookup_stays_finite : LookupStaysFinite := by
  intro a n b _ _ _ F table d m r _ _ _ _ ⟨condition, bounded, respects⟩ model room
  have silent : (planByToken F (rowsOf table)).readings = [] := by
    refine List.flatMap_eq_nil_iff.mpr fun c mem => ?_
    obtain ⟨_, _, rfl⟩ := List.mem_map.mp (List.mem_filter.mp mem).1
    rfl
  refine ⟨?_, ?_, computes_byToken (narrow := false) condition bounded respects room,
    fun row mem k range => ?_⟩
  · simp [model, buildWide, silent, equalityBlocks]
  · simp [model, buildWide, silent, equalityBlocks, outputBlock]
  obtain ⟨_, _, runs, _⟩ := isBuilder_wide condition
    (accepts_planByKey (plannable_byToken bounded respects) (covered_byToken mem)) room.1
  obtain ⟨k, rfl⟩ := Int.eq_ofNat_of_zero_le (mem_intRange.mp range).1
  obtain ⟨S, (runs : Runs d (model.blocks.take k) _ S)⟩ := runs.take k
  rw [listSlice_zero, paddedRows_eq,
    runs.runBlocks condition fun block mem => room.2 block (List.mem_of_mem_take mem)]
  exact fun i t => runs.finite i.val t

/-- **Lemma 10**: blocks turn each token into its output, and leave zeros in every other channel. -/
theorem lookup_leaves_only_its_output : LookupLeavesOnlyItsOutput := by
  intro a n b _ _ _ F entries X Y d h m r _ _ _ _ _ ⟨condition, is⟩ outputs wanted psi room
  obtain ⟨S, runs, result⟩ :=
    runs_lookupStage (Y := Y) condition is (fun e mem => (outputs e mem).2)
    (fun t => wanted _ (by
      rw [tokensOf_eq, tokensOf_eq, List.zip_map']; exact mem_listed.mpr ⟨t, rfl⟩)) room.1
  refine ⟨runs.finiteBlock condition, ?_⟩
  rw [paddedRows_eq, paddedRows_eq, runs.runBlocks condition room.2]
  exact funext fun i => (result i).symm

/-- **Lemma 9**: a triple's channel is δ exactly when all three occur, with the third last. -/
theorem attention_layer_tells_order : AttentionLayerTellsOrder := by
  intro a n _ _ F alphabet triples X d m r _ _ _ _ ⟨condition, is, distinct⟩ inside apart tokens
    probes sums phi room
  have ⟨⟨nodup, _⟩, known, _⟩ := of_alphabetFor is
  have letters (x) (mem : x ∈ triples) :
      IsLetter alphabet x.1 ∧ IsLetter alphabet x.2.1 ∧ IsLetter alphabet x.2.2 := by
    simpa [IsLetter, ForallIn] using inside x mem
  obtain ⟨fits, S, runs, fills⟩ :=
    runs_probeStage (sums := sums) condition is rfl (nodup_eraseDups _)
    (fun probe asked => by
      obtain ⟨x, mem, rfl⟩ := List.mem_map.mp (List.mem_eraseDups.mp asked)
      exact (valid_comesLast condition (apart x mem) (letters x mem)).1) room.1
  dsimp only
  rw [paddedRows_eq, runs.runBlocks condition room.2, ← delta_eq condition]
  refine ⟨runs.finiteBlock condition, fun i => runs.finite i.val, fills.keepsInput rfl,
    fun x mem t => ?_⟩
  have asked : (comesLast F x.1 x.2.1 x.2.2).probe ∈ sums.items :=
    List.mem_eraseDups.mpr (List.mem_map.mpr ⟨x, mem, rfl⟩)
  have injective (s t) (same : spelling alphabet X s = spelling alphabet X t) : s = t :=
    tokenAt_injective distinct s t (of_inj (N := ⟨alphabet, 0⟩) (known s) (known t) same)
  have : sums.start = a := rfl
  rw [channels_index (by have := of_bounds asked; omega), fills.inside _ asked]
  refine ((holds_comesLast condition (nodup_listed injective) (apart x mem)).trans
    (after_both_iff injective)).trans ?_
  have ⟨first, second, third⟩ := letters x mem
  simp only [tokens, tokensOf_eq, listItem_listed, mem_listSlice_listed,
    spelling_eq_iff nodup first,
    spelling_eq_iff nodup second, spelling_eq_iff nodup third]

/-- **Lemma 12**: a letter's channel is the sum of as many 1⁺ as the letter has copies. -/
theorem attention_layer_counts : AttentionLayerCounts := by
  intro a n _ _ F alphabet X d m r _ _ _ _ ⟨condition, is⟩ probes phi room
  have size : probes.length = alphabet.length := by simp [probes, intRange]
  have nodup : probes.Nodup :=
    (nodup_intRange _ _).map _ fun _ _ other same => other (by simpa [countReading] using same)
  obtain ⟨fits, S, runs, fills⟩ := runs_probeStage (sums := ⟨probes, a⟩) condition is rfl nodup
    (List.forall_mem_map.mpr fun _ mem => (valid_countReading condition (mem_intRange.mp mem)).1)
    room.1
  dsimp only
  rw [paddedRows_eq, runs.runBlocks condition room.2]
  refine ⟨runs.finiteBlock condition, size ▸ fills.keepsInput rfl, fun z mem t => ?_⟩
  have letter : IsLetter alphabet z := mem_intRange.mp mem
  obtain ⟨k, rfl⟩ := Int.eq_ofNat_of_zero_le letter.1
  have inside : k < probes.length := by have := letter.2; omega
  have probe : probes[k] = (countReading F k 0).probe := by simp [probes, intRange]
  have counted (l : List (Fin n)) : ((l.map (tokenAt X)).map fun x =>
      (if x = listItem alphabet k then 1 else 0 : Int)).sum =
      (l.map (spelling alphabet X)).count (k : Int) := by
    induction l with
    | nil => rfl
    | cons t l ih =>
      simp only [List.map_cons, List.sum_cons, ih, List.count_cons, beq_iff_eq,
        spelling_eq_iff (of_alphabetFor is).1.nodup letter]
      split <;> omega
  rw [channels_index (by simp only [Numbering.stop] at fits; omega),
    ← of_getElem (N := ⟨probes, a⟩) nodup inside, fills.inside _ (List.getElem_mem _)]
  simp only [probe, probeSum_count, tokensOf_eq, counted, repeatAdd_eq, Int.toNat_natCast]

end Bowsim
