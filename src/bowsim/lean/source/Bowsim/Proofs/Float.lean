import Bowsim.Proofs.Float.Collision
import Bowsim.Proofs.Float.Counting
import Bowsim.Proofs.Float.Factors
import Bowsim.Proofs.Float.Operations
import Bowsim.Proofs.Float.Triples

/-!
# Floating-point arithmetic, for every format

The theory of `Fp F`, from the bottom up.
-/
