import Bowsim.Proofs.Basic.Order

/-!
# A stand-in for exp on the rationals

`2 ^ ⌊x⌋ * (1 + x - ⌊x⌋)` has the four laws of exp, and the kernel can compute with it. It is not
the exponential, and the rationals lack the laws of √. `Proofs.Reals` has both true functions.
-/

namespace Bowsim

private theorem exp_def (x : Rat) : exp x = 2 ^ x.floor * (1 + x - x.floor) := rfl

private theorem two_pow_pos (k : Int) : (0 : Rat) < 2 ^ k := Rat.zpow_pos (by decide)

private theorem two_pow_succ (k : Int) : (2 : Rat) ^ (k + 1) = 2 ^ k * 2 :=
  Rat.zpow_add_one (by decide) k

private theorem two_pow_le {j k : Int} (h : j ≤ k) : (2 : Rat) ^ j ≤ 2 ^ k := by
  obtain ⟨n, rfl⟩ := Int.le.dest h
  induction n with
  | zero => simp
  | succ n ih =>
    have := two_pow_pos (j + n)
    have := ih (by omega)
    rw [Int.natCast_succ, ← Int.add_assoc, two_pow_succ]
    grind

/-- Between two integers the model runs from one power of two to the next. -/
private theorem exp_bounds (x : Rat) : 2 ^ x.floor ≤ exp x ∧ exp x < 2 ^ (x.floor + 1) := by
  have below := Rat.floor_le x
  have above := Rat.lt_floor_add_one x
  rw [Rat.intCast_add] at above
  have power := two_pow_pos x.floor
  have := Rat.mul_nonneg (Rat.le_of_lt power) (b := x - x.floor) (by grind)
  have := Rat.mul_pos power (b := x.floor + 1 - x) (by grind)
  rw [exp_def, two_pow_succ]
  grind

instance : ExpLaws Rat where
  exp_pos x := by
    have := exp_bounds x
    have := two_pow_pos x.floor
    grind
  exp_lt_exp x y less := by
    by_cases same : x.floor = y.floor
    · rw [exp_def, exp_def, same]
      exact Rat.mul_lt_mul_of_pos_left (by grind) (two_pow_pos _)
    · have := Rat.floor_monotone (Rat.le_of_lt less)
      have := two_pow_le (j := x.floor + 1) (k := y.floor) (by omega)
      have := exp_bounds x
      have := exp_bounds y
      grind
  exp_zero := by decide +kernel
  two_mul_exp_le x := by
    rw [exp_def, exp_def, Rat.floor_add_one, two_pow_succ, Rat.intCast_add]
    grind

end Bowsim
