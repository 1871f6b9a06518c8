import Bowsim.Prelude.FloatBasic

/-!
# All the values of a format

A format has finitely many values, so a statement about all of them, or about some, is decidable.
-/

namespace Bowsim
namespace FloatFormat
variable (F : FloatFormat)

/-- The positive magnitudes below 2^(p + binades) that are on the grid, in increasing order. -/
def magnitudes : (binades : Nat) → List Nat
  | 0 => List.range' 1 (2 ^ F.p - 1)
  | k + 1 => magnitudes k ++ (List.range' (2 ^ F.p) (2 ^ F.p)).map (· * 2 ^ k)

/-- The finite floats, in increasing order. -/
def finiteValues : List (Fp F) :=
  let positive := (F.magnitudes (2 ^ F.q - 2)).map Int.ofNat
  (positive.reverse.map (-·) ++ 0 :: positive).map .ofUnits

/-- Every value: −∞, the finite floats in increasing order, ∞ and NaN. -/
def values : List (Fp F) := .infinite true :: F.finiteValues ++ [.infinite false, .nan]

theorem mem_magnitudes {m k : Nat} (onGrid : F.OnGrid m) (positive : 0 < m)
    (below : m < 2 ^ (F.p + k)) : m ∈ F.magnitudes k := by
  induction k with
  | zero => simp only [magnitudes, List.mem_range'_1, Nat.add_zero] at *; omega
  | succ k ih =>
    by_cases lower : m < 2 ^ (F.p + k)
    · exact List.mem_append_left _ (ih lower)
    have log : m.log2 = F.p + k := (Nat.log2_eq_iff (by omega)).mpr ⟨by omega, below⟩
    obtain ⟨t, rfl⟩ : 2 ^ k ∣ m := by simpa [OnGrid, spacing_def, log] using onGrid
    refine List.mem_append_right _ (List.mem_map.mpr ⟨t, ?_, Nat.mul_comm ..⟩)
    rw [show 2 ^ (F.p + (k + 1)) = 2 ^ k * (2 ^ F.p + 2 ^ F.p) by grind] at below
    rw [Nat.pow_add, Nat.mul_comm (2 ^ F.p)] at lower
    rw [Nat.mul_lt_mul_left (Nat.two_pow_pos k)] at below lower
    exact List.mem_range'_1.mpr (by omega)

end FloatFormat

namespace Fp
variable {F : FloatFormat}

/-- Rounding leaves a float alone. -/
theorem ofUnits_eq_finite {a : Int} (valid : F.OnGrid a.natAbs ∧ a.natAbs < F.limit) :
    ofUnits a = finite a valid := by
  simp only [ofUnits, ofRatio, ofMagnitude, valid.1.roundMagnitude_eq, valid.2, dite_true]
  congr 1
  by_cases negative : a < 0 <;> simp [negative] <;> omega

theorem finite_mem_finiteValues (a : Int) (valid) : finite a valid ∈ F.finiteValues := by
  refine List.mem_map.mpr ⟨a, ?_, ofUnits_eq_finite valid⟩
  have mem (nonzero : a ≠ 0) := F.mem_magnitudes valid.1 (by omega) valid.2
  simp only [List.mem_append, List.mem_cons, List.mem_map, List.mem_reverse]
  rcases Int.lt_trichotomy a 0 with sign | sign | sign
  · exact .inl ⟨_, ⟨_, mem (by omega), rfl⟩, by simp; omega⟩
  · exact .inr (.inl sign)
  · exact .inr (.inr ⟨_, mem (by omega), by simp; omega⟩)

/-- The list of values misses none. -/
theorem mem_values (x : Fp F) : x ∈ F.values := by
  rcases x with ⟨a, valid⟩ | ⟨_ | _⟩ | _ <;> simp [FloatFormat.values, finite_mem_finiteValues]

instance {holds : Fp F → Prop} [DecidablePred holds] : Decidable (∀ x, holds x) :=
  decidable_of_iff (F.values.all (holds ·)) (by simp [mem_values])

instance {holds : Fp F → Prop} [DecidablePred holds] : Decidable (∃ x, holds x) :=
  decidable_of_iff (F.values.any (holds ·)) (by simp [mem_values])

end Fp
end Bowsim
