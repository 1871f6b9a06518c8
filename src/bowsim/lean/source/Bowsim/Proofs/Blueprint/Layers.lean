import Bowsim.Proofs.Basic.Continuity
import Bowsim.Spec.Attention.Continuity

/-!
# Every layer is continuous

So is every combination of continuous functions, and hence every MLP that is built from these.
-/

namespace Bowsim
open IsContinuousScalar (const coordinate)

variable {α : Type} [OrderedField α] {a b c : Nat}

theorem affineLayer_continuous (W : Mat α a b) (bias : Vec α b) :
    (affineLayer W bias).IsContinuous := fun j =>
  (IsContinuousScalar.total fun i => (coordinate i).mul (const (W i j))).add (const (bias j))

theorem reluLayer_continuous : (reluLayer α a).IsContinuous := fun i => (coordinate i).relu

theorem selectLayer_continuous (sources : Vec (Fin a) b) : (selectLayer α a sources).IsContinuous :=
  fun j => coordinate (sources j)

theorem maximumLayer_continuous : (maximumLayer α a).IsContinuous := fun _ =>
  IsContinuousScalar.largest coordinate

namespace MLPData.IsContinuous
variable {f : MLPData α a b}

theorem andThen {g : MLPData α b c} (hf : f.IsContinuous) (hg : g.IsContinuous) :
    (f.andThen g).IsContinuous := fun j => (hg j).comp hf

theorem concatenate {g : MLPData α a c} (hf : f.IsContinuous) (hg : g.IsContinuous) :
    (concatenateLayers f g).IsContinuous := by
  intro k
  cases k using Fin.addCases with
  | left i => simpa only [concatenateLayers, Bowsim.concatenate, vec_apply, sumCases_left] using hf i
  | right j =>
    simpa only [concatenateLayers, Bowsim.concatenate, vec_apply, sumCases_right] using hg j

theorem kronecker {g : MLPData α a c} (hf : f.IsContinuous) (hg : g.IsContinuous) :
    (kroneckerLayers f g).IsContinuous := fun _ => (hf _).mul (hg _)

end MLPData.IsContinuous

/-! ## The claims -/

theorem affine_is_continuous : AffineIsContinuous := fun _ _ _ _ _ _ => affineLayer_continuous

theorem relu_is_continuous : ReluIsContinuous := fun _ _ _ _ => reluLayer_continuous

theorem select_is_continuous : SelectIsContinuous := fun _ _ _ _ _ _ => selectLayer_continuous

theorem maximum_is_continuous : MaximumIsContinuous := fun _ _ _ _ => maximumLayer_continuous

theorem compose_is_continuous : ComposeIsContinuous := by
  intro α _ a b c _ _ _ f g ⟨_, _, hf⟩ ⟨_, _, hg⟩
  exact hf.andThen hg

theorem concatenate_is_continuous : ConcatenateIsContinuous := by
  intro α _ a b c _ _ _ f g ⟨_, _, hf⟩ ⟨_, _, hg⟩
  exact hf.concatenate hg

theorem kronecker_is_continuous : KroneckerIsContinuous := by
  intro α _ a b c _ _ _ f g ⟨_, _, hf⟩ ⟨_, _, hg⟩
  exact hf.kronecker hg

theorem affine_relu_is_continuous : AffineReluIsContinuous := by
  intro α _ a b c _ _ _ W1 b1 W2 b2
  exact ((affineLayer_continuous W1 b1).andThen reluLayer_continuous).andThen
    (affineLayer_continuous W2 b2)

end Bowsim
