import Bowsim.Proofs.Float.Collision
import Bowsim.Proofs.Float.Counting
import Bowsim.Proofs.Float.Factors
import Bowsim.Proofs.Float.Operations
import Bowsim.Proofs.Float.RepeatAdd
import Bowsim.Proofs.Float.Triples
import Bowsim.Spec.Floats.NearOne
import Bowsim.Spec.Floats.Positions
import Bowsim.Spec.Floats.Rounding

/-!
# Floating-point arithmetic, for every format under Condition 1

The claims about rounding, and Lemmas 6, 13 to 17, 22 and 23 of "On the Expressive Power of
Floating-Point Transformers". The work is in `Float/`, where each line rests on those above it:

* `Grid`, `Nearest`: floats as integers without overflow, and rounding to them.
* `Walk`, `Ceiling`: repeated addition on that grid, and where it stops.
* `Place`, `One`: from the grid to a format, and the room that Condition 1 leaves around 1.
* `Rounding`, `Operations`: rounding of rationals; the four operations round the exact result.
* `Saturation`, `RepeatAdd`: Lemmas 14 to 16.
* `Counting`, `Collision`, `Factors`, `Triples`: Lemmas 13, 6, 17, and 22 with 23.
-/

namespace Bowsim
open Fp FloatFormat

/-! ## Rounding -/

/-- Below the overflow threshold, rounding gives a nearest finite float. -/
theorem rounding_is_nearest : RoundingIsNearest := fun _ _ _ condition small hy =>
  have finite := isFinite_round condition small
  ⟨finite, round_nearest finite hy⟩

/-- Of two nearest floats, rounding gives the even one. -/
theorem rounding_ties_to_even : RoundingTiesToEven := fun _ _ _ condition ⟨hx, hy, other⟩ =>
  round_even condition.bits hx hy other

/-- From the threshold on, rounding gives an infinity. -/
theorem rounding_overflows : RoundingOverflows := fun _ x condition large =>
  have infinite := (round_eq_infinity_iff condition).mpr large
  ⟨infinite, infinite ▸ round_neg x⟩

/-- Rounding keeps order. -/
theorem rounding_is_monotone : RoundingIsMonotone := fun _ _ _ _ => round_le_round

/-- x ⊕ y = y ⊕ x. -/
theorem addition_commutes : AdditionCommutes := fun _ x y _ => Fp.add_comm x y

/-- x ⊗ y = y ⊗ x. -/
theorem multiplication_commutes : MultiplicationCommutes := fun _ x y _ => Fp.mul_comm x y

/-- In F(2,4), (8 ⊕ 1) ⊕ 1 is 8, but 8 ⊕ (1 ⊕ 1) is 10. -/
theorem not_addition_associates : ¬AdditionAssociates := fun associates =>
  absurd (associates ⟨2, 4⟩ 8 1 1) (by decide +kernel)

/-! ## Repeated addition -/

/-- **Lemma 13**: the sums of up to 3·2^p − 1 copies of 1⁺ are distinct. -/
theorem counting_sums_are_distinct : CountingSumsAreDistinct := by
  intro F j k condition range same
  rw [two_pow_mantissaBits] at range
  rw [repeatAdd_eq, repeatAdd_eq] at same
  have := addCopies_one_next_inj condition (by omega) (by omega) same
  omega

/-- **Lemma 13**: from there on, the sum is 2^(p+2). -/
theorem counting_sum_saturates : CountingSumSaturates := by
  intro F n condition nonneg
  have ⟨value, fits⟩ := addCopies_one_next_eq condition (Nat.le_refl _)
  simp (disch := omega) only [repeatAdd_from_zero condition.bits]
  rw [value, two_pow_mantissaBits]
  exact ⟨fits.isFinite, exact_ofInt fits⟩

/-- **Lemma 14**: a sum from 0 stops within 3·2^p − 1 copies, at a resting point. -/
theorem sum_from_zero_saturates : SumFromZeroSaturates := by
  intro F x n m condition nonneg
  simp (disch := omega) only [repeatAdd_from_zero condition.bits, true_and]
  exact isRestingPoint_of (sum_copies_limit condition.bits x)

/-- **Lemma 15**, sharpened: a sum from anywhere stops within 6·2^p − 1 copies. -/
theorem sum_from_anywhere_saturates : SumFromAnywhereSaturates := by
  intro F z x n condition nonneg
  simp (disch := omega) only [repeatAdd_from_any condition.bits]

/-- **Lemma 15**: a sum from a resting point stops within 6·2^p copies. -/
theorem sum_from_resting_point_saturates : SumFromRestingPointSaturates := by
  intro F z x n m condition _ nonneg
  simp (disch := omega) only [repeatAdd_from_any condition.bits]

/-- **Lemma 16**: a sum of terms that are not negative stops within 3·2^p − 1 copies. -/
theorem nonnegative_sum_saturates : NonnegativeSumSaturates := by
  intro F z x n m condition ⟨bounded, hx, hz⟩ nonneg
  have bits := condition.bits
  simp (disch := omega) only [repeatAdd_of_nonneg bits hz hx, repeatAdd_from_zero bits, true_and]
  refine ⟨(addCopies_limit_of_nonneg bits hz hx bounded).imp_right
    (.imp_right isRestingPoint_of_positive), ?_⟩
  rcases sum_copies_limit_of_nonneg bits hx with zero | positive
  · exact ⟨isRestingPoint_of (.inl zero), zero.symm ▸ zero_le_zero⟩
  · exact isRestingPoint_of_positive positive

/-- **Lemma 6**: adding anything but 0 sends two finite floats to one. -/
theorem adding_is_not_injective : AddingIsNotInjective := by
  intro F z condition nonzero
  obtain ⟨x, y, hx, hy, different, same⟩ := collides_of_ne_zero condition nonzero
  rcases Int.lt_or_gt_of_ne (mt (eq_of_place_eq hx.1 hy.1) different) with less | less
  · exact ⟨x, hx.mem, y, hy.mem, ⟨hx.1, hy.1, less⟩, same⟩
  · exact ⟨y, hy.mem, x, hx.mem, ⟨hy.1, hx.1, less⟩, same.symm⟩

/-! ## The floats next to 1 -/

/-- **Lemma 17**: some factor gives 1⁺. -/
theorem some_product_is_one_up : SomeProductIsOneUp := fun _ _ condition ⟨above, below⟩ =>
  have ⟨y, hy, lower, upper, product⟩ := exists_mul_eq_one_next condition above below
  ⟨y, hy.mem, ⟨lower, upper⟩, product⟩

/-- **Lemma 17**: some factor gives 1⁺⁺. -/
theorem some_product_is_two_up : SomeProductIsTwoUp := fun _ _ condition ⟨above, below⟩ =>
  have ⟨z, hz, lower, upper, product⟩ := exists_mul_eq_one_next_next condition above below
  ⟨z, hz.mem, ⟨lower, upper⟩, product⟩

/-- **Lemma 22**: for p ≥ 3, a sum of three tells its last term. -/
theorem sum_tells_last_term : SumTellsLastTerm := fun _ condition wide =>
  triple_sums_of_three_le condition (Int.ofNat_le.mp wide)

/-- **Lemma 23**: for p = 2, a sum of three tells its last term. -/
theorem sum_tells_last_term_at_two_bits : SumTellsLastTermAtTwoBits := fun _ condition narrow =>
  triple_sums_of_eq_two condition (Int.ofNat_inj.mp narrow)

/-- **Lemma 23**: for p = 2, some factor gives 1. -/
theorem some_product_is_one_at_two_bits : SomeProductIsOneAtTwoBits := by
  intro F x condition narrow ⟨above, below⟩
  have ⟨y, hy, lower, upper, product⟩ :=
    exists_mul_eq_one condition (Int.ofNat_inj.mp narrow) above below
  exact ⟨y, hy.mem, ⟨lower, upper⟩, product⟩

end Bowsim
