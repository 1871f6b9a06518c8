import Bowsim.Proofs.Float.Grid

/-!
# Rounding to the grid

`roundRatio a b` is a float nearest to a / b, and an even one if there are two. Nothing else about
it is used afterwards. Distances are multiplied by `b`, to stay within the integers.
-/

namespace Bowsim.FloatFormat
variable (F : FloatFormat)

/-- a / b rounded to the grid, if the exponent has no upper bound. -/
def roundRatio (a : Int) (b : Nat) : Int :=
  if a < 0 then -(F.roundMagnitude a.natAbs b : Int) else F.roundMagnitude a.natAbs b

/-- `r` is no farther from a / b than `y` is; and if it is as far, yet is not `y`, it is even. -/
def Beats (a : Int) (b : Nat) (r y : Int) : Prop :=
  (a - r * b).natAbs ≤ (a - y * b).natAbs ∧
    ((a - r * b).natAbs = (a - y * b).natAbs → r ≠ y → 1 ≤ F.p → F.EvenMantissa r)

theorem representable_roundRatio (a : Int) (b : Nat) : F.Representable (F.roundRatio a b) := by
  unfold roundRatio
  split <;> simpa [Representable] using F.onGrid_roundMagnitude ..

theorem roundMagnitude_zero (b : Nat) : F.roundMagnitude 0 b = 0 := by
  simp [roundMagnitude, nearestEven]

theorem roundRatio_neg (a : Int) (b : Nat) : F.roundRatio (-a) b = -F.roundRatio a b := by
  by_cases zero : a = 0
  · simp [zero, roundRatio, roundMagnitude_zero]
  · simp only [roundRatio, Int.natAbs_neg]
    omega

/-- `nearestEven` picks the nearer end of the cell that holds a / b, and the even one at a tie. -/
theorem nearestEven_cases (a b : Nat) :
    (nearestEven a b = a / b ∧ 2 * (a % b) ≤ b ∧ (2 * (a % b) = b → 2 ∣ a / b)) ∨
    (nearestEven a b = a / b + 1 ∧ b ≤ 2 * (a % b) ∧ (2 * (a % b) = b → 2 ∣ a / b + 1)) := by
  unfold nearestEven
  split <;> omega

/-- Cancelling a factor does not change the rounding. -/
theorem roundRatio_mul (a : Int) (b : Nat) {k : Nat} (positive : 0 < k) :
    F.roundRatio (a * k) (b * k) = F.roundRatio a b := by
  have even (m d : Nat) : nearestEven (m * k) (d * k) = nearestEven m d := by
    have := Nat.mul_lt_mul_right positive (b := d) (c := 2 * (m % d))
    have := Nat.mul_lt_mul_right positive (c := d) (b := 2 * (m % d))
    simp only [nearestEven, Nat.mul_div_mul_right _ _ positive, Nat.mul_mod_mul_right,
      Nat.mul_assoc] at *
    split <;> split <;> omega
  have sign : a * k < 0 ↔ a < 0 := by
    simpa using Int.mul_lt_mul_right (b := a) (c := 0) (Int.natCast_pos.mpr positive)
  simp only [roundRatio, roundMagnitude, sign, Int.natAbs_mul, Int.natAbs_natCast,
    Nat.mul_div_mul_right _ _ positive, Nat.mul_right_comm b k, even]

variable {F} {a c d g t y : Int} {b : Nat}

/-- To beat `y`, be nearer than it; or be as near, and be even unless you are `y`. -/
theorem beats_of {r : Int} (positive : 0 < b)
    (near : r * b = y * b ∨ r * b < y * b ∧ 2 * a ≤ r * b + y * b ∨
      y * b < r * b ∧ r * b + y * b ≤ 2 * a)
    (tie : r * b ≠ y * b → 2 * a = r * b + y * b → 1 ≤ F.p → F.EvenMantissa r) :
    F.Beats a b r y := by
  refine ⟨by omega, fun same other => ?_⟩
  have other := mt (Int.eq_of_mul_eq_mul_right (a := b) (by omega)) other
  exact tie other (by have := Int.natAbs_eq_natAbs_iff.mp same; omega)

/-- If no float lies strictly inside the cell of width `s` that holds a / b, the end that
`nearestEven` picks beats them all. -/
theorem nearestEven_beats {a s : Nat} (positive : 0 < b) (wide : 0 < s)
    (outside : y ≤ (a / (b * s) : Nat) * s ∨ (a / (b * s) : Nat) * s + s ≤ y)
    (even : ∀ t, 2 ∣ t → t ≤ a / (b * s) + 1 → 1 ≤ F.p → F.EvenMantissa (t * s : Nat)) :
    F.Beats a b (nearestEven a (b * s) * s : Nat) y := by
  have remainder := Nat.mod_lt a (Nat.mul_pos positive wide)
  have split := Nat.div_add_mod a (b * s)
  have choice := nearestEven_cases a (b * s)
  generalize a / (b * s) = t at *
  generalize a % (b * s) = r at *
  have cell : (a : Int) = t * s * b + r := by rw [← split]; push_cast; ac_rfl
  have width : ((b * s : Nat) : Int) = s * b := by rw [Nat.mul_comm, Int.natCast_mul]
  have scaled {u v : Int} (le : u ≤ v) := Int.mul_le_mul_of_nonneg_right le (Int.natCast_nonneg b)
  replace outside := outside.imp scaled scaled
  rw [Int.add_mul] at outside
  clear split
  rcases choice with ⟨chosen, near, tie⟩ | ⟨chosen, near, tie⟩ <;> rw [chosen]
  all_goals
    refine beats_of positive ?_ fun other middle => even _ (tie ?_) (by omega) <;>
      simp only [Int.natCast_mul, Int.natCast_succ, Int.add_mul, Int.one_mul] at * <;> omega

theorem roundMagnitude_beats (a : Nat) (positive : 0 < b) (hy : F.Representable y) :
    F.Beats a b (F.roundMagnitude a b) y := by
  have upper := (Nat.div_lt_iff_lt_mul (F.spacing_pos _)).mpr (F.lt_mul_spacing (a / b))
  have lower := (F.mul_spacing_le (a / b)).imp_right (Nat.le_div_iff_mul_le (F.spacing_pos _)).mpr
  rw [Nat.div_div_eq_div_mul] at upper lower
  exact nearestEven_beats positive (F.spacing_pos _)
    (hy.le_or_le (F.twoPower_spacing _) (lower.imp (congrArg _) Int.ofNat_le.mpr))
    fun _ even small bits => evenMantissa_mul bits even (Nat.le_trans small upper) _

theorem Beats.neg {r : Int} (beats : F.Beats a b r y) : F.Beats (-a) b (-r) (-y) := by
  have flip (u : Int) : (-a - -u * b).natAbs = (a - u * b).natAbs := by
    rw [Int.neg_mul]
    exact Int.natAbs_eq_natAbs_iff.mpr (.inr (by omega))
  simpa only [Beats, flip, EvenMantissa, Int.natAbs_neg, Ne, Int.neg_inj] using beats

/-- Rounding beats every float. -/
theorem roundRatio_beats (a : Int) (positive : 0 < b) (hy : F.Representable y) :
    F.Beats a b (F.roundRatio a b) y := by
  unfold roundRatio
  split
  · simpa only [show -(a.natAbs : Int) = a by omega, Int.neg_neg] using
      (roundMagnitude_beats a.natAbs positive hy.neg).neg
  · simpa only [show (a.natAbs : Int) = a by omega] using roundMagnitude_beats a.natAbs positive hy

/-- If rounding passes over a float `y`, then a / b is at or past their middle; at it, the rounding
is even. -/
theorem middle_le_of_lt (positive : 0 < b) (hy : F.Representable y) (less : y < F.roundRatio a b) :
    y * b + F.roundRatio a b * b ≤ 2 * a ∧
      (y * b + F.roundRatio a b * b = 2 * a → 1 ≤ F.p → F.EvenMantissa (F.roundRatio a b)) := by
  have ⟨near, tie⟩ := roundRatio_beats a positive hy
  have := Int.mul_lt_mul_of_pos_right less (Int.natCast_pos.mpr positive)
  exact ⟨by omega, fun middle =>
    tie (Int.natAbs_eq_natAbs_iff.mpr (.inr (by clear near; omega))) (Int.ne_of_gt less)⟩

/-- The same, if rounding stays below `y`. -/
theorem le_middle_of_lt (positive : 0 < b) (hy : F.Representable y) (less : F.roundRatio a b < y) :
    2 * a ≤ y * b + F.roundRatio a b * b ∧
      (y * b + F.roundRatio a b * b = 2 * a → 1 ≤ F.p → F.EvenMantissa (F.roundRatio a b)) := by
  have ⟨near, tie⟩ := middle_le_of_lt (a := -a) positive hy.neg (by rw [roundRatio_neg]; omega)
  simp only [roundRatio_neg, Int.neg_mul, EvenMantissa, Int.natAbs_neg] at near tie
  exact ⟨by omega, fun middle => tie (by omega)⟩

/-- Past the middle of `c` and a greater float, rounding gives more than `c`. -/
theorem lt_roundRatio (positive : 0 < b) (hd : F.Representable d) (less : c < d)
    (past : c * b + d * b < 2 * a) : c < F.roundRatio a b := by
  have := (roundRatio_beats a positive hd).1
  have := Int.mul_lt_mul_of_pos_right less (Int.natCast_pos.mpr positive)
  exact Int.lt_of_mul_lt_mul_right (by omega) (Int.natCast_nonneg b)

/-- Short of the middle of `d` and a smaller float, rounding gives less than `d`. -/
theorem roundRatio_lt (positive : 0 < b) (hc : F.Representable c) (less : c < d)
    (short : 2 * a < c * b + d * b) : F.roundRatio a b < d := by
  have := lt_roundRatio (a := -a) (c := -d) positive hc.neg (by omega) (by grind)
  rw [roundRatio_neg] at this
  omega

/-- Rounding is monotone. -/
theorem roundRatio_mono (positive : 0 < b) (le : a ≤ c) : F.roundRatio a b ≤ F.roundRatio c b := by
  by_cases same : a = c
  · exact same ▸ Int.le_refl _
  refine Int.not_lt.mp fun less => ?_
  have := (middle_le_of_lt positive (F.representable_roundRatio c b) less).1
  have := (le_middle_of_lt positive (F.representable_roundRatio a b) less).1
  omega

/-- Rounding leaves a float alone. -/
theorem Representable.roundRatio_eq (ha : F.Representable a) : F.roundRatio a 1 = a := by
  have := (roundRatio_beats a Nat.one_pos ha).1
  omega

/-- Within half a step above `t * g`, rounding gives no more than it; at the tie if `t` is even. -/
theorem roundRatio_le_mul (bits : 1 ≤ F.p) (positive : 0 < b) (power : TwoPower g)
    (lower : F.binade ≤ t) (upper : t ≤ 2 * F.binade)
    (near : 2 * a + t % 2 ≤ 2 * (t * g * b) + g * b) : F.roundRatio a b ≤ t * g := by
  have here : F.Representable (t * g) := representable_mul power (by omega)
  refine ((F.representable_roundRatio a b).le_or_le power (.inr lower)).resolve_right fun far => ?_
  have step := Int.mul_pos power.pos (Int.natCast_pos.mpr positive)
  have scaled := Int.mul_le_mul_of_nonneg_right far (Int.natCast_nonneg b)
  have large := Int.mul_le_mul_of_nonneg_right lower (Int.le_of_lt power.pos)
  have := power.pos
  rw [Int.add_mul] at scaled
  have ⟨nearest, tie⟩ := middle_le_of_lt (a := a) positive here (by omega)
  have next : F.roundRatio a b = (t + 1) * g :=
    Int.eq_of_mul_eq_mul_right (a := b) (by omega) (by simp only [Int.add_mul, Int.one_mul]; omega)
  have even := (tie (by omega) bits).dvd power (by omega)
  rw [next, Int.mul_dvd_mul_iff_right (by omega)] at even
  omega

/-- Within half a step below `t * g`, rounding gives no less than it; at the tie if `t` is even. -/
theorem mul_le_roundRatio (bits : 1 ≤ F.p) (positive : 0 < b) (power : TwoPower g)
    (lower : F.binade < t) (upper : t ≤ 2 * F.binade)
    (near : 2 * (t * g * b) + t % 2 ≤ 2 * a + g * b) : t * g ≤ F.roundRatio a b := by
  have here : F.Representable (t * g) := representable_mul power (by omega)
  have lower : F.binade ≤ t - 1 := by omega
  have cell := (F.representable_roundRatio a b).le_or_le power (.inr lower)
  have large := Int.mul_le_mul_of_nonneg_right lower (Int.le_of_lt power.pos)
  rw [Int.sub_mul, Int.one_mul] at cell large
  refine Int.not_lt.mp fun less => ?_
  have far : F.roundRatio a b ≤ t * g - g := by omega
  have step := Int.mul_pos power.pos (Int.natCast_pos.mpr positive)
  have scaled := Int.mul_le_mul_of_nonneg_right far (Int.natCast_nonneg b)
  have := power.pos
  rw [Int.sub_mul] at scaled
  have ⟨nearest, tie⟩ := le_middle_of_lt positive here less
  have previous : F.roundRatio a b = (t - 1) * g :=
    Int.eq_of_mul_eq_mul_right (a := b) (by omega) (by simp only [Int.sub_mul, Int.one_mul]; omega)
  have value : F.roundRatio a b = t * g - g := by rw [previous, Int.sub_mul, Int.one_mul]
  have even := (tie (by omega) bits).dvd power (by omega)
  rw [previous, Int.mul_dvd_mul_iff_right (by omega)] at even
  omega

end Bowsim.FloatFormat
