import Bowsim.Proofs.Constructions.Neurons
import Bowsim.Spec.Constructions.LayerClaims

/-!
# Six affine maps compute any function of a token

Lemma 20. The values of a layer are listed by what they are about, as `items.map value`, and so
are the weights that read them.
-/

namespace Bowsim.Constructions
open Fp
variable {F : FloatFormat} {β γ : Type} {phi : List (List (Fp F) × Fp F)} {x y : List (Fp F)}

theorem totalOf_eq_addAll : ∀ l : List (Fp F), totalOf l = addAll 0 l
  | [] => rfl
  | x :: l => by rw [addAll_cons, Fp.zero_add]; rfl

/-- φ takes `x` to `y`, and everything is finite. -/
structure Sends (phi : List (List (Fp F) × Fp F)) (x y : List (Fp F)) : Prop where
  finite : StaysFinite phi x
  values : affineValues phi x = y

/-- ρ∘φ takes `x` to `y`, and everything is finite. -/
structure Activates (phi : List (List (Fp F) × Fp F)) (x y : List (Fp F)) : Prop where
  finite : StaysFinite phi x
  values : (affineValues phi x).map (relu ·) = y

theorem sends_map {items : List β} {units : List γ} {weight : γ → β → Fp F} {bias : γ → Fp F}
    {value : β → Fp F} (result : γ → Fp F)
    (weights : ∀ u ∈ units, (bias u).IsFinite ∧ ∀ i ∈ items, (weight u i).IsFinite)
    (sums : ∀ u ∈ units, addAll 0 (items.map fun i => weight u i * value i) + bias u = result u)
    (bounded : ∀ u ∈ units, (result u).IsFinite) :
    Sends (units.map fun u => (items.map (weight u), bias u)) (items.map value)
      (units.map result) := by
  have values : affineValues (units.map fun u => (items.map (weight u), bias u))
      (items.map value) = units.map result := by
    rw [affineValues, List.map_map]
    refine List.map_congr_left fun u mem => Eq.trans ?_ (sums u mem)
    simp only [Function.comp_def, totalOf_eq_addAll, List.zip_map', List.map_map]
  exact ⟨⟨List.forall_mem_map.mpr fun u mem =>
    ⟨by simp, (weights u mem).1, List.forall_mem_map.mpr (weights u mem).2⟩,
    values ▸ List.forall_mem_map.mpr bounded⟩, values⟩

theorem Sends.activates {units : List γ} {result value : γ → Fp F}
    (sends : Sends phi x (units.map result)) (same : ∀ u ∈ units, relu (result u) = value u) :
    Activates phi x (units.map value) :=
  ⟨sends.finite, by rw [sends.values, List.map_map]; exact List.map_congr_left same⟩

theorem isFinite_ite {P : Prop} [Decidable P] {w : Fp F} (finite : w.IsFinite) :
    (if P then w else 0).IsFinite := by
  split
  · exact finite
  · exact isFinite_zero

/-- A row with one weight that is not 0 reads one value. -/
theorem addAll_pick [DecidableEq β] {items : List β} {value : β → Fp F} {i : β} {w : Fp F}
    (nodup : items.Nodup) (mem : i ∈ items) (finite : ∀ j ∈ items, (value j).IsFinite) :
    addAll 0 (items.map fun j => (if j = i then w else 0) * value j) = w * value i := by
  rw [addAll_map_single nodup mem fun j mem other => by
    rw [if_neg other, Fp.zero_mul (finite j mem)], if_pos rfl]

theorem map_listItem (x : List (Fp F)) : (intRange 0 x.length).map (listItem x) = x :=
  List.ext_getElem (by simp [intRange]) fun k _ inside => by
    simpa [intRange] using listItem_eq inside

theorem neg_addAll (z : Fp F) (l : List (Fp F)) : -addAll z l = addAll (-z) (l.map (-·)) := by
  induction l generalizing z with
  | nil => rfl
  | cons y l ih => rw [addAll_cons, ih, Fp.neg_add]; rfl

/-- Tests of the finite token `x`, none of which repeats. -/
structure TestsOf (tests : List (Int × Fp F)) (x : List (Fp F)) : Prop where
  nodup : tests.Nodup
  token : ∀ i ∈ intRange 0 x.length, (listItem x i).IsFinite
  inside : ∀ t ∈ tests, t.1 ∈ intRange 0 x.length
  wanted : ∀ t ∈ tests, t.2.IsFinite

theorem TestsOf.found {tests : List (Int × Fp F)} (valid : TestsOf tests x) (t : Int × Fp F)
    (mem : t ∈ tests) : (listItem x t.1).IsFinite :=
  valid.token _ (valid.inside t mem)

/-- Each test, upwards and downwards. -/
abbrev halvesOf (tests : List (Int × Fp F)) : List ((Int × Fp F) × Bool) :=
  tests.flatMap fun t => [true, false].map fun up => (t, up)

/-- One half of the distance of a test. -/
def halfAt (x : List (Fp F)) : (Int × Fp F) × Bool → Fp F
  | (t, true) => excess F (listItem x t.1) t.2
  | (t, false) => excess F (-listItem x t.1) (-t.2)

variable (condition : F.Condition1) {tests : List (Int × Fp F)} (valid : TestsOf tests x)
include condition valid

theorem activates_excesses :
    Activates (excessMap F x.length (halvesOf tests)) x ((halvesOf tests).map (halfAt x)) := by
  have signed {z : Fp F} (finite : z.IsFinite) (up : Bool) : (if up then z else -z).IsFinite := by
    cases up
    · exact isFinite_neg.mpr finite
    · exact finite
  have test {h} (mem : h ∈ halvesOf tests) : h.1 ∈ tests := by
    obtain ⟨t, _, mem⟩ := List.mem_flatMap.mp mem
    obtain ⟨_, _, rfl⟩ := List.mem_map.mp mem
    assumption
  let scale (h : (Int × Fp F) × Bool) := if h.2 then testScale h.1.2 else -testScale h.1.2
  let bias (h : (Int × Fp F) × Bool) :=
    if !h.2 then testScale h.1.2 * h.1.2 else -(testScale h.1.2 * h.1.2)
  have rows : excessMap F x.length (halvesOf tests) = (halvesOf tests).map fun h =>
      ((intRange 0 x.length).map fun i => if i = h.1.1 then scale h else 0, bias h) :=
    List.map_congr_left fun ⟨t, up⟩ _ => by
      simp only [eq_comm (b := t.1)]; cases up <;> rfl
  have sends := sends_map (items := intRange 0 x.length) (units := halvesOf tests)
    (weight := fun h i => if i = h.1.1 then scale h else 0) (bias := bias) (value := listItem x)
    (fun h => scale h * listItem x h.1.1 + bias h)
    (fun h mem => ⟨signed (isFinite_scaled condition (valid.wanted _ (test mem))) _,
      fun _ _ => isFinite_ite (signed (isFinite_testScale condition _) _)⟩)
    (fun h mem => by rw [addAll_pick (nodup_intRange ..) (valid.inside _ (test mem)) valid.token])
    fun ⟨t, up⟩ mem => by
      have found := valid.found t (test mem)
      obtain ⟨u, v, hu, hv, fits, _, left, right⟩ :=
        scaled_pair condition found (valid.wanted t (test mem))
      have finite : (testScale t.2 * listItem x t.1 + -(testScale t.2 * t.2)).IsFinite := by
        rw [left, right]
        exact (hu.sub_eq hv ▸ fits.isFinite : (ofUnits u - ofUnits v : Fp F).IsFinite)
      cases up
      · rwa [← isFinite_neg, Fp.neg_add, ← Fp.neg_mul (isFinite_testScale condition _) found,
          Fp.neg_neg] at finite
      · exact finite
  rw [map_listItem, ← rows] at sends
  refine sends.activates fun ⟨t, up⟩ mem => ?_
  cases up
  · exact (excess_neg condition (valid.found t (test mem)) (valid.wanted t (test mem))).symm
  · rfl

theorem activates_distances :
    Activates (tests.map fun t => ((halvesOf tests).map fun h => if h.1 = t then 1 else 0, 0))
      ((halvesOf tests).map (halfAt x)) (tests.map fun t => gap (listItem x t.1) t.2) := by
  have half {t} (mem : t ∈ tests) : ∀ up, (halfAt x (t, up)).IsFinite
    | true => isFinite_excess condition (valid.found t mem) (valid.wanted t mem)
    | false => isFinite_excess condition (isFinite_neg.mpr (valid.found t mem))
      (isFinite_neg.mpr (valid.wanted t mem))
  have nonneg (t) (mem : t ∈ tests) := nonneg_gap condition (valid.found t mem) (valid.wanted t mem)
  refine (sends_map _ (fun _ _ => ⟨isFinite_zero, fun _ _ => isFinite_bit condition _⟩)
    (fun t mem => ?_) fun t mem => (nonneg t mem).finite).activates fun t mem => (nonneg t mem).relu
  rw [Fp.add_zero, List.map_flatMap, addAll_flatMap_single valid.nodup mem fun s mem other => by
    simp [other, Fp.zero_mul (half mem _)]]
  simp only [List.map_cons, List.map_nil, if_true, Fp.one_mul condition (half mem _), addAll_cons,
    addAll_nil, Fp.zero_add]
  rfl

omit condition in
theorem sends_diagonal {w b : Fp F} {value : Int × Fp F → Fp F} (result : Int × Fp F → Fp F)
    (weight : w.IsFinite) (bias : b.IsFinite)
    (each : ∀ t ∈ tests, (value t).IsFinite ∧ w * value t + b = result t ∧ (result t).IsFinite) :
    Sends (diagonalMap F tests w b) (tests.map value) (tests.map result) :=
  sends_map result (fun _ _ => ⟨bias, fun _ _ => isFinite_ite weight⟩)
    (fun t mem => by rw [addAll_pick valid.nodup mem fun s mem => (each s mem).1, (each t mem).2.1])
    fun t mem => (each t mem).2.2

theorem activates_matches :
    Activates (diagonalMap F tests (-1) F.smallest) (tests.map fun t => gap (listItem x t.1) t.2)
      (tests.map fun t => relu (F.smallest - gap (listItem x t.1) t.2)) := by
  have least := fits_one condition
  refine (sends_diagonal valid _ (isFinite_neg.mpr (isFinite_one condition)) least.isFinite
    fun t mem => ?_).activates fun _ _ => rfl
  obtain ⟨D, fits, nonneg, _, distance⟩ :=
    exists_gap condition (valid.found t mem) (valid.wanted t mem)
  rw [distance]
  exact ⟨fits.isFinite, by rw [neg_one_mul condition fits.isFinite, Fp.add_comm]; rfl,
    least.isFinite_sub fits (by omega) nonneg⟩

theorem activates_failures :
    Activates (diagonalMap F tests (-topPower F) (failureWeight F))
      (tests.map fun t => relu (F.smallest - gap (listItem x t.1) t.2))
      (tests.map fun t => failure F (listItem x t.1 = t.2)) := by
  refine (sends_diagonal valid _ (isFinite_neg.mpr (topPower_spec condition).1)
    (isFinite_failureWeight condition) fun t mem => ⟨?_,
      match_eq condition (valid.found t mem) (valid.wanted t mem),
      (counts_failure condition _).nonneg.finite⟩).activates
    fun _ _ => (counts_failure condition _).nonneg.relu
  rw [relu_smallest_sub_gap condition (valid.found t mem) (valid.wanted t mem)]
  exact isFinite_ite (fits_one condition).isFinite

omit valid

/-- The indicator of the tests that are `asked`, and the finite sum from which it comes. -/
theorem indicator_sum (asked holds : β → Prop) [DecidablePred asked] [DecidablePred holds]
    (l : List β) {sum : Fp F} (named : sum =
      addAll 0 (l.map fun t => (if asked t then vetoWeight F else 0) * failure F (holds t)) + 1) :
    sum.IsFinite ∧ relu sum = if ∀ t ∈ l, asked t → holds t then 1 else 0 := by
  obtain ⟨H, scale, half, rounded, weight⟩ := exists_half_binade condition
  have term (t) : (if asked t then vetoWeight F else 0) * failure F (holds t) =
      -(if asked t → holds t then 0 else ofUnits F.scale) := by
    have finite := (counts_failure condition (holds t)).nonneg.finite
    by_cases yes : asked t
    · by_cases passes : holds t
      · simp [yes, passes, Fp.failure, Fp.mul_zero (isFinite_vetoWeight condition)]
      · rw [if_pos yes, if_neg (by simp [yes, passes]), vetoWeight, rounded,
          Fp.neg_mul half.isFinite finite, Fp.failure, if_neg passes, weight,
          half.mul_exact (u := F.scale) (fits_failure condition)
            (by rw [Int.mul_right_comm, ← scale])]
    · simp [yes, Fp.zero_mul finite]
  obtain ⟨s, fits, count, _, cases⟩ := countsBy_addAll condition F.twoPower_scale (Int.le_refl _)
    (fun t => asked t → holds t) l
  have negated :=
    neg_addAll 0 (l.map fun t => if asked t → holds t then 0 else (ofUnits F.scale : Fp F))
  simp only [count, Fp.neg_zero, List.map_map, Function.comp_def, ← term] at negated
  have one := fits_scale condition
  have difference : sum = ofUnits F.scale - ofUnits s := by
    rw [named, ← negated, Fp.add_comm, one_units]; rfl
  rw [difference]
  refine ⟨one.isFinite_sub fits (by omega) (by rcases cases with h | h <;> omega), ?_⟩
  rcases cases with ⟨rfl, all⟩ | ⟨large, other⟩
  · rw [if_pos all, one.sub_eq fits, Int.sub_zero, one.1.roundRatio_eq, ← one_units,
      relu_one condition]
  · rw [if_neg other, one.relu_sub_of_le fits large]

variable {entries : List (List (Fp F) × List (Fp F))}

theorem activates_indicators (sizes : ∀ e ∈ entries, e.1.length = x.length)
    (all : ∀ e ∈ entries, ∀ t ∈ writtenFrom 0 e.1, t ∈ tests) :
    Activates (entries.map fun e =>
        (tests.map fun t => if t ∈ writtenFrom 0 e.1 then vetoWeight F else 0, 1))
      (tests.map fun t => failure F (listItem x t.1 = t.2))
      (entries.map fun e => if x = e.1 then 1 else 0) := by
  have spec (e : List (Fp F) × List (Fp F)) := indicator_sum condition (· ∈ writtenFrom 0 e.1)
    (fun t => listItem x t.1 = t.2) tests rfl
  refine (sends_map _ (fun _ _ => ⟨isFinite_one condition,
    fun _ _ => isFinite_ite (isFinite_vetoWeight condition)⟩) (fun _ _ => rfl)
    fun e _ => (spec e).1).activates fun e mem => (spec e).2.trans (ite_cond_congr (propext ?_))
  refine ⟨fun passes => List.ext_getElem (sizes e mem).symm fun k inside other => ?_, ?_⟩
  · have asked : ((k : Int), e.1[k]) ∈ writtenFrom 0 e.1 :=
      mem_writtenFrom.mpr ⟨k, other, by rw [Int.zero_add]⟩
    exact (listItem_eq inside).symm.trans (passes _ (all e mem _ asked) asked)
  · rintro rfl t _ asked
    obtain ⟨k, inside, rfl⟩ := mem_writtenFrom.mp asked
    rw [Int.zero_add]; exact listItem_eq inside

theorem sends_outputs (keyed : Keyed entries) (mem : (x, y) ∈ entries)
    (finite : ∀ e ∈ entries, ∀ k ∈ intRange 0 y.length, (listItem e.2 k).IsFinite) :
    Sends ((intRange 0 y.length).map fun k => (entries.map fun e => listItem e.2 k, 0))
      (entries.map fun e => if x = e.1 then 1 else 0) ((intRange 0 y.length).map (listItem y)) := by
  refine sends_map _ (fun k inside => ⟨isFinite_zero, fun e mem => finite e mem k inside⟩)
    (fun k inside => ?_) (finite _ mem)
  rw [Fp.add_zero, addAll_map_single keyed.nodup mem fun e listed other => ?_, if_pos rfl,
    Fp.mul_one condition (finite _ mem k inside)]
  rw [if_neg fun same => other (keyed.eq listed mem same.symm),
    Fp.mul_zero (finite e listed k inside)]

end Bowsim.Constructions

namespace Bowsim
open Constructions Fp

/-- **Lemma 20**: six affine maps compute any function of a token, and every value is finite. -/
theorem six_maps_compute_any_lookup : SixMapsComputeAnyLookup := by
  intro F entries a b _ _ _ inputs ⟨condition, distinct⟩ sizes finite phi
  refine ⟨rfl, fun ⟨x, y⟩ mem => ?_⟩
  have item {l : List (Fp F)} (bounded : ∀ v ∈ l, v.IsFinite) (k) (mem : k ∈ intRange 0 l.length) :
      (listItem l k).IsFinite :=
    bounded _ (by simpa only [map_listItem] using List.mem_map_of_mem (f := listItem l) mem)
  obtain rfl : x.length = a := Int.ofNat_inj.mp (sizes _ mem).1
  obtain rfl : y.length = b := Int.ofNat_inj.mp (sizes _ mem).2
  have members {t} : t ∈ letterTests inputs ↔ ∃ e ∈ entries, t ∈ writtenFrom 0 e.1 := by
    simp only [inputs, letterTests, List.mem_eraseDups, List.flatMap_map, List.mem_flatMap]
  have test (t) (mem : t ∈ letterTests inputs) :
      t.1 ∈ intRange 0 x.length ∧ t.2.IsFinite := by
    obtain ⟨e, entry, asked⟩ := members.mp mem
    obtain ⟨k, _, rfl⟩ := mem_writtenFrom.mp asked
    have := (sizes e entry).1
    exact ⟨mem_intRange.mpr (by omega), (finite e entry).1 _ (List.getElem_mem _)⟩
  have valid : TestsOf (letterTests inputs) x :=
    ⟨nodup_eraseDups _, item (finite _ mem).1, fun t mem => (test t mem).1,
      fun t mem => (test t mem).2⟩
  have ⟨f1, v1⟩ := activates_excesses condition valid
  have ⟨f2, v2⟩ := activates_distances condition valid
  have ⟨f3, v3⟩ := activates_matches condition valid
  have ⟨f4, v4⟩ := activates_failures condition valid
  have ⟨f5, v5⟩ := activates_indicators (x := x) condition
    (fun e mem => Int.ofNat_inj.mp (sizes e mem).1) fun e mem t asked => members.mpr ⟨e, mem, asked⟩
  have nodup : inputs.Nodup := distinct ▸ nodup_eraseDups inputs
  have ⟨f6, v6⟩ := sends_outputs condition (List.pairwise_map.mp nodup) mem
    fun e mem => (sizes e mem).2 ▸ item (finite e mem).2
  rw [map_listItem] at v6
  rw [← v5] at f6 v6
  rw [← v4] at f5 f6 v6
  rw [← v3] at f4 f5 f6 v6
  rw [← v2] at f3 f4 f5 f6 v6
  rw [← v1] at f2 f3 f4 f5 f6 v6
  refine ⟨v6, ?_⟩
  simp only [show intRange 0 6 = [0, 1, 2, 3, 4, 5] from rfl, List.forall_mem_cons]
  exact ⟨f1, f2, f3, f4, f5, f6, nofun⟩

end Bowsim
