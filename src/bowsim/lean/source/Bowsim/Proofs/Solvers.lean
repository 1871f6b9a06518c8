import Bowsim.Proofs.Solvers.Cosine
import Bowsim.Proofs.Solvers.Instances
import Bowsim.Spec.Attention.Solvers.Flawed

/-!
# One attention unit solves each of the five problems

The theorems are about the weights that Python builds. They hold for all `n ≥ 2`, `l ≥ 1` and
rational thresholds, over any ordered field with the laws of exp, and of √ for the cosines.

| File | Shows |
|---|---|
| `Gates` | every gate is continuous |
| `Detector` | row `i` of attention is `S / (S + 1)`, and the readout compares it with two bounds |
| `Penalty` | bounds on the mass `S`, from the four laws of exp |
| `Scores` | Q and K give the linear or the quadratic score |
| `Shapes` | each shape of solver is right on any relation that it separates |
| `Counting`, `Gaps` | inner products are whole, and no cosine falls inside a gap |
| `Inner`, `Cosine` | so the five relations are separated |
| `Instances` | each problem has a valid instance with each answer |
-/

namespace Bowsim
open Solvers

theorem ov_solver_is_correct : OvSolverIsCorrect := by
  intro α _ _ _ n l _ _ rows
  exact ⟨atMostSolver_contracts identityLayer_continuous, ovSolver_solves rows⟩

theorem min_ip_solver_is_correct : MinIpSolverIsCorrect := by
  intro α _ _ _ n l _ _ t rows
  exact ⟨atMostSolver_contracts identityLayer_continuous, minIPSolver_solves rows t⟩

theorem max_ip_solver_is_correct : MaxIpSolverIsCorrect := by
  intro α _ _ _ n l _ _ t _
  exact ⟨atLeastSolver_contracts identityLayer_continuous, maxIPSolver_solves t⟩

theorem lsd_solver_is_correct : LsdSolverIsCorrect := by
  intro α _ _ _ _ _ n l _ _ t rows
  exact ⟨atMostSolver_contracts normalizeLayer_continuous, lsdSolver_solves rows t⟩

theorem msd_solver_is_correct : MsdSolverIsCorrect := by
  intro α _ _ _ _ _ n l _ _ t _
  exact ⟨atLeastSolver_contracts normalizeLayer_continuous, msdSolver_solves t⟩

/-- Rows 001 and 111 meet every premise and are accepted, though they are not orthogonal. -/
theorem not_flawed_weights_decide_ov : ¬FlawedWeightsDecideOv := fun decides =>
  let E : Mat Rat 2 3 := vecOf 2 [vecOf 3 [0, 0, 1], vecOf 3 [1, 1, 1]]
  have accepted : FlawedOVAccepts E 1 := by decide +kernel
  have none : ¬∃ i j, i ≠ j ∧ Orthogonal (E i) (E j) := by decide +kernel
  none ((decides Rat 2 3 E 1 (by decide) (by decide +kernel) (by decide +kernel)).mp accepted)

end Bowsim
