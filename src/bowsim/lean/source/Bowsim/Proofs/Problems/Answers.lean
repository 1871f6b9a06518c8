import Bowsim.Proofs.Problems.Rows
import Bowsim.Spec.Similarity.Problems.Answers

/-!
# Every search has an answer

Finitely many pairs have a greatest and a least value. As no value is negative, those two pairs are
within every factor of at least 1.
-/

namespace Bowsim.Problems
open Lean.Grind

variable {α : Type} [OrderedField α] {n m l : Nat} {E A : Mat α n l} {B : Mat α m l}
variable {value : Vec α l → Vec α l → α}

/-- Among the pairs that are allowed, one has the greatest value. -/
theorem exists_greatest_pair (f : Fin n → Fin m → α) (allowed : Fin n → Fin m → Prop)
    (some : ∃ i j, allowed i j) : ∃ i j, allowed i j ∧ ∀ a b, allowed a b → f a b ≤ f i j := by
  have among (pairs : List (Fin n × Fin m)) :
      ∃ i j, allowed i j ∧ ∀ pair ∈ pairs, allowed pair.1 pair.2 → f pair.1 pair.2 ≤ f i j := by
    induction pairs with
    | nil => simpa using some
    | cons pair rest ih =>
      obtain ⟨i, j, ok, greatest⟩ := ih
      by_cases better : allowed pair.1 pair.2 ∧ f i j ≤ f pair.1 pair.2
      · exact ⟨pair.1, pair.2, better.1, by grind⟩
      · exact ⟨i, j, ok, by grind⟩
  obtain ⟨i, j, ok, greatest⟩ :=
    among ((List.finRange n).flatMap fun a => (List.finRange m).map (a, ·))
  exact ⟨i, j, ok, fun a b => greatest (a, b) (by simp)⟩

theorem exists_least_pair (f : Fin n → Fin m → α) (allowed : Fin n → Fin m → Prop)
    (some : ∃ i j, allowed i j) : ∃ i j, allowed i j ∧ ∀ a b, allowed a b → f i j ≤ f a b :=
  have ⟨i, j, ok, greatest⟩ := exists_greatest_pair (fun a b => -f a b) allowed some
  ⟨i, j, ok, fun a b ok => by have := greatest a b ok; grind⟩

theorem le_scaled {x y : α} {factor : Rat} (le : x ≤ y) (nonneg : 0 ≤ y) (large : 1 ≤ factor) :
    x ≤ ofRat α factor * y := by
  have large := (ofRat_le_ofRat (α := α) 1 factor).mpr large
  have := OrderedRing.mul_le_mul_of_nonneg_right large nonneg
  rw [ofRat_ofNat] at this
  grind

theorem one_le_square {gamma : Rat} (large : 1 ≤ gamma) : 1 ≤ gamma * gamma := by
  have := square_nonneg (gamma - 1)
  grind

variable {exact factor : Rat}

theorem exists_nearly_best (two : 2 ≤ n) (nonneg : ∀ a b, 0 ≤ value (E a) (E b)) (one : 1 ≤ exact)
    (large : 1 ≤ factor) :
    (∃ i j, IsNearlyGreatest E value exact i j ∧ IsNearlyGreatest E value factor i j) ∧
      ∃ i j, IsNearlyLeast E value exact i j ∧ IsNearlyLeast E value factor i j := by
  have some : ∃ i j : Fin n, i ≠ j := ⟨⟨0, by omega⟩, ⟨1, two⟩, by simp⟩
  constructor
  · obtain ⟨i, j, different, best⟩ := exists_greatest_pair (fun a b => value (E a) (E b)) _ some
    have near {factor} (large : 1 ≤ factor) : IsNearlyGreatest E value factor i j :=
      ⟨different, fun a b => (Classical.em _).imp_right fun pair =>
        le_scaled (best a b pair) (nonneg i j) large⟩
    exact ⟨i, j, near one, near large⟩
  · obtain ⟨i, j, different, best⟩ := exists_least_pair (fun a b => value (E a) (E b)) _ some
    have near {factor} (large : 1 ≤ factor) : IsNearlyLeast E value factor i j :=
      ⟨different, fun a b => (Classical.em _).imp_right fun pair =>
        le_scaled (best a b pair) (nonneg a b) large⟩
    exact ⟨i, j, near one, near large⟩

theorem exists_nearly_best_across [NeZero n] [NeZero m] (nonneg : ∀ a b, 0 ≤ value (A a) (B b))
    (one : 1 ≤ exact) (large : 1 ≤ factor) :
    (∃ i j, IsNearlyGreatestAcross A B value exact i j ∧
        IsNearlyGreatestAcross A B value factor i j) ∧
      ∃ i j, IsNearlyLeastAcross A B value exact i j ∧
        IsNearlyLeastAcross A B value factor i j := by
  have some : ∃ (_ : Fin n) (_ : Fin m), True := ⟨0, 0, trivial⟩
  constructor
  · obtain ⟨i, j, _, best⟩ := exists_greatest_pair (fun a b => value (A a) (B b)) _ some
    have near {factor} (large : 1 ≤ factor) : IsNearlyGreatestAcross A B value factor i j :=
      fun a b => le_scaled (best a b trivial) (nonneg i j) large
    exact ⟨i, j, near one, near large⟩
  · obtain ⟨i, j, _, best⟩ := exists_least_pair (fun a b => value (A a) (B b)) _ some
    have near {factor} (large : 1 ≤ factor) : IsNearlyLeastAcross A B value factor i j :=
      fun a b => le_scaled (best a b trivial) (nonneg a b) large
    exact ⟨i, j, near one, near large⟩

end Problems
open Problems

/-! ## The claims -/

theorem inner_searches_have_answers : InnerSearchesHaveAnswers := by
  intro α _ n l _ _ E gamma two binary large
  exact exists_nearly_best two (fun a b => dot_nonneg (binary a) (binary b)) Rat.le_refl large

theorem cosine_searches_have_answers : CosineSearchesHaveAnswers := by
  intro α _ n l _ _ E gamma two ⟨_, nonzero⟩ large
  exact exists_nearly_best two (fun a b => cosineSquared_nonneg (nonzero a) (nonzero b))
    (one_le_square Rat.le_refl) (one_le_square large)

theorem bichromatic_inner_searches_have_answers : BichromaticInnerSearchesHaveAnswers := by
  intro α _ n l m _ _ _ A B gamma ⟨hA, hB⟩ large
  exact exists_nearly_best_across (fun a b => dot_nonneg (hA a) (hB b)) Rat.le_refl large

theorem bichromatic_cosine_searches_have_answers : BichromaticCosineSearchesHaveAnswers := by
  intro α _ n l m _ _ _ A B gamma ⟨hA, hB⟩ large
  exact exists_nearly_best_across (fun a b => cosineSquared_nonneg (hA.2 a) (hB.2 b))
    (one_le_square Rat.le_refl) (one_le_square large)

end Bowsim
