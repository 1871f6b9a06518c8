import Bowsim.Spec.Similarity.Cosine

/-! Over a field, each tactic unfolds a norm or a cosine to its plain formula, as in bowsim 0.1.0. -/

open Bowsim Lean.Grind.CommSemiring
variable {α : Type} [OrderedField α] [HasSqrt α] {d : Nat} (v w : Vec α d)

example : cosine v w = dot v w / sqrt (dot v v * dot w w) := rfl
example : cosine v w = dot v w / sqrt (dot v v * dot w w) := by simp only [cosine]
example : euclideanNorm v = sqrt (dot v v) := by dsimp only [euclideanNorm]
example : euclideanNorm v = sqrt (dot v v) := by rw [euclideanNorm]
example (h : dot v w = 0) : cosine v w = 0 := by rw [cosine, h]; grind
example (h : dot v w = dot w v) : cosine v w = cosine w v := by unfold cosine; rw [h, mul_comm]
example (h : dot v w = dot w v) : cosine v w = cosine w v := by rw [cosine, cosine, h, mul_comm]
example (h : dot v w = dot w v) : cosineSquared v w = cosineSquared w v := by grind [cosineSquared]
example (v w : Vec Rat 2) (h : dot v w = 0) : cosineSquared v w = 0 := by
  simp [cosineSquared, h, Rat.div_def]

/-! In a format it is Python's value, though 16 · 16 overflows float8_e4m3. -/

example : cosine (d := 16) (fun _ => (1 : Fp ⟨3, 4⟩)) (fun _ => 1) = 1 := by decide +kernel
