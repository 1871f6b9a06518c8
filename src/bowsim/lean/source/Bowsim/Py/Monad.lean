/-!
# Running Python

A Python function returns, raises, or does not end. `Py α` has those three outcomes.
-/

namespace Bowsim

/-- The class of an exception. Its message is no part of the meaning. -/
inductive PyError where
  | assertionError
  | attributeError
  /-- A failed `requires`, `ensures`, `invariant` or `decreases`, or a structure's contract. -/
  | contractError
  | indexError
  | keyError
  | overflowError
  | stopIteration
  | typeError
  | unboundLocalError
  | valueError
  | zeroDivisionError
  /-- Any other class, by its name. -/
  | other (name : String)
  /-- Python goes on with a value that Lean's type lacks, such as a lone surrogate or the float
  `2 ** -1`. No `except` catches this, so nothing is proved of such a run. -/
  | unmodelled
  deriving DecidableEq, Repr, Inhabited

/-- A run of Python code. It is `pure x` if it returns `x`, and `throw e` if it raises `e`. -/
abbrev Py := ExceptT PyError Option

namespace Py

variable {α : Type}

/-- The run that does not end. -/
def diverge : Py α := ExceptT.mk none

instance : Inhabited (Py α) := ⟨diverge⟩

deriving instance DecidableEq for Except

instance [DecidableEq α] : DecidableEq (Py α) :=
  inferInstanceAs (DecidableEq (Option (Except PyError α)))

/-- The run ends, and does not raise. -/
def Returns (run : Py α) : Prop := ∃ result, run = pure result

/-- Python's `assert holds`, or with `error` a guard that raises it. -/
def check (holds : Prop) [Decidable holds] (error : PyError := .assertionError) : Py Unit :=
  if holds then pure () else throw error

end Py

end Bowsim
