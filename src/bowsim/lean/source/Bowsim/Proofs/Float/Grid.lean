import Bowsim.Prelude.FloatFormat

/-!
# The grid of floats

Floats are integers here, in units of ω, and the exponent has no upper bound. Write P for 2^p and
let g be a power of two. Two facts carry all that follows: the multiples of g up to 2P·g are on the
grid, and from P·g on the grid has nothing but multiples of g.
-/

namespace Bowsim.FloatFormat

/-- The integer is one of 1, 2, 4, …. -/
def TwoPower (g : Int) : Prop := ∃ k : Nat, g = (2 ^ k : Nat)

namespace TwoPower
variable {g h : Int}

theorem two_pow (k : Nat) : TwoPower (2 ^ k : Nat) := ⟨k, rfl⟩

theorem pos (power : TwoPower g) : 0 < g := by
  obtain ⟨k, rfl⟩ := power
  exact Int.natCast_pos.mpr (Nat.two_pow_pos k)

theorem mul (first : TwoPower g) (second : TwoPower h) : TwoPower (g * h) := by
  obtain ⟨j, rfl⟩ := first
  obtain ⟨k, rfl⟩ := second
  exact ⟨j + k, by rw [Nat.pow_add, Int.natCast_mul]⟩

theorem double (power : TwoPower g) : TwoPower (2 * g) := (two_pow 1).mul power

theorem one_or_double (power : TwoPower g) : g = 1 ∨ ∃ h, TwoPower h ∧ g = 2 * h := by
  obtain ⟨_ | k, rfl⟩ := power
  · exact .inl rfl
  · exact .inr ⟨_, two_pow k, by omega⟩

/-- Every positive integer lies between a power of two and its double. -/
theorem exists_le_lt {x : Int} (positive : 0 < x) : ∃ g, TwoPower g ∧ g ≤ x ∧ x < 2 * g := by
  have := Nat.log2_self_le (n := x.natAbs) (by omega)
  have := Nat.lt_log2_self (n := x.natAbs)
  exact ⟨_, two_pow x.natAbs.log2, by omega, by omega⟩

end TwoPower

variable (F : FloatFormat)

/-- P = 2^p, the number of floats from one power of two to the next. -/
def binade : Nat := 2 ^ F.p

/-- The integer, in units, is a float if the exponent has no upper bound. -/
def Representable (a : Int) : Prop := F.OnGrid a.natAbs

/-- The last mantissa bit of the integer is zero. -/
def EvenMantissa (a : Int) : Prop := 2 * F.spacing a.natAbs ∣ a.natAbs

/-- The integer `a` lies where the next float up is at least `g` away. -/
def Coarse (g a : Int) : Prop := F.binade * g ≤ a ∨ a < -(F.binade * g)

theorem binade_pos : 0 < F.binade := Nat.two_pow_pos _

theorem twoPower_binade : TwoPower F.binade := .two_pow _

theorem twoPower_spacing (m : Nat) : TwoPower (F.spacing m) := .two_pow _

theorem representable_zero : F.Representable 0 := F.onGrid_zero

theorem two_pow_dvd_spacing {k m : Nat} (large : F.binade * 2 ^ k ≤ m) : 2 ^ k ∣ F.spacing m := by
  rw [binade, ← Nat.pow_add] at large
  have := (Nat.le_log2 (by have := Nat.two_pow_pos (F.p + k); omega)).mpr large
  exact F.spacing_def m ▸ Nat.pow_dvd_pow 2 (by omega)

variable {F} {a b g t : Int}

theorem Representable.neg (ha : F.Representable a) : F.Representable (-a) := by
  simpa [Representable] using ha

theorem TwoPower.representable (power : TwoPower g) : F.Representable g := by
  obtain ⟨k, rfl⟩ := power
  exact F.onGrid_two_pow k

/-- The multiples of a power of two, up to 2P times it, are floats. -/
theorem representable_mul (power : TwoPower g) (small : t.natAbs ≤ 2 * F.binade) :
    F.Representable (t * g) := by
  obtain ⟨k, rfl⟩ := power
  rw [Representable, Int.natAbs_mul]
  exact F.onGrid_mul small k

theorem dvd_spacing (power : TwoPower g) (large : F.binade * g ≤ a.natAbs) :
    g ∣ F.spacing a.natAbs := by
  obtain ⟨k, rfl⟩ := power
  exact Int.natCast_dvd_natCast.mpr (F.two_pow_dvd_spacing (by exact_mod_cast large))

/-- From P·g on, floats are multiples of g. -/
theorem Representable.dvd (ha : F.Representable a) (power : TwoPower g)
    (large : F.binade * g ≤ a.natAbs) : g ∣ a :=
  Int.dvd_trans (dvd_spacing power large) (Int.ofNat_dvd_left.mpr ha)

/-- From P·g on, even floats are multiples of 2g. -/
theorem EvenMantissa.dvd (ha : F.EvenMantissa a) (power : TwoPower g)
    (large : F.binade * g ≤ a.natAbs) : 2 * g ∣ a :=
  Int.dvd_trans (Int.mul_dvd_mul_left 2 (dvd_spacing power large)) (Int.ofNat_dvd_left.mpr ha)

/-- Different multiples of `g` are at least `g` apart. -/
theorem add_le_of_dvd (ha : g ∣ a) (hb : g ∣ b) (less : a < b) : a + g ≤ b := by
  have := Int.le_of_dvd (by omega) (Int.dvd_sub hb ha)
  omega

/-- Where the grid is coarse, different floats are at least `g` apart. -/
theorem Coarse.add_le (coarse : F.Coarse g a) (power : TwoPower g) (ha : F.Representable a)
    (hb : F.Representable b) (less : a < b) : a + g ≤ b := by
  have multiple := ha.dvd power (by unfold Coarse at coarse; omega)
  by_cases large : F.binade * g ≤ b.natAbs
  · exact add_le_of_dvd multiple (hb.dvd power large) less
  · have := add_le_of_dvd multiple (Int.dvd_neg.mpr (Int.dvd_mul_left F.binade g))
    unfold Coarse at coarse
    omega

/-- From P·g on, no float lies strictly between two successive multiples of g. -/
theorem Representable.le_or_le (ha : F.Representable a) (power : TwoPower g)
    (large : g = 1 ∨ F.binade ≤ t) : a ≤ t * g ∨ t * g + g ≤ a := by
  rcases large with rfl | large
  · omega
  have := Int.mul_le_mul_of_nonneg_right large (Int.le_of_lt power.pos)
  by_cases above : t * g < a
  · exact .inr (add_le_of_dvd (Int.dvd_mul_left ..) (ha.dvd power (by omega)) above)
  · omega

/-- From P·g up to 2P·g the spacing is g. -/
theorem spacing_eq (power : TwoPower g) (lower : F.binade * g ≤ a) (upper : a < 2 * F.binade * g) :
    F.spacing a.natAbs = g := by
  have nonneg := Int.mul_nonneg (Int.natCast_nonneg F.binade) (Int.le_of_lt power.pos)
  obtain ⟨m, rfl⟩ := Int.eq_ofNat_of_zero_le (Int.le_trans nonneg lower)
  obtain ⟨k, rfl⟩ := power
  exact congrArg _ <| Nat.dvd_antisymm (F.spacing_dvd_of_lt (by exact_mod_cast upper))
    (F.two_pow_dvd_spacing (by exact_mod_cast lower))

/-- A float that is not negative, plus its spacing, is a float. -/
theorem Representable.add_spacing (ha : F.Representable a) (nonneg : 0 ≤ a) :
    F.Representable (a + F.spacing a.natAbs) := by
  obtain ⟨m, rfl⟩ := Int.eq_ofNat_of_zero_le nonneg
  have multiple : m / F.spacing m * F.spacing m = m := Nat.div_mul_cancel ha
  have small := (Nat.div_lt_iff_lt_mul (F.spacing_pos m)).mpr (F.lt_mul_spacing m)
  have : F.OnGrid ((m / F.spacing m + 1) * F.spacing m) := F.onGrid_mul small _
  rwa [Nat.succ_mul, multiple] at this

/-- The grid is as coarse as its spacing says. -/
theorem spacing_eq_one_or_le (nonneg : 0 ≤ a) :
    F.spacing a.natAbs = 1 ∨ F.binade * (F.spacing a.natAbs : Int) ≤ a := by
  obtain ⟨m, rfl⟩ := Int.eq_ofNat_of_zero_le nonneg
  exact (F.mul_spacing_le m).imp_right fun h => by exact_mod_cast h

/-- An even significand up to 2P gives an even float. -/
theorem evenMantissa_mul (bits : 1 ≤ F.p) {t : Nat} (even : 2 ∣ t) (small : t ≤ 2 * F.binade)
    (k : Nat) : F.EvenMantissa (t * 2 ^ k : Nat) := by
  have positive := Nat.two_pow_pos k
  show 2 * F.spacing (t * 2 ^ k) ∣ t * 2 ^ k
  rcases Nat.lt_or_eq_of_le small with less | rfl
  · exact Nat.mul_dvd_mul even (F.spacing_dvd_of_lt (Nat.mul_lt_mul_of_pos_right less positive))
  · rw [binade, ← Nat.pow_succ', ← Nat.pow_add, spacing_def, Nat.log2_two_pow, ← Nat.pow_succ']
    exact Nat.pow_dvd_pow 2 (by omega)

end Bowsim.FloatFormat
