import Bowsim.Proofs.Reals.Exp

/-!
# The power series of the exponential

From 0 to 1/2, what the series leaves of exp x after n terms is between 0 and twice the next term.
The proof is Taylor's, with differences for derivatives: each remainder is the slope of the next.
-/

namespace Bowsim.Reals
open Lean.Grind
attribute [local instance] Semiring.natCast
variable {α : Type} [OrderedField α] {x y : α}

/-- xⁿ / n!. -/
def seriesTerm (x : α) : Nat → α
  | 0 => 1
  | n + 1 => seriesTerm x n * x / (n + 1 : Nat)

private theorem natCast_succ_pos (n : Nat) : (0 : α) < (n + 1 : Nat) :=
  OrderedRing.pos_natCast_of_pos _ n.succ_pos

theorem seriesTerm_nonneg (hx : 0 ≤ x) : ∀ n, 0 ≤ seriesTerm x n
  | 0 => Std.le_of_lt OrderedRing.zero_lt_one
  | n + 1 =>
    quotient_nonneg (OrderedRing.mul_nonneg (seriesTerm_nonneg hx n) hx) (natCast_succ_pos n)

theorem seriesTerm_succ_mul (x : α) (n : Nat) :
    seriesTerm x (n + 1) * (n + 1 : Nat) = seriesTerm x n * x := by
  rw [seriesTerm, Field.div_eq_mul_inv, Semiring.mul_assoc,
    Field.inv_mul_cancel (Std.ne_of_lt (natCast_succ_pos n)).symm, Semiring.mul_one]

theorem seriesTerm_zero_succ (n : Nat) : seriesTerm (0 : α) (n + 1) = 0 := by
  rw [seriesTerm, Semiring.mul_zero, Field.div_eq_mul_inv, Semiring.zero_mul]

/-- A term lies above its tangents, and its slope is the term before. -/
theorem tangent_le_seriesTerm (hx : 0 ≤ x) (hy : 0 ≤ y) (n : Nat) :
    seriesTerm x (n + 1) + (y - x) * seriesTerm x n ≤ seriesTerm y (n + 1) := by
  have power (z : α) : seriesTerm z n = seriesTerm 1 n * z ^ n := by
    induction n with
    | zero => rw [Semiring.pow_zero, Semiring.mul_one]; rfl
    | succ n ih =>
      simp only [seriesTerm, ih, Semiring.pow_succ, Field.div_eq_mul_inv, Semiring.mul_one]
      generalize ((n + 1 : Nat) : α)⁻¹ = c, z ^ n = Z
      clear ih; grind
  have := OrderedRing.mul_le_mul_of_nonneg_left (tangent_le_pow hx hy n)
    (seriesTerm_nonneg (Std.le_of_lt OrderedRing.zero_lt_one) n)
  refine (Field.IsOrdered.mul_le_mul_iff_of_pos_right (natCast_succ_pos n)).mp ?_
  rw [Semiring.right_distrib, seriesTerm_succ_mul, seriesTerm_succ_mul, power x, power y,
    Semiring.natCast_succ]
  clear power
  generalize x ^ n = X, y ^ n = Y, (n : α) = N at *
  grind

/-- A function that gains at most 2h² on each step of length h gains nothing. -/
theorem le_of_small_steps [Complete α] {b : α} (g : α → α) (nonneg : 0 ≤ b)
    (step : ∀ x y, 0 ≤ x → x ≤ y → y ≤ b → g y ≤ g x + 2 * ((y - x) * (y - x))) : g b ≤ g 0 := by
  refine Std.not_lt.mp fun gains => ?_
  obtain ⟨n, h, sum, -, -, small⟩ := exists_parts b (ε := (g b - g 0) / 2) (by clear step; grind)
  have forward : 0 ≤ h := (Field.IsOrdered.mul_le_mul_iff_of_pos_left (natCast_succ_pos n)).mp <| by
    rwa [sum, Semiring.mul_zero]
  have walk (k : Nat) (inside : k * h ≤ b) : g (k * h) ≤ g 0 + 2 * (k * h * h) := by
    clear sum small gains
    induction k with
    | zero => simp only [Semiring.natCast_zero, Semiring.zero_mul]; clear step inside; grind
    | succ k ih =>
      have start := OrderedRing.mul_nonneg (OrderedRing.natCast_nonneg (a := k)) forward
      rw [Semiring.natCast_succ, Semiring.right_distrib, Semiring.one_mul] at inside ⊢
      generalize (k : α) * h = x at *
      have next : x ≤ x + h := by clear step ih; grind
      have := ih (Std.le_trans next inside)
      have := step x (x + h) start next inside
      clear step ih; grind
  have := walk (n + 1) (Std.le_of_eq sum)
  rw [sum] at this
  clear step walk sum; grind

variable [HasExp α] [Exponential α]

/-- exp x, less the first n terms of its series. -/
def remainder (x : α) : Nat → α
  | 0 => exp x
  | n + 1 => remainder x n - seriesTerm x n

theorem remainder_zero_succ : ∀ n, remainder (0 : α) (n + 1) = 0
  | 0 => by rw [remainder, remainder, seriesTerm, ExpLaws.exp_zero, AddCommGroup.sub_self]
  | n + 1 => by rw [remainder, remainder_zero_succ n, seriesTerm_zero_succ, AddCommGroup.sub_self]

theorem exp_le_two (small : 2 * x ≤ 1) : exp x ≤ 2 := by
  have := tangent_le_exp x 0
  have := OrderedRing.mul_le_mul_of_nonneg_right small (exp_nonneg x)
  rw [ExpLaws.exp_zero] at *
  grind

/-- Each remainder is the slope of the next, up to the square of the step. -/
theorem remainder_step (hx : 0 ≤ x) (le : x ≤ y) (small : 2 * y ≤ 1) (n : Nat) :
    (y - x) * remainder y n - 2 * ((y - x) * (y - x)) ≤ remainder y (n + 1) - remainder x (n + 1) ∧
      remainder y (n + 1) - remainder x (n + 1) ≤
        (y - x) * remainder x n + 2 * ((y - x) * (y - x)) := by
  induction n with
  | zero =>
    have forward := OrderedAdd.sub_nonneg_iff.mpr le
    have := tangent_le_exp x y
    have := OrderedRing.mul_le_mul_of_nonneg_left (tangent_le_exp y x) forward
    have := tangent_le_exp y x
    have := OrderedRing.mul_le_mul_of_nonneg_left (exp_le_two small) (square_nonneg (y - x))
    simp only [remainder, seriesTerm]
    constructor <;> grind
  | succ n ih =>
    have := tangent_le_seriesTerm hx (Std.le_trans hx le) n
    have := tangent_le_seriesTerm (Std.le_trans hx le) hx n
    simp only [remainder] at ih ⊢
    constructor <;> grind

variable [Complete α]

theorem remainder_nonneg (hx : 0 ≤ x) (small : 2 * x ≤ 1) (n : Nat) : 0 ≤ remainder x n := by
  induction n generalizing x with
  | zero => exact exp_nonneg x
  | succ n ih =>
    have := le_of_small_steps (-remainder · (n + 1)) hx fun u v hu le inside => by
      have small : 2 * v ≤ 1 := by clear ih; grind
      have := (remainder_step hu le small n).1
      have := OrderedRing.mul_nonneg (OrderedAdd.sub_nonneg_iff.mpr le)
        (ih (Std.le_trans hu le) small)
      clear ih; grind
    rw [remainder_zero_succ] at this
    clear ih; grind

theorem remainder_le (hx : 0 ≤ x) (small : 2 * x ≤ 1) (n : Nat) :
    remainder x n ≤ 2 * seriesTerm x n := by
  induction n generalizing x with
  | zero => exact (Semiring.mul_one (2 : α)).symm ▸ exp_le_two small
  | succ n ih =>
    have := le_of_small_steps (fun u => remainder u (n + 1) - 2 * seriesTerm u (n + 1)) hx
      fun u v hu le inside => by
        have ⟨smaller, small⟩ : 2 * u ≤ 1 ∧ 2 * v ≤ 1 := by clear ih; grind
        have := (remainder_step hu le small n).2
        have := tangent_le_seriesTerm hu (Std.le_trans hu le) n
        have := OrderedRing.mul_le_mul_of_nonneg_left (ih hu smaller)
          (OrderedAdd.sub_nonneg_iff.mpr le)
        clear ih; grind
    rw [remainder_zero_succ, seriesTerm_zero_succ] at this
    clear ih; grind

end Bowsim.Reals
