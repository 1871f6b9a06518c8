import Bowsim.Proofs.Reals.Suprema

/-!
# The exponential, as compound interest

exp x is the least upper bound of the products (1 + a₁) ⋯ (1 + aₙ) of positive factors with
a₁ + ⋯ + aₙ = x. This needs no series and no limit: the inequality of the means bounds the products,
and Bernoulli's gives exp x · exp (−x) = 1.
-/

namespace Bowsim.Reals
open Lean.Grind
attribute [local instance] Semiring.natCast
variable {α : Type} [OrderedField α] {x y v w a : α}

theorem pow_nonneg (hx : 0 ≤ x) : ∀ n : Nat, 0 ≤ x ^ n
  | 0 => (Semiring.pow_zero x).symm ▸ Std.le_of_lt OrderedRing.zero_lt_one
  | n + 1 => (Semiring.pow_succ x n).symm ▸ OrderedRing.mul_nonneg (pow_nonneg hx n) hx

/-- A power lies above its tangents. At x = 1 this is Bernoulli's inequality. -/
theorem tangent_le_pow (hx : 0 ≤ x) (hy : 0 ≤ y) (n : Nat) :
    x ^ n * ((n + 1) * y - n * x) ≤ y ^ n * y := by
  induction n with
  | zero => simp only [Semiring.pow_zero, Semiring.natCast_zero]; grind
  | succ n ih =>
    have scaled := OrderedRing.mul_le_mul_of_nonneg_right ih hy
    have square := OrderedRing.mul_nonneg (OrderedRing.mul_nonneg (pow_nonneg hx n)
      (OrderedRing.natCast_nonneg (a := n + 1))) (square_nonneg (y - x))
    simp only [Semiring.pow_succ, Semiring.natCast_succ] at *
    generalize x ^ n = X, y ^ n = Y, (n : α) = N at *
    grind

/-- `v` is a product of positive factors 1 + aᵢ, where the aᵢ sum to `x`. -/
inductive Compound : α → α → Prop
  | nil : Compound 0 1
  | cons {x v a : α} : Compound x v → 0 < 1 + a → Compound (x + a) (v * (1 + a))

namespace Compound

theorem pos (h : Compound x v) : 0 < v := by
  induction h with
  | nil => exact OrderedRing.zero_lt_one
  | cons _ pos ih => exact OrderedRing.mul_pos ih pos

theorem mul (first : Compound x v) (second : Compound y w) : Compound (x + y) (v * w) := by
  induction second with
  | nil => rwa [Semiring.add_zero, Semiring.mul_one]
  | cons _ pos ih => rw [← Semiring.add_assoc, ← Semiring.mul_assoc]; exact ih.cons pos

theorem power (pos : 0 < 1 + a) : ∀ n : Nat, Compound (n * a) ((1 + a) ^ n)
  | 0 => by rw [Semiring.natCast_zero, Semiring.zero_mul, Semiring.pow_zero]; exact .nil
  | n + 1 => by
    rw [Semiring.natCast_succ, Semiring.right_distrib, Semiring.one_mul, Semiring.pow_succ]
    exact (power pos n).cons pos

/-- The geometric mean of the factors is at most their arithmetic mean `g`. -/
theorem le_mean (h : Compound x v) : ∃ (n : Nat) (g : α), 0 < g ∧ n * g = n + x ∧ v ≤ g ^ n := by
  induction h with
  | nil =>
    exact ⟨0, 1, OrderedRing.zero_lt_one, by grind, Std.le_of_eq (Semiring.pow_zero _).symm⟩
  | @cons x v a _ pos ih =>
    obtain ⟨n, g, hg, mean, le⟩ := ih
    obtain ⟨G, hG, new⟩ : ∃ G : α, 0 < G ∧ (n + 1) * G - n * g = 1 + a := by
      have hn := OrderedRing.natCast_nonneg (R := α) (a := n)
      have := OrderedRing.mul_nonneg hn (Std.le_of_lt hg)
      clear le mean
      generalize (n : α) = N at *
      have size : 0 < N + 1 := by grind
      exact ⟨(N * g + (1 + a)) / (N + 1), quotient_pos (by grind) size, by grind⟩
    refine ⟨n + 1, G, hG, by rw [Semiring.natCast_succ]; clear le; grind, ?_⟩
    have tangent := tangent_le_pow (Std.le_of_lt hg) (Std.le_of_lt hG) n
    rw [new, ← Semiring.pow_succ] at tangent
    exact Std.le_trans (OrderedRing.mul_le_mul_of_nonneg_right le (Std.le_of_lt pos)) tangent

theorem le_one (h : Compound (0 : α) v) : v ≤ 1 := by
  obtain ⟨_ | n, g, _, mean, le⟩ := h.le_mean
  · rwa [Semiring.pow_zero] at le
  · have nonzero := Std.ne_of_lt (OrderedRing.pos_natCast_of_pos (R := α) (n + 1) n.succ_pos)
    generalize ((n + 1 : Nat) : α) = N at *
    rwa [show g = 1 by clear le; grind, Semiring.one_pow] at le

end Compound

variable [Complete α]

theorem exists_compound (x : α) : ∃ v, Compound x v := by
  obtain ⟨n, _, rfl, pos, _⟩ := exists_parts x OrderedRing.zero_lt_one
  exact ⟨_, .power pos (n + 1)⟩

theorem exists_sup_compound (x : α) :
    ∃ s, (∀ v, Compound x v → v ≤ s) ∧ ∀ b, (∀ v, Compound x v → v ≤ b) → s ≤ b := by
  obtain ⟨w, back⟩ := exists_compound (-x)
  exact Complete.exists_sup _ (exists_compound x) ⟨1 / w, fun v h =>
    (le_quotient_iff back.pos).mpr (AddCommGroup.add_neg_cancel x ▸ h.mul back).le_one⟩

/-- The most that interest at the total rate x can compound to. -/
noncomputable def compounded (x : α) : α := (exists_sup_compound x).choose

theorem Compound.le_compounded (h : Compound x v) : v ≤ compounded x :=
  (exists_sup_compound x).choose_spec.1 v h

theorem compounded_le (bound : ∀ v, Compound x v → v ≤ y) : compounded x ≤ y :=
  (exists_sup_compound x).choose_spec.2 y bound

theorem compounded_pos (x : α) : 0 < compounded x :=
  (exists_compound x).elim fun _ h => Std.lt_of_lt_of_le h.pos h.le_compounded

theorem one_add_le_compounded (x : α) : 1 + x ≤ compounded x := by
  by_cases pos : 0 < 1 + x
  · have := Compound.nil.cons pos
    rw [AddCommMonoid.zero_add, Semiring.one_mul] at this
    exact this.le_compounded
  · exact Std.le_trans (Std.not_lt.mp pos) (Std.le_of_lt (compounded_pos x))

theorem mul_le_compounded (x y : α) : compounded x * compounded y ≤ compounded (x + y) := by
  refine (le_quotient_iff (compounded_pos y)).mp (compounded_le fun v first => ?_)
  rw [le_quotient_iff (compounded_pos y), CommSemiring.mul_comm, ← le_quotient_iff first.pos]
  refine compounded_le fun w second => ?_
  rw [le_quotient_iff first.pos, CommSemiring.mul_comm]
  exact (first.mul second).le_compounded

/-- With n equal parts `a`, the product is at least (1 − a²)ⁿ, which is at least 1 − x · a. -/
theorem one_le_compounded_mul_neg (x : α) : 1 ≤ compounded x * compounded (-x) := by
  refine Std.not_lt.mp fun less => ?_
  obtain ⟨n, a, sum, up, down, small⟩ := exists_parts x (OrderedAdd.sub_pos_iff.mpr less)
  have gain := Compound.power up (n + 1)
  have loss := Compound.power down (n + 1)
  rw [Ring.mul_neg] at loss
  rw [sum] at gain loss
  have upper := Std.le_trans
    (OrderedRing.mul_le_mul_of_nonneg_right gain.le_compounded (Std.le_of_lt loss.pos))
    (OrderedRing.mul_le_mul_of_nonneg_left loss.le_compounded (Std.le_of_lt (compounded_pos x)))
  have lower := tangent_le_pow (Std.le_of_lt OrderedRing.zero_lt_one)
    (Std.le_of_lt (OrderedRing.mul_pos up down)) n
  rw [← Semiring.pow_succ, Semiring.one_pow, CommSemiring.mul_pow] at lower
  have := Std.le_trans lower upper
  rw [Semiring.natCast_succ] at sum
  clear gain loss upper lower less
  generalize compounded x * compounded (-x) = c, (n : α) = N at *
  subst sum
  grind

theorem compounded_add (x y : α) : compounded (x + y) = compounded x * compounded y := by
  refine Std.le_antisymm ?_ (mul_le_compounded x y)
  have upper := OrderedRing.mul_le_mul_of_nonneg_right (mul_le_compounded (x + y) (-y))
    (Std.le_of_lt (compounded_pos y))
  have lower := OrderedRing.mul_le_mul_of_nonneg_left (one_le_compounded_mul_neg y)
    (Std.le_of_lt (compounded_pos (x + y)))
  rw [Semiring.add_assoc, AddCommGroup.add_neg_cancel, Semiring.add_zero] at upper
  grind

end Bowsim.Reals
