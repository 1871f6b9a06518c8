import Bowsim.Proofs.Basic.Sums
import Bowsim.Proofs.Reals.RoundedExp
import Bowsim.Proofs.Reals.RoundedSqrt
import Bowsim.Proofs.Reals.Sqrt
import Bowsim.Spec.Attention.Solvers.Flawed

/-!
# The real numbers

`CauchyReal` is an ordered field with the true exp and √. So every theorem over an ordered field
holds of the reals, as in `msd_solver_is_correct CauchyReal`, and `Tools/Reals.lean` has the kernel
check each such instance. The floats' exp and √ round these two functions.

| File | Shows |
|---|---|
| `Sequences`, `Field` | Cauchy sequences of rationals, up to their limit, are an ordered field |
| `Suprema`, `Sqrt` | it has least upper bounds, and so square roots |
| `Compound`, `Exp` | just one function has exp (x + y) = exp x · exp y and 1 + x ≤ exp x |
| `Series` | its power series, with a bound on the remainder |
| `Rounding` | what `y.IsRoundingOf r` means, and that it leaves one float `y` |
| `RoundedSqrt`, `Enclosures`, `RoundedExp` | `Fp.sqrt` and `Fp.exp` compute that float |
-/

namespace Bowsim
open Reals

/-! ## The true exponential -/

/-- The reals' exp has the two laws of the exponential, and no other function has. -/
theorem exp_is_the_exponential (f : CauchyReal → CauchyReal) :
    f = exp ↔ (∀ x y, f (x + y) = f x * f y) ∧ ∀ x, 1 + x ≤ f x := by
  refine ⟨fun same => same ▸ ⟨exp_add, one_add_le_exp⟩, fun ⟨add, above⟩ => funext ?_⟩
  exact @exp_eq_compounded CauchyReal _ ⟨f⟩ (@Exponential.mk _ _ ⟨f⟩ add above) _

/-- `FlawedWeightsDecideOv` is false of the reals, where log 2 is the true one: two zero rows are
orthogonal, and give the output 0. -/
theorem not_flawed_weights_decide_ov_on_reals :
    ¬∀ (n l : Nat) [NeZero n] [NeZero l] (E : Mat CauchyReal n l) (logN : CauchyReal),
      n ≥ 2 → BinaryRows E → exp logN = ofRat CauchyReal (n : Rat) →
      (FlawedOVAccepts E logN ↔ (OV CauchyReal n l).Yes E) := fun decides => by
  have positive {q : Rat} (pos : 0 < q) : 0 < ofRat CauchyReal q :=
    ofRat_ofNat (α := CauchyReal) 0 ▸ (ofRat_lt_ofRat 0 q).mpr pos
  obtain ⟨logTwo, isLog⟩ := exists_log (positive (q := (2 : Nat)) (by decide))
  have ⟨i, reaches⟩ :=
    (decides 2 1 (fun _ _ => 0) logTwo (by decide) (fun _ _ => .inl rfl) isLog).mpr
      ⟨0, 1, by decide, Lean.Grind.Semiring.mul_zero _⟩
  refine Std.not_le.mpr (positive (by decide +kernel)) (Std.le_trans reaches (Std.le_of_eq ?_))
  refine total_eq_zero fun k => .trans (congrArg _ (total_eq_zero fun j => ?_))
    (Lean.Grind.Semiring.mul_zero _)
  refine .trans (congrArg (· * _) ?_) (Lean.Grind.Semiring.zero_mul _)
  match k with | 0 | 1 | 2 => rfl

/-! ## The floats' exp and √, in every format -/

variable {F : FloatFormat}

/-- The root of a finite float that is not negative is the rounding of the true root. -/
theorem sqrt_is_correctly_rounded {x : Fp F} (finite : x.IsFinite) (nonneg : 0 ≤ x) :
    x.sqrt.IsRoundingOf (sqrt (ofRat CauchyReal x.exact)) :=
  Fp.isRoundingOf_sqrt finite nonneg

/-- The other roots: ∞ at ∞, and NaN at NaN and below zero. -/
theorem sqrt_special_values :
    F.infinity.sqrt = F.infinity ∧ F.nan.sqrt = F.nan ∧ ∀ x : Fp F, x < 0 → x.sqrt = F.nan :=
  ⟨rfl, rfl, fun _ => Fp.sqrt_of_neg⟩

/-- The exponential of a finite float is the rounding of the true one, unless it is NaN. That would
take an exponential so near a tie that 32 doublings of the precision do not decide it. -/
theorem exp_is_correctly_rounded {x : Fp F} (finite : x.IsFinite) (number : x.exp ≠ F.nan) :
    x.exp.IsRoundingOf (exp (ofRat CauchyReal x.exact)) :=
  Fp.isRoundingOf_exp finite number

/-- At 0, and where the whole part of |x| is at least p + 2^q, there is no exception. -/
theorem exp_is_correctly_rounded_of_far {x : Fp F} (finite : x.IsFinite)
    (far : x = 0 ∨ F.p + 2 ^ F.q ≤ x.place.natAbs / F.scale) :
    x.exp.IsRoundingOf (exp (ofRat CauchyReal x.exact)) :=
  exp_is_correctly_rounded finite <|
    Fp.exp_ne_nan_of_far finite.1 (far.imp_left fun (zero : x = 0) => zero ▸ Fp.place_zero)

/-- exp is 1 at 0, ∞ at ∞, 0 at −∞ and NaN at NaN. -/
theorem exp_special_values : (0 : Fp F).exp = 1 ∧ F.infinity.exp = F.infinity ∧
    (-F.infinity).exp = 0 ∧ F.nan.exp = F.nan :=
  ⟨by rw [Fp.zero_eq_finite]; rfl, rfl, rfl, rfl⟩

end Bowsim
