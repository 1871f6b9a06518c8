import Bowsim.Proofs.Basic.Continuity
import Bowsim.Proofs.Basic.ExpModel

/-!
# Lemmas about the prelude

Order, casts, indices, sums and continuity in an ordered field, and a rational model of exp's laws.
-/
