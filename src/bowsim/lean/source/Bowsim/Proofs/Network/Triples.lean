import Bowsim.Proofs.Network.Permutations

/-!
# Triples fix an order up to its first two places

Lemma 8. A position that π ranks third or later is last in some triple with each position before it.
So σ, which agrees on the triples, also ranks all of those before it, and cannot rank it earlier.
-/

namespace Bowsim
open PermutationData

variable {n : Nat} {pi sigma : PermutationData n}

/-- π and σ put the same member of every triple last. -/
def AgreeOnTriples (pi sigma : PermutationData n) : Prop :=
  ∀ i j k : Fin n, i < j ∧ j < k → lastOfThree pi i j k = lastOfThree sigma i j k

theorem AgreeOnTriples.symm (agree : AgreeOnTriples pi sigma) : AgreeOnTriples sigma pi :=
  fun i j k sorted => (agree i j k sorted).symm

/-- `lastOfThree` is the member with the greatest image. -/
theorem lastOfThree_spec (pi : PermutationData n) (i j k : Fin n) :
    let last := lastOfThree pi i j k
    (last = i ∨ last = j ∨ last = k) ∧
      pi.images i ≤ pi.images last ∧ pi.images j ≤ pi.images last ∧
      pi.images k ≤ pi.images last := by
  grind [lastOfThree]

/-- What π puts after two others, σ does not put before either. -/
theorem AgreeOnTriples.le (agree : AgreeOnTriples pi sigma) {a b c : Fin n} (different : a ≠ b)
    (first : pi.images a < pi.images c) (second : pi.images b < pi.images c) :
    sigma.images a ≤ sigma.images c ∧ sigma.images b ≤ sigma.images c := by
  have sorted {i j k : Fin n} (order : i < j ∧ j < k)
      (same : ∀ t, t = i ∨ t = j ∨ t = k ↔ t = a ∨ t = b ∨ t = c) :
      sigma.images a ≤ sigma.images c ∧ sigma.images b ≤ sigma.images c := by
    have ⟨member, greatest⟩ := lastOfThree_spec pi i j k
    have ⟨_, greatest'⟩ := lastOfThree_spec sigma i j k
    have last : lastOfThree pi i j k = c := by have := same c; rw [same] at member; grind
    rw [← agree i j k order, last] at greatest'
    have := same a; have := same b
    grind
  have : a ≠ c ∧ b ≠ c := by grind
  obtain order | order | order | order | order | order :
      a < b ∧ b < c ∨ a < c ∧ c < b ∨ b < a ∧ a < c ∨ b < c ∧ c < a ∨ c < a ∧ a < b ∨
        c < b ∧ b < a := by omega
  all_goals exact sorted order (by omega)

/-- From the third place on, σ ranks nothing earlier than π does. -/
theorem AgreeOnTriples.rank_le (agree : AgreeOnTriples pi sigma) (hpi : pi.Injective)
    (hsigma : sigma.Injective) (k : Nat) (c : Fin n) (rank : (pi.images c).val = k + 2) :
    k + 2 ≤ (sigma.images c).val := by
  induction k using Nat.strongRecOn generalizing c with
  | _ k ih =>
    obtain ⟨a, ha⟩ := hpi.surjective ⟨k, by omega⟩
    obtain ⟨b, hb⟩ := hpi.surjective ⟨k + 1, by omega⟩
    have := agree.le (a := a) (b := b) (c := c) (by grind) (by grind) (by grind)
    have := hsigma a b; have := hsigma a c; have := hsigma b c
    have := ih (k - 1) (c := b)
    grind

theorem AgreeOnTriples.eq_or_early (agree : AgreeOnTriples pi sigma) (hpi : pi.Injective)
    (hsigma : sigma.Injective) (c : Fin n) :
    sigma.images c = pi.images c ∨ (pi.images c).val < 2 ∧ (sigma.images c).val < 2 := by
  have := agree.rank_le hpi hsigma (pi.images c - 2) c
  have := agree.symm.rank_le hsigma hpi (sigma.images c - 2) c
  omega

variable [NeZero n]

/-- If σ moves one position from where π has it, it swaps the first two. -/
theorem AgreeOnTriples.swapped (agree : AgreeOnTriples pi sigma) (hpi : pi.Injective)
    (hsigma : sigma.Injective) {a : Fin n} (moved : sigma.images a ≠ pi.images a) (i : Fin n) :
    sigma.images i = (swapFirstTwo n).images (pi.images i) := by
  have := agree.eq_or_early hpi hsigma a
  have := agree.eq_or_early hpi hsigma i
  have := hpi.eq_iff (i := a) (j := i)
  have := hsigma.eq_iff (i := a) (j := i)
  rw [Fin.ext_iff, swapFirstTwo_val]
  split <;> omega

/-- The last of three is in neither of the first two places. -/
theorem agreeOnTriples_of_swapped (hpi : pi.Injective)
    (swapped : ∀ i, sigma.images i = (swapFirstTwo n).images (pi.images i)) :
    AgreeOnTriples pi sigma := by
  intro i j k sorted
  have image (t : Fin n) := (congrArg Fin.val (swapped t)).trans (swapFirstTwo_val _)
  have := image i; have := image j; have := image k
  have := hpi i j; have := hpi j k; have := hpi i k
  grind (splits := 40) [lastOfThree]

end Bowsim
