import Bowsim.Proofs.Problems.Decision
import Bowsim.Spec.Similarity.Problems.Reductions

/-!
# What each reduction does to a pair of rows
-/

namespace Bowsim.Problems
open Lean.Grind

variable {α : Type} [OrderedField α] {n m l : Nat} {E A : Mat α n l} {B : Mat α m l}

/-! ## Orthogonal vectors -/

theorem orthogonal_iff_innerAtMost {v w : Vec α l} (hv : IsBinary v) (hw : IsBinary w) :
    Orthogonal v w ↔ InnerAtMost v w 0 := by
  have := dot_nonneg hv hw
  rw [Orthogonal, InnerAtMost, ofRat_ofNat]
  grind

/-- Among two rows or more, a zero row is orthogonal to another. -/
theorem ov_of_zero_row (two : 2 ≤ n) {i : Fin n} (zero : ¬IsNonzero (E i)) : (OV α n l).Yes E := by
  have row : E i = zeros α l := funext fun r => Classical.not_not.mp fun entry => zero ⟨r, entry⟩
  refine ⟨i, ⟨if i.val = 0 then 1 else 0, by split <;> omega⟩, by grind, ?_⟩
  exact row ▸ zeros_dot _

theorem binaryRows_bichromaticOVToOV (hA : BinaryRows A) (hB : BinaryRows B) :
    BinaryRows (bichromaticOVToOV A B) :=
  forall_joinRows
    (fun i => isBinary_concatenate (hA i) (isBinary_concatenate isBinary_ones isBinary_zeros))
    fun j => isBinary_concatenate (hB j) (isBinary_concatenate isBinary_zeros isBinary_ones)

/-- The two new columns add 1 within a family, and nothing across. -/
theorem dot_bichromaticOVToOV :
    let F := bichromaticOVToOV A B
    (∀ i j, dot (F (i.castAdd m)) (F (j.natAdd n)) = dot (A i) (B j)) ∧
      (∀ i i', dot (F (i.castAdd m)) (F (i'.castAdd m)) = dot (A i) (A i') + 1) ∧
      ∀ j j', dot (F (j.natAdd n)) (F (j'.natAdd n)) = dot (B j) (B j') + 1 := by
  have one : dot (ones α 1) (ones α 1) = 1 := Semiring.mul_one 1
  simp only [bichromaticOVToOV, joinRows_left, joinRows_right, vec_apply, dot_concatenate, one,
    dot_zeros, zeros_dot, Semiring.add_zero, AddCommMonoid.zero_add, implies_true, and_self]

theorem ov_bichromaticOVToOV (hA : BinaryRows A) (hB : BinaryRows B) :
    (OV α _ _).Yes (bichromaticOVToOV A B) ↔ ∃ i j, Orthogonal (A i) (B j) := by
  have ⟨across, left, right⟩ := dot_bichromaticOVToOV (A := A) (B := B)
  refine ⟨fun ⟨a, b, _, zero⟩ => ?_, fun ⟨i, j, zero⟩ =>
    ⟨i.castAdd m, j.natAdd n, by simp [Fin.ext_iff]; omega, (across i j).trans zero⟩⟩
  simp only [Orthogonal] at zero
  cases a using Fin.addCases <;> cases b using Fin.addCases
  next i i' _ => have := dot_nonneg (hA i) (hA i'); rw [left] at zero; grind
  next i j _ => exact ⟨i, j, (across i j).symm.trans zero⟩
  next j i _ => exact ⟨i, j, (across i j).symm.trans ((dot_comm ..).trans zero)⟩
  next j j' _ => have := dot_nonneg (hB j) (hB j'); rw [right] at zero; grind

/-- A cosine within any factor of 0 is 0. -/
theorem ov_iff_orthogonal {gamma : Rat} {i j : Fin n} (nonzero : ∀ i, IsNonzero (E i))
    (near : IsApproximateLSDPair E gamma i j) : (OV α n l).Yes E ↔ Orthogonal (E i) (E j) := by
  refine ⟨fun ⟨a, b, different, zero⟩ => ?_, fun zero => ⟨i, j, near.1, zero⟩⟩
  have bound : cosineSquared _ _ ≤ _ * cosineSquared _ _ := (near.2 a b).resolve_left different
  have least : cosineSquared (E a) (E b) = 0 :=
    Std.le_antisymm ((orthogonal_iff_cosineSquared (nonzero a) (nonzero b)).mp zero)
      (cosineSquared_nonneg (nonzero a) (nonzero b))
  rw [least, Semiring.mul_zero] at bound
  exact (orthogonal_iff_cosineSquared (nonzero i) (nonzero j)).mpr bound

/-! ## Min-IP to Max-IP -/

theorem binaryRows_minIPToMaxIP (hA : BinaryRows A) (hB : BinaryRows B) :
    BinaryRows (joinRows (minIPToMaxIP A B).1 (minIPToMaxIP A B).2) :=
  forall_joinRows (fun i => isBinary_concatenate (hA i) (isBinary_complement (hA i)))
    fun j => isBinary_concatenate (isBinary_complement (hB j)) isBinary_ones

theorem dot_minIPToMaxIP (i : Fin n) (j : Fin m) :
    dot ((minIPToMaxIP A B).1 i) ((minIPToMaxIP A B).2 j) = ofRat α l - dot (A i) (B j) := by
  simp only [minIPToMaxIP, vec_apply, dot_concatenate, ← dot_ones_ones]
  simp only [dot, ← total_add, ← total_sub, complement, ones, vec_apply]
  exact total_congr fun _ => by grind

/-! ## Max-IP to MSD -/

theorem dot_self_maxIPToMSD_left (hA : BinaryRows A) (i : Fin n) :
    dot ((maxIPToMSD A B).1 i) ((maxIPToMSD A B).1 i) = ofRat α l := by
  simp only [maxIPToMSD, vec_apply, dot_concatenate, dot_zeros, Semiring.add_zero,
    dot_add_dot_complement (hA i)]

theorem dot_self_maxIPToMSD_right (hB : BinaryRows B) (j : Fin m) :
    dot ((maxIPToMSD A B).2 j) ((maxIPToMSD A B).2 j) = ofRat α l := by
  simp only [maxIPToMSD, vec_apply, dot_concatenate, dot_zeros, AddCommMonoid.zero_add,
    dot_add_dot_complement (hB j)]

theorem dot_maxIPToMSD (i : Fin n) (j : Fin m) :
    dot ((maxIPToMSD A B).1 i) ((maxIPToMSD A B).2 j) = dot (A i) (B j) := by
  simp only [maxIPToMSD, vec_apply, dot_concatenate, dot_zeros, zeros_dot, Semiring.add_zero]

theorem cosineSquared_maxIPToMSD (hA : BinaryRows A) (hB : BinaryRows B) (i : Fin n) (j : Fin m) :
    cosineSquared ((maxIPToMSD A B).1 i) ((maxIPToMSD A B).2 j) =
      dot (A i) (B j) / ofRat α l * (dot (A i) (B j) / ofRat α l) := by
  rw [cosineSquared, dot_maxIPToMSD, dot_self_maxIPToMSD_left hA, dot_self_maxIPToMSD_right hB]
  simp only [Field.div_eq_mul_inv, Field.inv_mul]
  grind

variable [NeZero l]

theorem length_pos : 0 < ofRat α l := by
  simpa using (ofRat_lt_ofRat (α := α) 0 l).mpr (Rat.natCast_pos.mpr (Nat.pos_of_neZero l))

theorem nonzeroBinaryRows_maxIPToMSD (hA : BinaryRows A) (hB : BinaryRows B) :
    NonzeroBinaryRows (joinRows (maxIPToMSD A B).1 (maxIPToMSD A B).2) := by
  refine ⟨forall_joinRows (fun i => ?_) fun j => ?_, forall_joinRows (fun i => ?_) fun j => ?_⟩
  · exact isBinary_concatenate (hA i)
      (isBinary_concatenate (isBinary_complement (hA i)) isBinary_zeros)
  · exact isBinary_concatenate (hB j)
      (isBinary_concatenate isBinary_zeros (isBinary_complement (hB j)))
  · exact isNonzero_iff.mpr (dot_self_maxIPToMSD_left hA i ▸ length_pos)
  · exact isNonzero_iff.mpr (dot_self_maxIPToMSD_right hB j ▸ length_pos)

theorem scaled_le_scaled {x y : α} : x / ofRat α l ≤ y / ofRat α l ↔ x ≤ y := by
  have positive := length_pos (α := α) (l := l)
  rw [quotient_le_iff positive, show y / ofRat α l * ofRat α l = y by grind]

theorem cosineAtLeast_maxIPToMSD (hA : BinaryRows A) (hB : BinaryRows B) (t : Rat) (i : Fin n)
    (j : Fin m) : CosineAtLeast ((maxIPToMSD A B).1 i) ((maxIPToMSD A B).2 j) (t / l) ↔
      InnerAtLeast (A i) (B j) t := by
  rw [CosineAtLeast, cosineSquared_maxIPToMSD hA hB,
    square_at_least_iff (quotient_nonneg (dot_nonneg (hA i) (hB j)) length_pos), ofRat_div]
  exact scaled_le_scaled

theorem ratio_maxIPToMSD (hA : BinaryRows A) (hB : BinaryRows B) {gamma : Rat} (nonneg : 0 ≤ gamma)
    (a i : Fin n) (b j : Fin m) :
    let F := maxIPToMSD A B
    cosineSquared (F.1 a) (F.2 b) ≤ ofRat α (gamma * gamma) * cosineSquared (F.1 i) (F.2 j) ↔
      dot (A a) (B b) ≤ ofRat α gamma * dot (A i) (B j) := by
  have scaled (a b) := quotient_nonneg (dot_nonneg (hA a) (hB b)) (length_pos (l := l))
  simp only [cosineSquared_maxIPToMSD hA hB, square_ratio_iff (scaled a b) (scaled i j) nonneg]
  rw [← scaled_le_scaled (l := l) (x := dot _ _)]
  simp only [Field.div_eq_mul_inv, Semiring.mul_assoc]

end Bowsim.Problems
