import Bowsim.Proofs.Float.One
import Bowsim.Proofs.Float.Saturation

/-!
# Adding a constant loses information

Lemma 6 of "On the Expressive Power of Floating-Point Transformers". A large constant swallows ω.
Copies of a small one climb to a finite ceiling, and the last sum before the ceiling collides with
the ceiling itself.
-/

namespace Bowsim.Fp
open FloatFormat
variable {F : FloatFormat} {a top : Int} {z : Fp F}

/-- Adding `z` sends two different finite floats to the same value. -/
def Collides (z : Fp F) : Prop := ∃ x y : Fp F, x.IsFinite ∧ y.IsFinite ∧ x ≠ y ∧ x + z = y + z

theorem collides_of_advance_eq {s t : Int} (ha : Fits F a) (hs : Fits F s) (ht : Fits F t)
    (different : s ≠ t) (same : F.advance a s = F.advance a t) : Collides (ofUnits a : Fp F) := by
  refine ⟨_, _, hs.isFinite, ht.isFinite, fun equal => different ?_, ?_⟩
  · rw [← hs.place_eq, equal, ht.place_eq]
  · rw [hs.add_eq ha, ht.add_eq ha]
    exact (ofRatio_eq ..).trans ((congrArg ofUnits same).trans (ofRatio_eq ..).symm)

theorem fits_one (condition : F.Condition1) : Fits F 1 := by
  have := condition.le_limit
  have := Nat.mul_pos F.binade_pos F.scale_pos
  exact ⟨(TwoPower.two_pow 0).representable, by omega⟩

/-- From 4P units on, 0 ⊕ z = ω ⊕ z. -/
theorem collides_of_large (condition : F.Condition1) (ha : Fits F a) (large : F.binade * 4 ≤ a) :
    Collides (ofUnits a : Fp F) := by
  have stuck := Coarse.stuck (x := 1) (.inl large) (.two_pow 2) ha.1 (by decide) (by decide)
  refine collides_of_advance_eq ha fits_zero (fits_one condition) (by decide) ?_
  rw [advance, advance, Int.zero_add, ha.1.roundRatio_eq, Int.add_comm]
  exact stuck.symm

/-- A walk from 0 that reaches a finite ceiling has a last step. -/
theorem collides_of_ceiling (ha : Fits F a) (positive : 0 < a) (ceiling : F.IsCeiling a top)
    (finite : top < F.limit) : Collides (ofUnits a : Fp F) := by
  have above := ceiling.power.pos
  suffices ∀ n, F.walk a 0 n = top → Collides (ofUnits a : Fp F) from
    this _ (ceiling.walk_eq (Int.le_refl 0) (by omega))
  intro n reached
  induction n with
  | zero => exact absurd reached (Int.ne_of_lt above)
  | succ n ih =>
    by_cases earlier : F.walk a 0 n = top
    · exact ih earlier
    have rises {m n} := walk_le_walk (x := a) (m := m) (n := n) F.representable_zero (by omega)
    have lower : 0 ≤ F.walk a 0 n := rises (Nat.zero_le n)
    have upper := rises (Nat.le_add_right n 1)
    exact collides_of_advance_eq ha ⟨F.representable_zero.walk n, by omega⟩
      ⟨ceiling.power.representable, by omega⟩ earlier (reached.trans ceiling.stuck.symm)

/-- Below 4P units, the ceiling is less than 16P², which is finite. -/
theorem ceiling_lt_limit (condition : F.Condition1) (ceiling : F.IsCeiling a top)
    (small : a < F.binade * 4) : top < F.limit := by
  obtain ⟨h, power, double⟩ := condition.exists_half_epsilon
  have positive := Int.natCast_pos.mpr F.binade_pos
  have two := Int.mul_le_mul_of_nonneg_left (show 2 ≤ F.epsilon by have := power.pos; omega)
    (Int.le_of_lt positive)
  have := Int.mul_lt_mul_of_pos_left
    (show a < 2 * F.scale by have := condition.scale_eq; omega) positive
  have := condition.le_limit
  have := ceiling.le
  grind

/-- **Lemma 6**: for any z but 0, x ↦ x ⊕ z is not injective on the finite floats. -/
theorem collides_of_ne_zero (condition : F.Condition1) (nonzero : z ≠ 0) : Collides z := by
  induction z using sign_cases with
  | zero => exact absurd rfl nonzero
  | special z special =>
    refine ⟨finite 0 fits_zero, finite 1 (fits_one condition), isFinite_finite _, isFinite_finite _,
      nofun, ?_⟩
    cases z <;> first | rfl | exact absurd (isFinite_finite _) special
  | symmetric z ih =>
    obtain ⟨x, y, hx, hy, different, same⟩ := ih (by rwa [Ne, ← Fp.neg_zero, Fp.neg_inj])
    refine ⟨-x, -y, isFinite_neg.mpr hx, isFinite_neg.mpr hy, mt Fp.neg_inj.mp different, ?_⟩
    simpa only [Fp.neg_add, Fp.neg_neg] using congrArg (-·) same
  | positive a ha positive =>
    by_cases large : F.binade * 4 ≤ a
    · exact collides_of_large condition ha large
    obtain ⟨top, ceiling⟩ := exists_isCeiling condition.bits ha.1 positive
    exact collides_of_ceiling ha positive ceiling (ceiling_lt_limit condition ceiling (by omega))

end Bowsim.Fp
