import Bowsim.Proofs.Reals.Enclosures

/-!
# `Fp.exp` rounds the true exponential

It answers only when both ends of an enclosure round alike, or when the argument is 0 or so large
that e > 2 settles the matter.
-/

namespace Bowsim.Fp
open Lean.Grind FloatFormat Reals
attribute [local instance] Semiring.natCast
variable {α : Type} [OrderedField α] {F : FloatFormat} {m one : Nat} {r v : α} {y : Fp F}

/-- An enclosure whose ends round alike gives the rounding. -/
theorem Enclosure.Holds.isRoundingOf {e : Enclosure} (holds : e.Holds (one * r))
    (positive : 0 < one) (down : ofRatio (e.lower * F.scale : Nat) one = y)
    (up : ofRatio (e.upper * F.scale : Nat) one = y) : y.IsRoundingOf r := by
  have scaled := holds.mul (holds_self F.scale)
  rw [Semiring.mul_assoc, CommSemiring.mul_comm (one : α)] at scaled
  exact isRoundingOf_of_ratios positive positive scaled.1 scaled.2 down up

/-- The same for the inverse of what is enclosed. -/
theorem Enclosure.Holds.isRoundingOf_inverse {e : Enclosure} (holds : e.Holds (one * v))
    (inverse : v * r = 1) (nonneg : 0 ≤ r) (positive : 0 < e.lower)
    (down : ofRatio (one * F.scale : Nat) e.upper = y)
    (up : ofRatio (one * F.scale : Nat) e.lower = y) : y.IsRoundingOf r := by
  have scaled {p q : α} (le : p ≤ q) := OrderedRing.mul_le_mul_of_nonneg_left le
    (OrderedRing.mul_nonneg nonneg (OrderedRing.natCast_nonneg (a := F.scale)))
  have cancel : r * F.scale * (one * v) = (one * F.scale : Nat) := by
    rw [Semiring.natCast_mul]
    generalize (one : α) = u, (F.scale : α) = S
    clear scaled down up holds; grind
  have ordered := OrderedRing.le_of_natCast_le_natCast _ _ (Std.le_trans holds.1 holds.2)
  exact isRoundingOf_of_ratios (by omega) positive (cancel ▸ scaled holds.2)
    (cancel ▸ scaled holds.1) down up

/-- From 0 to half a unit, the rounding is 0. -/
theorem isRoundingOf_zero (nonneg : 0 ≤ r) (small : r * F.scale * (2 : Nat) ≤ (1 : Nat)) :
    (0 : Fp F).IsRoundingOf r := by
  refine isRoundingOf_of_ratios (a := 0) Nat.one_pos Nat.two_pos ?_ small zero_eq.symm ?_
  · rw [Semiring.natCast_zero]
    exact OrderedRing.mul_nonneg (OrderedRing.mul_nonneg nonneg OrderedRing.natCast_nonneg)
      OrderedRing.natCast_nonneg
  · rw [ofRatio_eq, zero_eq]
    simp [roundRatio, roundMagnitude, spacing_def, nearestEven]

variable [Complete α]

/-- From the limit on, the rounding is ∞. -/
theorem isRoundingOf_infinity (large : (F.limit : α) ≤ r * F.scale) :
    F.infinity.IsRoundingOf r := by
  have limit : F.Representable F.limit := (TwoPower.two_pow _).representable
  have overflows {n : Nat} (le : F.limit ≤ n) : (ofRatio n 1 : Fp F) = F.infinity :=
    (ofRatio_eq ..).trans <| ofUnits_eq_infinite (F.representable_roundRatio ..)
      (limit.roundRatio_eq ▸ roundRatio_mono Nat.one_pos (Int.ofNat_le.mpr le))
  obtain ⟨n, above⟩ := archimedes (r * F.scale)
  have above := Std.le_of_lt above
  refine isRoundingOf_of_ratios Nat.one_pos Nat.one_pos ?_ ?_ (overflows (Nat.le_refl _))
    (overflows (OrderedRing.le_of_natCast_le_natCast _ n (Std.le_trans large above)))
  all_goals rwa [Semiring.natCast_one, Semiring.mul_one]

variable [HasExp α] [Exponential α]

omit [Complete α] in
theorem two_pow_le_exp : ∀ n : Nat, ((2 ^ n : Nat) : α) ≤ exp (n : α)
  | 0 => by rw [Semiring.natCast_zero, ExpLaws.exp_zero]; exact Std.le_of_eq Semiring.natCast_one
  | n + 1 => by
    have ih := two_pow_le_exp n
    have := ExpLaws.two_mul_exp_le (n : α)
    rw [Nat.pow_succ, Nat.mul_two, Semiring.natCast_add, Semiring.natCast_succ]
    generalize ((2 ^ n : Nat) : α) = P, (n : α) = N at *
    grind

/-- From p + 2^q on, exp v overflows and exp (−v) vanishes. -/
theorem isRoundingOf_exp_of_large (ratio : v * F.scale = m) (large : F.p + 2 ^ F.q ≤ m / F.scale) :
    F.infinity.IsRoundingOf (exp v) ∧ (0 : Fp F).IsRoundingOf (exp (-v)) := by
  have bound {k : Nat} (le : k ≤ F.p + 2 ^ F.q) : ((2 ^ k : Nat) : α) ≤ exp v := by
    refine Std.le_trans (two_pow_le_exp k) (exp_le_exp ?_)
    refine (Field.IsOrdered.mul_le_mul_iff_of_pos_right (cast_pos F.scale_pos)).mp ?_
    rw [ratio, ← Semiring.natCast_mul]
    exact cast_le ((Nat.le_div_iff_mul_le F.scale_pos).mp (Nat.le_trans le large))
  refine ⟨isRoundingOf_infinity ?_, isRoundingOf_zero (exp_nonneg _) ?_⟩
  · have := OrderedRing.mul_le_mul_of_nonneg_left (cast_le (a := 1) F.scale_pos) (exp_nonneg v)
    rw [Semiring.natCast_one, Semiring.mul_one] at this
    exact Std.le_trans (bound (Nat.add_le_add_left (Nat.sub_le ..) _)) this
  · have := Nat.pow_le_pow_right Nat.two_pos (Nat.sub_le F.q 1)
    have := Nat.two_pow_pos F.q
    rw [Semiring.mul_assoc, ← Semiring.natCast_mul, Semiring.natCast_one, ← exp_mul_exp_neg v,
      CommSemiring.mul_comm, scale, ← Nat.pow_succ]
    exact OrderedRing.mul_le_mul_of_nonneg_right (bound (by omega)) (exp_nonneg _)

/-- Whatever the fuel and the precision, a number that `roundExp` gives is right. -/
theorem isRoundingOf_roundExp {a : Int} {halvings : Nat} (ratio : v * F.scale = a.natAbs)
    (small : 2 * a.natAbs ≤ F.scale * 2 ^ halvings) (fuel bits : Nat)
    (number : (roundExp a halvings fuel bits : Fp F) ≠ nan) :
    (roundExp a halvings fuel bits : Fp F).IsRoundingOf (exp (if a < 0 then -v else v)) := by
  induction fuel generalizing bits with
  | zero => exact absurd rfl number
  | succ fuel ih =>
    have positive := Nat.two_pow_pos bits
    have holds := encloseExp_holds positive halvings F.scale_pos ratio small
    have lower := one_le_encloseExp (a := a.natAbs) positive halvings F.scale
    revert number
    by_cases negative : a < 0 <;>
      simp only [roundExp, negative, if_true, if_false] at ih ⊢ <;> split
    next same =>
      exact fun _ => holds.isRoundingOf_inverse (exp_mul_exp_neg v) (exp_nonneg _) (by omega)
        same.symm rfl
    next => exact ih _
    next same => exact fun _ => holds.isRoundingOf positive rfl same.symm
    next => exact ih _

omit [Complete α] [HasExp α] [Exponential α] in
/-- A finite float is plus or minus its magnitude. -/
theorem exists_magnitude (a : Int) (valid) : ∃ v : α,
    v * F.scale = a.natAbs ∧ ofRat α (finite a valid : Fp F).exact = if a < 0 then -v else v := by
  refine ⟨_, exact_mul_scale (F := F) (a := a.natAbs) (by simpa using valid), ?_⟩
  simp only [exact]
  split
  · rw [← ofRat_neg, Rat.neg_mkRat]; congr 2; omega
  · congr 2; omega

theorem isRoundingOf_exp {x : Fp F} (finite : x.IsFinite) (number : x.exp ≠ nan) :
    x.exp.IsRoundingOf (exp (ofRat α x.exact)) := by
  obtain ⟨a, valid, rfl⟩ := finite.eq_finite
  obtain ⟨v, ratio, value⟩ := exists_magnitude (α := α) (F := F) a valid
  revert number
  simp only [Fp.exp]
  split
  next zero =>
    subst zero
    rw [exact, Rat.zero_mkRat, ofRat_ofNat, ExpLaws.exp_zero, ← ofRat_ofNat (α := α) 1]
    exact fun _ => isRoundingOf_round 1
  rw [value]
  split
  next large =>
    have ⟨overflows, vanishes⟩ := isRoundingOf_exp_of_large ratio large
    split <;> exact fun _ => by assumption
  refine isRoundingOf_roundExp ratio ?_ _ _
  have := (Nat.div_lt_iff_lt_mul F.scale_pos).mp (Nat.lt_log2_self (n := a.natAbs / F.scale))
  rw [Nat.pow_succ _ (_ + 1), ← Nat.mul_assoc, Nat.mul_comm F.scale]
  omega

/-- `Fp.exp` needs no enclosure at 0, nor from p + 2^q on in either direction. -/
theorem exp_ne_nan_of_far {x : Fp F} (number : x ≠ nan)
    (far : x.place = 0 ∨ F.p + 2 ^ F.q ≤ x.place.natAbs / F.scale) : x.exp ≠ nan := by
  have zero : (0 : Fp F) ≠ nan := ofUnits_ne_nan
  rcases x with _ | ⟨_ | _⟩ | _
  · simp only [Fp.exp]
    split
    · exact ofUnits_ne_nan
    · simp only [place] at far
      rw [if_pos (far.resolve_left ‹_›)]
      split; exact zero; nofun
  · nofun
  · exact zero
  · exact number

end Bowsim.Fp
