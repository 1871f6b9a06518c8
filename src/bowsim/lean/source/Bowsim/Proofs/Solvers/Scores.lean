import Bowsim.Proofs.Blueprint.Vectors
import Bowsim.Proofs.Solvers.Detector
import Bowsim.Spec.Attention.Solvers.Scores

/-!
# The scores that the weights give

The features are continuous, each has value 1, and Q and K give them the intended score.
-/

namespace Bowsim.Solvers
open Lean.Grind

variable {α : Type} [OrderedField α] {l d m : Nat} (β t : Rat) (u v : Vec α l)

theorem project_selector (x : Vec α d) (source : Fin m → Fin d) (weight : Fin m → α) (j : Fin m) :
    project x (selector d m source weight) j = x (source j) * weight j := by
  refine (total_single _ (source j) fun i other => ?_).trans ?_ <;>
    simp only [column, selector, vec_apply, mat_apply]
  · rw [if_neg other, Semiring.mul_zero]
  · rw [if_true]

@[simp] theorem concatenate_left {γ : Type} (x : Vec γ d) (y : Vec γ m) (i : Fin d) :
    concatenate x y (i.castAdd m) = x i := sumCases_left ..

@[simp] theorem concatenate_right {γ : Type} (x : Vec γ d) (y : Vec γ m) (j : Fin m) :
    concatenate x y (j.natAdd d) = y j := sumCases_right ..

/-- A weighted inner product, with the weight taken out. -/
private theorem total_weighted (c : α) (x y : Vec α d) :
    (total d fun k => x k * c * y k) = c * dot x y := by
  rw [dot, ← mul_total]
  exact total_congr fun _ => by grind

/-! ## The linear score -/

theorem linearFeatures_continuous : (linearFeatures α l).IsContinuous :=
  identityLayer_continuous.concatenate (constantLayer_continuous _)

theorem linearFeatures_apply : (linearFeatures α l).apply u = concatenate u (ones α 1) := rfl

theorem linear_value : project ((linearFeatures α l).apply u) (linearAttention α l β t).V 0 = 1 := by
  simp only [linearAttention, project_selector, linearFeatures_apply, concatenate_right, ones,
    vec_apply, Semiring.mul_one]

theorem linear_score :
    score (linearAttention α l β t) ((linearFeatures α l).apply u) ((linearFeatures α l).apply v) =
      -(ofRat α β * (dot u v - ofRat α t)) := by
  rw [score, dot]
  simp only [linearAttention, project_selector, linearFeatures_apply, total_sum_dim, total_one,
    concatenate_left, concatenate_right, ones, vec_apply, Semiring.mul_one, total_weighted,
    ofRat_neg, ofRat_mul]
  grind

/-! ## The quadratic score -/

/-- The peak of `u`. -/
abbrev peak : α := maximum (dot u u) (ofRat α t)

theorem peakLayer_continuous : (peakLayer α l t).IsContinuous :=
  (squaredNormLayer_continuous.concatenate (constantLayer_continuous _)).andThen
    maximumLayer_continuous

theorem quadraticFeatures_continuous : (quadraticFeatures α l t).IsContinuous :=
  have u := identityLayer_continuous (α := α) (a := l)
  have p := peakLayer_continuous (α := α) (l := l) t
  (u.kronecker u).concatenate <|
    (((p.andThen (affineLayer_continuous _ _)).scale u).concatenate p).concatenate
      linearFeatures_continuous

theorem quadraticFeatures_apply : (quadraticFeatures α l t).apply u =
    concatenate (kronecker u u) (concatenate
      (concatenate (vec l fun r => (peak t u * 1 + ofRat α t) * u r) (vec 1 fun _ => peak t u))
      (concatenate u (ones α 1))) := rfl

theorem quadratic_value :
    project ((quadraticFeatures α l t).apply u) (quadraticAttention α l β t).V 0 = 1 := by
  simp only [quadraticAttention, project_selector, quadraticFeatures_apply, concatenate_right, ones,
    vec_apply, Semiring.mul_one]

theorem quadratic_score : score (quadraticAttention α l β t)
    ((quadraticFeatures α l t).apply u) ((quadraticFeatures α l t).apply v) =
      -(ofRat α β * ((ofRat α t - dot u v) * (peak t u - dot u v))) := by
  rw [score, dot]
  simp only [quadraticAttention, project_selector, quadraticFeatures_apply, total_sum_dim (a := l),
    total_sum_dim (a := l * l), total_one, concatenate_left, concatenate_right, ones, vec_apply,
    Semiring.mul_one, Semiring.mul_assoc (peak t u + ofRat α t), mul_total, total_weighted,
    dot_kronecker, ofRat_neg, ofRat_mul]
  grind

/-! ## After an embedding -/

/-- The inner product of two rows, once they are embedded. -/
def similarity (embed : MLPData α l l) (v w : Vec α l) : α := dot (embed.apply v) (embed.apply w)

/-- How far the similarity `c` of two rows falls short: `(t - c) (p - c)`, with `p` the peak. -/
def shortfall (embed : MLPData α l l) (t : Rat) (v w : Vec α l) : α :=
  (ofRat α t - similarity embed v w) *
    (maximum (similarity embed v v) (ofRat α t) - similarity embed v w)

theorem linear_realises (embed : MLPData α l l) (β t : Rat) :
    Realises (embed.andThen (linearFeatures α l)) (linearAttention α l β t) fun v w =>
      -(ofRat α β * (similarity embed v w - ofRat α t)) :=
  ⟨fun v => linear_value β t (embed.apply v),
    fun v w => linear_score β t (embed.apply v) (embed.apply w)⟩

theorem quadratic_realises (embed : MLPData α l l) (β t : Rat) :
    Realises (embed.andThen (quadraticFeatures α l t)) (quadraticAttention α l β t) fun v w =>
      -(ofRat α β * shortfall embed t v w) :=
  ⟨fun v => quadratic_value β t (embed.apply v),
    fun v w => quadratic_score β t (embed.apply v) (embed.apply w)⟩

end Bowsim.Solvers
