import Bowsim.Proofs.Blueprint.Contracts
import Bowsim.Proofs.Blueprint.Cosine
import Bowsim.Proofs.Blueprint.Inputs
import Bowsim.Proofs.Blueprint.Layers
import Bowsim.Proofs.Blueprint.Sentinel
import Bowsim.Proofs.Blueprint.Softmax
import Bowsim.Proofs.Blueprint.Vectors

/-!
# The blueprint

Its lemmas, the identities of its operations, the continuity of its layers, and what its contracts
rule out. Each theorem that is named like a Python claim has that claim as its type.
-/
