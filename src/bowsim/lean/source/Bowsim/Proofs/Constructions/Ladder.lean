import Bowsim.Proofs.Constructions.Equality

/-!
# Lemma 19: the indicator in two layers

The sum of the negated distances is 0 if x = z, and otherwise at most −ω. Let P = 2^p. If t ≤ −g,
then t ⊕ (2P + 2)g is at most the tie (2P + 1)g, which rounds down to 2Pg. So taking (2P + 2)g away
again leaves at most −2g. The rungs g = ω, 2ω, …, 1/2 take −ω down to −1, and leave 0 alone.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {a b r g : Int} {x y : Fp F}

/-- x is −∞, or a finite float of at most `a` units. -/
def Capped (x : Fp F) (a : Int) : Prop :=
  x = infinite true ∨ ∃ u, Fits F u ∧ u ≤ a ∧ x = ofUnits u

theorem Fits.capped (fits : Fits F a) (le : a ≤ b) : Capped (ofUnits a : Fp F) b :=
  .inr ⟨a, fits, le, rfl⟩

/-- Upper bounds add, as rounding is monotone and −∞ stays. -/
theorem Capped.add (hx : Capped x a) (hy : Capped y b) (small : r < F.limit)
    (sum : F.roundRatio (a + b) 1 ≤ r) : Capped (x + y) r := by
  rcases hx with rfl | ⟨u, hu, _, rfl⟩ <;> rcases hy with rfl | ⟨v, hv, _, rfl⟩
  · exact .inl rfl
  · exact .inl (by rw [ofUnits_eq_finite hv]; rfl)
  · exact .inl (by rw [ofUnits_eq_finite hu]; rfl)
  have := roundRatio_mono (F := F) (a := u + v) (c := a + b) Nat.one_pos (by omega)
  have rep := F.representable_roundRatio (u + v) 1
  rw [hu.add_eq hv, ofUnits, ofRatio_eq]
  by_cases overflows : F.limit ≤ -F.roundRatio (u + v) 1
  · have := congrArg (-·) (ofUnits_eq_infinite rep.neg overflows)
    simp only [neg_ofUnits, Int.neg_neg] at this
    exact .inl this
  · exact Fits.capped ⟨rep, by omega⟩ (by omega)

/-- The same, for a bound that is a float and not positive. -/
theorem Capped.add_exact (hx : Capped x a) (hy : Capped y b) (rep : F.Representable r)
    (sum : a + b ≤ r) (nonpos : r ≤ 0) : Capped (x + y) r :=
  hx.add hy (by have := F.limit_pos; omega) (roundRatio_le rep Nat.one_pos (by omega))

theorem Capped.relu (h : Capped x 0) : relu x = 0 := by
  rcases h with rfl | ⟨u, _, nonpos, rfl⟩
  · exact relu_of_nonpos nofun (by simp [place])
  · exact relu_ofUnits_of_nonpos nonpos

/-- A sum of terms that are not positive is at most −ω, if one of them is. -/
theorem capped_addAll {l : List (Fp F)} (start : Capped x 0) (terms : ∀ y ∈ l, Capped y 0)
    (one : Capped x (-1) ∨ ∃ y ∈ l, Capped y (-1)) : Capped (addAll x l) (-1) := by
  induction l generalizing x with
  | nil => exact one.resolve_right nofun
  | cons y l ih =>
    have rep : F.Representable (-1) := (TwoPower.two_pow 0).representable.neg
    obtain ⟨first, rest⟩ := List.forall_mem_cons.mp terms
    refine ih (start.add_exact first F.representable_zero (by omega) (by omega)) rest ?_
    rcases one with below | ⟨z, _ | ⟨_, later⟩, below⟩
    · exact .inl (below.add_exact first rep (by omega) (by omega))
    · exact .inl (start.add_exact below rep (by omega) (by omega))
    · exact .inr ⟨z, later, below⟩

/-! ## The rungs -/

/-- Adds (2P + 2)g units, and takes them away. -/
def rung (g : Int) (t : Fp F) : Fp F :=
  t + ofUnits ((F.binade + 1) * (2 * g)) - ofUnits ((F.binade + 1) * (2 * g))

theorem fits_rung (condition : F.Condition1) (power : TwoPower g) (small : g ≤ F.scale) :
    Fits F ((F.binade + 1) * (2 * g)) :=
  fits_mul condition power.double (by omega) (by omega) (by have := F.binade_pos; omega)

/-- A rung leaves 0 alone, and takes −g down to −2g. -/
theorem rung_spec (condition : F.Condition1) (power : TwoPower g) (small : g ≤ F.scale) :
    rung g (0 : Fp F) = 0 ∧ (Capped x (-g) → Capped (rung g x) (-(2 * g))) := by
  have fits := fits_rung condition power small
  refine ⟨by rw [rung, Fp.zero_add]; exact add_neg_self fits.isFinite, fun below => ?_⟩
  have := power.pos
  have := fits.2
  have := condition.four_dvd_binade
  have expand : (F.binade + 1) * (2 * g) = F.binade * (2 * g) + 2 * g := by
    rw [Int.add_mul, Int.one_mul]
  have tie := below.add (r := F.binade * (2 * g)) (fits.capped (Int.le_refl _)) (by omega)
    (roundRatio_le_mul condition.bits Nat.one_pos power.double (by omega) (by omega) (by omega))
  exact tie.add_exact (neg_ofUnits (F := F) _ ▸ fits.negate.capped (Int.le_refl _))
    power.double.representable.neg (by omega) (by omega)

/-- The first `k` rungs. -/
def ladder (k : Nat) (t : Fp F) : Fp F := (List.range k).foldl (fun s j => rung (2 ^ j : Nat) s) t

theorem ladder_spec (condition : F.Condition1) {k : Nat} (small : 2 ^ k ≤ F.scale) :
    ladder k (0 : Fp F) = 0 ∧ (Capped x (-1) → Capped (ladder k x) (-(2 ^ k : Nat))) := by
  induction k with
  | zero => exact ⟨rfl, id⟩
  | succ k ih =>
    have ⟨zero, below⟩ := ih (by omega)
    have step := rung_spec (x := ladder k x) condition (.two_pow k) (by omega)
    have last (t : Fp F) : ladder (k + 1) t = rung (2 ^ k : Nat) (ladder k t) := by
      rw [ladder, List.range_succ, List.foldl_append]; rfl
    rw [last, last, zero, Nat.pow_succ', Int.natCast_mul]
    exact ⟨step.1, fun h => step.2 (below h)⟩

/-- Python's `climb` is the ladder that ends at 1. -/
theorem climb_eq (condition : F.Condition1) (t : Fp F) :
    climb F t = ladder (2 ^ (F.q - 1) + F.p - 2) t := by
  have := F.binade_pos
  have length : (F.mantissaBits - F.minExponent - 0).toNat = 2 ^ (F.q - 1) + F.p - 2 := by
    have := Int.natCast_pow 2 (F.q - 1)
    simp only [Int.cast_ofNat_Int] at this
    unfold mantissaBits minExponent; omega
  have factor : (2 ^ (F.mantissaBits + 1).toNat + 2 : Int) = (F.binade + 1) * 2 := by
    rw [show (F.mantissaBits + 1).toNat = F.p + 1 by unfold mantissaBits; omega]
    simp [binade, Int.pow_succ, Int.add_mul]
  have first : Fits F ((F.binade + 1) * 2) :=
    fits_rung condition (.two_pow 0) (by have := F.scale_pos; omega)
  have lowest : F.smallest * F.round (((F.binade + 1) * 2 : Int) : Rat) =
      ofUnits ((F.binade + 1) * 2) := by
    rw [round_intCast, ofInt]
    refine (fits_one condition).mul_exact ?_ (Int.one_mul _)
    exact Int.mul_assoc .. ▸ fits_rung condition F.twoPower_scale (Int.le_refl _)
  have scaled (k : Nat) : F.round ((ofUnits ((F.binade + 1) * 2) : Fp F).exact * 2 ^ (k : Int)) =
      ofUnits ((F.binade + 1) * (2 * (2 ^ k : Nat))) := by
    have : (2 : Rat) ^ (k : Int) = mkRat (2 ^ k : Nat) 1 := by
      simp [Rat.mkRat_one, Rat.zpow_natCast]
    rw [exact_eq first.isFinite, first.place_eq, this, Rat.mkRat_mul_mkRat, Nat.mul_one,
      round_mkRat _ F.scale_pos, Int.mul_assoc _ 2]
    exact ofRatio_congr F.scale_pos Nat.one_pos (Int.mul_one _)
  simp only [climb, factor, lowest, intRange, length, List.foldl_map, Int.zero_add, scaled]
  rfl

end Fp
open Fp

/-- **Lemma 19**: two ReLU layers give the indicator of x = z. -/
theorem ladder_test_is_exact : LadderTestIsExact := by
  intro d _ F x z condition entries
  have distance (k) := exists_gap condition (entries k).1 (entries k).2
  have term (k) : -excess F (x k) (z k) - excess F (-x k) (-z k) = -gap (x k) (z k) :=
    (Fp.neg_add ..).symm
  have below (k) {a : Int} (h : a = 0 ∨ a = -1 ∧ x k ≠ z k) : Capped (-gap (x k) (z k)) a := by
    obtain ⟨D, fits, _, same, e⟩ := distance k
    rw [ne_eq, ← same] at h
    exact e ▸ neg_ofUnits (F := F) D ▸ fits.negate.capped (by omega)
  have climbs (t : Fp F) := ladder_spec (x := t) condition (Nat.le_refl F.scale)
  simp only [term, climb_eq condition]
  split
  next same =>
    rw [total_zeros fun k => ?_, (climbs 0).1, Fp.zero_add, relu_one condition]
    obtain ⟨D, -, -, zero, e⟩ := distance k
    rw [e, zero.mpr (congrFun same k), ← zero_eq, Fp.neg_zero]
  next other =>
    obtain ⟨k, differs⟩ := Classical.not_forall.mp (mt funext other)
    have sum : Capped (total d fun k => -gap (x k) (z k)) (-1) := total_eq_addAll (F := F) .. ▸
      capped_addAll (zero_eq (F := F) ▸ fits_zero.capped (Int.le_refl _))
        (List.forall_mem_map.mpr fun k _ => below k (.inl rfl))
        (.inr ⟨_, List.mem_map_of_mem (List.mem_finRange k), below k (.inr ⟨rfl, differs⟩)⟩)
    have one : Capped (1 : Fp F) F.scale :=
      one_units (F := F) ▸ (fits_scale condition).capped (Int.le_refl _)
    exact (((climbs _).2 sum).add_exact one F.representable_zero
      (Int.le_of_eq (Int.add_left_neg _)) (Int.le_refl _)).relu

end Bowsim
