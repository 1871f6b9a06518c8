import Bowsim.Proofs.Problems.Answers
import Bowsim.Proofs.Problems.Gadgets
import Bowsim.Proofs.Problems.Powers

/-!
# The five similarity problems, and the reductions between them

For all sizes, over any ordered field. The reductions are below; the rest is in `Problems/`:

* `Rows`: binary rows. Comparing squared cosines is comparing cosines.
* `Decision`: every valid matrix is Yes or No and not both, and a best pair tells which.
* `Answers`: every search has an answer.
* `Gadgets`, `Powers`: what each reduction does to a pair of rows.
-/

namespace Bowsim
open Lean.Grind Problems

/-! ## From orthogonal vectors -/

/-- Bichromatic OV reduces to OV. -/
theorem bichromatic_ov_reduces_to_ov : BichromaticOvReducesToOv := by
  intro α _ n l m _ _ _ A B ⟨hA, hB⟩
  exact ⟨binaryRows_bichromaticOVToOV hA hB,
    (ov_bichromaticOVToOV hA hB).trans bichromatic_yes_iff.symm⟩

/-- OV reduces to bichromatic OV. -/
theorem ov_reduces_to_bichromatic_ov : OvReducesToBichromaticOv := by
  intro α _ n l _ _ E two binary
  refine ⟨forall_joinRows binary binary, bichromatic_yes_iff.trans ⟨?_, ?_⟩⟩
  · intro ⟨i, j, (zero : dot (E i) (E j) = 0)⟩
    by_cases same : i = j
    · exact ov_of_zero_row two (i := i) (by rw [isNonzero_iff]; grind)
    · exact ⟨i, j, same, zero⟩
  · exact fun ⟨i, j, _, zero⟩ => ⟨i, j, zero⟩

/-- OV is Min-IP at the threshold 0. -/
theorem ov_reduces_to_min_ip : OvReducesToMinIp := by
  intro α _ n l _ _ E binary
  refine ⟨binary, ?_⟩
  simp only [OV, MinIP, pairProblem, orthogonal_iff_innerAtMost (binary _) (binary _)]

/-- Any γ-approximation of LSD decides OV. -/
theorem ov_reduces_to_approximate_lsd : OvReducesToApproximateLsd := by
  intro α _ n l _ _ E gamma i j two binary near
  by_cases promise : NonzeroBinaryRows E
  · simpa only [OVFromLSDPair, promise, true_implies] using
      ov_iff_orthogonal promise.2 (near promise)
  · have ⟨_, zero⟩ := Classical.not_forall.mp fun nonzero => promise ⟨binary, nonzero⟩
    exact iff_of_true (ov_of_zero_row two zero) (absurd · promise)

/-! ## Bichromatic Min-IP to Max-IP -/

/-- ⟨a ∘ ā, b̄ ∘ 1⟩ = l − ⟨a, b⟩. -/
theorem min_ip_to_max_ip_reverses_inner : MinIpToMaxIpReversesInner := by
  intro α _ n l m _ _ _ A B i j _
  exact dot_minIPToMaxIP i j

/-- Min-IP at t is Max-IP at l − t. -/
theorem min_ip_reduces_to_max_ip : MinIpReducesToMaxIp := by
  intro α _ n l m _ _ _ A B t ⟨hA, hB⟩
  refine ⟨binaryRows_minIPToMaxIP hA hB,
    bichromatic_yes_iff.trans (.trans ?_ bichromatic_yes_iff.symm)⟩
  simp only [InnerAtLeast, InnerAtMost, dot_minIPToMaxIP, ofRat_sub]
  exact exists_congr fun _ => exists_congr fun _ => by grind

/-- The greatest pairs after are the least before. -/
theorem min_ip_search_reduces_to_max_ip : MinIpSearchReducesToMaxIp := by
  intro α _ n l m _ _ _ A B i j _
  refine forall_congr' fun a => forall_congr' fun b => ?_
  simp only [dot_minIPToMaxIP, ofRat_ofNat]
  grind

/-! ## Bichromatic Max-IP to MSD -/

/-- The cosine after is ⟨a, b⟩ / l. -/
theorem max_ip_to_msd_scales_inner : MaxIpToMsdScalesInner := by
  intro α _ n l m _ _ _ A B i j ⟨hA, hB⟩
  exact cosineSquared_maxIPToMSD hA hB i j

/-- Max-IP at t is MSD at t / l. -/
theorem max_ip_reduces_to_msd : MaxIpReducesToMsd := by
  intro α _ n l m _ _ _ A B t ⟨hA, hB⟩
  refine ⟨nonzeroBinaryRows_maxIPToMSD hA hB,
    bichromatic_yes_iff.trans (.trans ?_ bichromatic_yes_iff.symm)⟩
  simp only [cosineAtLeast_maxIPToMSD hA hB]

/-- The reduction keeps the γ-approximate pairs. -/
theorem max_ip_search_reduces_to_msd : MaxIpSearchReducesToMsd := by
  intro α _ n l m _ _ _ A B gamma i j ⟨hA, hB⟩ large
  exact forall_congr' fun a => forall_congr' fun b => ratio_maxIPToMSD hA hB (by grind) a i b j

/-! ## Gap amplification -/

/-- cos(v^⊗q, w^⊗q) = cos(v, w)^q. -/
theorem cosine_of_powers : CosineOfPowers := by
  intro α _ _ _ l _ v w q _ _
  rw [product_const, cosine_power]

/-- The same of the squares, which need no root. -/
theorem squared_cosine_of_powers : SquaredCosineOfPowers := by
  intro α _ l _ v w q _ _
  simp only [product_const, cosineSquared_power]

/-- Nonzero binary rows stay so. -/
theorem amplification_keeps_promise : AmplificationKeepsPromise := by
  intro α _ n l _ _ E q _ ⟨binary, nonzero⟩
  exact ⟨fun i => isBinary_power (binary i), fun i => isNonzero_power (nonzero i)⟩

/-- A γ^q-approximation of MSD after is a γ-approximation before. -/
theorem amplification_sharpens_msd : AmplificationSharpensMsd := by
  intro α _ n l _ _ E q _ gamma i j ⟨_, nonzero⟩
  simp only [IsApproximateMSDPair, IsNearlyGreatest, ratio_amplify nonzero]

/-- A γ^q-approximation of LSD after is a γ-approximation before. -/
theorem amplification_sharpens_lsd : AmplificationSharpensLsd := by
  intro α _ n l _ _ E q _ gamma i j ⟨_, nonzero⟩
  simp only [IsApproximateLSDPair, IsNearlyLeast, ratio_amplify nonzero]

end Bowsim
