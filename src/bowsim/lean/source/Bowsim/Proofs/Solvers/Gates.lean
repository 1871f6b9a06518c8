import Bowsim.Proofs.Blueprint.Layers
import Bowsim.Spec.Attention.Gates

/-!
# Every gate is continuous

With the layers and combinators of `Blueprint.Layers`, these are all that the library builds MLPs
from.
-/

namespace Bowsim
open Lean.Grind
open IsContinuousScalar (const coordinate)

variable {α : Type} [OrderedField α] {a b : Nat}

namespace IsContinuousScalar
variable {f : Vec α a → α}

/-- From 1 upwards, `g` moves no faster than its argument. -/
private theorem gentle_above_one (g : α → α) (hf : IsContinuousScalar f) (large : ∀ x, 1 ≤ f x)
    (gentle : ∀ u v, 1 ≤ u → u ≤ v → g v - g u ≤ v - u ∧ g u - g v ≤ v - u) :
    IsContinuousScalar fun x => g (f x) := fun x ε positive => by
  obtain ⟨δ, small, close⟩ := hf x ε positive
  refine ⟨δ, small, fun y near => ?_⟩
  have := close y near
  have := gentle (f x) (f y) (large x)
  have := gentle (f y) (f x) (large y)
  grind [Within]

theorem inv (hf : IsContinuousScalar f) (large : ∀ x, 1 ≤ f x) :
    IsContinuousScalar fun x => (f x)⁻¹ :=
  gentle_above_one (·⁻¹) hf large fun u v first second => by
    have product : 1 ≤ u * v := by
      have := OrderedRing.mul_nonneg (a := u - 1) (b := v - 1) (by grind) (by grind)
      grind
    have positive : 0 < u * v := by grind
    have difference : u⁻¹ - v⁻¹ = (v - u) / (u * v) := by
      have : u ≠ 0 ∧ v ≠ 0 := by grind
      grind
    have lower := quotient_nonneg (x := v - u) (by grind) positive
    have upper := (quotient_le_iff positive).mpr <| Semiring.mul_one (v - u) ▸
      OrderedRing.mul_le_mul_of_nonneg_left product (c := v - u) (by grind)
    rw [← difference] at lower upper
    clear difference
    grind

variable [HasSqrt α] [SqrtLaws α]

theorem _root_.Bowsim.sqrt_le_sqrt {u v : α} (nonneg : 0 ≤ u) (le : u ≤ v) : sqrt u ≤ sqrt v := by
  have nonneg' := Std.le_trans nonneg le
  rwa [le_iff_square_le (SqrtLaws.sqrt_nonneg u nonneg) (SqrtLaws.sqrt_nonneg v nonneg'),
    SqrtLaws.sqrt_mul_self u nonneg, SqrtLaws.sqrt_mul_self v nonneg']

theorem _root_.Bowsim.one_le_sqrt {u : α} (large : 1 ≤ u) : 1 ≤ sqrt u := by
  have := sqrt_le_sqrt (by grind) large
  rwa [sqrt_eq_of_square (x := 1) (y := (1 : α)) (by grind) (by grind)] at this

theorem sqrt (hf : IsContinuousScalar f) (large : ∀ x, 1 ≤ f x) :
    IsContinuousScalar fun x => HasSqrt.sqrt (f x) :=
  gentle_above_one HasSqrt.sqrt hf large fun u v first second => by
    have above := one_le_sqrt first
    have ordered := sqrt_le_sqrt (by grind) second
    have hu := SqrtLaws.sqrt_mul_self u (by grind)
    have hv := SqrtLaws.sqrt_mul_self v (by grind)
    generalize HasSqrt.sqrt u = r, HasSqrt.sqrt v = s at *
    have := OrderedRing.mul_nonneg (a := s - r) (b := s + r - 1) (by grind) (by grind)
    subst hu hv
    grind

end IsContinuousScalar

theorem identityLayer_continuous : (identityLayer α a).IsContinuous := coordinate

theorem constantLayer_continuous (value : Vec α b) : (constantLayer a value).IsContinuous :=
  fun j => const (value j)

theorem rampLayer_continuous (start slope : α) : (rampLayer a start slope).IsContinuous := fun i =>
  (const 1).sub ((const 1).sub (((coordinate i).sub (const start)).mul (const slope)).relu).relu

theorem squaredNormLayer_continuous : (squaredNormLayer α a).IsContinuous := fun _ =>
  IsContinuousScalar.total fun i => (coordinate i).mul (coordinate i)

theorem normalizeLayer_continuous [HasSqrt α] [SqrtLaws α] : (normalizeLayer α a).IsContinuous := by
  intro i
  have large (x : Vec α a) : 1 ≤ maximum (dot x x) 1 := by grind [maximum_eq]
  have length := ((squaredNormLayer_continuous 0).maximum (const 1)).sqrt large
  simp only [normalizeLayer, vec_apply, Field.div_eq_mul_inv]
  exact (coordinate i).mul (length.inv fun x => one_le_sqrt (large x))

theorem MLPData.IsContinuous.scale {f : MLPData α a 1} {g : MLPData α a b} (hf : f.IsContinuous)
    (hg : g.IsContinuous) : (scaleLayers f g).IsContinuous := fun j => (hf 0).mul (hg j)

/-! ## The claims -/

theorem identity_is_continuous : IdentityIsContinuous := fun _ _ _ _ => identityLayer_continuous

theorem constant_is_continuous : ConstantIsContinuous := fun _ _ _ _ _ _ => constantLayer_continuous

theorem ramp_is_continuous : RampIsContinuous := fun _ _ _ _ => rampLayer_continuous

theorem squared_norm_is_continuous : SquaredNormIsContinuous := fun _ _ _ _ =>
  squaredNormLayer_continuous

theorem normalize_is_continuous : NormalizeIsContinuous := fun _ _ _ _ _ _ =>
  normalizeLayer_continuous

theorem scale_is_continuous : ScaleIsContinuous := by
  intro α _ a b _ _ f g ⟨_, _, hf⟩ ⟨_, _, hg⟩
  exact hf.scale hg

end Bowsim
