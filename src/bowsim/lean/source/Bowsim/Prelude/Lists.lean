/-!
# Python's functions on tuples and lists
-/

namespace Bowsim

variable {β : Type}

/-- `∀ x ∈ xs, p x`, in a form in which Lean reads `xs` before it binds `x`. -/
abbrev ForallIn (xs : List β) (p : β → Prop) : Prop := ∀ x ∈ xs, p x

/-- `∃ x ∈ xs, p x`, in a form in which Lean reads `xs` before it binds `x`. -/
abbrev ExistsIn (xs : List β) (p : β → Prop) : Prop := ∃ x ∈ xs, p x

/-- A place in a list as Python reads it: a negative one counts from the end. -/
def listPlace (xs : List β) (k : Int) : Nat := (if k < 0 then k + xs.length else k).toNat

/-- Python's `xs[k]`, which refuses a `k` that is out of range. -/
def listItem [Inhabited β] (xs : List β) (k : Int) : β := xs.getD (listPlace xs k) default

/-- Python's `xs[start:]`. -/
def listFrom (xs : List β) (start : Int) : List β := xs.drop (listPlace xs start)

/-- Python's `xs[start:stop]`. -/
def listSlice (xs : List β) (start stop : Int) : List β :=
  (xs.take (listPlace xs stop)).drop (listPlace xs start)

/-- Python's `xs * count`. -/
def listRepeat (xs : List β) (count : Int) : List β := (List.replicate count.toNat xs).flatten

/-- `x` put before the first item of `xs` that is not less than it. -/
def listInsert [LE β] [DecidableLE β] (x : β) : List β → List β
  | [] => [x]
  | y :: rest => if x ≤ y then x :: y :: rest else y :: listInsert x rest

/-- Python's `sorted(xs)`. It sorts by insertion, which the kernel can run. -/
def listSorted [LE β] [DecidableLE β] (xs : List β) : List β := xs.foldr listInsert []

end Bowsim
