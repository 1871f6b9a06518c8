import Bowsim.Py

/-!
# Running the built-ins on many operands

`test_builtins.py` appends its cases to this file, and shows Python's results in the same way.
-/

open Bowsim

set_option linter.unusedVariables false
set_option compiler.extract_closed false

class Shown (α : Type) where
  shown : α → String

export Shown (shown)

variable {α β : Type} [Shown α] [Shown β]

def bracketed (parts : List String) : String := "[" ++ " ".intercalate parts ++ "]"

instance : Shown Int := ⟨Py.hex⟩
instance : Shown Bool := ⟨Py.boolStr⟩
instance : Shown Rat := ⟨fun x => shown x.num ++ "/" ++ shown (x.den : Int)⟩
instance : Shown String := ⟨fun s => "s" ++ bracketed (s.toList.map (toString ·.toNat))⟩
instance : Shown (Option α) := ⟨fun x => x.elim "None" shown⟩
instance : Shown (List α) := ⟨fun xs => bracketed (xs.map shown)⟩
instance : Shown (α × β) := ⟨fun (a, b) => "(" ++ shown a ++ " " ++ shown b ++ ")"⟩
instance : Shown (Py.Set α) := ⟨fun s => bracketed (s.items.map shown).mergeSort⟩
instance : Shown (Py.Dict α β) := ⟨(shown ·.items)⟩

instance : Shown (Py α) where
  shown run := match run.run with
    | some (.ok result) => shown result
    | some (.error (.other name)) => name.toLower
    | some (.error error) => ((toString (repr error)).splitOn ".").getLast!.toLower
    | none => "diverges"

/-- The item that digit `place` of the number of a case picks. -/
@[noinline] def pick {γ : Type} [Inhabited γ] (pool : List γ) (case place : Nat) : γ :=
  pool[case / place % pool.length]!

/-- Print `count` of the `total` cases of a row, spread among them by a prime stride. -/
@[noinline] def printCases (row : Nat × Nat × (Nat → String)) : IO Unit :=
  let (total, count, outcome) := row
  for k in [0:count] do IO.println (outcome (k * 1000003 % total))
