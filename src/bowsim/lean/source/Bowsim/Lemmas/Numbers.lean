import Bowsim.Lemmas.Lists
import Bowsim.Py.Integers

/-!
# Lemmas on division, products, powers and fractions

`grind` decides linear arithmetic. These are the facts that it lacks about the rest.
-/

namespace Bowsim.Lemmas

section Integers

variable {a b c : Int} {m n : Nat}

/-- Induction on an integer, upwards from 0. -/
theorem int_induction {motive : Int → Prop} (base : ∀ n, n ≤ 0 → motive n)
    (step : ∀ n, 0 ≤ n → motive n → motive (n + 1)) (n : Int) : motive n := by
  rcases n with n | n
  · induction n with
    | zero => exact base _ (by decide)
    | succ n ih => exact step n (by omega) ih
  · exact base _ (by omega)

/-! ## Division -/

attribute [simp] Int.fdiv_eq_ediv_of_nonneg Int.fmod_eq_emod_of_nonneg

theorem division (a b : Int) : b * (a / b) + a % b = a ∧ (b ≠ 0 → 0 ≤ a % b) ∧
    (0 < b → a % b < b) ∧ (b < 0 → a % b < -b) :=
  ⟨Int.mul_ediv_add_emod .., Int.emod_nonneg _, Int.emod_lt_of_pos _,
    fun h => Int.emod_neg a b ▸ Int.emod_lt_of_pos _ (by omega)⟩

grind_pattern division => a % b where not_value b
grind_pattern division => a / b where not_value b

theorem floor_division (a b : Int) : b * a.fdiv b + a.fmod b = a ∧ (0 < b → 0 ≤ a.fmod b ∧ a.fmod b < b) ∧
    (b < 0 → b < a.fmod b ∧ a.fmod b ≤ 0) := by
  refine ⟨Int.mul_fdiv_add_fmod .., fun h => ⟨Int.fmod_nonneg_of_pos _ h, Int.fmod_lt_of_pos _ h⟩, fun h => ?_⟩
  have := Int.neg_fmod_neg a b
  have := Int.fmod_nonneg_of_pos (-a) (b := -b) (by omega)
  have := Int.fmod_lt_of_pos (-a) (b := -b) (by omega)
  omega

grind_pattern floor_division => a.fmod b
grind_pattern floor_division => a.fdiv b

theorem ediv_bounds (h : 0 ≤ a) (h' : 0 < b) :
    0 ≤ a / b ∧ a / b ≤ a ∧ (1 < b → 0 < a → a / b < a) ∧ (a / b = 0 ↔ a < b) := by
  refine ⟨Int.ediv_nonneg h (by omega), Int.ediv_le_self _ h, fun _ _ => ?_, ?_⟩
  · exact Int.ediv_lt_self_of_pos_of_ne_one ‹_› (by omega)
  · have := Int.ediv_nonneg h (Int.le_of_lt h')
    have := Int.ediv_lt_iff_lt_mul (a := a) (b := 1) h'
    omega

grind_pattern ediv_bounds => a / b where not_value b

theorem emod_small (h' : 0 < b) : (0 ≤ a → a < b → a % b = a) ∧
    (b ≤ a → a < 2 * b → a % b = a - b) ∧ (-b ≤ a → a < 0 → a % b = a + b) := by
  have := h'
  refine ⟨Int.emod_eq_of_lt, fun _ _ => ?_, fun _ _ => ?_⟩
  · rw [← Int.sub_emod_right, Int.emod_eq_of_lt] <;> omega
  · rw [← Int.add_emod_right, Int.emod_eq_of_lt] <;> omega

grind_pattern emod_small => a % b where not_value b

theorem emod_emod_of_divides (h : b % c = 0) : a % b % c = a % c :=
  Int.emod_emod_of_dvd _ (Int.dvd_of_emod_eq_zero h)

grind_pattern emod_emod_of_divides => a % b % c where not_value c

theorem le_of_divides (h : a % b = 0) (h' : 0 < a) : b ≤ a :=
  Int.le_of_dvd h' (Int.dvd_of_emod_eq_zero h)

grind_pattern le_of_divides => a % b where not_value b

theorem ediv_mono (h : 0 < c) (h' : a ≤ b) : a / c ≤ b / c := Int.ediv_le_ediv h h'

grind_pattern ediv_mono => a / c, b / c where not_value c; a =/= b

@[simp] theorem ediv_le_iff (h : 0 < b) : a / b ≤ c ↔ a < c * b + b := by
  rw [← Int.lt_add_one_iff, Int.ediv_lt_iff_lt_mul h, Int.add_mul, Int.one_mul]

attribute [simp] Int.le_ediv_iff_mul_le Int.ediv_lt_iff_lt_mul

theorem division_unique {q r : Int} (h : 0 ≤ r) (h' : r < b) :
    (q * b + r) / b = q ∧ (q * b + r) % b = r :=
  (Int.ediv_emod_unique (by omega)).mpr ⟨by grind only, h, h'⟩

@[simp] theorem mul_add_ediv (h : 0 ≤ c) (h' : c < b) : (a * b + c) / b = a := (division_unique h h').1

theorem floor_division_of_nonneg (h : 0 ≤ b) : a.fdiv b = a / b ∧ a.fmod b = a % b := by simp [h]

grind_pattern floor_division_of_nonneg => a.fdiv b
grind_pattern floor_division_of_nonneg => a.fmod b

@[simp] theorem emod_mul_emod : a % c * b % c = a * b % c := by rw [Int.mul_emod, Int.emod_emod, ← Int.mul_emod]

@[simp] theorem mul_emod_emod : a * (b % c) % c = a * b % c := by rw [Int.mul_emod, Int.emod_emod, ← Int.mul_emod]

@[simp] theorem ediv_ediv (h : 0 ≤ b) : a / b / c = a / (b * c) := Int.ediv_ediv_of_nonneg h

/-- The two ways to divide and round up. -/
@[simp] theorem neg_ediv_neg (h : 0 < b) : -(-a / b) = (a + b - 1) / b := by
  have := division (-a) b
  exact ((Int.ediv_emod_unique (r := b - 1 - -a % b) h).mpr ⟨by grind only, by omega, by omega⟩).1.symm

@[simp, grind =] theorem intAnd_one : intAnd a 1 = a % 2 := by
  cases a
  · show Int.ofNat (_ &&& 1) = _; simp
  · show Int.ofNat (1 - (_ &&& 1)) = _; simp [Int.negSucc_eq]; omega

/-! ## Common divisors -/

theorem gcd_mul_lcm (a b : Int) : a.gcd b * intLcm a b = (a * b).natAbs := by
  rw [intLcm, ← Int.natCast_mul, Int.gcd_mul_lcm, Int.natAbs_mul]

grind_pattern gcd_mul_lcm => intLcm a b

@[simp, grind =] theorem gcd_emod : Int.gcd b (a % b) = Int.gcd a b := by
  rw [Int.gcd_comm, Int.emod_def, Int.gcd_sub_mul_left_left]

@[simp, grind =] theorem emod_gcd : Int.gcd (a % b) b = Int.gcd a b := by rw [Int.gcd_comm, gcd_emod]

theorem gcd_facts (a b : Int) : a.gcd b = b.gcd a ∧ a % a.gcd b = 0 ∧ b % a.gcd b = 0 ∧
    (a.gcd b = 0 ↔ a = 0 ∧ b = 0) ∧ (b = 0 ∨ b = a → a.gcd b = a.natAbs) :=
  ⟨Int.gcd_comm .., Int.emod_eq_zero_of_dvd (Int.gcd_dvd_left ..),
    Int.emod_eq_zero_of_dvd (Int.gcd_dvd_right ..), Int.gcd_eq_zero_iff, by rintro (h | h) <;> simp [h]⟩

grind_pattern gcd_facts => a.gcd b

theorem gcd_sub (h : c = a - b) : c.gcd b = a.gcd b := by simp [h]

grind_pattern gcd_sub => c.gcd b, a.gcd b where a =/= c

theorem gcd_greatest (h : a % c = 0) (h' : b % c = 0) : (a.gcd b : Int) % c = 0 :=
  Int.emod_eq_zero_of_dvd (Int.dvd_coe_gcd (Int.dvd_of_emod_eq_zero h) (Int.dvd_of_emod_eq_zero h'))

grind_pattern gcd_greatest => a.gcd b, a % c, b % c

/-! ## Products and powers -/

@[simp] theorem mul_self_nonneg (a : Int) : 0 ≤ a * a := by rw [← Int.natAbs_mul_self]; omega

theorem mul_bounds (a b : Int) : (0 ≤ a → 0 ≤ b → 0 ≤ a * b) ∧ (a ≤ 0 → b ≤ 0 → 0 ≤ a * b) ∧
    (0 < a → 0 < b → a + b ≤ a * b + 1) ∧ (0 < a → b < 0 → a * b < 0) ∧
    (a < 0 → 0 < b → a * b < 0) ∧ (a * b = 0 ↔ a = 0 ∨ b = 0) := by
  refine ⟨Int.mul_nonneg, Int.mul_nonneg_of_nonpos_of_nonpos, fun _ _ => ?_,
    Int.mul_neg_of_pos_of_neg, Int.mul_neg_of_neg_of_pos, Int.mul_eq_zero⟩
  have := Int.mul_nonneg (a := a - 1) (b := b - 1) (by omega) (by omega)
  grind only

grind_pattern mul_bounds => a * b where not_value a; not_value b

theorem mul_mono (h : 0 ≤ c) (h' : a < b) : a * c + c ≤ b * c := by
  have := Int.mul_le_mul_of_nonneg_right (show a + 1 ≤ b from h') h
  grind only

grind_pattern mul_mono => a * c, b * c where not_value a; not_value b; not_value c; a =/= b
grind_pattern mul_mono => c * a, c * b where not_value a; not_value b; not_value c; a =/= b
grind_pattern mul_mono => a * c, c * b where not_value a; not_value b; not_value c; a =/= b
grind_pattern mul_mono => c * a, b * c where not_value a; not_value b; not_value c; a =/= b

theorem square_bounds (a : Int) : a ≤ a ^ 2 ∧ -a ≤ a ^ 2 ∧ a ^ 2 % 2 = a % 2 := by
  have : a * a % 2 = a % 2 := by rw [Int.mul_emod]; rcases a.emod_two_eq with h | h <;> rw [h] <;> rfl
  have := mul_self_nonneg a
  have := mul_self_nonneg (a - 1)
  have := mul_self_nonneg (a + 1)
  grind only

grind_pattern square_bounds => a ^ 2

theorem square_mono (h : 0 ≤ a) (h' : a < b) : a ^ 2 + 2 * a + 1 ≤ b ^ 2 := by
  have := Int.mul_le_mul (show a + 1 ≤ b from h') (show a + 1 ≤ b from h') (by omega) (by omega)
  grind only

grind_pattern square_mono => a ^ 2, b ^ 2 where a =/= b

theorem pow_bounds (a : Int) (n : Nat) : (n = 0 → a ^ n = 1) ∧ (0 < a → 0 < a ^ n) :=
  ⟨fun h => by simp [h], Int.pow_pos⟩

grind_pattern pow_bounds => a ^ n where not_value n

theorem pow_step (a : Int) (m n : Nat) : (n = m + 1 → a ^ n = a ^ m * a) ∧
    (n = 2 * m → a ^ n = a ^ m * a ^ m) ∧ (n = 2 * m + 1 → a ^ n = a ^ m * a ^ m * a) := by
  refine ⟨?_, ?_, ?_⟩ <;> rintro rfl <;> simp only [Nat.two_mul, Int.pow_add, Int.pow_one]

grind_pattern pow_step => a ^ m, a ^ n where not_value m; not_value n; m =/= n

theorem pow_square (h : b = a * a) : (n = 2 * m → a ^ n = b ^ m) ∧ (n = 2 * m + 1 → a ^ n = b ^ m * a) := by
  rw [h, Int.mul_pow]; exact (pow_step a m n).2

grind_pattern pow_square => b ^ m, a ^ n where not_value m; not_value n; a =/= b

theorem sum_intRange (h : a ≤ b) : 2 * (intRange a b).sum = (b - a) * (a + b - 1) := by
  obtain ⟨n, rfl⟩ := Int.le.dest h
  induction n with
  | zero => simp
  | succ n ih =>
    have := ih (by omega)
    rw [intRange_snoc (i := a + n) (by omega) (by omega), List.sum_append_int]
    grind only [List.sum_cons, List.sum_nil]

grind_pattern sum_intRange => (intRange a b).sum

theorem intFactorial_step (h : 0 ≤ a) (next : b = a + 1) : intFactorial b = intFactorial a * b := by
  rw [intFactorial, intRange_succ (by omega), List.prod_append_int, next]
  simp [intFactorial]

grind_pattern intFactorial_step => intFactorial a, intFactorial b where a =/= b

theorem intFactorial_bounds (a : Int) : 0 < intFactorial a ∧ (a ≤ 1 → intFactorial a = 1) := by
  induction a using int_induction with
  | base a h => simp [intFactorial, show a + 1 ≤ 1 by omega]
  | step a h ih =>
    rw [intFactorial_step h rfl]
    exact ⟨Int.mul_pos ih.1 (by omega), fun _ => by rw [ih.2 (by omega)]; omega⟩

grind_pattern intFactorial_bounds => intFactorial a

theorem intSqrt_bounds (h : 0 ≤ a) :
    0 ≤ intSqrt a ∧ intSqrt a * intSqrt a ≤ a ∧ a < (intSqrt a + 1) * (intSqrt a + 1) := by
  obtain ⟨n, rfl⟩ := Int.eq_ofNat_of_zero_le h
  simp only [intSqrt, Int.toNat_natCast]
  exact_mod_cast And.intro (Nat.zero_le _) (And.intro n.sqrt_le n.lt_succ_sqrt)

grind_pattern intSqrt_bounds => intSqrt a

end Integers

/-! ## Fractions -/

section Fractions

variable {x y z : Rat} {a b : Int}

theorem intCast_order (a b : Int) : (a : Rat) ≤ b ↔ a ≤ b := Rat.intCast_le_intCast

grind_pattern intCast_order => (a : Rat), (b : Rat) where a =/= b

theorem intCast_sign (a : Int) : (0 ≤ (a : Rat) ↔ 0 ≤ a) ∧ ((a : Rat) ≤ 0 ↔ a ≤ 0) :=
  ⟨intCast_order 0 a, intCast_order a 0⟩

grind_pattern intCast_sign => (a : Rat)

theorem natCast_order (m n : Nat) : (m : Rat) ≤ n ↔ m ≤ n := Rat.natCast_le_natCast

grind_pattern natCast_order => (m : Rat), (n : Rat) where m =/= n

theorem natCast_sign (n : Nat) : 0 ≤ (n : Rat) ∧ ((n : Rat) ≤ 0 ↔ n = 0) :=
  ⟨Rat.natCast_nonneg, (natCast_order n 0).trans Nat.le_zero⟩

grind_pattern natCast_sign => (n : Rat)

attribute [simp] Rat.div_lt_iff Rat.lt_div_iff Rat.intCast_natCast

@[simp] theorem div_le_iff (h : 0 < y) : x / y ≤ z ↔ x ≤ z * y := by
  rw [← Rat.not_lt, Rat.lt_div_iff h, Rat.not_lt]

@[simp] theorem le_div_iff (h : 0 < y) : z ≤ x / y ↔ z * y ≤ x := by
  rw [← Rat.not_lt, Rat.div_lt_iff h, Rat.not_lt]

theorem quotient_bounds (h : 0 < y) : (0 ≤ x * y⁻¹ ↔ 0 ≤ x) ∧ (x * y⁻¹ ≤ 0 ↔ x ≤ 0) ∧
    (x * y⁻¹ ≤ 1 ↔ x ≤ y) ∧ (1 ≤ x * y⁻¹ ↔ y ≤ x) := by
  simp [← Rat.div_def, h]

grind_pattern quotient_bounds => x * y⁻¹

@[simp] theorem rat_mul_self_nonneg (x : Rat) : 0 ≤ x * x := by
  have := Lean.Grind.OrderedRing.sq_nonneg (a := x)
  grind only

theorem rat_square_nonneg (x : Rat) : 0 ≤ x ^ 2 := Lean.Grind.OrderedRing.sq_nonneg

grind_pattern rat_square_nonneg => x ^ 2

theorem rat_mul_bounds (x y : Rat) : (0 ≤ x → 0 ≤ y → 0 ≤ x * y) ∧ (0 < x → 0 < y → 0 < x * y) ∧
    (0 ≤ x → y ≤ 1 → x * y ≤ x) ∧ (0 ≤ y → x ≤ 1 → x * y ≤ y) :=
  ⟨Rat.mul_nonneg, Rat.mul_pos, fun h le => by simpa using Rat.mul_le_mul_of_nonneg_left le h,
    fun h le => by simpa using Rat.mul_le_mul_of_nonneg_right le h⟩

grind_pattern rat_mul_bounds => x * y where not_value x; not_value y

theorem floor_bounds (x : Rat) : x.floor ≤ x ∧ x < x.floor + 1 :=
  ⟨x.floor_le, by simpa using x.lt_floor_add_one⟩

grind_pattern floor_bounds => x.floor

theorem ceil_bounds (x : Rat) : x ≤ x.ceil ∧ x.ceil < x + 1 := ⟨Rat.le_ceil, Rat.ceil_lt⟩

grind_pattern ceil_bounds => x.ceil

attribute [grind] Rat.abs

end Fractions

end Bowsim.Lemmas
