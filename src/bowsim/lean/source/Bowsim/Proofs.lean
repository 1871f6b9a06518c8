import Bowsim.Proofs.Basic
import Bowsim.Proofs.Blueprint
import Bowsim.Proofs.Constructions
import Bowsim.Proofs.Filters
import Bowsim.Proofs.Float
import Bowsim.Proofs.Network
import Bowsim.Proofs.Problems
import Bowsim.Proofs.Reals
import Bowsim.Proofs.Solvers

/-!
# The proofs

The theorem `foo_bar` proves the statement `FooBar` that is generated from the Python claim
`foo_bar`, and `not_foo_bar` refutes it. Each import is a headline file over a folder of lemmas.
-/
