import Bowsim.Proofs.Float.Walk

/-!
# Where repeated addition stops

Every positive float x has a *ceiling*, a power of two at which sums of copies of x stop: 2P·x if x
is a power of two, and otherwise 4P·g, for the power of two g just below x. The paper treats
overflow by cases of its own; here it is left to the end, where it only cuts the sums off.
-/

namespace Bowsim.FloatFormat
variable {F : FloatFormat} {g x z top : Int}

/-- Repeated addition of `x` stops at `top`. -/
structure IsCeiling (F : FloatFormat) (x top : Int) : Prop where
  /-- The ceiling is a power of two. -/
  power : TwoPower top
  /-- It is at most 4P·x. -/
  le : top ≤ 4 * (F.binade * x)
  /-- Adding `x` does not change it. -/
  stuck : F.advance x top = top
  /-- 3P − 1 copies of `x` reach it. -/
  reached : top ≤ F.walk x 0 (3 * F.binade - 1)
  /-- A start above it moves at most once, and to its neighbour. -/
  above {z : Int} : F.Representable z → top ≤ z → F.advance x (F.advance x z) = F.advance x z ∧
    ∀ y, F.Representable y → z < y → F.advance x z ≤ y
  /-- Any start moves at most once, or is no longer negative after 3P additions. -/
  below {z : Int} : F.Representable z →
    F.advance x (F.advance x z) = F.advance x z ∨ 0 ≤ F.walk x z (3 * F.binade)

/-- Strictly between g and 2g, the ceiling is 4P·g. -/
theorem isCeiling_of_lt (power : TwoPower g) (hx : F.Representable x) (lower : g < x)
    (upper : x < 2 * g) : F.IsCeiling x (F.binade * (2 * (2 * g))) := by
  have top := F.twoPower_binade.mul power.double.double
  have stuck {z} (hz : F.Representable z) (coarse : F.Coarse (2 * (2 * g)) z) :=
    coarse.stuck (x := x) power.double.double hz (by omega) (by omega)
  refine ⟨top, ?_, stuck top.representable (.inl (Int.le_refl _)), ?_, ?_, ?_⟩
  · have := Int.mul_le_mul_of_nonneg_left (Int.le_of_lt lower) (Int.natCast_nonneg F.binade)
    grind
  · exact Int.le_trans (by grind) (walk_climbs power hx lower)
  · intro z hz high
    simp only [stuck hz (.inl high), true_and]
    omega
  · intro z hz
    by_cases low : z < -(F.binade * (2 * (2 * g)))
    · simp only [stuck hz (.inr low), true_or]
    · exact .inr (Int.le_trans (walk_returns power lower) (walk_mono (by grind) _))

/-- The ceiling of a power of two g is 2P·g, where adding g is a tie. -/
theorem isCeiling_of_twoPower (bits : 1 ≤ F.p) (power : TwoPower g) :
    F.IsCeiling g (F.binade * (2 * g)) := by
  have positive := power.pos
  have some := F.binade_pos
  have top := F.twoPower_binade.mul power.double
  have once {z} (hz : F.Representable z) (first : F.Coarse (2 * g) z)
      (second : F.Coarse (2 * g) (F.advance g z)) :
      F.advance g (F.advance g z) = F.advance g z := by
    rcases first.tie bits power hz with same | ⟨_, even⟩
    · simp only [same]
    · exact second.stuck_of_even bits power (F.representable_advance ..) even
  have steps (t : Int) := walk_single_steps (F := F) (t := t) (n := 2 * F.binade) power
    (Int.le_refl g)
  refine ⟨top, by have := top.pos; grind, ?_, ?_, ?_, ?_⟩
  · refine Coarse.stuck_of_even bits (.inl (Int.le_refl _)) power top.representable ?_
    obtain ⟨k, rfl⟩ := power
    exact cast (by congr 1; grind) (evenMantissa_mul bits (Nat.dvd_mul_right ..) (Nat.le_refl _) k)
  · have := steps 0 (by omega) (by omega)
    have := walk_le_walk (x := g) (m := 2 * F.binade) (n := 3 * F.binade - 1) F.representable_zero
    grind
  · intro z hz high
    have coarse : F.Coarse (2 * g) z := .inl high
    refine ⟨once hz coarse (.inl (le_advance top.representable (by omega))), fun y hy less => ?_⟩
    exact advance_le hy (by have := coarse.add_le power.double hz hy less; omega)
  · intro z hz
    have : z ≤ F.advance g z := le_advance hz (by omega)
    by_cases low : F.advance g z < -(F.binade * (2 * g))
    · exact .inl (once hz (.inr (by omega)) (.inr low))
    refine .inr (Int.le_trans ?_ (walk_le_walk (m := 1 + 2 * F.binade) hz (by omega) (by omega)))
    have returns := steps (-(2 * F.binade)) (by omega) (by omega)
    rw [walk_add]
    exact Int.le_trans (by grind) (Int.le_trans returns (walk_mono (by simp only [walk]; grind) _))

/-- Every positive float has a ceiling. -/
theorem exists_isCeiling (bits : 1 ≤ F.p) (hx : F.Representable x) (positive : 0 < x) :
    ∃ top, F.IsCeiling x top := by
  obtain ⟨g, power, lower, upper⟩ := TwoPower.exists_le_lt positive
  by_cases same : g = x
  · exact ⟨_, same ▸ isCeiling_of_twoPower bits power⟩
  · exact ⟨_, isCeiling_of_lt power hx (by omega) upper⟩

namespace IsCeiling

/-- From a start between zero and the ceiling, 3P − 1 additions end at the ceiling. -/
theorem walk_eq (ceiling : F.IsCeiling x top) (lower : 0 ≤ z) (upper : z ≤ top) :
    F.walk x z (3 * F.binade - 1) = top :=
  Int.le_antisymm (walk_of_stuck ceiling.stuck _ ▸ walk_mono upper _)
    (Int.le_trans ceiling.reached (walk_mono lower _))

/-- From a start above the ceiling, only the first addition counts. -/
theorem walk_eq_advance (ceiling : F.IsCeiling x top) (hz : F.Representable z) (high : top ≤ z) :
    F.walk x z (3 * F.binade - 1) = F.advance x z :=
  walk_eq_of_stuck (m := 1) (ceiling.above hz high).1 (by have := F.binade_pos; omega)

/-- From a start that is not negative, the sum is stuck after 3P − 1 additions. -/
theorem stuck_of_nonneg (ceiling : F.IsCeiling x top) (hz : F.Representable z) (nonneg : 0 ≤ z) :
    F.advance x (F.walk x z (3 * F.binade - 1)) = F.walk x z (3 * F.binade - 1) := by
  rcases Int.le_total z top with low | high
  · rw [ceiling.walk_eq nonneg low, ceiling.stuck]
  · rw [ceiling.walk_eq_advance hz high, (ceiling.above hz high).1]

/-- From any start, the sum is stuck after 6P − 1 additions. -/
theorem stuck_of_any (ceiling : F.IsCeiling x top) (hz : F.Representable z) :
    F.advance x (F.walk x z (6 * F.binade - 1)) = F.walk x z (6 * F.binade - 1) := by
  have := F.binade_pos
  rcases ceiling.below hz with once | returned
  · rw [walk_eq_of_stuck (m := 1) once (by omega)]
    exact once
  · rw [show 6 * F.binade - 1 = 3 * F.binade + (3 * F.binade - 1) by omega, walk_add]
    exact ceiling.stuck_of_nonneg (hz.walk _) returned

end IsCeiling
end Bowsim.FloatFormat
