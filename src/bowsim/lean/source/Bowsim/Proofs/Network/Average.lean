import Bowsim.Spec.Floats.Network

/-!
# The transformer of the counterexamples
-/

namespace Bowsim

variable (F : FloatFormat)

/-- The matrix with one entry. -/
private def single (x : Fp F) : Mat (Fp F) 1 1 := fun _ _ => x

/-- One block of uniform attention, which adds to each token the rounded mean of them all. -/
def average : FloatTransformerData (Fp F) 1 1 1 1 1 1 where
  W_in := single F 1
  bIn _ := 0
  blocks := [{
    attention.heads _ := { WK := single F 0, WQ := single F 0, WV := single F 1, WO := single F 1 }
    feedForward := { W1 := single F 0, b1 _ := 0, W2 := single F 0, b2 _ := 0 } }]
  W_out := single F 1
  bOut _ := 0

theorem average_contracts : (average F).Contracts := by
  simp [average, FloatTransformerData.Contracts, BlockData.Contracts, SelfAttentionData.Contracts,
    HeadData.Contracts, FeedForwardData.Contracts]

/-- `count` tokens 5/4, and then zeros. -/
def runThenZeros (n count : Nat) : Mat (Fp F) 1 n :=
  fun _ t => if t.val < count then F.round (5 / 4) else 0

end Bowsim
