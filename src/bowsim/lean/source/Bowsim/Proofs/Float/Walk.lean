import Bowsim.Proofs.Float.Nearest

/-!
# Adding the same number again and again

Still on the grid of integers without overflow. With g a power of two and g ≤ x < 2g, each addition
of x advances a sum by at least g while it is within 2P·g of zero. If x > g it also advances by 2g
from there to 4P·g. Farther out, the sum is stuck.
-/

namespace Bowsim.FloatFormat
variable (F : FloatFormat)

/-- The rounded sum of `s` and `x`. -/
def advance (x s : Int) : Int := F.roundRatio (s + x) 1

/-- The rounded sum of `z` and then `n` copies of `x`. -/
def walk (x z : Int) : (n : Nat) → Int
  | 0 => z
  | n + 1 => F.advance x (walk x z n)

theorem representable_advance (x s : Int) : F.Representable (F.advance x s) :=
  F.representable_roundRatio ..

theorem walk_add (x z : Int) (m n : Nat) : F.walk x z (m + n) = F.walk x (F.walk x z m) n := by
  induction n with
  | zero => rfl
  | succ n ih => exact congrArg (F.advance x) ih

variable {F} {c g h s t x z : Int} {m n : Nat}

theorem Representable.walk (hz : F.Representable z) : ∀ n, F.Representable (F.walk x z n)
  | 0 => hz
  | _ + 1 => F.representable_advance ..

theorem le_advance (hc : F.Representable c) (le : c ≤ s + x) : c ≤ F.advance x s :=
  hc.roundRatio_eq ▸ roundRatio_mono Nat.one_pos le

theorem advance_le (hc : F.Representable c) (le : s + x ≤ c) : F.advance x s ≤ c :=
  hc.roundRatio_eq ▸ roundRatio_mono Nat.one_pos le

theorem advance_mono (le : s ≤ z) : F.advance x s ≤ F.advance x z :=
  roundRatio_mono Nat.one_pos (by omega)

/-- A greater start gives a greater sum. -/
theorem walk_mono (le : s ≤ z) : ∀ n, F.walk x s n ≤ F.walk x z n
  | 0 => le
  | n + 1 => advance_mono (walk_mono le n)

/-- More copies give a greater sum. -/
theorem walk_le_walk (hz : F.Representable z) (nonneg : 0 ≤ x) (le : m ≤ n) :
    F.walk x z m ≤ F.walk x z n := by
  induction le with
  | refl => exact Int.le_refl _
  | step _ ih => exact Int.le_trans ih (le_advance (hz.walk _) (by omega))

theorem walk_of_stuck (stuck : F.advance x z = z) : ∀ n, F.walk x z n = z
  | 0 => rfl
  | n + 1 => by rw [walk, walk_of_stuck stuck n, stuck]

/-- A sum that is stuck stays as it is. -/
theorem walk_eq_of_stuck (stuck : F.advance x (F.walk x z m) = F.walk x z m) (le : m ≤ n) :
    F.walk x z n = F.walk x z m := by
  rw [← Nat.add_sub_cancel' le, walk_add, walk_of_stuck stuck]

/-- Within 2P·g of zero, each addition gains at least g. -/
theorem walk_single_steps (power : TwoPower g) (large : g ≤ x) (lower : -(2 * F.binade) ≤ t)
    (upper : t + n ≤ 2 * F.binade) : (t + n) * g ≤ F.walk x (t * g) n := by
  induction n with
  | zero => simp [walk]
  | succ n ih =>
    have := ih (by omega)
    exact le_advance (representable_mul power (by omega)) (by grind)

/-- Where floats are `h` apart, adding more than half of `h` gains `h`. -/
theorem walk_full_steps (power : TwoPower h) (large : h < 2 * x)
    (range : F.binade ≤ t ∧ t + n ≤ 2 * F.binade ∨ -(2 * F.binade) ≤ t ∧ t + n ≤ -F.binade) :
    (t + n) * h ≤ F.walk x (t * h) n := by
  induction n with
  | zero => simp [walk]
  | succ n ih =>
    have ih := ih (by omega)
    have positive := power.pos
    have here : F.Representable ((t + n) * h) := representable_mul power (by omega)
    have next : F.Representable ((t + n + 1) * h) := representable_mul power (by omega)
    have coarse : F.Coarse h ((t + n) * h) := by
      rw [Coarse, ← Int.neg_mul, Int.mul_le_mul_right positive, Int.mul_lt_mul_right positive]
      omega
    have moves : (t + n) * h < F.walk x (t * h) (n + 1) :=
      lt_roundRatio Nat.one_pos next (by grind) (by grind)
    have := coarse.add_le power here (F.representable_advance ..) moves
    grind [walk]

/-- Where floats are `h` apart, adding less than half of `h` changes nothing. -/
theorem Coarse.stuck (coarse : F.Coarse h s) (power : TwoPower h) (hs : F.Representable s)
    (nonneg : 0 ≤ x) (small : 2 * x < h) : F.advance x s = s := by
  have : s ≤ F.advance x s := le_advance hs (by omega)
  have := coarse.add_le power hs (F.representable_advance x s)
  have : F.advance x s < s + h := roundRatio_lt Nat.one_pos hs (by omega) (by omega)
  omega

/-- Where floats are 2g apart, adding g changes nothing, or is a tie that gains 2g and ends even. -/
theorem Coarse.tie (bits : 1 ≤ F.p) (coarse : F.Coarse (2 * g) s) (power : TwoPower g)
    (hs : F.Representable s) :
    F.advance g s = s ∨ F.advance g s = s + 2 * g ∧ F.EvenMantissa (F.advance g s) := by
  have positive := power.pos
  have : s ≤ F.advance g s := le_advance hs (by omega)
  have := coarse.add_le power.double hs (F.representable_advance g s)
  have beats : F.Beats (s + g) 1 (F.advance g s) s := roundRatio_beats _ Nat.one_pos hs
  have ⟨near, tie⟩ := beats
  by_cases same : F.advance g s = s
  · exact .inl same
  · exact .inr ⟨by omega, tie (by omega) same bits⟩

/-- Two such ties cannot follow each other, as neighbours are not both even. -/
theorem Coarse.stuck_of_even (bits : 1 ≤ F.p) (coarse : F.Coarse (2 * g) s) (power : TwoPower g)
    (hs : F.Representable s) (even : F.EvenMantissa s) : F.advance g s = s := by
  refine (coarse.tie bits power hs).resolve_right fun ⟨gain, even'⟩ => ?_
  have positive := power.pos
  have edge := coarse.add_le power.double hs (F.twoPower_binade.mul power.double).representable.neg
  unfold Coarse at coarse
  have := add_le_of_dvd (even.dvd power.double (by omega)) (even'.dvd power.double (by omega))
  omega

/-- A sum that is ahead of the multiples of g stays ahead, if x > g: its lead, at least the spacing
at k·g, is at least half of the spacing at (k + 1)·g. -/
theorem advance_keeps_lead (power : TwoPower g) (large : g < x) (hs : F.Representable s)
    (lower : 1 ≤ t) (upper : t < 2 * F.binade) (lead : t * g < s) :
    (t + 1) * g < F.advance x s := by
  have positive := power.pos
  have here : F.Representable (t * g) := representable_mul power (by omega)
  have next : F.Representable ((t + 1) * g) := representable_mul power (by omega)
  have := Int.mul_le_mul_of_nonneg_right lower (Int.le_of_lt positive)
  rw [Int.add_mul, Int.one_mul] at *
  have nonneg : 0 ≤ t * g + g := by omega
  have coarse := spacing_eq_one_or_le (F := F) nonneg
  have enough : F.spacing (t * g + g).natAbs ≤ 2 * (s - t * g) := by
    rcases (F.twoPower_spacing (t * g + g).natAbs).one_or_double with one | ⟨h, half, double⟩
    · omega
    rw [double, Int.mul_left_comm] at coarse
    have := Coarse.add_le (.inl (by omega)) half here hs lead
    omega
  have := F.spacing_pos (t * g + g).natAbs
  exact lt_roundRatio Nat.one_pos (next.add_spacing nonneg) (by omega) (by omega)

/-- If x > g, then n copies of x sum to more than n·g, for 1 ≤ n ≤ 2P. -/
theorem walk_leads (power : TwoPower g) (hx : F.Representable x) (large : g < x) (lower : 1 ≤ n)
    (upper : n ≤ 2 * F.binade) : n * g < F.walk x 0 n := by
  induction lower with
  | refl => simpa [walk, advance, hx.roundRatio_eq] using large
  | @step n lower ih =>
    have lower : 1 ≤ n := lower
    exact advance_keeps_lead power large (F.representable_zero.walk n) (by omega) (by omega)
      (ih (by omega))

/-- If x > g, then 3P − 1 copies of x sum to at least 4P·g: the lead saves one addition. -/
theorem walk_climbs (power : TwoPower g) (hx : F.Representable x) (large : g < x) :
    2 * F.binade * (2 * g) ≤ F.walk x 0 (3 * F.binade - 1) := by
  have := F.binade_pos
  have lead := walk_leads (n := 2 * F.binade - 1) power hx large (by omega) (by omega)
  have cell := (F.representable_zero.walk (x := x) (2 * F.binade - 1)).le_or_le
    (t := (2 * F.binade - 1 : Nat)) power (by omega)
  have half : F.binade * (2 * g) ≤ F.walk x 0 (2 * F.binade - 1) := by
    rw [show ((2 * F.binade - 1 : Nat) : Int) = 2 * F.binade - 1 by omega] at lead cell
    grind
  have rest := walk_full_steps (F := F) (x := x) (t := F.binade) (n := F.binade) power.double
    (by omega) (by omega)
  rw [show 3 * F.binade - 1 = 2 * F.binade - 1 + F.binade by omega, walk_add, Int.two_mul F.binade]
  exact Int.le_trans rest (walk_mono half _)

/-- If x > g, then 3P copies of x carry −4P·g to zero or beyond. -/
theorem walk_returns (power : TwoPower g) (large : g < x) :
    0 ≤ F.walk x (-(2 * F.binade) * (2 * g)) (3 * F.binade) := by
  have first := walk_full_steps (F := F) (x := x) (t := -(2 * F.binade)) (n := F.binade)
    power.double (by omega) (by omega)
  have second := walk_single_steps (F := F) (x := x) (t := -(2 * F.binade)) (n := 2 * F.binade)
    power (by omega) (by omega) (by omega)
  rw [show 3 * F.binade = F.binade + 2 * F.binade by omega, walk_add]
  exact Int.le_trans (by grind) (Int.le_trans second (walk_mono (by grind) _))

end Bowsim.FloatFormat
