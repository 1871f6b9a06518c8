import Bowsim.Py.Dict
import Bowsim.Py.Format
import Bowsim.Py.Integers
import Bowsim.Py.Itertools
import Bowsim.Py.Lists
import Bowsim.Py.Loop
import Bowsim.Py.Monad
import Bowsim.Py.Order
import Bowsim.Py.Set
import Bowsim.Py.Str

/-!
# Ordinary Python

The counterparts of Python's statements, containers and built-in functions. One that cannot raise is
a plain function. One that can is a `Py` run: as a rule a condition, a total function for where it
holds, and an exception for where it does not.
-/

namespace Bowsim.Py

/-- A run ends as Python did, unless it comes to a value that Lean's types lack. -/
abbrev Agrees {α : Type} [Equality α] (run expected : Py α) : Prop :=
  Equal run expected ∨ Equal run (throw .unmodelled)

end Bowsim.Py
