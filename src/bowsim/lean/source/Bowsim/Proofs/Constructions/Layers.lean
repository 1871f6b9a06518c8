import Bowsim.Proofs.Constructions.Neurons
import Bowsim.Proofs.Constructions.Plans
import Bowsim.Spec.Constructions.Wide

/-!
# The wide blocks, one at a time

Each block fills a range of channels that are still 0, with one channel for each item of a
`Numbering`, and leaves the others alone.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {β : Type} {d n : Nat} {a low high : Int} {X S S' : Stream F n}
  {w : Fin n → Int} {alphabet : List (List (Fp F))}

/-- The channels from `low` up to `high` are 0. -/
def Fresh (low high : Int) (S : Stream F n) : Prop := ∀ i t, low ≤ i → i < high → S i t = 0

/-- Two streams differ only in the channels from `low` up to `high`. -/
def Within (low high : Int) (S S' : Stream F n) : Prop := ∀ i, i < low ∨ high ≤ i → S' i = S i

theorem again_bounds (N : Numbering β) :
    N.start ≤ N.stop ∧ N.again.start = N.stop ∧ N.stop ≤ N.again.stop :=
  ⟨start_le_stop N, rfl, start_le_stop N.again⟩

/-- A block in which each item has its own neurons, and they write a channel of its own. -/
theorem runs_each {items : List β} {channel : β → Int} {us : β → List (Neuron (Fp F))}
    {v r : β → Fin n → Fp F} {sums constants} {k : Fp F} (attends : Attends d sums S S')
    (nodup : items.Nodup) (injective : ∀ x ∈ items, ∀ y ∈ items, channel x = channel y → x = y)
    (writes : ∀ x ∈ items, Writes d S' (us x) (channel x) (v x))
    (constant : constants = [] ∧ k = 0 ∨
      constants = items.map (fun x => (channel x, k)) ∧ k.IsFinite)
    (result : ∀ x ∈ items, ∀ t, S' (channel x) t + (v x t + k) = r x t ∧ (r x t).IsFinite) :
    ∃ T, Runs d [⟨sums, items.flatMap us, constants⟩] S T ∧ (∀ x ∈ items, T (channel x) = r x) ∧
      ∀ i, (∀ x ∈ items, channel x ≠ i) → T i = S' i := by
  have inside (x) (mem : x ∈ items) : feed d (items.flatMap us) constants S' (channel x) = r x := by
    funext t
    have added : weightAt F constants (channel x) = k := by
      rcases constant with ⟨rfl, rfl⟩ | ⟨rfl, _⟩
      · rfl
      · exact weightAt_eq (List.mem_map_of_mem mem) (by simp +contextual)
    rw [feed, added, List.map_flatMap, addAll_flatMap_single nodup mem fun y other ne =>
      List.forall_mem_map.mpr fun u hu =>
        (writes y other).others u hu _ t (mt (injective y other x mem) ne),
      (writes x mem).here, (result x mem t).1]
  have outside (i) (other : ∀ x ∈ items, channel x ≠ i) :
      feed d (items.flatMap us) constants S' i = S' i := by
    funext t
    have added : weightAt F constants i = 0 := by
      rcases constant with ⟨rfl, _⟩ | ⟨rfl, _⟩
      · rfl
      · exact weightAt_eq_zero (List.forall_mem_map.mpr other)
    rw [feed, added, addAll_map_zeros (List.forall_mem_flatMap.mpr fun x mem u hu =>
      (writes x mem).others u hu i t (other x mem)), Fp.add_zero, Fp.add_zero]
  refine ⟨_, .block attends (List.forall_mem_flatMap.mpr fun x mem => (writes x mem).finite) ?_
    (fun _ _ => rfl) fun i t => ?_, inside, outside⟩
  · rcases constant with ⟨rfl, _⟩ | ⟨rfl, finite⟩
    · nofun
    · exact List.forall_mem_map.mpr fun _ _ => finite
  · by_cases used : ∃ x ∈ items, channel x = i
    · obtain ⟨x, mem, rfl⟩ := used
      rw [inside x mem]; exact (result x mem t).2
    · rw [outside i fun x mem e => used ⟨x, mem, e⟩]; exact attends.after i t

section
variable [DecidableEq β] {N : Numbering β} {r : β → Fin n → Fp F}

/-- `S'` is `S` with `r x` in the channel of each item `x`. -/
structure Fills (N : Numbering β) (r : β → Fin n → Fp F) (S S' : Stream F n) : Prop where
  inside : ∀ x ∈ N.items, S' (N.of x) = r x
  within : Within N.start N.stop S S'

theorem of_ne {x : β} {i : Int} (outside : i < N.start ∨ N.stop ≤ i) (mem : x ∈ N.items) :
    N.of x ≠ i := by have := of_bounds mem; omega

theorem Fresh.of {x : β} (fresh : Fresh N.start N.stop S) (mem : x ∈ N.items) (t : Fin n) :
    S (N.of x) t = 0 := fresh _ t (of_bounds mem).1 (of_bounds mem).2

theorem Fills.finite (fills : Fills N r S S') (nodup : N.items.Nodup) (before : Finite S)
    (new : ∀ x ∈ N.items, ∀ t, (r x t).IsFinite) : Finite S' := fun i t => by
  by_cases outside : i < N.start ∨ N.stop ≤ i
  · rw [fills.within i outside]; exact before i t
  · obtain ⟨x, mem, rfl⟩ := exists_of_eq (i := i) nodup (by omega) (by omega)
    rw [fills.inside x mem]; exact new x mem t

end

variable (condition : F.Condition1)
include condition

/-- The neurons of `eraseBlock` return their channels to 0, after any attention. -/
theorem runs_eraseBlock {sums} (attends : Attends d sums S S') (inside : 0 ≤ low ∧ high ≤ d) :
    ∃ T, Runs d [⟨sums, (eraseBlock F low high).neurons, []⟩] S T ∧ Fresh low high T ∧
      Within low high S' T := by
  have finite := attends.after
  obtain ⟨T, runs, erased, others⟩ := runs_each (d := d) (channel := id) (r := fun _ _ => 0)
    attends (nodup_intRange low high) (fun _ _ _ _ => id)
    (fun c mem => writes_erase (c := c) condition finite (by rw [mem_intRange] at mem; omega))
    (.inl ⟨rfl, rfl⟩) fun c _ t =>
      ⟨by rw [Fp.add_zero]; exact add_neg_self (finite c t), isFinite_zero⟩
  exact ⟨T, by simpa only [eraseBlock, List.flatMap_map] using runs,
    fun i t _ _ => congrFun (erased i (mem_intRange.mpr ⟨‹_›, ‹_›⟩)) t,
    fun i _ => others i fun c mem => by rw [mem_intRange] at mem; show c ≠ i; omega⟩

/-- **Lemma 19**: two blocks leave a failure for each test, unless its channel has its value. -/
theorem runs_equalityBlocks {sums} {tests : Numbering (Int × Fp F)} (attends : Attends d sums S S')
    (nodup : tests.items.Nodup) (room : 0 ≤ tests.start ∧ tests.again.stop ≤ d)
    (valid : ∀ test ∈ tests.items, (0 ≤ test.1 ∧ test.1 < d) ∧ test.2.IsFinite)
    (fresh : Fresh tests.start tests.again.stop S') :
    ∃ T, Runs d (equalityBlocks F sums tests) S T ∧ Within tests.start tests.again.stop S' T ∧
      ∀ test ∈ tests.items, ∀ t, T (tests.again.of test) t = failure F (S' test.1 t = test.2) := by
  have := again_bounds tests
  have finite := attends.after
  obtain ⟨T, first, distances, others⟩ := runs_each (channel := tests.of)
    (r := fun test t => gap (S' test.1 t) test.2) attends nodup (fun _ hx _ hy => of_inj hx hy)
    (fun test mem => have ⟨inside, value⟩ := valid test mem
      (writes_distance_fst condition finite inside value).pair
        (writes_distance_snd condition finite inside value))
    (.inl ⟨rfl, rfl⟩) fun test mem t => by
      have := of_bounds mem
      rw [fresh _ t (by omega) (by omega), Fp.zero_add, Fp.add_zero]
      exact ⟨rfl, (nonneg_gap condition (finite _ t) (valid test mem).2).finite⟩
  obtain ⟨U, second, results, rest⟩ := runs_each (d := d) (channel := tests.again.of)
    (r := fun test t => failure F (S' test.1 t = test.2)) (.nil first.finite) nodup
    (fun _ hx _ hy => of_inj (N := tests.again) hx hy)
    (fun test mem => writes_match (source := tests.of test) condition first.finite
      (by have := of_bounds mem; omega) (finite test.1) (valid test mem).2
      (congrFun (distances test mem)))
    (.inr ⟨rfl, isFinite_failureWeight condition⟩) fun test mem t => by
      have := of_bounds (N := tests.again) mem
      rw [others _ fun _ => of_ne (by omega), fresh _ t (by omega) (by omega), Fp.zero_add]
      exact ⟨match_eq condition (finite _ t) (valid test mem).2,
        (counts_failure condition _).nonneg.finite⟩
  refine ⟨U, ?_, fun i _ => ?_, fun test mem => congrFun (results test mem)⟩
  · rw [← List.map_eq_flatMap] at second
    simp only [equalityBlocks, List.flatMap_map]
    exact first.append second
  · rw [rest i fun _ => of_ne (N := tests.again) (by omega), others i fun _ => of_ne (by omega)]

/-- The channels of `letters` tell each token's letter. -/
def Knows (d : Nat) (alphabet : List (List (Fp F))) (letters : Numbering (Int × Fp F))
    (S : Stream F n) (w : Fin n → Int) : Prop :=
  ∀ z, IsLetter alphabet z → Signals d S (letterFailures letters (listItem alphabet z)) (w · = z)

/-- Two blocks tell the letters, for as long as their channels are left alone. -/
theorem runs_letters {tests : Numbering (Int × Fp F)} (items : tests.items = letterTests alphabet)
    (finite : Finite X) (spells : Spells alphabet a X w)
    (room : 0 ≤ a ∧ a ≤ tests.start ∧ tests.again.stop ≤ d)
    (fresh : Fresh tests.start tests.again.stop X) :
    ∃ S, Runs d (equalityBlocks F [] tests) X S ∧ Within tests.start tests.again.stop X S ∧
      ∀ T : Stream F n, (∀ i, tests.start ≤ i → i < tests.again.stop → T i = S i) →
        Knows d alphabet tests.again T w := by
  have := again_bounds tests
  have members {test} : test ∈ tests.items ↔ ∃ token ∈ alphabet, test ∈ writtenFrom 0 token := by
    simp only [items, letterTests, List.mem_eraseDups, List.mem_flatMap]
  obtain ⟨S, runs, within, results⟩ := runs_equalityBlocks (d := d) condition (.nil finite)
    (items ▸ nodup_eraseDups _) (by omega) (fun test mem => by
      obtain ⟨_, token, mem⟩ := members.mp mem
      obtain ⟨k, inside, rfl⟩ := List.mem_iff_getElem.mp token
      have := (spells k ⟨by omega, by omega⟩).tests test (listItem_eq inside ▸ mem)
      exact ⟨by omega, this.2⟩) fresh
  refine ⟨S, runs, within, fun T same z letter =>
    .congr (.map fun test mem => ?_) (spells z letter).iff⟩
  obtain ⟨k, rfl⟩ := Int.eq_ofNat_of_zero_le letter.1
  rw [listItem_eq (Int.ofNat_lt.mp letter.2)] at mem
  have mem := members.mpr ⟨_, List.getElem_mem _, mem⟩
  have := of_bounds (N := tests.again) mem
  exact ⟨by omega, fun t => by
    rw [same _ (by omega) (by omega), results test mem]; exact counts_failure condition _⟩

variable [NeZero n] {values sums : Numbering (List (Int × Fp F))}

/-- Each token writes its β for every probe. -/
theorem runs_valueBlock {letters} (finite : Finite S) (knows : Knows d alphabet letters S w)
    (nodup : values.items.Nodup) (valid : ∀ probe ∈ values.items, ValidProbe alphabet n probe)
    (fresh : Fresh values.start values.stop S) :
    ∃ T, Runs d [valueBlock F n alphabet letters values] S T ∧
      Fills values (fun probe t => weightAt F probe (w t) / uniformWeight F n) S T := by
  simp only [valueBlock, attendedValue_eq]
  generalize all : values.items.flatMap _ = writes
  have members {z i v} : (i, v) ∈ valuesAt writes z ↔
      ∃ p ∈ values.items, ∃ x, (z, x) ∈ p ∧ values.of p = i ∧ x / uniformWeight F n = v := by
    simp only [mem_valuesAt, ← all, List.mem_flatMap, List.mem_map, Prod.exists, Prod.mk.injEq]
    clear all; grind
  have listed (z) : FiniteList (valuesAt writes z) := fun e mem => by
    obtain ⟨p, hp, x, hx, _, same⟩ := members.mp mem
    exact same ▸ ((valid p hp).terms _ hx).2.value.finite
  have keys {z} : z ∈ (writes.map (·.1)).eraseDups ↔ ∃ e, e ∈ valuesAt writes z := by
    simp [mem_valuesAt]
  have letter {z} (mem : z ∈ (writes.map (·.1)).eraseDups) : IsLetter alphabet z := by
    obtain ⟨e, mem⟩ := keys.mp mem
    obtain ⟨p, hp, x, hx, _⟩ := members.mp mem
    exact ((valid p hp).terms _ hx).1
  have fills : Fills values (fun probe t => weightAt F probe (w t) / uniformWeight F n) S
      fun i t => S i t + weightAt F (valuesAt writes (w t)) i := by
    refine ⟨fun p hp => funext fun t => ?_, fun i outside => funext fun t => ?_⟩
    · rw [fresh.of hp, Fp.zero_add]
      rcases weightAt_cases (valuesAt writes (w t)) (values.of p) with mem | ⟨zero, absent⟩
      · obtain ⟨q, hq, x, hx, same, value⟩ := members.mp mem
        rw [← value, (valid p hp).keyed.weightAt_eq (of_inj hq hp same ▸ hx)]
      · rw [zero, weightAt_eq_zero fun e mem (same : e.1 = w t) => absent _
          (members.mpr ⟨p, hp, e.2, by rwa [← same], rfl, rfl⟩) rfl,
            zero_div_uniformWeight condition]
    · rw [weightAt_eq_zero fun e mem => ?_, Fp.add_zero]
      obtain ⟨p, hp, _, _, same, _⟩ := members.mp mem
      exact same ▸ of_ne outside hp
  rw [groupByKey_eq, List.map_map]
  refine ⟨_, .block (.nil finite)
    (List.forall_mem_map.mpr fun z _ => finiteNeuron_when condition (listed z)) nofun
    (fun i t => congrArg (S i t + ·) ?_)
    (fills.finite nodup finite fun p hp t =>
      ((valid p hp).carried condition _).value.finite), fills⟩
  simp only [weightAt_nil, Fp.add_zero, List.map_map, Function.comp_def]
  rw [List.map_congr_left fun z mem =>
    (knows z (letter mem)).contribution condition finite (listed z) i t]
  by_cases used : w t ∈ (writes.map (·.1)).eraseDups
  · exact (addAll_map_single (nodup_eraseDups _) used fun _ _ ne =>
      if_neg ne.symm).trans (if_pos rfl)
  · rw [addAll_map_zeros fun z mem => if_neg fun (e : w t = z) => used (e ▸ mem),
      weightAt_eq_zero fun e mem => absurd (keys.mpr ⟨e, mem⟩) used]

/-- **Lemmas 9 and 12**: uniform attention leaves each probe's sum at every token. -/
theorem attends_probeSums (finite : Finite S) (items : sums.items = values.items)
    (nodup : values.items.Nodup) (valid : ∀ probe ∈ values.items, ValidProbe alphabet n probe)
    (held : ∀ probe ∈ values.items,
      S (values.of probe) = fun t => weightAt F probe (w t) / uniformWeight F n)
    (room : 0 ≤ values.start ∧ values.stop ≤ d) (fresh : Fresh sums.start sums.stop S) :
    ∃ T, Attends d (probeSums sums values) S T ∧
      Fills sums (fun probe _ => probeSum probe (listed w)) S T := by
  have sum (p) (mem : p ∈ sums.items) := (valid p (items ▸ mem)).attendedSum condition
    (congrFun (held p (items ▸ mem)))
  have bounded (p) (mem : p ∈ sums.items) :=
    ((valid p (items ▸ mem)).nonneg condition (listed w)).finite
  have fills : Fills sums (fun probe _ => probeSum probe (listed w)) S fun i t => S i t +
      addAll 0 ((probeSums sums values).map fun p => if p.1 = i then attendedSum S p.2 else 0) := by
    simp only [probeSums, List.map_map, Function.comp_def]
    refine ⟨fun p mem => funext fun t => ?_, fun i outside => funext fun t => ?_⟩
    · rw [fresh.of mem, Fp.zero_add, addAll_map_single (items ▸ nodup) mem fun q other ne =>
        if_neg (mt (of_inj other mem) ne), if_pos rfl, sum p mem]
    · rw [addAll_map_zeros fun p mem => if_neg (of_ne outside mem), Fp.add_zero]
  refine ⟨_, ⟨finite, fills.finite (items ▸ nodup) finite fun p mem _ => bounded p mem,
    List.forall_mem_map.mpr fun p mem => ⟨?_, sum p mem ▸ bounded p mem⟩, fun _ _ => rfl⟩, fills⟩
  have := of_bounds (N := values) (items ▸ mem)
  dsimp only; omega

end Bowsim.Constructions
