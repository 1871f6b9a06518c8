import Bowsim.Proofs.Constructions.Failures
import Bowsim.Proofs.Constructions.Tokens
import Bowsim.Spec.Constructions.Claims

/-!
# The witnesses

Two floats that an offset sends to one (Lemma 6), and for each permutation but the first swap an
input on which one block of uniform attention breaks it (§4.1).
-/

namespace Bowsim.Constructions
open Fp FloatFormat
variable {F : FloatFormat} {n : Nat} {x z : Fp F}

/-! ## Lemma 6 -/

/-- Adding `z` sends `x` and the next float to one value. -/
def CollidesAt (z x : Fp F) : Prop :=
  x.IsFinite ∧ x.next.IsFinite ∧ x < x.next ∧ x + z = x.next + z

theorem fits_units (condition : F.Condition1) {a : Int} (small : a.natAbs ≤ 2 * F.binade) :
    Fits F a := by
  have := fits_mul (t := a.natAbs) condition (.two_pow 0) (by have := F.scale_pos; omega) (by omega)
    (by omega)
  simpa [Fits, Representable] using this

/-- Below 2P units the floats are one unit apart. -/
theorem next_units (condition : F.Condition1) {a : Int} (small : a.natAbs < 2 * F.binade) :
    (ofUnits a : Fp F).next = ofUnits (a + 1) := by
  have dense (m : Nat) (small : m < 2 * F.binade) : F.spacing m = 1 := by
    have := F.spacing_pos m
    rcases spacing_eq_one_or_le (F := F) (Int.natCast_nonneg m) with one | large
    · exact one
    · have : F.binade * F.spacing m ≤ m := by exact_mod_cast large
      have := Nat.lt_of_mul_lt_mul_left (a := F.binade) (b := F.spacing m) (c := 2) (by omega)
      omega
  rw [ofUnits_eq_finite (fits_units condition (Nat.le_of_lt small))]
  show ofUnits (a + F.spacing (if a < 0 then a.natAbs - 1 else a.natAbs)) = _
  rw [dense _ (by split <;> omega)]; rfl

theorem collidesAt_units (condition : F.Condition1) {a : Int} (small : a.natAbs < 2 * F.binade)
    (same : ofUnits a + z = ofUnits (a + 1) + z) : CollidesAt z (ofUnits a) := by
  have first := fits_units (a := a) condition (by omega)
  have second := fits_units (a := a + 1) condition (by omega)
  rw [CollidesAt, next_units condition small]
  exact ⟨first.isFinite, second.isFinite, (first.lt_iff second).mpr (by omega), same⟩

/-- Below 4P units, an offset takes one float to 2P and the next to a tie that 2P wins. A larger
offset swallows ω. -/
theorem collidesAt_of_positive (condition : F.Condition1) (nonzero : z ≠ 0) (nonneg : ¬z < 0) :
    let tie := F.round ((2 ^ (F.mantissaBits + 1).toNat : Int) : Rat) * F.smallest
    CollidesAt z (if z < tie + tie then tie - z else 0) := by
  have P := F.binade_pos
  have four := condition.four_dvd_binade
  have two := fits_units (a := 2 * F.binade) condition (by omega)
  have twice := fits_mul (t := 2 * F.binade) condition (.two_pow 1) (by have := F.scale_pos; omega)
    (by omega) (by omega)
  have exponent : (2 : Int) ^ (F.mantissaBits + 1).toNat = 2 * F.binade := by
    simp [mantissaBits, binade, Int.pow_succ, Int.mul_comm]
  have tie : F.round ((2 * F.binade : Int) : Rat) * F.smallest = ofUnits (2 * F.binade) := by
    rw [round_intCast]
    exact (fits_mul condition F.twoPower_scale (by omega) (by omega) (by omega)).mul_exact
      (fits_one condition) (Int.mul_one _)
  have sum : (ofUnits (2 * F.binade) + ofUnits (2 * F.binade) : Fp F) =
      ofUnits (2 * F.binade * (2 ^ 1 : Nat)) := by rw [two.add_eq two]; congr 1; omega
  simp only [exponent, tie, sum]
  by_cases bounded : z.IsFinite
  case neg =>
    have large : ¬z < ofUnits (2 * F.binade * (2 ^ 1 : Nat)) := by
      have := twice.2
      simp only [isFinite_iff, lt_def, twice.place_eq, place_zero] at bounded nonneg ⊢
      have : (0 : Fp F) ≠ Fp.nan := isFinite_zero.1
      intro ⟨number, _, less⟩
      exact bounded ⟨number, by have := mt (nonneg ⟨number, this, ·⟩) id; omega⟩
    rw [if_neg large, zero_eq]
    refine collidesAt_units condition (by omega) ?_
    rw [Int.zero_add, ofUnits_eq_finite fits_zero, ofUnits_eq_finite (fits_one condition)]
    cases z <;> first | rfl | exact absurd (isFinite_finite _) bounded
  obtain ⟨a, fits, rfl⟩ := bounded.units
  rw [zero_eq, Ne, fits.inj fits_zero] at nonzero
  rw [zero_eq, fits.lt_iff fits_zero] at nonneg
  simp only [fits.lt_iff twice]
  split
  · have gap := fits_units (a := 2 * F.binade - a) condition (by omega)
    rw [two.sub_eq fits, gap.1.roundRatio_eq]
    refine collidesAt_units condition (by omega) ?_
    rw [gap.add_eq fits, (fits_units condition (by omega)).add_eq fits]
    have high := roundRatio_le_mul (F := F) (a := 2 * F.binade - a + 1 + a) (t := F.binade)
      condition.bits Nat.one_pos (.two_pow 1) (by omega) (by omega) (by omega)
    have low := le_roundRatio (a := 2 * F.binade - a + 1 + a) two.1 Nat.one_pos (by omega)
    exact Eq.trans (congrArg ofUnits (by omega)) (ofRatio_eq _ 1).symm
  · rw [zero_eq]
    refine collidesAt_units condition (by omega) ?_
    have stuck := Coarse.stuck (F := F) (x := 1) (s := a) (.inl (by omega)) (.two_pow 2) fits.1
      (by decide) (by decide)
    rw [fits_zero.add_eq fits, Int.zero_add, Int.zero_add, (fits_one condition).add_eq fits,
      Int.add_comm]
    exact (congrArg ofUnits stuck.symm).trans (ofRatio_eq _ 1).symm

/-! ## §4.1 -/

variable [NeZero n]

/-- `summingTransformer` gives every token the sum of the terms whose values it is given. -/
theorem summing_apply (condition : F.Condition1) {X : Mat (Fp F) 1 n} {term : Fin n → Fp F}
    (carried : ∀ t, Carried n (term t)) (values : ∀ k t, X k t = term t / uniformWeight F n) :
    let f := denseTransformer F (summingTransformer F) 1 (1 + 1) 1 1 1
    FiniteWeights f ∧ FiniteEntries X ∧ f.apply X = fun _ _ => addAll 0 (listed term) := by
  have entries : FiniteEntries X := fun k t => values k t ▸ (carried t).value.finite
  have before := finite_embedded entries
  have bounded := (nonneg_addAll (l := listed term) condition
    (List.forall_mem_map.mpr fun t _ => (carried t).small)).finite
  have sum : attendedSum (embedded X) 0 = addAll 0 (listed term) := by
    simp only [attendedSum, show ∀ t, embedded X 0 t = _ from embedded_val 0, values,
      (carried _).cancels, total_eq_addAll]
  have after := before.put 1 (v := fun _ => addAll 0 (listed term)) fun _ => bounded
  have attends : Attends (1 + 1) [(1, 0)] (embedded X) (put (embedded X) 1 _) :=
    ⟨before, after, List.forall_mem_singleton.mpr ⟨by simp, sum ▸ bounded⟩, fun i t => by
      by_cases same : i = 1
      · simp [same, sum, embedded_of_le (X := X) (i := 1) (Int.le_refl _), Fp.zero_add]
      · simp [put_other same, Ne.symm same, Fp.add_zero]⟩
  have runs : Runs (1 + 1) (summingTransformer F).blocks (embedded X) _ :=
    .block (neurons := []) (constants := []) attends nofun nofun
      (fun _ _ => by simp [feed, Fp.add_zero]) after
  exact ⟨runs.finiteWeights condition, entries, runs.apply condition entries
    (by simp [BlocksFit, summingTransformer, eraseBlock, intRange]) (Nat.le_refl _)
    fun k t => if_pos (by omega)⟩

/-- The last position that a permutation moves is past the first two, and goes to an earlier one. -/
theorem last_moved {pi : PermutationData n} (injective : pi.Injective) (other : pi ≠ swapFirstTwo n)
    {last : Fin n} (moved : pi.images last ≠ last) (latest : ∀ t, pi.images t ≠ t → t ≤ last) :
    pi.images last < last ∧ 2 ≤ last.val := by
  have below (t) (moved : pi.images t ≠ t) := latest (pi.images t) (mt injective.eq_iff.mp moved)
  have earlier := Nat.lt_of_le_of_ne (below last moved) (Fin.val_ne_of_ne moved)
  refine ⟨earlier, Nat.le_of_not_lt fun early => other (congrArg PermutationData.mk ?_)⟩
  refine funext fun t => Fin.ext (Eq.trans ?_ (swapFirstTwo_val t).symm)
  show (pi.images t).val = _
  have := latest t
  have := below t
  have := injective t last
  have := last.isLt
  clear other latest below injective
  grind

end Bowsim.Constructions

namespace Bowsim
open Constructions Fp

/-- **Lemma 6**, with the two floats that `positional_collision` gives. -/
theorem collision_collides : CollisionCollides := by
  intro F z _ ⟨condition, nonzero⟩
  by_cases negative : z < 0
  case neg =>
    simp only [collidingPair, if_neg negative]
    exact collidesAt_of_positive condition nonzero negative
  have collides := collidesAt_of_positive (z := -z) condition
    (by rwa [Ne, ← Fp.neg_zero, Fp.neg_inj])
    fun less => by
      have := less.2.2
      have := negative.2.2
      simp only [place_neg, place_zero] at *; omega
  simp only [collidingPair, if_pos negative] at collides ⊢
  obtain ⟨first, second, less, same⟩ := collides
  refine ⟨isFinite_neg.mpr second, isFinite_neg.mpr first, ⟨mt neg_eq_nan.mp less.2.1,
    mt neg_eq_nan.mp less.1, by rw [place_neg, place_neg]; exact Int.neg_lt_neg less.2.2⟩, ?_⟩
  simpa only [Fp.neg_add, Fp.neg_neg] using congrArg (-·) same.symm

/-- **§4.1**: any permutation but the identity and the first swap is broken by some transformer. -/
theorem only_the_swap_is_kept : OnlyTheSwapIsKept := by
  intro n _ F pi ⟨_, injective⟩ condition ⟨⟨t, moved⟩, other⟩
  have found {t} := last_found (t := t) (fun t => pi.images t ≠ t) (index n 0)
  simp only [orderWitness, attendedValue_eq] at found ⊢
  generalize List.foldl _ (index n 0) _ = last at found ⊢
  have ⟨earlier, late⟩ := last_moved injective other (found moved).1 fun _ moved => (found moved).2
  generalize chosen : (if (pi.images last).val = 0 then 1 else 0 : Int) = v
  have apart : ((pi.images last).val : Int) ≠ v ∧ ((pi.images last).val : Int) ≠ last.val ∧
    v ≠ last.val := by omega
  have valid := (valid_comesLast (n := n) (alphabet := List.replicate n []) condition apart
    (by simp only [IsLetter, List.length_replicate]; omega)).1
  have holds (w : Fin n → Fin n) (injective : ∀ s t, w s = w t → s = t) :=
    have apart' (s t) (same : ((w s).val : Int) = (w t).val) := injective s t (by omega)
    (holds_comesLast condition (nodup_listed apart') apart).trans (after_both_iff apart')
  have value : (comesLast F (pi.images last).val v last.val).value = delta F := rfl
  simp only [Holds, probeSum, List.map_map, value] at holds
  generalize (comesLast F _ v _).probe = probe at valid holds
  have sums (w : Fin n → Fin n) := summing_apply condition
    (X := mat 1 n fun _ t => weightAt F probe (w t).val / uniformWeight F n)
    (fun t => valid.carried condition (w t).val) fun _ _ => rfl
  refine ⟨(sums id).1, (sums id).2.1, fun equivariant => ?_⟩
  have same := congrFun (congrFun ((sums pi.images).2.2.symm.trans
    (equivariant.trans (congrArg (permute pi) (sums id).2.2))) 0) 0
  obtain ⟨k, image, ⟨i, less, source⟩, _⟩ := (holds pi.images fun _ _ => injective.eq_iff.mp).mp
    (same.trans ((holds id fun _ _ => id).mpr ⟨last, rfl, ⟨_, earlier, rfl⟩,
      ⟨v.toNat, by omega⟩, by simp only [Fin.lt_def, id]; omega⟩))
  obtain rfl : i = last := injective.eq_iff.mp (by omega)
  have := (found (t := k) (by omega)).2
  omega

end Bowsim
