import Bowsim.Proofs.Solvers.Gates
import Bowsim.Spec.Attention.Solvers.Skeleton

/-!
# What a mass detector computes

The gate sends the sentinel to zero, so it has score 0 and value 0. Row `i` of attention is then
`S / (S + 1)`, where `S` is the mass of row `i`, and the readout compares these with two bounds.
-/

namespace Bowsim.Solvers
open Lean.Grind

variable {α : Type} [OrderedField α] {n l d m : Nat}

/-- The row vector `x` times the matrix `W`. -/
def project (x : Vec α d) (W : Mat α d m) : Vec α m := vec m fun j => dot x (column W j)

/-- The score that the token `x` gives the token `y`. -/
def score (A : AttentionData α d m 1) (x y : Vec α d) : α := dot (project x A.Q) (project y A.K)

theorem dot_zeros (x : Vec α d) : dot x (zeros α d) = 0 :=
  total_eq_zero fun _ => Semiring.mul_zero _

theorem project_zeros (W : Mat α d m) : project (zeros α d) W = zeros α m :=
  funext fun _ => total_eq_zero fun _ => Semiring.zero_mul _

/-! ## The gate and the readout -/

theorem ramp_eq_zero {y : α} (h : y ≤ 0) : 1 - relu (1 - relu y) = 0 := by grind [relu_eq]

theorem ramp_eq_one {y : α} (h : 1 ≤ y) : 1 - relu (1 - relu y) = 1 := by grind [relu_eq]

theorem ramp_le_one (y : α) : 1 - relu (1 - relu y) ≤ 1 := by grind [relu_eq]

theorem gate_sentinel [NeZero l] (f : MLPData α l d) :
    (scaleLayers (sentinelGate α l) f).apply (sentinelRow α l) = zeros α d := by
  have closed : (sentinelGate α l).apply (sentinelRow α l) 0 = 0 :=
    ramp_eq_zero (by simp only [selectLayer, sentinelRow, vec_apply, if_true]; grind)
  funext j
  simp only [scaleLayers, closed, zeros, vec_apply, Semiring.zero_mul]

theorem gate_binary [NeZero l] (f : MLPData α l d) {x : Vec α l} (binary : IsBinary x) :
    (scaleLayers (sentinelGate α l) f).apply x = f.apply x := by
  have := binary (index l 0)
  have opened : (sentinelGate α l).apply x 0 = 1 :=
    ramp_eq_one (by simp only [selectLayer, vec_apply]; grind)
  funext j
  simp only [scaleLayers, opened, vec_apply, Semiring.one_mul]

theorem readout_apply (low high : Rat) (Y : Mat α (n + 1) 1) :
    (readout α n low high).apply (flatten Y) 0 = largest n fun i =>
      1 - relu (1 - relu ((Y i.castSucc 0 - ofRat α low) / (ofRat α high - ofRat α low))) := by
  simp only [readout, MLPData.andThen, composeLayers, maximumLayer, rampLayer, selectLayer, flatten,
    vec_apply, firstIndex_pair, secondIndex_pair, ofRat_div, ofRat_sub, ofRat_ofNat]
  simp only [Field.div_eq_mul_inv, Semiring.one_mul]
  rfl

theorem readout_high [NeZero n] {low high : Rat} (ordered : low < high) {Y : Mat α (n + 1) 1}
    (i : Fin n) (h : ofRat α high ≤ Y i.castSucc 0) :
    (readout α n low high).apply (flatten Y) 0 = 1 := by
  have := (ofRat_lt_ofRat (α := α) _ _).mpr ordered
  rw [readout_apply]
  refine Std.le_antisymm ?_ (Std.le_trans ?_ (le_largest _ i))
  · exact (exists_eq_largest _).elim fun _ attained => attained ▸ ramp_le_one _
  · exact Std.le_of_eq (ramp_eq_one ((le_quotient_iff (by grind)).mpr (by grind))).symm

theorem readout_low [NeZero n] {low high : Rat} (ordered : low < high) {Y : Mat α (n + 1) 1}
    (h : ∀ i : Fin n, Y i.castSucc 0 ≤ ofRat α low) :
    (readout α n low high).apply (flatten Y) 0 = 0 := by
  have := (ofRat_lt_ofRat (α := α) _ _).mpr ordered
  rw [readout_apply]
  refine (exists_eq_largest _).elim fun i attained => attained.trans ?_
  have := h i
  exact ramp_eq_zero ((quotient_le_iff (by grind)).mpr (by grind))

theorem massDetector_contracts [NeZero n] [NeZero l] {f : MLPData α l d} (hf : f.IsContinuous)
    (A : AttentionData α d m 1) (low high : Rat) (hd : 0 < d) (hm : 0 < m) :
    (massDetector α n l f A low high).Contracts :=
  have hl := Nat.pos_of_neZero l
  have one := Nat.one_pos
  have phi1 := ((selectLayer_continuous _).andThen (rampLayer_continuous _ _)).scale hf
  have phi2 := ((selectLayer_continuous _).andThen (rampLayer_continuous _ _)).andThen
    maximumLayer_continuous
  ⟨Nat.pos_of_neZero n, hl, hd, hm, one, n.succ_pos, hl, hd, hm, one, ⟨hl, hd, phi1⟩, ⟨hd, hm, one⟩,
    by omega, one, phi2⟩

/-! ## Attention -/

/-- `S / (S + 1)` rises with `S`, so a lower bound on it holds from `B` upwards. -/
private theorem share_ge {c B S : α} (small : c ≤ 1) (h : c * (B + 1) ≤ B) (more : B ≤ S) :
    c * (S + 1) ≤ S := by
  have := OrderedRing.mul_nonneg (a := 1 - c) (b := S - B) (by grind) (by grind)
  grind

private theorem share_le {c B S : α} (small : c ≤ 1) (h : B ≤ c * (B + 1)) (less : S ≤ B) :
    S ≤ c * (S + 1) := by
  have := OrderedRing.mul_nonneg (a := 1 - c) (b := B - S) (by grind) (by grind)
  grind

variable [HasExp α]

/-- The mass of row `i`: the sum of the exponentials of the scores that it gives the rows of `X`. -/
def mass (A : AttentionData α d m 1) (X : Mat α n d) (i : Fin n) : α :=
  total n fun j => exp (score A (X i) (X j))

theorem attention_apply (A : AttentionData α d m 1) (X : Mat α n d) (i : Fin n) :
    A.eval X i 0 = (total n fun j => exp (score A (X i) (X j)) * project (X j) A.V 0) / mass A X i := by
  rw [← total_div]
  refine total_congr fun j => ?_
  show exp (score A (X i) (X j)) / mass A X i * project (X j) A.V 0 = _
  simp only [Field.div_eq_mul_inv]
  grind

variable [ExpLaws α]

theorem mass_nonneg (A : AttentionData α d m 1) (X : Mat α n d) (i : Fin n) : 0 ≤ mass A X i :=
  total_nonneg fun _ => exp_nonneg _

/-- A zero token adds 1 to each mass, and nothing to the weighted values. -/
theorem attention_with_zero (A : AttentionData α d m 1) {X : Mat α n d}
    (value : ∀ j, project (X j) A.V 0 = 1) (i : Fin n) :
    A.eval (Aug (zeros α d) X) i.castSucc 0 = mass A X i / (mass A X i + 1) := by
  have silent : score A (X i) (zeros α d) = 0 := by rw [score, project_zeros, dot_zeros]
  rw [attention_apply]
  simp only [mass, total_succ, Aug, vec_apply, succCases_castSucc, succCases_last, value, silent,
    project_zeros, ExpLaws.exp_zero, Semiring.mul_one]
  simp only [zeros, vec_apply, Semiring.mul_zero, Semiring.add_zero]

variable [NeZero l] {f : MLPData α l d} {A : AttentionData α d m 1} {E : Mat α n l} {low high : Rat}

omit [ExpLaws α] in
theorem massDetector_answer (binary : BinaryRows E) : (massDetector α n l f A low high).answer E =
    (readout α n low high).apply (flatten (A.eval (Aug (zeros α d) (f.lift E)))) 0 := by
  refine congrArg (fun X => (readout α n low high).apply (flatten (A.eval X)) 0) (funext ?_)
  refine Fin.lastCases ?_ fun i => ?_ <;>
    simp only [massDetector, MLPData.lift, Aug, vec_apply, succCases_castSucc, succCases_last]
  · exact gate_sentinel f
  · exact gate_binary f (binary i)

/-- On the features `f`, attention gives every row the value 1, and two rows the score `s`. -/
structure Realises (f : MLPData α l d) (A : AttentionData α d m 1) (s : Vec α l → Vec α l → α) :
    Prop where
  value : ∀ v, project (f.apply v) A.V 0 = 1
  score : ∀ v w, score A (f.apply v) (f.apply w) = s v w

variable [NeZero n] {s : Vec α l → Vec α l → α}

omit [NeZero l] [NeZero n] [ExpLaws α] in
theorem Realises.mass_eq (realises : Realises f A s) (i : Fin n) :
    mass A (f.lift E) i = total n fun j => exp (s (E i) (E j)) :=
  total_congr fun _ => congrArg exp (realises.score ..)

/-- One row with a mass of at least `least` makes the answer 1. -/
theorem Realises.accepts (realises : Realises f A s) (binary : BinaryRows E) (least : Rat)
    (fits : low < high ∧ high ≤ 1 ∧ high * (least + 1) ≤ least) (i : Fin n)
    (large : ofRat α least ≤ total n fun j => exp (s (E i) (E j))) :
    (massDetector α n l f A low high).answer E = 1 := by
  have := mass_nonneg A (f.lift E) i
  rw [massDetector_answer binary]
  refine readout_high fits.1 i ?_
  rw [attention_with_zero A (X := f.lift E) fun _ => realises.value _, le_quotient_iff (by grind)]
  rw [← realises.mass_eq] at large
  have bounds := fits.2
  simp only [← ofRat_le_ofRat (α := α), ofRat_mul, ofRat_add, ofRat_ofNat] at bounds
  exact share_ge bounds.1 bounds.2 large

/-- If no mass is more than `most`, the answer is 0. -/
theorem Realises.rejects (realises : Realises f A s) (binary : BinaryRows E) (most : Rat)
    (fits : low < high ∧ low ≤ 1 ∧ most ≤ low * (most + 1))
    (small : ∀ i, (total n fun j => exp (s (E i) (E j))) ≤ ofRat α most) :
    (massDetector α n l f A low high).answer E = 0 := by
  rw [massDetector_answer binary]
  refine readout_low fits.1 fun i => ?_
  have := mass_nonneg A (f.lift E) i
  rw [attention_with_zero A (X := f.lift E) fun _ => realises.value _, quotient_le_iff (by grind)]
  have bounds := fits.2
  simp only [← ofRat_le_ofRat (α := α), ofRat_mul, ofRat_add, ofRat_ofNat] at bounds
  exact share_le bounds.1 bounds.2 (realises.mass_eq i ▸ small i)

end Bowsim.Solvers
