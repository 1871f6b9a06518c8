/-!
# Floating-point formats

The format F(p,q) of "On the Expressive Power of Floating-Point Transformers", section 2.2.

Every finite float is a whole multiple of the smallest positive one, ω, so magnitudes are natural
numbers, counted in *units* of ω. This file says which magnitudes a format has, and rounds to them
as if the exponent had no upper bound. Overflow is the business of `Fp`.
-/

namespace Bowsim

/-- The format F(p,q): `p` mantissa bits after the point, and `q` exponent bits. -/
structure FloatFormat where
  /-- The number of mantissa bits, without the leading one. -/
  p : Nat
  /-- The number of exponent bits. -/
  q : Nat
  deriving DecidableEq, Repr

namespace FloatFormat
variable (F : FloatFormat)

/-- `p`, as an integer. -/
def mantissaBits : Int := F.p

/-- `q`, as an integer. -/
def exponentBits : Int := F.q

/-- The exponent of the smallest normal float. -/
def minExponent : Int := 2 - 2 ^ (F.q - 1)

/-- The exponent of the largest float. -/
def maxExponent : Int := 2 ^ (F.q - 1) - 1

/-- Condition 1 of the paper: 2 ≤ p ≤ 2^(q−1) − 3. -/
def Condition1 : Prop := 2 ≤ F.p ∧ F.p + 3 ≤ 2 ^ (F.q - 1)

instance : Decidable F.Condition1 := inferInstanceAs (Decidable (_ ∧ _))

/-- The number 1, in units. -/
def scale : Nat := 2 ^ (2 ^ (F.q - 1) + F.p - 2)

/-- The first magnitude that overflows, 2^(maxExponent + 1), in units. -/
def limit : Nat := 2 ^ (F.p + (2 ^ F.q - 2))

/-- `Nat.log2` by bisection. The kernel takes a step for each bit of the plain one, and a float64
has two thousand bits in units. Compiled code uses the plain one. -/
noncomputable def bisectLog2 (levels : Nat) : Nat → Nat :=
  levels.rec Nat.log2 fun level rest m =>
    let width := Nat.pow 2 level
    let high := Nat.shiftRight m width
    bif Nat.beq high 0 then rest m else Nat.add (rest high) width

theorem bisectLog2_eq (levels m : Nat) : bisectLog2 levels m = m.log2 := by
  induction levels generalizing m with
  | zero => rfl
  | succ level ih =>
    show (bif Nat.beq (m >>> 2 ^ level) 0 then bisectLog2 level m
      else bisectLog2 level (m >>> 2 ^ level) + 2 ^ level) = _
    simp only [ih, Nat.shiftRight_eq_div_pow, Bool.cond_eq_ite, Nat.beq_eq]
    split
    · rfl
    next high =>
      have positive := Nat.two_pow_pos (2 ^ level)
      have ⟨lower, upper⟩ := (Nat.log2_eq_iff high).mp rfl
      rw [Nat.le_div_iff_mul_le positive, ← Nat.pow_add] at lower
      rw [Nat.div_lt_iff_lt_mul positive, ← Nat.pow_add, Nat.add_right_comm] at upper
      exact ((Nat.log2_eq_iff (by rintro rfl; simp at high)).mpr ⟨lower, upper⟩).symm

/-- What compiled code runs for `bisectLog2`. -/
def plainLog2 (_levels m : Nat) : Nat := m.log2

@[csimp] theorem bisectLog2_eq_plainLog2 : @bisectLog2 = @plainLog2 :=
  funext fun levels => funext (bisectLog2_eq levels)

/-- The distance between the floats around the magnitude `m`; at a power of two, the one above. -/
def spacing (m : Nat) : Nat := 2 ^ (bisectLog2 F.q m - F.p)

/-- The magnitude `m` has at most `p + 1` significant bits. -/
def OnGrid (m : Nat) : Prop := F.spacing m ∣ m

/-- The whole number nearest to `a / b`; of two, the even one. -/
def nearestEven (a b : Nat) : Nat :=
  if b < 2 * (a % b) + a / b % 2 then a / b + 1 else a / b

/-- The magnitude on the grid that is nearest to `a / b`, ties to even. -/
def roundMagnitude (a b : Nat) : Nat :=
  let step := F.spacing (a / b)
  nearestEven a (b * step) * step

theorem spacing_def (m : Nat) : F.spacing m = 2 ^ (m.log2 - F.p) := by rw [spacing, bisectLog2_eq]

theorem scale_pos : 0 < F.scale := Nat.two_pow_pos _

theorem limit_pos : 0 < F.limit := Nat.two_pow_pos _

theorem spacing_pos (m : Nat) : 0 < F.spacing m := Nat.two_pow_pos _

/-- A significand is less than 2^(p+1). -/
theorem lt_mul_spacing (m : Nat) : m < 2 * 2 ^ F.p * F.spacing m := by
  rw [spacing_def, ← Nat.pow_succ', ← Nat.pow_add]
  exact Nat.lt_of_lt_of_le Nat.lt_log2_self (Nat.pow_le_pow_right (by decide) (by omega))

/-- A significand is at least 2^p, except where floats are one unit apart. -/
theorem mul_spacing_le (m : Nat) : F.spacing m = 1 ∨ 2 ^ F.p * F.spacing m ≤ m := by
  by_cases small : m.log2 ≤ F.p
  · exact .inl (by rw [spacing_def, Nat.sub_eq_zero_of_le small])
  · rw [spacing_def, ← Nat.pow_add, Nat.add_sub_cancel' (by omega)]
    exact .inr (Nat.log2_self_le (by rintro rfl; simp at small))

theorem spacing_dvd_of_lt {m k : Nat} (h : m < 2 * 2 ^ F.p * 2 ^ k) : F.spacing m ∣ 2 ^ k := by
  refine F.spacing_def m ▸ Nat.pow_dvd_pow 2 ?_
  by_cases zero : m = 0
  · simp [zero]
  · rw [← Nat.pow_succ', ← Nat.pow_add, ← Nat.log2_lt zero] at h
    omega

theorem onGrid_two_pow (k : Nat) : F.OnGrid (2 ^ k) :=
  Nat.pow_dvd_pow 2 (by simp [bisectLog2_eq])

/-- A significand up to 2^(p+1), times a power of two, is on the grid. -/
theorem onGrid_mul {t : Nat} (h : t ≤ 2 * 2 ^ F.p) (k : Nat) : F.OnGrid (t * 2 ^ k) := by
  rcases Nat.lt_or_eq_of_le h with less | rfl
  · have := F.spacing_dvd_of_lt (Nat.mul_lt_mul_of_pos_right less (Nat.two_pow_pos k))
    exact Nat.dvd_trans this (Nat.dvd_mul_left ..)
  · rw [← Nat.pow_succ', ← Nat.pow_add]
    exact F.onGrid_two_pow _

theorem onGrid_zero : F.OnGrid 0 := Nat.dvd_zero _

theorem onGrid_roundMagnitude (a b : Nat) : F.OnGrid (F.roundMagnitude a b) := by
  refine F.onGrid_mul ?_ _
  have : a / (b * F.spacing (a / b)) < 2 * 2 ^ F.p := by
    rw [← Nat.div_div_eq_div_mul, Nat.div_lt_iff_lt_mul (F.spacing_pos _)]
    exact F.lt_mul_spacing _
  unfold nearestEven
  split <;> omega

variable {F} in
/-- Rounding leaves a magnitude on the grid alone. -/
theorem OnGrid.roundMagnitude_eq {m : Nat} (h : F.OnGrid m) : F.roundMagnitude m 1 = m := by
  have : ¬F.spacing m < m / F.spacing m % 2 := by have := F.spacing_pos m; omega
  simp [roundMagnitude, nearestEven, Nat.mod_eq_zero_of_dvd h, this, Nat.div_mul_cancel h]

end FloatFormat
end Bowsim
